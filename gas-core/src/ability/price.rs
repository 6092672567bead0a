//! Commit: cost and cooldown are checked together, and paid together or not at all.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{AbilityDef, Reason, Refusal};
use crate::effect::{FollowUps, Intercepted, Passing};
use crate::formula::{DUST, Env, finite, whole};
use crate::{
    AbilityId, ActorId, ActorRef, AttributeId, Context, Duration, EventKind, EventKinds, Formula,
    FormulaError, Key, Narrate, Narrator, Origin, Sections, Serial,
};

/// What a cost draws on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Resource {
    /// An attribute's base.
    Attribute(AttributeId),
    /// One of the ability's variables.
    Variable(Key),
}

impl Narrate for Resource {
    fn narrate(&self, names: &Narrator<'_>) -> String {
        match *self {
            Self::Attribute(attribute) => names.of(attribute).to_owned(),
            Self::Variable(key) => names.of(key).to_owned(),
        }
    }
}

/// One half of a commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CommitPart {
    /// Only the cost.
    Cost,
    /// Only the cooldown.
    Cooldown,
}

/// What a commit would take, after interceptors.
#[derive(Debug, Default)]
pub(crate) struct Price {
    pub costs: SmallVec<[(Resource, f64); 2]>,
    pub cooldown: Duration,
    capacity: u32,
    follow_ups: FollowUps,
}

impl AbilityDef {
    /// Its price, when that is constants, each on an attribute of its own.
    pub(super) fn constant_price(&self) -> Option<Price> {
        let mut price = Price::default();
        if self.has_cooldown() {
            let charges = self.charges.as_ref().map_or(Some(1.0), Formula::as_constant)?;
            let seconds = self.cooldown.as_ref().map_or(Some(0.0), |it| it.as_constant())?;
            (price.capacity, price.cooldown) =
                (whole(charges), Duration::from_secs(seconds).coarse());
        }
        for (resource, (_, amount)) in self.resources.iter().zip(self.cost.iter()) {
            let is_new = |resource: &Resource| price.costs.iter().all(|it| it.0 != *resource);
            let resource =
                resource.filter(|it| matches!(it, Resource::Attribute(_)) && is_new(it))?;
            price.costs.push((resource, amount.as_constant()?.max(0.0)));
        }
        Some(price)
    }

    #[inline]
    fn has_cooldown(&self) -> bool {
        self.cooldown.is_some() || self.cooldown_tag.is_some()
    }
}

impl ActorRef<'_> {
    /// An ability's price, if that was worked out on load, and the reasons why the actor cannot pay it.
    #[inline(always)]
    pub(super) fn known_price<'a>(
        self,
        ability: AbilityId,
        def: &'a AbilityDef,
        refusal: &mut Refusal,
    ) -> Option<&'a Price> {
        let price =
            def.known_price.as_ref().filter(|_| !self.may_intercept(Intercepted::Cost, None))?;
        if def.has_cooldown() {
            self.check_charges(ability, def, price.capacity, refusal);
        }
        for &(resource, needs) in &price.costs {
            if let Resource::Attribute(attribute) = resource {
                check_cost(resource, needs, self.base(attribute), refusal);
            }
        }
        Some(price)
    }

    #[inline(always)]
    fn check_charges(
        self,
        ability: AbilityId,
        def: &AbilityDef,
        capacity: u32,
        refusal: &mut Refusal,
    ) {
        let state = self.actor.cooldown(ability, def, capacity, self.now());
        if state.charges == 0 {
            refusal.add(Reason::Cooldown { remaining: state.remaining });
        } else if let Some(tag) =
            def.cooldown_tag.filter(|&tag| self.has(tag) && state.recharging.is_none())
        {
            refusal.add(Reason::BlockedByTag(tag));
        }
    }
}

#[inline(always)]
fn check_cost(resource: Resource, needs: f64, has: Option<f64>, refusal: &mut Refusal) {
    let has = has.unwrap_or_default();
    if needs > 0.0 && needs - has > DUST {
        refusal.add(Reason::Cost { resource, needs, has });
    }
}

impl Price {
    /// Works the price out, and adds the reasons why the actor cannot pay it.
    #[inline(never)]
    pub(super) fn quote(
        &mut self,
        actor: ActorRef<'_>,
        ability: AbilityId,
        env: &Env<'_>,
        only: Option<CommitPart>,
        refusal: &mut Refusal,
    ) {
        let def = &actor.view.library.abilities[ability];
        if only != Some(CommitPart::Cost)
            && let Err(error) = self.quote_cooldown(actor, ability, def, env, refusal)
        {
            refusal.add(error);
        }
        if only != Some(CommitPart::Cooldown)
            && let Err(error) = self.quote_costs(actor, def, env, refusal)
        {
            refusal.add(error);
        }
    }

    #[inline(always)]
    fn intercepted(
        &mut self,
        actor: ActorRef<'_>,
        def: &AbilityDef,
        what: Intercepted,
        value: f64,
    ) -> Result<f64, FormulaError> {
        if !actor.may_intercept(what, None) {
            return Ok(value);
        }
        actor.view.intercept(
            Passing { what, from: Some(actor.id), to: actor.id },
            value,
            &mut def.tags.clone(),
            &mut self.follow_ups,
        )
    }

