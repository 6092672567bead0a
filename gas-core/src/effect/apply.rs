//! Applying an effect. Everything that can refuse it is worked out before anything is written.

use std::cell::Cell;

use gas_tags::{HasTags, TagSet};

use super::application::{Application, Lasting};
use super::execute::{Acting, Plan, magnitude};
use super::start::Outset;
use super::{Applied, ApplyError, EffectDef, EffectSpec, Intercepted, Lasts};
use crate::actor::Presence;
use crate::formula::{Bindings, Env, Uses};
use crate::script::Start;
use crate::{
    ActorId, ActorRef, Cause, Context, EffectId, EventKind, EventKinds, Fault, FormulaError, Owner,
    Params, RemovalReason, Sections, StaleActor, View,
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
            &mut self.state.stage.cause,
            Cause::Effect { holder: target, effect: spec.effect },
        );
        let outcome = self.apply(target, def, spec);
        self.state.stage.cause = outer;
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
    #[inline(always)]
    pub(crate) fn apply_or_report(
        &mut self,
        target: ActorId,
        spec: &EffectSpec,
    ) -> Option<Applied> {
        self.apply_effect(target, spec)
            .map_err(|error| self.report_failure(target, spec.effect, error))
            .ok()
    }

    #[inline(never)]
    fn report_failure(&mut self, target: ActorId, effect: EffectId, error: ApplyError) {
        match error {
            ApplyError::Formula(error) => self.fault(target, Fault::Effect(effect, error)),
            _ => self
                .emit(target, EventKinds::REFUSALS, || EventKind::EffectRefused { effect, error }),
        }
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
        if !matches!(def.duration, Lasts::Instant) {
            target.actor.preload_itself();
            target.actor.preload_start(def);
        }
        view.admit(target, def, spec)?;
        if !def.known.is_unconditional {
            return self.deliberate(actor, def, spec);
        }
        if let Lasts::Instant = def.duration {
            let acting = Acting {
                def,
                holder: actor,
                source: spec.source,
                level: spec.level,
                stacks: 1,
                tags: &def.tags,
            };
            if let Some(mut holder) = self.open(actor)
                && let Some(sum) = holder.known_sum(acting)
            {
                // It is that already, but the editor then need not read it.
                holder.set_cause(Cause::Effect { holder: actor, effect: spec.effect });
                holder.emit(EventKinds::EFFECTS, || spec.applied(None));
                holder.add_sum(acting, sum);
                self.remove_opposed(actor, def, None);
                return Ok(Applied::Instant);
            }
        } else if let Some(lasting) = &def.known.lasting
            && spec.params.is_empty()
            && spec.tags.is_empty()
            && !target.may_intercept(Intercepted::Duration, spec.source)
            && target.stack_for(def, spec).is_none()
        {
            target.can_take(def, &lasting.terms, None)?;
            let outset = Outset { def, spec, lasting, tags: &def.tags, is_active: true };
            return Ok(Applied::Lasting(
                self.start_effect(actor, outset, None).ok_or(StaleActor(actor))?,
            ));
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
        target.actor.preload_as_target();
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
        let (source, level, tags) = (spec.source, spec.level, application.tags);
        self.emit(actor, EventKinds::EFFECTS, || spec.applied(None));
        self.carry_out(Acting { def, holder: actor, source, level, stacks: 1, tags }, &plan);
        self.remove_opposed(actor, def, None);
        if !def.on_apply.is_empty() {
            let mut scope = application.evaluate(self.view(), |env| env.to_scope());
            scope.bindings.magnitude = magnitude(&plan.changes);
            self.start_steps(Start {
                steps: def.on_apply,
                scope,
                owner: Owner::Life,
                agent: spec.source,
                cause: self.state.stage.cause,
            });
        }
        Ok(Applied::Instant)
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
        let is_active = application.evaluate(view, |env| {
            application.plan_lasting(env, &mut lasting)?;
            target.can_take(def, &lasting.terms, None)?;
            Ok::<_, ApplyError>(env.allows(def.active_while.as_deref())?)
        })?;
        let mut details = None;
        application.store_details(&mut details);
        if !application.vars.is_empty() {
            details.get_or_insert_default().vars = application.vars.clone();
        }
        let outset = Outset { def, spec, lasting: &lasting, tags: application.tags, is_active };
        Ok(Applied::Lasting(self.start_effect(actor, outset, details).ok_or(StaleActor(actor))?))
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
