//! An effect while it lasts: switching on and off, and following the world.

use super::def::AfterInhibition;
use super::execute::Acting;
use super::terms::{Terms, lasting_terms};
use super::{ActiveEffect, EffectDef, EffectHandle};
use crate::actor::{Held, Offered};
use crate::attribute::Term;
use crate::formula::Uses;
use crate::script::Start;
use crate::world::{Due, Subscriptions};
use crate::{
    ActorId, Cause, Context, EventKind, EventKinds, Fault, Owner, RemovalReason, Sections, Steps,
};

impl super::EffectRef<'_> {
    pub(crate) fn subscribe(self, subscriptions: &mut Subscriptions) {
        let (library, def, bindings) = (self.holder.view.library, self.def(), self.env().bindings);
        let conditions =
            [&def.remove_when, &def.active_while].into_iter().flatten().map(|it| &it.0);
        let modifiers = def.lasting_modifiers().iter();
        let live =
            modifiers.flat_map(|it| [Some(&it.magnitude), it.options.when.as_deref()]).flatten();
        conditions
            .chain(live)
            .for_each(|formula| subscriptions.follow(library, formula, &bindings));
        if def.uses.intersects(Uses::SOURCE | Uses::INSTIGATOR) {
            subscriptions.keep(self.source());
        }
    }
}

