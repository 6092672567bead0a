//! The world's events, as messages and observers.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use gas_core::{AvatarId, Cue, CuePhase, Event, EventKind, Library, ModuleEvent};
use gas_net::{ClientNotice, ServerNotice};

use crate::{Axes, Gas, actor};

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

/// News of connections. Read it with a `MessageReader`.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
pub enum NetEvent {
    /// On a server: a client came or went.
    Server(ServerNotice),
    /// On a client: it joined or left, or the server refused an input.
    Client(ClientNotice),
}

pub(crate) fn publish(
    mut gas: ResMut<Gas>,
    axes: Res<Axes>,
    mut messages: MessageWriter<GasEvent>,
    mut events: Local<Vec<Event>>,
    mut commands: Commands,
) {
    if std::mem::take(&mut gas.links.unsure) {
        actor::relink(&mut gas, *axes, &mut commands);
    }
    gas.take_events(&mut events);
    for event in events.drain(..) {
        let mut entity = gas.entity(event.actor);
        match (&event.kind, entity) {
            (EventKind::Spawned { .. }, None) => {
                entity = actor::embody(&mut gas, event.actor, *axes, &mut commands);
            }
            // On a client, an actor can stop being relevant and come back within one tick.
            (EventKind::Spawned { .. }, Some(entity)) => {
                gas.links.departed.retain(|&it| it != entity)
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

pub(crate) fn publish_notices(mut gas: ResMut<Gas>, mut messages: MessageWriter<NetEvent>) {
    if let Some(server) = gas.server() {
        messages.write_batch(server.drain_notices().map(NetEvent::Server));
    } else if let Some(client) = gas.client() {
        messages.write_batch(client.drain_notices().map(NetEvent::Client));
    }
}
