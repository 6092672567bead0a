//! The machine that decides.

mod connection;
mod images;
mod input;
mod update;

use std::collections::BTreeMap;
use std::fmt;

use gas_core::{ActorId, ActorRef, Command, Control, Duration, StaleActor, World};

use crate::wire::{self, PROTOCOL, ToClient, ToServer};
use crate::{BadPacket, Farewell};
use connection::Connection;
use images::Images;

/// One connection to a server. It is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(u64);

/// Who is sent running effects. Tags, cues and attribute values go to all in every mode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
pub enum EffectReplication {
    /// Everyone.
    #[default]
    Full,
    /// Only the holder's player.
    Mixed,
    /// Nobody. The owner then cannot predict their ticks or their end.
    Minimal,
}

/// What a server tells its game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the fields are named for what they are")]
pub enum ServerNotice {
    /// The handshake is done, and the client plays the actor.
    Joined { client: ClientId, actor: ActorId },
    /// The connection has ended. The actor stays, with [`Control::Away`].
    Left { client: ClientId, actor: ActorId, why: Farewell },
}

/// Why a client cannot join as an actor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum JoinError {
    /// The actor does not exist.
    #[error(transparent)]
    Stale(#[from] StaleActor),
    /// The host or another client plays it.
    #[error("someone else plays that actor")]
    Taken,
}

