//! The workloads, once for gas and once for a peer. `docs/performance.md` has the results.

pub mod ours;
#[cfg(feature = "peers")]
pub mod peers;
mod plan;
pub mod table;

/// Ticks in a simulated second.
pub const TICK_RATE: u32 = 60;

/// Something to time, which is set up and ready.
pub trait Workload {
    /// Runs one tick, and says how many operations that was.
    fn tick(&mut self) -> u64;

    /// Panics unless the ticks so far did all the work that they stand for.
    fn check(&mut self);
}

/// Sets a workload up with this many actors.
pub type Setup = fn(usize) -> Box<dyn Workload>;
