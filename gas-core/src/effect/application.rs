//! What is worked out for one application of an effect, before anything is written.

use std::cell::Cell;

use gas_tags::TagSet;

use super::terms::{Terms, lasting_terms};
use super::{ApplyError, Details, EffectDef, EffectSpec, FollowUps, Intercepted, Lasts, Passing};
use crate::formula::{Bindings, Dice, Env};
use crate::{Duration, Params, View};

/// What a lasting application will write.
#[derive(Debug, Default)]
pub(super) struct Lasting {
    pub duration: Option<Duration>,
    pub period: Option<Duration>,
    pub terms: Terms,
    pub follow_ups: FollowUps,
}

/// A spec with what was worked out for one target.
pub(super) struct Application<'a> {
    pub def: &'a EffectDef,
    pub spec: &'a EffectSpec,
    pub bindings: Bindings,
    pub params: &'a Params,
    pub vars: Params,
    pub tags: &'a TagSet,
    pub dice: Cell<Dice>,
}

impl Application<'_> {
    #[inline(always)]
    pub fn evaluate<T>(&self, view: View<'_>, read: impl FnOnce(&Env<'_>) -> T) -> T {
        let Self { bindings, params, vars: locals, tags, dice, .. } = self;
        let env = Env { view, bindings: *bindings, params, locals, tags, dice: dice.clone() };
        let result = read(&env);
        self.dice.set(env.dice.get());
        result
    }

    /// Fills `lasting` in, which is too large to hand back cheaply.
    #[inline(always)]
    pub fn plan_lasting(&self, env: &Env<'_>, lasting: &mut Lasting) -> Result<(), ApplyError> {
        let def = self.def;
        lasting.duration = match &def.duration {
            Lasts::For(seconds) => {
                let passing = Passing {
                    what: Intercepted::Duration,
                    from: self.spec.source,
                    to: self.bindings.owner,
                };
                let mut seconds = env.number(seconds)?;
                if env.view.actor(passing.to)?.may_intercept(passing.what, passing.from) {
                    let mut tags = self.tags.iter().chain(&def.grants_tags).collect();
                    seconds =
                        env.view.intercept(passing, seconds, &mut tags, &mut lasting.follow_ups)?;
                }
                Some(Duration::from_secs(seconds).coarse())
            }
            _ => None,
        };
        if lasting.duration == Some(Duration::ZERO) {
            return Err(ApplyError::NoDuration);
        }
        lasting.period =
            def.period.as_ref().map(|it| env.number(it).map(Duration::period)).transpose()?;
        lasting.terms = lasting_terms(def, env)?;
        Ok(())
    }

    pub fn store_details(&self, details: &mut Option<Box<Details>>) {
        if details.is_some() || !self.params.is_empty() || !self.spec.tags.is_empty() {
            let details = details.get_or_insert_default();
            details.params = self.params.clone();
            details.tags =
                if self.spec.tags.is_empty() { TagSet::new() } else { self.tags.clone() };
        }
    }

    /// `apply_if`, `remove_when` and `chance`.
    #[inline]
    pub fn wanted(&self, view: View<'_>) -> Result<(), ApplyError> {
        let EffectDef { apply_if, remove_when, chance, .. } = self.def;
        if let Some(condition) = apply_if
            && !self.evaluate(view, |env| env.holds(condition))?
        {
            return Err(ApplyError::Condition);
        }
        if let Some(condition) = remove_when
            && self.evaluate(view, |env| env.holds(condition))?
        {
            return Err(ApplyError::Condition);
        }
        if let Some(chance) = chance
            && self.evaluate(view, |env| env.with_dice(Dice::roll))
                >= self.evaluate(view, |env| env.number(chance))?
        {
            return Err(ApplyError::Chance);
        }
        Ok(())
    }
}
