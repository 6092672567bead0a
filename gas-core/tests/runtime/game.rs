//! A world with two mages in it.

use std::sync::{Arc, LazyLock};

use gas_core::{
    AbilityId, ActorId, ActorRef, Applied, Duration, EffectHandle, EffectSpec, EventKinds, Library,
    Loader, Named, Spawn, Time, World,
};

static LIBRARY: LazyLock<Arc<Library>> =
    LazyLock::new(|| Loader::new().text("game.ron", include_str!("game.ron")).load().unwrap());

pub fn id<T: Named>(name: &str) -> T {
    LIBRARY.id(name).unwrap()
}

pub fn ability(name: &str) -> AbilityId {
    id(name)
}

pub fn spec(effect: &str) -> EffectSpec {
    EffectSpec::new(id(effect))
}

pub fn secs(seconds: f64) -> Duration {
    Duration::from_secs(seconds)
}

pub fn at(seconds: f64) -> Time {
    Time::START + secs(seconds)
}

#[derive(Clone)]
pub struct Game {
    pub world: World,
    pub ann: ActorId,
    pub bob: ActorId,
}

impl Game {
    pub fn new() -> Self {
        let mut world = World::new(LIBRARY.clone(), 1);
        let [ann, bob] =
            ["ann", "bob"].map(|it| world.spawn(Spawn::new(id("Mage")).named(it)).unwrap());
        world.take_events();
        Self { world, ann, bob }
    }

    pub fn ann(&self) -> ActorRef<'_> {
        self.world.actor(self.ann).unwrap()
    }

    /// Bob gives Ann a lasting effect.
    pub fn give(&mut self, effect: &str) -> EffectHandle {
        match self.world.apply_effect(self.ann, &spec(effect).from(self.bob)) {
            Ok(Applied::Lasting(handle)) => handle,
            other => panic!("{effect} gave {other:?}"),
        }
    }

    pub fn cast(&mut self, name: &str) {
        self.world.activate(self.ann, ability(name)).unwrap();
    }

    pub fn wait(&mut self, seconds: f64) {
        self.world.advance(secs(seconds));
    }

    /// Takes the events, and tells those of some kinds.
    pub fn told(&mut self, kinds: EventKinds) -> Vec<String> {
        let events = self.world.take_events();
        let wanted = events.iter().filter(|it| kinds.contains(it.kind.group()));
        wanted.map(|it| self.world.view().narrate(it)).collect()
    }
}
