//! The resource through which systems read and command.

use std::collections::HashMap;
use std::sync::Arc;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use gas_core::{
    ActorId, ActorRef, Command, CommandError, Control, Library, ModuleCommand, Packed, View, World,
};

/// The world of abilities. Take `Res<Gas>` to read, and `ResMut<Gas>` to command.
///
/// It exists from the moment that the content has loaded. Systems outside
/// [`GasSystems`](crate::GasSystems) wait for it with `run_if(resource_exists::<Gas>)`.
#[derive(Resource)]
pub struct Gas {
    pub(crate) world: World,
    pub(crate) links: Links,
}

/// Which entity stands for which actor.
#[derive(Default)]
pub(crate) struct Links {
    entities: HashMap<ActorId, Entity>,
    actors: EntityHashMap<ActorId>,
    /// Entities whose actors are gone, kept until the game has read their last events.
    pub departed: Vec<Entity>,
}

impl Links {
    pub fn add(&mut self, actor: ActorId, entity: Entity) {
        self.entities.insert(actor, entity);
        self.actors.insert(entity, actor);
    }

    pub fn remove(&mut self, entity: Entity) -> Option<ActorId> {
        self.actors.remove(&entity).inspect(|actor| _ = self.entities.remove(actor))
    }

    pub fn iter(&self) -> impl Iterator<Item = (Entity, ActorId)> {
        self.actors.iter().map(|(&entity, &actor)| (entity, actor))
    }
}

impl Gas {
    pub(crate) fn new(world: World) -> Self {
        Self { world, links: Links::default() }
    }

    /// Everything that can be read.
    pub fn view(&self) -> View<'_> {
        self.world.view()
    }

    /// The content. A reload changes it, and with it every id but actors'.
    pub fn library(&self) -> &Arc<Library> {
        self.world.library()
    }

    /// The actor that an entity stands for.
    pub fn actor(&self, entity: Entity) -> Option<ActorRef<'_>> {
        self.view().actor(*self.links.actors.get(&entity)?).ok()
    }

    /// The entity that stands for an actor.
    pub fn entity(&self, actor: ActorId) -> Option<Entity> {
        self.links.entities.get(&actor).copied()
    }

    /// The actor that is played at this machine.
    pub fn player(&self) -> Option<ActorRef<'_>> {
        self.view().actors().find(|it| it.control() == Control::Host)
    }

    /// Gives a player's command.
    pub fn send(&mut self, command: Command) -> Result<(), CommandError> {
        self.world.execute(&command)
    }

    /// The same for a module's command.
    pub fn run(&mut self, command: impl ModuleCommand) -> Result<(), CommandError> {
        let packed = Packed::new(self.library(), &command).ok_or(CommandError::Unregistered)?;
        self.send(Command::Module(packed))
    }

    /// The world, for any command, where this machine decides.
    pub fn authority(&mut self) -> Option<&mut World> {
        Some(&mut self.world)
    }
}

pub(crate) fn advance(mut gas: ResMut<Gas>, time: Res<Time<Fixed>>) {
    gas.world.advance(time.delta().into());
}
