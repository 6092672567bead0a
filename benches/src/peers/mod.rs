//! The peers, each used as its own examples use it.

pub mod alchemy;
pub mod gameplay_tag;
pub mod gauge;
pub mod leafwing;

use std::time::Duration;

use bevy::prelude::*;

use crate::plan::Turns;
use crate::{TICK_RATE, Workload};

/// Rounded up, so that sixty of them make a second.
const TICK: Duration = Duration::from_nanos(1_000_000_000u64.div_ceil(TICK_RATE as u64));

#[derive(Resource)]
struct Actors(Turns<Entity>);

/// A bare app with a clock that is moved by hand.
struct Stage {
    app: App,
    ticks: u64,
}

impl Stage {
    fn new<B: Bundle>(mut app: App, actors: usize, actor: impl Fn() -> B) -> Self {
        let turns = Turns::new((0..actors).map(|_| app.world_mut().spawn(actor()).id()));
        app.insert_resource(Actors(turns)).init_resource::<Time>();
        Self { app, ticks: 0 }
    }

    fn turns(&self) -> &Turns<Entity> {
        &self.app.world().resource::<Actors>().0
    }

    fn tick(&mut self) {
        self.app.world_mut().resource_mut::<Time>().advance_by(TICK);
        self.app.update();
    }

    /// Something of a component, summed over all actors.
    fn total<C: Component>(&self, read: impl Fn(&C) -> f64) -> f64 {
        self.turns().all.iter().map(|&actor| read(self.app.world().get(actor).unwrap())).sum()
    }

    /// How much of health or mana is gone, over all actors.
    fn spent<C: Component>(&self, read: impl Fn(&C) -> f64) -> u64 {
        self.total(|component| crate::plan::FULL - read(component)) as u64
    }

    fn workload(self, operations: u64, check: impl Fn(&Stage) + 'static) -> Box<dyn Workload> {
        Box::new(Staged { stage: self, operations, check })
    }
}

struct Staged<C> {
    stage: Stage,
    operations: u64,
    check: C,
}

impl<C: Fn(&Stage)> Workload for Staged<C> {
    fn tick(&mut self) -> u64 {
        self.stage.tick();
        self.stage.ticks += 1;
        self.operations
    }

    fn check(&mut self) {
        (self.check)(&self.stage);
    }
}
