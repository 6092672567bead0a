//! Abilities: grants, activation, cost and cooldown, triggers, input, and classes.

mod activation;
mod class;
mod cooldown;
mod def;
mod end;
mod gate;
mod grant;
mod input;
mod price;
mod refusal;
mod run;
mod trigger;

use gas_tags::Tag;
use serde::{Deserialize, Serialize};

pub use activation::{Activation, Timer};
pub use class::AbilityClass;
pub(crate) use class::{ClassEntry, Signal};
pub use cooldown::{Cooldown, CooldownChange};
pub(crate) use cooldown::{Pool, Recharge};
pub use def::{AbilityDef, ActivationPolicy, NetPolicy};
pub(crate) use def::{Body, Relationship, Trigger};
pub use end::EndReason;
pub use gate::Activate;
pub use input::PressOutcome;
pub(crate) use input::Pressed;
pub use price::{CommitPart, Resource};
pub use refusal::{Reason, Refusal};
pub use run::ActivationId;
pub use trigger::GameplayEvent;

use crate::lazy::Lazy;
use crate::list::search;
use crate::world::clone_in_place;
use crate::{AbilityId, Packed, Params, Scope, Serial};

/// An actor's abilities.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Abilities {
    /// Sorted by ability.
    pub grants: Vec<Grant>,
    /// Oldest first.
    pub runs: Vec<Run>,
    pub cooldowns: Vec<Recharge>,
    pub inputs: Lazy<Vec<Pressed>>,
    pub numbered: Serial,
}

clone_in_place!(Abilities { grants, runs, cooldowns, inputs, numbered });

/// An ability that the actor has, however many holds it has on it.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Grant {
    pub ability: AbilityId,
    pub level: f64,
    pub vars: Params,
    /// A per-actor class's state between its activations.
    pub state: Option<Box<Packed>>,
    /// No hold is left, and it stays only until its activations have finished.
    pub leaving: bool,
    /// Whether it is about to start by itself.
    #[serde(skip)]
    pub starting: bool,
}

clone_in_place!(Grant { ability, level, vars, state, leaving, starting });

/// An activation.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Run {
    pub serial: Serial,
    pub ability: AbilityId,
    pub scope: Scope,
    /// The input that started it.
    pub input: Option<Tag>,
    pub begun: bool,
    pub committed: bool,
    pub cancellable: bool,
    /// It stays in the list only until its class has heard of this.
    pub ended: Option<EndReason>,
    pub state: Option<Packed>,
}

clone_in_place!(Run { serial, ability, scope, input, begun, committed, cancellable, ended, state });

impl Abilities {
    #[inline(always)]
    fn position(&self, ability: AbilityId) -> Result<usize, usize> {
        search(&self.grants, ability, |grant| grant.ability)
    }

    #[inline(always)]
    pub fn grant(&self, ability: AbilityId) -> Option<&Grant> {
        self.grants.get(self.position(ability).ok()?)
    }

    #[inline(always)]
    pub fn grant_mut(&mut self, ability: AbilityId) -> Option<&mut Grant> {
        self.position(ability).ok().and_then(|at| self.grants.get_mut(at))
    }

    /// The activations that have not ended.
    #[inline]
    pub fn live(&self) -> impl DoubleEndedIterator<Item = &Run> {
        self.runs.iter().filter(|run| run.ended.is_none())
    }

    #[inline]
    pub fn run(&self, serial: Serial) -> Option<&Run> {
        self.run_even_ended(serial).filter(|run| run.ended.is_none())
    }

    #[inline]
    fn run_even_ended(&self, serial: Serial) -> Option<&Run> {
        self.runs.iter().rfind(|run| run.serial == serial)
    }

    #[inline]
    fn run_mut(&mut self, serial: Serial) -> Option<&mut Run> {
        self.runs.iter_mut().rfind(|run| run.serial == serial)
    }
}
