//! Whether an ability can activate. Nothing here writes, so a HUD asks the same question.

use gas_tags::HasTags;

use super::def::{Group, Instancing};
use super::price::Price;
use super::{AbilityDef, Body, Reason, Refusal};
use crate::actor::Presence;
use crate::formula::{Bindings, Env, Store};
use crate::{
    AbilityId, ActorId, ActorRef, FormulaError, GameplayEvent, Key, Params, Scope, TargetData,
};

/// An ability to activate, with what it is aimed at. An [`AbilityId`] converts into one.
#[derive(Clone, Debug, PartialEq)]
pub struct Activate {
    pub(crate) ability: AbilityId,
    pub(crate) target: Option<ActorId>,
    pub(crate) aim: Option<Box<TargetData>>,
    pub(crate) params: Params,
}

impl Activate {
    /// With no target.
    #[inline]
    pub fn new(ability: AbilityId) -> Self {
        Self { ability, target: None, aim: None, params: Params::new() }
    }

    /// Sets `target`.
    #[must_use]
    #[inline]
    pub fn at(self, target: ActorId) -> Self {
        Self { target: Some(target), ..self }
    }

    /// Gives it target data. Its first actor is `target`, unless that is set.
    #[must_use]
    pub fn aimed(self, aim: TargetData) -> Self {
        Self { aim: Some(Box::new(aim)), ..self }
    }

    /// Sets a `param`.
    #[must_use]
    pub fn with(mut self, param: Key, value: f64) -> Self {
        self.params.set(param, value);
        self
    }
}

impl From<AbilityId> for Activate {
    #[inline]
    fn from(ability: AbilityId) -> Self {
        Self::new(ability)
    }
}

