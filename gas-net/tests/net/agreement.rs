//! Every machine ends up with the server's world, and hears of each thing once.

use std::collections::BTreeMap;

use abilities_death::DeathEvent;
use gas_core::{ActorId, Command, CuePhase, Event, EventKind, Spawn, Vec3};
use gas_net::{Link, Server, Simulation};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{LIBRARY, apply, id, press, seated, secs, world};

#[derive(Clone, Copy, Debug)]
enum Move {
    Press(&'static str),
    Release,
    Apply(&'static str),
    Revive,
    Wait(f64),
}

fn moves() -> impl Strategy<Value = Vec<(usize, Move)>> {
    let one = prop_oneof![
        prop::sample::select(&["Input.Dash", "Input.Rifle"][..]).prop_map(Move::Press),
        Just(Move::Release),
        prop::sample::select(&["Damage", "Stun", "Spark"][..]).prop_map(Move::Apply),
        Just(Move::Revive),
        (0.0..1.0).prop_map(Move::Wait),
    ];
    prop::collection::vec((0..3usize, one), 0..40)
}

/// Cues and death transitions, by actor.
#[derive(Debug, Default, PartialEq)]
struct Heard(BTreeMap<ActorId, Vec<EventKind>>);

impl Heard {
    fn note(&mut self, event: Event) {
        if matches!(event.kind, EventKind::Cue(..))
            || event.module::<DeathEvent>(&LIBRARY).is_some()
        {
            self.0.entry(event.actor).or_default().push(event.kind);
        }
    }

    fn of(&self, actor: ActorId, wanted: impl Fn(&EventKind) -> bool) -> Vec<&EventKind> {
        self.0.get(&actor).into_iter().flatten().filter(|kind| wanted(kind)).collect()
    }
}

#[test]
fn over_a_bad_link_every_client_ends_up_with_the_servers_view_and_has_heard_each_thing_once() {
    let config = ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    proptest!(config, |(moves in moves(), latency_ms in 0..=300u32, loss in 0.0..=0.3, seed in 0..1000u64)| {
        let link = Link { latency_ms, jitter_ms: latency_ms / 4, loss, duplication: 0.1, reordering: 0.1 };
        let (mut game, players) = seated::<3>("Player", link, seed);
        let release = |who| Command::Release { who, input: id("Input.Rifle") };
        for (player, step) in moves {
            let who = players[player];
            match step {
                Move::Press(input) => _ = game.client_mut(who).unwrap().send(press(who, input)).unwrap(),
                Move::Release => _ = game.client_mut(who).unwrap().send(release(who)).unwrap(),
                Move::Apply(effect) => apply(&mut game, who, effect, 60.0),
                Move::Revive => _ = game.server_mut().world_mut().run(abilities_death::Revive { who, by: None }),
                Move::Wait(seconds) => game.advance(secs(seconds)),
            }
        }
        players.iter().for_each(|&who| _ = game.client_mut(who).unwrap().send(release(who)).unwrap());
        game.advance(secs(8.0));

        let mut truth = Heard::default();
        game.server_mut().world_mut().drain_events(|_, event| truth.note(event));
        for player in players {
            prop_assert_eq!(game.disagreement(player), None);
            let mut heard = Heard::default();
            game.client_mut(player).unwrap().drain_events(|_, event| heard.note(event));
            for actor in players {
                // The own actor's cues may have been guessed wrong, and are then taken back.
                let certain = |kind: &EventKind| actor != player || matches!(kind, EventKind::Module(_));
                prop_assert_eq!(heard.of(actor, certain), truth.of(actor, certain));
            }
            let mut showing = Vec::new();
            for kind in heard.of(player, |_| true) {
                match *kind {
                    EventKind::Cue(_, CuePhase::WhileActive(serial)) => showing.push(serial),
                    EventKind::Cue(_, CuePhase::Removed(serial)) => _ = showing.remove(showing.iter().position(|&it| it == serial).unwrap()),
                    _ => {}
                }
            }
            prop_assert_eq!(showing, []);
        }
    });
}

#[test]
fn with_nothing_to_upset_its_guesses_the_owner_plays_each_cue_once() {
    for seed in 0..5 {
        let (mut game, [ann]) = seated(
            "Player",
            Link { latency_ms: 120, jitter_ms: 30, loss: 0.2, ..Link::default() },
            seed,
        );
        for _ in 0..10 {
            game.client_mut(ann).unwrap().send(press(ann, "Input.Dash")).unwrap();
            game.advance(secs(1.5));
        }
        let mut heard = Heard::default();
        game.client_mut(ann).unwrap().drain_events(|_, event| heard.note(event));
        assert_eq!(heard.of(ann, |_| true).len(), 30, "ten times begun, shown and removed");
    }
}

#[test]
fn an_actor_comes_and_goes_with_its_relevance() {
    let (mut world, [ann]) = world("Player");
    let far = world.spawn(Spawn::new(id("Sturdy")).at(Vec3::new(100.0, 0.0, 0.0))).unwrap();
    let server = Server::new(world)
        .with_relevance(|viewer, near| viewer.world().actors_within(viewer.position(), 10.0, near));
    let mut game = Simulation::new(server, Link::default(), 1);
    game.seat(ann).unwrap();
    apply(&mut game, far, "Buff", 0.0);
    apply(&mut game, far, "Damage", 500.0);
    let mut heard_after_moving_to = |x| {
        game.server_mut()
            .world_mut()
            .execute(&Command::Move { who: far, to: Vec3::new(x, 0.0, 0.0), facing: None })
            .unwrap();
        game.advance(secs(0.5));
        let (client, mut heard) = (game.client_mut(ann).unwrap(), Vec::new());
        client.drain_events(|world, event| {
            heard.extend((event.actor == far).then(|| world.narrate(&event.kind)))
        });
        (client.view().actor(far).is_ok(), heard)
    };

    assert_eq!(heard_after_moving_to(99.0), (false, vec![]));
    let (known, heard) = heard_after_moving_to(5.0);
    assert!(known);
    for wanted in
        ["spawns as Sturdy", "shows the cue GameplayCue.Glow", "gains Status.Death.Downed"]
    {
        assert_eq!(heard.iter().filter(|line| *line == wanted).count(), 1, "{wanted} in {heard:?}");
    }
    let (known, heard) = heard_after_moving_to(50.0);
    assert!(!known && heard.contains(&"stops the cue GameplayCue.Glow".to_owned()), "{heard:?}");
}

#[test]
fn a_world_that_takes_many_packets_reaches_a_late_joiner_over_a_bad_link() {
    let (mut world, [ann]) = world("Player");
    (0..1_000).for_each(|_| _ = world.spawn(Spawn::new(id("Player"))).unwrap());
    let mut game = Simulation::new(
        Server::new(world),
        Link { latency_ms: 100, jitter_ms: 30, loss: 0.3, ..Link::default() },
        1,
    );
    game.join(ann).unwrap();
    game.advance(secs(5.0));
    assert_eq!(game.client(ann).unwrap().view().actors().count(), 1_001);
    assert_eq!(game.disagreement(ann), None);
}

#[test]
fn clients_hear_cues_that_the_servers_game_does_not_listen_for() {
    let (mut game, [ann, bob]) = seated("Player", Link::default(), 1);
    game.server_mut().world_mut().listen(gas_core::EventKinds::empty());
    game.server_mut().world_mut().take_events();
    apply(&mut game, bob, "CountShot", 0.0);
    assert_eq!(game.server().world().events(), []);
    game.advance(secs(0.1));
    let mut heard = Heard::default();
    game.client_mut(ann).unwrap().drain_events(|_, event| heard.note(event));
    assert_eq!(heard.of(bob, |_| true).len(), 1);
}

#[test]
fn clients_follow_a_server_that_is_put_back_to_an_earlier_copy() {
    let (mut game, [ann, bob]) = seated("Player", Link::default(), 1);
    let earlier = game.server().world().clone();
    apply(&mut game, bob, "Damage", 30.0);
    game.advance(secs(2.0));
    game.server_mut().world_mut().clone_from(&earlier);
    game.advance(secs(2.0));
    assert_eq!(game.disagreement(ann), None);
}

#[test]
fn input_and_updates_flow_at_once_after_the_server_is_put_back_a_long_way() {
    let link = Link { latency_ms: 50, ..Link::default() };
    let (mut game, [ann]) = seated("Player", link, 1);
    let earlier = game.server().world().clone();
    game.advance(secs(20.0));
    game.client_mut(ann).unwrap().send(press(ann, "Input.Bribe")).unwrap();
    game.advance(secs(1.0));
    game.set_link(Link { loss: 1.0, ..link });
    apply(&mut game, ann, "Buff", 0.0);
    game.advance(secs(0.05));
    game.server_mut().world_mut().clone_from(&earlier);
    game.set_link(link);
    game.advance(secs(1.0));
    game.client_mut(ann).unwrap().send(press(ann, "Input.Dash")).unwrap();
    game.advance(secs(2.0));
    assert_eq!(game.server().world().actor(ann).unwrap().attribute(id("Mana")), Some(99.0));
    assert_eq!(game.disagreement(ann), None);
}

#[test]
fn a_cue_is_heard_whatever_else_happens_before_the_next_update() {
    let cues_heard = |happen: fn(&mut Simulation, ActorId)| {
        let (mut game, [ann, bob]) = seated("Player", Link::default(), 1);
        happen(&mut game, bob);
        game.advance(secs(0.1));
        let mut cues = 0;
        game.client_mut(ann)
            .unwrap()
            .drain_events(|_, event| cues += u32::from(matches!(event.kind, EventKind::Cue(..))));
        cues
    };
    let on_an_actor_that_comes_and_goes = cues_heard(|game, _| {
        let bomb = game.server_mut().world_mut().spawn(Spawn::new(id("Player"))).unwrap();
        apply(game, bomb, "CountShot", 0.0);
        game.server_mut().world_mut().despawn(bomb).unwrap();
    });
    let before_the_same_content_is_reloaded = cues_heard(|game, bob| {
        apply(game, bob, "CountShot", 0.0);
        game.server_mut().world_mut().reload(LIBRARY.clone()).unwrap();
    });
    assert_eq!((on_an_actor_that_comes_and_goes, before_the_same_content_is_reloaded), (1, 1));
}
