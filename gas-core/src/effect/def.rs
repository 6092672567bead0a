use gas_tags::{HasTags, Tag, TagSet};
use serde::{Deserialize, Deserializer};

use super::Interceptor;
use super::known::Known;
use crate::actor::Offered;
use crate::attribute::Modifier;
use crate::formula::{Expr, Uses, Watched};
use crate::read::receive;
use crate::{AttributeId, Condition, Entries, Formula, Fraction, Key, Opaque, Seconds, Steps};

/// An entry of `effects`.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct EffectDef {
    pub(crate) tags: TagSet,
    pub(crate) duration: Lasts,
    pub(crate) period: Option<Seconds>,
    pub(crate) execute_on_apply: bool,
    pub(crate) modifiers: Vec<Modifier>,
    pub(crate) stacking: Option<Stacking>,
    pub(crate) grants_tags: TagSet,
    pub(crate) grants_abilities: Vec<Offered>,
    pub(crate) cues: Vec<Tag>,
    pub(crate) vars: Entries<Key, Formula>,
    pub(crate) intercepts: Vec<Interceptor>,
    pub(crate) apply_if: Option<Condition>,
    pub(crate) active_while: Option<Watched>,
    pub(crate) remove_when: Option<Watched>,
    pub(crate) after_inhibition: AfterInhibition,
    pub(crate) chance: Option<Fraction>,
    pub(crate) immune_to: TagSet,
    pub(crate) removes: TagSet,
    pub(crate) survives_death: bool,
    pub(crate) clock: Option<Tag>,
    ui: Option<Opaque>,
    pub(crate) on_apply: Steps,
    pub(crate) on_tick: Steps,
    pub(crate) on_expire: Steps,
    pub(crate) on_remove: Steps,
    pub(crate) on_overflow: Steps,
    #[serde(skip)]
    pub(crate) snapshots: Vec<Snapshot>,
    #[serde(skip)]
    pub(crate) uses: Uses,
    /// The parameters that its formulas read, sorted.
    #[serde(skip)]
    pub(crate) params: Vec<Key>,
    /// For each attribute, the places of its modifiers, by channel.
    #[serde(skip)]
    pub(crate) groups: Vec<(AttributeId, Vec<usize>)>,
    #[serde(skip)]
    pub(crate) known: Known,
    /// Whether anything about a running instance must follow the world.
    #[serde(skip)]
    pub(crate) watches: bool,
    /// Whether it reads or changes an attribute that only the server has, so that no client can predict it.
    #[serde(skip)]
    pub(crate) reads_secrets: bool,
}

impl EffectDef {
    /// The tags that describe it.
    pub fn tags(&self) -> &TagSet {
        &self.tags
    }

    /// The tags that its holder has while it is active.
    pub fn granted_tags(&self) -> &TagSet {
        &self.grants_tags
    }

    /// The parameters that it must be given.
    pub fn parameters(&self) -> &[Key] {
        &self.params
    }

    /// Its `ui` data.
    pub fn ui(&self) -> Option<&Opaque> {
        self.ui.as_ref()
    }

    /// Whether its own or its granted tags match any of these.
    pub fn matches(&self, tags: &TagSet) -> bool {
        self.tags.has_any(tags) || self.grants_tags.has_any(tags)
    }

    /// Periodic and instant effects change the base instead.
    pub(crate) fn has_lasting_modifiers(&self) -> bool {
        !matches!(self.duration, Lasts::Instant) && self.period.is_none()
    }

    #[inline]
    pub(crate) fn lasting_modifiers(&self) -> &[Modifier] {
        if self.has_lasting_modifiers() { &self.modifiers } else { &[] }
    }

    pub(crate) fn has_live_modifiers(&self) -> bool {
        self.lasting_modifiers().iter().any(|it| it.constant().is_none())
    }

    /// Completes the fields that follow from the others.
    pub(crate) fn group_modifiers(&mut self, rank: impl Fn(AttributeId) -> u32) {
        let mut group_of = std::collections::BTreeMap::new();
        for (index, modifier) in self.modifiers.iter().enumerate() {
            let group = *group_of.entry(modifier.attribute).or_insert_with(|| {
                self.groups.push((modifier.attribute, Vec::new()));
                self.groups.len() - 1
            });
            self.groups[group].1.push(index);
        }
        self.groups.iter_mut().for_each(|(_, group)| {
            group.sort_by_key(|&index| self.modifiers[index].options.channel)
        });
        self.groups.sort_by_key(|(attribute, _)| rank(*attribute));
        self.known = self.work_out();
        self.watches = self.active_while.is_some()
            || self.remove_when.is_some()
            || self.has_live_modifiers()
            || self.uses.intersects(Uses::SOURCE | Uses::INSTIGATOR);
    }
}

#[derive(Debug, Default)]
pub(crate) enum Lasts {
    #[default]
    Instant,
    For(Formula),
    Infinite,
}

impl<'de> Deserialize<'de> for Lasts {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match receive(deserializer, "GasLasts")? {
            (_, Some(seconds)) => Self::For(Formula(seconds)),
            (true, None) => Self::Infinite,
            (false, None) => Self::Instant,
        })
    }
}

/// One read inside `snapshot(..)`.
#[derive(Debug)]
pub(crate) struct Snapshot {
    pub key: Key,
    pub read: Expr,
    /// Whether it can be taken as soon as the spec is made.
    pub source_only: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub(crate) enum AfterInhibition {
    #[default]
    KeepPeriod,
    ResetPeriod,
    TickAndReset,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Stacking {
    pub by: StackBy,
    pub limit: Option<Formula>,
    scale: Option<bool>,
    pub duration: StackDuration,
    pub period: StackPeriod,
    pub expiry: Expiry,
    pub overflow: Overflow,
}

impl Stacking {
    pub fn scales(&self) -> bool {
        self.scale.unwrap_or(true)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub(crate) enum StackBy {
    #[default]
    Target,
    Source,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub(crate) enum StackDuration {
    #[default]
    Refresh,
    Keep,
    Extend,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub(crate) enum StackPeriod {
    #[default]
    Keep,
    Reset,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub(crate) enum Expiry {
    #[default]
    ClearAll,
    DropOne,
    Restart,
    PerStack,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub(crate) enum Overflow {
    #[default]
    Allow,
    Deny,
    Clear,
}
