//! The pieces of replication: what a viewer may see, and a client's copy that predicts its own actor.
//!
//! `gas-net` puts them on a wire. A game with netcode of its own can use them as they are.

mod derive;
mod image;
mod ledger;
mod local;
mod machine;
mod open;
mod predict;
mod traffic;

use std::sync::Arc;

pub use image::Sight;
pub(crate) use machine::Machine;
pub use predict::Forecast;
pub use traffic::{BadAnswer, Sender};

use crate::actor::Actor;
use crate::world::Watch;
use crate::{
    AbilityId, ActorId, CuePhase, Duration, Event, EventKind, Library, Sections, Time, View, World,
};

/// The server sent something that no server of this version and content sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("bad update: {0}")]
pub struct BadUpdate(pub &'static str);

/// A client's copy of a world: other actors as last confirmed, and its own as predicted.
///
/// For each update from the server, call [`begin`](Self::begin), then [`forget`](Self::forget) and
/// [`write`](Self::write), then [`hear`](Self::hear) and [`introduce`](Self::introduce). Then, and
/// whenever time or input has moved on, call [`predict`](Self::predict).
pub struct Replica {
    world: World,
    own: ActorId,
    /// The own actor as the server last had it.
    confirmed: Option<Actor>,
    /// The own actor as the game last read it.
    displayed: Option<Actor>,
    ledger: ledger::Ledger,
    local: Option<local::Local>,
    /// Actors whose first state is reported after the event that tells of their spawn.
    newcomers: Vec<ActorId>,
    most_actors: usize,
    events: Vec<Event>,
    mispredicted: Vec<AbilityId>,
}

impl Replica {
    /// An empty copy for the player of `own`. It refuses a world with places for more than `most_actors`.
    pub fn new(library: Arc<Library>, own: ActorId, most_actors: usize) -> Self {
        let mut world = World::new(library, 0);
        world.state.stage.machine = Machine::Predicting { own, lead: Duration::ZERO };
        let (confirmed, displayed, ledger, local, newcomers, events, mispredicted) =
            Default::default();
        Self {
            world,
            own,
            confirmed,
            displayed,
            ledger,
            local,
            newcomers,
            most_actors,
            events,
            mispredicted,
        }
    }

    /// Everything that can be read.
    pub fn view(&self) -> View<'_> {
        self.world.view()
    }

    /// Takes the events, each of which comes once however often it is predicted.
    pub fn drain_events(&mut self, mut each: impl FnMut(View<'_>, Event)) {
        self.events.drain(..).for_each(|event| each(self.world.view(), event));
    }

    /// Takes the activations that were predicted and did not happen. Each has been undone whole.
    pub fn drain_mispredicted(&mut self) -> impl Iterator<Item = AbilityId> {
        self.mispredicted.drain(..)
    }

    /// Starts the update that the server made at this time.
    pub fn begin(&mut self, at: Time) {
        self.report_newcomers();
        self.world.state.stage.now = at;
    }

    /// Takes what [`View::write_shared`] wrote.
    pub fn write_shared(&mut self, bytes: &[u8]) -> Result<(), BadUpdate> {
        self.world.state.data = image::take(bytes)?;
        Ok(())
    }

    /// Replaces sections of an actor with what [`ActorRef::write_section`](crate::ActorRef::write_section)
    /// wrote. For an actor that is new, the identity comes first. An error changes nothing.
    pub fn write(&mut self, id: ActorId, sections: &[(Sections, &[u8])]) -> Result<(), BadUpdate> {
        let (library, owner, now) = (&*self.world.library, id == self.own, self.world.now());
        let known = if owner { self.confirmed.as_ref() } else { self.world.state.actors.get(id) };
        let (is_new, mut actor) = match (known, sections.first()) {
            (Some(known), _) => (false, known.clone()),
            (None, Some(&(Sections::IDENTITY, bytes)))
                if (1..=self.most_actors).contains(&id.index()) =>
            {
                (true, Actor::new(image::take(bytes)?, Watch::default()))
            }
            (None, _) => return Err(BadUpdate("an actor is unknown, or past the limit of actors")),
        };
        sections
            .iter()
            .try_for_each(|&(section, bytes)| actor.read_section(library, section, bytes, owner))?;
        if !actor.prune(library) || actor.is_departed() {
            return Err(BadUpdate("an actor is not one of this content"));
        }
        actor.effects.numbered = actor
            .effects
            .numbered
            .max(actor.effects.active.last().map(|it| it.serial).unwrap_or_default());
        actor.effects.guarding = actor.guards(library);
        actor.audit_shape(library, if owner { now } else { Time::START }).map_err(BadUpdate)?;

        let state = &mut self.world.state;
        actor.watch.catch_up(state.stage.revision);
        sections.iter().for_each(|it| actor.watch.write(it.0, &mut Vec::new()));
        match actor.avatar.id {
            Some(_) => state.grid.place(id, actor.avatar.pose.position),
            None => state.grid.remove(id),
        }
        if owner {
            self.confirmed = Some(actor.clone());
        }
        let before = state.actors.take(id);
        state.actors.put(id, actor);
        match self.world.actor(id) {
            Ok(_) if owner => {}
            Ok(_) if is_new => self.newcomers.push(id),
            Ok(after) => derive::changes(before.as_ref(), after, Duration::ZERO, |kind| {
                self.events.push(after.event(kind))
            }),
            Err(_) => {
                return Err(BadUpdate("an actor's handle is older than one that was sent before"));
            }
        }
        Ok(())
    }

    /// Removes an actor. If it was not `despawned` but is no longer relevant, its end is reported here.
    pub fn forget(&mut self, id: ActorId, despawned: bool) {
        if let Some(gone) = self.world.actor(id).ok().filter(|_| !despawned) {
            let cues = gone
                .actor
                .cues
                .active
                .iter()
                .map(|it| EventKind::Cue(it.cue, CuePhase::Removed(it.serial)));
            let avatar =
                gone.avatar().map(|avatar| EventKind::AvatarRemoved { avatar, recycled: false });
            self.events.extend(
                cues.chain(avatar).chain([EventKind::Despawned]).map(|kind| gone.event(kind)),
            );
        }
        if self.world.state.actors.take(id).is_some() {
            self.world.state.grid.remove(id);
        }
        if id == self.own {
            (self.confirmed, self.displayed, self.local) = (None, None, None);
        }
    }

    /// Reports what [`Event::for_viewer`] gave, unless it was predicted.
    pub fn hear(&mut self, event: Event) {
        if event.actor != self.own {
            return self.events.push(event);
        }
        let fresh = self.events.len();
        self.ledger.confirm(&self.world.library, event, &mut self.events);
        self.tell_local(fresh);
    }

    /// Reports an actor that was spawned before the client knew of it, as it is now.
    pub fn introduce(&mut self, id: ActorId) {
        let Ok(actor) = self.world.actor(id) else { return };
        let spawned = [EventKind::Spawned { archetype: actor.archetype(), reuses: None }];
        let avatar =
            actor.avatar().map(|avatar| EventKind::AvatarSpawned { avatar, pose: actor.pose() });
        self.events.extend(spawned.into_iter().chain(avatar).map(|kind| actor.event(kind)));
        if id == self.own {
            // The ledger brings the own actor's cues and montage in line.
            self.ledger.open.adopt(actor);
        } else {
            let cues = actor
                .actor
                .cues
                .active
                .iter()
                .map(|it| EventKind::Cue(it.cue, CuePhase::WhileActive(it.serial)));
            let montage = actor
                .montage()
                .map(|it| EventKind::MontageStarted { montage: it.montage, rate: it.rate });
            self.events.extend(cues.chain(montage).map(|kind| actor.event(kind)));
        }

        let machine = std::mem::replace(&mut self.world.state.stage.machine, Machine::Cosmetic(id));
        let mut world = self.world.context();
        world
            .library
            .registry
            .observers
            .iter()
            .for_each(|observer| observer.introduced(&mut world, id));
        self.world.state.stage.machine = machine;
        let (library, sight) =
            (&*self.world.library, Sight { owner: id == self.own, effects: true });
        self.world
            .state
            .stage
            .events
            .drain(|event| self.events.extend(event.for_viewer(library, sight)));
    }

    fn report_newcomers(&mut self) {
        for actor in self.newcomers.drain(..).filter_map(|id| self.world.actor(id).ok()) {
            derive::changes(None, actor, Duration::ZERO, |kind| {
                self.events.push(actor.event(kind))
            });
        }
    }
}

impl crate::ActorRef<'_> {
    fn event(self, kind: EventKind) -> Event {
        Event { at: self.view.now(), actor: self.id, cause: crate::Cause::Outside, kind }
    }
}

impl std::fmt::Debug for Replica {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Replica for {} of {:?}", self.own, self.world)
    }
}