impl ActorRef<'_> {
    /// Whether the ability would activate now, or every reason why not.
    pub fn can_activate(self, activate: impl Into<Activate>) -> Result<(), Refusal> {
        let activate = activate.into();
        let level = self.granted(activate.ability).ok_or(Reason::NotGranted)?;
        let def = &self.view.library.abilities[activate.ability];
        self.examine(def, &activate, None, &mut self.scope_for(&activate, level), &mut None)
            .map(drop)
    }

    /// The same for an ability that it is about to be granted. What only a grant can tell is taken to pass.
    pub fn could_activate(self, activate: &Activate) -> Result<(), Refusal> {
        let Some(def) = self
            .view
            .library
            .ability(activate.ability)
            .filter(|_| !self.is_granted(activate.ability))
        else {
            return self.can_activate(activate.clone());
        };
        if !def.vars.is_empty() {
            return Ok(());
        }
        let level = self.ability_level(activate.ability).unwrap_or(1.0);
        self.examine(def, activate, None, &mut self.scope_for(activate, level), &mut None).map(drop)
    }

    /// An ability's named `values`, for a tooltip. One that has no value here is left out.
    pub fn values(self, ability: AbilityId) -> Params {
        let env = Env::new(self.view, self.bindings_of(ability));
        let written =
            self.view.library.ability(ability).into_iter().flat_map(|def| def.values.iter());
        written.filter_map(|(key, formula)| Some((*key, env.number(formula).ok()?))).collect()
    }

    #[inline]
    pub(super) fn bindings_of(self, ability: AbilityId) -> Bindings {
        self.bindings_at(ability, self.ability_level(ability).unwrap_or(1.0))
    }

    #[inline(always)]
    fn bindings_at(self, ability: AbilityId, level: f64) -> Bindings {
        Bindings {
            level,
            instigator: Some(self.id),
            store: Store::Ability(ability),
            ..Bindings::of(self.id, self.view.now())
        }
    }

    /// The scope that an activation would start with.
    #[inline(always)]
    pub(super) fn scope_for(self, activate: &Activate, level: f64) -> Scope {
        let target = activate.target.or_else(|| activate.aim.as_ref()?.actors.first().copied());
        let dice = self.actor.identity.dice.branch(self.actor.abilities.numbered.peek().0.into());
        Scope {
            params: activate.params.clone(),
            aim: activate.aim.clone(),
            ..Scope::new(Bindings { target, ..self.bindings_at(activate.ability, level) }, dice)
        }
    }

    /// The level of an ability that it can use.
    #[inline(always)]
    pub(super) fn granted(self, ability: AbilityId) -> Option<f64> {
        let grant = self.actor.abilities.grant(ability)?;
        (!grant.leaving && self.actor.identity.presence != Presence::Leaving).then_some(grant.level)
    }

    /// Checks all but the grant, and completes the `scope`. It gives the price, from `quoted` if that
    /// had to be worked out.
    #[inline(always)]
    pub(super) fn examine<'p>(
        self,
        def: &'p AbilityDef,
        activate: &Activate,
        event: Option<&GameplayEvent>,
        scope: &mut Scope,
        quoted: &'p mut Option<Price>,
    ) -> Result<&'p Price, Refusal> {
        let (ability, aim) = (activate.ability, activate.aim.as_deref());
        if !activate.params.is_finite()
            || aim.is_some_and(|aim| aim.validate(self.view.library).is_err())
        {
            return Err(FormulaError::NotFinite.into());
        }
        match (event, scope.target()) {
            // An event may well be about someone who has just gone.
            (Some(event), _) => scope.hear(event),
            (None, Some(target)) => drop(self.view.actor(target)?),
            (None, None) => {}
        }
        for (key, read) in &def.snapshots {
            // One that has no value yet, such as a `Let` variable, is read live.
            if let Ok(value) = scope.evaluate(self.view, |env| env.eval(read, &[])) {
                scope.params.set(*key, value);
            }
        }

        let mut refusal = Refusal::default();
        self.check_tags(def, &mut refusal);
        self.check_others(ability, def, &mut refusal);
        if def.activate_if.is_some() || def.target_if.is_some() || def.cancel_when.is_some() {
            scope.evaluate(self.view, |env| check_conditions(def, env, aim, &mut refusal));
        }
        let price = self.known_price(ability, def, &mut refusal).unwrap_or_else(|| {
            let price = quoted.get_or_insert_default();
            scope.evaluate(self.view, |env| price.quote(self, ability, env, None, &mut refusal));
            price
        });
        if let Body::Class(class) = &def.class
            && let Err(reason) = class.can_activate(self, ability, scope)
        {
            refusal.add(reason);
        }
        refusal.or(price)
    }

    #[inline(always)]
    fn check_tags(self, def: &AbilityDef, refusal: &mut Refusal) {
        self.view
            .library
            .registry
            .gates
            .iter()
            .filter_map(|gate| gate(self, def))
            .for_each(|tag| refusal.add(Reason::Gate(tag)));
        def.requires
            .iter()
            .filter(|&tag| !self.has(tag))
            .for_each(|tag| refusal.add(Reason::MissingTag(tag)));
        def.blocked_by
            .iter()
            .filter(|&tag| self.has(tag))
            .for_each(|tag| refusal.add(Reason::BlockedByTag(tag)));
    }

    /// Its own and other running activations.
    #[inline(always)]
    fn check_others(self, ability: AbilityId, def: &AbilityDef, refusal: &mut Refusal) {
        for run in self.actor.abilities.live() {
            let other = &self.view.library.abilities[run.ability];
            if run.ability == ability && def.instancing == Instancing::PerActor {
                if !(def.retrigger && run.cancellable) {
                    refusal.add(Reason::AlreadyActive);
                }
            } else if !def.ignores_blocks {
                if let Some(tag) = other.blocks.iter().find(|&tag| def.tags.has(tag)) {
                    refusal.add(Reason::BlockedByAbility { ability: run.ability, tag });
                }
                let stays = other.group == Group::Blocking
                    || (other.group == Group::Replaceable && !run.cancellable);
                if def.group != Group::Independent && stays {
                    refusal.add(Reason::Group(run.ability));
                }
            }
        }
    }
}

impl AbilityDef {
    /// Whether `target_if` holds for the target, and for every other actor that is aimed at.
    #[inline]
    pub(crate) fn accepts_targets(
        &self,
        env: &Env<'_>,
        aim: Option<&TargetData>,
    ) -> Result<bool, FormulaError> {
        let Some(condition) = &self.target_if else { return Ok(true) };
        let mut accepted = env.bindings.target.is_some() && env.holds(condition)?;
        for &other in
            aim.iter().flat_map(|aim| &aim.actors).filter(|&&it| Some(it) != env.bindings.target)
        {
            let bindings = Bindings { target: Some(other), ..env.bindings };
            accepted = accepted && Env { bindings, ..env.clone() }.holds(condition)?;
        }
        Ok(accepted)
    }
}

#[inline(never)]
fn check_conditions(
    def: &AbilityDef,
    env: &Env<'_>,
    aim: Option<&TargetData>,
    refusal: &mut Refusal,
) {
    let mut require = |verdict: Result<bool, FormulaError>, reason| match verdict {
        Ok(true) => {}
        Ok(false) => refusal.add(reason),
        Err(error) => refusal.add(error),
    };
    require(env.allows(def.activate_if.as_deref()), Reason::Condition);
    require(def.accepts_targets(env, aim), Reason::Target);
    if let Some(condition) = &def.cancel_when {
        require(Ok(env.holds(condition) != Ok(true)), Reason::Condition);
    }
}
