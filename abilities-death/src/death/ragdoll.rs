//! The ragdoll is a persistent cue on the avatar. No physics is replicated.

use gas_core::{ActorId, Context, Cue, CustomStep, FormulaError, Owner, Scope, Who};
use serde::Deserialize;

use crate::alarm::Due;
use crate::fate::{Dying, Phase, set_phase};
use crate::{Death, DeathError};

pub(crate) fn set_ragdoll(
    world: &mut Context<'_>,
    actor: ActorId,
    on: bool,
) -> Result<(), DeathError> {
    let body = world.actor(actor)?;
    let tag =
        Death::of(body).filter(|_| body.avatar().is_some()).ok_or(DeathError::NoBody)?.ragdoll_cue;
    if !on {
        world.remove_cue(actor, tag, Owner::Avatar);
        return Ok(());
    } else if body.cues().all(|cue| cue.tag != tag) {
        world.add_cue(actor, Cue::on(body, tag), Owner::Avatar)?;
    }
    let dying = Phase::at(world, actor).dying().filter(|it| !it.ragdolled);
    if let Some((dying, config)) =
        dying.and_then(|it| Some((it, Death::behind(world.library(), it.fall.ability)?)))
    {
        set_phase(world, actor, Phase::Dead(Dying { ragdolled: true, ..dying }));
        let delay = dying.fall.duration(world, actor, &config.ragdoll_duration);
        world.set_alarm(actor, Owner::Activation(dying.fall.run), delay, &Due::FinishDeath);
    }
    world.stop_montage(actor);
    Ok(())
}

/// The step `Ragdoll(on: true, who: Owner)`.
#[derive(Deserialize)]
pub(crate) struct Ragdoll {
    on: Option<bool>,
    #[serde(default)]
    who: Who,
}

impl CustomStep for Ragdoll {
    const NAME: &'static str = "Ragdoll";

    fn run(&self, world: &mut Context<'_>, scope: &mut Scope) -> Result<(), FormulaError> {
        let _ = self.who.of(scope).map(|actor| set_ragdoll(world, actor, self.on.unwrap_or(true)));
        Ok(())
    }
}
