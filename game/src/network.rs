//! `--host` and `--join`: QUIC on loopback. Each guest takes a bot's place in the squad.

use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use bevy::prelude::*;
use bevy::time::common_conditions::on_real_timer;
use gas_bevy::{ContentEvent, Gas, GasSystems, NetEvent};
use gas_core::{Command, Control};
use gas_net::quic::{Connection, Identity, Listener};
use gas_net::{ClientNotice, Server, ServerNotice};

use crate::Options;
use crate::feed::Banner;
use crate::names::Names;

const HOST_NAME: &str = "localhost";

type Problem = Box<dyn std::error::Error + Send + Sync>;

#[derive(Resource)]
struct Hosting(Listener);

#[derive(Resource, Default)]
struct Joining {
    /// Connecting blocks, so it has a thread.
    attempt: Option<JoinHandle<Result<Connection, Problem>>>,
    connection: Option<Connection>,
}

/// The file in which a host leaves its port and certificate. A real game has a lobby for that.
fn invitation(options: &Options) -> PathBuf {
    options.data.join(".invitation")
}

pub fn add(app: &mut App, options: &Options) -> Result<(), Problem> {
    if options.host {
        let identity = Identity::self_signed(HOST_NAME)?;
        let listener = Listener::bind(&identity)?;
        let port = listener.address().port().to_be_bytes();
        std::fs::write(invitation(options), [&port, identity.certificate()].concat())?;
        let host = |mut gas: ResMut<Gas>| gas.host(Server::new);
        app.insert_resource(Hosting(listener))
            .add_systems(PreUpdate, host.run_if(resource_added::<Gas>).after(GasSystems::Load))
            .add_systems(FixedUpdate, admit.in_set(GasSystems::Receive))
            .add_systems(FixedUpdate, (hand_back, flush_server).chain().in_set(GasSystems::Flush));
    } else if options.join {
        let retry = resource_exists::<Gas>.and_then(on_real_timer(Duration::from_millis(500)));
        app.init_resource::<Joining>()
            .add_systems(
                PreUpdate,
                (start_over, connect.run_if(retry)).chain().after(GasSystems::Load),
            )
            .add_systems(FixedUpdate, receive.in_set(GasSystems::Receive))
            .add_systems(FixedUpdate, flush_client.in_set(GasSystems::Flush));
    }
    Ok(())
}

fn admit(mut gas: ResMut<Gas>, mut hosting: ResMut<Hosting>, names: Option<Res<Names>>) {
    let Some(server) = gas.server() else { return };
    hosting.0.receive(server, |_, world| {
        let seat = (names.as_ref()?.soldier, Control::Bot);
        let who = world.view().actors().find(|it| (it.archetype(), it.control()) == seat)?.id();
        // That keeps the place until the handshake is done.
        world.execute(&Command::SetControl { who, control: Control::Away }).ok().map(|()| who)
    });
}

/// A bot takes over from a guest who has left.
fn hand_back(mut gas: ResMut<Gas>, mut events: MessageReader<NetEvent>) {
    for event in events.read() {
        if let &NetEvent::Server(ServerNotice::Left { actor: who, .. }) = event {
            let _ = gas.send(Command::SetControl { who, control: Control::Bot });
        }
    }
}

fn flush_server(mut gas: ResMut<Gas>, mut hosting: ResMut<Hosting>) {
    gas.server().into_iter().for_each(|server| hosting.0.send(server));
}

/// New content and the end of a connection both mean joining afresh.
fn start_over(
    mut content: MessageReader<ContentEvent>,
    mut events: MessageReader<NetEvent>,
    gas: Option<ResMut<Gas>>,
    mut joining: ResMut<Joining>,
    mut banner: ResMut<Banner>,
) {
    let mut over = content.read().filter(|it| !matches!(it, ContentEvent::Rejected(_))).count() > 0;
    for event in events.read() {
        match event {
            NetEvent::Client(ClientNotice::Joined(_)) => banner.show("Joined"),
            NetEvent::Client(ClientNotice::Left(why)) => {
                banner.stick(format!("Left the game: {why}"));
                over = true;
            }
            _ => {}
        }
    }
    if let Some(mut gas) = gas.filter(|_| over) {
        joining.connection = None;
        gas.join();
    }
}

fn connect(
    options: Res<Options>,
    mut gas: ResMut<Gas>,
    mut joining: ResMut<Joining>,
    mut banner: ResMut<Banner>,
) {
    match joining.attempt.take_if(|it| it.is_finished()).and_then(|it| it.join().ok()) {
        Some(Ok(connection)) => {
            gas.join();
            joining.connection = Some(connection);
        }
        Some(Err(error)) => {
            banner.stick(format!("Waiting for a game that runs with --host: {error}"))
        }
        None => {}
    }
    if joining.connection.is_none() && joining.attempt.is_none() {
        let path = invitation(&options);
        joining.attempt = Some(thread::spawn(move || {
            let invitation = std::fs::read(path)?;
            let (port, certificate) =
                invitation.split_first_chunk().ok_or("the invitation is empty")?;
            let address = (Ipv4Addr::LOCALHOST, u16::from_be_bytes(*port)).into();
            Ok(Connection::connect(address, HOST_NAME, certificate, &[])?)
        }));
    }
}

fn receive(mut gas: ResMut<Gas>, mut joining: ResMut<Joining>) {
    if let Some((connection, client)) = joining.connection.as_mut().zip(gas.client())
        && let Err(error) = connection.receive(client)
    {
        warn!("{error}");
        joining.connection = None;
    }
}

fn flush_client(mut gas: ResMut<Gas>, mut joining: ResMut<Joining>) {
    if let Some((connection, client)) = joining.connection.as_mut().zip(gas.client()) {
        connection.send(client);
    }
}
