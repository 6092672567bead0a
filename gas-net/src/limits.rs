//! What a server and a client refuse to go past.

use gas_core::Duration;

/// Bytes in one packet, in either direction. It fits a QUIC datagram on any path.
pub const PACKET_BYTES: usize = 1_100;

/// Bytes in one input, which allows target data with some 200 actors.
pub const INPUT_BYTES: usize = 1_000;

/// Inputs that a client may have sent and the server not applied.
pub const PENDING_INPUTS: usize = 256;

/// Inputs that a server takes from one client in a second, and at once. Releases always pass.
pub const INPUTS_A_SECOND: u32 = 120;

/// How far an input's time may be ahead of the server's.
pub const INPUT_AHEAD: Duration = Duration::from_millis(1_000);

/// How far it may be behind.
pub const INPUT_BEHIND: Duration = Duration::from_millis(3_000);

/// Silence after which either side gives up on the other.
pub const SILENCE: Duration = Duration::from_millis(30_000);

/// Unacknowledged bytes, beyond its first update, after which a server drops a client.
pub const BACKLOG_BYTES: usize = 1 << 20;

/// Bytes of one update, and of all the state that a client holds.
pub const STATE_BYTES: usize = 64 << 20;

/// Actors that a world may have had at once, for a client to copy it.
pub const ACTORS: usize = 1 << 17;
