//! Real sockets, all on loopback.

use std::sync::Arc;

use gas_core::{ActorId, Duration, Library};
use gas_net::quic::{Connection, Identity, Listener, QuicError};
use gas_net::{Client, Farewell, Server};

use super::{GAME, LIBRARY, load, world};

/// Plays both ends until the client has joined or left.
fn connect(library: Arc<Library>, ticket: &[u8]) -> (Result<(), QuicError>, Client, ActorId) {
    let (world, [ann]) = world("Player");
    let identity = Identity::self_signed("localhost").unwrap();
    let (mut server, mut listener, mut client) =
        (Server::new(world), Listener::bind(&identity).unwrap(), Client::new(library));
    assert!(listener.address().ip().is_loopback());
    let mut connection =
        Connection::connect(listener.address(), "localhost", identity.certificate(), ticket)
            .unwrap();
    let mut outcome = Ok(());
    while client.actor().is_none() && client.farewell().is_none() {
        connection.send(&mut client);
        listener.receive(&mut server, |ticket, _| (ticket == b"good").then_some(ann));
        server.advance(Duration::MILLISECOND);
        listener.send(&mut server);
        client.advance(Duration::MILLISECOND);
        outcome = connection.receive(&mut client);
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    (outcome, client, ann)
}

#[test]
fn the_game_decides_who_joins_as_whom() {
    let (_, client, ann) = connect(LIBRARY.clone(), b"good");
    assert_eq!(client.actor(), Some(ann));
    let (outcome, client, _) = connect(LIBRARY.clone(), b"forged");
    assert!(matches!(outcome, Err(QuicError::NotAdmitted)) && client.view().actors().count() == 0);
}

#[test]
fn the_reason_for_a_refusal_reaches_the_client() {
    let (_, client, _) = connect(load(&GAME.replace("cooldown: 0.1", "cooldown: 0.2")), b"good");
    assert!(matches!(client.farewell(), Some(Farewell::OtherContent { .. })));
}

#[test]
fn a_client_refuses_a_server_with_another_certificate_or_name() {
    let [identity, other] = [(); 2].map(|()| Identity::self_signed("localhost").unwrap());
    let listener = Listener::bind(&identity).unwrap();
    for (name, trusted) in [("localhost", &other), ("elsewhere", &identity)] {
        assert!(matches!(
            Connection::connect(listener.address(), name, trusted.certificate(), b"good"),
            Err(QuicError::Connection(_))
        ));
    }
}
