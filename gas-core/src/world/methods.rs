//! The common commands, as methods that return what they made.

use gas_tags::Tag;

use super::{Command, CommandError, World};
use crate::{
    AbilityId, Activate, ActivationId, ActorId, Adjustment, Applied, ApplyError, Duration,
    EffectHandle, EffectId, EffectSpec, EventKinds, GameplayEvent, ModuleCommand, Packed, Pose,
    PressOutcome, Refusal, RequestId, Spawn, TargetData,
};

impl World {
    /// Lets time pass. Each timer fires at its own instant, so one long step equals many short ones.
    #[inline]
    pub fn advance(&mut self, duration: Duration) {
        self.perform(|| Command::Advance(duration), |world| world.advance(duration));
    }

    /// Chooses the kinds of events to report. The default is all of them.
    pub fn listen(&mut self, kinds: EventKinds) {
        self.perform(|| Command::Listen(kinds), |world| world.listen(kinds));
    }

    /// Adds an actor with an avatar.
    pub fn spawn(&mut self, spawn: Spawn) -> Result<ActorId, CommandError> {
        self.perform(|| Command::Spawn(spawn.clone()), |world| world.spawn(&spawn))
    }

    /// Removes an actor. Effects that it applied to others go on, with its last values.
    pub fn despawn(&mut self, who: ActorId) -> Result<(), CommandError> {
        self.execute(&Command::Despawn { who })
    }

    /// Reports where an avatar is.
    pub fn set_pose(&mut self, who: ActorId, pose: Pose) -> Result<(), CommandError> {
        self.perform(
            || Command::Move { who, to: pose.position, facing: Some(pose.facing) },
            |world| world.set_pose(who, pose),
        )
    }

    /// Applies an effect, whole or not at all.
    #[inline]
    pub fn apply_effect(&mut self, to: ActorId, spec: &EffectSpec) -> Result<Applied, ApplyError> {
        let command = || {
            let EffectSpec { effect, source: from, level, params: with, tags, captured } =
                spec.clone();
            Command::Apply {
                effect,
                to,
                from,
                with,
                level: (level != 1.0).then_some(level),
                tags,
                captured,
            }
        };
        self.perform(command, |world| world.apply_effect(to, spec))
    }

    /// Ends a running effect.
    pub fn remove_effect(&mut self, handle: EffectHandle) -> Result<(), CommandError> {
        let effect = self.effect_behind(handle)?;
        self.execute(&Command::Remove {
            effect,
            from: handle.actor,
            stacks: None,
            instance: Some(handle.serial),
        })
    }

    /// Extends, shortens, pauses, resumes or levels a running effect.
    pub fn adjust_effect(
        &mut self,
        handle: EffectHandle,
        change: Adjustment,
    ) -> Result<(), CommandError> {
        let effect = self.effect_behind(handle)?;
        self.execute(&Command::Adjust {
            effect,
            on: handle.actor,
            change,
            instance: Some(handle.serial),
        })
    }

    fn effect_behind(&self, handle: EffectHandle) -> Result<EffectId, CommandError> {
        self.actor(handle.actor)?;
        self.view().effect(handle).map(|it| it.id()).ok_or(CommandError::NoSuchEffect)
    }

    /// Adds a loose tag, until it is removed or the next life begins.
    pub fn add_tag(&mut self, who: ActorId, tag: Tag) -> Result<(), CommandError> {
        self.execute(&Command::AddTag { who, tag })
    }

    /// Takes back a loose tag.
    pub fn remove_tag(&mut self, who: ActorId, tag: Tag) -> Result<(), CommandError> {
        self.execute(&Command::RemoveTag { who, tag })
    }

    /// Sends a gameplay event.
    pub fn send(&mut self, to: ActorId, event: GameplayEvent) -> Result<(), CommandError> {
        let GameplayEvent { tag: event, instigator: from, target, magnitude, params: with, tags } =
            event;
        self.execute(&Command::Send { event, to, from, target, magnitude, with, tags })
    }

    /// Grants an ability until it is revoked.
    pub fn grant(&mut self, who: ActorId, ability: AbilityId) -> Result<(), CommandError> {
        self.execute(&Command::Grant { who, ability, level: None, input: None })
    }

    /// Takes back the newest grant of an ability that no effect holds.
    pub fn revoke(&mut self, who: ActorId, ability: AbilityId) -> Result<(), CommandError> {
        self.execute(&Command::Revoke { who, ability })
    }

    /// Activates an ability, which runs up to its first wait.
    #[inline]
    pub fn activate(
        &mut self,
        who: ActorId,
        activate: impl Into<Activate>,
    ) -> Result<ActivationId, Refusal> {
        let activate = activate.into();
        let command = || {
            let Activate { ability, target, aim, params: with } = activate.clone();
            Command::Activate { who, ability, target, aim, with }
        };
        self.perform(command, |world| world.activate(who, &activate))
    }

    /// Cancels an ability's activations.
    pub fn cancel(&mut self, who: ActorId, ability: AbilityId) -> Result<(), CommandError> {
        self.execute(&Command::Cancel { who, ability })
    }

    /// Presses an input. It stays held until [`release`](Self::release), whatever the outcome.
    pub fn press(
        &mut self,
        who: ActorId,
        input: Tag,
        aim: Option<&TargetData>,
    ) -> Result<PressOutcome, CommandError> {
        let command =
            || Command::Press { who, input, target: None, aim: aim.cloned().map(Box::new) };
        self.perform(command, |world| world.press(who, input, None, aim))
    }

    /// Lets go of an input.
    pub fn release(&mut self, who: ActorId, input: Tag) -> Result<(), CommandError> {
        self.execute(&Command::Release { who, input })
    }

    /// Answers a request, which stays open.
    pub fn answer(&mut self, request: RequestId, data: TargetData) -> Result<(), CommandError> {
        self.reply(request, data, true)
    }

    /// Closes a request.
    pub fn finish_request(&mut self, request: RequestId) -> Result<(), CommandError> {
        self.reply(request, TargetData::default(), false)
    }

    fn reply(&mut self, id: RequestId, data: TargetData, more: bool) -> Result<(), CommandError> {
        let request = self.view().request_name(id).ok_or(CommandError::NoSuchRequest)?;
        let TargetData { actors, point, direction, tags } = data;
        self.execute(&Command::Answer {
            who: id.actor,
            request,
            actors,
            point,
            direction,
            tags,
            more,
            instance: Some(id.serial),
        })
    }

    /// Runs a module's command.
    pub fn run<C: ModuleCommand>(&mut self, command: C) -> Result<(), C::Error> {
        let packed = Packed::new(&self.library, &command).ok_or(CommandError::Unregistered)?;
        self.perform(|| Command::Module(packed), |world| command.run(world))
    }

    /// Whether a batch is open. Attributes are not worked out until it ends, so save only outside one.
    #[inline]
    pub fn is_in_batch(&self) -> bool {
        self.state.stage.batch.depth > 0
    }

    /// Makes several changes, such as a gear swap, and clamps attributes once, at the end.
    pub fn batch<T>(&mut self, changes: impl FnOnce(&mut Self) -> T) -> T {
        let _ = self.execute(&Command::BeginBatch);
        let outcome = changes(self);
        let _ = self.execute(&Command::EndBatch);
        outcome
    }
}
