//! Preloading what the timers that are about to fire will read.

use super::deadline::{Deadline, Due};
use crate::actor::{Actor, Actors};
use crate::space::Grid;
use crate::{ActorId, Library};

/// An actor leads to its lists, and an effect in those to an attribute. So the last of three batches
/// has its actors asked for, the one before it their lists, and the next one its attributes.
#[inline(never)]
pub(super) fn preload(
    library: &Library,
    actors: &Actors,
    grid: &Grid,
    [next, later, last]: [&[Deadline]; 3],
) {
    #[inline(always)]
    fn each_actor(actors: &Actors, batch: &[Deadline], fetch: impl Fn(&Actor, Deadline)) {
        let mut before = ActorId::default();
        for &entry in batch {
            if std::mem::replace(&mut before, entry.actor()) != entry.actor()
                && let Some(actor) = actors.get_even_departed(entry.actor())
            {
                fetch(actor, entry);
            }
        }
    }
    each_actor(actors, last, |actor, entry| match entry.due() {
        Due::EffectTick => actor.preload_core(),
        _ => actor.preload_itself(),
    });
    each_actor(actors, later, |actor, entry| match entry.due() {
        Due::EffectTick => actor.preload_effect(entry.serial()),
        Due::EffectEnd => actor.preload_effects(),
        _ => {
            actor.preload_alarms();
            grid.preload(entry.actor());
        }
    });
    if next.last().is_some_and(|it| matches!(it.due(), Due::EffectTick | Due::EffectEnd)) {
        each_actor(actors, next, |actor, entry| actor.preload_written(library, entry.serial()));
    }
}
