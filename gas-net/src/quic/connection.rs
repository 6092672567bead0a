use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use quinn::ConnectionError;
use quinn::rustls::RootCertStore;

use super::{HANDSHAKE, NOT_ADMITTED, QuicError, Socket, TICKET_BYTES, drain, transport, unusable};
use crate::Client;

/// A client's connection to a server.
#[derive(Debug)]
pub struct Connection {
    pub(super) connection: quinn::Connection,
    _socket: Socket,
}

impl Connection {
    /// Connects, if the server proves to be `name` by a certificate that is `trusted` or was issued by it.
    /// The `ticket` goes to the server's game, which decides who may join as whom.
    pub fn connect(
        server: SocketAddr,
        name: &str,
        trusted: &[u8],
        ticket: &[u8],
    ) -> Result<Self, QuicError> {
        if ticket.len() > TICKET_BYTES {
            return Err(unusable(format!("the ticket is over the limit of {TICKET_BYTES} bytes")));
        }
        let mut roots = RootCertStore::empty();
        roots.add(trusted.into()).map_err(unusable)?;
        let mut config =
            quinn::ClientConfig::with_root_certificates(Arc::new(roots)).map_err(unusable)?;
        config.transport_config(transport());
        let local: IpAddr = match server.ip() {
            ip if ip.is_loopback() => ip,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let socket = Socket::open(|| quinn::Endpoint::client((local, 0).into()))?;
        let handshake = async {
            let connection =
                socket.endpoint.connect_with(config, server, name).map_err(unusable)?.await?;
            let mut stream = connection.open_uni().await?;
            stream.write_all(ticket).await.map_err(std::io::Error::from)?;
            Ok::<_, QuicError>(connection)
        };
        let connection = socket.wait_for(HANDSHAKE, handshake).ok_or(QuicError::NoAnswer)??;
        Ok(Self { connection, _socket: socket })
    }

    /// Gives the client what has arrived. When the server ends the connection, the client's
    /// [`farewell`](Client::farewell) says why; any other end is an error here.
    pub fn receive(&mut self, client: &mut Client) -> Result<(), QuicError> {
        let Err(end) = drain(&self.connection, |packet| _ = client.receive(packet)) else {
            return Ok(());
        };
        let outcome = match end {
            ConnectionError::ApplicationClosed(close) if close.error_code == NOT_ADMITTED => {
                Err(QuicError::NotAdmitted)
            }
            ConnectionError::ApplicationClosed(close) => {
                let _ = client.receive(&close.reason);
                Ok(())
            }
            lost => Err(lost.into()),
        };
        client.leave();
        outcome
    }

    /// Flushes the client, and sends its packet.
    pub fn send(&mut self, client: &mut Client) {
        client.flush(|packet| _ = self.connection.send_datagram(packet.to_vec().into()));
    }
}
