//! What travels.

use gas_core::{ActorId, Command, Duration, Event, Time};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::limits;
use crate::patch::Patch;

/// Changes whenever a build can no longer talk to the one before.
pub(crate) const PROTOCOL: u32 = 1;

/// A packet that no peer of this version sends. It has changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadPacket {
    /// It is over [`limits::PACKET_BYTES`].
    #[error("the packet is over the limit of {} bytes", limits::PACKET_BYTES)]
    Oversized,
    /// It cannot be decoded.
    #[error("the packet cannot be decoded")]
    Malformed,
    /// It is from a client that has left, or never joined.
    #[error("the client is not connected")]
    NotConnected,
}

/// Why a connection has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are named for what they are")]
pub enum Farewell {
    /// The two sides are different versions of gas.
    #[error("the server speaks protocol {server}, and the client {client}")]
    OtherProtocol { server: u32, client: u32 },
    /// They have different content or modules, or the server has reloaded its own.
    #[error("the server's content ({server:016x}) differs from the client's ({client:016x})")]
    OtherContent { server: u64, client: u64 },
    /// One side ended it.
    #[error("the connection was closed")]
    Closed,
    /// Nothing was heard for [`limits::SILENCE`].
    #[error("the other side has gone silent")]
    Silent,
    /// The client is more than [`limits::BACKLOG_BYTES`] behind.
    #[error("the client has fallen too far behind")]
    Behind,
    /// The server sent an update that the client cannot apply.
    #[error("the server sent an update that makes no sense")]
    BadUpdate,
}

/// The first variants keep their place and form in every protocol, so that any two builds can part clearly.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum ToServer {
    Hello { protocol: u32, content: u64, stamp: Stamp },
    Bye,
    Report { stamp: Stamp, ack: Ack, round_trip_ms: u16, first_input: u32, inputs: Vec<Input> },
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum ToClient<'a> {
    Farewell(Farewell),
    Data {
        now: Time,
        echo: Option<Echo>,
        inputs_received: u32,
        /// How many pieces there are so far. A client that has them all is up to date as of `now`.
        pieces_made: u32,
        #[serde(borrow)]
        pieces: SmallVec<[Piece<'a>; 4]>,
    },
}

/// The client's own clock in milliseconds. It wraps, as only short differences matter.
pub(crate) type Stamp = u16;

/// The newest stamp that the server has got, and how many milliseconds it has held it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Echo {
    pub stamp: Stamp,
    pub held_ms: u16,
}

pub(crate) fn millis(duration: Duration) -> u64 {
    (duration.units().saturating_add(Duration::MILLISECOND.units() / 2))
        / Duration::MILLISECOND.units()
}

/// The first piece that is missing, and which of the 64 after it have come.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Ack {
    pub next: u32,
    pub later: u64,
}

/// An update, or a part of one.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Piece<'a> {
    pub number: u32,
    pub ends_update: bool,
    pub bytes: &'a [u8],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Input {
    /// When the client predicted it, on the server's clock.
    pub at: Time,
    pub life: u32,
    pub command: Command,
}

/// An update is a row of these, so that the parts which all clients get are encoded once.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Item<'a> {
    At(Time),
    /// The actor that the client plays. Only the first update has it.
    You(ActorId),
    /// How many of its inputs the state has taken in.
    Applied(u32),
    Refused(u32, &'a str),
    Shared(#[serde(borrow)] Patch<'a>),
    Gone {
        actor: ActorId,
        despawned: bool,
    },
    Actor(ActorId, #[serde(borrow)] Vec<Change<'a>>),
    /// The same, a byte shorter, for the usual single change.
    Section(ActorId, #[serde(borrow)] Change<'a>),
    /// The actor was spawned before this update, and the client is only now told of it.
    Introduce(ActorId),
    /// An event, as a patch on the last one of its shape. Its time counts back from the update's.
    Record(Shape, #[serde(borrow)] Patch<'a>),
}

/// A changed section, by its place among `Sections`.
pub(crate) type Change<'a> = (u8, Patch<'a>);

impl<'a> Item<'a> {
    pub fn changes(actor: ActorId, changes: Vec<Change<'a>>) -> Self {
        match <[_; 1]>::try_from(changes) {
            Ok([change]) => Self::Section(actor, change),
            Err(changes) => Self::Actor(actor, changes),
        }
    }
}

/// A class of events whose bytes are likely to line up, such as cues of one length.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Shape(u8);

impl Shape {
    const CUE_HERE: u8 = 0x80;

    /// `cue_here` says that it is a cue at its actor's position, which is left at zero.
    pub fn of(event: &Event, length: usize, cue_here: bool) -> Self {
        let class = (length + 5 * event.kind.group().bits().trailing_zeros() as usize) % SHAPES;
        Self(class as u8 | if cue_here { Self::CUE_HERE } else { 0 })
    }

    pub fn is_cue_here(self) -> bool {
        self.0 & Self::CUE_HERE != 0
    }
}

const SHAPES: usize = 32;

/// The last event of each shape on one connection.
#[derive(Debug, Default)]
pub(crate) struct LastRecords([Vec<u8>; SHAPES]);

impl LastRecords {
    pub fn of(&mut self, shape: Shape) -> &mut Vec<u8> {
        &mut self.0[usize::from(shape.0) % SHAPES]
    }
}

pub(crate) fn put(value: &impl Serialize, out: &mut Vec<u8>) {
    // Writing these types to memory cannot fail.
    let _ = postcard::to_io(value, out);
}

pub(crate) fn decode<'a, T: Deserialize<'a>>(packet: &'a [u8]) -> Result<T, BadPacket> {
    if packet.len() > limits::PACKET_BYTES {
        return Err(BadPacket::Oversized);
    }
    postcard::from_bytes(packet).map_err(|_| BadPacket::Malformed)
}

#[cfg(feature = "quic")]
pub(crate) fn is_farewell(packet: &[u8]) -> bool {
    matches!(decode(packet), Ok(ToClient::Farewell(_)))
}
