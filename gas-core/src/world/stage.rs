use super::agenda::Agenda;
use super::clone_in_place;
use super::timers::Timers;
use crate::ability::Run;
use crate::attribute::Batch;
use crate::event::EventQueue;
use crate::module::Scratch;
use crate::replica::Machine;
use crate::script::Task;
use crate::spare::{SpareBoxes, SpareLists};
use crate::{ActorId, Cause, Event, EventKind, EventKinds, Packed, Revision, Time};

/// All that a change to one actor touches beside that actor.
///
/// It is apart from the actors so that an [`Editor`](super::Editor) can borrow it with one of them.
#[derive(Debug, Default)]
pub(crate) struct Stage {
    pub now: Time,
    pub machine: Machine,
    pub revision: Revision,
    pub timers: Timers,

    // The work of the command at hand.
    pub batch: Batch,
    pub agenda: Agenda,
    pub cause: Cause,
    pub spares: Spares,

    /// What the game listens for, and what clients need.
    pub wanted: EventKinds,
    pub events: EventQueue,
}

clone_in_place!(Stage {
    now,
    machine,
    revision,
    timers,
    batch,
    agenda,
    cause,
    spares,
    wanted,
    events
});

impl Stage {
    #[inline(always)]
    pub fn emit(&mut self, actor: ActorId, group: EventKinds, kind: impl FnOnce() -> EventKind) {
        self.emit_for(self.cause, actor, group, kind);
    }

    #[inline(always)]
    pub(super) fn emit_for(
        &mut self,
        cause: Cause,
        actor: ActorId,
        group: EventKinds,
        kind: impl FnOnce() -> EventKind,
    ) {
        if self.wanted.contains(group) {
            self.events.push_with(|| Event { at: self.now, actor, cause, kind: kind() });
        }
    }
}

/// Memory that is used over and over. It is no part of the state: each world keeps its own.
#[derive(Debug, Default)]
pub(crate) struct Spares {
    pub runs: SpareLists<Run>,
    pub tasks: SpareLists<Task>,
    pub states: SpareBoxes<Packed>,
    pub scratch: Scratch,
}

impl Clone for Spares {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}
