use std::sync::Arc;

use gas_core::{ActorId, Choices, Command, Duration, Library, Pose, Source, Time, Vec3, World};
use gas_scenario::{Record, Recording, RecordingError, Replay, ReplayError, Totals};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{data, duel, game, loader, recorded_duel, seconds, spawn};

fn replayed(library: &Arc<Library>, recording: &Recording) -> (Totals, World) {
    let mut replay = Replay::new(library.clone(), recording).unwrap();
    (replay.finish().unwrap_or_else(|why| panic!("{why}")), replay.world().clone())
}

/// Both forms lead to the state that `world` is in.
fn assert_leads_to(world: &World, recording: &Recording) {
    let text = recording.to_ron().unwrap();
    for bytes in [recording.as_bytes(), text.as_bytes()] {
        let read = Recording::from_bytes(bytes).unwrap();
        assert!(read.is_whole());
        assert_eq!(replayed(world.library(), &read).1.view().digest(), world.view().digest());
    }
}

struct Drawn(std::vec::IntoIter<u32>, Vec<ActorId>);

impl Choices for Drawn {
    fn below(&mut self, count: u32) -> u32 {
        self.0.next().unwrap_or(0) % count
    }

    fn actor(&mut self) -> ActorId {
        let index = self.below(self.1.len() as u32 + 1);
        self.1.get(index as usize).copied().unwrap_or_default()
    }

    fn number(&mut self) -> f64 {
        [1.0, 0.1, -0.0, 150.0, 1e300, -2.5, f64::NAN, f64::INFINITY, 1.0 / 3.0]
            [self.below(9) as usize]
    }

    fn duration(&mut self) -> Duration {
        Duration::from_units(self.below(u32::MAX).into())
    }
}

const COMMANDS: &str = "Advance Advance Advance Spawn Spawn Spawn Despawn Move SetTeam SetControl Apply Apply \
    Remove RemoveTagged Adjust SetBase AddTag RemoveTag Send Grant Revoke GrantSet RevokeSet GrantToAll \
    RevokeFromAll Activate ActivateTagged Cancel Cooldown SetVar Press Release Answer PlayMontage StopMontage \
    BeginBatch EndBatch Listen";

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), max_shrink_iters: 0, failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_commands_replay_from_any_instant(draws in prop::collection::vec(any::<u32>(), 4000), start in 0..150) {
        let library = loader().path(data("coop")).load().unwrap();
        let names: Vec<_> = COMMANDS.split(' ').chain(library.module_commands()).collect();
        let (mut world, mut drawn) = (World::new(library.clone(), 7), Drawn(draws.into_iter(), Vec::new()));
        for count in 0..300 {
            if count == start {
                world.record();
            }
            drawn.1 = world.view().actors().map(|it| it.id()).collect();
            let name = names[drawn.below(names.len() as u32) as usize];
            if let Some(command) = library.invent_command(name, &mut drawn) {
                let _ = world.execute(&command);
            }
        }
        world.advance(seconds(1.0));
        assert_leads_to(&world, &world.recording().unwrap());
    }
}

#[test]
fn the_text_is_ron_by_names_with_a_line_for_each_entry() {
    let text = recorded_duel().to_ron().unwrap();
    Source::new("duel.ron", &text).parse().unwrap();
    assert!(
        text.contains("\nDo(Interact(who: \"#2\", target: \"#1\", option: \"Revive\")),\n"),
        "{text}"
    );
    assert!(text.contains("\nDo(Advance(12)),\n"));
    assert_eq!(Recording::from_bytes(text.clone()).unwrap().to_ron().unwrap(), text);
}

#[test]
fn a_streamed_file_is_what_memory_would_hold() {
    let folder = tempfile::tempdir().unwrap();
    let expected = recorded_duel();
    for (name, bytes) in
        [("a.ron", expected.to_ron().unwrap().as_bytes()), ("a.gasrec", expected.as_bytes())]
    {
        let mut world = World::new(game(&[]), 1);
        world.record_to(folder.path().join(name)).unwrap();
        duel(&mut world);
        world.stop_recording().unwrap();
        assert!(std::fs::read(folder.path().join(name)).unwrap() == bytes, "{name}");
    }
}

#[test]
fn a_panic_leaves_a_whole_file() {
    let folder = tempfile::tempdir().unwrap();
    let (file, library) = (folder.path().join("crash.gasrec"), game(&[]));
    let (path, mut world) = (file.clone(), World::new(library.clone(), 1));
    let game = std::thread::spawn(move || {
        world.record_to(path).unwrap();
        duel(&mut world);
        panic!("the game has a bug");
    });
    assert!(game.join().is_err());
    assert_eq!(replayed(&library, &Recording::read(file).unwrap()).1.now().as_secs(), 18.0);
}

#[test]
fn a_slow_game_reaches_its_file_without_being_stopped() {
    let folder = tempfile::tempdir().unwrap();
    let (file, mut world) = (folder.path().join("turns.ron"), World::new(game(&[]), 1));
    world.record_to(&file).unwrap();
    spawn(&mut world, "ann");
    let written = (0..300).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        world.advance(Duration::ZERO);
        std::fs::read_to_string(&file).unwrap().contains("name: \"ann\"")
    });
    assert!(written);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_reported_and_the_game_goes_on() {
    let mut world = World::new(game(&[]), 1);
    world.record_to("/dev/full").unwrap();
    duel(&mut world);
    assert_eq!(world.stop_recording().unwrap_err().kind(), std::io::ErrorKind::StorageFull);
}

