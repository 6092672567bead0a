//! Actors: what they hold, whose side they are on, and their lives and avatars.

mod archetype;
mod hold;
mod holds;
mod id;
mod kit;
mod life;
mod preload;
mod read;
mod section;
mod spawn;
mod team;

use std::sync::Arc;

use gas_tags::{Tag, TagCounts, TagSet};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use archetype::Archetype;
pub(crate) use archetype::{Kit, Offered, WhenRevoked};
pub use hold::Owner;
pub(crate) use hold::{Held, Hold};
pub(crate) use holds::Holds;
pub(crate) use id::Actors;
pub use id::{ActorId, Serial, StaleActor};
pub use kit::Global;
pub(crate) use kit::Restoring;
pub(crate) use life::Avatar;
pub use life::AvatarId;
pub(crate) use preload::fetch;
pub use read::ActorRef;
pub use section::{Revision, Sections};
pub use spawn::{Control, Spawn};
pub(crate) use team::Parties;
pub use team::{Attitude, PartyId};

use crate::ability::Abilities;
use crate::attribute::Attributes;
use crate::cue::Cues;
use crate::effect::Effects;
use crate::formula::Dice;
use crate::lazy::Lazy;
use crate::montage::Playing;
use crate::script::Scripts;
use crate::world::{Watch, clone_in_place};
use crate::{ArchetypeId, Packed, Time};

/// One actor's whole state. Each field but the last is one of the [`Sections`].
///
/// The more often a field is read, the later it comes, so that a change reads few cache lines.
#[derive(Debug, PartialEq)]
#[repr(C)]
pub(crate) struct Actor {
    pub avatar: Avatar,
    pub montage: Lazy<Option<Playing>>,
    pub abilities: Abilities,
    pub scripts: Scripts,
    pub cues: Lazy<Cues>,
    pub holds: Holds,
    pub data: Vec<Packed>,
    /// Follows from effects, activations, cooldowns and holds.
    pub tags: TagCounts,
    pub identity: Identity,
    pub attributes: Attributes,
    pub effects: Effects,
    pub watch: Watch,
}

/// An actor as saves and digests have it. This order is part of their format.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Actor", rename = "Actor")]
struct ActorFormat {
    identity: Identity,
    avatar: Avatar,
    attributes: Attributes,
    #[serde(skip)]
    tags: TagCounts,
    effects: Effects,
    abilities: Abilities,
    holds: Holds,
    scripts: Scripts,
    cues: Lazy<Cues>,
    montage: Lazy<Option<Playing>>,
    data: Vec<Packed>,
    #[serde(skip)]
    watch: Watch,
}

impl Serialize for Actor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        ActorFormat::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Actor {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        ActorFormat::deserialize(deserializer)
    }
}

clone_in_place!(Actor {
    identity,
    avatar,
    attributes,
    tags,
    effects,
    abilities,
    holds,
    scripts,
    cues,
    montage,
    data,
    watch
});

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub name: Option<Arc<str>>,
    pub archetype: ArchetypeId,
    pub team: TagSet,
    pub party: Option<PartyId>,
    pub control: Control,
    pub dice: Dice,
    /// Counts from 1.
    pub life: u32,
    pub living: bool,
    pub presence: Presence,
    /// How far each turn clock has come, at one second a turn.
    pub clocks: Lazy<Vec<(Tag, Time)>>,
}

clone_in_place!(Identity {
    name,
    archetype,
    team,
    party,
    control,
    dice,
    life,
    living,
    presence,
    clocks
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Presence {
    Present,
    /// Waiting for a spawn of its archetype to take its place.
    Pooled,
    /// Being despawned: its abilities are ending.
    Leaving,
    /// Despawned, and kept only for its last values and its detached requests.
    Departed,
}

impl Actor {
    #[inline(always)]
    pub fn is_departed(&self) -> bool {
        self.identity.presence == Presence::Departed
    }

    /// The time on a turn clock, or `now` for none.
    #[inline]
    pub fn time_on(&self, clock: Option<Tag>, now: Time) -> Time {
        let Some(clock) = clock else { return now };
        self.identity.clocks.iter().find(|it| it.0 == clock).map_or(Time::START, |it| it.1)
    }
}
