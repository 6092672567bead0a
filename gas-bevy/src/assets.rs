//! Content files as assets. Bevy reads and watches them.
//!
//! Folders are listed here, as `AssetServer::load_folder` fails on any stray file, such as an
//! editor's backup, and would need `.ron` claimed from the game's other loaders.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use bevy_app::{App, PreUpdate};
use bevy_asset::io::Reader;
use bevy_asset::{
    Asset, AssetApp, AssetEvent, AssetLoader, AssetPath, AssetServer, AssetServerMode, Assets,
    AsyncReadExt, Handle, LoadContext, LoadState,
};
use bevy_ecs::prelude::*;
use bevy_reflect::TypePath;
use bevy_tasks::futures::check_ready;
use bevy_tasks::futures_lite::StreamExt;
use bevy_tasks::{IoTaskPool, Task};
use bevy_time::{Real, Time};
use gas_core::{Diagnostic, Source, limits};

use crate::{GasSystems, content};

/// How often to look for files that were added, renamed or deleted, while Bevy watches its assets.
const RELIST: Duration = Duration::from_secs(1);

/// A file that cannot be decoded still loads, so that its mistake is listed with the others.
#[derive(Asset, TypePath)]
struct ContentFile(Result<Source, Diagnostic>);

#[derive(TypePath)]
struct ContentFileLoader;

impl AssetLoader for ContentFileLoader {
    type Asset = ContentFile;
    type Settings = ();
    type Error = std::io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> std::io::Result<ContentFile> {
        let mut bytes = Vec::new();
        reader.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes).await?;
        Ok(ContentFile(Source::decode(context.path().to_string(), &bytes)))
    }
}

type Listing = Result<Vec<AssetPath<'static>>, String>;

#[derive(Resource, Default)]
struct Folders {
    paths: Vec<AssetPath<'static>>,
    task: Option<Task<Listing>>,
    listed_at: Option<Duration>,
    listing: Option<Listing>,
    files: Vec<Handle<ContentFile>>,
    changed: bool,
    /// A hash of what was compiled last. One save can be reported several times.
    compiled: Option<u64>,
}

pub(crate) fn watch(app: &mut App, folders: &[AssetPath<'static>]) {
    app.init_asset::<ContentFile>()
        .register_asset_loader(ContentFileLoader)
        .insert_resource(Folders { paths: folders.to_vec(), ..Folders::default() })
        .add_systems(
            PreUpdate,
            (relist, compile_changes)
                .chain()
                .in_set(GasSystems::Load)
                .after(bevy_asset::AssetTrackingSystems),
        );
}

fn relist(folders: ResMut<Folders>, server: Res<AssetServer>, time: Res<Time<Real>>) {
    let folders = folders.into_inner();
    if let Some(listing) = folders.task.as_mut().and_then(check_ready) {
        folders.task = None;
        if folders.listing.as_ref() != Some(&listing) {
            folders.files = listing.iter().flatten().map(|path| server.load(path)).collect();
            (folders.listing, folders.changed) = (Some(listing), true);
        }
    }
    let due = |at| server.watching_for_changes() && time.elapsed() >= at + RELIST;
    if folders.task.is_none() && folders.listed_at.is_none_or(due) {
        let (server, paths) = (server.clone(), folders.paths.clone());
        folders.task = Some(IoTaskPool::get().spawn(list(server, paths)));
        folders.listed_at = Some(time.elapsed());
    }
}

async fn list(server: AssetServer, folders: Vec<AssetPath<'static>>) -> Listing {
    let mut files = Vec::new();
    for folder in &folders {
        match ron_files(&server, folder).await {
            Err(error) => return Err(format!("cannot read {folder}: {error}")),
            Ok(found) if found.is_empty() => {
                return Err(format!("there are no .ron files in {folder}"));
            }
            Ok(found) => files.extend(found),
        }
    }
    // Machines list files in different orders, and folders may overlap.
    files.sort_by_cached_key(ToString::to_string);
    files.dedup();
    Ok(files)
}

async fn ron_files(
    server: &AssetServer,
    folder: &AssetPath<'static>,
) -> Result<Vec<AssetPath<'static>>, Box<dyn std::error::Error + Send + Sync>> {
    let source = server.get_source(folder.source())?;
    let reader = match server.mode() {
        AssetServerMode::Unprocessed => source.reader(),
        AssetServerMode::Processed => source.processed_reader()?,
    };
    let (mut files, mut unread) = (Vec::new(), vec![folder.path().to_owned()]);
    while let Some(directory) = unread.pop() {
        let mut entries = reader.read_directory(&directory).await?;
        while let Some(path) = entries.next().await {
            if reader.is_directory(&path).await.unwrap_or(false) {
                unread.push(path);
            } else if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("ron")) {
                files.push(AssetPath::from(path).with_source(folder.source().clone_owned()));
            }
        }
    }
    Ok(files)
}

fn compile_changes(
    mut folders: ResMut<Folders>,
    mut events: MessageReader<AssetEvent<ContentFile>>,
    server: Res<AssetServer>,
    assets: Res<Assets<ContentFile>>,
    mut commands: Commands,
) {
    folders.changed |= events.read().count() > 0;
    let read = |file: &Handle<ContentFile>| match (assets.get(file), server.load_state(file)) {
        (Some(ContentFile(source)), _) => Some(source.clone()),
        (None, LoadState::Failed(error)) => Some(Err(Diagnostic::unplaced(error.to_string()))),
        (None, _) => None,
    };
    let files: Option<Vec<_>> = match &folders.listing {
        Some(Ok(_)) if folders.changed => folders.files.iter().map(read).collect(),
        Some(Err(error)) if folders.changed => Some(vec![Err(Diagnostic::unplaced(error))]),
        _ => None,
    };
    let Some(files) = files else { return };
    folders.changed = false;
    let mut hasher = DefaultHasher::new();
    for file in &files {
        file.as_ref()
            .map(|it| (it.name(), it.text()))
            .map_err(ToString::to_string)
            .hash(&mut hasher);
    }
    if folders.compiled.replace(hasher.finish()) != Some(hasher.finish()) {
        commands.queue(|ecs: &mut World| content::compile(ecs, files));
    }
}
