use gas_tags::{Tag, TagSet};
use serde::{Deserialize, Serialize};

use crate::formula::{Bindings, Env};
use crate::{
    ActorId, EffectId, EventKind, FormulaError, Key, Narrate, Narrator, Params, Serial, StaleActor,
    View,
};

/// An effect, ready to apply: with its source, level, parameters and extra tags.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EffectSpec {
    pub(crate) effect: EffectId,
    pub(crate) source: Option<ActorId>,
    pub(crate) level: f64,
    pub(crate) params: Params,
    pub(crate) tags: TagSet,
    /// Whether its source's snapshots have been taken, so that it may outlive the source.
    pub(crate) captured: bool,
}

impl EffectSpec {
    /// At level 1, from nobody.
    #[inline]
    pub fn new(effect: EffectId) -> Self {
        Self {
            effect,
            source: None,
            level: 1.0,
            params: Params::new(),
            tags: TagSet::new(),
            captured: false,
        }
    }

    /// Says who applies it.
    #[must_use]
    #[inline]
    pub fn from(self, source: ActorId) -> Self {
        Self { source: Some(source), ..self }
    }

    /// Sets `level`.
    #[must_use]
    pub fn at_level(self, level: f64) -> Self {
        Self { level, ..self }
    }

    /// Sets a `param`.
    #[must_use]
    #[inline]
    pub fn with(mut self, param: Key, value: f64) -> Self {
        self.params.set(param, value);
        self
    }

    /// Adds to the effect's own tags, for this application.
    #[must_use]
    pub fn tagged(mut self, tag: Tag) -> Self {
        self.tags.insert(tag);
        self
    }

    /// Whether it has neither parameters nor tags.
    #[inline(always)]
    pub(super) fn is_bare(&self) -> bool {
        self.params.is_empty() && self.tags.is_empty()
    }

    #[inline(always)]
    pub(super) fn applied(&self, instance: Option<Serial>) -> EventKind {
        EventKind::EffectApplied { effect: self.effect, source: self.source, instance }
    }
}

impl View<'_> {
    /// Takes the spec's snapshots of its source now. It can then be applied after the source is gone.
    pub fn capture(self, mut spec: EffectSpec) -> Result<EffectSpec, ApplyError> {
        let def = self.library.effect(spec.effect).ok_or(ApplyError::UnknownId)?;
        let Some(source) = spec.source.map(|it| self.actor(it)).transpose()? else {
            return Ok(spec);
        };
        let bindings = Bindings {
            instigator: spec.source,
            level: spec.level,
            ..Bindings::of(source.id, self.now())
        };
        for snapshot in def.snapshots.iter().filter(|it| it.source_only) {
            let value = Env { params: &spec.params, ..Env::new(self, bindings) }
                .eval(&snapshot.read, &[])?;
            spec.params.set(snapshot.key, value);
        }
        Ok(EffectSpec { captured: true, ..spec })
    }
}

/// A running effect. It goes stale when the effect ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct EffectHandle {
    /// Its holder.
    pub actor: ActorId,
    /// Its number on that actor.
    pub serial: Serial,
}

/// What an application left behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Applied {
    /// Nothing lasting.
    Instant,
    /// A new instance, or the one that it stacked on.
    Lasting(EffectHandle),
}

/// Why an effect was not applied.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum ApplyError {
    /// The target or the source does not exist.
    #[error(transparent)]
    Stale(#[from] StaleActor),
    /// A step had nobody to apply it to.
    #[error("there is no target")]
    NoTarget,
    /// The effect or a tag is not from this world's library.
    #[error("the effect is not in this world's library")]
    UnknownId,
    /// The target's life has ended, and the effect does not survive death.
    #[error("the target is between lives")]
    BetweenLives,
    /// This running effect makes the target immune.
    #[error("the target is immune")]
    Immune(EffectId),
    /// `apply_if` does not hold, or `remove_when` already does.
    #[error("the effect's conditions do not allow it")]
    Condition,
    /// The roll against `chance` failed.
    #[error("the effect missed its chance")]
    Chance,
    /// The stack is full, and its overflow is `Deny`.
    #[error("the stack is full")]
    StackFull,
    /// The duration came to zero or less.
    #[error("the effect would have no duration")]
    NoDuration,
    /// The effect only modifies attributes that the target does not have.
    #[error("the target has none of the effect's attributes")]
    NoSuchAttribute,
    /// A formula has no value.
    #[error(transparent)]
    Formula(#[from] FormulaError),
}

impl Narrate for ApplyError {
    fn narrate(&self, names: &Narrator<'_>) -> String {
        match self {
            Self::Stale(stale) => stale.narrate(names),
            Self::Immune(by) => format!("{self}, by {}", names.of(*by)),
            Self::Formula(error) => error.narrate(names),
            _ => self.to_string(),
        }
    }
}
