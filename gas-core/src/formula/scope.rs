use gas_tags::TagSet;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smallvec::SmallVec;

use crate::actor::Serial;
use crate::list::copy_over;
use crate::script::TargetData;
use crate::world::clone_in_place;
use crate::{AbilityId, ActorId, Entries, GameplayEvent, Key, Time};

/// Named numbers: the parameters of an effect or an event, or variables.
#[derive(Debug, Default, PartialEq)]
pub struct Params(SmallVec<[(Key, f64); 2]>);

impl Params {
    /// No values.
    pub const fn new() -> Self {
        Self(SmallVec::new_const())
    }

    /// The value under a key.
    #[inline]
    pub fn get(&self, key: Key) -> Option<f64> {
        self.iter().find(|&(known, _)| known == key).map(|(_, value)| value)
    }

    /// Adds or replaces a value.
    pub fn set(&mut self, key: Key, value: f64) {
        match self.0.iter_mut().find(|(known, _)| *known == key) {
            Some(entry) => entry.1 = value,
            None => self.0.push((key, value)),
        }
    }

    /// Every key and value, in the order they were first set.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Key, f64)> + '_ {
        self.0.iter().copied()
    }

    /// Whether there are no values.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub(crate) fn is_finite(&self) -> bool {
        self.iter().all(|(_, value)| value.is_finite())
    }

    /// Takes over the values whose keys it does not have yet.
    pub(crate) fn inherit(&mut self, other: &Params) {
        for (key, value) in other.iter() {
            if self.get(key).is_none() {
                self.0.push((key, value));
            }
        }
    }
}

impl Clone for Params {
    #[inline(always)]
    fn clone(&self) -> Self {
        if self.is_empty() { Self::new() } else { Self(SmallVec::from_slice(&self.0)) }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        copy_over(&mut self.0, &source.0);
    }
}

impl FromIterator<(Key, f64)> for Params {
    fn from_iter<I: IntoIterator<Item = (Key, f64)>>(values: I) -> Self {
        let mut params = Self::new();
        values.into_iter().for_each(|(key, value)| params.set(key, value));
        params
    }
}

impl Serialize for Params {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Params {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Entries::deserialize(deserializer).map(|entries| Self(entries.0.into()))
    }
}

/// A stream of random draws. Each is a hash of where the stream began and how far it has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Dice(pub u64);

impl Dice {
    /// A stream of its own for each `branch`.
    #[inline]
    pub fn branch(self, branch: u64) -> Self {
        Self(mix(self.0 ^ mix(branch)))
    }

    /// A branch that cannot simply be run backwards. A client is sent its own actor's dice, and must
    /// not read the world's seed, and so everyone's rolls, off them.
    pub fn sealed_branch(self, branch: u64) -> Self {
        Self(self.branch(branch).0 ^ Self(mix(self.0)).branch(!branch).0)
    }

    /// A new stream, at the price of one draw.
    #[inline]
    pub fn fork(&mut self) -> Self {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        Self(mix(self.0))
    }

    /// From 0 up to, but not including, 1.
    pub fn roll(&mut self) -> f64 {
        (self.fork().0 >> 11) as f64 / (1u64 << 53) as f64
    }
}

/// The SplitMix64 finaliser.
#[inline]
fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// Where `var.x` lives, on the owner.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Store {
    Nowhere,
    Effect(Serial),
    Ability(AbilityId),
}

/// What the fixed words of a formula stand for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bindings {
    pub owner: ActorId,
    pub source: Option<ActorId>,
    pub target: Option<ActorId>,
    pub instigator: Option<ActorId>,
    pub level: f64,
    pub stacks: u32,
    pub index: u32,
    pub started: Time,
    pub store: Store,
    pub magnitude: f64,
    pub value: f64,
    pub original: f64,
}

impl Bindings {
    #[inline]
    pub fn of(owner: ActorId, started: Time) -> Self {
        Self {
            owner,
            source: Some(owner),
            target: None,
            instigator: None,
            level: 1.0,
            stacks: 1,
            index: 0,
            started,
            store: Store::Nowhere,
            magnitude: 0.0,
            value: 0.0,
            original: 0.0,
        }
    }
}

/// What `self`, `target`, `instigator`, `level`, `param` and `event` mean to formulas and steps.
///
/// An activation has one. [`View::scope`](crate::View::scope) makes one for any actor.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    pub(crate) bindings: Bindings,
    /// Parameters, and the values captured by `snapshot(..)`.
    pub(crate) params: Params,
    /// Variables from `Let`, and copies of those whose store is gone.
    pub(crate) locals: Params,
    /// What `event has` tests.
    pub(crate) tags: TagSet,
    pub(crate) aim: Option<Box<TargetData>>,
    pub(crate) dice: Dice,
}

clone_in_place!(Scope { bindings, params, locals, tags, aim, dice });

impl Scope {
    #[inline]
    pub(crate) fn new(bindings: Bindings, dice: Dice) -> Self {
        Self {
            bindings,
            params: Params::new(),
            locals: Params::new(),
            tags: TagSet::new(),
            aim: None,
            dice,
        }
    }

    /// `self`.
    pub fn owner(&self) -> ActorId {
        self.bindings.owner
    }

    /// `target`.
    pub fn target(&self) -> Option<ActorId> {
        self.bindings.target
    }

    /// `instigator`.
    pub fn instigator(&self) -> Option<ActorId> {
        self.bindings.instigator
    }

    /// `level`.
    pub fn level(&self) -> f64 {
        self.bindings.level
    }

    /// `event.magnitude`.
    pub fn magnitude(&self) -> f64 {
        self.bindings.magnitude
    }

    /// The tags of the event at hand.
    pub fn event_tags(&self) -> &TagSet {
        &self.tags
    }

    /// The latest target data: from the activation, or from the engine's answer to a request.
    pub fn aim(&self) -> Option<&TargetData> {
        self.aim.as_deref()
    }

    /// The same, with another `target`.
    #[must_use]
    pub fn with_target(mut self, target: Option<ActorId>) -> Self {
        self.bindings.target = target;
        self
    }

    /// The same, with another `instigator`.
    #[must_use]
    pub fn with_instigator(mut self, instigator: Option<ActorId>) -> Self {
        self.bindings.instigator = instigator;
        self
    }

    /// The same, with another `index`.
    #[must_use]
    pub fn with_index(mut self, index: u32) -> Self {
        self.bindings.index = index;
        self
    }

    /// The same, with a `param` set.
    #[must_use]
    pub fn with_param(mut self, param: Key, value: f64) -> Self {
        self.params.set(param, value);
        self
    }

    /// A random number from 0 up to, but not including, 1, as `random()` draws it.
    pub fn random(&mut self) -> f64 {
        self.dice.roll()
    }

    /// The same, with `instigator`, `event` and `param` taken from an event.
    #[must_use]
    pub fn with_event(mut self, event: &GameplayEvent) -> Self {
        self.hear(event);
        self
    }

    pub(crate) fn hear(&mut self, event: &GameplayEvent) {
        self.bindings.instigator = event.instigator;
        self.bindings.magnitude = event.magnitude;
        event.params.iter().for_each(|(key, value)| self.params.set(key, value));
        self.tags = event.tags.clone();
        self.tags.insert(event.tag);
    }
}
