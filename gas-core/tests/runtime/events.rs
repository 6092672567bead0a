//! What is reported, in which order, and which parts of an actor are stamped as changed.

use gas_core::{
    Cause, Command, Cue, CueHandlers, CuePhase, EventKind, EventKinds, RequestId, Revision,
    Sections, TargetData, Vec3,
};

use crate::game::{Game, at, id, spec};

#[test]
fn an_activation_is_reported_once_at_each_stage_with_the_reason_for_its_end() {
    let mut game = Game::new();
    let mut story = |play: fn(&mut Game)| {
        play(&mut game);
        game.told(EventKinds::ABILITIES)
    };
    assert_eq!(
        story(|it| it.cast("Dash")),
        ["ann activates Dash", "ann commits Dash", "ann ends Dash"]
    );
    story(|it| it.cast("Slow"));
    assert_eq!(
        story(|it| it.world.cancel(it.ann, id("Slow")).unwrap()),
        ["ann ends Slow: cancelled"]
    );
    story(|it| ["Slow", "Guard"].into_iter().for_each(|name| it.cast(name)));
    assert_eq!(
        story(|it| it.world.revoke(it.ann, id("Guard")).unwrap()),
        ["ann ends Guard: revoked"]
    );
    assert_eq!(story(|it| it.world.despawn(it.ann).unwrap()), ["#1 ends Slow: despawned"]);
}

#[test]
fn an_application_is_reported_in_the_order_of_its_parts() {
    let mut game = Game::new();
    let burn = game.give("Burn");
    game.world.remove_effect(burn).unwrap();
    assert_eq!(
        game.told(EventKinds::all()),
        [
            "ann gets Burn from bob",
            "ann gains State.Burning",
            "ann gains State",
            "ann starts the cue Cue.Burn.Big",
            "ann shows the cue Cue.Burn.Big",
            "ann loses Burn: removed",
            "ann loses State.Burning",
            "ann loses State",
            "ann stops the cue Cue.Burn.Big",
        ]
    );
}

#[test]
fn a_change_names_its_old_value_its_new_value_and_its_cause() {
    let mut game = Game::new();
    game.give("Chill");
    game.wait(10.0);
    let (ann, attribute, instigator) = (game.ann, id("Speed"), Some(game.bob));
    let cause = Cause::Effect { holder: ann, effect: id("Chill") };
    let changes =
        game.world.take_events().into_iter().filter(|it| it.kind.group() == EventKinds::ATTRIBUTES);
    assert_eq!(
        changes.map(|it| (it.at, it.cause, it.kind)).collect::<Vec<_>>(),
        [(0.0, 20.0, 16.0), (4.0, 16.0, 20.0)].map(|(time, old, new)| {
            (at(time), cause, EventKind::AttributeChanged { attribute, old, new, instigator })
        })
    );
}

#[test]
fn a_batch_reports_each_attribute_once_with_its_own_cause() {
    let mut game = Game::new();
    let ann = game.ann;
    game.world.batch(|world| {
        for effect in ["Boots", "Boots", "Empower"] {
            world.apply_effect(ann, &spec(effect)).unwrap();
        }
    });
    let changes = game.world.events().iter().filter(|it| it.kind.group() == EventKinds::ATTRIBUTES);
    assert_eq!(
        changes.map(|it| it.cause).collect::<Vec<_>>(),
        ["Empower", "Boots"].map(|name| Cause::Effect { holder: ann, effect: id(name) })
    );
    assert_eq!(
        game.told(EventKinds::ATTRIBUTES),
        ["ann has Power 10 → 20", "ann has Speed 20 → 40"]
    );
}

#[test]
fn a_cue_carries_its_parameters_to_the_most_specific_handler() {
    let mut game = Game::new();
    let position = Vec3::new(1.0, 2.0, 3.0);
    game.world.execute(&Command::Move { who: game.ann, to: position, facing: None }).unwrap();
    let spark = spec("Spark").from(game.bob).at_level(3.0).with(id("share"), 0.5);
    game.world.apply_effect(game.ann, &spark).unwrap();
    let (tag, instigator) = (id("Cue.Hit"), Some(game.bob));
    let cue = Cue { tag, magnitude: 5.0, level: 3.0, stacks: 1, instigator, position };
    assert_eq!(game.world.events().last().unwrap().kind, EventKind::Cue(cue, CuePhase::Executed));

    let mut handlers = CueHandlers::default();
    handlers.insert(id("Cue"), "any");
    handlers.insert(id("Cue.Burn"), "burn");
    let find = |name| handlers.find(game.world.library(), id(name)).copied();
    assert_eq!(["Cue.Hit", "Cue.Burn.Big", "State"].map(find), [Some("any"), Some("burn"), None]);
}

