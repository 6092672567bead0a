//! Compiling the content, and giving it to a new or a running world.

use std::sync::Arc;

use bevy_app::App;
use bevy_asset::{AssetPath, AssetServer};
use bevy_ecs::prelude::*;
use gas_core::{Diagnostic, Diagnostics, Dropped, Library, Loader, Source};

use crate::{Gas, assets, event};

/// What came of reading the content.
#[derive(Message, Clone, Debug)]
pub enum ContentEvent {
    /// The first load: [`Gas`] now exists.
    Loaded,
    /// The running world has taken up new content, and had to let go of this. Look ids up again.
    Reloaded(Dropped),
    /// The files have these mistakes, which are logged too. A running world keeps its content.
    Rejected(Diagnostics),
}

/// All that makes a world, but the assets.
#[derive(Resource, Clone)]
pub(crate) struct Recipe {
    pub loader: Loader,
    pub seed: u64,
}

pub(crate) fn start(app: &mut App, folders: &[AssetPath<'static>]) {
    if folders.is_empty() {
        compile(app.world_mut(), Vec::new());
    } else if app.world().contains_resource::<AssetServer>() {
        assets::watch(app, folders);
    } else {
        let mistake = Diagnostic::unplaced("content folders need Bevy's AssetPlugin");
        compile(
            app.world_mut(),
            vec![Err(mistake.with_help("add GasPlugin after DefaultPlugins"))],
        );
    }
}

pub(crate) fn compile(ecs: &mut World, files: Vec<Result<Source, Diagnostic>>) {
    let unreadable: Diagnostics = files.iter().filter_map(|it| it.clone().err()).collect();
    let loader = ecs.resource::<Recipe>().loader.clone();
    let library = match unreadable.iter().len() {
        0 => files.into_iter().flatten().fold(loader, Loader::source).load(),
        _ => Err(unreadable),
    };
    let outcome = library.and_then(|library| take_up(ecs, library)).unwrap_or_else(|mistakes| {
        tracing::error!("the content has mistakes\n{mistakes}");
        ContentEvent::Rejected(mistakes)
    });
    ecs.write_message(outcome);
}

fn take_up(ecs: &mut World, library: Arc<Library>) -> Result<ContentEvent, Diagnostics> {
    if !ecs.contains_resource::<Gas>() {
        let seed = ecs.resource::<Recipe>().seed;
        ecs.insert_resource(Gas::new(gas_core::World::new(library, seed)));
        return Ok(ContentEvent::Loaded);
    }
    // A waiting event may name something that the new content lacks.
    let _ = ecs.run_system_cached(event::publish);
    let dropped = ecs.resource_mut::<Gas>().reload(library);
    Ok(ContentEvent::Reloaded(dropped.map_err(|error| Diagnostic::unplaced(error.to_string()))?))
}