    #[inline]
    fn quote_cooldown(
        &mut self,
        actor: ActorRef<'_>,
        ability: AbilityId,
        def: &AbilityDef,
        env: &Env<'_>,
        refusal: &mut Refusal,
    ) -> Result<(), FormulaError> {
        if !def.has_cooldown() {
            return Ok(());
        }
        self.capacity = def.capacity(env)?;
        actor.check_charges(ability, def, self.capacity, refusal);
        if let Some(seconds) = &def.cooldown {
            self.cooldown = Duration::from_secs(self.intercepted(
                actor,
                def,
                Intercepted::Cooldown,
                env.number(seconds)?,
            )?)
            .coarse();
        }
        Ok(())
    }

    #[inline]
    fn quote_costs(
        &mut self,
        actor: ActorRef<'_>,
        def: &AbilityDef,
        env: &Env<'_>,
        refusal: &mut Refusal,
    ) -> Result<(), FormulaError> {
        for (resource, (_, amount)) in def.resources.iter().zip(def.cost.iter()) {
            let (Some(resource), amount) = (*resource, env.number(amount)?) else { continue };
            match self.costs.iter_mut().find(|it| it.0 == resource) {
                Some(total) => total.1 = finite(total.1 + amount)?,
                None => self.costs.push((resource, amount)),
            }
        }
        for at in 0..self.costs.len() {
            let (resource, amount) = self.costs[at];
            let (needs, has) = match resource {
                Resource::Attribute(attribute) => (
                    self.intercepted(actor, def, Intercepted::Cost, amount)?,
                    actor.base(attribute),
                ),
                // A discount on mana must not leave three quarters of a bullet.
                Resource::Variable(key) => (amount, env.var(key)),
            };
            self.costs[at].1 = needs.max(0.0);
            check_cost(resource, needs, has, refusal);
        }
        Ok(())
    }
}

impl ActorRef<'_> {
    /// What an ability would cost now, after interceptors.
    pub fn costs(self, ability: AbilityId) -> Vec<(Resource, f64)> {
        self.price(ability).costs.into_vec()
    }

    /// How long the cooldown would be if the ability were committed now, after interceptors.
    pub fn cooldown_length(self, ability: AbilityId) -> Duration {
        self.price(ability).cooldown
    }

    fn price(self, ability: AbilityId) -> Price {
        let mut price = Price::default();
        if self.view.library.ability(ability).is_some() {
            price.quote(
                self,
                ability,
                &Env::new(self.view, self.bindings_of(ability)),
                None,
                &mut Refusal::default(),
            );
        }
        price
    }
}

impl Context<'_> {
    pub(crate) fn commit(
        &mut self,
        actor: ActorId,
        serial: Serial,
        only: Option<CommitPart>,
    ) -> Result<(), Refusal> {
        let holder = self.actor(actor)?;
        let run = holder.actor.abilities.run(serial).ok_or(Reason::Condition)?;
        let (ability, mut price, mut refusal) = (run.ability, Price::default(), Refusal::default());
        let env = Env::of(holder.view, &run.scope);
        price.quote(holder, ability, &env, only, &mut refusal);
        let dice = env.dice.get();
        refusal.or(())?;
        if let Some(run) =
            self.edit(actor, Sections::ABILITIES).and_then(|it| it.abilities.run_mut(serial))
        {
            run.scope.dice = dice;
        }
        self.pay(actor, serial, ability, &self.library.abilities[ability], &price);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn pay(
        &mut self,
        actor: ActorId,
        serial: Serial,
        ability: AbilityId,
        def: &AbilityDef,
        price: &Price,
    ) {
        let Some(mut payer) = self.open(actor) else { return };
        let Some(run) = payer.edit(Sections::ABILITIES).abilities.run_mut(serial) else { return };
        if !std::mem::replace(&mut run.committed, true) {
            payer.emit(EventKinds::ABILITIES, || EventKind::AbilityCommitted {
                ability,
                run: serial,
            });
        }
        if price.cooldown > Duration::ZERO {
            payer.spend_charge(ability, def, price.cooldown, price.capacity);
        }
        let mut costs = &price.costs[..];
        while let [(Resource::Attribute(attribute), amount), rest @ ..] = costs
            && *amount > 0.0
            && payer.stage.batch.is_idle()
            && let Some(write) = payer.prepare(*attribute, |has| left(has, *amount))
        {
            payer.store(write, Some(actor));
            costs = rest;
        }
        if !costs.is_empty() {
            self.pay_costs(actor, ability, costs);
        }
        self.follow_up(&price.follow_ups, &def.tags);
    }

    /// Pays with what takes the world to write.
    #[inline(never)]
    fn pay_costs(&mut self, actor: ActorId, ability: AbilityId, costs: &[(Resource, f64)]) {
        let origin =
            Origin { instigator: Some(actor), tags: &self.library.abilities[ability].tags };
        for &(resource, amount) in costs.iter().filter(|it| it.1 > 0.0) {
            let Ok(holder) = self.actor(actor) else { return };
            match resource {
                Resource::Attribute(attribute) => {
                    let base = left(holder.base(attribute).unwrap_or_default(), amount);
                    self.write_base(actor, attribute, base, origin);
                }
                Resource::Variable(key) => {
                    let value = left(holder.var(ability, key).unwrap_or_default(), amount);
                    let _ = self.set_var(actor, ability, key, value);
                }
            }
        }
    }
}

#[inline]
fn left(has: f64, amount: f64) -> f64 {
    if (has - amount).abs() <= DUST { 0.0 } else { has - amount }
}
