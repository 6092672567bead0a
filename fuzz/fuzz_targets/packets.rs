//! Both packet decoders, and all that a server and a client do with what they decode.
//!
//! Random bytes seldom get past a header, so most of the input goes into edits of a real exchange.

#![no_main]

use std::sync::{Arc, LazyLock};

use gas_core::{Command, Duration, EffectSpec, Library, Loader, Spawn, World};
use gas_net::{Client, Server};

static LIBRARY: LazyLock<Arc<Library>> = LazyLock::new(|| {
    let content = include_str!("../../data/network/content/duel.ron");
    Loader::new().module(abilities_death::register).text("duel.ron", content).load().unwrap()
});

const INPUTS: [&str; 6] = ["Input.Bolt", "Input.Rifle", "Input.Dash", "Input.Mend", "Input.Zoom", "Input.Snipe"];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let library = &*LIBRARY;
    let mut world = World::new(library.clone(), 1);
    let [ann, bob] = [(); 2].map(|()| world.spawn(Spawn::new(library.id("Duellist").unwrap())).unwrap());
    let (mut server, mut client) = (Server::new(world), Client::new(library.clone()));
    let connection = server.join(ann).unwrap();
    let damage = EffectSpec::new(library.id("Damage").unwrap()).with(library.id("amount").unwrap(), 45.0);

    // Each edit is a packet's number, a place in it, and a byte to put there or to insert.
    let mut number = 0;
    let mut tamper = |packet: &[u8]| {
        let mut packet = packet.to_vec();
        for &[which, high, low, byte] in data.as_chunks().0.iter().filter(|edit| edit[0] % 16 == number) {
            let at = usize::from(u16::from_be_bytes([high, low])) % packet.len();
            if which < 192 { packet[at] = byte } else { packet.insert(at, byte) }
        }
        number += 1;
        packet
    };
    for input in INPUTS {
        let _ = client.send(Command::Press { who: ann, input: library.id(input).unwrap(), target: Some(bob), aim: None });
        let _ = server.world_mut().apply_effect(bob, &damage);
        client.flush(|packet| _ = server.receive(connection, &tamper(packet)));
        server.advance(Duration::from_millis(150));
        client.advance(Duration::from_millis(150));
        server.flush(|_, packet| _ = client.receive(&tamper(packet)));
    }
    let _ = (server.receive(connection, data), client.receive(data));
    server.advance(Duration::SECOND);
    client.advance(Duration::SECOND);
    client.drain_events(|world, event| drop(world.narrate(&event)));
    assert_eq!(server.world().view().audit(), Ok(()));
});
