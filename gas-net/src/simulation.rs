//! A server and its clients in one process, for tests.

use std::collections::BTreeMap;
use std::fmt;

use gas_core::{ActorId, Duration, Sections, Time, View};

use crate::link::Pipe;
use crate::{Client, ClientId, JoinError, Link, Server};

/// Which way a packet goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From a client.
    ToServer,
    /// From the server.
    ToClient,
}

/// Handles each packet that a simulated link lets through: to inspect it, or to send it over real sockets.
///
/// A closure with the arguments of `carry` is one.
pub trait Carrier: Send {
    /// Gives the packet as it arrives, or `None` if it does not. `player` is whose connection it is on.
    fn carry(&mut self, player: ActorId, direction: Direction, packet: Vec<u8>) -> Option<Vec<u8>>;
}

impl<F: FnMut(ActorId, Direction, Vec<u8>) -> Option<Vec<u8>> + Send> Carrier for F {
    fn carry(&mut self, player: ActorId, direction: Direction, packet: Vec<u8>) -> Option<Vec<u8>> {
        self(player, direction, packet)
    }
}

/// Bytes that were sent, lost ones included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// By all clients together.
    pub to_server: u64,
    /// To all clients together.
    pub to_clients: u64,
}

struct Seat {
    id: ClientId,
    client: Client,
    up: Pipe,
    down: Pipe,
}

/// A [`Server`] and a [`Client`] for each player, joined by a seeded [`Link`]. Clients go by their actors.
pub struct Simulation {
    server: Server,
    seats: BTreeMap<ActorId, Seat>,
    link: Link,
    seed: u64,
    tick: Duration,
    down_until: Time,
    carrier: Box<dyn Carrier>,
    traffic: Traffic,
}

impl Simulation {
    /// With no clients yet, at 60 ticks a second.
    pub fn new(server: Server, link: Link, seed: u64) -> Self {
        let carrier = Box::new(|_, _, packet| Some(packet));
        Self {
            server,
            seats: BTreeMap::new(),
            link,
            seed,
            tick: Duration::tick(60),
            down_until: Time::START,
            carrier,
            traffic: Traffic::default(),
        }
    }

    /// Sets how often the machines exchange packets.
    #[must_use]
    pub fn with_tick_rate(self, rate: u32) -> Self {
        Self { tick: Duration::tick(rate).max(Duration::MILLISECOND), ..self }
    }

    /// Passes every packet through a carrier.
    #[must_use]
    pub fn with_carrier(self, carrier: Box<dyn Carrier>) -> Self {
        Self { carrier, ..self }
    }

    /// The server.
    pub fn server(&self) -> &Server {
        &self.server
    }

    /// The server, for commands and events.
    pub fn server_mut(&mut self) -> &mut Server {
        &mut self.server
    }

    /// Ends the simulation.
    pub fn into_server(self) -> Server {
        self.server
    }

    /// The client of an actor's player, from its join until it leaves.
    pub fn client(&self, player: ActorId) -> Option<&Client> {
        self.seats.get(&player).map(|seat| &seat.client)
    }

    /// The same, for input and events.
    pub fn client_mut(&mut self, player: ActorId) -> Option<&mut Client> {
        self.seats.get_mut(&player).map(|seat| &mut seat.client)
    }

    /// The actors that have a client.
    pub fn players(&self) -> Vec<ActorId> {
        self.seats.keys().copied().collect()
    }

    /// How a client's world differs from what the server's has for it. Once traffic has settled, and
    /// nothing of the client's own is still running ahead, it does not.
    pub fn disagreement(&self, player: ActorId) -> Option<String> {
        let (truth, Some(client)) = (self.server.world().view(), self.client(player)) else {
            return Some("it has no client".to_owned());
        };
        let ids = |world: View<'_>| world.actors().map(|it| it.id()).collect::<Vec<_>>();
        if !self.server.has_relevance() && ids(truth) != ids(client.view()) {
            return Some(format!(
                "it has the actors {:?}, and the server {:?}",
                ids(client.view()),
                ids(truth)
            ));
        }
        let bytes = |write: &dyn Fn(&mut Vec<u8>)| {
            let mut bytes = Vec::new();
            write(&mut bytes);
            bytes
        };
        for copy in client.view().actors() {
            let (sight, Ok(actor)) =
                (self.server.sight(copy.id() == player), truth.actor(copy.id()))
            else {
                return Some(format!("{copy} is gone"));
            };
            let differs = |&section: &Sections| {
                bytes(&|out| actor.write_section(section, sight, out))
                    != bytes(&|out| copy.write_section(section, sight, out))
            };
            if let Some(section) = Sections::all().iter().find(differs) {
                return Some(format!("{copy} differs in {section:?}"));
            }
        }
        (bytes(&|out| truth.write_shared(out)) != bytes(&|out| client.view().write_shared(out)))
            .then(|| "the world's data differs".to_owned())
    }

