//! An actor with nothing due costs nothing: a tick is as quick with 10,000 of them as with 10.

use std::error::Error;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use gas_core::{Duration, Loader, Spawn, World};

/// The buff has a deadline, but further off than any run gets.
const CONTENT: &str = r#"(
    attribute_sets: { "Stats": { "Speed": 6 } },
    effects: { "Haste": (duration: 1000000000, modifiers: [Percent("Speed", 50)]) },
    archetypes: { "Runner": (attribute_sets: ["Stats"], effects: ["Haste"]) },
)"#;

fn idle_world(actors: u32) -> Result<World, Box<dyn Error>> {
    let library = Loader::new().text("idle.ron", CONTENT).load()?;
    let runner = Spawn::new(library.id("Runner")?);
    let mut world = World::new(library, 1);
    for _ in 0..actors {
        world.spawn(runner.clone())?;
    }
    Ok(world)
}

fn advance(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("advance idle actors");
    for actors in [10, 10_000] {
        let mut world = idle_world(actors).unwrap();
        group.bench_function(BenchmarkId::from_parameter(actors), |bencher| {
            bencher.iter(|| world.advance(Duration::tick(60)))
        });
    }
}

criterion_group!(benches, advance);
criterion_main!(benches);
