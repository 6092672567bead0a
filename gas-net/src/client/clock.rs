//! The client's estimate of the server's time, and of how long its packets take.

use gas_core::{Duration, Time};

use crate::wire::{Echo, Stamp, millis};

/// A sample this far off is a jump of the server's clock, not noise.
const JUMP: f64 = 0.5;

/// How many samples the estimates are averaged over.
const MEMORY: f64 = 24.0;

/// What an input is sent ahead by, beyond its travel time.
const MARGIN: Duration = Duration::from_millis(20);

/// In seconds.
#[derive(Debug, Default)]
pub(super) struct Clock {
    /// Since the client was made.
    pub local: Duration,
    offset: f64,
    round_trip: f64,
    jitter: f64,
    samples: f64,
    /// The estimate does not go backwards, but at a jump.
    shown: Time,
}

impl Clock {
    pub fn stamp(&self) -> Stamp {
        millis(self.local) as Stamp
    }

    pub fn sample(&mut self, server: Time, Echo { stamp, held_ms }: Echo) {
        let round_trip =
            f64::from(self.stamp().wrapping_sub(stamp).saturating_sub(held_ms)) / 1000.0;
        let offset = server.as_secs() + round_trip / 2.0 - self.local.as_secs();
        // A packet that was held up says little about the time, as it may have been held in either direction.
        if self.samples > 0.0
            && (offset - self.offset).abs() > JUMP + (round_trip - self.round_trip).abs()
        {
            (self.samples, self.shown) = (0.0, Time::START);
        }
        self.samples = (self.samples + 1.0).min(MEMORY);
        self.offset += (offset - self.offset) / self.samples;
        self.round_trip += (round_trip - self.round_trip) / self.samples;
        self.jitter += ((round_trip - self.round_trip).abs() - self.jitter) / self.samples;
    }

    pub fn assume(&mut self, round_trip: Duration) {
        (self.round_trip, self.samples) = (round_trip.as_secs(), MEMORY);
    }

    pub fn round_trip(&self) -> Duration {
        Duration::from_secs(self.round_trip)
    }

    /// The server's present, which is at least what it has `confirmed`.
    pub fn server_now(&mut self, confirmed: Time) -> Time {
        self.shown = self
            .shown
            .max(confirmed)
            .max(Time::START + Duration::from_secs(self.local.as_secs() + self.offset));
        self.shown
    }

    /// How far ahead of the server's present an input must be stamped to arrive in time.
    pub fn lead(&self) -> Duration {
        (Duration::from_secs(self.round_trip / 2.0 + 2.0 * self.jitter) + MARGIN)
            .min(Duration::from_millis(900))
    }
}
