use abilities_death::Mortal;
use gas_core::{Command, EffectSpec, Time, World};
use gas_scenario::{Change, Difference, Mismatch, Record, Recording, Replay, ReplayError};

use crate::{game, recorded_duel, seconds, spawn};

fn difference(recording: &Recording, edits: &[(&str, &str)]) -> Option<Difference> {
    match Replay::new(game(edits), recording).unwrap().finish() {
        Ok(_) => None,
        Err(ReplayError::Differs(difference)) => Some(*difference),
        Err(error) => panic!("{error}"),
    }
}

const HOTTER: (&str, &str) = (r#"Add("Damage", 5)"#, r#"Add("Damage", 6)"#);

#[test]
fn content_that_the_match_does_not_use_may_change() {
    let edits = [
        (
            r#""Unused": (duration: 1)"#,
            r#""Aaa": (duration: 9, grants_tags: ["Aaa.B"], modifiers: [Add("MaxHealth", "param.aaa")])"#,
        ),
        ("abilities: {", r#"tags: ["Aaa.B"], abilities: { "Aim": (class: Script([Wait(1)])),"#),
        ("archetypes: {", r#"archetypes: { "Archer": (),"#),
    ];
    assert_eq!(difference(&recorded_duel(), &edits), None);
}

#[test]
fn a_difference_has_both_events_its_time_its_past_and_the_changed_definitions() {
    let found = difference(&recorded_duel(), &[HOTTER, ("Unused", "Spare")]).unwrap();
    let told = found.to_string();
    assert_eq!(found.at, Time::START + seconds(1.5), "{told}");
    assert!(told.contains("expected: ann is hit by bob for 5 at 1.5 s\n"), "{told}");
    assert!(told.contains("  actual: ann is hit by bob for 6 at 1.5 s\n"), "{told}");
    assert!(told.contains(r#"> Activate(who: "bob", ability: "Ignite", target: "ann")"#), "{told}");
    let changes = [
        (Change::Changed, "effect Burn"),
        (Change::Removed, "effect Unused"),
        (Change::Added, "effect Spare"),
    ];
    assert_eq!(found.changes, changes.map(|(change, name)| (change, name.to_owned())));
}

#[test]
fn a_missing_and_an_extra_event_are_differences() {
    let text = recorded_duel().to_ron().unwrap();
    let last = text.lines().rfind(|it| it.starts_with("    Event")).unwrap().to_owned() + "\n";
    let with = |lines: &str| {
        difference(&Recording::from_bytes(text.replace(&last, lines)).unwrap(), &[])
            .unwrap()
            .mismatch
    };
    assert!(matches!(with(""), Mismatch::Event { expected: None, actual: Some(_) }));
    assert!(matches!(with(&last.repeat(2)), Mismatch::Event { expected: Some(_), actual: None }));
}

#[test]
fn a_change_that_makes_no_event_is_caught_by_a_digest() {
    let found = difference(&recorded_duel(), &[("cooldown: 2", "cooldown: 200")]).unwrap();
    assert_eq!(
        (found.mismatch, found.changes),
        (Mismatch::State, vec![(Change::Changed, "ability Ignite".to_owned())])
    );
}

#[test]
fn a_command_on_removed_content_is_named() {
    let found = difference(&recorded_duel(), &[("Armour", "Plate")]).unwrap();
    assert!(
        found.lost[0].contains("can no longer be given") && found.lost[0].contains("Armour"),
        "{found}"
    );
}

#[test]
fn an_updated_recording_holds_the_new_result() {
    let old = recorded_duel();
    let new = old.updated(&game(&[HOTTER])).unwrap();
    assert_eq!(difference(&new, &[HOTTER]), None);
    assert!(difference(&new, &[]).is_some());
    assert_eq!(new.updated(&game(&[])).unwrap(), old);
}

#[test]
fn seeking_goes_both_ways_and_into_the_middle_of_a_wait() {
    let (library, recording) = (game(&[]), recorded_duel());
    let mut replay = Replay::new(library.clone(), &recording).unwrap();
    assert!(matches!(replay.step().unwrap(), Some(Command::Spawn(_))));
    let ann = replay.world().events()[0].actor;
    for (time, health, downed) in [
        (2.0, 95.0, false),
        (2.5, 90.0, false),
        (17.0, 30.0, false),
        (5.0, 0.0, true),
        (0.0, 100.0, false),
        (3.7, 85.0, false),
    ] {
        replay.seek(Time::START + seconds(time)).unwrap();
        let actor = replay.world().actor(ann).unwrap();
        let seen = (
            replay.world().now().as_secs(),
            actor.attribute(library.id("Health").unwrap()),
            actor.is_downed(),
        );
        assert_eq!(seen, (time, Some(health), downed));
    }
    assert_eq!(
        replay.finish().unwrap(),
        Replay::new(library, &recording).unwrap().finish().unwrap()
    );
}

#[test]
fn a_recording_from_mid_match_goes_on_from_its_state() {
    let mut world = World::new(game(&[]), 1);
    let ann = spawn(&mut world, "ann");
    world.apply_effect(ann, &EffectSpec::new(world.library().id("Burn").unwrap())).unwrap();
    world.advance(seconds(1.5));
    world.record();
    world.advance(seconds(10.0));
    let recording = world.recording().unwrap();
    assert_eq!(difference(&recording, &[]), None);
    assert_eq!(difference(&recording, &[HOTTER]).unwrap().at, Time::START + seconds(2.0));
}

#[test]
fn a_step_of_centuries_on_content_that_now_never_rests_ends_in_a_difference() {
    let mut world = World::new(game(&[]), 1);
    world.record();
    let ann = spawn(&mut world, "ann");
    world.apply_effect(ann, &EffectSpec::new(world.library().id("Unused").unwrap())).unwrap();
    world.advance(seconds(1e10));
    let recording = world.recording().unwrap();
    assert_eq!(difference(&recording, &[]), None);
    let restless = r#"(duration: Infinite, period: 1, modifiers: [Add("MaxHealth", 1)])"#;
    assert!(difference(&recording, &[("(duration: 1)", restless)]).is_some());
}
