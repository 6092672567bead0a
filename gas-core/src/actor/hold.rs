//! Whatever is acquired has an owner, and goes with it.

use gas_tags::Tag;
use serde::{Deserialize, Serialize};

use super::{Actor, Offered, Serial};
use crate::world::Job;
use crate::{
    AbilitySetId, ActorId, AttributeSetId, CommandError, Context, EffectHandle, EventKind,
    EventKinds, Sections,
};

/// What a tag, a grant, a cue or a timer on an actor belongs to. It is released when that ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Owner {
    /// Until the actor is despawned.
    Actor,
    /// Until the next life begins. Timers and waits stop sooner, when this life ends.
    Life,
    /// Until the avatar is removed.
    Avatar,
    /// Until an activation ends.
    Activation(Serial),
    /// Until an effect ends or is inhibited.
    Effect(Serial),
    /// The actor's team.
    Team,
    /// The actor's archetype.
    Archetype,
    /// One grant of an ability set.
    Set(Serial),
    /// Something granted to every actor.
    Global(Serial),
    /// A `With` step.
    Steps(Serial),
    /// Until the next life begins, timers and waits too. For what goes on between lives.
    Afterlife,
}

impl Owner {
    /// Whether each new life gives back what was taken from it.
    pub(crate) fn is_restored(self) -> bool {
        matches!(self, Self::Archetype | Self::Set(_) | Self::Global(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Hold {
    pub owner: Owner,
    pub held: Held,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Held {
    Tag(Tag),
    Ability(Offered),
    /// One stack of an effect, on any actor.
    Effect(EffectHandle),
    Attributes(AttributeSetId),
    Set(AbilitySetId, Serial),
}

impl Actor {
    /// Whether the owner has not ended yet.
    pub fn is_live(&self, owner: Owner) -> bool {
        match owner {
            Owner::Avatar => self.avatar.id.is_some(),
            Owner::Activation(run) => self.abilities.run(run).is_some(),
            Owner::Effect(effect) => self.effects.get(effect).is_some(),
            _ => true,
        }
    }
}

impl Context<'_> {
    /// Adds a tag until `owner` ends or [`remove_tag`](Self::remove_tag) takes it back.
    pub fn add_tag(&mut self, actor: ActorId, tag: Tag, owner: Owner) -> Result<(), CommandError> {
        self.known(tag)?;
        self.live(actor, owner)?;
        self.acquire(actor, owner, Held::Tag(tag));
        Ok(())
    }

    /// Takes back the newest grant of exactly this tag that `owner` has.
    pub fn remove_tag(
        &mut self,
        actor: ActorId,
        tag: Tag,
        owner: Owner,
    ) -> Result<(), CommandError> {
        self.actor(actor)?;
        let found =
            self.release_newest(actor, |hold| *hold == Hold { owner, held: Held::Tag(tag) });
        found.then_some(()).ok_or(CommandError::TagNotHeld(tag))
    }

    /// Takes back a loose tag, or else one from the archetype, a set or a global grant, until the next life.
    pub(crate) fn remove_loose_tag(
        &mut self,
        actor: ActorId,
        tag: Tag,
    ) -> Result<(), CommandError> {
        self.remove_tag(actor, tag, Owner::Life).or_else(|refusal| {
            self.actor(actor)?;
            self.release_newest(actor, |hold| {
                hold.held == Held::Tag(tag) && hold.owner.is_restored()
            })
            .then_some(())
            .ok_or(refusal)
        })
    }

    pub(crate) fn live(&self, actor: ActorId, owner: Owner) -> Result<(), CommandError> {
        self.actor(actor)?.actor.is_live(owner).then_some(()).ok_or(CommandError::OwnerEnded)
    }

    /// Records the hold, and gives the actor a tag or an ability. The caller provides the rest.
    pub(crate) fn acquire(&mut self, actor: ActorId, owner: Owner, held: Held) {
        let Some(holder) = self.edit(actor, Sections::HOLDS) else { return };
        holder.holds.push(Hold { owner, held });
        match held {
            Held::Tag(tag) => self.count_tag(actor, tag),
            Held::Ability(offered) => self.sync_grant(actor, offered.ability, offered.on_end),
            Held::Effect(_) | Held::Attributes(_) | Held::Set(..) => {}
        }
    }

    /// Releases everything that an owner has on an actor.
    pub(crate) fn release(&mut self, actor: ActorId, owner: Owner) {
        self.stop_waits(actor, owner);
        self.release_holds(actor, |hold| hold.owner == owner);
        self.release_cues(actor, |cue| cue.owner == owner);
    }

    pub(crate) fn release_holds(&mut self, actor: ActorId, matches: impl Fn(&Hold) -> bool) {
        if self.stored(actor).is_some_and(|it| it.holds.iter().any(&matches)) {
            self.batched(|world| while world.release_newest(actor, &matches) {});
        }
    }

    pub(crate) fn release_newest(
        &mut self,
        actor: ActorId,
        matches: impl Fn(&Hold) -> bool,
    ) -> bool {
        let Some(at) = self.stored(actor).and_then(|it| it.holds.iter().rposition(matches)) else {
            return false;
        };
        let Some(holder) = self.edit(actor, Sections::HOLDS) else { return false };
        match holder.holds.remove(at).held {
            Held::Tag(tag) => self.uncount_tag(actor, tag),
            Held::Ability(offered) => self.sync_grant(actor, offered.ability, offered.on_end),
            Held::Effect(handle) => self.release_effect(handle),
            Held::Attributes(set) => self.remove_attribute_set(actor, set),
            Held::Set(_, serial) => self.release(actor, Owner::Set(serial)),
        }
        true
    }

    /// Counts one grant of a tag. The caller is what accounts for it.
    pub(crate) fn count_tag(&mut self, actor: ActorId, tag: Tag) {
        let (registry, mut crossed) = (self.library.tags(), smallvec::SmallVec::<[Tag; 8]>::new());
        if let Some(holder) = self.edit(actor, Sections::TAGS) {
            holder.tags.add(tag, registry, |tag| crossed.push(tag));
        }
        crossed.into_iter().for_each(|tag| self.report_tag(actor, tag, true));
    }

    pub(crate) fn uncount_tag(&mut self, actor: ActorId, tag: Tag) {
        let (registry, mut crossed) = (self.library.tags(), smallvec::SmallVec::<[Tag; 8]>::new());
        if let Some(holder) = self.edit(actor, Sections::TAGS) {
            holder.tags.remove(tag, registry, |tag| crossed.push(tag));
        }
        crossed.into_iter().for_each(|tag| self.report_tag(actor, tag, false));
    }

    fn report_tag(&mut self, actor: ActorId, tag: Tag, gained: bool) {
        self.emit(actor, EventKinds::TAGS, || {
            if gained { EventKind::TagGained(tag) } else { EventKind::TagLost(tag) }
        });
        if self.library.trigger_tags.binary_search(&tag).is_ok() {
            self.queue(
                actor,
                if gained { Job::TagGained { tag, from_rank: 0 } } else { Job::TagLost(tag) },
            );
        }
    }
}
