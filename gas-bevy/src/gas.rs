//! The resource through which systems read and command.

use std::mem;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use gas_core::{
    ActorId, ActorRef, Command, CommandError, Control, Dropped, Event, Library, ModuleCommand,
    Packed, SaveError, View, World,
};
use gas_net::{Client, SendError, Server};

use crate::actor::Links;

/// The world of abilities. Take `Res<Gas>` to read, and `ResMut<Gas>` to command.
///
/// It exists from the moment that the content has loaded. Systems outside
/// [`GasSystems`](crate::GasSystems) wait for it with `run_if(resource_exists::<Gas>)`.
/// It starts offline; [`host`](Self::host), [`join`](Self::join) and [`play`](Self::play) change that.
#[derive(Resource)]
pub struct Gas {
    machine: Machine,
    pub(crate) links: Links,
}

enum Machine {
    Offline(Box<World>),
    Server(Box<Server>),
    Client(Box<Client>, Arc<Library>),
}

/// Why a player's command had no effect.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum InputError {
    /// This machine decides, and refused it.
    #[error(transparent)]
    Refused(#[from] CommandError),
    /// This machine is a client, and cannot send it.
    #[error(transparent)]
    NotSent(#[from] SendError),
}

impl Gas {
    pub(crate) fn new(world: World) -> Self {
        Self { machine: Machine::Offline(world.into()), links: Links::default() }
    }

    /// Everything that can be read.
    pub fn view(&self) -> View<'_> {
        match &self.machine {
            Machine::Offline(world) => world.view(),
            Machine::Server(server) => server.world().view(),
            Machine::Client(client, _) => client.view(),
        }
    }

    /// The content. A reload changes it, and with it every id but actors'.
    pub fn library(&self) -> &Arc<Library> {
        match &self.machine {
            Machine::Offline(world) => world.library(),
            Machine::Server(server) => server.world().library(),
            Machine::Client(_, library) => library,
        }
    }

    /// The actor that an entity stands for.
    pub fn actor(&self, entity: Entity) -> Option<ActorRef<'_>> {
        self.view().actor(self.links.actor(entity)?).ok()
    }

    /// The entity that stands for an actor.
    pub fn entity(&self, actor: ActorId) -> Option<Entity> {
        self.links.entity(actor)
    }

    /// The actor that is played at this machine: a client's own, or else the first with
    /// [`Control::Host`], which takes a search.
    pub fn player(&self) -> Option<ActorRef<'_>> {
        match &self.machine {
            Machine::Client(client, _) => client.view().actor(client.actor()?).ok(),
            _ => self.view().actors().find(|it| it.control() == Control::Host),
        }
    }

    /// Gives a player's command. A client predicts it, and hears of a refusal later, as a
    /// [`NetEvent`](crate::NetEvent).
    pub fn send(&mut self, command: Command) -> Result<(), InputError> {
        match &mut self.machine {
            Machine::Offline(world) => world.execute(&command)?,
            Machine::Server(server) => server.world_mut().execute(&command)?,
            Machine::Client(client, _) => _ = client.send(command)?,
        }
        Ok(())
    }

    /// The same for a module's command.
    pub fn run(&mut self, command: impl ModuleCommand) -> Result<(), InputError> {
        let packed = Packed::new(self.library(), &command).ok_or(CommandError::Unregistered)?;
        self.send(Command::Module(packed))
    }

    /// The world, for any command. A client has none.
    pub fn authority(&mut self) -> Option<&mut World> {
        match &mut self.machine {
            Machine::Offline(world) => Some(world),
            Machine::Server(server) => Some(server.world_mut()),
            Machine::Client(..) => None,
        }
    }

    /// The server, for its transport, while this machine hosts.
    pub fn server(&mut self) -> Option<&mut Server> {
        if let Machine::Server(server) = &mut self.machine { Some(server) } else { None }
    }

    /// The client, for its transport, while this machine is one.
    pub fn client(&mut self) -> Option<&mut Client> {
        if let Machine::Client(client, _) = &mut self.machine { Some(client) } else { None }
    }

    /// Serves the world as it is: `gas.host(Server::new)`. A client starts with an empty one.
    pub fn host(&mut self, serve: impl FnOnce(World) -> Server) {
        let empty = World::new(self.library().clone(), 0);
        let world = match self.authority() {
            Some(world) => mem::replace(world, empty),
            None => {
                self.links.start_over();
                empty
            }
        };
        self.machine = Machine::Server(serve(world).into());
    }

    /// Becomes a client that has not joined yet. The actors so far go, with their entities.
    pub fn join(&mut self) {
        self.join_with(self.library().clone());
    }

    fn join_with(&mut self, library: Arc<Library>) {
        self.machine = Machine::Client(Client::new(library.clone()).into(), library);
        self.links.start_over();
    }

    /// Goes on offline with another world, such as a loaded save. Its actors get new entities.
    pub fn play(&mut self, world: World) {
        self.machine = Machine::Offline(world.into());
        self.links.start_over();
    }

    /// A client has no state of its own to carry over, and must join again.
    pub(crate) fn reload(&mut self, library: Arc<Library>) -> Result<Dropped, SaveError> {
        let Some(world) = self.authority() else {
            self.join_with(library);
            return Ok(Dropped::default());
        };
        let dropped = world.reload(library)?;
        self.links.unsure = true;
        Ok(dropped)
    }

    pub(crate) fn take_events(&mut self, events: &mut Vec<Event>) {
        let keep = |_: View<'_>, event| events.push(event);
        match &mut self.machine {
            Machine::Offline(world) => world.drain_events(keep),
            Machine::Server(server) => server.world_mut().drain_events(keep),
            Machine::Client(client, _) => client.drain_events(keep),
        }
    }
}

pub(crate) fn advance(mut gas: ResMut<Gas>, time: Res<Time<Fixed>>) {
    let tick = time.delta().into();
    match &mut gas.machine {
        Machine::Offline(world) => world.advance(tick),
        Machine::Server(server) => server.advance(tick),
        Machine::Client(client, _) => client.advance(tick),
    }
}
