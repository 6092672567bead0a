//! Tests for games built on `gas-core`, written as data.
//!
//! A [`Scenario`] is a cast, then commands, waits and expectations. [`test_scenarios`] turns a folder
//! of them into `cargo test` cases. [`Record`] turns any match into a test that [`Replay`] plays,
//! a [`Report`] shows one as a page, and a [`Soak`] plays content at random.
//!
//! ```
//! use gas_core::{Loader, Source};
//! use gas_scenario::Scenario;
//!
//! let scenario = Scenario::parse(&Loader::new(), &Source::new("haste.ron", r#"(
//!     define: (
//!         attribute_sets: { "Stats": { "Speed": (base: 6) } },
//!         effects: { "Haste": (duration: 2, modifiers: [Percent("Speed", 50)]) },
//!         archetypes: { "Runner": (attribute_sets: ["Stats"]) },
//!     ),
//!     actors: { "ann": (archetype: "Runner") },
//!     steps: [Apply(effect: "Haste", to: "ann"), Expect("ann.Speed == 9"), Wait(2), Expect("ann.Speed == 6")],
//! )"#))?;
//! assert!(scenario.run().passed());
//! # Ok::<(), gas_core::Diagnostics>(())
//! ```

mod harness;
mod recording;
mod report;
mod scenario;
mod soak;
mod timeline;

pub use harness::{scenario_files, test_scenarios};
pub use recording::{
    Change, Difference, Mismatch, Record, Recorder, Recording, RecordingError, Replay, ReplayError,
    Totals, assert_replays,
};
pub use report::Report;
pub use scenario::{Options, Outcome, Scenario, limits};
pub use soak::{Broken, Failure, Finding, Soak, Summary, Tally};
pub use timeline::{Detail, Line, Timeline};
