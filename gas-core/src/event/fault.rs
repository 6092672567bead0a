use serde::{Deserialize, Serialize};

use super::Cause;
use crate::{AbilityId, AttributeId, EffectId, FormulaError, Narrate, Narrator};

/// A mistake that could only show at run time. What it was part of did not happen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Fault {
    /// An attribute's formula or modifiers have no value, so it keeps the one that it had.
    Attribute(AttributeId, FormulaError),
    /// One of an effect's formulas has no value.
    Effect(EffectId, FormulaError),
    /// One of an ability's formulas has no value.
    Ability(AbilityId, FormulaError),
    /// A step's formula has no value, so its list stops.
    Step(FormulaError),
    /// These set each other off without end, and were stopped.
    Runaway(Vec<Cause>),
    /// A module used this type without registering it.
    Unregistered(String),
}

impl Narrate for Fault {
    fn narrate(&self, names: &Narrator<'_>) -> String {
        match self {
            Self::Attribute(id, error) => {
                format!("in the attribute {}, {}", names.of(*id), error.narrate(names))
            }
            Self::Effect(id, error) => {
                format!("in the effect {}, {}", names.of(*id), error.narrate(names))
            }
            Self::Ability(id, error) => {
                format!("in the ability {}, {}", names.of(*id), error.narrate(names))
            }
            Self::Step(error) => format!("in a step, {}", error.narrate(names)),
            Self::Runaway(chain) => {
                let links: Vec<String> = chain.iter().map(|link| link.narrate(names)).collect();
                format!("a runaway chain was cut: {} → …", links.join(" → "))
            }
            Self::Unregistered(name) => {
                format!("the type `{name}` is not registered, or cannot be serialized")
            }
        }
    }
}

impl Narrate for Cause {
    fn narrate(&self, names: &Narrator<'_>) -> String {
        match *self {
            Self::Outside => "the game".to_owned(),
            Self::Ability { actor, ability } => {
                format!("{}'s {}", names.actor(actor), names.of(ability))
            }
            Self::Effect { holder, effect } => {
                format!("{} on {}", names.of(effect), names.actor(holder))
            }
        }
    }
}