#[test]
fn a_request_is_answered_by_the_number_in_its_event() {
    let mut game = Game::new();
    game.cast("Throw");
    let Some(EventKind::Requested { request, params, .. }) =
        game.world.take_events().pop().map(|it| it.kind)
    else {
        panic!("the request is the last event");
    };
    assert_eq!(params.get(id("speed")), Some(9.0));
    let request = RequestId { actor: game.ann, serial: request };
    game.world.answer(request, TargetData::actor(game.bob)).unwrap();
    game.world.finish_request(request).unwrap();
    assert_eq!(
        game.told(EventKinds::all()),
        ["ann plays the cue Cue.Hit", "ann closes the request Dart", "ann ends Throw"]
    );
    assert!(game.world.answer(request, TargetData::actor(game.bob)).is_err());
}

#[test]
fn only_the_kinds_listened_for_are_reported_and_play_is_the_same() {
    let play = |kinds| {
        let mut game = Game::new();
        game.world.listen(kinds);
        game.give("Pulse");
        game.world.press(game.ann, id("Input.Fire"), None).unwrap();
        game.wait(5.0);
        (game.ann().attributes().collect::<Vec<_>>(), game.world.take_events())
    };
    let (values, all) = play(EventKinds::all());
    for kinds in EventKinds::all().iter().chain([EventKinds::empty()]) {
        let wanted = all.iter().filter(|it| kinds.contains(it.kind.group())).cloned().collect();
        assert_eq!(play(kinds), (values.clone(), wanted), "{kinds:?}");
    }
}

#[test]
fn a_write_stamps_its_sections_and_no_others() {
    let mut game = Game::new();
    let mut stamped = |play: fn(&mut Game)| {
        let before = game.world.checkpoint();
        play(&mut game);
        assert_eq!(game.world.actor(game.bob).unwrap().changed_since(before), Sections::empty());
        game.ann().changed_since(before)
    };
    assert_eq!(
        stamped(|it| {
            it.give("Boots");
        }),
        Sections::EFFECTS | Sections::ATTRIBUTES
    );
    assert_eq!(
        stamped(|it| {
            it.give("Stun");
        }),
        Sections::EFFECTS | Sections::TAGS
    );
    assert!(stamped(|it| it.cast("Dash")).contains(Sections::ABILITIES));
    // A running duration or cooldown writes nothing.
    assert_eq!(stamped(|it| it.wait(0.9)), Sections::empty());
    assert_eq!(stamped(|it| it.wait(0.1)), Sections::EFFECTS | Sections::TAGS);
}

#[test]
fn each_checkpoint_tells_all_that_was_written_after_it() {
    let mut game = Game::new();
    let first = game.world.checkpoint();
    game.give("Boots");
    let second = game.world.checkpoint();
    game.give("Stun");
    let third = game.world.checkpoint();
    game.world
        .execute(&Command::Move { who: game.ann, to: Vec3::new(1.0, 0.0, 0.0), facing: None })
        .unwrap();
    let fourth = game.world.checkpoint();
    let stun = Sections::EFFECTS | Sections::TAGS;
    assert_eq!(
        [Revision::default(), first, second, third, fourth].map(|it| game.ann().changed_since(it)),
        [
            Sections::all(),
            Sections::ATTRIBUTES | stun | Sections::AVATAR,
            stun | Sections::AVATAR,
            Sections::AVATAR,
            Sections::empty()
        ]
    );
}

#[test]
fn cleared_events_do_not_come_back() {
    let mut game = Game::new();
    game.cast("Throw");
    game.give("Burn");
    game.world.clear_events();
    assert_eq!(game.world.events(), []);
    assert_eq!(game.world.clone().events(), []);
    game.cast("Dash");
    assert_eq!(
        game.told(EventKinds::all()),
        ["ann activates Dash", "ann commits Dash", "ann ends Dash"]
    );
}