    /// What has been sent so far.
    pub fn traffic(&self) -> Traffic {
        self.traffic
    }

    /// What happens to packets.
    pub fn link(&self) -> Link {
        self.link
    }

    /// Changes the link for the packets to come.
    pub fn set_link(&mut self, link: Link) {
        self.link = link;
    }

    /// Loses every packet that is sent for this long from now.
    pub fn outage(&mut self, duration: Duration) {
        self.down_until = self.server.world().now() + duration;
    }

    /// Connects a new client for an actor. Its handshake takes its time over the link.
    pub fn join(&mut self, player: ActorId) -> Result<(), JoinError> {
        let (id, client) =
            (self.server.join(player)?, Client::new(self.server.world().library().clone()));
        self.seed = self.seed.wrapping_add(2);
        self.seats.insert(
            player,
            Seat {
                id,
                client,
                up: Pipe::new(self.seed),
                down: Pipe::new(self.seed.wrapping_add(1)),
            },
        );
        Ok(())
    }

    /// Connects a client at once, as if it had joined some time ago.
    pub fn seat(&mut self, player: ActorId) -> Result<(), JoinError> {
        self.join(player)?;
        let link = std::mem::take(&mut self.link);
        // A large world takes several rounds, and a carrier that loses everything must not take for ever.
        for _ in 0..1_000 {
            self.step(Duration::ZERO);
            if self.client(player).is_none_or(|client| client.actor().is_some()) {
                break;
            }
        }
        self.link = link;
        self.client_mut(player).into_iter().for_each(|client| {
            client.assume_round_trip(Duration::from_millis(2 * u64::from(link.latency_ms)))
        });
        Ok(())
    }

    /// Disconnects an actor's client, and says whether it had one.
    pub fn leave(&mut self, player: ActorId) -> bool {
        self.seats.remove(&player).map(|seat| self.server.leave(seat.id)).is_some()
    }

    /// Lets time pass on every machine, tick by tick. With no time, they only exchange what is due.
    pub fn advance(&mut self, mut left: Duration) {
        loop {
            let step = if self.seats.is_empty() { left } else { left.min(self.tick) };
            self.step(step);
            left = left - step;
            if left == Duration::ZERO {
                break;
            }
        }
    }

    fn step(&mut self, duration: Duration) {
        let Self { server, seats, carrier, traffic, .. } = self;
        let link_at =
            |now| if now < self.down_until { Link { loss: 1.0, ..self.link } } else { self.link };
        let now = server.world().now();
        for (&player, Seat { id, client, up, .. }) in seats.iter_mut() {
            client.flush(|packet| {
                traffic.to_server += packet.len() as u64;
                up.send(link_at(now), now, packet);
            });
            while let Some(packet) = up.arrived(now) {
                let _ = carrier
                    .carry(player, Direction::ToServer, packet)
                    .map(|packet| server.receive(*id, &packet));
            }
        }
        server.advance(duration);
        let now = server.world().now();
        let mut pipes: BTreeMap<ClientId, &mut Pipe> =
            seats.values_mut().map(|seat| (seat.id, &mut seat.down)).collect();
        server.flush(|client, packet| {
            traffic.to_clients += packet.len() as u64;
            pipes
                .get_mut(&client)
                .into_iter()
                .for_each(|pipe| pipe.send(link_at(now), now, packet));
        });
        for (&player, Seat { client, down, .. }) in seats.iter_mut() {
            client.advance(duration);
            while let Some(packet) = down.arrived(now) {
                let _ = carrier
                    .carry(player, Direction::ToClient, packet)
                    .map(|packet| client.receive(&packet));
            }
        }
    }
}

impl fmt::Debug for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Simulation of {:?} over {:?}", self.server, self.link)
    }
}
