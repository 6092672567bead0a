//! What the plugin adds to a tick in which nothing happens.

use bevy_app::{App, FixedUpdate};
use bevy_time::{Fixed, Time};
use bevy_transform::components::Transform;
use criterion::Criterion;
use gas_bevy::{Gas, GasPlugin, SpawnActor};
use gas_core::{Loader, Spawn};

const CONTENT: &str = r#"(
    abilities: { "Die": (class: Death()) },
    archetypes: { "Idler": (attribute_sets: ["Vitals"], abilities: ["Die"]) },
)"#;

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    for actors in [0, 10_000] {
        let loader = Loader::new().module(abilities_death::register).text("idle.ron", CONTENT);
        let mut app = App::new();
        app.add_plugins(GasPlugin::new(loader));
        let ecs = app.world_mut();
        let mut time = Time::<Fixed>::default();
        time.advance_by(time.timestep());
        ecs.insert_resource(time);
        let idler = Spawn::new(ecs.resource::<Gas>().library().id("Idler").unwrap());
        for place in 0..actors {
            ecs.spawn((SpawnActor(idler.clone()), Transform::from_xyz(place as f32, 0.0, 0.0)));
        }
        assert_eq!(ecs.resource::<Gas>().view().actors().count(), actors);
        // The schedule holds nothing but the plugin's systems.
        criterion.bench_function(&format!("idle tick/{actors} actors"), |bencher| {
            bencher.iter(|| ecs.run_schedule(FixedUpdate));
        });
    }
    criterion.final_summary();
}
