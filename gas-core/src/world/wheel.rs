//! A priority queue of deadlines that costs the same however many are waiting.
//!
//! What is due in the next few seconds is filed, unsorted, in a ring of short slots, and each slot is
//! sorted when time reaches it. A heap takes the rest: the far future, and late arrivals for the
//! slot at hand.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::clone_in_place;
use super::deadline::Deadline;
use crate::{Duration, Time};

/// The length of a slot: about 12 ms.
const SLOT: u64 = 1 << 23;

/// The slots in the ring: about 6 s.
const SLOTS: u64 = 512;

/// The entries in a [`Link`].
const LINK: usize = 5;

/// A place in [`Wheel::links`]. This one ends a list.
const END: u32 = u32::MAX;

/// A piece of a slot's list. It fills from the back, so that the whole list reads newest first.
#[derive(Clone, Copy, Debug)]
struct Link {
    entries: [Deadline; LINK],
    /// Where its entries begin.
    first: u32,
    next: u32,
}

impl Link {
    fn filed(&self) -> &[Deadline] {
        &self.entries[self.first as usize..]
    }
}

/// Lists are linked through one array, so a steady load allocates nothing and copying is a `memcpy`.
#[derive(Debug)]
pub(super) struct Wheel {
    /// The number of the slot at hand, counted from the world's start.
    slot: u64,
    /// What is left of that slot. The next entry is last.
    sorted: Vec<Deadline>,
    /// The list of each slot after it.
    heads: [u32; SLOTS as usize],
    links: Vec<Link>,
    /// The list of unused links.
    free: u32,
    /// How many entries the lists hold.
    filed: usize,
    heap: BinaryHeap<Reverse<Deadline>>,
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

    #[inline(always)]
    pub fn push(&mut self, entry: Deadline) {
        let slot = slot_of(entry.at);
        if slot.wrapping_sub(self.slot + 1) >= SLOTS {
            return self.push_on_heap(entry);
        }
        let link = match self.links.get_mut(self.heads[place_of(slot)] as usize) {
            Some(link) if link.first > 0 => link,
            _ => self.add_link(slot),
        };
        link.first -= 1;
        link.entries[link.first as usize] = entry;
        self.filed += 1;
    }

    #[inline(never)]
    fn push_on_heap(&mut self, entry: Deadline) {
        self.quiet_until = self.quiet_until.min(entry.at);
        self.heap.push(Reverse(entry));
    }

    /// Puts an empty link at the head of a slot's list.
    #[inline(never)]
    fn add_link(&mut self, slot: u64) -> &mut Link {
        if self.free == END {
            self.free = self.links.len() as u32;
            self.links.push(Link { entries: Default::default(), first: 0, next: END });
        }
        let link = &mut self.links[self.free as usize];
        let head = std::mem::replace(&mut self.heads[place_of(slot)], self.free);
        (self.free, link.next, link.first) = (link.next, head, LINK as u32);
        link
    }

    /// Whether [`pop`](Self::pop) is sure to find nothing.
    #[inline]
    pub fn is_quiet_until(&self, end: Time) -> bool {
        end < self.quiet_until
    }

    /// Takes the first entry, if it is due by `end`.
    #[inline(always)]
    pub fn pop(&mut self, end: Time) -> Option<Deadline> {
        match self.sorted.last() {
            Some(next) if next.at <= end && self.heap.peek().is_none_or(|it| next.at < it.0.at) => {
                self.sorted.pop()
            }
            _ => self.pop_from_any(end),
        }
    }

    #[inline(never)]
    fn pop_from_any(&mut self, end: Time) -> Option<Deadline> {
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

    /// Every so often, two batches of the entries that are about to be taken, the later one first.
    #[inline(always)]
    pub fn next_batches(&self) -> Option<[&[Deadline]; 2]> {
        const BATCH: usize = 16;
        if !self.sorted.len().is_multiple_of(BATCH) {
            return None;
        }
        let mut batches = self.sorted.rchunks(BATCH);
        let next = batches.next()?;
        Some([batches.next().unwrap_or_default(), next])
    }

    /// When the first entry is due.
    pub fn first(&self) -> Time {
        let heads = (1..=SLOTS).map(|ahead| self.heads[place_of(self.slot + ahead)]);
        let head = heads.take_while(|_| self.sorted.is_empty()).find(|&head| head != END);
        let list = std::iter::successors(head.map(|at| &self.links[at as usize]), |link| {
            self.links.get(link.next as usize)
        });
        list.flat_map(Link::filed).map(|entry| entry.at).fold(self.first_at_hand(), Time::min)
    }

    fn first_at_hand(&self) -> Time {
        let firsts = self.sorted.last().into_iter().chain(self.heap.peek().map(|it| &it.0));
        firsts.map(|entry| entry.at).fold(Time::NEVER, Time::min)
    }

    /// Moves on to the next slot that holds anything, but not past `limit`.
    #[inline(never)]
    fn turn(&mut self, limit: Time) {
        let last = slot_of(limit);
        while self.sorted.is_empty() && self.slot < last {
            self.slot = if self.filed == 0 { last } else { self.slot + 1 };
            let mut at = std::mem::replace(&mut self.heads[place_of(self.slot)], END);
            while let Some(link) = self.links.get_mut(at as usize) {
                match link.first {
                    // Of a known length, which needs no call to copy.
                    0 => self.sorted.extend_from_slice(&link.entries),
                    _ => self.sorted.extend_from_slice(link.filed()),
                }
                let after = std::mem::replace(&mut link.next, self.free);
                (self.free, at) = (at, after);
            }
        }
        self.filed -= self.sorted.len();
        // Timers that repeat come back in the order in which they fired, which a sort sees at once.
        self.sorted.sort_unstable_by(|a, b| b.cmp(a));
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
                    let entry = Deadline::new(ActorId::from_parts([1, 0]), now + span, Due::Task, Serial(serial));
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
