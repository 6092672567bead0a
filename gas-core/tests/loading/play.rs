//! Uses everything in a library, to show that what loads also runs. The fuzzers share this file.

use std::sync::Arc;

use gas_core::{
    AbilityId, Activate, ActorId, Duration, EffectSpec, GameplayEvent, Library, Spawn, Tag, World,
};

/// Spawns every archetype, applies every effect, activates every ability and lets time pass.
pub fn play_everything(library: &Arc<Library>) -> World {
    let mut world = World::new(library.clone(), 1);
    let actors: Vec<ActorId> =
        library.all().filter_map(|archetype| world.spawn(Spawn::new(archetype)).ok()).collect();
    // Refusals are as good an outcome as any, so they are ignored.
    for (&actor, &other) in actors.iter().zip(actors.iter().rev()) {
        for ability in library.all::<AbilityId>() {
            let _ = world.grant(actor, ability);
            let _ = world.activate(actor, Activate::from(ability).at(other));
        }
        for effect in library.all() {
            let params = library.effect(effect).into_iter().flat_map(|it| it.parameters());
            let spec = params.fold(EffectSpec::new(effect), |spec, &key| spec.with(key, 3.0));
            let _ = world.apply_effect(actor, &spec);
            let _ = world.apply_effect(actor, &spec.from(other));
        }
        world.advance(Duration::from_millis(300));
        for tag in library.all::<Tag>() {
            let _ = world.press(actor, tag, None);
            let _ = world.send(actor, GameplayEvent::new(tag));
            let _ = world.add_tag(actor, tag);
            let _ = world.remove_tag(actor, tag);
            let _ = world.release(actor, tag);
        }
    }
    world.advance(Duration::from_millis(4_000));
    for actor in actors {
        let _ = world.despawn(actor);
    }
    world.advance(Duration::from_millis(500));
    world
}
