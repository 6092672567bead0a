use std::sync::Arc;

use gas_tags::{Tag, TagSet};
use serde::{Deserialize, Serialize};

use super::life::in_range;
use super::{Actor, Identity, Owner, PartyId, Presence};
use crate::formula::Dice;
use crate::world::{Job, Watch};
use crate::{
    ActorId, ArchetypeId, CommandError, Context, EndReason, EventKind, EventKinds, Pose,
    RemovalReason, Sections, Vec3,
};

/// Who plays an actor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Control {
    /// The game's own logic, on the server.
    #[default]
    Bot,
    /// The player at the server's machine: a listen host, or a game without a network.
    Host,
    /// A player at another machine.
    Client,
    /// A player who has not joined yet, or has left.
    Away,
}

/// What to spawn, where, and on whose side.
///
/// ```
/// # use gas_core::{Control, Loader, Spawn, Vec3};
/// # let library = Loader::new().text("", r#"(tags: ["Team.Blue"], archetypes: { "Mage": () })"#).load()?;
/// let ann = Spawn::new(library.id("Mage")?)
///     .named("ann")
///     .team(library.id("Team.Blue")?)
///     .at(Vec3::new(1.0, 0.0, 0.0))
///     .control(Control::Host);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spawn {
    archetype: ArchetypeId,
    name: Option<Arc<str>>,
    #[serde(default)]
    team: TagSet,
    party: Option<PartyId>,
    #[serde(default)]
    control: Control,
    #[serde(default)]
    pose: Pose,
}

impl Spawn {
    /// A nameless bot with no team, at the origin.
    pub fn new(archetype: ArchetypeId) -> Self {
        Self {
            archetype,
            name: None,
            team: TagSet::new(),
            party: None,
            control: Control::Bot,
            pose: Pose::default(),
        }
    }

    /// The name that timelines, logs and kill records show.
    #[must_use]
    pub fn named(self, name: impl Into<Arc<str>>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Adds a team tag.
    #[must_use]
    pub fn team(mut self, team: Tag) -> Self {
        self.team.insert(team);
        self
    }

    /// Puts it in a party.
    #[must_use]
    pub fn party(self, party: PartyId) -> Self {
        Self { party: Some(party), ..self }
    }

    /// Says who plays it.
    #[must_use]
    pub fn control(self, control: Control) -> Self {
        Self { control, ..self }
    }

    /// Where its avatar appears.
    #[must_use]
    pub fn at(mut self, position: Vec3) -> Self {
        self.pose.position = position;
        self
    }

    /// Which way its avatar looks.
    #[must_use]
    pub fn facing(mut self, facing: Vec3) -> Self {
        self.pose.facing = facing;
        self
    }
}

impl Context<'_> {
    /// Adds an actor with an avatar. It takes the place of a pooled one of its archetype, if any waits.
    pub fn spawn(&mut self, spawn: &Spawn) -> Result<ActorId, CommandError> {
        self.need_authority()?;
        let Spawn { archetype, party, control, pose, .. } = *spawn;
        self.known(archetype)?;
        spawn.team.iter().try_for_each(|tag| self.known(tag))?;
        in_range(pose)?;

        let waiting = self.state.pool.range(..=(archetype, ActorId::default())).next_back();
        let reuses = waiting.filter(|it| it.0 == archetype).map(|it| it.1);
        if let Some(pooled) = reuses {
            self.despawn(pooled)?;
        }
        self.state.spawned += 1;
        let identity = Identity {
            name: spawn.name.clone(),
            archetype,
            team: TagSet::new(),
            party,
            control,
            dice: Dice(self.state.seed).sealed_branch(self.state.spawned),
            life: 1,
            living: true,
            presence: Presence::Present,
            clocks: Default::default(),
        };
        let actor = self
            .state
            .actors
            .add(Actor::new(identity, Watch::written_at(self.state.stage.revision)));
        self.emit(actor, EventKinds::LIFECYCLE, || EventKind::Spawned { archetype, reuses });
        self.start_attributes(actor, archetype);
        self.set_team(actor, &spawn.team, party)?;
        self.spawn_avatar(actor, pose)?;
        self.restore_kits(actor, super::Restoring::Everything);
        self.fill_attributes(actor, archetype);
        self.library.registry.observers.iter().for_each(|observer| observer.spawned(self, actor));
        Ok(actor)
    }

