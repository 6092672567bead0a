//! What is measured, against whom, and in what unit.

use crate::ours::{abilities, battle, effects, extremes, tags};
use crate::{Setup, TICK_RATE};

/// What a figure counts. Lower is better.
#[derive(Clone, Copy)]
pub enum Unit {
    /// Nanoseconds of CPU time for one of these.
    Nanos(&'static str),
    /// Heap bytes for an actor.
    Bytes,
}

/// One line of the results.
pub struct Row {
    pub name: &'static str,
    pub unit: Unit,
    pub actors: usize,
    /// The ticks in which its load repeats. It is warmed up for three times as many.
    pub cycle: u32,
    pub ours: Setup,
    pub peer: Option<(&'static str, Setup)>,
}

#[cfg(feature = "peers")]
macro_rules! peer {
    ($peer:ident :: $workload:ident) => {
        Some((crate::peers::$peer::NAME, crate::peers::$peer::$workload))
    };
}

#[cfg(not(feature = "peers"))]
macro_rules! peer {
    ($($workload:tt)*) => {
        None
    };
}

/// Every workload.
pub fn rows() -> Vec<Row> {
    let row = |name, operation, ours, peer| Row {
        name,
        unit: Unit::Nanos(operation),
        actors: 10_000,
        cycle: TICK_RATE,
        ours,
        peer,
    };
    let whole = |name, operation, actors, ours| Row {
        actors,
        cycle: 1,
        ..row(name, operation, ours, None)
    };
    vec![
        row("idle", "tick", effects::idle as Setup, peer!(alchemy::idle)),
        row("periodic", "tick", effects::periodic, peer!(alchemy::periodic)),
        row("periodic_dense", "firing", effects::periodic_dense, peer!(alchemy::periodic_dense)),
        row("churn", "buff", effects::churn, peer!(alchemy::churn)),
        row("instant", "effect", effects::instant, peer!(gauge::instant)),
        row("activate", "activation", abilities::activate, peer!(leafwing::activate)),
        row("has_tag", "test", tags::has_tag, peer!(gameplay_tag::has_tag)),
        row("tag_query", "query", tags::tag_query, peer!(gameplay_tag::tag_query)),
        Row { unit: Unit::Bytes, ..row("memory", "", effects::idle, peer!(alchemy::idle)) },
        row("full_activation", "activation", abilities::full_activation, None),
        row("battle", "tick", battle::battle, None),
        Row { actors: 100_000, ..row("battle_100k", "tick", battle::battle, None) },
        row("hud", "actor", abilities::hud, None),
        whole("clone_from", "world", 100, battle::clone_from),
        whole("save", "world", 100, battle::save),
        whole("load", "world", 100, battle::load),
        whole("piled_effects", "effect", 1_000, extremes::piled_effects),
        whole("piled_tags", "tag", 10_000, extremes::piled_tags),
        whole("downed_crowd", "down", 1_000, extremes::downed_crowd),
        whole("downed_squads", "down", 1_000, extremes::downed_squads),
        whole("turnover", "actor", 100_000, extremes::turnover),
    ]
}

impl Row {
    /// Sets one side up, and runs it into its steady state.
    pub fn warmed_up(&self, setup: Setup) -> Box<dyn crate::Workload> {
        let mut workload = setup(self.actors);
        (0..3 * self.cycle).for_each(|_| _ = workload.tick());
        workload
    }
}
