//! Lasting, periodic and instant effects.

use super::{Stage, basics, end_tick};
use crate::plan::{POISON_TICKS, phases};
use crate::{TICK_RATE, Workload};

/// Four long buffs on each actor, and nothing due. An operation is a tick.
pub fn idle(actors: usize) -> Box<dyn Workload> {
    let mut stage = Stage::new(basics(), "Dummy", actors);
    for buff in ["Strong", "Agile", "Clever", "Armoured"].map(|name| stage.spec(name)) {
        for &actor in &stage.turns.all {
            stage.world.apply_effect(actor, &buff).unwrap();
        }
    }
    stage.workload(
        |_| 1,
        move |stage| {
            for attribute in ["Strength", "Agility", "Intellect", "Armour"] {
                assert_eq!(stage.total(attribute), 15.0 * actors as f64);
            }
        },
    )
}

/// Four poisons on each actor, out of step with each other. An operation is a tick.
pub fn periodic(actors: usize) -> Box<dyn Workload> {
    ticking(actors, "Poison", POISON_TICKS, 1)
}

/// Four burns on each actor, which all fire every tick. An operation is a firing.
pub fn periodic_dense(actors: usize) -> Box<dyn Workload> {
    ticking(actors, "Burn", 1, 4 * actors as u64)
}

fn ticking(actors: usize, effect: &str, period: u64, operations: u64) -> Box<dyn Workload> {
    let mut stage = Stage::new(basics(), "Dummy", actors);
    let spec = stage.spec(effect);
    for phase in phases(&stage.turns.all, period) {
        for actor in phase {
            stage.world.apply_effect(actor, &spec).unwrap();
        }
        end_tick(&mut stage.world);
    }
    let before = stage.spent("Health");
    stage.workload(
        move |_| operations,
        move |stage| {
            assert_eq!(stage.spent("Health") - before, 4 * actors as u64 * stage.ticks / period)
        },
    )
}

/// One-second buffs that grant a tag. An operation is one that comes and one that goes.
pub fn churn(actors: usize) -> Box<dyn Workload> {
    let stage = Stage::new(basics(), "Dummy", actors);
    let haste = stage.spec("Haste");
    stage.workload(
        move |Stage { world, turns, .. }| {
            turns.take(|actor, _| _ = world.apply_effect(actor, &haste).unwrap())
        },
        move |stage| {
            let running = stage.turns.per_tick() * u64::from(TICK_RATE - 1);
            assert_eq!(stage.total("Speed"), 10.0 * actors as f64 + 5.0 * running as f64);
            let hasted = stage.id("State.Hasted");
            let grants = stage.world.view().actors().map(|it| u64::from(it.tags().count(hasted)));
            assert_eq!(grants.sum::<u64>(), running);
        },
    )
}

/// One instant modifier.
pub fn instant(actors: usize) -> Box<dyn Workload> {
    let stage = Stage::new(basics(), "Dummy", actors);
    let hit = stage.spec("Hit");
    stage.workload(
        move |Stage { world, turns, .. }| {
            turns.take(|actor, _| _ = world.apply_effect(actor, &hit).unwrap())
        },
        |stage| assert_eq!(stage.spent("Health"), stage.turns.taken),
    )
}
