//! Any bytes as a recording, in either form. What is read is replayed, converted and updated.
#![no_main]

use std::sync::{Arc, LazyLock};

use gas_core::{Library, Loader};
use gas_scenario::{Recording, Replay};

static LIBRARY: LazyLock<Arc<Library>> = LazyLock::new(|| {
    let content = include_str!("../../tests/tests/matches/fixtures/game.ron");
    Loader::new().module(abilities_death::register).text("game.ron", content).load().unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Without its last byte a file counts as cut short, and has no checksum to stop an edit.
    let cut = || Recording::from_bytes(&bytes[..bytes.len().saturating_sub(1)]);
    let Ok(recording) = Recording::from_bytes(bytes).or_else(|_| cut()) else { return };
    drop(recording.to_ron());
    if let Ok(mut replay) = Replay::new(LIBRARY.clone(), &recording) {
        drop(replay.finish().map_err(|why| why.to_string()));
    }
    drop(recording.updated(&LIBRARY));
});
