//! A key saves the last minute, for `gas replay`.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use bevy::prelude::*;
use gas_bevy::{ContentEvent, Gas};
use gas_core::{Duration, World};
use gas_scenario::Record;

use crate::Options;
use crate::feed::Banner;

pub fn keep(
    keys: Res<ButtonInput<KeyCode>>,
    options: Res<Options>,
    mut content: MessageReader<ContentEvent>,
    mut gas: ResMut<Gas>,
    mut banner: ResMut<Banner>,
) {
    // What happened under other content would not replay against the files as they are now.
    if content.read().filter(|it| !matches!(it, ContentEvent::Rejected(_))).count() > 0 {
        gas.authority().into_iter().for_each(|world| world.record_last(Duration::SECOND * 60));
    }
    if keys.just_pressed(KeyCode::KeyR) {
        let outcome = match gas.authority().map(|world| save(world, &options.data)) {
            Some(Ok(path)) => format!("Saved. Try: gas replay {}", path.display()),
            Some(Err(error)) => format!("The recording was not saved: {error}"),
            None => "Only the host can save a recording".into(),
        };
        info!("{outcome}");
        banner.show(outcome);
    }
}

fn save(world: &World, game: &Path) -> Result<PathBuf, Box<dyn Error>> {
    let folder = game.join("recordings");
    std::fs::create_dir_all(&folder)?;
    let path = folder
        .join(format!("{}.gasrec", SystemTime::now().duration_since(UNIX_EPOCH)?.as_millis()));
    world.recording().ok_or("nothing is being recorded")?.write(&path)?;
    Ok(path)
}
