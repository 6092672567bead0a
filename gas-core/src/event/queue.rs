//! The events that the game has not drained yet.

use std::mem;
use std::ops::Deref;

use super::{Cause, Event, EventKind};
use crate::{ActorId, Time};

/// A list that keeps a blank in each place that it has used.
///
/// An event is large, and most fill little of it. `Vec::push` copies all of it, while writing over a
/// blank stores only the fields that there are.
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
            Some(place) => place,
            None => grow(&mut self.places),
        };
        // A blank owns nothing.
        mem::forget(mem::replace(place, make()));
        self.len += 1;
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
fn grow(places: &mut Vec<Event>) -> &mut Event {
    let at = places.len();
    places.push(blank());
    &mut places[at]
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
