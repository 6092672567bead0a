use super::agenda::Agenda;
use super::clone_in_place;
use super::timers::Timers;
use crate::ability::Run;
use crate::attribute::Batch;
use crate::event::EventQueue;
use crate::list::Spares;
use crate::replica::Machine;
use crate::script::Task;
use crate::{ActorId, Cause, Event, EventKind, EventKinds, Revision, Time};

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
    pub spares: SpareLists,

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
        if self.wanted.contains(group) {
            let (at, cause) = (self.now, self.cause);
            self.events.push_with(|| Event { at, actor, cause, kind: kind() });
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct SpareLists {
    pub runs: Spares<Run>,
    pub tasks: Spares<Task>,
}

clone_in_place!(SpareLists { runs, tasks });
