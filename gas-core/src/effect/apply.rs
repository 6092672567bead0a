//! Applying an effect. Everything that can refuse it is worked out before anything is written.

use std::cell::Cell;

use gas_tags::{HasTags, TagSet};

use super::application::{Application, Lasting};
use super::execute::{Acting, Plan, magnitude};
use super::{ActiveEffect, Applied, ApplyError, EffectDef, EffectHandle, EffectSpec, Lasts};
use crate::actor::Presence;
use crate::formula::{Bindings, Env, Uses};
use crate::script::Start;
use crate::{
    ActorId, ActorRef, Cause, Context, EventKind, EventKinds, Fault, FormulaError, Owner, Params,
    RemovalReason, Sections, StaleActor, Time, View,
};

impl View<'_> {
    /// Takes the spec's snapshots of its source now. It can then be applied after the source is gone.
    pub fn capture(self, mut spec: EffectSpec) -> Result<EffectSpec, ApplyError> {
        let def = self.library.effect(spec.effect).ok_or(ApplyError::UnknownId)?;
        let Some(source) = spec.source.map(|it| self.actor(it)).transpose()? else {
            return Ok(spec);
        };
        let bindings = Bindings {
            instigator: spec.source,
            level: spec.level,
            ..Bindings::of(source.id, self.now())
        };
        for snapshot in def.snapshots.iter().filter(|it| it.source_only) {
            let value = Env { params: &spec.params, ..Env::new(self, bindings) }
                .eval(&snapshot.read, &[])?;
            spec.params.set(snapshot.key, value);
        }
        Ok(EffectSpec { captured: true, ..spec })
    }

    #[inline(always)]
    fn admit(
        self,
        target: ActorRef<'_>,
        def: &EffectDef,
        spec: &EffectSpec,
    ) -> Result<(), ApplyError> {
        if let Some(source) = spec.source
            && self.state.actors.get(source).is_none()
        {
            let readable = self.state.actors.get_even_departed(source).is_some()
                || !def.uses.contains(Uses::SOURCE);
            if !(spec.captured && readable) {
                return Err(StaleActor(source).into());
            }
        }
        if spec.tags.iter().any(|tag| self.library.tags().name(tag).is_none()) {
            return Err(ApplyError::UnknownId);
        } else if !spec.level.is_finite() || !spec.params.is_finite() {
            return Err(FormulaError::NotFinite.into());
        } else if let Some(&missing) =
            def.params.iter().find(|&&key| spec.params.get(key).is_none())
        {
            return Err(FormulaError::MissingParameter(missing).into());
        } else if !(target.is_living() || def.survives_death)
            || target.actor.identity.presence == Presence::Leaving
        {
            return Err(ApplyError::BetweenLives);
        } else if target.actor.effects.guarding == 0 {
            return Ok(());
        }
        let protects = |it: &super::EffectRef<'_>| {
            let immune_to = &it.def().immune_to;
            !it.is_inhibited() && (def.matches(immune_to) || spec.tags.has_any(immune_to))
        };
        target.effects().find(protects).map_or(Ok(()), |it| Err(ApplyError::Immune(it.id())))
    }
}

