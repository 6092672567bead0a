//! Updates, delivered once and in order over packets that are lost, repeated and reordered.

use std::collections::{BTreeMap, VecDeque};

use gas_core::{Duration, Time};

use crate::limits;
use crate::wire::{Ack, Piece};

/// What is left of a packet for pieces, after its header.
pub(crate) const ROOM: usize = limits::PACKET_BYTES - 40;

/// What a piece takes beside its bytes, at most.
pub(crate) const PIECE_HEADER: usize = 8;

/// How far ahead of the first missing piece the others may be.
const WINDOW: usize = 1_024;

/// For this long after a loss, pieces are repeated without waiting to see whether they arrive.
const WARY: Duration = Duration::from_millis(3_000);

#[derive(Debug)]
struct Unacknowledged {
    bytes: Vec<u8>,
    ends_update: bool,
    sent: Option<Time>,
    arrived: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Outbox {
    pieces: VecDeque<Unacknowledged>,
    /// The number of the first one.
    first: u32,
    pub backlog: usize,
    wary_until: Time,
}

impl Outbox {
    pub fn push(&mut self, update: &[u8]) {
        let parts = update.chunks(ROOM - PIECE_HEADER);
        let last = parts.len().saturating_sub(1);
        self.pieces.extend(parts.enumerate().map(|(at, part)| Unacknowledged {
            bytes: part.to_vec(),
            ends_update: at == last,
            sent: None,
            arrived: false,
        }));
        self.backlog += update.len();
    }

    pub fn made(&self) -> u32 {
        self.first.wrapping_add(self.pieces.len() as u32)
    }

    pub fn acknowledge(&mut self, Ack { next, later }: Ack) {
        let count = next.wrapping_sub(self.first) as usize;
        if count <= self.pieces.len() {
            self.backlog -=
                self.pieces.drain(..count).map(|piece| piece.bytes.len()).sum::<usize>();
            self.first = next;
            self.pieces
                .iter_mut()
                .skip(1)
                .zip(0..64)
                .for_each(|(piece, bit)| piece.arrived |= later >> bit & 1 == 1);
        }
    }

    /// The pieces to send now, within `budget` bytes: new ones, and those that seem to be lost.
    pub fn due(
        &mut self,
        now: Time,
        round_trip: Duration,
        mut budget: usize,
    ) -> impl Iterator<Item = Piece<'_>> {
        let patience =
            round_trip + Duration::from_units(round_trip.units() / 4) + Duration::from_millis(70);
        let lost = move |piece: &Unacknowledged| {
            !piece.arrived && piece.sent.is_some_and(|sent| now - sent > patience || sent > now)
        };
        // Before the first acknowledgement the round trip is a guess, and a late one proves no loss.
        if self.first > 0 && self.pieces.iter().take(WINDOW).any(lost) {
            self.wary_until = now + WARY;
        }
        let (first, mut spare) = (self.first, if now < self.wary_until { ROOM } else { 0 });
        let waiting =
            self.pieces.iter_mut().take(WINDOW).zip(0..).filter(|(piece, _)| !piece.arrived);
        waiting.filter_map(move |(piece, offset)| {
            let size = piece.bytes.len() + PIECE_HEADER;
            if piece.sent.is_none() || lost(piece) {
                (budget, piece.sent) = (budget.checked_sub(size)?, Some(now));
            } else {
                spare = spare.checked_sub(size)?;
            }
            Some(Piece {
                number: first.wrapping_add(offset),
                ends_update: piece.ends_update,
                bytes: &piece.bytes,
            })
        })
    }
}

#[derive(Debug, Default)]
pub(crate) struct Inbox {
    next: u32,
    early: BTreeMap<u32, (bool, Vec<u8>)>,
    update: Vec<u8>,
}

impl Inbox {
    pub fn accept(&mut self, piece: Piece<'_>) {
        if (piece.number.wrapping_sub(self.next) as usize) < WINDOW {
            self.early
                .entry(piece.number)
                .or_insert_with(|| (piece.ends_update, piece.bytes.to_vec()));
        }
    }

    /// The next whole update. One that is over the limit comes cut off there, and so fails to decode.
    pub fn pop(&mut self) -> Option<Vec<u8>> {
        loop {
            let (ends_update, bytes) = self.early.remove(&self.next)?;
            self.next = self.next.wrapping_add(1);
            self.update.extend(bytes);
            if ends_update || self.update.len() > limits::STATE_BYTES {
                return Some(std::mem::take(&mut self.update));
            }
        }
    }

    pub fn ack(&self) -> Ack {
        let later = self
            .early
            .keys()
            .filter_map(|number| 1u64.checked_shl(number.wrapping_sub(self.next).wrapping_sub(1)));
        Ack { next: self.next, later: later.fold(0, |bits, bit| bits | bit) }
    }
}
