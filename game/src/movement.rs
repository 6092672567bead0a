//! Bodies are the game's. The rules only say how fast they go, and whether they may.

use abilities_death::Mortal;
use bevy::prelude::*;
use gas_bevy::Gas;
use gas_core::ActorRef;

use crate::bots::is_bot;
use crate::names::Names;

/// Half the arena's size, in metres.
pub const ARENA: Vec2 = Vec2::new(19.0, 8.5);

/// Where an actor wants to go.
#[derive(Component, Default)]
pub struct Heading(pub Vec2);

pub fn position(actor: ActorRef<'_>) -> Vec2 {
    gas_bevy::to_bevy(actor.position()).truncate()
}

pub fn radius(actor: ActorRef<'_>, names: &Names) -> f32 {
    actor.attribute(names.radius).unwrap_or(0.5) as f32
}

/// A player's heading comes from held inputs, so a remote player needs no code of its own.
pub fn steer(gas: Res<Gas>, names: Res<Names>, mut bodies: Query<(Entity, &mut Heading)>) {
    for (entity, mut heading) in &mut bodies {
        if let Some(player) = gas.actor(entity).filter(|&it| !is_bot(it)) {
            heading.0 =
                names.moves.iter().filter(|it| player.is_holding(it.1)).map(|it| it.2).sum();
        }
    }
}

pub fn walk(
    gas: Res<Gas>,
    names: Res<Names>,
    time: Res<Time>,
    mut bodies: Query<(Entity, &Heading, &mut Transform)>,
) {
    let standing = gas.view().actors().filter(|it| it.is_alive());
    let crowd: Vec<_> = standing.map(|it| (position(it), radius(it, &names))).collect();
    for (entity, heading, mut transform) in &mut bodies {
        let Some(actor) = gas.actor(entity).filter(|it| it.accepts_input(names.moves[0].1)) else {
            continue;
        };
        let (at, size) = (position(actor), radius(actor, &names));
        let speed = actor.attribute(names.speed).unwrap_or(0.0) as f32;
        let overlap = |&(other, other_size): &(Vec2, f32)| {
            (at - other).normalize_or_zero() * (size + other_size - at.distance(other)).max(0.0)
        };
        let step = heading.0.normalize_or_zero() * speed * time.delta_secs()
            + crowd.iter().map(overlap).sum::<Vec2>() / 4.0;
        if step != Vec2::ZERO {
            transform.translation = (at + step).clamp(-ARENA, ARENA).extend(0.0);
        }
    }
}