type Relevance = dyn Fn(ActorRef<'_>, &mut Vec<ActorId>) + Send + Sync;

/// A world with clients. It trusts nothing that they send.
///
/// Each tick, give it what has arrived with [`receive`](Self::receive), then [`advance`](Self::advance),
/// then send what [`flush`](Self::flush) gives. The game changes the world directly, as it does offline.
pub struct Server {
    world: World,
    connections: BTreeMap<ClientId, Connection>,
    numbered: u64,
    images: Images,
    effects: EffectReplication,
    cheats: bool,
    relevance: Option<Box<Relevance>>,
    farewells: Vec<(ClientId, Farewell)>,
    notices: Vec<ServerNotice>,
}

impl Server {
    /// Serves a world. Cheats are off, and every actor is relevant to every client.
    pub fn new(world: World) -> Self {
        let (connections, numbered, images, effects, cheats, relevance, farewells, notices) =
            Default::default();
        Self {
            world,
            connections,
            numbered,
            images,
            effects,
            cheats,
            relevance,
            farewells,
            notices,
        }
    }

    /// Chooses who is sent running effects.
    #[must_use]
    pub fn with_effects(self, effects: EffectReplication) -> Self {
        Self { effects, ..self }
    }

    /// Lets clients send the commands that their modules mark as cheats.
    #[must_use]
    pub fn with_cheats(self) -> Self {
        Self { cheats: true, ..self }
    }

    /// Sends each client only the actors that `relevant` lists for its actor, and that actor itself.
    /// It is asked four times a second for each.
    #[must_use]
    pub fn with_relevance(
        self,
        relevant: impl Fn(ActorRef<'_>, &mut Vec<ActorId>) + Send + Sync + 'static,
    ) -> Self {
        Self { relevance: Some(Box::new(relevant)), ..self }
    }

    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, for the game's commands and events. Let time pass with [`advance`](Self::advance).
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Stops serving, and gives the world back.
    pub fn into_world(mut self) -> World {
        self.world.stop_outgoing();
        self.world
    }

    /// Lets a client play an actor, once its handshake shows the same content.
    /// The game decides who may, and as whom.
    pub fn join(&mut self, actor: ActorId) -> Result<ClientId, JoinError> {
        if self.world.actor(actor)?.control() == Control::Host
            || self.connections.values().any(|it| it.actor == actor)
        {
            return Err(JoinError::Taken);
        }
        self.numbered += 1;
        self.connections.insert(ClientId(self.numbered), Connection::new(actor, self.world.now()));
        Ok(ClientId(self.numbered))
    }

    /// Ends a connection. Its actor stays as it is, and can be joined again.
    pub fn leave(&mut self, client: ClientId) {
        self.part(client, Farewell::Closed);
    }

    fn part(&mut self, client: ClientId, why: Farewell) {
        let Some(Connection { actor, content, .. }) = self.connections.remove(&client) else {
            return;
        };
        if content.is_some() {
            let _ = self.world.execute(&Command::SetControl { who: actor, control: Control::Away });
        }
        self.farewells.push((client, why));
        self.notices.push(ServerNotice::Left { client, actor, why });
    }

    pub(crate) fn has_relevance(&self) -> bool {
        self.relevance.is_some()
    }

    pub(crate) fn sight(&self, owner: bool) -> gas_core::Sight {
        self.effects.sight(owner)
    }

    /// Whether a connection has not ended.
    pub fn is_connected(&self, client: ClientId) -> bool {
        self.connections.contains_key(&client)
    }

    /// Takes a packet from a client.
    pub fn receive(&mut self, client: ClientId, packet: &[u8]) -> Result<(), BadPacket> {
        let (now, server) = (self.world.now(), self.world.library().fingerprint());
        let connection = self.connections.get_mut(&client).ok_or(BadPacket::NotConnected)?;
        match wire::decode(packet)? {
            ToServer::Bye => self.leave(client),
            ToServer::Hello { protocol, .. } if protocol != PROTOCOL => {
                self.part(client, Farewell::OtherProtocol { server: PROTOCOL, client: protocol })
            }
            ToServer::Hello { content, .. } if content != server => {
                self.part(client, Farewell::OtherContent { server, client: content })
            }
            ToServer::Hello { content, stamp, .. } => {
                connection.heard(stamp, now);
                if connection.content.replace(content).is_none() {
                    let actor = connection.actor;
                    let _ = self
                        .world
                        .execute(&Command::SetControl { who: actor, control: Control::Client });
                    self.notices.push(ServerNotice::Joined { client, actor });
                }
            }
            ToServer::Report { .. } if connection.content.is_none() => {
                return Err(BadPacket::NotConnected);
            }
            ToServer::Report { stamp, ack, round_trip_ms, first_input, inputs } => {
                connection.heard(stamp, now);
                connection.round_trip = Duration::from_millis(round_trip_ms.min(2_000).into());
                connection.outbox.acknowledge(ack);
                connection.inputs.accept(first_input, inputs, now);
            }
        }
        Ok(())
    }

    /// Lets time pass, and applies each client's input at the instant that it was predicted for.
    pub fn advance(&mut self, duration: Duration) {
        let end = self.world.now() + duration;
        let mut due: Vec<_> = self
            .connections
            .iter()
            .flat_map(|(&client, it)| it.inputs.due(end).map(move |at| (at, client)))
            .collect();
        due.sort_unstable();
        for (at, client) in due {
            if at > self.world.now() {
                self.world.advance(at - self.world.now());
            }
            if let Some(connection) = self.connections.get_mut(&client) {
                connection.apply_input(&mut self.world, self.cheats);
            }
        }
        if end > self.world.now() {
            self.world.advance(end - self.world.now());
        }
    }

    /// Gives the packets to send: what has changed since the last call, and what may have been lost.
    pub fn flush(&mut self, mut send: impl FnMut(ClientId, &[u8])) {
        let (now, content) = (self.world.now(), self.world.library().fingerprint());
        let parting: Vec<_> = self
            .connections
            .iter()
            .filter_map(|(&client, it)| Some((client, it.reason_to_part(now, content)?)))
            .collect();
        parting.into_iter().for_each(|(client, why)| self.part(client, why));
        let mut packet = Vec::new();
        for (client, why) in self.farewells.drain(..) {
            packet.clear();
            wire::put(&ToClient::Farewell(why), &mut packet);
            // Nothing acknowledges it, so it goes more than once.
            (0..3).for_each(|_| send(client, &packet));
        }
        if self.connections.is_empty() {
            self.images = Images::default();
            return self.world.stop_outgoing();
        }

        self.images.refresh(&mut self.world, self.effects);
        let mut update = Vec::new();
        for (&client, connection) in self.connections.iter_mut().filter(|it| it.1.content.is_some())
        {
            connection.queue_update(
                self.world.view(),
                &self.images,
                self.relevance.as_deref(),
                &mut update,
            );
            connection.transmit(now, &mut packet, |packet| send(client, packet));
        }
    }

    /// Takes the news of clients coming and going.
    pub fn drain_notices(&mut self) -> impl Iterator<Item = ServerNotice> {
        self.notices.drain(..)
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Server with {} clients of {:?}", self.connections.len(), self.world)
    }
}
