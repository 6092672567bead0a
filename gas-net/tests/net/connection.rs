//! Joining, leaving, and clients that stop listening.

use gas_core::{Command, Control, Duration, Spawn, Vec3};
use gas_net::{Client, Farewell, JoinError, Link, SendError, Server, ServerNotice};

use super::{GAME, LIBRARY, exchange, id, load, press, seated, secs, world};

#[test]
fn other_content_is_refused_and_both_sides_say_so() {
    let (world, [ann]) = world("Player");
    let other = load(&GAME.replace("cooldown: 0.1", "cooldown: 0.01"));
    let why = Farewell::OtherContent { server: LIBRARY.fingerprint(), client: other.fingerprint() };
    let (mut server, mut client) = (Server::new(world), Client::new(other));
    let connection = server.join(ann).unwrap();
    exchange(&mut server, connection, &mut client, Duration::ZERO);
    assert_eq!(client.farewell(), Some(why));
    assert_eq!(
        server.drain_notices().collect::<Vec<_>>(),
        [ServerNotice::Left { client: connection, actor: ann, why }]
    );
    assert_eq!(client.view().actors().count(), 0);
}

#[test]
fn a_reload_on_the_server_ends_connections_with_the_reason() {
    let (mut game, [ann]) = seated("Player", Link::default(), 1);
    game.server_mut()
        .world_mut()
        .reload(load(&GAME.replace("cooldown: 0.1", "cooldown: 0.2")))
        .unwrap();
    game.advance(secs(0.1));
    assert!(matches!(game.client(ann).unwrap().farewell(), Some(Farewell::OtherContent { .. })));
}

#[test]
fn an_actor_has_one_player_at_a_time() {
    let (mut game, [ann]) = seated("Player", Link::default(), 1);
    let host = game
        .server_mut()
        .world_mut()
        .spawn(Spawn::new(id("Player")).control(Control::Host))
        .unwrap();
    assert_eq!((game.join(ann), game.join(host)), (Err(JoinError::Taken), Err(JoinError::Taken)));
}

#[test]
fn leaving_lets_go_of_input_and_keeps_the_actor() {
    let (mut game, [ann]) = seated("Player", Link::default(), 1);
    game.client_mut(ann).unwrap().send(press(ann, "Input.Rifle")).unwrap();
    game.advance(secs(0.5));
    game.client_mut(ann).unwrap().leave();
    game.advance(secs(0.1));
    let actor = game.server().world().actor(ann).unwrap();
    assert!(actor.control() == Control::Away && !actor.is_holding(id("Input.Rifle")));
    assert_eq!(
        game.client_mut(ann).unwrap().send(press(ann, "Input.Rifle")),
        Err(SendError::NotJoined)
    );
    game.seat(ann).unwrap();
    assert_eq!(game.disagreement(ann), None);
}

#[test]
fn a_client_that_never_acknowledges_is_dropped_and_holds_up_nobody() {
    let (mut world, [ann, bob]) = world("Player");
    let crowd: Vec<_> = (0..200).map(|_| world.spawn(Spawn::new(id("Player"))).unwrap()).collect();
    let (mut server, mut good) = (Server::new(world), Client::new(LIBRARY.clone()));
    let (deaf, connection) = (server.join(ann).unwrap(), server.join(bob).unwrap());
    let mut hello = Vec::new();
    Client::new(LIBRARY.clone()).flush(|packet| hello = packet.to_vec());
    let mut ticks = 0;
    while server.receive(deaf, &hello).is_ok() {
        ticks += 1;
        let to =
            Vec3::new(f64::from(ticks) / 7.0, f64::from(ticks) / 11.0, f64::from(ticks) / 13.0);
        crowd.iter().for_each(|&who| {
            server.world_mut().execute(&Command::Move { who, to, facing: None }).unwrap()
        });
        exchange(&mut server, connection, &mut good, Duration::tick(30));
        assert_eq!(good.view().actor(crowd[0]).unwrap().position(), to);
        assert!(ticks < 300, "it should be a megabyte behind by now");
    }
    assert!(
        server
            .drain_notices()
            .any(|it| it == ServerNotice::Left { client: deaf, actor: ann, why: Farewell::Behind })
    );
}

#[test]
fn both_sides_give_up_on_silence() {
    let (mut game, [ann]) = seated("Player", Link { loss: 1.0, ..Link::default() }, 1);
    game.advance(secs(31.0));
    assert_eq!(game.client(ann).unwrap().farewell(), Some(Farewell::Silent));
    assert_eq!(game.server().world().actor(ann).unwrap().control(), Control::Away);
}

#[test]
fn a_player_whose_actor_a_rollback_brings_back_gets_all_of_it() {
    let (mut game, [ann]) = seated("Player", Link::default(), 1);
    let before = game.server().world().clone();
    game.server_mut().world_mut().despawn(ann).unwrap();
    game.advance(secs(0.1));
    assert!(game.client(ann).unwrap().view().actor(ann).is_err());

    game.server_mut().world_mut().clone_from(&before);
    game.advance(secs(1.0));
    let client = game.client(ann).unwrap();
    assert_eq!(client.farewell(), None);
    assert_eq!(client.view().actor(ann).unwrap().attribute(id("Mana")), Some(100.0));
}
