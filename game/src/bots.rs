//! Teammates and enemies. They give the same commands as a player.

use abilities_death::{Interact, Mortal};
use bevy::prelude::*;
use gas_bevy::Gas;
use gas_core::{AbilityId, ActorRef, Attitude, Control, HasTags};

use crate::input::offer;
use crate::movement::{Heading, position};
use crate::names::Names;

/// A teammate backs away from an enemy that is this near.
const ARMS_LENGTH: f32 = 2.0;

/// A teammate holds the ground within this distance of the middle.
const HOME: f32 = 5.0;

pub fn is_bot(actor: ActorRef<'_>) -> bool {
    actor.control() == Control::Bot
}

#[derive(Default)]
struct Plan {
    heading: Vec2,
    ability: Option<AbilityId>,
    interact: Option<Interact>,
}

pub fn think(mut gas: ResMut<Gas>, names: Res<Names>, mut bodies: Query<(Entity, &mut Heading)>) {
    for (entity, mut heading) in &mut bodies {
        let Some(bot) = gas.actor(entity).filter(|&it| is_bot(it)) else { continue };
        let (who, plan) = (bot.id(), plan(bot, &names));
        heading.0 = plan.heading;
        let Some(world) = gas.authority() else { return };
        // A refusal only means trying again next tick.
        let _ = plan.ability.map(|ability| world.activate(who, ability));
        let _ = plan.interact.map(|interact| world.run(interact));
    }
}

fn plan(bot: ActorRef<'_>, names: &Names) -> Plan {
    if !bot.is_alive() || bot.interacting().is_some() {
        return Plan::default();
    }
    let (who, at, world) = (bot.id(), position(bot), bot.world());
    if let Some((target, option)) = offer(bot).filter(|it| !is_attended(bot, it.0)) {
        return Plan { interact: Some(Interact { who, target, option }), ..default() };
    }
    let nearest = |wanted: &dyn Fn(ActorRef<'_>) -> bool| {
        let ways = world.actors().filter(|&it| wanted(it)).map(|it| position(it) - at);
        ways.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
    };
    let hostile = |it: ActorRef<'_>| world.attitude(who, it.id()) == Attitude::Hostile;
    let enemy = nearest(&|it| it.is_alive() && hostile(it));
    let teammate = bot.team().has(names.squad);
    let downed =
        nearest(&|it| it.is_downed() && (teammate || hostile(it)) && !is_attended(bot, it.id()));

    let in_reach = |ability: AbilityId, way: Vec2| {
        names.abilities.get(&ability).and_then(|ui| ui.reach).is_some_and(|it| way.length() <= it)
    };
    let reaches = |way| bot.abilities().any(|it| in_reach(it, way));

    let heading = match (enemy, downed) {
        (_, Some(way)) if teammate || enemy.is_none() => way,
        (Some(way), _) if !teammate => {
            if reaches(way) {
                Vec2::ZERO
            } else {
                way
            }
        }
        (Some(way), _) if way.length() < ARMS_LENGTH => -way.normalize_or_zero() - at / HOME,
        _ if teammate && at.length() > HOME => -at,
        _ => Vec2::ZERO,
    };
    let usable = |&it: &AbilityId| {
        enemy.is_some_and(|way| in_reach(it, way)) && bot.can_activate(it).is_ok()
    };
    let ability = bot.abilities().find(usable);
    Plan { heading, ability, interact: None }
}

/// Whether one of the bot's own side is already seeing to a downed actor.
fn is_attended(bot: ActorRef<'_>, target: gas_core::ActorId) -> bool {
    let side = bot.world().actors().filter(|it| it.team() == bot.team());
    side.filter_map(Mortal::interacting).any(|it| it.target == target)
}
