//! An actor and its entity begin and end together.

use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use gas_core::{ActorId, Spawn};

use crate::{Axes, Gas};

/// Marks the entity of an actor. The plugin adds it; `On<Add, Actor>` is the place to add a model.
///
/// Despawning the entity, or removing this, despawns the actor. Despawning the actor despawns the
/// entity.
#[derive(Component, Debug, PartialEq, Eq)]
#[component(immutable)]
#[require(Transform)]
pub struct Actor(pub(crate) ActorId);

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
