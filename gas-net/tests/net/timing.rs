//! Latency changes no rate, and time that passes costs no bytes.

use abilities_death::Mortal;
use gas_core::{Command, Duration, EventKind, View};
use gas_net::Link;

use super::{apply, id, press, seated, secs};

#[test]
fn holding_fire_for_a_minute_gives_the_same_shots_at_any_latency() {
    for latency_ms in [0, 125] {
        let (mut game, [ann]) =
            seated("Player", Link { latency_ms, jitter_ms: latency_ms / 10, ..Link::default() }, 1);
        game.client_mut(ann).unwrap().send(press(ann, "Input.Rifle")).unwrap();
        game.advance(secs(59.95));
        game.client_mut(ann)
            .unwrap()
            .send(Command::Release { who: ann, input: id("Input.Rifle") })
            .unwrap();
        game.advance(secs(1.0));
        assert_eq!(
            game.server().world().actor(ann).unwrap().attribute(id("Shots")),
            Some(600.0),
            "at {latency_ms} ms"
        );
        let mut flashes = 0;
        game.client_mut(ann).unwrap().drain_events(|_, event| {
            flashes += u32::from(matches!(event.kind, EventKind::Cue(..)))
        });
        assert_eq!(flashes, 600, "at {latency_ms} ms");
    }
}

#[test]
fn a_running_bleed_out_and_a_running_buff_add_no_bytes() {
    let bytes_in_ten_seconds = |busy: bool| {
        let (mut game, [ann, bob]) = seated("Sturdy", Link::default(), 1);
        if busy {
            apply(&mut game, ann, "Damage", 100.0);
            apply(&mut game, bob, "Buff", 0.0);
        }
        game.advance(secs(2.0));
        let before = game.traffic().to_clients;
        game.advance(secs(10.0));
        game.traffic().to_clients - before
    };
    assert_eq!(bytes_in_ten_seconds(true), bytes_in_ten_seconds(false));
}

#[test]
fn a_clients_countdown_is_within_a_tick_of_the_servers() {
    for latency_ms in [0, 33, 80, 150] {
        let (mut game, [ann, bob]) =
            seated("Sturdy", Link { latency_ms, jitter_ms: 5, ..Link::default() }, 1);
        game.leave(bob);
        game.join(bob).unwrap();
        apply(&mut game, ann, "Damage", 100.0);
        game.advance(secs(2.0));
        for _ in 0..300 {
            game.advance(Duration::tick(60));
            let left = |world: View<'_>| {
                world.actor(ann).unwrap().bleed_out().unwrap().remaining(world.now()).as_secs()
            };
            for player in [ann, bob] {
                let error =
                    left(game.client(player).unwrap().view()) - left(game.server().world().view());
                assert!(error.abs() <= 1.0 / 60.0, "{error} s at {latency_ms} ms");
            }
        }
    }
}
