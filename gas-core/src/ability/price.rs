//! Commit: cost and cooldown are checked together, and paid together or not at all.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{AbilityDef, Reason, Refusal};
use crate::effect::{FollowUps, Intercepted, Passing};
use crate::formula::{DUST, Env, finite};
use crate::{
    AbilityId, ActorId, ActorRef, AttributeId, Context, Duration, EventKind, EventKinds,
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
#[derive(Default)]
pub(super) struct Price {
    pub costs: SmallVec<[(Resource, f64); 2]>,
    pub cooldown: Duration,
    capacity: u32,
    follow_ups: FollowUps,
}

impl Price {
    /// Works the price out, and adds the reasons why the actor cannot pay it.
    #[inline]
    pub fn quote(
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
        if actor.actor.effects.guarding == 0 {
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
        if def.cooldown.is_none() && def.cooldown_tag.is_none() {
            return Ok(());
        }
        self.capacity = def.capacity(env)?;
        let state = actor.actor.cooldown(ability, def, self.capacity, actor.now());
        if state.charges == 0 {
            refusal.add(Reason::Cooldown { remaining: state.remaining });
        } else if let Some(tag) =
            def.cooldown_tag.filter(|&tag| actor.has(tag) && state.recharging.is_none())
        {
            refusal.add(Reason::BlockedByTag(tag));
        }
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
            let (needs, has) = (needs.max(0.0), has.unwrap_or_default());
            self.costs[at].1 = needs;
            if needs > 0.0 && needs - has > DUST {
                refusal.add(Reason::Cost { resource, needs, has });
            }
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
        self.pay(actor, serial, ability, &price);
        Ok(())
    }

    #[inline]
    pub(super) fn pay(
        &mut self,
        actor: ActorId,
        serial: Serial,
        ability: AbilityId,
        price: &Price,
    ) {
        let def = &self.library.abilities[ability];
        let Some(run) =
            self.edit(actor, Sections::ABILITIES).and_then(|it| it.abilities.run_mut(serial))
        else {
            return;
        };
        if !std::mem::replace(&mut run.committed, true) {
            self.emit(actor, EventKinds::ABILITIES, || EventKind::AbilityCommitted {
                ability,
                run: serial,
            });
        }
        if price.cooldown > Duration::ZERO {
            self.spend_charge(actor, ability, price.cooldown, price.capacity);
        }
        let left =
            |has: f64, amount: f64| if (has - amount).abs() <= DUST { 0.0 } else { has - amount };
        for &(resource, amount) in price.costs.iter().filter(|it| it.1 > 0.0) {
            let Ok(holder) = self.actor(actor) else { return };
            match resource {
                Resource::Attribute(attribute) => {
                    let base = left(holder.base(attribute).unwrap_or_default(), amount);
                    self.write_base(
                        actor,
                        attribute,
                        base,
                        Origin { instigator: Some(actor), tags: &def.tags },
                    );
                }
                Resource::Variable(key) => drop(self.set_var(
                    actor,
                    ability,
                    key,
                    left(holder.var(ability, key).unwrap_or_default(), amount),
                )),
            }
        }
        self.follow_up(&price.follow_ups, &def.tags);
    }
}
