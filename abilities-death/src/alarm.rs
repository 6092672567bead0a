use gas_core::{ActorId, Alarm, AvatarId, Context};
use serde::{Deserialize, Serialize};

use crate::{death, downed, interaction, respawn};

/// This module's timers. They run on the server alone.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Due {
    BleedOut,
    SelfRevive,
    SquadCheck,
    Scan,
    LeaseCheck,
    EndLife,
    Ragdoll,
    FinishDeath,
    Countdown,
    Respawn,
    Corpse(AvatarId),
    Despawn,
    Intro,
}

impl Alarm for Due {
    const NAME: &'static str = "DeathTimer";

    fn ring(self, world: &mut Context<'_>, actor: ActorId) {
        match self {
            Self::BleedOut => drop(downed::finish_off(world, actor, None)),
            Self::SelfRevive => downed::revive_by_tag(world, actor),
            Self::SquadCheck => downed::check_squad(world, actor),
            Self::Scan => interaction::scan(world, actor),
            Self::LeaseCheck => interaction::check_leases(world, actor),
            Self::EndLife => world.end_life(actor),
            Self::Ragdoll => drop(death::set_ragdoll(world, actor, true)),
            Self::FinishDeath => death::finish(world, actor),
            Self::Countdown => respawn::count_down(world, actor),
            Self::Respawn => drop(respawn::respawn(world, actor)),
            Self::Corpse(avatar) => respawn::remove_corpses(world, actor, Some(avatar)),
            Self::Despawn => drop(world.despawn(actor)),
            Self::Intro => drop(respawn::finish_intro(world, actor)),
        }
    }
}
