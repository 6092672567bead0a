//! Periodic effects.

use super::execute::{Acting, Plan};
use super::{ActiveEffect, EffectDef, EffectHandle};
use crate::formula::Uses;
use crate::world::Due;
use crate::{Cause, Context, Duration, Fault, Sections, Time};

impl Context<'_> {
    /// A tick is due. The schedule runs on even when the tick is skipped, unless it will start afresh anyway:
    /// a recharge that has nothing to do must cost neither time nor traffic.
    #[inline(always)]
    pub(crate) fn tick(&mut self, handle: EffectHandle) {
        let (library, EffectHandle { actor, serial }) = (self.library, handle);
        let Some(active) =
            self.edit(actor, Sections::EFFECTS).and_then(|it| it.effects.get_mut(serial))
        else {
            return;
        };
        let (effect, def) = (active.effect, &library.effects[active.effect]);
        active.next_tick = if active.inhibited && def.restarts_period() {
            Time::NEVER
        } else {
            active.next_tick + active.period.max(Duration::MILLISECOND)
        };
        let next_tick = active.next_tick;
        if def.clock.is_none() {
            self.schedule(actor, next_tick, Due::EffectTick, serial);
        }
        self.state.cause = Cause::Effect { holder: actor, effect };
        self.execute_periodic(handle, def);
    }

    #[inline(always)]
    pub(super) fn execute_periodic(&mut self, handle: EffectHandle, def: &EffectDef) {
        let Some(effect) = self
            .view()
            .effect(handle)
            .filter(|it| !it.is_inhibited() && it.runs_here() && it.holder.is_living())
        else {
            return;
        };
        let ActiveEffect { source, level, stacks, ref details, .. } = *effect.active;
        let acting = Acting { def, holder: handle.actor, source, level, stacks, tags: &def.tags };
        match def.known_change(effect.holder, source) {
            Some(change) if stacks == 1 && details.is_none() => self.execute(acting, &[change]),
            _ => self.plan_and_execute(handle, acting),
        }
        if def.uses.contains(Uses::RANDOM) {
            self.count_draws(handle);
        }
        self.start_effect_steps(handle, def.on_tick);
    }

    #[inline(never)]
    fn plan_and_execute(&mut self, handle: EffectHandle, acting: Acting<'_>) {
        let Some(effect) = self.view().effect(handle) else { return };
        let (id, env, mut plan) = (effect.id(), effect.env(), Plan::default());
        // Copied, as the effect may end while its changes are written.
        let tags = env.tags.clone();
        match plan.make(acting.def, &env, effect.holder, effect.weight()) {
            Ok(()) => self.carry_out(Acting { tags: &tags, ..acting }, &plan),
            Err(error) => self.fault(handle.actor, Fault::Effect(id, error)),
        }
    }
}
