//! An actor and its entity begin and end together.

use std::collections::HashMap;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use gas_core::{ActorId, Spawn};

use crate::pose::Followed;
use crate::{Axes, Gas};

/// Marks the entity of an actor. The plugin adds it; `On<Add, Actor>` is the place to add a model.
///
/// Despawning the entity, or removing this, despawns the actor. Despawning the actor despawns the
/// entity.
#[derive(Component, Debug, PartialEq, Eq)]
#[component(immutable)]
#[require(Transform, Followed)]
pub struct Actor(ActorId);

impl Actor {
    /// Its handle, for commands.
    pub fn id(&self) -> ActorId {
        self.0
    }
}

/// Makes an entity of the game's own an actor, and is then replaced by [`Actor`].
///
/// The actor appears at the entity's transform, whatever position the [`Spawn`] has.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
pub struct SpawnActor(pub Spawn);

/// Which entity stands for which actor.
#[derive(Default)]
pub(crate) struct Links {
    entities: HashMap<ActorId, Entity>,
    actors: EntityHashMap<ActorId>,
    /// Entities whose actors are gone, kept until the game has read their last events.
    pub departed: Vec<Entity>,
    /// Actors may have come or gone with no event.
    pub unsure: bool,
}

impl Links {
    pub fn entity(&self, actor: ActorId) -> Option<Entity> {
        self.entities.get(&actor).copied()
    }

    pub fn actor(&self, entity: Entity) -> Option<ActorId> {
        self.actors.get(&entity).copied()
    }

    fn add(&mut self, actor: ActorId, entity: Entity) {
        self.entities.insert(actor, entity);
        self.actors.insert(entity, actor);
    }

    fn remove(&mut self, entity: Entity) -> Option<ActorId> {
        self.actors.remove(&entity).inspect(|actor| _ = self.entities.remove(actor))
    }

    /// Another world uses the same handles for other actors.
    pub fn start_over(&mut self) {
        self.entities.clear();
        self.departed.extend(self.actors.drain().map(|(entity, _)| entity));
        self.unsure = true;
    }
}

/// Makes the entity for an actor that the game did not bring one for.
pub(crate) fn embody(
    gas: &mut Gas,
    actor: ActorId,
    axes: Axes,
    commands: &mut Commands,
) -> Option<Entity> {
    let pose = gas.view().actor(actor).ok()?.pose();
    let mut entity = commands.spawn(Transform::IDENTITY);
    // Observers of the new actor find it in place.
    entity.queue(axes.place(pose)).insert(Actor(actor));
    gas.links.add(actor, entity.id());
    Some(entity.id())
}

/// Matches entities to actors again, after the world was replaced or reloaded.
pub(crate) fn relink(gas: &mut Gas, axes: Axes, commands: &mut Commands) {
    let gone = gas.links.actors.keys().copied().filter(|&entity| gas.actor(entity).is_none());
    let new = gas.view().actors().map(|it| it.id()).filter(|&actor| gas.entity(actor).is_none());
    let (gone, new) = (Vec::from_iter(gone), Vec::from_iter(new));
    gas.links.departed.extend(gone);
    new.into_iter().for_each(|actor| _ = embody(gas, actor, axes, commands));
}

pub(crate) fn spawn_with_entity(
    insert: On<Insert, SpawnActor>,
    wanted: Query<&SpawnActor>,
    transforms: TransformHelper,
    axes: Res<Axes>,
    gas: Option<ResMut<Gas>>,
    mut commands: Commands,
) {
    let entity = insert.entity;
    let Ok(SpawnActor(spawn)) = wanted.get(entity) else { return };
    commands.entity(entity).try_remove::<SpawnActor>();
    let pose = axes.pose(&transforms.compute_global_transform(entity).unwrap_or_default());
    let spawned = || {
        let gas = gas.ok_or("the content has not loaded")?.into_inner();
        if gas.actor(entity).is_some() {
            return Err("it is one already".into());
        }
        let world = gas.authority().ok_or("only the server spawns actors")?;
        let actor = world.spawn(spawn.clone().at(pose.position).facing(pose.facing));
        let actor = actor.map_err(|error| world.view().narrate(&error))?;
        gas.links.add(actor, entity);
        Ok::<_, String>(actor)
    };
    match spawned() {
        Ok(actor) => _ = commands.entity(entity).try_insert(Actor(actor)),
        Err(reason) => tracing::error!("{entity} cannot become an actor: {reason}"),
    }
}

pub(crate) fn despawn_with_entity(remove: On<Remove, Actor>, gas: Option<ResMut<Gas>>) {
    if let Some(mut gas) = gas
        && let Some(actor) = gas.links.remove(remove.entity)
        && let Some(world) = gas.authority()
    {
        // It is stale when the actor went first.
        let _ = world.despawn(actor);
    }
}

pub(crate) fn despawn_departed(mut gas: ResMut<Gas>, mut commands: Commands) {
    for entity in gas.links.departed.drain(..) {
        commands.entity(entity).try_despawn();
    }
}
