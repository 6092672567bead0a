//! Activating abilities, and asking about them.

use std::hint::black_box;

use gas_core::Activate;

use super::{Stage, basics};
use crate::Workload;

/// A cooldown, a mana cost and a drain on the target.
pub fn activate(actors: usize) -> Box<dyn Workload> {
    casting(actors, "Drain")
}

/// The same behind tag gates.
pub fn full_activation(actors: usize) -> Box<dyn Workload> {
    casting(actors, "Bolt")
}

fn casting(actors: usize, ability: &str) -> Box<dyn Workload> {
    let stage = Stage::new(basics(), "Caster", actors);
    let ability = stage.id(ability);
    stage.workload(
        move |Stage { world, turns, .. }| {
            turns.take(|actor, target| {
                world.activate(actor, Activate::new(ability).at(target)).unwrap();
            })
        },
        |stage| assert_eq!([stage.spent("Mana"), stage.spent("Health")], [stage.turns.taken; 2]),
    )
}

/// What a HUD reads of one actor: two bars, two ability buttons and a row of four buffs.
pub fn hud(actors: usize) -> Box<dyn Workload> {
    let mut stage = Stage::new(basics(), "Caster", actors);
    for buff in ["Strong", "Agile", "Clever", "Armoured"].map(|name| stage.spec(name)) {
        for &actor in &stage.turns.all {
            stage.world.apply_effect(actor, &buff).unwrap();
        }
    }
    let bars = ["Health", "Mana"].map(|name| stage.id(name));
    let buttons = ["Drain", "Bolt"].map(|name| stage.id(name));
    stage.workload(
        move |Stage { world, turns, .. }| {
            turns.take(|actor, _| {
                let actor = world.actor(actor).unwrap();
                black_box(bars.map(|bar| actor.attribute(bar).unwrap()));
                for ability in buttons {
                    assert_eq!(actor.cooldown(ability).charges, 1);
                    actor.can_activate(ability).unwrap();
                }
                assert_eq!(actor.effects().filter_map(|it| black_box(it.remaining())).count(), 4);
            })
        },
        |stage| assert_eq!(stage.spent("Mana"), 0),
    )
}
