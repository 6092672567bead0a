//! Runs a [`gas_core::World`] inside a Bevy app. It is a thin layer, and holds no game logic.
//!
//! [`GasPlugin`] loads the content and makes the [`Gas`] resource, through which systems read and
//! command. Each actor is an entity with an [`Actor`]. What happens comes back as [`GasEvent`]
//! messages and [`CueEvent`] observers. [`GasSystems`] orders a tick.
//!
//! ```
//! use bevy_app::prelude::*;
//! use bevy_ecs::prelude::*;
//! use gas_bevy::{Gas, GasPlugin, SpawnActor};
//! use gas_core::{Loader, Spawn};
//!
//! fn spawn_runner(mut commands: Commands, gas: Res<Gas>) -> Result {
//!     commands.spawn(SpawnActor(Spawn::new(gas.library().id("Runner")?)));
//!     Ok(())
//! }
//!
//! let content = Loader::new().text("game.ron", r#"(archetypes: { "Runner": () })"#);
//! let mut app = App::new();
//! app.add_plugins((bevy_time::TimePlugin, GasPlugin::new(content)))
//!     .add_systems(Update, spawn_runner.run_if(resource_added::<Gas>))
//!     .update();
//! assert_eq!(app.world().resource::<Gas>().view().actors().count(), 1);
//! ```

mod actor;
mod assets;
mod content;
mod event;
mod gas;
mod plugin;
mod pose;

pub use actor::{Actor, SpawnActor};
pub use content::ContentEvent;
pub use event::{CueEvent, GasEvent, NetEvent};
pub use gas::{Gas, InputError};
pub use plugin::{GasPlugin, GasSystems};
pub use pose::{Axes, to_bevy, to_gas};

#[cfg(doctest)]
#[doc = include_str!("../../docs/bevy.md")]
struct Manual;
