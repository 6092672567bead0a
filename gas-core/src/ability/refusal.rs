//! "Why can't I cast?"

use std::fmt;

use gas_tags::Tag;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{AbilityId, Duration, FormulaError, Narrate, Narrator, Resource, StaleActor};

/// Every reason why an ability cannot activate or commit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Refusal(SmallVec<[Reason; 2]>);

/// One reason in a [`Refusal`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are named for what they are")]
pub enum Reason {
    /// The actor or its target does not exist.
    #[error(transparent)]
    Stale(#[from] StaleActor),
    /// The actor does not have the ability.
    #[error("it is not granted")]
    NotGranted,
    /// It runs once at a time, and is running.
    #[error("it is already active")]
    AlreadyActive,
    /// A module's gate or the ability's class says no, with this tag as its reason.
    #[error("a gate refuses it")]
    Gate(Tag),
    /// The actor lacks this tag of `requires`.
    #[error("a required tag is missing")]
    MissingTag(Tag),
    /// The actor has this tag of `blocked_by`.
    #[error("a tag blocks it")]
    BlockedByTag(Tag),
    /// A running ability blocks this one's `tag`.
    #[error("another ability blocks it")]
    BlockedByAbility { ability: AbilityId, tag: Tag },
    /// A running ability holds the exclusive group.
    #[error("another ability holds the group")]
    Group(AbilityId),
    /// It has no charge yet.
    #[error("it is on cooldown for {remaining}")]
    Cooldown { remaining: Duration },
    /// The actor cannot pay.
    #[error("it costs {needs}, and the actor has {has}")]
    Cost { resource: Resource, needs: f64, has: f64 },
    /// `activate_if` fails, `cancel_when` already holds, or its class's own condition fails.
    #[error("its conditions do not allow it")]
    Condition,
    /// It needs a target, and has none or one that fails `target_if`.
    #[error("it has no valid target")]
    Target,
    /// Its `net` policy has it run on another machine.
    #[error("it runs on another machine")]
    Elsewhere,
    /// A formula has no value, or a number that was given is out of range.
    #[error(transparent)]
    Formula(#[from] FormulaError),
}

impl Refusal {
    /// The reasons. There is at least one.
    pub fn reasons(&self) -> &[Reason] {
        &self.0
    }

    #[cold]
    pub(crate) fn add(&mut self, reason: impl Into<Reason>) {
        let reason = reason.into();
        if !self.0.contains(&reason) {
            self.0.push(reason);
        }
    }

    #[inline]
    pub(super) fn or<T>(self, accepted: T) -> Result<T, Self> {
        if self.0.is_empty() { Ok(accepted) } else { Err(self) }
    }
}

impl<R: Into<Reason>> From<R> for Refusal {
    fn from(reason: R) -> Self {
        Self(smallvec::smallvec![reason.into()])
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Reason::to_string).collect::<Vec<_>>().join("; "))
    }
}

impl std::error::Error for Refusal {}

impl Narrate for Refusal {
    fn narrate(&self, names: &Narrator<'_>) -> String {
        self.0.iter().map(|reason| reason.narrate(names)).collect::<Vec<_>>().join("; ")
    }
}

impl Narrate for Reason {
    fn narrate(&self, names: &Narrator<'_>) -> String {
        match *self {
            Self::Stale(stale) => stale.narrate(names),
            Self::Gate(tag) => names.of(tag).to_owned(),
            Self::MissingTag(tag) => format!("it requires {}", names.of(tag)),
            Self::BlockedByTag(tag) => format!("it is blocked by {}", names.of(tag)),
            Self::BlockedByAbility { ability, tag } => {
                format!("{} blocks {}", names.of(ability), names.of(tag))
            }
            Self::Group(ability) => format!("{} holds the group", names.of(ability)),
            Self::Cost { resource, needs, has } => {
                format!(
                    "it costs {} {}, and there is {}",
                    names.number(needs),
                    resource.narrate(names),
                    names.number(has)
                )
            }
            Self::Formula(error) => error.narrate(names),
            _ => self.to_string(),
        }
    }
}
