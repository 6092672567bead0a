//! A priority queue of deadlines that costs the same however many are waiting.
//!
//! What is due in the next few seconds is filed, unsorted, in a ring of short slots, and each slot is
//! sorted when time reaches it. A heap takes the rest: the far future, and late arrivals for the
//! slot at hand.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::clone_in_place;
use super::timers::Entry;
use crate::{Duration, Time};

/// The length of a slot: about 12 ms.
const SLOT: u64 = 1 << 23;

/// The slots in the ring: about 6 s.
const SLOTS: u64 = 512;

/// A place in [`Wheel::links`]. This one ends a list.
const END: u32 = u32::MAX;

/// Lists are linked through one array, so a steady load allocates nothing and copying is a `memcpy`.
#[derive(Debug)]
pub(super) struct Wheel {
    /// The number of the slot at hand, counted from the world's start.
    slot: u64,
    /// What is left of that slot. The next entry is last.
    sorted: Vec<Entry>,
    /// The list of each slot after it.
    heads: [u32; SLOTS as usize],
    links: Vec<(Entry, u32)>,
    /// The list of unused links.
    free: u32,
    /// How many links are in use.
    filed: usize,
    heap: BinaryHeap<Reverse<Entry>>,
    /// Before this, nothing is due and the slot stays the same.
    quiet_until: Time,
}

clone_in_place!(Wheel { slot, sorted, heads, links, free, filed, heap, quiet_until });

impl Default for Wheel {
    fn default() -> Self {
        Self {
            slot: 0,
            sorted: Vec::new(),
            heads: [END; SLOTS as usize],
            links: Vec::new(),
            free: END,
            filed: 0,
            heap: BinaryHeap::new(),
            quiet_until: Time::START,
        }
    }
}

fn slot_of(at: Time) -> u64 {
    (at - Time::START).units() / SLOT
}

fn place_of(slot: u64) -> usize {
    (slot % SLOTS) as usize
}

impl Wheel {
    #[inline]
    pub fn len(&self) -> usize {
        self.sorted.len() + self.filed + self.heap.len()
    }

    /// Empties it, and keeps its memory.
    pub fn reset(&mut self, now: Time) {
        self.clone_from(&Self { slot: slot_of(now), ..Self::default() });
    }

    #[inline]
    pub fn push(&mut self, entry: Entry) {
        let slot = slot_of(entry.at);
        if !(self.slot + 1..=self.slot + SLOTS).contains(&slot) {
            self.quiet_until = self.quiet_until.min(entry.at);
            return self.heap.push(Reverse(entry));
        }
        let head = &mut self.heads[place_of(slot)];
        let link = (entry, *head);
        if let Some(unused) = self.links.get_mut(self.free as usize) {
            *head = std::mem::replace(&mut self.free, unused.1);
            *unused = link;
        } else {
            *head = self.links.len() as u32;
            self.links.push(link);
        }
        self.filed += 1;
    }

    /// Whether [`pop`](Self::pop) is sure to find nothing.
    #[inline]
    pub fn is_quiet_until(&self, end: Time) -> bool {
        end < self.quiet_until
    }

    /// Takes the first entry, if it is due by `end`.
    #[inline]
    pub fn pop(&mut self, end: Time) -> Option<Entry> {
        if self.sorted.is_empty() {
            self.turn(self.heap.peek().map_or(end, |it| it.0.at.min(end)));
        }
        match (self.sorted.last(), self.heap.peek()) {
            (Some(next), other) if next.at <= end && other.is_none_or(|it| *next <= it.0) => {
                self.sorted.pop()
            }
            (_, Some(next)) if next.0.at <= end => self.heap.pop().map(|it| it.0),
            _ => {
                let next_slot = Duration::from_units((self.slot + 1).saturating_mul(SLOT));
                self.quiet_until = self.first_at_hand().min(Time::START + next_slot);
                None
            }
        }
    }

    /// When the first entry is due.
    pub fn first(&self) -> Time {
        let heads = (1..=SLOTS).map(|ahead| self.heads[place_of(self.slot + ahead)]);
        let head = heads.take_while(|_| self.sorted.is_empty()).find(|&head| head != END);
        let list = std::iter::successors(head.map(|at| &self.links[at as usize]), |link| {
            self.links.get(link.1 as usize)
        });
        list.map(|link| link.0.at).fold(self.first_at_hand(), Time::min)
    }

    fn first_at_hand(&self) -> Time {
        let firsts = self.sorted.last().into_iter().chain(self.heap.peek().map(|it| &it.0));
        firsts.map(|entry| entry.at).fold(Time::NEVER, Time::min)
    }

    /// Moves on to the next slot that holds anything, but not past `limit`.
    fn turn(&mut self, limit: Time) {
        let last = slot_of(limit);
        while self.sorted.is_empty() && self.slot < last {
            self.slot = if self.filed == 0 { last } else { self.slot + 1 };
            let mut at = std::mem::replace(&mut self.heads[place_of(self.slot)], END);
            while let Some((entry, next)) = self.links.get_mut(at as usize) {
                self.sorted.push(*entry);
                let after = std::mem::replace(next, self.free);
                (self.free, at) = (at, after);
            }
        }
        self.filed -= self.sorted.len();
        // Timers that repeat come back in the order in which they fired, which a sort sees at once.
        self.sorted.sort_unstable_by_key(|&entry| Reverse(entry));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::world::Due;
    use crate::{ActorId, Serial};

    /// From nothing to several turns of the ring, with many ties and many on a slot's edge.
    fn span() -> impl Strategy<Value = Duration> {
        let slots = prop_oneof![0..3u64, SLOTS - 2..SLOTS + 2, 0..3 * SLOTS];
        let within = prop_oneof![Just(0), Just(SLOT - 1), 0..SLOT];
        (slots, within).prop_map(|(slots, within)| Duration::from_units(slots * SLOT + within))
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn gives_what_a_heap_gives(steps in prop::collection::vec((span(), 0..4u32), 0..200)) {
            let (mut wheel, mut heap, mut now) = (Wheel::default(), BinaryHeap::new(), Time::START);
            for (span, serial) in steps {
                if serial > 0 {
                    let entry = Entry::new(ActorId::default(), now + span, Due::Task, Serial(serial));
                    wheel.push(entry);
                    heap.push(Reverse(entry));
                } else {
                    // One at a time, so that pushes also come in the middle of a step.
                    let end = now + span;
                    let due = heap.peek().map(|it| it.0).filter(|it| it.at <= end);
                    prop_assert!(due.is_none() || !wheel.is_quiet_until(end));
                    prop_assert_eq!(wheel.pop(end), due);
                    now = due.and_then(|_| heap.pop()).map_or(end, |it| it.0.at);
                }
                prop_assert_eq!(wheel.len(), heap.len());
                prop_assert_eq!(wheel.first(), heap.peek().map_or(Time::NEVER, |it| it.0.at));
            }
        }
    }
}
