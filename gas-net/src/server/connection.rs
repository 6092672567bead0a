//! What a server keeps for one client, and the packets that it makes of that.

use gas_core::{ActorId, Duration, Time};
use smallvec::SmallVec;

use super::input::Inputs;
use super::update::Knowledge;
use crate::stream::{Outbox, PIECE_HEADER, ROOM};
use crate::wire::{self, Echo, Stamp, ToClient};
use crate::{Farewell, limits};

/// With nothing to say, a server still tells the time this often.
const HEARTBEAT: Duration = Duration::from_millis(100);

/// The most that one flush sends to one client.
const BURST_BYTES: usize = 64 * ROOM;

pub(super) struct Connection {
    pub actor: ActorId,
    /// The client's fingerprint, once the handshake is done.
    pub content: Option<u64>,
    pub round_trip: Duration,
    pub inputs: Inputs,
    pub knowledge: Knowledge,
    pub outbox: Outbox,
    /// How large the first update was, which is no sign of falling behind.
    pub allowance: usize,
    last_heard: Time,
    stamp: Option<Stamp>,
    /// When the last packet went, and how many inputs it acknowledged.
    last_sent: Option<(Time, u32)>,
}

impl Connection {
    pub fn new(actor: ActorId, now: Time) -> Self {
        let (content, inputs, knowledge, outbox, allowance, stamp, last_sent) = Default::default();
        Self {
            actor,
            content,
            round_trip: HEARTBEAT,
            inputs,
            knowledge,
            outbox,
            allowance,
            last_heard: now,
            stamp,
            last_sent,
        }
    }

    pub fn heard(&mut self, stamp: Stamp, now: Time) {
        (self.stamp, self.last_heard) = (Some(stamp), now);
    }

    pub fn reason_to_part(&self, now: Time, server: u64) -> Option<Farewell> {
        match self.content {
            Some(client) if client != server => Some(Farewell::OtherContent { server, client }),
            _ if now - self.last_heard > limits::SILENCE => Some(Farewell::Silent),
            _ => (self.outbox.backlog > self.allowance + limits::BACKLOG_BYTES)
                .then_some(Farewell::Behind),
        }
    }

    pub fn transmit(&mut self, now: Time, packet: &mut Vec<u8>, mut send: impl FnMut(&[u8])) {
        let (pieces_made, inputs_received) = (self.outbox.made(), self.inputs.received);
        let mut owed = self.last_sent.is_none_or(|(at, acknowledged)| {
            now - at >= HEARTBEAT || now < at || acknowledged != inputs_received
        });
        let mut due = self.outbox.due(now, self.round_trip, BURST_BYTES).peekable();
        while std::mem::take(&mut owed) || due.peek().is_some() {
            let (mut room, mut pieces) = (ROOM, SmallVec::new());
            while let Some(piece) = due.next_if(|piece| piece.bytes.len() + PIECE_HEADER <= room) {
                room -= piece.bytes.len() + PIECE_HEADER;
                pieces.push(piece);
            }
            let held_ms = u16::try_from(wire::millis(now - self.last_heard)).ok();
            let echo = self.stamp.zip(held_ms).map(|(stamp, held_ms)| Echo { stamp, held_ms });
            packet.clear();
            wire::put(&ToClient::Data { now, echo, inputs_received, pieces_made, pieces }, packet);
            send(packet);
            self.last_sent = Some((now, inputs_received));
        }
    }
}
