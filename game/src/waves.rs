//! Who is in the fight.

use std::f32::consts::TAU;

use abilities_death::Mortal;
use bevy::prelude::*;
use gas_bevy::{Gas, SpawnActor, to_gas};
use gas_core::{Control, EffectSpec, Spawn, View};

use crate::movement::ARENA;
use crate::names::Names;

const SQUAD: [&str; 4] = ["Ash", "Birch", "Cedar", "Dale"];
const SECONDS_BETWEEN_WAVES: f32 = 3.0;

/// The number of the wave that is being fought. It is in the world, so clients can read it.
pub fn current(world: View<'_>, names: &Names) -> Option<f64> {
    let enemies = world.actors().filter(|it| !it.is_dead());
    enemies.flat_map(|it| it.instances(names.wave)).map(|wave| wave.level()).next()
}

pub fn muster(gas: Res<Gas>, names: Res<Names>, mut commands: Commands) {
    if gas.view().actors().any(|it| it.archetype() == names.soldier) {
        return;
    }
    for (place, name) in SQUAD.into_iter().enumerate() {
        let control = if place == 0 { Control::Host } else { Control::Bot };
        let soldier = Spawn::new(names.soldier).named(name).team(names.squad).control(control);
        let at = Vec2::from_angle(place as f32 * TAU / SQUAD.len() as f32) * 2.0;
        commands.spawn((SpawnActor(soldier), Transform::from_translation(at.extend(0.0))));
    }
}

#[derive(Default)]
pub struct Progress {
    wave: u32,
    calm: f32,
}

pub fn send(
    mut gas: ResMut<Gas>,
    names: Res<Names>,
    time: Res<Time>,
    mut progress: Local<Progress>,
) {
    let calm = current(gas.view(), &names).is_none();
    progress.calm = if calm { progress.calm + time.delta_secs() } else { 0.0 };
    if progress.calm < SECONDS_BETWEEN_WAVES {
        return;
    }
    let wave = progress.wave + 1;
    *progress = Progress { wave, calm: 0.0 };
    let grunts = std::iter::repeat_n((names.grunt, "a grunt"), 4 + 3 * wave as usize);
    let brutes = std::iter::repeat_n((names.brute, "a brute"), wave.div_ceil(2) as usize);
    for (archetype, name) in grunts.chain(brutes) {
        let edge =
            (Vec2::from_angle(rand::random_range(0.0..TAU)) * 2.0 * ARENA).clamp(-ARENA, ARENA);
        let enemy =
            Spawn::new(archetype).named(name).team(names.horde).at(to_gas(edge.extend(0.0)));
        // An actor that is spawned by a command gets its entity from the plugin.
        if let Some(world) = gas.authority()
            && let Ok(enemy) = world.spawn(enemy)
        {
            let _ = world.apply_effect(enemy, &EffectSpec::new(names.wave).at_level(wave.into()));
        }
    }
}
