//! Effects that change a value on its way: armour, crits, absorb shields, tenacity, haste.

use std::cell::Cell;

use gas_tags::TagSet;
use serde::Deserialize;
use smallvec::SmallVec;

use super::{EffectHandle, EffectRef};
use crate::formula::{Env, Uses};
use crate::script::Start;
use crate::{
    ActorId, AttributeId, Cause, Condition, Context, Formula, FormulaError, Library, Owner, Steps,
    View,
};

#[derive(Debug, Deserialize)]
pub(crate) enum Interceptor {
    Incoming(Rule),
    Outgoing(Rule),
}

#[derive(Debug, Deserialize)]
pub(crate) struct Rule {
    of: Intercepted,
    #[serde(default)]
    order: i32,
    when: Option<Condition>,
    set: Option<Formula>,
    #[serde(default)]
    add_tags: TagSet,
    #[serde(default)]
    then: Steps,
}

impl Interceptor {
    fn parts(&self) -> (bool, &Rule) {
        match self {
            Self::Incoming(rule) => (false, rule),
            Self::Outgoing(rule) => (true, rule),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub(crate) enum Intercepted {
    Attribute(AttributeId),
    Duration,
    Cooldown,
    Cost,
}

/// A value's way.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Passing {
    pub what: Intercepted,
    pub from: Option<ActorId>,
    pub to: ActorId,
}

/// An interceptor that saw a value, and has steps to run or draws to count if the change goes ahead.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FollowUp {
    effect: EffectHandle,
    passing: Passing,
    then: Steps,
    original: f64,
    value: f64,
}

pub(crate) type FollowUps = SmallVec<[FollowUp; 4]>;

impl<'a> EffectRef<'a> {
    fn intercepting(self, passing: Passing, original: f64, value: f64) -> Env<'a> {
        let mut env = self.env();
        let bindings = &mut env.bindings;
        (bindings.instigator, bindings.target) = (passing.from, Some(passing.to));
        (bindings.original, bindings.value, bindings.magnitude) = (original, value, value);
        env
    }
}

impl crate::ActorRef<'_> {
    /// Whether the library has an interceptor of this, and it or the sender has one of any kind.
    #[inline]
    pub(crate) fn may_intercept(self, what: Intercepted, sender: Option<ActorId>) -> bool {
        let library = self.view.library;
        let exists = match what {
            Intercepted::Attribute(attribute) => library.attributes[attribute].intercepted,
            Intercepted::Duration => library.intercepts_durations,
            Intercepted::Cooldown | Intercepted::Cost => library.intercepts_prices,
        };
        exists
            && (self.actor.effects.guarding > 0
                || sender.is_some_and(|it| self.view.guard(it).is_some()))
    }
}

impl Library {
    /// Notes what any effect intercepts, so that all else can pass without a search.
    pub(crate) fn note_interceptors(&mut self) {
        for interceptor in self.effects.0.iter().flat_map(|it| &it.intercepts) {
            match interceptor.parts().1.of {
                Intercepted::Attribute(attribute) => {
                    let def = self.attributes.0.get_mut(usize::from(attribute));
                    def.into_iter().for_each(|it| it.intercepted = true);
                }
                Intercepted::Duration => self.intercepts_durations = true,
                Intercepted::Cooldown | Intercepted::Cost => self.intercepts_prices = true,
            }
        }
    }
}

impl View<'_> {
    #[inline]
    fn guard(&self, actor: ActorId) -> Option<crate::ActorRef<'_>> {
        self.actor(actor).ok().filter(|it| it.actor.effects.guarding > 0)
    }

    /// Passes a value through the sender's outgoing interceptors, then the receiver's incoming ones.
    ///
    /// This only reads, so that a change can still be refused and a HUD can ask what a cost would be.
    #[inline(always)]
    pub(crate) fn intercept(
        self,
        passing: Passing,
        mut value: f64,
        tags: &mut TagSet,
        follow_ups: &mut FollowUps,
    ) -> Result<f64, FormulaError> {
        if let Some(sender) = passing.from.and_then(|it| self.guard(it)) {
            value = intercept_on(sender, true, passing, value, tags, follow_ups)?;
        }
        if let Some(receiver) = self.guard(passing.to) {
            value = intercept_on(receiver, false, passing, value, tags, follow_ups)?;
        }
        Ok(value)
    }
}

#[inline(never)]
fn intercept_on(
    holder: crate::ActorRef<'_>,
    outgoing: bool,
    passing: Passing,
    mut value: f64,
    tags: &mut TagSet,
    follow_ups: &mut FollowUps,
) -> Result<f64, FormulaError> {
    let mut rules = SmallVec::<[(EffectRef<'_>, usize, &Rule); 8]>::new();
    for effect in holder.effects().filter(|it| !it.is_inhibited()) {
        for (index, (direction, rule)) in
            effect.def().intercepts.iter().map(Interceptor::parts).enumerate()
        {
            if direction == outgoing && rule.of == passing.what {
                rules.push((effect, index, rule));
            }
        }
    }
    rules.sort_by_key(|(_, _, rule)| rule.order);
    for &(effect, index, rule) in &rules {
        let original = value;
        let env = effect.intercepting(passing, original, value);
        let env = Env { tags, dice: Cell::new(env.dice.get().branch(index as u64)), ..env };
        let applies = env.allows(rule.when.as_deref())?;
        if applies {
            value = rule.set.as_ref().map_or(Ok(value), |set| env.number(set))?;
            rule.add_tags.iter().for_each(|tag| _ = tags.insert(tag));
        }
        let then = if applies { rule.then } else { Steps::default() };
        if !then.is_empty() || effect.def().uses.contains(Uses::RANDOM) {
            follow_ups.push(FollowUp { effect: effect.handle(), passing, then, original, value });
        }
    }
    Ok(value)
}

impl Context<'_> {
    /// Runs the `then` steps of interceptors, now that the change has happened.
    #[inline]
    pub(crate) fn follow_up(&mut self, follow_ups: &[FollowUp], tags: &TagSet) {
        follow_ups.iter().for_each(|follow_up| self.start_follow_up(follow_up, tags));
    }

    #[inline(never)]
    fn start_follow_up(&mut self, follow_up: &FollowUp, tags: &TagSet) {
        let FollowUp { effect: handle, passing, then, original, value } = *follow_up;
        if then.is_empty() {
            return self.count_draws(handle);
        }
        let Some(effect) = self.view().effect(handle) else { return };
        let scope = Env { tags, ..effect.intercepting(passing, original, value) }.to_scope();
        let cause = Cause::Effect { holder: handle.actor, effect: effect.id() };
        self.count_draws(handle);
        let start = Start {
            steps: then,
            scope,
            owner: Owner::Effect(handle.serial),
            agent: Some(handle.actor),
            cause,
        };
        self.start_steps_eagerly(start);
    }
}
