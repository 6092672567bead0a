//! Committed recordings.

use std::path::PathBuf;

use gas_core::Time;
use gas_scenario::{Recording, Replay, assert_replays};

use crate::{data, game, loader, seconds};

/// After an intended change of behaviour, `data/coop/recordings/regenerate` records them again.
#[test]
fn the_death_flows_replay_as_recorded() {
    let files = std::fs::read_dir(data("coop/recordings")).unwrap().map(|it| it.unwrap().path());
    let files: Vec<_> = files.filter(|it| it.extension().is_some()).collect();
    assert!(files.len() >= 2);
    files.iter().for_each(|file| assert_replays(&loader().path(data("coop")), file));
}

/// These files are never written again. Only their commands count, as behaviour may be fixed.
#[test]
fn the_first_format_still_opens() {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/matches/fixtures");
    let [text, binary] =
        ["format-1.ron", "format-1.gasrec"].map(|it| Recording::read(folder.join(it)).unwrap());
    assert_eq!(text.to_ron().unwrap(), binary.to_ron().unwrap());

    let library = game(&[]);
    let updated = binary.updated(&library).unwrap();
    let mut replay = Replay::new(library.clone(), &updated).unwrap();
    replay.finish().unwrap();
    let ann = replay.world().view().actors().find(|it| it.name() == Some("ann")).unwrap();
    assert_eq!(replay.world().now(), Time::START + seconds(18.0));
    assert_eq!((ann.attribute(library.id("Health").unwrap()), ann.position().x), (Some(30.0), 0.1));
}
