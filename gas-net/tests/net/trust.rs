//! The server trusts nothing, and tells only what may be known.

use std::sync::{Arc, Mutex};

use abilities_death::ForceRespawn;
use gas_core::{ActorId, Duration, TargetData};
use gas_net::{
    BadPacket, Client, ClientNotice, Direction, Link, SendError, Server, Simulation, limits,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{LIBRARY, apply, exchange, id, press, seated, secs, world};

fn refusals(client: &mut Client) -> Vec<String> {
    client
        .drain_notices()
        .filter_map(
            |notice| if let ClientNotice::Refused { why, .. } = notice { Some(why) } else { None },
        )
        .collect()
}

type Packets = Arc<Mutex<Vec<(ActorId, Vec<u8>)>>>;

/// Keeps a copy of every packet that goes one way.
fn tapped(game: Simulation, way: Direction) -> (Simulation, Packets) {
    let packets = Arc::new(Mutex::new(Vec::new()));
    let tap = packets.clone();
    let carrier = move |player, direction, packet: Vec<u8>| {
        tap.lock().unwrap().extend((direction == way).then(|| (player, packet.clone())));
        Some(packet)
    };
    (game.with_carrier(Box::new(carrier)), packets)
}

#[test]
fn hidden_values_are_not_in_the_bytes() {
    let (world, [ann, bob]) = world("Player");
    let (mut game, packets) =
        tapped(Simulation::new(Server::new(world), Link::default(), 1), Direction::ToClient);
    let (secret, mana) = (1234.5678_f64, 87.654_321_f64);
    game.seat(ann).unwrap();
    apply(&mut game, ann, "Hide", secret);
    game.server_mut()
        .world_mut()
        .execute(&gas_core::Command::SetBase { who: ann, attribute: id("Mana"), to: mana })
        .unwrap();
    apply(&mut game, ann, "Echo", 0.0);
    game.client_mut(ann).unwrap().send(press(ann, "Input.Bribe")).unwrap();
    game.advance(secs(0.5));
    apply(&mut game, ann, "Boost", 0.0);
    game.seat(bob).unwrap();
    game.advance(secs(0.5));

    // The low bytes differ from whatever was there before, so a patch would hold them in a row.
    let sent = |player, wanted: &[u8]| {
        packets
            .lock()
            .unwrap()
            .iter()
            .any(|it| it.0 == player && it.1.windows(wanted.len()).any(|bytes| bytes == wanted))
    };
    assert!(sent(ann, &mana.to_le_bytes()[..5]) && !sent(bob, &mana.to_le_bytes()[..5]));
    for player in [ann, bob] {
        for hidden in [secret, secret + 1.0, 8765.4321, secret + 8765.4321] {
            assert!(!sent(player, &hidden.to_le_bytes()[..5]), "{hidden} went to {player}");
        }
        assert!(!sent(player, b"1234.5"));
    }
    assert_eq!(refusals(game.client_mut(ann).unwrap()).len(), 1);
}

#[test]
fn packets_for_another_actor_change_nothing() {
    let (world, [ann, bob]) = world("Player");
    let (mut game, packets) = tapped(
        Simulation::new(Server::new(world.clone()), Link::default(), 1),
        Direction::ToServer,
    );
    game.seat(ann).unwrap();
    game.client_mut(ann).unwrap().send(press(ann, "Input.Dash")).unwrap();
    game.advance(secs(0.1));
    assert_eq!(game.server().world().actor(ann).unwrap().attribute(id("Mana")), Some(99.0));

    let mut other = Server::new(world);
    let impostor = other.join(bob).unwrap();
    packets.lock().unwrap().iter().for_each(|(_, packet)| other.receive(impostor, packet).unwrap());
    other.advance(secs(0.5));
    assert!(
        [ann, bob]
            .iter()
            .all(|&it| other.world().actor(it).unwrap().attribute(id("Mana")) == Some(100.0))
    );
}

#[test]
fn input_past_the_rate_is_refused_and_a_release_never_is() {
    let (mut game, [ann]) = seated("Player", Link::default(), 1);
    let client = game.client_mut(ann).unwrap();
    (0..limits::PENDING_INPUTS).for_each(|_| _ = client.send(press(ann, "Input.Rifle")).unwrap());
    assert_eq!(client.send(press(ann, "Input.Rifle")), Err(SendError::Congested));
    client.send(gas_core::Command::Release { who: ann, input: id("Input.Rifle") }).unwrap();
    game.advance(secs(1.0));
    let too_fast = refusals(game.client_mut(ann).unwrap())
        .iter()
        .filter(|why| why.contains("faster than"))
        .count();
    assert!((120..=136).contains(&too_fast), "{too_fast}");
    assert!(!game.server().world().actor(ann).unwrap().is_holding(id("Input.Rifle")));
}

#[test]
fn input_for_a_far_time_is_refused() {
    let (mut game, [ann]) = seated("Player", Link::default(), 1);
    game.outage(secs(5.0));
    game.client_mut(ann).unwrap().send(press(ann, "Input.Dash")).unwrap();
    game.advance(secs(6.0));
    assert_eq!(refusals(game.client_mut(ann).unwrap()), ["its time is too far from the server's"]);

    let client = game.client_mut(ann).unwrap();
    client.advance(secs(20.0));
    client.send(press(ann, "Input.Dash")).unwrap();
    game.advance(secs(1.0));
    assert_eq!(refusals(game.client_mut(ann).unwrap()), ["its time is too far from the server's"]);
    assert_eq!(game.server().world().actor(ann).unwrap().attribute(id("Mana")), Some(100.0));
}

#[test]
fn oversized_input_and_packets_are_refused() {
    let (mut game, [ann]) = seated("Player", Link::default(), 1);
    let aim = Some(Box::new(TargetData { actors: vec![ann; 1_000], ..TargetData::default() }));
    let sent = game.client_mut(ann).unwrap().send(gas_core::Command::Press {
        who: ann,
        input: id("Input.Dash"),
        target: None,
        aim,
    });
    assert_eq!(sent, Err(SendError::Oversized));

    let (world, [bob]) = world("Player");
    let mut server = Server::new(world);
    let connection = server.join(bob).unwrap();
    assert_eq!(
        server.receive(connection, &[0; limits::PACKET_BYTES + 1]),
        Err(BadPacket::Oversized)
    );
    assert_eq!(server.receive(connection, &[9, 9, 9]), Err(BadPacket::Malformed));
}

#[test]
fn a_cheat_needs_a_server_with_cheats() {
    let (world, [ann]) = world("Player");
    for (server, lives) in [(Server::new(world.clone()), 1), (Server::new(world).with_cheats(), 2)]
    {
        let mut game = Simulation::new(server, Link::default(), 1);
        game.seat(ann).unwrap();
        game.client_mut(ann).unwrap().run(&ForceRespawn { who: ann }).unwrap();
        game.advance(secs(0.5));
        assert_eq!(game.server().world().actor(ann).unwrap().life(), lives);
    }
}

#[test]
fn no_change_to_the_packets_makes_either_side_panic() {
    let config = ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    proptest!(config, |(which in 0..12usize, edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4))| {
        let (world, [ann, bob]) = world("Player");
        let (mut server, mut client) = (Server::new(world), Client::new(LIBRARY.clone()));
        let connection = server.join(ann).unwrap();
        let mut count = 0;
        let mut tamper = |packet: &[u8]| {
            let mut packet = packet.to_vec();
            for (at, byte) in edits.iter().filter(|_| count == which) {
                *at.get_mut(&mut packet) = *byte;
            }
            count += 1;
            packet
        };
        for round in 0..6 {
            let _ = client.send(press(ann, ["Input.Dash", "Input.Rifle"][round % 2]));
            let _ = server.world_mut().apply_effect([ann, bob][round % 2], &gas_core::EffectSpec::new(id("Buff")));
            client.flush(|packet| _ = server.receive(connection, &tamper(packet)));
            server.advance(secs(0.1));
            client.advance(secs(0.1));
            server.flush(|_, packet| _ = client.receive(&tamper(packet)));
        }
        exchange(&mut server, connection, &mut client, Duration::SECOND);
        prop_assert_eq!(server.world().view().audit(), Ok(()));
    });
}