#[test]
fn a_file_cut_anywhere_replays_up_to_there() {
    let (library, recording) = (game(&[]), recorded_duel());
    let text = recording.to_ron().unwrap();
    let all = replayed(&library, &recording).0;
    for (bytes, stride) in [(recording.as_bytes(), 7), (text.trim_end().as_bytes(), 31)] {
        let mut reached = None;
        for length in (0..bytes.len()).step_by(stride).chain([bytes.len() - 1]) {
            let played = Recording::from_bytes(&bytes[..length]).and_then(|cut| {
                assert!(!cut.is_whole());
                let totals = Replay::new(library.clone(), &cut)?.finish();
                Ok(totals.unwrap_or_else(|why| panic!("cut at {length}: {why}")).events)
            });
            assert!(played.as_ref().ok() >= reached.as_ref(), "cut at {length}: {played:?}");
            reached = played.ok();
        }
        assert_eq!(reached, Some(all.events));
    }
}

#[test]
fn zeros_left_by_a_power_cut_count_as_its_end() {
    let recording = recorded_duel();
    let whole = recording.as_bytes();
    let cut = Recording::from_bytes([&whole[..whole.len() - 200], &[0; 4096]].concat()).unwrap();
    assert!(replayed(&game(&[]), &cut).0.commands >= 6);
}

#[test]
fn a_flipped_bit_is_damage_and_never_a_difference() {
    let (library, recording) = (game(&[]), recorded_duel());
    for at in (0..recording.as_bytes().len() - 8).step_by(3) {
        let mut bytes = recording.as_bytes().to_vec();
        bytes[at] ^= 1 << (at % 8);
        let outcome = Recording::from_bytes(bytes)
            .map_err(ReplayError::from)
            .and_then(|it| Replay::new(library.clone(), &it)?.finish());
        assert!(matches!(outcome, Err(ReplayError::Recording(_))), "byte {at}: {outcome:?}");
    }
}

#[test]
fn other_and_newer_files_are_refused_in_words() {
    let text = recorded_duel().to_ron().unwrap();
    let error = |text: &str| Recording::from_bytes(text).unwrap_err().to_string();
    assert_eq!(error(crate::GAME), "this is not a recording");
    assert!(error(&text.replacen("format: 1", "format: 2", 1)).contains("in format 2"));
    let line = 1 + text.lines().position(|it| it == "Do(Advance(12)),").unwrap();
    for mistake in ["Do(Advance(12),", "Wait(12),", "Do(Advance(\"12)),", "Do(Advance(1 2)),"] {
        let told = error(&text.replace("Do(Advance(12)),", mistake));
        assert!(told.contains(&format!("at line {line}:")), "{mistake}: {told}");
    }
    assert!(matches!(Recording::read("no/such/file"), Err(RecordingError::Io(_))));
}

#[test]
fn text_as_editors_save_it_is_the_same_recording() {
    let text = recorded_duel().to_ron().unwrap();
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let commented = format!(
        "// A bug :(\n{}",
        text.replace("Do(Advance(12)),", "/* wait */ Do(\n  Advance(12.0) // \"(\n),")
    );
    for saved in [
        text.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{text}").into_bytes(),
        utf16,
        commented.into_bytes(),
    ] {
        assert_eq!(Recording::from_bytes(saved).unwrap().to_ron().unwrap(), text);
    }
}

#[test]
fn the_ring_keeps_the_last_minute_and_little_more() {
    let mut world = World::new(game(&[]), 1);
    world.record_last(seconds(60.0));
    let [ann, _] = duel(&mut world);
    for second in 0..600 {
        let position = Vec3::new(f64::from(second) / 10.0, 0.0, 0.5);
        world.set_pose(ann, Pose { position, ..Pose::default() }).unwrap();
        world.advance(seconds(1.0));
        if second > 60 && second % 37 == 0 {
            let recording = world.recording().unwrap();
            let kept = world.now()
                - Replay::new(world.library().clone(), &recording).unwrap().world().now();
            assert!((seconds(60.0)..=seconds(80.0)).contains(&kept), "{kept}");
            assert_leads_to(&world, &recording);
        }
    }
}

#[test]
fn a_rollback_is_recorded_too() {
    let mut world = World::new(game(&[]), 1);
    world.record();
    spawn(&mut world, "cat");
    let earlier = world.clone();
    duel(&mut world);
    world.clone_from(&earlier);
    world.advance(seconds(2.0));
    assert_eq!(world.now(), Time::START + seconds(2.0));
    assert_leads_to(&world, &world.recording().unwrap());
}

#[test]
fn recording_begun_in_a_batch_starts_at_its_end() {
    let mut world = World::new(game(&[]), 1);
    world.execute(&Command::BeginBatch).unwrap();
    world.record();
    duel(&mut world);
    assert_leads_to(&world, &world.recording().unwrap());
}
