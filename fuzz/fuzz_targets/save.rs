//! Any bytes as a save, in either form. What loads is sound, plays on, and saves again.
#![no_main]

use std::sync::{Arc, LazyLock};

use gas_core::plain::Decoder;
use gas_core::{Command, Duration, Library, Loader, Save, World};

static LIBRARY: LazyLock<Arc<Library>> = LazyLock::new(|| {
    let content = include_str!("../../tests/tests/saves/fixtures/game.ron");
    Loader::new().module(abilities_death::register).text("game.ron", content).load().unwrap()
});

fn play(save: &Save) {
    drop(World::new(LIBRARY.clone(), 1).bring(save));
    let Ok((mut world, _)) = World::load(LIBRARY.clone(), save) else { return };
    world.view().audit().unwrap();
    world.advance(Duration::SECOND * 5);
    for who in world.view().actors().map(|it| it.id()).collect::<Vec<_>>() {
        drop(world.execute(&Command::Despawn { who }));
        world.advance(Duration::SECOND);
    }
    drop(world.view().save().to_ron());
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = std::str::from_utf8(bytes).ok().and_then(|it| Save::from_ron(it).ok());
    // An edit breaks the checksum, so the value behind the header is also read without it.
    let unchecked = || {
        let starts = (0..24).filter_map(|header| bytes.get(header..));
        starts.filter_map(|mut rest| Decoder::default().decode(&mut rest).ok()).find_map(|it| Save::from_plain(it).ok())
    };
    text.or_else(|| Save::from_bytes(bytes).ok()).or_else(unchecked).iter().for_each(play);
});
