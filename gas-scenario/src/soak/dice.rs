use gas_core::Duration;
use twox_hash::XxHash3_64;

/// Seeded chance, the same on every platform.
pub(super) struct Dice {
    stream: u64,
    draws: u64,
}

impl Dice {
    pub fn new(seed: u64, stream: u64) -> Self {
        Self { stream: XxHash3_64::oneshot_with_seed(seed, &stream.to_le_bytes()), draws: 0 }
    }

    pub fn below(&mut self, count: u32) -> u32 {
        self.draws += 1;
        let draw = XxHash3_64::oneshot_with_seed(self.stream, &self.draws.to_le_bytes());
        (((draw >> 32) * u64::from(count)) >> 32) as u32
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Copy>(&mut self, among: &[T]) -> Option<T> {
        among.get(self.below(among.len() as u32) as usize).copied()
    }

    /// Mostly of the size that games use, and now and then an edge.
    pub fn number(&mut self) -> f64 {
        match self.below(40) {
            0 => self.pick(&[0.0, -1.0, -50.0, 1e-9, 1e6, 1e300]).unwrap_or_default(),
            1..10 => f64::from(self.below(1000)) / 100.0,
            10..20 => f64::from(1 + self.below(5)),
            _ => f64::from(5 * (1 + self.below(30))),
        }
    }

    /// Round lengths make timers fall on the same instant as commands and as each other.
    pub fn duration(&mut self) -> Duration {
        match self.below(20) {
            0 => Duration::SECOND * (1 + self.below(30)),
            1..8 => Duration::MILLISECOND * 250 * (1 + self.below(8)),
            8..12 => Duration::tick(60),
            _ => Duration::MILLISECOND * (1 + self.below(500)),
        }
    }
}
