//! Every change from outside, as data.

use gas_tags::{Tag, TagSet};
use serde::{Deserialize, Serialize};

use crate::module::Role;
use crate::{
    AbilityId, AbilitySetId, Activate, ActorId, Adjustment, AttributeId, CommandError, Context,
    Control, CooldownChange, Duration, EffectHandle, EffectId, EffectSpec, EventKinds,
    GameplayEvent, Global, Key, MontageId, Origin, Owner, Packed, Params, PartyId, Pose,
    PressOutcome, Serial, Spawn, TargetData, Time, Vec3,
};

/// A change from outside, spelled as scenarios and recordings spell it.
///
/// [`World::execute`](crate::World::execute) takes any of them. The common ones are also methods.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are named for what they are")]
pub enum Command {
    /// Lets time pass.
    Advance(Duration),
    /// Adds an actor.
    Spawn(Spawn),
    /// Removes an actor.
    Despawn { who: ActorId },
    /// Reports where an avatar is.
    Move { who: ActorId, to: Vec3, facing: Option<Vec3> },
    /// Changes an actor's teams and party.
    SetTeam {
        who: ActorId,
        #[serde(default)]
        team: TagSet,
        party: Option<PartyId>,
    },
    /// Changes who plays an actor.
    SetControl { who: ActorId, control: Control },
    /// Applies an effect. A `captured` one has its source's snapshots among its parameters.
    Apply {
        effect: EffectId,
        to: ActorId,
        from: Option<ActorId>,
        #[serde(default)]
        with: Params,
        level: Option<f64>,
        #[serde(default)]
        tags: TagSet,
        #[serde(default)]
        captured: bool,
    },
    /// Removes an effect, or some `stacks` of it: every instance, or only the one given.
    Remove { effect: EffectId, from: ActorId, stacks: Option<u32>, instance: Option<Serial> },
    /// Removes the effects whose own or granted tags match.
    RemoveTagged {
        #[serde(default)]
        tags: TagSet,
        from: ActorId,
    },
    /// Changes a running effect: every instance, or only the one given.
    Adjust { effect: EffectId, on: ActorId, change: Adjustment, instance: Option<Serial> },
    /// Sets an attribute's base, past all interceptors.
    SetBase { who: ActorId, attribute: AttributeId, to: f64 },
    /// Adds a loose tag, for this life.
    AddTag { who: ActorId, tag: Tag },
    /// Takes back a loose tag.
    RemoveTag { who: ActorId, tag: Tag },
    /// Sends a gameplay event. Its `target` is the receiver unless given.
    Send {
        event: Tag,
        to: ActorId,
        from: Option<ActorId>,
        target: Option<ActorId>,
        #[serde(default)]
        magnitude: f64,
        #[serde(default)]
        with: Params,
        #[serde(default)]
        tags: TagSet,
    },
    /// Grants an ability until it is revoked.
    Grant { who: ActorId, ability: AbilityId, level: Option<f64>, input: Option<Tag> },
    /// Takes back the newest grant of an ability that no effect holds.
    Revoke { who: ActorId, ability: AbilityId },
    /// Grants an ability set until it is revoked.
    GrantSet { who: ActorId, set: AbilitySetId },
    /// Takes back an ability set.
    RevokeSet { who: ActorId, set: AbilitySetId },
    /// Grants something to every actor, present and future.
    GrantToAll(Global),
    /// Takes that back.
    RevokeFromAll(Global),
    /// Activates an ability.
    Activate {
        who: ActorId,
        ability: AbilityId,
        target: Option<ActorId>,
        aim: Option<Box<TargetData>>,
        #[serde(default)]
        with: Params,
    },
    /// Activates each granted ability whose own tags match.
    ActivateTagged {
        who: ActorId,
        #[serde(default)]
        tags: TagSet,
        target: Option<ActorId>,
    },
    /// Cancels an ability's activations.
    Cancel { who: ActorId, ability: AbilityId },
    /// Resets, reduces or refunds a cooldown.
    Cooldown { who: ActorId, ability: AbilityId, change: CooldownChange },
    /// Sets a variable of a granted ability.
    SetVar { who: ActorId, ability: AbilityId, var: Key, to: f64 },
    /// Presses an input, and holds it until it is released.
    Press { who: ActorId, input: Tag, target: Option<ActorId>, aim: Option<Box<TargetData>> },
    /// Lets go of an input.
    Release { who: ActorId, input: Tag },
    /// Answers the actor's oldest open request of this name, or the `instance` given.
    /// It stays open for further answers only with `more`.
    Answer {
        who: ActorId,
        request: Key,
        #[serde(default)]
        actors: Vec<ActorId>,
        point: Option<Vec3>,
        direction: Option<Vec3>,
        #[serde(default)]
        tags: TagSet,
        #[serde(default)]
        more: bool,
        instance: Option<Serial>,
    },
    /// Plays a montage, interrupting the one that is playing.
    PlayMontage { who: ActorId, montage: MontageId },
    /// Interrupts the montage that is playing.
    StopMontage { who: ActorId },
    /// Puts off working out attributes until the batch ends or time passes.
    BeginBatch,
    /// Ends a batch.
    EndBatch,
    /// Chooses the events to report.
    Listen(EventKinds),
    /// A module's command. Files spell it by its own name.
    Module(Packed),
}

