//! Getting up again: by another's hand, by an event, or by a tag.

use gas_core::{ActorId, ActorRef, Context, EndReason, HasTags, Origin, Owner};

use super::{Downed, downed, leave};
use crate::alarm::Due;
use crate::fate::{Downing, Phase, set_phase};
use crate::rules::Rules;
use crate::{DeathError, DeathEvent, death, health, score};

/// The least share of health that a revive gives, whatever its formula says.
const LEAST_HEALTH: f64 = 0.001;

impl Downed {
    pub(crate) fn allows_revive(&self, actor: ActorRef<'_>) -> Result<(), DeathError> {
        self.revive_blocked_by
            .iter()
            .find(|&tag| actor.has(tag))
            .map_or(Ok(()), |tag| Err(DeathError::ReviveBlocked(tag)))
    }

    pub(super) fn follow_self_revive_tags(
        &self,
        world: &mut Context<'_>,
        actor: ActorId,
        downing: Downing,
    ) {
        let self_reviving = world.actor(actor).is_ok_and(|it| {
            it.tags().has_any(&self.self_revive_tags) && self.allows_revive(it).is_ok()
        });
        if self_reviving == downing.self_reviving {
            return;
        }
        set_phase(world, actor, Phase::Downed(Downing { self_reviving, ..downing }));
        if self_reviving {
            let delay = downing.fall.duration(world, actor, &self.self_revive_delay);
            world.set_alarm(actor, Owner::Activation(downing.fall.run), delay, &Due::SelfRevive);
        } else {
            world.clear_alarm(actor, &Due::SelfRevive);
            super::alert_squads(world);
        }
    }
}

pub(crate) fn revive(
    world: &mut Context<'_>,
    actor: ActorId,
    by: Option<ActorId>,
) -> Result<(), DeathError> {
    let (Downing { fall, .. }, config) = downed(world, actor)?;
    config.allows_revive(world.actor(actor)?)?;
    let rules = Rules::of(world.library()).ok_or(DeathError::NotDowned)?;
    death::trace(world, actor, by, "revived");
    let scope = fall.scope(world, actor).with_instigator(by);

    leave(world, actor);
    let _ = world.remove_tag(actor, rules.tags.downed, Owner::Actor);
    health::set_latch(world, actor, false);
    let share = fall
        .number(world, &config.revive_health, scope.clone().with_instigator(by.or(Some(actor))))
        .max(LEAST_HEALTH);
    let amount = share * world.actor(actor)?.attribute(rules.max_health).unwrap_or_default();
    let _ = world.set_base(actor, rules.health, amount, Origin::by(by));
    match config.get_up_montage {
        Some(montage) => drop(world.play_montage(actor, montage)),
        None => config.stop_downed_montage(world, actor),
    }
    world.start_passive_abilities(actor);
    world.end_activation(fall.activation(actor), EndReason::Completed);

    score::credit(world, by, actor, |score| &mut score.revives);
    world.report(actor, &DeathEvent::Revived { by });
    world.run_steps(config.on_revived, scope, Owner::Life);
    Ok(())
}

/// The revive that a tag has been counting down to. It uses up one stack of the effect behind the tag.
pub(crate) fn revive_by_tag(world: &mut Context<'_>, actor: ActorId) {
    let (Ok((_, config)), Ok(holder)) = (downed(world, actor), world.actor(actor)) else { return };
    let granting = holder
        .effects()
        .find(|it| !it.is_inhibited() && it.def().granted_tags().has_any(&config.self_revive_tags));
    let spent = granting.filter(|_| config.consume).map(|it| it.handle());
    if revive(world, actor, Some(actor)).is_ok() {
        let _ = spent.map(|handle| world.remove_stacks(handle, 1));
    }
}
