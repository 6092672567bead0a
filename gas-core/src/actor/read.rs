use std::fmt;

use gas_tags::{HasTags, Tag, TagCounts, TagSet};

use super::{Actor, AvatarId, Control, PartyId, Revision, Sections};
use crate::{ActorId, ArchetypeId, Pose, Vec3, View};

/// One actor, to read. Nothing here changes the world, so a HUD may call it freely.
#[derive(Clone, Copy)]
pub struct ActorRef<'a> {
    pub(crate) view: View<'a>,
    pub(crate) id: ActorId,
    pub(crate) actor: &'a Actor,
}

impl<'a> ActorRef<'a> {
    /// The world that it is in.
    #[inline]
    pub fn world(self) -> View<'a> {
        self.view
    }

    /// Its handle.
    #[inline]
    pub fn id(self) -> ActorId {
        self.id
    }

    /// The name that it was spawned with.
    pub fn name(self) -> Option<&'a str> {
        self.actor.identity.name.as_deref()
    }

    /// What kind of actor it is.
    pub fn archetype(self) -> ArchetypeId {
        self.actor.identity.archetype
    }

    /// Its team tags.
    pub fn team(self) -> &'a TagSet {
        &self.actor.identity.team
    }

    /// Its party.
    pub fn party(self) -> Option<PartyId> {
        self.actor.identity.party
    }

    /// Who plays it.
    pub fn control(self) -> Control {
        self.actor.identity.control
    }

    /// The number of its current or latest life, from 1.
    pub fn life(self) -> u32 {
        self.actor.identity.life
    }

    /// False between the end of one life and the start of the next.
    #[inline]
    pub fn is_living(self) -> bool {
        self.actor.identity.living
    }

    /// Whether it is being despawned, and will be gone when the command at hand returns.
    pub fn is_leaving(self) -> bool {
        self.actor.identity.presence == super::Presence::Leaving
    }

    /// Its body, while it has one.
    pub fn avatar(self) -> Option<AvatarId> {
        self.actor.avatar.id
    }

    /// The pose last reported.
    pub fn pose(self) -> Pose {
        self.actor.avatar.pose
    }

    /// The position last reported.
    pub fn position(self) -> Vec3 {
        self.pose().position
    }

    /// Its tags, with their counts.
    #[inline]
    pub fn tags(self) -> &'a TagCounts {
        &self.actor.tags
    }

    /// Whether it holds the tag or one below it.
    #[inline]
    pub fn has(self, tag: Tag) -> bool {
        self.actor.tags.has(tag)
    }

    /// The parts that were written after a checkpoint.
    pub fn changed_since(self, checkpoint: Revision) -> Sections {
        self.actor.watch.changed_since(checkpoint)
    }
}

/// Its name, or its handle when it has none.
impl fmt::Display for ActorRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => f.write_str(name),
            None => write!(f, "{}{}", self.view.library.name(self.archetype()), self.id),
        }
    }
}

impl fmt::Debug for ActorRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