    /// Ends the actor's abilities, and removes it once that has taken its course.
    pub fn despawn(&mut self, actor: ActorId) -> Result<(), CommandError> {
        self.need_authority()?;
        let identity = &self.actor(actor)?.actor.identity;
        if identity.presence == Presence::Leaving {
            return Ok(());
        }
        let pooled = (identity.archetype, actor);
        self.state.pool.remove(&pooled);
        self.set_presence(actor, Presence::Leaving);
        self.library
            .registry
            .observers
            .iter()
            .for_each(|observer| observer.despawning(self, actor));
        self.end_activations(actor, EndReason::Despawned, |_, _| true);
        self.queue(actor, Job::Depart);
        Ok(())
    }

    /// Lets the next spawn of the actor's archetype replace it, if that is `pooled`.
    /// Until then it can still be read.
    pub fn return_to_pool(&mut self, actor: ActorId) {
        let Some(identity) = self.state.actors.get(actor).map(|it| &it.identity) else { return };
        if identity.presence == Presence::Present
            && self.library.archetypes[identity.archetype].is_pooled()
        {
            self.state.pool.insert((identity.archetype, actor));
            self.set_presence(actor, Presence::Pooled);
        }
    }

    /// Says who plays an actor from now on. Input that was held is let go.
    pub fn set_control(&mut self, actor: ActorId, control: Control) -> Result<(), CommandError> {
        if self.actor(actor)?.control() != control
            && let Some(played) = self.edit(actor, Sections::IDENTITY)
        {
            played.identity.control = control;
            self.release_all_input(actor);
            self.library
                .registry
                .observers
                .iter()
                .for_each(|observer| observer.control_changed(self, actor));
        }
        Ok(())
    }

    /// The end of a despawn. Attributes and tags stay as they were, for those who still read them.
    pub(crate) fn depart(&mut self, actor: ActorId) {
        let Some((attributes, tags)) =
            self.stored(actor).map(|it| (it.attributes.slots.clone(), it.tags.clone()))
        else {
            return;
        };
        self.remove_avatar(actor);
        self.stop_montage(actor);
        self.stop_scripts_of_departing(actor);
        // The actor is gone as far as attribute hooks and triggers go, and only its end is reported.
        self.set_presence(actor, Presence::Departed);
        let wanted = self.state.stage.wanted;
        self.state.stage.wanted -= EventKinds::ATTRIBUTES | EventKinds::TAGS | EventKinds::GRANTS;
        self.remove_effects_where(actor, RemovalReason::Despawned, |_, _| true);
        self.release_holds(actor, |hold| !matches!(hold.owner, Owner::Steps(_)));
        self.release_cues(actor, |cue| !matches!(cue.owner, Owner::Steps(_)));
        self.state.stage.wanted = wanted;
        let library = self.library;
        if let Some(departed) = self.edit_all(actor) {
            departed.attributes.slots = attributes;
            (departed.abilities, departed.data) = Default::default();
            for (tag, _) in tags.iter() {
                departed
                    .holds
                    .push(super::Hold { owner: Owner::Actor, held: super::Held::Tag(tag) });
            }
            departed.tags = departed.granted_tags(library);
        }
        let party = self.stored(actor).and_then(|it| it.identity.party);
        self.state.parties.move_member(actor, party, None);
        self.emit(actor, EventKinds::LIFECYCLE, || EventKind::Despawned);
        self.unsettle(actor);
    }

    fn set_presence(&mut self, actor: ActorId, presence: Presence) {
        if let Some(actor) = self.edit(actor, Sections::IDENTITY) {
            actor.identity.presence = presence;
        }
    }
}

impl Actor {
    pub(crate) fn new(identity: Identity, watch: Watch) -> Self {
        let (avatar, attributes, tags, effects, abilities, holds, scripts, cues, montage, data) =
            Default::default();
        Self {
            identity,
            avatar,
            attributes,
            tags,
            effects,
            abilities,
            holds,
            scripts,
            cues,
            montage,
            data,
            watch,
        }
    }
}
