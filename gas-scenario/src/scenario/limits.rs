//! What a scenario may not go past. Each limit is far above real use.

use gas_core::Duration;

/// Steps in one run, counting each round of a `Repeat`.
pub const STEPS: u64 = 10_000_000;

/// Game time in one run.
pub const TIME: Duration = Duration::from_millis(30 * 24 * 3_600_000);

/// Lines that a timeline keeps.
pub const TIMELINE_LINES: usize = 200_000;

/// Failed expectations after which a run stops.
pub const FAILURES: usize = 20;

/// How long `ExpectAgreement` waits for the clients.
pub const SETTLING: Duration = Duration::from_millis(20_000);
