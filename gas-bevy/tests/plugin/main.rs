//! The plugin in a headless app, where each update is one tick.

mod actors;
mod content;
mod network;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;
use gas_bevy::{Gas, GasPlugin, SpawnActor};
use gas_core::{Loader, Named, Spawn};

fn loader() -> Loader {
    Loader::new().module(abilities_death::register)
}

/// Every message of one type so far.
#[derive(Resource)]
struct Heard<M: Message>(Vec<M>);

struct Game(App);

impl Game {
    fn new(mut app: App, plugin: GasPlugin) -> Self {
        app.add_plugins((TimePlugin, TransformPlugin, plugin))
            .insert_resource(Time::<Fixed>::from_hz(60.0))
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        let mut game = Self(app);
        game.listen::<gas_bevy::GasEvent>();
        game.listen::<gas_bevy::ContentEvent>();
        game.listen::<gas_bevy::NetEvent>();
        // Bevy's first update takes no time.
        game.tick(1);
        game
    }

    fn listen<M: Message + Clone>(&mut self) {
        let note = |mut reader: MessageReader<M>, mut heard: ResMut<Heard<M>>| {
            heard.0.extend(reader.read().cloned());
        };
        self.0.insert_resource(Heard::<M>(Vec::new())).add_systems(Update, note);
    }

    fn heard<M: Message>(&mut self) -> Vec<M> {
        std::mem::take(&mut self.ecs().resource_mut::<Heard<M>>().0)
    }

    fn tick(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.0.update());
    }

    fn ecs(&mut self) -> &mut World {
        self.0.world_mut()
    }

    fn gas(&self) -> &Gas {
        self.0.world().resource()
    }

    fn gas_mut(&mut self) -> &mut Gas {
        self.ecs().resource_mut::<Gas>().into_inner()
    }

    fn rules(&mut self) -> &mut gas_core::World {
        self.gas_mut().authority().unwrap()
    }

    fn id<T: Named>(&self, name: &str) -> T {
        self.gas().library().id(name).unwrap()
    }

    fn spawn(&mut self, archetype: &str, at: Transform) -> Entity {
        let spawn = SpawnActor(Spawn::new(self.id(archetype)));
        self.ecs().spawn((spawn, at)).id()
    }

    fn actor(&self, entity: Entity) -> gas_core::ActorRef<'_> {
        self.gas().actor(entity).unwrap()
    }

    fn actor_entities(&mut self) -> usize {
        self.ecs().query::<&gas_bevy::Actor>().iter(self.ecs()).count()
    }

    fn attribute(&self, entity: Entity, name: &str) -> f64 {
        self.actor(entity).attribute(self.id(name)).unwrap()
    }
}
