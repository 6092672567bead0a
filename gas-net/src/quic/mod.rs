//! A real transport: QUIC datagrams, through `quinn`.
//!
//! The calls are for a game loop. Only `bind` and `connect` block, and none may be made from async code.
//!
//! ```
//! # use gas_core::{Duration, Loader, Spawn, World};
//! use gas_net::quic::{Connection, Identity, Listener};
//! use gas_net::{Client, Server};
//!
//! # let library = Loader::new().text("", r#"(archetypes: { "Mage": () })"#).load()?;
//! # let mut world = World::new(library.clone(), 1);
//! # let ann = world.spawn(Spawn::new(library.id("Mage")?))?;
//! let identity = Identity::self_signed("localhost")?;
//! let (mut server, mut listener) = (Server::new(world), Listener::bind(&identity)?);
//! let mut connection = Connection::connect(listener.address(), "localhost", identity.certificate(), b"ann's ticket")?;
//! let mut client = Client::new(library);
//!
//! while client.actor().is_none() {
//!     connection.send(&mut client);
//!     listener.receive(&mut server, |ticket, _| (ticket == b"ann's ticket").then_some(ann));
//!     server.advance(Duration::MILLISECOND);
//!     listener.send(&mut server);
//!     client.advance(Duration::MILLISECOND);
//!     connection.receive(&mut client)?;
//!     std::thread::sleep(std::time::Duration::from_millis(1));
//! }
//! assert_eq!(client.actor(), Some(ann));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod connection;
mod listener;
mod loopback;

use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use quinn::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio::runtime::Runtime;

pub use connection::Connection;
pub use listener::Listener;
pub use loopback::Loopback;

/// Bytes in the ticket that a client shows when it connects.
pub const TICKET_BYTES: usize = 4_096;

/// How long connecting and showing the ticket may take.
const HANDSHAKE: Duration = Duration::from_secs(5);

/// Why there is no connection.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum QuicError {
    /// A socket or a thread cannot be had.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// A certificate, a key or a name cannot be used.
    #[error("the certificate, key or name cannot be used: {0}")]
    Credentials(String),
    /// The handshake failed, as when the server's certificate is not the trusted one, or the connection was lost.
    #[error(transparent)]
    Connection(#[from] quinn::ConnectionError),
    /// No server answered in time.
    #[error("no server answered within {} s", HANDSHAKE.as_secs())]
    NoAnswer,
    /// The server's game did not accept the ticket.
    #[error("the server did not accept the ticket")]
    NotAdmitted,
}

fn unusable(error: impl ToString) -> QuicError {
    QuicError::Credentials(error.to_string())
}

/// Why a server closes a connection. With `FAREWELL`, the reason is its last packet.
const FAREWELL: quinn::VarInt = quinn::VarInt::from_u32(0);
const NOT_ADMITTED: quinn::VarInt = quinn::VarInt::from_u32(1);

/// A server's certificate and key.
#[derive(Debug)]
pub struct Identity {
    certificate: CertificateDer<'static>,
    key: PrivateKeyDer<'static>,
}

impl Identity {
    /// A new one for a host name. Clients must be given its [`certificate`](Self::certificate).
    pub fn self_signed(name: &str) -> Result<Self, QuicError> {
        let made = rcgen::generate_simple_self_signed([name.to_owned()]).map_err(unusable)?;
        Self::from_der(made.cert.der().to_vec(), made.signing_key.serialize_der())
    }

    /// One that was issued elsewhere, in DER.
    pub fn from_der(certificate: Vec<u8>, key: Vec<u8>) -> Result<Self, QuicError> {
        Ok(Self { certificate: certificate.into(), key: key.try_into().map_err(unusable)? })
    }

    /// The public part, in DER.
    pub fn certificate(&self) -> &[u8] {
        &self.certificate
    }
}

/// An endpoint, with the thread that drives its socket.
#[derive(Debug)]
struct Socket {
    endpoint: quinn::Endpoint,
    runtime: Runtime,
}

impl Socket {
    fn open(
        endpoint: impl FnOnce() -> std::io::Result<quinn::Endpoint>,
    ) -> Result<Self, QuicError> {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .thread_name("gas-quic")
            .enable_all()
            .build()?;
        Ok(Self { endpoint: runtime.block_on(async { endpoint() })?, runtime })
    }

    fn wait_for<T>(&self, patience: Duration, future: impl Future<Output = T>) -> Option<T> {
        self.runtime.block_on(async { tokio::time::timeout(patience, future).await.ok() })
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        // A moment for the peers to hear of it, so that they need not time out.
        self.endpoint.close(FAREWELL, &[]);
        self.wait_for(Duration::from_millis(20), self.endpoint.wait_idle());
    }
}

/// One stream for the ticket, and buffers of a fixed size for datagrams.
fn transport() -> Arc<quinn::TransportConfig> {
    let mut config = quinn::TransportConfig::default();
    config
        .max_concurrent_bidi_streams(0u32.into())
        .max_concurrent_uni_streams(1u32.into())
        .stream_receive_window((2 * TICKET_BYTES as u32).into())
        .datagram_receive_buffer_size(Some(256 << 10))
        .datagram_send_buffer_size(256 << 10)
        .keep_alive_interval(Some(Duration::from_secs(5)));
    Arc::new(config)
}

/// Gives each datagram that has arrived, and then the end of the connection, if that has come.
fn drain(
    connection: &quinn::Connection,
    mut take: impl FnMut(&[u8]),
) -> Result<(), quinn::ConnectionError> {
    // A peer that sends as fast as we read must not keep the game here.
    for _ in 0..256 {
        match std::pin::pin!(connection.read_datagram())
            .poll(&mut Context::from_waker(Waker::noop()))
        {
            Poll::Ready(datagram) => take(&datagram?),
            Poll::Pending => break,
        }
    }
    Ok(())
}
