//! A bad network, from a seed.

use std::collections::BTreeMap;

use gas_core::{Duration, Time};
use serde::Deserialize;

/// What a simulated link does to packets, in each direction. The default is a perfect one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Link {
    /// How long a packet takes.
    pub latency_ms: u32,
    /// By how much that varies, either way. Packets overtake each other through it.
    pub jitter_ms: u32,
    /// The share of packets that are lost, from 0 to 1.
    #[serde(deserialize_with = "share")]
    pub loss: f64,
    /// The share that arrive twice.
    #[serde(deserialize_with = "share")]
    pub duplication: f64,
    /// The share that are held up by another latency, and at least 50 ms.
    #[serde(deserialize_with = "share")]
    pub reordering: f64,
}

fn share<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    match f64::deserialize(deserializer)? {
        share @ 0.0..=1.0 => Ok(share),
        other => Err(serde::de::Error::custom(format!(
            "{other} is out of range: this is a share, from 0 to 1"
        ))),
    }
}

/// One direction of a link.
#[derive(Debug)]
pub(crate) struct Pipe {
    dice: fastrand::Rng,
    /// By when they arrive, and then in the order sent.
    in_flight: BTreeMap<(Time, u64), Vec<u8>>,
    numbered: u64,
}

impl Pipe {
    pub fn new(seed: u64) -> Self {
        Self { dice: fastrand::Rng::with_seed(seed), in_flight: BTreeMap::new(), numbered: 0 }
    }

    pub fn send(&mut self, link: Link, now: Time, packet: &[u8]) {
        let copies = u32::from(self.dice.f64() >= link.loss)
            * (1 + u32::from(self.dice.f64() < link.duplication));
        for _ in 0..copies {
            let jitter = f64::from(link.jitter_ms) * (2.0 * self.dice.f64() - 1.0);
            let held = if self.dice.f64() < link.reordering { link.latency_ms.max(50) } else { 0 };
            self.numbered += 1;
            let delay = Duration::from_secs(
                (f64::from(link.latency_ms) + f64::from(held) + jitter) / 1000.0,
            );
            self.in_flight.insert((now + delay, self.numbered), packet.to_vec());
        }
    }

    pub fn arrived(&mut self, now: Time) -> Option<Vec<u8>> {
        self.in_flight.first_entry().filter(|next| next.key().0 <= now).map(|next| next.remove())
    }
}
