//! Data on each actor, a step that writes it, and a formula function that reads it.

use std::collections::BTreeMap;

use gas_core::{ActorData, ActorId, Context, CustomStep, Formula, FormulaError, Scope, View, Who};
use serde::{Deserialize, Serialize};

/// How angry an actor is with each of the others.
#[derive(Default, Serialize, Deserialize)]
pub struct Threat(BTreeMap<ActorId, f64>);

impl ActorData for Threat {
    const NAME: &'static str = "Threat";
}

/// The step `Provoke(who: Target, amount: 10)`.
#[derive(Deserialize)]
pub struct Provoke {
    who: Who,
    amount: Formula,
}

impl CustomStep for Provoke {
    const NAME: &'static str = "Provoke";

    fn run(&self, world: &mut Context<'_>, scope: &mut Scope) -> Result<(), FormulaError> {
        let amount = world.view().evaluate(&self.amount, scope)?;
        if let Some(provoked) = self.who.of(scope) {
            world.update(provoked, |threat: &mut Threat| {
                *threat.0.entry(scope.owner()).or_default() += amount;
            });
        }
        Ok(())
    }
}

/// The function `threat(who, toward)`.
pub fn threat(world: View<'_>, (who, toward): (ActorId, ActorId)) -> f64 {
    let table = world.actor(who).map(|actor| actor.data::<Threat>()).unwrap_or_default();
    table.0.get(&toward).copied().unwrap_or_default()
}