impl Context<'_> {
    /// Applies an effect, whole or not at all.
    pub fn apply_effect(
        &mut self,
        target: ActorId,
        spec: &EffectSpec,
    ) -> Result<Applied, ApplyError> {
        let def = self.library.effect(spec.effect).ok_or(ApplyError::UnknownId)?;
        if !self.affects(target) {
            // Harm to others is never predicted.
            return Ok(Applied::Instant);
        }
        let outer = std::mem::replace(
            &mut self.state.cause,
            Cause::Effect { holder: target, effect: spec.effect },
        );
        let outcome = self.apply(target, def, spec);
        self.state.cause = outer;
        if tracing::enabled!(tracing::Level::DEBUG) {
            self.trace_application(target, spec, outcome);
        }
        outcome
    }

    #[cold]
    fn trace_application(
        &self,
        target: ActorId,
        spec: &EffectSpec,
        outcome: Result<Applied, ApplyError>,
    ) {
        let names = crate::Narrator::new(self.view());
        let (effect, actor, source) =
            (names.of(spec.effect), names.actor(target), names.phrase("", spec.source));
        match outcome {
            Ok(_) => tracing::debug!(%effect, %actor, %source, "effect applied"),
            Err(error) => {
                tracing::debug!(%effect, %actor, %source, reason = %crate::Narrate::narrate(&error, &names), "effect refused")
            }
        }
    }

    /// For callers that have nobody to hand a refusal to.
    pub(crate) fn apply_or_report(
        &mut self,
        target: ActorId,
        spec: &EffectSpec,
    ) -> Option<Applied> {
        let outcome = self.apply_effect(target, spec);
        let report = |&error: &ApplyError| match error {
            ApplyError::Formula(error) => self.fault(target, Fault::Effect(spec.effect, error)),
            _ => self.emit(target, EventKinds::REFUSALS, || EventKind::EffectRefused {
                effect: spec.effect,
                error,
            }),
        };
        outcome.inspect_err(report).ok()
    }

    #[inline(always)]
    fn apply(
        &mut self,
        actor: ActorId,
        def: &EffectDef,
        spec: &EffectSpec,
    ) -> Result<Applied, ApplyError> {
        let view = self.view();
        let target = view.actor(actor)?;
        view.admit(target, def, spec)?;
        if matches!(def.duration, Lasts::Instant)
            && !def.deliberates
            && spec.tags.is_empty()
            && let Some(change) = def.known_change(target, spec.source)
        {
            self.take_effect(actor, def, spec, &def.tags, |world, it| world.execute(it, &[change]));
            return Ok(Applied::Instant);
        }
        self.deliberate(actor, def, spec)
    }

    /// Takes snapshots, sets variables and judges conditions, and then applies it.
    #[inline(never)]
    fn deliberate(
        &mut self,
        actor: ActorId,
        def: &EffectDef,
        spec: &EffectSpec,
    ) -> Result<Applied, ApplyError> {
        let view = self.view();
        let target = view.actor(actor)?;
        target.actor.preload_for_effect();
        target.actor.preload_belongings();
        let joined: TagSet;
        let tags = if spec.tags.is_empty() {
            &def.tags
        } else {
            joined = def.tags.iter().chain(&spec.tags).collect();
            &joined
        };
        let (source, level) = (spec.source, spec.level);
        let bindings = Bindings {
            source,
            target: Some(actor),
            instigator: source,
            level,
            ..Bindings::of(actor, view.now())
        };
        let mut application = Application {
            def,
            spec,
            bindings,
            params: &spec.params,
            vars: Params::new(),
            tags,
            dice: Cell::default(),
        };
        let rolls = def.uses.contains(Uses::RANDOM) || def.chance.is_some();
        if rolls {
            application.dice.set(
                target
                    .actor
                    .identity
                    .dice
                    .branch(!u64::from(target.actor.effects.numbered.peek().0)),
            );
        }
        let mut captured: Params;
        if !def.snapshots.is_empty() {
            captured = spec.params.clone();
            for snapshot in def.snapshots.iter().filter(|it| spec.params.get(it.key).is_none()) {
                captured.set(
                    snapshot.key,
                    application.evaluate(view, |env| env.eval(&snapshot.read, &[]))?,
                );
            }
            application.params = &captured;
        }
        for (name, first) in def.vars.iter() {
            let first = application.evaluate(view, |env| env.number(first))?;
            application.vars.set(*name, first);
        }

        let outcome = application.wanted(view).and_then(|()| match def.duration {
            Lasts::Instant => self.apply_instant(&application),
            _ => self.apply_lasting(&application),
        });
        // A roll is used up whatever came of it, or the next one would come out the same.
        if rolls && let Some(target) = self.edit(actor, Sections::EFFECTS) {
            target.effects.numbered.next();
        }
        outcome
    }

    #[inline]
    fn apply_instant(&mut self, application: &Application<'_>) -> Result<Applied, ApplyError> {
        let Application { def, spec, bindings, .. } = application;
        let (view, actor) = (self.view(), bindings.owner);
        let (target, mut plan) = (view.actor(actor)?, Plan::default());
        application.evaluate(view, |env| plan.make(def, env, target, 1))?;
        if plan.changes.is_empty()
            && !def.modifiers.is_empty()
            && def.on_apply.is_empty()
            && def.removes.is_empty()
        {
            return Err(ApplyError::NoSuchAttribute);
        }
        self.take_effect(actor, def, spec, application.tags, |world, it| {
            world.carry_out(it, &plan)
        });
        if !def.on_apply.is_empty() {
            let mut scope = application.evaluate(self.view(), |env| env.to_scope());
            scope.bindings.magnitude = magnitude(&plan.changes);
            self.start_steps(Start {
                steps: def.on_apply,
                scope,
                owner: Owner::Life,
                agent: spec.source,
                cause: self.state.cause,
            });
        }
        Ok(Applied::Instant)
    }

    /// Reports an instant effect, has `write` make its changes, and removes what it opposes.
    #[inline(always)]
    fn take_effect(
        &mut self,
        holder: ActorId,
        def: &EffectDef,
        &EffectSpec { effect, source, level, .. }: &EffectSpec,
        tags: &TagSet,
        write: impl FnOnce(&mut Self, Acting<'_>),
    ) {
        self.emit(holder, EventKinds::EFFECTS, || EventKind::EffectApplied {
            effect,
            source,
            instance: None,
        });
        write(self, Acting { def, holder, source, level, stacks: 1, tags });
        self.remove_opposed(holder, def, None);
    }

    #[inline(never)]
    fn apply_lasting(&mut self, application: &Application<'_>) -> Result<Applied, ApplyError> {
        let Application { def, spec, bindings, .. } = application;
        let (view, actor) = (self.view(), bindings.owner);
        let target = view.actor(actor)?;
        if let Some(stack) = target.stack_for(def, spec) {
            return self.restack(application, stack.handle());
        }
        let mut lasting = Lasting::default();
        let active = application.evaluate(view, |env| {
            application.plan_lasting(env, &mut lasting)?;
            target.can_take(def, &lasting.terms, None)?;
            Ok::<_, ApplyError>(env.allows(def.active_while.as_deref())?)
        })?;
        let now = target.actor.time_on(def.clock, view.now());
        let handle = EffectHandle { actor, serial: target.actor.effects.numbered.peek() };
        let mut effect = ActiveEffect {
            serial: handle.serial,
            effect: spec.effect,
            source: spec.source,
            level: spec.level,
            stacks: 1,
            inhibited: true,
            started: now,
            ends: lasting.duration.map_or(Time::NEVER, |it| now + it),
            duration: lasting.duration.unwrap_or_default(),
            next_tick: lasting.period.map_or(Time::NEVER, |it| now + it),
            period: lasting.period.unwrap_or_default(),
            details: None,
        };
        application.store_details(&mut effect);
        if !application.vars.is_empty() {
            effect.details_mut().vars = application.vars.clone();
        }
        self.schedule_effect(actor, def, &effect, [true; 2]);
        let holder = self.edit(actor, Sections::EFFECTS).ok_or(StaleActor(actor))?;
        holder.effects.numbered = handle.serial;
        holder.effects.active.push(effect);

        let (effect, source, instance) = (spec.effect, spec.source, Some(handle.serial));
        self.emit(actor, EventKinds::EFFECTS, || EventKind::EffectApplied {
            effect,
            source,
            instance,
        });
        self.batched(|world| {
            match active {
                true => world.switch_on(handle, def, &lasting.terms),
                false => world.report_effect_change(handle),
            }
            world.remove_opposed(actor, def, instance);
        });
        if def.watches {
            self.unsettle(actor);
        }
        self.follow_up(&lasting.follow_ups, application.tags);
        if def.execute_on_apply && def.period.is_some() {
            self.execute_periodic(handle, def);
        }
        self.start_effect_steps(handle, def.on_apply);
        Ok(Applied::Lasting(handle))
    }

    #[inline]
    pub(super) fn remove_opposed(
        &mut self,
        actor: ActorId,
        def: &EffectDef,
        itself: Option<crate::Serial>,
    ) {
        if !def.removes.is_empty() {
            self.remove_effects_where(actor, RemovalReason::Removed, |other, active| {
                Some(active.serial) != itself && active.matches(other, &def.removes)
            });
        }
    }
}
