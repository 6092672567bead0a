//! `squad_wipe`: a squad with nobody left standing bleeds out at once.

use gas_core::{ActorId, ActorRef, Attitude, Context, Duration, Owner, Visibility, WorldData};
use serde::{Deserialize, Serialize};

use crate::alarm::Due;
use crate::fate::Phase;

/// The downed actors that have `squad_wipe`, so that a game without it pays nothing.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SquadWatch(pub Vec<ActorId>);

impl WorldData for SquadWatch {
    const NAME: &'static str = "SquadWatch";
    const VISIBLE_TO: Visibility = Visibility::Server;
}

/// Someone has fallen or left. The check comes once that has taken its course.
pub(crate) fn alert_squads(world: &mut Context<'_>) {
    for actor in world.view().world_data::<SquadWatch>().0 {
        world.set_alarm(actor, Owner::Life, Duration::ZERO, &Due::SquadCheck);
    }
}

/// A squad is a party, or for an actor without one, everyone friendly.
pub(crate) fn check_squad(world: &mut Context<'_>, actor: ActorId) {
    let Ok(fallen) = world.actor(actor) else { return };
    let view = world.view();
    let has_hope = |member: ActorRef<'_>| match Phase::of(member) {
        Phase::Standing => !member.is_leaving(),
        Phase::Downed(downing) => downing.self_reviving,
        Phase::Dead(_) => false,
    };
    let is_friend = |other: &ActorRef<'_>| view.attitude(actor, other.id()) == Attitude::Friendly;
    let is_hopeful = match fallen.party() {
        Some(party) => view.party_members(party).any(has_hope),
        None => view.actors().filter(is_friend).any(has_hope),
    };
    if !is_hopeful {
        let _ = super::finish_off(world, actor, None);
    }
}
