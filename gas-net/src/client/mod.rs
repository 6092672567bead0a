//! A player's machine.

mod clock;
mod update;

use std::collections::VecDeque;
use std::sync::Arc;

use gas_core::{
    AbilityId, ActorId, Command, Duration, Event, Forecast, Library, ModuleCommand, Packed,
    Replica, Time, View,
};

use crate::stream::Inbox;
use crate::wire::{self, Input, PROTOCOL, ToClient, ToServer};
use crate::{BadPacket, Farewell, limits};

/// With nothing to say, a client still reports this often.
const HEARTBEAT: Duration = Duration::from_millis(100);

/// One of a client's inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InputId(u32);

/// What a client tells its game, beside the world's events.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the fields are named for what they are")]
pub enum ClientNotice {
    /// The first update has come, and this is the actor to play.
    Joined(ActorId),
    /// The server refused an input, in these words.
    Refused { input: InputId, why: String },
    /// An activation was predicted and did not happen. All that it did has been undone.
    Mispredicted(AbilityId),
    /// The connection has ended. A new client can join as the same actor.
    Left(Farewell),
}

/// Why an input was not sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SendError {
    /// The client has not joined yet, has left, or its actor is gone.
    #[error("the client has no actor to play")]
    NotJoined,
    /// Only the server may give this command, or it is for another actor.
    #[error("only the server may do this")]
    NotAuthority,
    /// It is over [`limits::INPUT_BYTES`].
    #[error("the input is over the limit of {} bytes", limits::INPUT_BYTES)]
    Oversized,
    /// [`limits::PENDING_INPUTS`] are waiting for the server.
    #[error("too many inputs are waiting for the server")]
    Congested,
}

/// A copy of a server's world, in which the player's own actor answers input at once.
///
/// Each frame, [`advance`](Self::advance) it, give it what has arrived with [`receive`](Self::receive),
/// [`send`](Self::send) the player's input, and then send what [`flush`](Self::flush) gives.
#[derive(Debug)]
pub struct Client {
    library: Arc<Library>,
    replica: Replica,
    actor: Option<ActorId>,
    farewell: Option<Farewell>,
    clock: clock::Clock,
    inbox: Inbox,
    baselines: update::Baselines,
    /// The server time up to which the state is known.
    confirmed: Time,
    /// The server time that the own actor has been predicted up to.
    ahead: Time,
    /// The inputs that the confirmed state has not taken in.
    pending: VecDeque<Input>,
    first_pending: u32,
    /// How many inputs the server has got, which need not be sent again.
    delivered: u32,
    refused: bool,
    owes_ack: bool,
    last_heard: Duration,
    last_sent: Option<Duration>,
    notices: Vec<ClientNotice>,
}

impl Client {
    /// A client that has not joined yet. The library must be the same content as the server's.
    pub fn new(library: Arc<Library>) -> Self {
        Self {
            replica: Replica::new(library.clone(), ActorId::default(), 0),
            library,
            actor: None,
            farewell: None,
            clock: Default::default(),
            inbox: Inbox::default(),
            baselines: Default::default(),
            confirmed: Time::START,
            ahead: Time::START,
            pending: VecDeque::new(),
            first_pending: 0,
            delivered: 0,
            refused: false,
            owes_ack: false,
            last_heard: Duration::ZERO,
            last_sent: None,
            notices: Vec::new(),
        }
    }

