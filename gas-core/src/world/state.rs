use std::collections::BTreeSet;

use super::agenda::Agenda;
use super::timers::Timers;
use crate::ability::Run;
use crate::actor::Actors;
use crate::attribute::Batch;
use crate::event::EventQueue;
use crate::list::Spares;
use crate::script::Task;
use crate::space::Grid;
use crate::{
    ActorId, ArchetypeId, Cause, Event, EventKinds, Global, Packed, Revision, Serial, Time,
};

/// Implements `Clone` with a `clone_from` that reuses each field's memory, which a derive does not.
macro_rules! clone_in_place {
    ($type:ident { $($field:ident),* }) => {
        impl Clone for $type {
            #[inline]
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone()),* }
            }

            #[inline]
            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)*
            }
        }
    };
}

pub(crate) use clone_in_place;

/// All of a world but its content.
#[derive(Debug, Default)]
pub(crate) struct State {
    pub now: Time,
    pub seed: u64,
    /// How many actors there have been, which seeds the next one.
    pub spawned: u64,
    pub actors: Actors,
    pub globals: Vec<(Serial, Global)>,
    pub globals_numbered: Serial,
    pub data: Vec<Packed>,

    // Indexes, which can be rebuilt from the above.
    pub pool: BTreeSet<(ArchetypeId, ActorId)>,
    pub grid: Grid,
    pub timers: Timers,

    // The work of the command at hand.
    pub batch: Batch,
    pub agenda: Agenda,
    pub cause: Cause,
    pub spares: SpareLists,

    // What the game reads.
    pub listening: EventKinds,
    /// What is listened for, and what clients need.
    pub wanted: EventKinds,
    /// The events for clients, while a server takes them.
    pub outgoing: Option<Vec<Event>>,
    /// Whether the command at hand has made events that are only for a client.
    pub has_remote_events: bool,
    pub machine: crate::replica::Machine,
    pub events: EventQueue,
    pub revision: Revision,
}

clone_in_place!(State {
    now,
    seed,
    spawned,
    actors,
    globals,
    globals_numbered,
    data,
    pool,
    grid,
    timers,
    batch,
    agenda,
    cause,
    spares,
    listening,
    wanted,
    outgoing,
    has_remote_events,
    machine,
    events,
    revision
});

#[derive(Debug, Default)]
pub(crate) struct SpareLists {
    pub runs: Spares<Run>,
    pub tasks: Spares<Task>,
}

clone_in_place!(SpareLists { runs, tasks });
