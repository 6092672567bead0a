//! Applying an effect on top of itself, and stacks running out.

use super::application::{Application, Lasting};
use super::def::{Expiry, Overflow, StackBy, StackDuration, StackPeriod};
use super::{Applied, ApplyError, EffectDef, EffectHandle, EffectRef, EffectSpec};
use crate::formula::{Bindings, Env, Store};
use crate::{ActorRef, CommandError, Context, EventKinds, RemovalReason, StaleActor, Time};

impl<'a> ActorRef<'a> {
    /// The instance that another application would merge with.
    #[inline]
    pub(super) fn stack_for(self, def: &EffectDef, spec: &EffectSpec) -> Option<EffectRef<'a>> {
        let by = def.stacking.as_ref()?.by;
        self.instances(spec.effect).find(|it| by == StackBy::Target || it.source() == spec.source)
    }
}

impl Context<'_> {
    /// The newest application's source, level, parameters and snapshots replace the older ones.
    pub(super) fn restack(
        &mut self,
        application: &Application<'_>,
        handle: EffectHandle,
    ) -> Result<Applied, ApplyError> {
        let (def, spec, view) = (application.def, application.spec, self.view());
        let (Some(stacking), Some(stack)) = (&def.stacking, view.effect(handle)) else {
            return Err(StaleActor(handle.actor).into());
        };
        let limit = stacking
            .limit
            .as_ref()
            .map_or(Ok(u32::MAX), |limit| application.evaluate(view, |env| env.count(limit)))?;
        let full = stack.stacks() >= limit;
        if full && stacking.overflow != Overflow::Allow {
            self.start_effect_steps_by(handle, def.on_overflow, Some(spec));
            if stacking.overflow == Overflow::Deny {
                return Err(ApplyError::StackFull);
            }
            self.end_effect(handle, RemovalReason::Removed);
            return Ok(Applied::Instant);
        }
        let stacks = stack.stacks() + u32::from(!full);
        let mut lasting = Lasting::default();
        application.evaluate(view, |env| {
            let bindings = Bindings { stacks, store: Store::Effect(handle.serial), ..env.bindings };
            application.plan_lasting(
                &Env { bindings, locals: &stack.active.details().vars, ..env.clone() },
                &mut lasting,
            )
        })?;
        stack.holder.can_take(def, &lasting.terms, Some(handle.serial))?;

        let now = stack.active.details().paused_at.unwrap_or(stack.now());
        let (source, instance) = (spec.source, Some(handle.serial));
        self.emit(handle.actor, EventKinds::EFFECTS, || spec.applied(instance));
        self.batched(|world| {
            world.change_effect(handle, |active| {
                (active.source, active.level, active.stacks) = (source, spec.level, stacks);
                application.store_details(&mut active.details);
                if let Some(duration) = lasting.duration {
                    active.duration = duration;
                    match (stacking.expiry, stacking.duration) {
                        (Expiry::PerStack, _) => active.add_stack_end(now + duration, full),
                        (_, StackDuration::Refresh) => active.ends = now + duration,
                        (_, StackDuration::Extend) => active.ends = active.ends + duration,
                        (_, StackDuration::Keep) => {}
                    }
                }
                if let (Some(period), StackPeriod::Reset) = (lasting.period, stacking.period) {
                    (active.period, active.next_tick) = (period, now + period);
                }
            });
            world.remove_opposed(handle.actor, def, instance);
        });
        self.follow_up(&lasting.follow_ups, application.tags);
        if full {
            self.start_effect_steps(handle, def.on_overflow);
        }
        self.start_effect_steps(handle, def.on_apply);
        Ok(Applied::Lasting(handle))
    }

    /// Removes some of an effect's stacks, the oldest first. Removing the last one ends it.
    pub fn remove_stacks(&mut self, handle: EffectHandle, count: u32) -> Result<(), CommandError> {
        let stacks = self.view().effect(handle).ok_or(CommandError::NoSuchEffect)?.stacks();
        if count >= stacks {
            self.end_effect(handle, RemovalReason::Removed);
        } else {
            self.change_effect(handle, |active| active.drop_stacks(count));
        }
        Ok(())
    }

    /// The effect's time, or one stack's, has run out.
    pub(crate) fn expire(&mut self, handle: EffectHandle) {
        let Some(effect) = self.view().effect(handle) else { return };
        let Some(stacking) = &effect.def().stacking else {
            return self.end_effect(handle, RemovalReason::Expired);
        };
        let (now, stacks) = (effect.now(), effect.stacks());
        let due =
            1 + effect.active.details().later_ends.partition_point(|&ends| ends <= now) as u32;
        let restart = |active: &mut super::ActiveEffect| active.ends = now + active.duration;
        match stacking.expiry {
            Expiry::Restart => self.change_effect(handle, restart),
            Expiry::DropOne if stacks > 1 => self.change_effect(handle, |active| {
                active.stacks -= 1;
                restart(active);
            }),
            Expiry::PerStack if stacks > due => {
                self.change_effect(handle, |active| active.drop_stacks(due))
            }
            _ => self.end_effect(handle, RemovalReason::Expired),
        }
    }
}

impl super::ActiveEffect {
    /// Gives a new stack its own timer. At the limit it takes the place of the one that ends first.
    fn add_stack_end(&mut self, ends: Time, replaces: bool) {
        let first = self.ends;
        let all = &mut self.details_mut().later_ends;
        if !replaces {
            all.insert(0, first);
        }
        all.insert(all.partition_point(|&it| it <= ends), ends);
        self.ends = all.remove(0);
    }

    fn drop_stacks(&mut self, count: u32) {
        self.stacks -= count;
        if let Some(details) = &mut self.details {
            let dropped = details.later_ends.len().min(count as usize);
            self.ends = details.later_ends.drain(..dropped).next_back().unwrap_or(self.ends);
        }
    }
}
