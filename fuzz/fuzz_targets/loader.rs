//! Any bytes as a content file. What loads is played, and what does not is printed.
#![no_main]

#[path = "../../gas-core/tests/loading/play.rs"]
mod play;

use gas_core::{Loader, Source};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let source = match Source::decode("fuzz.ron", bytes) {
        Ok(source) => source,
        Err(error) => return drop(error.to_string()),
    };
    let checked = Loader::new().source(source).check(&[]);
    for found in checked.diagnostics.iter().take(3) {
        drop((found.location(), found.to_string()));
    }
    match checked.library {
        Some(library) => drop(play::play_everything(&library)),
        None => assert!(checked.diagnostics.errors().next().is_some()),
    }
});
