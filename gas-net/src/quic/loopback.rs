use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use gas_core::ActorId;

use super::{Connection, HANDSHAKE, Identity, Listener, QuicError};
use crate::{Carrier, Direction};

/// Carries a [`Simulation`](crate::Simulation)'s packets over real QUIC connections on loopback, one for each player.
///
/// It waits for each packet to arrive, so a run stays the same as it is without sockets.
#[derive(Debug)]
pub struct Loopback {
    /// Each player's end, and the server's.
    players: BTreeMap<ActorId, (Connection, quinn::Connection)>,
    listener: Listener,
    identity: Identity,
}

impl Loopback {
    /// Starts to listen.
    pub fn new() -> Result<Self, QuicError> {
        let identity = Identity::self_signed("localhost")?;
        Ok(Self { players: BTreeMap::new(), listener: Listener::bind(&identity)?, identity })
    }
}

impl Carrier for Loopback {
    fn carry(&mut self, player: ActorId, direction: Direction, packet: Vec<u8>) -> Option<Vec<u8>> {
        let (client, server) = match self.players.entry(player) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let client = Connection::connect(
                    self.listener.address(),
                    "localhost",
                    self.identity.certificate(),
                    &[],
                )
                .ok()?;
                new.insert((
                    client,
                    self.listener.knocks.get_mut().ok()?.recv_timeout(HANDSHAKE).ok()?.0,
                ))
            }
        };
        let (from, to) = if direction == Direction::ToServer {
            (&client.connection, &*server)
        } else {
            (&*server, &client.connection)
        };
        from.send_datagram(packet.into()).ok()?;
        Some(self.listener.socket.wait_for(HANDSHAKE, to.read_datagram())?.ok()?.into())
    }
}
