//! gas, through its public API, from RON, with default settings and its events drained each tick.

pub mod abilities;
pub mod battle;
pub mod effects;
pub mod extremes;
pub mod tags;

use std::hint::black_box;
use std::mem::discriminant;

use gas_core::{ActorId, Duration, EffectSpec, Loader, Named, Spawn, World};

use crate::plan::Turns;
use crate::{TICK_RATE, Workload};

fn basics() -> Loader {
    Loader::new().text("basics.ron", include_str!("../../content/basics.ron"))
}

fn end_tick(world: &mut World) {
    world.advance(Duration::tick(TICK_RATE));
    // As a game does, it looks at whose event it is, and of what kind.
    world.events().iter().for_each(|event| _ = black_box((event.actor, discriminant(&event.kind))));
    world.clear_events();
}

/// A world full of one archetype.
struct Stage {
    world: World,
    turns: Turns<ActorId>,
    ticks: u64,
}

impl Stage {
    fn new(content: Loader, archetype: &str, actors: usize) -> Self {
        let library = content.load().unwrap_or_else(|errors| panic!("{errors}"));
        let spawn = Spawn::new(library.id(archetype).unwrap());
        let mut world = World::new(library, 1);
        let turns = Turns::new((0..actors).map(|_| world.spawn(spawn.clone()).unwrap()));
        Self { world, turns, ticks: 0 }
    }

    fn id<T: Named>(&self, name: &str) -> T {
        self.world.library().id(name).unwrap()
    }

    fn spec(&self, effect: &str) -> EffectSpec {
        EffectSpec::new(self.id(effect))
    }

    /// An attribute, summed over all actors.
    fn total(&self, attribute: &str) -> f64 {
        let attribute = self.id(attribute);
        self.world.view().actors().filter_map(|actor| actor.attribute(attribute)).sum()
    }

    /// How much of health or mana is gone, over all actors.
    fn spent(&self, attribute: &str) -> u64 {
        (crate::plan::FULL * self.turns.all.len() as f64 - self.total(attribute)) as u64
    }

    /// `act` is what the game does in a tick, before time passes.
    fn workload(
        mut self,
        act: impl FnMut(&mut Stage) -> u64 + 'static,
        check: impl Fn(&Stage) + 'static,
    ) -> Box<dyn Workload> {
        // Setting up made more events than a tick does, and their memory is not an actor's.
        self.world.take_events();
        Box::new(Staged { stage: self, act, check })
    }
}

struct Staged<A, C> {
    stage: Stage,
    act: A,
    check: C,
}

impl<A: FnMut(&mut Stage) -> u64, C: Fn(&Stage)> Workload for Staged<A, C> {
    fn tick(&mut self) -> u64 {
        let operations = (self.act)(&mut self.stage);
        end_tick(&mut self.stage.world);
        self.stage.ticks += 1;
        operations
    }

    fn check(&mut self) {
        (self.check)(&self.stage);
    }
}