    /// The world as this machine knows it. Its time is the estimate of the server's.
    pub fn view(&self) -> View<'_> {
        self.replica.view()
    }

    /// The actor that it plays, once it has joined.
    pub fn actor(&self) -> Option<ActorId> {
        self.actor
    }

    /// Why the connection has ended, if it has.
    pub fn farewell(&self) -> Option<Farewell> {
        self.farewell
    }

    /// The estimate of a packet's time there and back.
    pub fn round_trip(&self) -> Duration {
        self.clock.round_trip()
    }

    /// Takes a round-trip time that is known from elsewhere as the estimate.
    pub fn assume_round_trip(&mut self, round_trip: Duration) {
        self.clock.assume(round_trip);
        self.predict();
    }

    /// Lets this machine's time pass.
    pub fn advance(&mut self, duration: Duration) {
        self.clock.local = self.clock.local + duration;
        if self.clock.local - self.last_heard > limits::SILENCE {
            self.part(Farewell::Silent);
        }
        self.predict();
    }

    /// Takes a packet from the server.
    pub fn receive(&mut self, packet: &[u8]) -> Result<(), BadPacket> {
        let (now, echo, inputs_received, pieces_made, pieces) = match wire::decode(packet)? {
            _ if self.farewell.is_some() => return Err(BadPacket::NotConnected),
            ToClient::Data { now, echo, inputs_received, pieces_made, pieces } => {
                (now, echo, inputs_received, pieces_made, pieces)
            }
            ToClient::Farewell(why) => {
                self.part(why);
                return Ok(());
            }
        };
        self.last_heard = self.clock.local;
        echo.into_iter().for_each(|echo| self.clock.sample(now, echo));
        if inputs_received.wrapping_sub(self.delivered) as usize <= limits::PENDING_INPUTS {
            self.delivered = inputs_received;
        }
        self.owes_ack |= !pieces.is_empty();
        pieces.into_iter().for_each(|piece| self.inbox.accept(piece));
        while let Some(update) = self.inbox.pop().filter(|_| self.farewell.is_none()) {
            if let Err(error) = self.apply_update(&update) {
                tracing::warn!("{error}");
                self.part(Farewell::BadUpdate);
            }
        }
        if self.inbox.ack().next == pieces_made {
            self.confirmed = self.confirmed.max(now);
        }
        self.predict();
        Ok(())
    }

    /// Sends input, a request's answer or a module's command for the own actor, and predicts what comes of it.
    pub fn send(&mut self, command: Command) -> Result<InputId, SendError> {
        let own = self
            .actor
            .filter(|_| self.farewell.is_none())
            .and_then(|it| self.view().actor(it).ok())
            .ok_or(SendError::NotJoined)?;
        command
            .sender(&self.library)
            .filter(|it| it.actor == own.id())
            .ok_or(SendError::NotAuthority)?;
        let input = Input { at: self.ahead, life: own.life(), command };
        if size_of_input(&input) > limits::INPUT_BYTES {
            return Err(SendError::Oversized);
        }
        // A release that is not sent would leave the input held, so there is room kept for those.
        let room = if matches!(input.command, Command::Release { .. }) { 2 } else { 1 }
            * limits::PENDING_INPUTS;
        if self.pending.len() >= room {
            return Err(SendError::Congested);
        }
        let id = InputId(self.first_pending.wrapping_add(self.pending.len() as u32));
        self.replica.execute_locally(&input.command);
        self.pending.push_back(input);
        self.predict();
        Ok(id)
    }

    /// The same for a module's command.
    pub fn run<C: ModuleCommand>(&mut self, command: &C) -> Result<InputId, SendError> {
        self.send(Command::Module(
            Packed::new(&self.library, command).ok_or(SendError::NotAuthority)?,
        ))
    }

    /// Whether the server's verdict on an input is still to come.
    pub fn is_pending(&self, input: InputId) -> bool {
        self.farewell.is_none()
            && (input.0.wrapping_sub(self.first_pending) as usize) < self.pending.len()
    }

    /// Ends the connection. The next [`flush`](Self::flush) tells the server.
    pub fn leave(&mut self) {
        self.part(Farewell::Closed);
    }

    fn part(&mut self, why: Farewell) {
        if self.farewell.is_none() {
            (self.farewell, self.owes_ack) = (Some(why), true);
            self.notices.push(ClientNotice::Left(why));
        }
    }

    /// Gives the packet to send, if there is one. Input is repeated until the server has it.
    pub fn flush(&mut self, mut send: impl FnMut(&[u8])) {
        let (stamp, now) = (self.clock.stamp(), self.clock.local);
        let sent =
            (self.delivered.wrapping_sub(self.first_pending) as usize).min(self.pending.len());
        let due = self.farewell.is_none()
            && (sent < self.pending.len() || self.last_sent.is_none_or(|at| now - at >= HEARTBEAT));
        if !(std::mem::take(&mut self.owes_ack) || due) {
            return;
        }
        let message = if self.farewell.is_some() {
            ToServer::Bye
        } else if self.actor.is_none()
            && self.last_heard == Duration::ZERO
            && self.inbox.ack().next == 0
        {
            ToServer::Hello { protocol: PROTOCOL, content: self.library.fingerprint(), stamp }
        } else {
            let mut room = limits::INPUT_BYTES;
            let fits = |input: &&Input| {
                room.checked_sub(size_of_input(input)).map(|left| room = left).is_some()
            };
            let inputs = self.pending.iter().skip(sent).take_while(fits).cloned().collect();
            let round_trip_ms = wire::millis(self.round_trip()).try_into().unwrap_or(u16::MAX);
            ToServer::Report {
                stamp,
                ack: self.inbox.ack(),
                round_trip_ms,
                first_input: self.first_pending.wrapping_add(sent as u32),
                inputs,
            }
        };
        let mut packet = Vec::new();
        wire::put(&message, &mut packet);
        send(&packet);
        self.last_sent = Some(now);
    }

    /// Takes the world's events. Each comes once, whether it was predicted or not.
    pub fn drain_events(&mut self, each: impl FnMut(View<'_>, Event)) {
        self.replica.drain_events(each);
    }

    /// Takes the news of the connection and of inputs.
    pub fn drain_notices(&mut self) -> impl Iterator<Item = ClientNotice> {
        self.notices.drain(..)
    }

    fn predict(&mut self) {
        if self.actor.is_none() || self.farewell.is_some() {
            return;
        }
        let now = self.clock.server_now(self.confirmed);
        // What has been shown is not taken back when the lead shrinks. Only a jump of the clock does that.
        self.ahead = (now + self.clock.lead()).max(self.ahead.min(now + limits::INPUT_AHEAD));
        let forecast = Forecast {
            confirmed: self.confirmed,
            now,
            until: self.ahead,
            refused: std::mem::take(&mut self.refused),
        };
        // The server will refuse what was meant for an earlier life.
        let life = self.actor.and_then(|it| self.view().actor(it).ok()).map(|it| it.life());
        let inputs = self
            .pending
            .iter()
            .filter(|it| Some(it.life) == life || matches!(it.command, Command::Release { .. }));
        self.replica.predict(forecast, inputs.map(|input| (input.at, &input.command)));
        self.notices.extend(self.replica.drain_mispredicted().map(ClientNotice::Mispredicted));
    }
}

fn size_of_input(input: &Input) -> usize {
    postcard::serialize_with_flavor(input, postcard::ser_flavors::Size::default())
        .unwrap_or(usize::MAX)
}
