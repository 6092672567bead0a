//! Recording, replay, reports and soak, on the sample games.

mod fixtures;
mod recording;
mod replay;
mod report;
mod soak;

use std::path::PathBuf;
use std::sync::Arc;

use gas_core::{ActorId, Command, Duration, EffectSpec, Library, Loader, Spawn, World};

fn data(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../data").join(path)
}

fn loader() -> Loader {
    Loader::new().module(abilities_death::register)
}

const GAME: &str = include_str!("fixtures/game.ron");

/// The small game, with these replacements in its text.
fn game(edits: &[(&str, &str)]) -> Arc<Library> {
    let edit = |text: String, &(old, new): &(&str, &str)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    };
    loader().text("game.ron", edits.iter().fold(GAME.to_owned(), edit)).load().unwrap()
}

fn seconds(seconds: f64) -> Duration {
    Duration::from_secs(seconds)
}

fn spawn(world: &mut World, name: &str) -> ActorId {
    world.spawn(Spawn::new(world.library().id("Mage").unwrap()).named(name)).unwrap()
}

/// Bob sets Ann alight, she goes down at 5 s, and he revives her at 17 s.
fn duel(world: &mut World) -> [ActorId; 2] {
    let library = world.library().clone();
    let [ann, bob] = ["ann", "bob"].map(|name| spawn(world, name));
    world.apply_effect(bob, &EffectSpec::new(library.id("Armour").unwrap())).unwrap();
    let ability = library.id("Ignite").unwrap();
    let with = Default::default();
    world
        .execute(&Command::Activate { who: bob, ability, target: Some(ann), aim: None, with })
        .unwrap();
    world.advance(seconds(5.0));
    let blow =
        EffectSpec::new(library.id("Damage").unwrap()).with(library.id("amount").unwrap(), 90.0);
    world.apply_effect(ann, &blow).unwrap();
    world.advance(seconds(12.0));
    let option = library.id("Revive").unwrap();
    world.run(abilities_death::Interact { who: bob, target: ann, option }).unwrap();
    world.advance(seconds(1.0));
    [ann, bob]
}

fn recorded_duel() -> gas_scenario::Recording {
    use gas_scenario::Record;
    let mut world = World::new(game(&[]), 1);
    world.record();
    duel(&mut world);
    world.recording().unwrap()
}
