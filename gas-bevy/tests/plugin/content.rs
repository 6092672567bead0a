use std::fs;

use bevy_app::prelude::*;
use bevy_asset::{AssetPlugin, AssetServer};
use bevy_transform::prelude::*;
use gas_bevy::{ContentEvent, Gas, GasPlugin};
use tempfile::TempDir;

use crate::{Game, loader};

const RUNNERS: &str = r#"(archetypes: {
    "Runner": (attribute_sets: ["Legs"], effects: ["Haste"]),
    "Walker": (attribute_sets: ["Legs"]),
})"#;

fn haste(percent: &str) -> String {
    let legs = r#"attribute_sets: { "Legs": { "Speed": (base: 10) } }"#;
    let haste = format!(r#"(duration: Infinite, modifiers: [Percent("Speed", {percent})])"#);
    format!("(\n{legs},\neffects: {{ \"Haste\": {haste} }})")
}

fn start(files: &[(&str, &[u8])]) -> (Game, TempDir) {
    let assets = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = assets.path().join("content").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    let mut app = App::new();
    let file_path = assets.path().to_str().unwrap().into();
    app.add_plugins((
        TaskPoolPlugin::default(),
        AssetPlugin { file_path, watch_for_changes_override: Some(true), ..Default::default() },
    ));
    (Game::new(app, GasPlugin::new(loader()).content("content")), assets)
}

fn start_runners() -> (Game, TempDir) {
    let (mut game, assets) =
        start(&[("haste.ron", haste("50").as_bytes()), ("runners.ron", RUNNERS.as_bytes())]);
    assert!(matches!(next(&mut game), ContentEvent::Loaded));
    (game, assets)
}

/// Files are read on other threads.
fn next(game: &mut Game) -> ContentEvent {
    for _ in 0..60_000 {
        match &game.heard::<ContentEvent>()[..] {
            [] => std::thread::sleep(std::time::Duration::from_millis(1)),
            [outcome] => return outcome.clone(),
            several => panic!("one change was reported as {several:?}"),
        }
        game.tick(1);
    }
    panic!("the content never came");
}

/// Does what Bevy's file watcher does on a save.
fn save(game: &mut Game, assets: &TempDir, name: &str, text: &str) -> ContentEvent {
    fs::write(assets.path().join("content").join(name), text).unwrap();
    game.ecs().resource::<AssetServer>().reload(format!("content/{name}"));
    next(game)
}

fn mistakes(outcome: ContentEvent) -> String {
    match outcome {
        ContentEvent::Rejected(mistakes) => mistakes.to_string(),
        other => panic!("the content was taken: {other:?}"),
    }
}

#[test]
fn a_folder_loads_as_people_save_it() {
    let utf16: Vec<u8> =
        format!("\u{feff}{RUNNERS}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (mut game, _assets) = start(&[
        ("deep/haste.v2.ron", haste("50").replace('\n', "\r\n").as_bytes()),
        ("RUNNERS.RON", &utf16),
        ("notes.txt", b"not content"),
        ("README", b"not content"),
        ("runners.ron~", b"an editor's backup"),
        (".#runners.ron", b"an editor's lock"),
    ]);
    let outcome = next(&mut game);
    assert!(matches!(outcome, ContentEvent::Loaded), "{outcome:?}");
    let runner = game.spawn("Runner", Transform::IDENTITY);
    assert_eq!(game.attribute(runner, "Speed"), 15.0);
}

#[test]
fn an_edit_changes_the_running_world() {
    let (mut game, assets) = start_runners();
    let runner = game.spawn("Runner", Transform::IDENTITY);
    assert!(matches!(
        save(&mut game, &assets, "haste.ron", &haste("100")),
        ContentEvent::Reloaded(_)
    ));
    assert_eq!(game.attribute(runner, "Speed"), 20.0);
}

#[test]
fn a_mistake_is_reported_with_its_place_and_the_world_goes_on() {
    let (mut game, assets) = start_runners();
    let runner = game.spawn("Runner", Transform::IDENTITY);
    let text = mistakes(save(&mut game, &assets, "haste.ron", &haste(r#""self.Sped""#)));
    assert!(text.contains("content/haste.ron:3:") && text.contains("did you mean"), "{text}");
    assert_eq!(game.attribute(runner, "Speed"), 15.0);
    assert!(matches!(
        save(&mut game, &assets, "haste.ron", &haste("50")),
        ContentEvent::Reloaded(_)
    ));
}

#[test]
fn a_game_that_starts_with_a_mistake_begins_when_it_is_fixed() {
    let (mut game, assets) = start(&[("haste.ron", b"(tags: [\"Caf\xe9\"])")]);
    assert!(mistakes(next(&mut game)).contains("not valid UTF-8"));
    assert!(!game.ecs().contains_resource::<Gas>());
    assert!(matches!(save(&mut game, &assets, "haste.ron", &haste("50")), ContentEvent::Loaded));
}

#[test]
fn an_actor_whose_archetype_is_deleted_takes_its_entity_along() {
    let (mut game, assets) = start_runners();
    let [runner, walker] = ["Runner", "Walker"].map(|it| game.spawn(it, Transform::IDENTITY));
    save(
        &mut game,
        &assets,
        "runners.ron",
        r#"(archetypes: { "Walker": (attribute_sets: ["Legs"]) })"#,
    );
    game.tick(1);
    assert!(game.ecs().get_entity(runner).is_err());
    assert_eq!(game.attribute(walker, "Speed"), 10.0);
}

#[test]
fn a_folder_that_is_missing_or_has_no_content_is_named() {
    assert!(mistakes(next(&mut start(&[]).0)).contains("cannot read content"));
    let (mut game, _assets) = start(&[("notes.txt", b"")]);
    assert!(mistakes(next(&mut game)).contains("no .ron files in content"));
}

#[test]
fn a_folder_without_an_asset_server_is_a_reported_mistake() {
    let mut game = Game::new(App::new(), GasPlugin::new(loader()).content("content"));
    assert!(mistakes(next(&mut game)).contains("AssetPlugin"));
}

#[test]
fn files_that_come_and_go_are_noticed() {
    let (mut game, assets) = start_runners();
    let extra = assets.path().join("content/extra.ron");
    fs::write(assets.path().join("draft"), r#"(archetypes: { "Crawler": () })"#).unwrap();
    fs::rename(assets.path().join("draft"), &extra).unwrap();
    let knows_crawlers = |game: &mut Game| {
        assert!(matches!(next(game), ContentEvent::Reloaded(_)));
        game.gas().library().id::<gas_core::ArchetypeId>("Crawler").is_ok()
    };
    assert!(knows_crawlers(&mut game));
    fs::remove_file(extra).unwrap();
    assert!(!knows_crawlers(&mut game));
}
