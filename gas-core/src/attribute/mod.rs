//! Attributes: a base value, lasting modifiers over it, and bounds around both.

mod bounds;
mod explain;
mod hook;
mod modifier;
mod sets;
mod update;
mod write;

use serde::{Deserialize, Serialize};

pub(crate) use bounds::{Bounds, Ceiling};
pub use explain::{Contribution, Explanation};
pub use hook::{AttributeChange, AttributeHook, Origin};
pub use modifier::Operation;
pub(crate) use modifier::{Modifier, Term, fold};
pub(crate) use update::Batch;
pub(crate) use write::Write;

use crate::list::{first_from, search_at};
use crate::world::clone_in_place;
use crate::{AttributeId, Formula, Serial, Visibility};

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename = "AttributeShorthand")]
pub(crate) struct AttributeDef {
    pub base: Formula,
    pub min: Option<Formula>,
    pub max: Option<Formula>,
    pub derived: Option<Formula>,
    pub meta: bool,
    pub on_max_change: OnMaxChange,
    pub visible_to: Visibility,
    /// Higher than that of every attribute which this one reads.
    #[serde(skip)]
    pub rank: u32,
    /// The attributes whose bounds or derived value read this one.
    #[serde(skip)]
    pub dependents: Vec<AttributeId>,
    /// Whether its bounds or derived value read what only the server has, so that no client can work it out.
    #[serde(skip)]
    pub reads_secrets: bool,
    /// Places in the registry.
    #[serde(skip)]
    pub hooks: Vec<usize>,
    /// Its bounds, when they are constants.
    #[serde(skip)]
    pub fixed: Option<Bounds>,
    /// Whether a write to it is only that: it has no hook, is not derived or meta, reads no secret,
    /// and no other follows it.
    #[serde(skip)]
    pub stands_alone: bool,
    /// Whether any effect of the library intercepts changes to it.
    #[serde(skip)]
    pub intercepted: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[expect(clippy::enum_variant_names, reason = "files spell them this way")]
pub(crate) enum OnMaxChange {
    #[default]
    KeepValue,
    KeepRatio,
    KeepMissing,
}

/// An actor's attributes.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Attributes {
    /// Sorted by attribute.
    pub slots: Vec<Slot>,
    /// Sorted by [`LiveModifier::order`].
    pub modifiers: Vec<LiveModifier>,
}

clone_in_place!(Attributes { slots, modifiers });

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Slot {
    pub attribute: AttributeId,
    pub base: f64,
    pub current: f64,
    /// The upper bound as last worked out, to tell when it changes.
    pub max: Ceiling,
}

/// A lasting modifier with its evaluated magnitude.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LiveModifier {
    pub attribute: AttributeId,
    pub effect: Serial,
    /// Its place among the effect's modifiers.
    pub index: u32,
    pub term: Term,
}

impl LiveModifier {
    /// By attribute, channel, effect and index, as one number that compares quickly.
    #[inline]
    pub fn order_of(attribute: AttributeId, channel: i16, effect: Serial, index: u32) -> u128 {
        let high = u64::from(attribute.0) << 16 | u64::from(channel.abs_diff(i16::MIN));
        u128::from(high) << 64 | u128::from(u64::from(effect.0) << 32 | u64::from(index))
    }

    #[inline]
    pub fn order(&self) -> u128 {
        Self::order_of(self.attribute, self.term.channel, self.effect, self.index)
    }
}

impl Attributes {
    #[inline(always)]
    fn position(&self, attribute: AttributeId) -> Option<usize> {
        // Its id is its place, for an actor that has all the attributes before it.
        search_at(&self.slots, attribute.into(), attribute, |slot| slot.attribute)
    }

    #[inline(always)]
    pub fn get(&self, attribute: AttributeId) -> Option<&Slot> {
        self.slots.get(self.position(attribute)?)
    }

    #[inline]
    pub fn get_mut(&mut self, attribute: AttributeId) -> Option<&mut Slot> {
        self.position(attribute).and_then(|at| self.slots.get_mut(at))
    }

    pub fn modifiers_of(
        &self,
        attribute: AttributeId,
    ) -> impl Iterator<Item = &LiveModifier> + Clone {
        self.modifiers_from(attribute).into_iter().flat_map(|first| self.modifiers_at(first))
    }

    /// The place of an attribute's first modifier.
    #[inline(always)]
    fn modifiers_from(&self, attribute: AttributeId) -> Option<usize> {
        let first = first_from(&self.modifiers, attribute, |it| it.attribute);
        (self.modifiers.get(first)?.attribute == attribute).then_some(first)
    }

    /// That one, and the attribute's others.
    #[inline(always)]
    fn modifiers_at(&self, first: usize) -> impl Iterator<Item = &LiveModifier> + Clone {
        let attribute = self.modifiers[first].attribute;
        self.modifiers[first..].iter().take_while(move |it| it.attribute == attribute)
    }
}
