//! Whatever is acquired has an owner, and goes with it.

use gas_tags::Tag;
use serde::{Deserialize, Serialize};

use super::{Actor, Offered, Serial};
use crate::world::{Editor, Job, Stage};
use crate::{
    AbilitySetId, ActorId, AttributeSetId, CommandError, Context, EffectHandle, EventKind,
    EventKinds, Library, Sections,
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

    #[inline(always)]
    fn has_anything_of(&self, owner: Owner) -> bool {
        self.scripts.alarms.iter().any(|it| it.owner == owner)
            || self.scripts.tasks.iter().any(|it| it.owner == owner)
            || self.cues.active.iter().any(|it| it.owner == owner)
            || self.holds.any_of(owner)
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
    #[inline(always)]
    pub(crate) fn release(&mut self, actor: ActorId, owner: Owner) {
        if let Some(holder) = self.stored(actor)
            && holder.has_anything_of(owner)
        {
            self.release_all(actor, owner);
        }
    }

    #[inline(never)]
    fn release_all(&mut self, actor: ActorId, owner: Owner) {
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

    pub(crate) fn count_tag(&mut self, actor: ActorId, tag: Tag) {
        self.open(actor).into_iter().for_each(|mut holder| holder.count_tag(tag));
    }

    pub(crate) fn uncount_tag(&mut self, actor: ActorId, tag: Tag) {
        self.open(actor).into_iter().for_each(|mut holder| holder.uncount_tag(tag));
    }
}

impl Editor<'_> {
    /// Counts one grant of a tag. The caller is what accounts for it.
    #[inline]
    pub fn count_tag(&mut self, tag: Tag) {
        let (library, id) = (self.library, self.id);
        let (holder, stage) = self.edit_on_stage(Sections::TAGS);
        holder.tags.add(tag, library.tags(), |tag| report_tag(stage, library, id, tag, true));
    }

    #[inline]
    pub fn uncount_tag(&mut self, tag: Tag) {
        let (library, id) = (self.library, self.id);
        let (holder, stage) = self.edit_on_stage(Sections::TAGS);
        holder.tags.remove(tag, library.tags(), |tag| report_tag(stage, library, id, tag, false));
    }
}

#[inline(never)]
fn report_tag(stage: &mut Stage, library: &Library, actor: ActorId, tag: Tag, gained: bool) {
    stage.emit(actor, EventKinds::TAGS, || {
        if gained { EventKind::TagGained(tag) } else { EventKind::TagLost(tag) }
    });
    if library.trigger_tags.binary_search(&tag).is_ok() {
        stage.queue(
            actor,
            if gained { Job::TagGained { tag, from_rank: 0 } } else { Job::TagLost(tag) },
        );
    }
}