impl Context<'_> {
    pub(crate) fn obey(&mut self, command: &Command) -> Result<(), CommandError> {
        match *command {
            Command::Advance(duration) => self.advance(duration),
            Command::Spawn(ref spawn) => drop(self.spawn(spawn)?),
            Command::Despawn { who } => self.despawn(who)?,
            Command::Move { who, to, facing } => {
                let facing = facing.unwrap_or(self.actor(who)?.pose().facing);
                self.set_pose(who, Pose { position: to, facing })?;
            }
            Command::SetTeam { who, ref team, party } => self.set_team(who, team, party)?,
            Command::SetControl { who, control } => self.set_control(who, control)?,
            Command::Apply { effect, to, from, ref with, level, ref tags, captured } => {
                let (level, params, tags) = (level.unwrap_or(1.0), with.clone(), tags.clone());
                self.apply_effect(
                    to,
                    &EffectSpec { effect, source: from, level, params, tags, captured },
                )?;
            }
            Command::Remove { effect, from, stacks, instance } => {
                self.for_instances(from, effect, instance, |world, handle| {
                    world.remove_stacks(handle, stacks.unwrap_or(u32::MAX))
                })?;
            }
            Command::RemoveTagged { ref tags, from } => self.remove_tagged(from, tags)?,
            Command::Adjust { effect, on, change, instance } => {
                self.for_instances(on, effect, instance, |world, handle| {
                    world.adjust_effect(handle, change)
                })?;
            }
            Command::SetBase { who, attribute, to } => {
                self.set_base(who, attribute, to, Origin::by(None))?
            }
            Command::AddTag { who, tag } => self.add_tag(who, tag, Owner::Life)?,
            Command::RemoveTag { who, tag } => self.remove_loose_tag(who, tag)?,
            Command::Send { event: tag, to, from, target, magnitude, ref with, ref tags } => {
                let (params, tags) = (with.clone(), tags.clone());
                self.send(
                    to,
                    GameplayEvent { tag, instigator: from, target, magnitude, params, tags },
                )?;
            }
            Command::Grant { who, ability, level, input } => {
                self.grant_with(who, ability, level, input, Owner::Actor)?
            }
            Command::Revoke { who, ability } => self.revoke_loose(who, ability)?,
            Command::GrantSet { who, set } => self.grant_set(who, set, Owner::Actor)?,
            Command::RevokeSet { who, set } => self.revoke_set(who, set)?,
            Command::GrantToAll(global) => self.grant_to_all(global)?,
            Command::RevokeFromAll(global) => self.revoke_from_all(global)?,
            Command::Activate { who, ability, target, ref aim, ref with } => {
                self.activate(
                    who,
                    &Activate { ability, target, aim: aim.clone(), params: with.clone() },
                )?;
            }
            Command::ActivateTagged { who, ref tags, target } => {
                self.activate_tagged(who, tags, target)?
            }
            Command::Cancel { who, ability } => self.cancel(who, ability)?,
            Command::Cooldown { who, ability, change } => {
                self.change_cooldown(who, ability, change)?
            }
            Command::SetVar { who, ability, var, to } => self.set_var(who, ability, var, to)?,
            Command::Press { who, input, target, ref aim } => {
                match self.press(who, input, target, aim.as_deref())? {
                    PressOutcome::Refused(refusal) => return Err(refusal.into()),
                    PressOutcome::Unbound => return Err(CommandError::Unbound),
                    _ => {}
                }
            }
            Command::Release { who, input } => self.release_input(who, input)?,
            Command::Answer {
                who,
                request,
                ref actors,
                point,
                direction,
                ref tags,
                more,
                instance,
            } => {
                let request = self
                    .view()
                    .find_request(who, request, instance)
                    .ok_or(CommandError::NoSuchRequest)?;
                let data =
                    TargetData { actors: actors.clone(), point, direction, tags: tags.clone() };
                self.answer(request, &data, more)?;
            }
            Command::PlayMontage { who, montage } => drop(self.play_montage(who, montage)?),
            Command::StopMontage { who } => self.stop_montage(self.actor(who)?.id()),
            Command::BeginBatch => {
                self.state.stage.batch.depth =
                    self.state.stage.batch.depth.saturating_add(1).min(u32::MAX / 2)
            }
            Command::EndBatch => self.end_batches(1),
            Command::Listen(kinds) => self.listen(kinds),
            Command::Module(ref packed) => match self.library.registry.role(packed) {
                Some(Role::Command { run, .. }) => run(packed, self)?,
                _ => return Err(CommandError::Unregistered),
            },
        }
        Ok(())
    }

    #[inline]
    pub(super) fn advance(&mut self, duration: Duration) {
        if self.state.stage.batch.depth > 0 {
            self.end_batches(u32::MAX);
            self.settle();
        }
        self.run_until((self.now() + duration).min(Time::NEVER - Duration::SECOND));
    }

    pub(crate) fn listen(&mut self, kinds: EventKinds) {
        let for_clients =
            if self.state.outgoing.is_some() { EventKinds::RECORDED } else { EventKinds::empty() };
        (self.state.listening, self.state.stage.wanted) = (kinds, kinds | for_clients);
    }

    fn end_batches(&mut self, count: u32) {
        self.state.stage.batch.depth = self.state.stage.batch.depth.saturating_sub(count);
        self.flush_attributes();
    }

    /// Does something to every instance of an effect, or to the one given.
    pub(crate) fn for_instances(
        &mut self,
        actor: ActorId,
        effect: EffectId,
        only: Option<Serial>,
        act: impl Fn(&mut Self, EffectHandle) -> Result<(), CommandError>,
    ) -> Result<(), CommandError> {
        let handles = self.actor(actor)?.instances(effect).map(|it| it.handle());
        let handles: smallvec::SmallVec<[_; 4]> =
            handles.filter(|it| only.is_none_or(|only| only == it.serial)).collect();
        // One instance's end may take another with it, which is no failure.
        let outcomes =
            |world: &mut Self| handles.iter().map(|&handle| act(world, handle)).reduce(Result::or);
        self.batched(outcomes).unwrap_or(Err(CommandError::NoSuchEffect))
    }
}
