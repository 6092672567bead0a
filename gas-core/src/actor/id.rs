use std::fmt;

use serde::{Deserialize, Serialize};
use slotmap::{Key, KeyData, SecondaryMap};

use super::Actor;

slotmap::new_key_type! {
    struct SlotKey;
}

/// A handle to an actor. It goes stale when the actor is despawned, and never names another one.
///
/// It stays valid in clones and saves of its world. The default is always stale.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "Parts", into = "Parts")]
pub struct ActorId(SlotKey);

#[derive(Serialize, Deserialize)]
#[serde(rename = "GasActor")]
struct Parts([u32; 2]);

impl From<Parts> for ActorId {
    #[inline]
    fn from(Parts([index, generation]): Parts) -> Self {
        // slotmap counts two versions to a generation.
        Self(KeyData::from_ffi(u64::from(generation) << 33 | u64::from(index)).into())
    }
}

impl From<ActorId> for Parts {
    #[inline]
    fn from(actor: ActorId) -> Self {
        Self(actor.parts())
    }
}

impl ActorId {
    #[inline]
    pub(crate) fn parts(self) -> [u32; 2] {
        let bits = self.0.data().as_ffi();
        [bits as u32, (bits >> 33) as u32]
    }

    /// A small number that no other actor has while this one exists, for tables.
    #[inline]
    pub fn index(self) -> usize {
        self.parts()[0] as usize
    }

    pub(crate) fn from_parts(parts: [u32; 2]) -> Self {
        Parts(parts).into()
    }

    /// Reads what [`Display`](fmt::Display) writes.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let text = text.strip_prefix('#')?;
        let (index, generation) = text.split_once('.').unwrap_or((text, "0"));
        Some(Parts([index.parse().ok()?, generation.parse().ok()?]).into())
    }
}

/// `#3`, or `#3.1` for the next actor in the same place.
impl fmt::Display for ActorId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.parts() {
            [index, 0] => write!(f, "#{index}"),
            [index, generation] => write!(f, "#{index}.{generation}"),
        }
    }
}

impl fmt::Debug for ActorId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The handle names an actor that has been despawned, or never was in this world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("the actor {0} does not exist")]
pub struct StaleActor(pub ActorId);

/// The number of an effect, an activation or the like, among those of its actor.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct Serial(pub(crate) u32);

impl Serial {
    /// Counts on, and returns the new number.
    pub(crate) fn next(&mut self) -> Self {
        *self = self.peek();
        *self
    }

    pub(crate) fn peek(self) -> Self {
        Self(self.0.wrapping_add(1))
    }
}

/// All actors of a world.
///
/// Ids come from a free list of our own. A `SlotMap` rebuilds its list on load, and would then
/// hand out other ids than the world that was saved.
#[derive(Debug, Default)]
pub(crate) struct Actors {
    slots: SecondaryMap<SlotKey, Actor>,
    /// The ids to hand out next, last first.
    pub free: Vec<ActorId>,
    /// The highest index handed out so far.
    pub highest: u32,
}

impl Actors {
    #[inline]
    pub fn get(&self, actor: ActorId) -> Option<&Actor> {
        self.get_even_departed(actor).filter(|it| !it.is_departed())
    }

    #[inline]
    pub fn get_even_departed(&self, actor: ActorId) -> Option<&Actor> {
        self.slots.get(actor.0)
    }

    /// For indexes and caches. State is written through `Context::edit`, which stamps it.
    #[inline]
    pub fn unstamped(&mut self, actor: ActorId) -> Option<&mut Actor> {
        self.slots.get_mut(actor.0)
    }

    /// In order of id, departed ones included.
    pub fn iter(&self) -> impl Iterator<Item = (ActorId, &Actor)> {
        self.slots.iter().map(|(key, actor)| (ActorId(key), actor))
    }

    /// The id that [`add`](Self::add) will give.
    pub fn next_id(&self) -> ActorId {
        self.free.last().copied().unwrap_or(ActorId::from_parts([self.highest + 1, 0]))
    }

    pub fn add(&mut self, actor: Actor) -> ActorId {
        let id = self.next_id();
        self.highest += u32::from(self.free.pop().is_none());
        self.put(id, actor);
        id
    }

    pub fn put(&mut self, id: ActorId, actor: Actor) {
        // Actors are large, so the table grows by a quarter where it would double by itself.
        if id.index() > self.slots.capacity() {
            let grown = SecondaryMap::with_capacity(id.index() + id.index() / 4);
            let before = std::mem::replace(&mut self.slots, grown);
            self.slots.extend(before);
        }
        self.slots.insert(id.0, actor);
    }

    pub fn take(&mut self, actor: ActorId) -> Option<Actor> {
        self.slots.remove(actor.0)
    }

    pub fn remove(&mut self, actor: ActorId) {
        let [index, generation] = actor.parts();
        // A place whose generations are used up is retired, so that no id comes twice.
        if self.take(actor).is_some() && generation < u32::MAX >> 1 {
            self.free.push(Parts([index, generation + 1]).into());
        }
    }
}

impl Clone for Actors {
    fn clone(&self) -> Self {
        Self { slots: self.slots.clone(), free: self.free.clone(), highest: self.highest }
    }

    fn clone_from(&mut self, source: &Self) {
        self.slots.retain(|key, _| source.slots.contains_key(key));
        for (key, actor) in &source.slots {
            match self.slots.get_mut(key) {
                Some(own) => own.clone_from(actor),
                None => drop(self.slots.insert(key, actor.clone())),
            }
        }
        self.free.clone_from(&source.free);
        self.highest = source.highest;
    }
}
