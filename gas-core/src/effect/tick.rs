//! Periodic effects.

use super::execute::{Acting, Plan};
use super::{ActiveEffect, EffectHandle};
use crate::formula::Uses;
use crate::world::{Due, Editor};
use crate::{Cause, Context, Duration, Fault, Sections, Time};

/// How far a tick has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tick {
    Done,
    /// The next one is scheduled, and this one is left to [`Context::execute_periodic`].
    Unexecuted,
}

impl Editor<'_> {
    /// Moves the schedule of the effect at this place on, and executes it if that takes nothing but
    /// its holder.
    ///
    /// The schedule runs on even when the tick is skipped, unless it will start afresh anyway:
    /// a recharge that has nothing to do must cost neither time nor traffic.
    #[inline(always)]
    pub fn tick(&mut self, at: usize) -> Tick {
        let (library, holder) = (self.library, self.id);
        let active = &mut self.edit(Sections::EFFECTS).effects.active[at];
        let def = &library.effects[active.effect];
        active.next_tick = if active.inhibited && def.restarts_period() {
            Time::NEVER
        } else {
            active.next_tick + active.period.max(Duration::MILLISECOND)
        };
        let ActiveEffect { serial, effect, source, level, stacks, inhibited, next_tick, .. } =
            *active;
        if def.clock.is_none() {
            self.stage.schedule(holder, next_tick, Due::EffectTick, serial);
        }
        self.set_cause(Cause::Effect { holder, effect });
        if inhibited || !self.identity.living || self.is_departed() {
            return Tick::Done;
        }
        let acting = Acting { def, holder, source, level, stacks, tags: &def.tags };
        if self.stage.machine.is_authority()
            && let Some(sum) = self.known_sum(acting)
        {
            self.add_sum(acting, sum);
            return Tick::Done;
        }
        Tick::Unexecuted
    }
}

impl Context<'_> {
    /// A tick is due.
    pub(crate) fn tick(&mut self, handle: EffectHandle) {
        let Some(mut holder) = self.open(handle.actor) else { return };
        if holder
            .effects
            .position(handle.serial)
            .is_some_and(|at| holder.tick(at) == Tick::Unexecuted)
        {
            self.execute_periodic(handle);
        }
    }

    #[inline(never)]
    pub(crate) fn execute_periodic(&mut self, handle: EffectHandle) {
        let effect = self.view().effect(handle);
        let Some(effect) =
            effect.filter(|it| !it.is_inhibited() && it.runs_here() && it.holder.is_living())
        else {
            return;
        };
        let ActiveEffect { effect: id, source, level, stacks, .. } = *effect.active;
        let (def, env, mut plan) = (&self.library.effects[id], effect.env(), Plan::default());
        // Copied, as the effect may end while its changes are written.
        let tags = &env.tags.clone();
        match plan.make(def, &env, effect.holder, effect.weight()) {
            Ok(()) => self.carry_out(
                Acting { def, holder: handle.actor, source, level, stacks, tags },
                &plan,
            ),
            Err(error) => self.fault(handle.actor, Fault::Effect(id, error)),
        }
        if def.uses.contains(Uses::RANDOM) {
            self.count_draws(handle);
        }
        self.start_effect_steps(handle, def.on_tick);
    }
}
