//! The events that the game has not drained yet.

use std::mem;
use std::ops::Deref;

use super::{Cause, Event, EventKind};
use crate::{ActorId, Time};

/// A list that leaves a spent event in each place that it has used.
///
/// An event is large, and most fill little of it. Writing over a spent one stores only the fields
/// that there are, and emptying the list reads nothing.
#[derive(Debug, Default)]
pub(crate) struct EventQueue {
    places: Vec<Event>,
    len: usize,
}

#[inline(always)]
fn blank() -> Event {
    let kind = EventKind::Despawned;
    Event { at: Time::START, actor: ActorId::default(), kind, cause: Cause::Outside }
}

impl EventQueue {
    #[inline(always)]
    pub fn push_with(&mut self, make: impl FnOnce() -> Event) {
        let place = match self.places.get_mut(self.len) {
            Some(place) if place.kind.owns_nothing() => place,
            _ => vacate(&mut self.places, self.len),
        };
        // There is nothing in it to drop.
        mem::forget(mem::replace(place, make()));
        self.len += 1;
    }

    #[inline]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Takes every event, oldest first.
    #[inline]
    pub fn drain(&mut self, mut each: impl FnMut(Event)) {
        let used = &mut self.places[..mem::take(&mut self.len)];
        used.iter_mut().for_each(|place| each(mem::replace(place, blank())));
    }

    /// Changes it as a plain list.
    pub fn edit<T>(&mut self, change: impl FnOnce(&mut Vec<Event>) -> T) -> T {
        self.places.truncate(mem::take(&mut self.len));
        let result = change(&mut self.places);
        self.len = self.places.len();
        result
    }
}

#[inline(never)]
fn vacate(places: &mut Vec<Event>, at: usize) -> &mut Event {
    match places.get_mut(at) {
        Some(place) => *place = blank(),
        None => places.push(blank()),
    }
    &mut places[at]
}

impl EventKind {
    /// Whether it is one of the common kinds that hold no memory. Only such fields compile here.
    #[inline(always)]
    fn owns_nothing(&self) -> bool {
        use EventKind::*;
        fn plain(_fields: impl Copy) -> bool {
            true
        }
        match *self {
            Despawned => true,
            AttributeChanged { attribute, old, new, instigator } => {
                plain((attribute, old, new, instigator))
            }
            TagGained(tag) | TagLost(tag) => plain(tag),
            EffectApplied { effect, source, instance } => plain((effect, source, instance)),
            EffectChanged { effect, instance, stacks, ends, inhibited } => {
                plain((effect, instance, stacks, ends, inhibited))
            }
            EffectRemoved { effect, instance, reason } => plain((effect, instance, reason)),
            AbilityGranted(ability) | AbilityRevoked(ability) => plain(ability),
            AbilityActivated { ability, run, target } => plain((ability, run, target)),
            AbilityCommitted { ability, run } => plain((ability, run)),
            AbilityEnded { ability, run, reason } => plain((ability, run, reason)),
            Cue(cue, phase) => plain((cue, phase)),
            _ => false,
        }
    }
}

impl Deref for EventQueue {
    type Target = [Event];

    #[inline]
    fn deref(&self) -> &[Event] {
        &self.places[..self.len]
    }
}

impl Clone for EventQueue {
    fn clone(&self) -> Self {
        Self { places: self.to_vec(), len: self.len }
    }

    fn clone_from(&mut self, source: &Self) {
        self.edit(|events| source[..].clone_into(events));
    }
}
