use std::collections::BTreeSet;

use super::Stage;
use crate::actor::{Actors, Parties};
use crate::space::Grid;
use crate::{ActorId, ArchetypeId, Event, EventKinds, Global, Packed, Serial};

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
    pub stage: Stage,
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
    pub parties: Parties,

    // What the game reads.
    pub listening: EventKinds,
    /// The events for clients, while a server takes them.
    pub outgoing: Option<Vec<Event>>,
    /// The places of the events that the command at hand has made only for a client.
    pub remote_events: Vec<usize>,
}

clone_in_place!(State {
    stage,
    seed,
    spawned,
    actors,
    globals,
    globals_numbered,
    data,
    pool,
    grid,
    parties,
    listening,
    outgoing,
    remote_events
});
