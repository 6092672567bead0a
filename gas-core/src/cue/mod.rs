//! Cues: what the engine should show or play. Gameplay never depends on them.

mod handlers;

use gas_tags::Tag;
use serde::{Deserialize, Serialize};

pub use handlers::CueHandlers;

use crate::lazy::Empty;
use crate::world::clone_in_place;
use crate::{
    ActorId, ActorRef, CommandError, Context, EventKind, EventKinds, Owner, Sections, Serial, Vec3,
};

/// A cue with its parameters.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cue {
    /// Which cue it is.
    pub tag: Tag,
    /// How much: for an effect, the size of its first modifier after interceptors.
    pub magnitude: f64,
    /// The level of the effect or ability.
    pub level: f64,
    /// The effect's stacks when the cue began.
    pub stacks: u32,
    /// Who caused it.
    pub instigator: Option<ActorId>,
    /// Where it happens: the point aimed at, or else the actor's position.
    pub position: Vec3,
}

impl Cue {
    /// A cue at an actor, with no magnitude.
    pub fn on(actor: ActorRef<'_>, tag: Tag) -> Self {
        Self {
            tag,
            magnitude: 0.0,
            level: 1.0,
            stacks: 1,
            instigator: None,
            position: actor.position(),
        }
    }
}

/// What is happening to a cue. The number tells persistent cues on one actor apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CuePhase {
    /// A one-off, from an instant effect, a tick or a step.
    Executed,
    /// A persistent cue has begun. Only those who were there get this.
    OnActive(Serial),
    /// A persistent cue is there. Everyone who learns of it gets this once.
    WhileActive(Serial),
    /// A persistent cue has ended.
    Removed(Serial),
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cues {
    pub active: Vec<ActiveCue>,
    pub numbered: Serial,
}

clone_in_place!(Cues { active, numbered });

impl Empty for Cues {
    const EMPTY: &'static Self = &Self { active: Vec::new(), numbered: Serial(0) };
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ActiveCue {
    pub serial: Serial,
    pub owner: Owner,
    pub cue: Cue,
}

impl<'a> ActorRef<'a> {
    /// Its persistent cues, oldest first.
    pub fn cues(self) -> impl Iterator<Item = &'a Cue> {
        self.actor.cues.active.iter().map(|active| &active.cue)
    }
}

impl Context<'_> {
    /// Reports a one-off cue.
    pub fn execute_cue(&mut self, actor: ActorId, cue: Cue) {
        self.emit(actor, EventKinds::CUES, || EventKind::Cue(cue, CuePhase::Executed));
    }

    /// Adds a persistent cue until `owner` ends or [`remove_cue`](Self::remove_cue) takes it back.
    pub fn add_cue(&mut self, actor: ActorId, cue: Cue, owner: Owner) -> Result<(), CommandError> {
        self.known(cue.tag)?;
        self.live(actor, owner)?;
        if let Some(holder) = self.edit(actor, Sections::CUES) {
            let serial = holder.cues.numbered.next();
            holder.cues.active.push(ActiveCue { serial, owner, cue });
            for phase in [CuePhase::OnActive(serial), CuePhase::WhileActive(serial)] {
                self.emit(actor, EventKinds::CUES, || EventKind::Cue(cue, phase));
            }
        }
        Ok(())
    }

    /// Ends the persistent cues with exactly this tag that `owner` has.
    pub fn remove_cue(&mut self, actor: ActorId, tag: Tag, owner: Owner) {
        self.release_cues(actor, |active| active.owner == owner && active.cue.tag == tag);
    }

    pub(crate) fn release_cues(&mut self, actor: ActorId, matches: impl Fn(&ActiveCue) -> bool) {
        while let Some(at) =
            self.stored(actor).and_then(|it| it.cues.active.iter().position(&matches))
            && let Some(holder) = self.edit(actor, Sections::CUES)
        {
            let ActiveCue { serial, cue, .. } = holder.cues.active.remove(at);
            self.emit(actor, EventKinds::CUES, || EventKind::Cue(cue, CuePhase::Removed(serial)));
        }
    }
}
