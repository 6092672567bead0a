use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use gas_core::{ActorId, World};

use super::{
    FAREWELL, HANDSHAKE, Identity, NOT_ADMITTED, QuicError, Socket, TICKET_BYTES, drain, transport,
    unusable,
};
use crate::{ClientId, Server};

/// Connections at once, admitted or not.
const CONNECTIONS: usize = 4_096;

pub(super) type Knock = (quinn::Connection, Vec<u8>);

/// A server's socket.
#[derive(Debug)]
pub struct Listener {
    admitted: BTreeMap<ClientId, quinn::Connection>,
    pub(super) knocks: std::sync::Mutex<Receiver<Knock>>,
    address: SocketAddr,
    pub(super) socket: Socket,
}

impl Listener {
    /// Listens on loopback, on a free port.
    pub fn bind(identity: &Identity) -> Result<Self, QuicError> {
        Self::bind_to((Ipv4Addr::LOCALHOST, 0).into(), identity)
    }

    /// Listens on an address of the game's choice.
    pub fn bind_to(address: SocketAddr, identity: &Identity) -> Result<Self, QuicError> {
        let mut config = quinn::ServerConfig::with_single_cert(
            vec![identity.certificate.clone()],
            identity.key.clone_key(),
        )
        .map_err(unusable)?;
        config.transport_config(transport());
        let socket = Socket::open(|| quinn::Endpoint::server(config, address))?;
        let (door, knocks) = sync_channel(CONNECTIONS);
        socket.runtime.spawn(accept(socket.endpoint.clone(), door));
        Ok(Self {
            admitted: BTreeMap::new(),
            knocks: knocks.into(),
            address: socket.endpoint.local_addr()?,
            socket,
        })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Gives the server what has arrived. For each new connection, `admit` gets the ticket and says
    /// which actor it may play, if any. It may spawn one.
    pub fn receive(
        &mut self,
        server: &mut Server,
        mut admit: impl FnMut(&[u8], &mut World) -> Option<ActorId>,
    ) {
        for (connection, ticket) in
            self.knocks.get_mut().into_iter().flat_map(|knocks| knocks.try_iter())
        {
            match admit(&ticket, server.world_mut()).and_then(|actor| server.join(actor).ok()) {
                Some(client) => drop(self.admitted.insert(client, connection)),
                None => connection.close(NOT_ADMITTED, &[]),
            }
        }
        for (&client, connection) in &self.admitted {
            if drain(connection, |packet| _ = server.receive(client, packet)).is_err() {
                server.leave(client);
            }
        }
    }

    /// Flushes the server, and sends its packets.
    pub fn send(&mut self, server: &mut Server) {
        let mut last = BTreeMap::new();
        server.flush(|client, packet| {
            let _ = self
                .admitted
                .get(&client)
                .map(|connection| connection.send_datagram(packet.to_vec().into()));
            last.extend(crate::wire::is_farewell(packet).then(|| (client, packet.to_vec())));
        });
        for (client, farewell) in last {
            self.admitted
                .remove(&client)
                .into_iter()
                .for_each(|connection| connection.close(FAREWELL, &farewell));
        }
    }
}

async fn accept(endpoint: quinn::Endpoint, door: SyncSender<Knock>) {
    while let Some(incoming) = endpoint.accept().await {
        if endpoint.open_connections() >= CONNECTIONS {
            incoming.refuse();
            continue;
        }
        let door = door.clone();
        tokio::spawn(tokio::time::timeout(HANDSHAKE, async move {
            let connection = incoming.await.ok()?;
            let ticket =
                connection.accept_uni().await.ok()?.read_to_end(TICKET_BYTES).await.ok()?;
            door.try_send((connection, ticket)).ok()
        }));
    }
}
