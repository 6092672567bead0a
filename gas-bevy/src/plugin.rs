//! What the plugin adds to an app, and in which order it runs.

use bevy_app::{App, FixedUpdate, Plugin};
use bevy_asset::AssetPath;
use bevy_ecs::prelude::*;
use gas_core::Loader;

use crate::content::{self, Recipe};
use crate::{Axes, ContentEvent, Gas, GasEvent, NetEvent, actor, event, gas, pose};

/// The one plugin. Add it after Bevy's own.
///
/// ```
/// # use gas_bevy::{Axes, GasPlugin};
/// # use gas_core::Loader;
/// let plugin = GasPlugin::new(Loader::new().module(abilities_death::register))
///     .content("abilities") // assets/abilities/**/*.ron
///     .axes(Axes::Flat);
/// ```
#[must_use]
pub struct GasPlugin {
    recipe: Recipe,
    folders: Vec<AssetPath<'static>>,
    axes: Axes,
}

/// `Load`, and then the parts of a tick in their order in `FixedUpdate`, which wait for [`Gas`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GasSystems {
    /// In `PreUpdate`: content loads and reloads. Look ids up after it.
    Load,
    /// For the transport: give the server or the client what has arrived.
    Receive,
    /// For the game: move transforms here.
    Move,
    /// Transforms that changed become poses.
    Poses,
    /// For the game: press inputs, run bots and answer requests here.
    Act,
    /// Time passes, and events go out.
    Advance,
    /// For the game: read this tick's events here. Entities of despawned actors last until its end.
    React,
    /// For the transport: flush the server or the client.
    Flush,
}

impl GasPlugin {
    /// Takes modules, and any content that is not an asset, from a loader.
    pub fn new(loader: Loader) -> Self {
        Self { recipe: Recipe { loader, seed: 0 }, folders: Vec::new(), axes: Axes::default() }
    }

    /// Adds every `.ron` file under an asset folder. The world follows their changes when Bevy
    /// watches its assets.
    pub fn content(mut self, folder: impl Into<AssetPath<'static>>) -> Self {
        self.folders.push(folder.into());
        self
    }

    /// The seed that all chance follows from. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.recipe.seed = seed;
        self
    }

    /// Says which way a transform looks.
    pub fn axes(self, axes: Axes) -> Self {
        Self { axes, ..self }
    }
}

impl Plugin for GasPlugin {
    fn build(&self, app: &mut App) {
        use GasSystems::{Act, Advance, Flush, Move, Poses, React, Receive};
        let ready = resource_exists::<Gas>;
        app.insert_resource(self.axes)
            .insert_resource(self.recipe.clone())
            .add_message::<GasEvent>()
            .add_message::<ContentEvent>()
            .add_message::<NetEvent>()
            .add_observer(actor::spawn_with_entity)
            .add_observer(actor::despawn_with_entity)
            .configure_sets(
                FixedUpdate,
                (Receive, Move, Poses, Act, Advance, React, Flush).chain().run_if(ready),
            )
            .add_systems(
                FixedUpdate,
                (
                    pose::report.in_set(Poses),
                    (gas::advance, event::publish_notices, event::publish, pose::follow)
                        .chain_ignore_deferred()
                        .in_set(Advance),
                    actor::despawn_departed.in_set(Flush),
                ),
            );
        content::start(app, &self.folders);
    }
}
