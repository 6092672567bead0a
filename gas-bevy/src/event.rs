//! The world's events, as messages and observers.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use gas_core::{ActorId, AvatarId, Cue, CuePhase, Event, EventKind, Library, ModuleEvent, Pose};

use crate::{Actor, Axes, Gas};

/// Something that happened to an actor, in causal order. Read it with a `MessageReader`.
#[derive(Message, Clone, Debug)]
pub struct GasEvent {
    /// The actor's entity, unless the game has despawned it.
    pub entity: Option<Entity>,
    /// What happened.
    pub event: Event,
    /// The content that the event's ids are from. A reload may have replaced it since.
    pub library: Arc<Library>,
}

impl GasEvent {
    /// The module's event that this is, if it is an `E`.
    pub fn module<E: ModuleEvent>(&self) -> Option<E> {
        self.event.module(&self.library)
    }
}

/// Something to show or play at an actor's entity. Observe it with `On<CueEvent>`.
#[derive(EntityEvent, Clone, Copy, Debug)]
pub struct CueEvent {
    /// The actor's entity.
    pub entity: Entity,
    /// The cue and its parameters.
    pub cue: Cue,
    /// Whether it is a one-off, or begins or ends.
    pub phase: CuePhase,
}

pub(crate) fn publish(
    mut gas: ResMut<Gas>,
    axes: Res<Axes>,
    mut messages: MessageWriter<GasEvent>,
    mut commands: Commands,
) {
    for event in gas.world.take_events() {
        let mut entity = gas.entity(event.actor);
        match (&event.kind, entity) {
            (EventKind::Spawned { .. }, None) => {
                entity = embody(&mut gas, event.actor, *axes, &mut commands);
            }
            // The first avatar is where its entity already is.
            (&EventKind::AvatarSpawned { avatar, pose }, Some(entity)) if avatar > AvatarId(1) => {
                commands.entity(entity).queue_silenced(axes.place(pose));
            }
            (EventKind::Despawned, Some(entity)) => gas.links.departed.push(entity),
            (&EventKind::Cue(cue, phase), Some(entity)) => {
                commands.trigger(CueEvent { entity, cue, phase });
            }
            _ => {}
        }
        messages.write(GasEvent { entity, event, library: gas.library().clone() });
    }
}

/// Makes the entity for an actor that the game did not bring one for.
fn embody(gas: &mut Gas, actor: ActorId, axes: Axes, commands: &mut Commands) -> Option<Entity> {
    let pose: Pose = gas.view().actor(actor).ok()?.pose();
    let mut entity = commands.spawn(bevy_transform::components::Transform::IDENTITY);
    // Observers of the new actor find it in place.
    entity.queue(axes.place(pose)).insert(Actor(actor));
    gas.links.add(actor, entity.id());
    Some(entity.id())
}
