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

/// The entries in a chunk of a slot's list.
const CHUNK: u32 = 8;

/// Ends a list. As a place, it reads as the start of a chunk, where there is no room before.
const END: u32 = u32::MAX / CHUNK * CHUNK;

/// Lists are chunks of one array, so a steady load allocates nothing and copying is a `memcpy`.
#[derive(Debug)]
pub(super) struct Wheel {
    /// The number of the slot at hand, counted from the world's start.
    slot: u64,
    /// What is left of that slot. The next entry is last.
    sorted: Vec<Deadline>,
    /// For each slot after it, the place of its newest entry.
    heads: [u32; SLOTS as usize],
    /// A chunk fills from the back, so that a whole list reads newest first.
    entries: Vec<Deadline>,
    /// For each chunk, the place where its list goes on.
    next: Vec<u32>,
    /// The list of unused chunks.
    free: u32,
    /// How many entries the lists hold.
    filed: usize,
    heap: BinaryHeap<Reverse<Deadline>>,
    /// Before this, nothing is due and the slot stays the same.
    quiet_until: Time,
}

clone_in_place!(Wheel { slot, sorted, heads, entries, next, free, filed, heap, quiet_until });

impl Default for Wheel {
    fn default() -> Self {
        Self {
            slot: 0,
            sorted: Vec::new(),
            heads: [END; SLOTS as usize],
            entries: Vec::new(),
            next: Vec::new(),
            free: END,
            filed: 0,
            heap: BinaryHeap::new(),
            quiet_until: Time::START,
        }
    }
}

/// The chunk that a place is in, and what it holds from there on.
fn chunk_at(entries: &[Deadline], place: u32) -> (usize, &[Deadline]) {
    let chunk = (place / CHUNK) as usize;
    (chunk, &entries[place as usize..(chunk + 1) * CHUNK as usize])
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

    /// The entry is made where it goes: copying one that has just been written stalls the processor.
    #[inline(always)]
    pub fn push(&mut self, entry: impl Fn() -> Deadline) {
        let slot = slot_of(entry().at);
        if slot.wrapping_sub(self.slot + 1) >= SLOTS {
            return self.push_on_heap(entry());
        }
        let head = self.heads[place_of(slot)];
        let place = if head.is_multiple_of(CHUNK) { self.add_chunk(head) } else { head } - 1;
        (self.heads[place_of(slot)], self.entries[place as usize]) = (place, entry());
        self.filed += 1;
    }

    #[inline(never)]
    fn push_on_heap(&mut self, entry: Deadline) {
        self.quiet_until = self.quiet_until.min(entry.at);
        if self.heap.len() == self.heap.capacity() {
            self.heap.reserve_exact(16 + self.heap.len() / 4);
        }
        self.heap.push(Reverse(entry));
    }

    /// Puts an empty chunk before a list, and gives the place after its end.
    #[cold]
    fn add_chunk(&mut self, list: u32) -> u32 {
        if self.free == END {
            self.free = self.entries.len() as u32;
            self.entries.extend([Deadline::default(); CHUNK as usize]);
            self.next.push(END);
        }
        let start = self.free;
        self.free = std::mem::replace(&mut self.next[(start / CHUNK) as usize], list);
        start + CHUNK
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

    /// Every so often, three batches of the entries that are about to be taken, in that order.
    #[inline(always)]
    pub fn next_batches(&self) -> Option<[&[Deadline]; 3]> {
        const BATCH: usize = 16;
        if !self.sorted.len().is_multiple_of(BATCH) {
            return None;
        }
        let mut batches = self.sorted.rchunks(BATCH);
        Some([(); _].map(|()| batches.next().unwrap_or_default()))
    }

    /// When the first entry is due.
    pub fn first(&self) -> Time {
        let heads = (1..=SLOTS).map(|ahead| self.heads[place_of(self.slot + ahead)]);
        let head = heads.take_while(|_| self.sorted.is_empty()).find(|&head| head != END);
        let next = |&place: &u32| Some(self.next[(place / CHUNK) as usize]).filter(|&it| it != END);
        let list = std::iter::successors(head, next).flat_map(|it| chunk_at(&self.entries, it).1);
        list.map(|entry| entry.at).fold(self.first_at_hand(), Time::min)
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
            while at != END {
                let (chunk, entries) = chunk_at(&self.entries, at);
                self.sorted.extend_from_slice(entries);
                at = std::mem::replace(&mut self.next[chunk], self.free);
                self.free = chunk as u32 * CHUNK;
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
                    wheel.push(|| entry);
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
