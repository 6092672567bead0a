//! An actor has lives and avatars, one after another. What ends a life is a module's business.

use serde::{Deserialize, Serialize};

use super::{Owner, Presence, Serial};
use crate::{ActorId, CommandError, Context, EventKind, EventKinds, Pose, RemovalReason, Sections};

/// One of an actor's bodies, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct AvatarId(pub u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Avatar {
    pub id: Option<AvatarId>,
    pub numbered: Serial,
    /// The last one reported, also while there is no avatar.
    pub pose: Pose,
}

pub(super) fn in_range(pose: Pose) -> Result<(), CommandError> {
    (pose.position.is_in_range() && pose.facing.is_in_range())
        .then_some(())
        .ok_or(CommandError::OutOfRange)
}

impl Context<'_> {
    /// Ends the actor's life: its effects end unless they survive death, and new ones are refused.
    pub fn end_life(&mut self, actor: ActorId) {
        if !self.actor(actor).is_ok_and(|it| it.is_living()) {
            return;
        }
        if let Some(mortal) = self.edit(actor, Sections::IDENTITY) {
            mortal.identity.living = false;
        }
        self.emit(actor, EventKinds::LIFECYCLE, || EventKind::LifeEnded);
        self.stop_waits(actor, Owner::Life);
        self.remove_effects_where(actor, RemovalReason::LifeEnded, |def, _| !def.survives_death);
    }

    /// Begins the next life, ending this one if need be.
    ///
    /// Loose tags and held input are dropped, abilities' variables start afresh, the archetype's and
    /// the global grants are restored, and on-spawn abilities start.
    pub fn begin_life(&mut self, actor: ActorId) {
        self.end_life(actor);
        let Some(presence) = self.state.actors.get(actor).map(|it| it.identity.presence) else {
            return;
        };
        let Some(reborn) =
            self.edit(actor, Sections::IDENTITY).filter(|_| presence != Presence::Leaving)
        else {
            return;
        };
        let identity = &mut reborn.identity;
        (identity.life, identity.living, identity.presence) =
            (identity.life.saturating_add(1), true, Presence::Present);
        let (life, archetype) = (identity.life, identity.archetype);
        self.state.pool.remove(&(archetype, actor));
        self.emit(actor, EventKinds::LIFECYCLE, || EventKind::LifeBegan { life });
        self.release(actor, Owner::Life);
        self.release(actor, Owner::Afterlife);
        self.reset_abilities(actor);
        self.restore_kits(actor, super::Restoring::Everything);
        self.start_passive_abilities(actor);
    }

    /// Gives the actor a new avatar, removing the one that it has.
    pub fn spawn_avatar(&mut self, actor: ActorId, pose: Pose) -> Result<AvatarId, CommandError> {
        self.need_authority()?;
        in_range(pose)?;
        let avatar = AvatarId(self.actor(actor)?.actor.avatar.numbered.peek().0);
        self.remove_avatar(actor);
        if let Some(embodied) = self.edit(actor, Sections::AVATAR) {
            embodied.avatar = Avatar { id: Some(avatar), numbered: Serial(avatar.0), pose };
        }
        self.state.grid.place(actor, pose.position);
        self.emit(actor, EventKinds::LIFECYCLE, || EventKind::AvatarSpawned { avatar, pose });
        Ok(avatar)
    }

    /// Removes the actor's avatar, if it has one, with its montage and all that the avatar owns.
    pub fn remove_avatar(&mut self, actor: ActorId) {
        if let Some(avatar) = self.actor(actor).ok().and_then(|it| it.avatar()) {
            self.disembody(actor);
            self.discard_avatar(actor, avatar);
        }
    }

    /// Parts the actor from its avatar, which the engine keeps until [`discard_avatar`](Self::discard_avatar).
    pub fn detach_avatar(&mut self, actor: ActorId) -> Option<AvatarId> {
        let avatar = self.actor(actor).ok()?.avatar()?;
        // Reported first, so that the end of its cues and montage no longer reaches the body.
        self.emit(actor, EventKinds::LIFECYCLE, || EventKind::AvatarDetached { avatar });
        self.disembody(actor);
        Some(avatar)
    }

    /// Tells the engine to destroy or recycle an avatar that was detached.
    pub fn discard_avatar(&mut self, actor: ActorId, avatar: AvatarId) {
        let recycled =
            self.actor(actor).is_ok_and(|it| self.library.archetypes[it.archetype()].is_pooled());
        self.emit(actor, EventKinds::LIFECYCLE, || EventKind::AvatarRemoved { avatar, recycled });
    }

    fn disembody(&mut self, actor: ActorId) {
        if let Some(bodiless) = self.edit(actor, Sections::AVATAR) {
            bodiless.avatar.id = None;
        }
        self.state.grid.remove(actor);
        self.stop_montage(actor);
        self.release(actor, Owner::Avatar);
    }

    /// Records where an avatar is.
    pub fn set_pose(&mut self, actor: ActorId, pose: Pose) -> Result<(), CommandError> {
        in_range(pose)?;
        let Avatar { id, pose: before, .. } = self.actor(actor)?.actor.avatar;
        if pose != before
            && let Some(moved) = self.edit(actor, Sections::AVATAR)
        {
            moved.avatar.pose = pose;
            // Without an avatar, this only says where the next one appears.
            id.inspect(|_| self.state.grid.place(actor, pose.position));
        }
        Ok(())
    }
}