impl Context<'_> {
    /// Gives all that an active effect gives. It must be called in a batch.
    #[inline]
    pub(super) fn switch_on(
        &mut self,
        handle: EffectHandle,
        def: &EffectDef,
        terms: &[Option<Term>],
    ) {
        let EffectHandle { actor, serial } = handle;
        let Some(mut holder) = self.open(actor) else { return };
        let effects = &mut holder.edit(Sections::EFFECTS).effects;
        effects.guarding += u32::from(def.guards());
        let Some(active) = effects.get_mut(serial) else { return };
        active.inhibited = false;
        let ActiveEffect { source, level, stacks, .. } = *active;
        holder.add_terms(serial, def, terms, source);
        def.grants_tags.iter().for_each(|tag| holder.count_tag(tag));
        let position = holder.avatar.pose.position;
        for offered in &def.grants_abilities {
            self.acquire(
                actor,
                Owner::Effect(serial),
                Held::Ability(Offered { level: offered.level.or(Some(level)), ..*offered }),
            );
        }
        for &tag in &def.cues {
            let magnitude = terms.iter().flatten().next().map_or(0.0, |term| term.magnitude);
            let acting = Acting { def, holder: actor, source, level, stacks, tags: &def.tags };
            let _ =
                self.add_cue(actor, acting.cue(tag, magnitude, position), Owner::Effect(serial));
        }
    }

    /// Takes back all that an effect gave, now that it is inhibited or out of the list.
    #[inline]
    pub(super) fn switch_off(
        &mut self,
        handle: EffectHandle,
        def: &EffectDef,
        source: Option<ActorId>,
    ) {
        let EffectHandle { actor, serial } = handle;
        let Some(mut holder) = self.open(actor) else { return };
        holder.edit(Sections::EFFECTS).effects.guarding -= u32::from(def.guards());
        holder.remove_terms(serial, def, source);
        self.flush_attributes();
        if !def.grants_tags.is_empty()
            && let Some(mut holder) = self.open(actor)
        {
            def.grants_tags.iter().for_each(|tag| holder.uncount_tag(tag));
        }
        if !def.grants_abilities.is_empty() {
            self.release_holds(actor, |hold| {
                hold.owner == Owner::Effect(serial) && matches!(hold.held, Held::Ability(_))
            });
        }
        if !def.cues.is_empty() {
            self.release_cues(actor, |cue| cue.owner == Owner::Effect(serial));
        }
    }

    /// Makes an active effect inhibited.
    pub(super) fn inhibit(
        &mut self,
        handle: EffectHandle,
        def: &EffectDef,
        source: Option<ActorId>,
    ) {
        let holder = self.edit(handle.actor, Sections::EFFECTS);
        holder
            .and_then(|it| it.effects.get_mut(handle.serial))
            .into_iter()
            .for_each(|it| it.inhibited = true);
        self.switch_off(handle, def, source);
    }

    fn set_terms(
        &mut self,
        handle: EffectHandle,
        def: &EffectDef,
        terms: &[Option<Term>],
        source: Option<ActorId>,
    ) {
        if let Some(mut holder) = self.open(handle.actor) {
            holder.set_terms(handle.serial, def, terms, source);
            self.flush_attributes();
        }
    }

    /// Changes stacks, level or times, and then everything that follows from them.
    pub(super) fn change_effect(
        &mut self,
        handle: EffectHandle,
        change: impl FnOnce(&mut ActiveEffect),
    ) {
        let library = self.library;
        let Some(active) = self
            .edit(handle.actor, Sections::EFFECTS)
            .and_then(|it| it.effects.get_mut(handle.serial))
        else {
            return;
        };
        let (ticked, ended, was_paused) = (active.next_tick, active.ends, active.is_paused());
        change(active);
        let def = &library.effects[active.effect];
        let ActiveEffect { next_tick, ends, level, .. } = *active;
        // Turn clocks keep their own time.
        if def.clock.is_none() && !active.is_paused() {
            for (due, at, was) in
                [(Due::EffectTick, next_tick, ticked), (Due::EffectEnd, ends, ended)]
            {
                if at != was || was_paused {
                    self.schedule(handle.actor, at, due, handle.serial);
                }
            }
        }
        self.report_effect_change(handle);
        self.update_terms(handle);
        for offered in def.grants_abilities.iter().filter(|it| it.level.is_none()) {
            self.level_grant(handle.actor, offered.ability, Owner::Effect(handle.serial), level);
        }
        if def.watches {
            self.unsettle(handle.actor);
        }
    }

    pub(crate) fn update_terms(&mut self, handle: EffectHandle) {
        let library = self.library;
        let Some(effect) = self.view().effect(handle).filter(|it| !it.is_inhibited()) else {
            return;
        };
        let (id, source) = (effect.id(), effect.source());
        match lasting_terms(effect.def(), &effect.env()) {
            Ok(terms) => self.set_terms(handle, &library.effects[id], &terms, source),
            Err(error) => self.fault(handle.actor, Fault::Effect(id, error)),
        }
    }

    pub(super) fn report_effect_change(&mut self, handle: EffectHandle) {
        let Some(it) = self.view().effect(handle) else { return };
        let (effect, stacks, ends, inhibited) =
            (it.id(), it.stacks(), it.ends(), it.is_inhibited());
        self.emit(handle.actor, EventKinds::EFFECTS, || EventKind::EffectChanged {
            effect,
            instance: handle.serial,
            stacks,
            ends,
            inhibited,
        });
    }

    /// Re-reads what the effect watches. When `remove_when` holds, it changes nothing and gives true.
    pub(crate) fn refresh_effect(&mut self, handle: EffectHandle) -> bool {
        let library = self.library;
        let Some(effect) = self.view().effect(handle).filter(|it| it.runs_here()) else {
            return false;
        };
        let (id, def, env) = (effect.id(), &library.effects[effect.id()], effect.env());
        let judge = || {
            let removed = def.remove_when.as_ref().map_or(Ok(false), |it| env.holds(it))?;
            let active = env.allows(def.active_while.as_deref())?;
            Ok((
                removed,
                active,
                if active && !removed { lasting_terms(def, &env)? } else { Terms::new() },
            ))
        };
        let (was_active, source, verdict) = (!effect.is_inhibited(), effect.source(), judge());
        self.state.stage.cause = Cause::Effect { holder: handle.actor, effect: id };
        match verdict {
            Err(error) => self.fault(handle.actor, Fault::Effect(id, error)),
            Ok((true, ..)) => return true,
            Ok((_, true, terms)) if was_active => self.set_terms(handle, def, &terms, source),
            Ok((_, true, terms)) => {
                self.switch_on(handle, def, &terms);
                self.resume_period(handle, def);
            }
            Ok(_) if was_active => {
                self.inhibit(handle, def, source);
                self.report_effect_change(handle);
            }
            Ok(_) => {}
        }
        false
    }

    pub(crate) fn remove_spent(&mut self, handle: EffectHandle) {
        if let Some(effect) = self.view().effect(handle).map(|it| it.id()) {
            self.state.stage.cause = Cause::Effect { holder: handle.actor, effect };
            self.end_effect(handle, RemovalReason::Removed);
        }
    }

    fn resume_period(&mut self, handle: EffectHandle, def: &EffectDef) {
        let Some(effect) = self.view().effect(handle) else { return };
        let now = effect.active.details().paused_at.unwrap_or(effect.now());
        let policy =
            if def.period.is_some() { def.after_inhibition } else { AfterInhibition::KeepPeriod };
        self.change_effect(handle, |active| {
            if policy != AfterInhibition::KeepPeriod {
                active.next_tick = now + active.period;
            }
        });
        if policy == AfterInhibition::TickAndReset {
            self.execute_periodic(handle);
        }
    }

    /// Moves an effect on to its next stream of random draws.
    pub(super) fn count_draws(&mut self, handle: EffectHandle) {
        if self.view().effect(handle).is_some_and(|it| it.def().uses.contains(Uses::RANDOM))
            && let Some(active) = self
                .edit(handle.actor, Sections::EFFECTS)
                .and_then(|it| it.effects.get_mut(handle.serial))
        {
            active.details_mut().draws = active.details().draws.wrapping_add(1);
        }
    }

    #[inline]
    pub(super) fn start_effect_steps(&mut self, handle: EffectHandle, steps: Steps) {
        if !steps.is_empty() {
            self.start_effect_steps_by(handle, steps, None);
        }
    }

    /// With a `spec` that did not merge, the steps are its source's doing.
    pub(super) fn start_effect_steps_by(
        &mut self,
        handle: EffectHandle,
        steps: Steps,
        spec: Option<&crate::EffectSpec>,
    ) {
        if !steps.is_empty()
            && let Some(effect) = self.view().effect(handle).filter(|it| it.runs_here())
        {
            let (mut scope, agent) =
                (effect.env().to_scope(), spec.map_or(effect.source(), |it| it.source));
            (scope.bindings.source, scope.bindings.instigator) = (agent, agent);
            let cause = Cause::Effect { holder: handle.actor, effect: effect.id() };
            self.count_draws(handle);
            self.start_steps(Start {
                steps,
                scope,
                owner: Owner::Effect(handle.serial),
                agent,
                cause,
            });
        }
    }
}

impl EffectDef {
    /// Whether its period starts afresh after inhibition.
    pub(crate) fn restarts_period(&self) -> bool {
        self.period.is_some() && self.after_inhibition != AfterInhibition::KeepPeriod
    }
}
