//! Handles go stale, and never come to name something else.

use gas_core::{
    Activate, ActorId, Adjustment, ApplyError, Command, CommandError, EffectSpec, GameplayEvent,
    Loader, PartyId, Reason, Spawn, StaleActor, TagSet, World,
};

use crate::game::{Game, ability, id, spec};

#[test]
fn every_command_refuses_a_stale_actor() {
    let Game { mut world, ann, bob } = Game::new();
    world.despawn(bob).unwrap();
    let successor = world.spawn(Spawn::new(id("Mage"))).unwrap();
    assert_ne!(successor, bob);
    world.take_events();
    for gone in [bob, ActorId::default()] {
        let stale = StaleActor(gone);
        assert_eq!(world.actor(gone).unwrap_err(), stale);
        assert_eq!(world.apply_effect(gone, &spec("Boots")), Err(stale.into()));
        assert_eq!(world.apply_effect(ann, &spec("Boots").from(gone)), Err(stale.into()));
        let refusals = [
            world.activate(gone, ability("Dash")),
            world.activate(ann, Activate::new(id("Dash")).at(gone)),
        ];
        assert_eq!(refusals, [(); 2].map(|()| Err(Reason::Stale(stale).into())));
        let outcomes = [
            world.despawn(gone),
            world.add_tag(gone, id("State")),
            world.remove_tag(gone, id("State")),
            world.grant(gone, id("Dash")),
            world.revoke(gone, id("Dash")),
            world.cancel(gone, id("Dash")),
            world.send(gone, GameplayEvent::new(id("Event.Ping"))),
            world.press(gone, id("Input.Fire"), None).map(drop),
            world.release(gone, id("Input.Fire")),
        ];
        assert_eq!(outcomes, [(); 9].map(|()| Err(stale.into())));
    }
    assert_eq!(world.events(), []);
}

#[test]
fn an_ended_effects_handle_does_not_reach_the_next_one() {
    let mut game = Game::new();
    let old = game.give("Stun");
    game.wait(1.0);
    let new = game.give("Stun");
    assert_eq!(game.world.remove_effect(old), Err(CommandError::NoSuchEffect));
    assert_eq!(game.world.adjust_effect(old, Adjustment::Pause), Err(CommandError::NoSuchEffect));
    assert!(!game.world.view().effect(new).unwrap().is_paused());
}

#[test]
fn a_captured_spec_keeps_its_snapshot_and_outlives_its_source() {
    let mut game = Game::new();
    let spark = spec("Spark").from(game.ann).with(id("share"), 1.0);
    let captured = game.world.view().capture(spark).unwrap();
    game.give("Empower");
    game.world.despawn(game.ann).unwrap();
    game.world.apply_effect(game.bob, &captured).unwrap();
    assert_eq!(game.world.actor(game.bob).unwrap().attribute(id("Heat")), Some(10.0));
}

#[test]
fn a_despawned_actors_place_is_freed_once_nothing_reads_it() {
    let content = r#"(
        attribute_sets: { "Stats": { "X": (base: 1) } },
        effects: {
            "Curse": (duration: 1, on_expire: [Apply(effect: "Blast")]),
            "Blast": (modifiers: [Add("X", "source.X")]),
        },
        archetypes: { "Imp": (attribute_sets: ["Stats"]) },
    )"#;
    let library = Loader::new().text("imps.ron", content).load().unwrap();
    let imp = Spawn::new(library.id("Imp").unwrap());
    let mut world = gas_core::World::new(library.clone(), 1);
    let victim = world.spawn(imp.clone()).unwrap();
    for round in 0..10 {
        let source = world.spawn(imp.clone()).unwrap();
        assert_eq!(
            source.to_string(),
            if round == 0 { "#2".into() } else { format!("#2.{round}") }
        );
        world
            .apply_effect(victim, &EffectSpec::new(library.id("Curse").unwrap()).from(source))
            .unwrap();
        world.despawn(source).unwrap();
        world.advance(gas_core::Duration::SECOND);
    }
    assert_eq!(world.actor(victim).unwrap().attribute(library.id("X").unwrap()), Some(11.0));
}

#[test]
fn an_id_from_another_library_is_refused() {
    let Game { world, .. } = Game::new();
    let small = Loader::new().text("small.ron", r#"(archetypes: { "Imp": () })"#).load().unwrap();
    let mut other = gas_core::World::new(small.clone(), 1);
    let imp = other.spawn(Spawn::new(small.id("Imp").unwrap())).unwrap();
    assert_ne!(world.library().fingerprint(), small.fingerprint());
    assert_eq!(other.apply_effect(imp, &spec("Boots")), Err(ApplyError::UnknownId));
    assert_eq!(other.grant(imp, id("Dash")), Err(CommandError::UnknownId));
    assert_eq!(other.add_tag(imp, id("State")), Err(CommandError::UnknownId));
    assert_eq!(other.activate(imp, ability("Dash")), Err(Reason::NotGranted.into()));
}

#[test]
fn a_party_lists_its_members_as_they_come_and_go() {
    let Game { mut world, ann, bob } = Game::new();
    let members = |world: &World, party| {
        Vec::from_iter(world.view().party_members(PartyId(party)).map(|it| it.id()))
    };
    let join = |world: &mut World, who, party: Option<u64>| {
        world
            .execute(&Command::SetTeam { who, team: TagSet::new(), party: party.map(PartyId) })
            .unwrap()
    };
    let cat = world.spawn(Spawn::new(id("Mage")).party(PartyId(1))).unwrap();
    join(&mut world, bob, Some(1));
    join(&mut world, ann, Some(2));
    assert_eq!([1, 2, 3].map(|it| members(&world, it)), [vec![bob, cat], vec![ann], vec![]]);

    let mut earlier = world.clone();
    join(&mut world, ann, Some(1));
    join(&mut world, bob, None);
    world.despawn(cat).unwrap();
    let loaded = World::load(world.library().clone(), &world.view().save()).unwrap().0;
    earlier.clone_from(&world);
    for world in [world, loaded, earlier] {
        assert_eq!([1, 2].map(|it| members(&world, it)), [vec![ann], vec![]]);
    }
}
