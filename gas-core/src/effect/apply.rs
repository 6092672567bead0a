//! Applying an effect. Everything that can refuse it is worked out before anything is written.

use std::cell::Cell;

use gas_tags::TagSet;

use super::application::{Application, Lasting};
use super::execute::{Acting, Plan, magnitude};
use super::start::Outset;
use super::{Applied, ApplyError, EffectDef, EffectSpec, Intercepted, Lasts};
use crate::formula::{Bindings, Uses};
use crate::script::Start;
use crate::{
    ActorId, Cause, Context, EffectId, EventKind, EventKinds, Fault, Owner, Params, RemovalReason,
    Sections, StaleActor,
};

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
        let outer = self.state.stage.cause;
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
        if let Err(error) = self.view().check(def, spec) {
            return Err(self.actor(actor).map_or_else(ApplyError::from, |_| error));
        }
        let mut target = self.open_present(actor).ok_or(StaleActor(actor))?;
        target.set_cause(Cause::Effect { holder: actor, effect: spec.effect });
        target.admit(def, spec)?;
        let acting = Acting {
            def,
            holder: actor,
            source: spec.source,
            level: spec.level,
            stacks: 1,
            tags: &def.tags,
        };
        if !matches!(def.duration, Lasts::Instant) {
            return self.apply_known_lasting(actor, def, spec);
        } else if def.known.is_unconditional
            && let Some(sum) = target.known_sum(acting)
        {
            target.emit(EventKinds::EFFECTS, || spec.applied(None));
            target.add_sum(acting, sum);
            self.remove_opposed(actor, def, None);
            return Ok(Applied::Instant);
        }
        self.deliberate(actor, def, spec)
    }

    /// Starts it with what was worked out on load, where that holds.
    #[inline(never)]
    fn apply_known_lasting(
        &mut self,
        actor: ActorId,
        def: &EffectDef,
        spec: &EffectSpec,
    ) -> Result<Applied, ApplyError> {
        let target = self.actor(actor)?;
        target.actor.preload_itself();
        target.actor.preload_start(def);
        if let Some(lasting) = &def.known.lasting
            && def.known.is_unconditional
            && spec.is_bare()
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
