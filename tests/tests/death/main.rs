//! Death, downed and respawn in the sample games, where one scenario is not enough.

mod clients;
mod properties;
mod respawns;

use std::sync::Arc;

use gas_core::{ActorId, Duration, EffectSpec, Library, Loader, Spawn, World};

fn game(name: &str) -> Arc<Library> {
    let folder = format!("{}/../data/{name}/content", env!("CARGO_MANIFEST_DIR"));
    Loader::new().module(abilities_death::register).path(folder).load().unwrap()
}

fn member(library: &Library, archetype: &str, team: &str) -> Spawn {
    Spawn::new(library.id(archetype).unwrap()).team(library.id(team).unwrap())
}

/// Says whether the hit was accepted.
fn hit(world: &mut World, from: ActorId, to: ActorId, amount: f64) -> bool {
    let (damage, key) = (world.library().id("Damage"), world.library().id("amount"));
    world
        .apply_effect(to, &EffectSpec::new(damage.unwrap()).from(from).with(key.unwrap(), amount))
        .is_ok()
}

fn seconds(seconds: f64) -> Duration {
    Duration::from_secs(seconds)
}

/// How many entries the saved state has. Counters gain digits as a match goes on, and entries must not.
fn size(world: &World) -> usize {
    world.view().save().to_ron().matches([',', '(', '[']).count()
}
