use std::fmt;
use std::ops::{Add, Mul, Sub};

use serde::{Deserialize, Serialize};

/// A length of time, as a whole number of 1/705,600,000 s.
///
/// That unit divides a millisecond and a tick at 30, 60, 64, 120 and 128 Hz exactly, so ticks add
/// up without drift. Arithmetic saturates. Files spell it in seconds.
///
/// ```
/// use gas_core::Duration;
///
/// assert_eq!(Duration::tick(60) * 600, Duration::from_secs(10.0));
/// ```
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename = "GasDuration")]
pub struct Duration(u64);

impl Duration {
    /// No time at all.
    pub const ZERO: Self = Self(0);
    /// One second. On a turn clock, one turn.
    pub const SECOND: Self = Self(705_600_000);
    /// One millisecond: the shortest period, cooldown or wait.
    pub const MILLISECOND: Self = Self(Self::SECOND.0 / 1000);

    /// The nearest duration. Negative and NaN give zero.
    pub fn from_secs(seconds: f64) -> Self {
        Self((seconds * Self::SECOND.0 as f64 + 0.5) as u64)
    }

    /// Whole milliseconds.
    pub const fn from_millis(millis: u64) -> Self {
        Self(Self::MILLISECOND.0.saturating_mul(millis))
    }

    /// One tick at this many ticks a second. A rate of zero counts as one.
    pub fn tick(rate: u32) -> Self {
        Self(Self::SECOND.0 / u64::from(rate.max(1)))
    }

    /// A count of the smallest unit.
    pub const fn from_units(units: u64) -> Self {
        Self(units)
    }

    /// The count of the smallest unit.
    pub const fn units(self) -> u64 {
        self.0
    }

    /// In seconds.
    pub fn as_secs(self) -> f64 {
        self.0 as f64 / Self::SECOND.0 as f64
    }

    /// A period, rounded down, so that eleven elevenths of a duration fit into it.
    pub(crate) fn period(seconds: f64) -> Self {
        // The allowance keeps a period that is a whole number of units from falling short by rounding.
        Self((seconds * Self::SECOND.0 as f64 + 0.01) as u64).max(Self::MILLISECOND)
    }

    /// For anything that may repeat: zero stays zero, and less than a millisecond becomes one.
    pub(crate) fn coarse(self) -> Self {
        if self == Self::ZERO { self } else { self.max(Self::MILLISECOND) }
    }
}

impl From<std::time::Duration> for Duration {
    fn from(duration: std::time::Duration) -> Self {
        Self::from_secs(duration.as_secs_f64())
    }
}

impl Add for Duration {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Duration {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Mul<u32> for Duration {
    type Output = Self;

    fn mul(self, times: u32) -> Self {
        Self(self.0.saturating_mul(times.into()))
    }
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} s", crate::narrate::number(self.as_secs()))
    }
}

/// An instant, counted from the world's start.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename = "GasTime")]
pub struct Time(Duration);

impl Time {
    /// When a world begins.
    pub const START: Self = Self(Duration::ZERO);
    /// A deadline that never comes. The clock stops short of it, after some 800 years.
    pub const NEVER: Self = Self(Duration(u64::MAX));

    /// Seconds since the start.
    pub fn as_secs(self) -> f64 {
        self.0.as_secs()
    }
}

impl Add<Duration> for Time {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0 + duration)
    }
}

impl Sub<Duration> for Time {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self(self.0 - duration)
    }
}

/// The time from `earlier` to `self`, or zero when it is not earlier.
impl Sub for Time {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        self.0 - earlier.0
    }
}
