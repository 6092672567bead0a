use gas_tags::{HasTags, TagSet};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{ActiveEffect, EffectDef, EffectHandle};
use crate::{
    ActorId, Cause, CommandError, Context, EffectId, EventKind, EventKinds, Owner, Sections,
};

/// Why an effect ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum RemovalReason {
    /// Its time ran out.
    Expired,
    /// A command, a step, another effect, `remove_when` or its owner's end removed it.
    Removed,
    /// Its holder's life ended.
    LifeEnded,
    /// Its holder was despawned. No steps run.
    Despawned,
}

impl ActiveEffect {
    /// Whether its own, its spec's or its granted tags match any of these.
    pub fn matches(&self, def: &EffectDef, tags: &TagSet) -> bool {
        def.matches(tags) || self.details().tags.has_any(tags)
    }
}

impl Context<'_> {
    /// Ends a running effect, with all its stacks.
    pub fn remove_effect(&mut self, handle: EffectHandle) -> Result<(), CommandError> {
        self.remove_stacks(handle, u32::MAX)
    }

    /// Ends every instance of an effect on an actor.
    pub fn remove_instances(
        &mut self,
        actor: ActorId,
        effect: EffectId,
    ) -> Result<(), CommandError> {
        self.actor(actor)?.instances(effect).next().ok_or(CommandError::NoSuchEffect)?;
        self.remove_effects_where(actor, RemovalReason::Removed, |_, active| {
            active.effect == effect
        });
        Ok(())
    }

    /// Ends every effect on an actor whose own or granted tags match any of these.
    pub fn remove_tagged(&mut self, actor: ActorId, tags: &TagSet) -> Result<(), CommandError> {
        self.actor(actor)?;
        self.remove_effects_where(actor, RemovalReason::Removed, |def, active| {
            active.matches(def, tags)
        });
        Ok(())
    }

    #[inline(never)]
    pub(crate) fn remove_effects_where(
        &mut self,
        actor: ActorId,
        reason: RemovalReason,
        matches: impl Fn(&EffectDef, &ActiveEffect) -> bool,
    ) {
        let running = self.stored(actor).into_iter().flat_map(|it| &it.effects.active);
        let doomed: SmallVec<[_; 16]> = running
            .filter(|it| matches(&self.library.effects[it.effect], it))
            .map(|it| it.serial)
            .collect();
        self.batched(|world| {
            doomed
                .into_iter()
                .for_each(|serial| world.end_effect(EffectHandle { actor, serial }, reason))
        });
    }

    pub(crate) fn end_effect(&mut self, handle: EffectHandle, reason: RemovalReason) {
        let (library, EffectHandle { actor, serial }) = (self.library, handle);
        let Some(effects) = self.stored(actor).map(|it| &it.effects) else { return };
        let Some(at) = effects.position(serial) else { return };
        let effect = effects.active[at].effect;
        let def = &library.effects[effect];
        if reason == RemovalReason::Expired {
            self.state.stage.cause = Cause::Effect { holder: actor, effect };
        }
        self.start_effect_steps(
            handle,
            if reason == RemovalReason::Expired { def.on_expire } else { def.on_remove },
        );
        let Some(mut holder) = self.open(actor) else { return };
        // Starting steps leaves the effects where they are.
        let ended = holder.edit(Sections::EFFECTS).effects.active.remove(at);
        holder.emit(EventKinds::EFFECTS, || EventKind::EffectRemoved {
            effect,
            instance: serial,
            reason,
        });
        if !ended.inhibited {
            self.switch_off(handle, def, ended.source);
        }
        if let Some(details) = &ended.details {
            self.bequeath_vars(actor, crate::formula::Store::Effect(serial), &details.vars);
        }
        self.release(actor, Owner::Effect(serial));
        if def.watches {
            self.unsettle(actor);
        }
    }
}