#[test]
fn a_hidden_value_does_not_travel_in_what_has_read_or_changed_it() {
    const SECRET: f64 = 1234.5678;
    fn activate(game: &mut Simulation, who: ActorId, ability: &str) {
        game.server_mut().world_mut().activate(who, id::<gas_core::AbilityId>(ability)).unwrap();
    }
    type Route = fn(&mut Simulation, ActorId);
    let routes: [(&str, Route); 5] = [
        ("a parameter", |game, ann| apply(game, ann, "Brand", SECRET)),
        ("an effect's variable", |game, ann| apply(game, ann, "Hoard", 0.0)),
        ("a script's variable", |game, ann| activate(game, ann, "Ponder")),
        ("a request", |game, ann| activate(game, ann, "Spy")),
        ("a cue that ends with the life", |game, ann| {
            apply(game, ann, "Boost", 0.0);
            game.server_mut().world_mut().run(ForceRespawn { who: ann }).unwrap();
        }),
    ];
    let leaks = routes.into_iter().filter(|(_, route)| {
        let (world, [ann]) = world("Schemer");
        let (mut game, packets) =
            tapped(Simulation::new(Server::new(world), Link::default(), 1), Direction::ToClient);
        game.seat(ann).unwrap();
        apply(&mut game, ann, "Hide", SECRET);
        route(&mut game, ann);
        game.advance(secs(0.5));
        let hidden = [SECRET, 8765.4321].map(f64::to_le_bytes);
        let packets = packets.lock().unwrap();
        packets
            .iter()
            .flat_map(|it| it.1.windows(5))
            .any(|run| hidden.iter().any(|it| it[..5] == *run))
    });
    assert_eq!(leaks.map(|it| it.0).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_refusal_does_not_name_an_ability_that_runs_only_on_the_server() {
    let (mut game, [ann]) = seated("Schemer", Link::default(), 1);
    game.server_mut().world_mut().activate(ann, id::<gas_core::AbilityId>("Spy")).unwrap();
    game.client_mut(ann).unwrap().send(press(ann, "Input.Dash")).unwrap();
    game.advance(secs(0.5));
    assert_eq!(refusals(game.client_mut(ann).unwrap()), ["its conditions do not allow it"]);
}
