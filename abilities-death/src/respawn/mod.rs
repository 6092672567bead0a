//! The next life: when it comes, where it starts, and what it starts with.

mod loadout;
mod points;
mod policy;

use gas_core::{ActorId, AvatarId, Context, Duration, EffectSpec, EndReason, Owner};

pub use loadout::Inventory;
pub(crate) use loadout::{FinishLoadout, Loadout, finish_intro, outfit, swap_weapon};
pub(crate) use points::{Rotation, SpawnPoints, SpawnRule};
pub use policy::Prompt;
pub(crate) use policy::{Policy, after_death, announce, answer_prompt, count_down, plan};

use crate::alarm::Due;
use crate::fate::{Corpse, Fate, Phase};
use crate::health::Vitality;
use crate::rules::Rules;
use crate::score::Attackers;
use crate::{Death, DeathError, DeathEvent, death, downed};

/// Begins the next life now, from any state.
pub(crate) fn respawn(world: &mut Context<'_>, actor: ActorId) -> Result<(), DeathError> {
    let library = world.library();
    let rules = Rules::of(library).ok_or(DeathError::NoBody)?;
    let config =
        Death::ability_of(world.actor(actor)?).and_then(|ability| Death::behind(library, ability));
    death::trace(world, actor, None, "respawned");
    if let Ok((downing, _)) = downed::downed(world, actor) {
        downed::leave(world, actor);
        world.end_activation(downing.fall.activation(actor), EndReason::Cancelled);
    }
    death::mark_finished(world, actor);
    death::cancel_abilities(world, rules, actor, None);
    leave_corpse(world, actor, config);
    world.end_life(actor);

    let (refill, clear_tags) = Death::renewal(config, rules);
    world.remove_tagged(actor, clear_tags)?;
    world.revoke_archetype_sets(actor);
    world.update(actor, |fate: &mut Fate| (fate.phase, fate.downs) = (Phase::Standing, 0));
    world.update(actor, std::mem::take::<Vitality>);
    world.update(actor, std::mem::take::<Attackers>);
    for status in [rules.tags.downed, rules.tags.dead] {
        let _ = world.remove_tag(actor, status, Owner::Actor);
    }
    let pose =
        points::choose(world, actor, config.map_or(&SpawnRule::RoundRobin, |it| &it.spawn_at))?;
    world.spawn_avatar(actor, pose)?;
    world.begin_life(actor);
    for effect in [Some(refill), config.and_then(|it| it.spawn_protection)].into_iter().flatten() {
        let _ = world.apply_effect(actor, &EffectSpec::new(effect).from(actor));
    }
    world.report(actor, &DeathEvent::Respawned);
    outfit(world, actor, true);
    Ok(())
}

/// Parts the actor from its old avatar, which lingers if the policy says so.
fn leave_corpse(world: &mut Context<'_>, actor: ActorId, config: Option<&Death>) {
    let linger = match policy::standing_of(world, actor).zip(config) {
        Some(((dying, _, Policy::Timed(timed)), config)) => dying.fall.duration(
            world,
            actor,
            timed.corpse_linger.as_ref().unwrap_or(&config.corpse_linger),
        ),
        _ => Duration::ZERO,
    };
    let Some(body) = world.actor(actor).ok().filter(|_| linger > Duration::ZERO) else {
        return world.remove_avatar(actor);
    };
    let (pose, ragdoll) =
        (body.pose(), body.cues().any(|cue| Some(cue.tag) == config.map(|it| it.ragdoll_cue)));
    if let Some(avatar) = world.detach_avatar(actor) {
        world.update(actor, |fate: &mut Fate| fate.corpses.push(Corpse { avatar, pose, ragdoll }));
        world.set_alarm(actor, Owner::Actor, linger, &Due::Corpse(avatar));
    }
}

/// Removes one lingering corpse, or all of them.
pub(crate) fn remove_corpses(world: &mut Context<'_>, actor: ActorId, only: Option<AvatarId>) {
    let due = |corpse: &mut Corpse| only.is_none_or(|avatar| avatar == corpse.avatar);
    let gone: Vec<Corpse> =
        world.update(actor, |fate: &mut Fate| fate.corpses.extract_if(.., due).collect());
    gone.into_iter().for_each(|corpse| world.discard_avatar(actor, corpse.avatar));
}
