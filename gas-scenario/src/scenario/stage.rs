//! The machines that a scenario plays on.

use gas_core::{ActorId, Command, Control, Duration, Event, View, World};
use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Link {
    latency_ms: u32,
    jitter_ms: u32,
    loss: f64,
}

pub(super) struct Stage {
    world: World,
}

impl Stage {
    pub fn new(world: World, _: Link) -> Self {
        Self { world }
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    pub fn into_world(self) -> World {
        self.world
    }

    pub fn command(&mut self, command: &Command) -> Result<(), String> {
        self.world.execute(command).map_err(|error| self.world.view().narrate(&error))
    }

    pub fn advance(&mut self, duration: Duration) {
        self.world.advance(duration);
    }

    pub fn join(&mut self, who: ActorId) -> Result<(), String> {
        self.command(&Command::SetControl { who, control: Control::Client })
    }

    pub fn leave(&mut self, who: ActorId) -> Result<(), String> {
        self.command(&Command::SetControl { who, control: Control::Away })
    }

    pub fn drain(&mut self, each: impl FnMut(View<'_>, Event)) {
        self.world.drain_events(each);
    }
}
