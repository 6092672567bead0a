//! A dedicated server and two clients, as three processes on loopback.
//!
//!     cargo run -p gas-net --features quic --example dedicated
//!
//! Ann shoots Bob down, and each machine prints what it hears.

use std::error::Error;
use std::io::{Read, Write};
use std::process::{Command as Process, Stdio};
use std::sync::Arc;
use std::time::Instant;

use abilities_death::{DeathEvent, Mortal, PlayerEvent};
use gas_core::{Command, Control, Event, Library, Loader, Spawn, View, World};
use gas_net::quic::{Connection, Identity, Listener};
use gas_net::{Client, Server};

const CONTENT: &str = r#"(
    abilities: {
        "Rifle": (
            input: "Input.Fire", activation: WhileHeld, cooldown: 0.2,
            class: Script([Apply(effect: "Damage", to: Target, with: { "amount": 25 })]),
        ),
        "GoDown": (class: Downed(duration: 5)),
    },
    archetypes: { "Player": (attribute_sets: ["Vitals"], abilities: ["Rifle", "GoDown"]) },
)"#;

const PLAYERS: [&str; 2] = ["ann", "bob"];

fn main() -> Result<(), Box<dyn Error>> {
    let library =
        Loader::new().module(abilities_death::register).text("game.ron", CONTENT).load()?;
    match std::env::args().skip(1).collect::<Vec<_>>().as_slice() {
        [name, address] => play(library, name, address),
        _ => serve(library),
    }
}

fn serve(library: Arc<Library>) -> Result<(), Box<dyn Error>> {
    let mut world = World::new(library.clone(), 1);
    for name in PLAYERS {
        world.spawn(Spawn::new(library.id("Player")?).named(name).control(Control::Away))?;
    }
    let identity = Identity::self_signed("localhost")?;
    let (mut server, mut listener) = (Server::new(world), Listener::bind(&identity)?);

    // A real game hands out the certificate and secret tickets through its own login.
    let mut clients = Vec::new();
    for name in PLAYERS {
        let mut client = Process::new(std::env::current_exe()?)
            .args([name, &listener.address().to_string()])
            .stdin(Stdio::piped())
            .spawn()?;
        client.stdin.take().ok_or("no pipe")?.write_all(identity.certificate())?;
        clients.push(client);
    }
    let mut clock = Instant::now();
    while !clients.is_empty() {
        listener.receive(&mut server, |ticket, world| {
            Some(
                world.view().actors().find(|it| it.name().map(str::as_bytes) == Some(ticket))?.id(),
            )
        });
        server.advance(next_tick(&mut clock));
        listener.send(&mut server);
        server.world_mut().drain_events(|world, event| tell("server", world, &event));
        clients.retain_mut(|client| matches!(client.try_wait(), Ok(None)));
    }
    Ok(())
}

fn play(library: Arc<Library>, name: &str, address: &str) -> Result<(), Box<dyn Error>> {
    let mut certificate = Vec::new();
    std::io::stdin().read_to_end(&mut certificate)?;
    let mut connection =
        Connection::connect(address.parse()?, "localhost", &certificate, name.as_bytes())?;
    let (mut client, mut clock, mut firing) = (Client::new(library.clone()), Instant::now(), false);
    while client.farewell().is_none() && !client.view().actors().any(Mortal::is_dead) {
        client.advance(next_tick(&mut clock));
        connection.receive(&mut client)?;
        let enemy = client
            .view()
            .actors()
            .find(|it| it.name() == Some("bob") && it.control() == Control::Client)
            .map(|it| it.id());
        if let (Some(who), Some(_), "ann", false) = (client.actor(), enemy, name, firing) {
            firing = client
                .send(Command::Press {
                    who,
                    input: library.id("Input.Fire")?,
                    target: enemy,
                    aim: None,
                })
                .is_ok();
        }
        connection.send(&mut client);
        client.drain_events(|world, event| tell(name, world, &event));
    }
    Ok(())
}

/// Sleeps for a tick, and gives the time that has really passed.
fn next_tick(clock: &mut Instant) -> gas_core::Duration {
    std::thread::sleep(std::time::Duration::from_millis(16));
    let before = std::mem::replace(clock, Instant::now());
    (*clock - before).into()
}

fn tell(machine: &str, world: View<'_>, event: &Event) {
    if event.module::<DeathEvent>(world.library()).is_some()
        || event.module::<PlayerEvent>(world.library()).is_some()
    {
        println!("{:>6.2}  [{machine}] {}", event.at.as_secs(), world.narrate(event));
    }
}
