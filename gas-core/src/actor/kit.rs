//! Granting and restoring whole kits: the archetype's, ability sets, and what every actor gets.

use gas_tags::Tag;
use serde::{Deserialize, Serialize};

use super::{Held, Hold, Kit, Owner};
use crate::{
    AbilitySetId, ActorId, Applied, CommandError, Context, EffectHandle, EffectId, EffectSpec,
    Sections,
};

/// Something that can be granted to every actor, present and future.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Global {
    /// An ability set.
    Set(AbilitySetId),
    /// An effect, applied by each actor to itself at the start of each life.
    Effect(EffectId),
    /// A tag.
    Tag(Tag),
}

/// Which of a kit's effects to apply.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Restoring {
    Everything,
    /// In the middle of a life, one that was instant or has run out must not come again.
    WhatLasts,
}

impl Context<'_> {
    /// Grants an ability set until `owner` ends or [`revoke_set`](Self::revoke_set) takes it back.
    pub fn grant_set(
        &mut self,
        actor: ActorId,
        set: AbilitySetId,
        owner: Owner,
    ) -> Result<(), CommandError> {
        self.known(set)?;
        self.live(actor, owner)?;
        let Some(holder) = self.edit(actor, Sections::SCRIPTS) else { return Ok(()) };
        let serial = holder.scripts.numbered.next();
        self.acquire(actor, owner, Held::Set(set, serial));
        let kit = &self.library.ability_sets[set];
        self.top_up(actor, Owner::Set(serial), kit, Restoring::Everything);
        Ok(())
    }

    /// Takes back the newest grant of a set, with its abilities, effects, tags and attributes.
    pub fn revoke_set(&mut self, actor: ActorId, set: AbilitySetId) -> Result<(), CommandError> {
        self.actor(actor)?;
        let found = self
            .release_newest(actor, |hold| matches!(hold.held, Held::Set(held, _) if held == set));
        found.then_some(()).ok_or(CommandError::NotGranted)
    }

    /// Takes back the archetype's ability sets, which the next life grants afresh.
    pub fn revoke_archetype_sets(&mut self, actor: ActorId) {
        self.release_holds(actor, |hold| {
            hold.owner == Owner::Archetype && matches!(hold.held, Held::Set(..))
        });
    }

    /// Grants something to every actor, and to each one that is spawned later.
    pub fn grant_to_all(&mut self, global: Global) -> Result<(), CommandError> {
        self.need_authority()?;
        match global {
            Global::Set(set) => self.known(set)?,
            Global::Effect(effect) => self.known(effect)?,
            Global::Tag(tag) => self.known(tag)?,
        }
        let serial = self.state.globals_numbered.next();
        self.state.globals.push((serial, global));
        for actor in self.view().actors().map(|it| it.id()).collect::<Vec<_>>() {
            self.top_up_global(actor, Owner::Global(serial), global);
        }
        Ok(())
    }

    /// Takes back the newest such grant from everyone.
    pub fn revoke_from_all(&mut self, global: Global) -> Result<(), CommandError> {
        let at = self
            .state
            .globals
            .iter()
            .rposition(|it| it.1 == global)
            .ok_or(CommandError::NotGranted)?;
        let (serial, _) = self.state.globals.remove(at);
        for actor in self.view().actors().map(|it| it.id()).collect::<Vec<_>>() {
            self.release(actor, Owner::Global(serial));
        }
        Ok(())
    }

    /// Gives an actor whatever it lacks of its archetype, its sets and the global grants.
    ///
    /// What it still has is left alone, so nothing piles up from life to life.
    pub(crate) fn restore_kits(&mut self, actor: ActorId, restoring: Restoring) {
        let library = self.library;
        let Ok(holder) = self.actor(actor) else { return };
        let archetype = &library.archetypes[holder.archetype()];
        let sets = |hold: &Hold| {
            if let Held::Set(set, serial) = hold.held { Some((set, serial)) } else { None }
        };
        let granted: smallvec::SmallVec<[_; 8]> =
            holder.actor.holds.iter().filter_map(sets).collect();
        self.batched(|world| {
            world.release_holds_of_ended_effects(actor);
            world.top_up(actor, Owner::Archetype, &archetype.kit, restoring);
            for (set, serial) in granted {
                world.top_up(actor, Owner::Set(serial), &library.ability_sets[set], restoring);
            }
            for &set in &archetype.ability_sets {
                if !world.holds(
                    actor,
                    Owner::Archetype,
                    |held| matches!(held, Held::Set(it, _) if it == set),
                ) {
                    let _ = world.grant_set(actor, set, Owner::Archetype);
                }
            }
            if restoring == Restoring::Everything {
                world.top_up_globals(actor);
            }
        });
    }

    pub(crate) fn top_up_globals(&mut self, actor: ActorId) {
        for index in 0..self.state.globals.len() {
            let (serial, global) = self.state.globals[index];
            self.top_up_global(actor, Owner::Global(serial), global);
        }
    }

    fn release_holds_of_ended_effects(&mut self, actor: ActorId) {
        let view = self.view();
        let ended = |hold: &&Hold| matches!(hold.held, Held::Effect(handle) if view.effect(handle).is_none());
        let stale: smallvec::SmallVec<[Hold; 8]> = self
            .stored(actor)
            .iter()
            .flat_map(|it| it.holds.iter())
            .filter(ended)
            .copied()
            .collect();
        self.release_holds(actor, |hold| stale.contains(hold));
    }

    fn holds(&self, actor: ActorId, owner: Owner, matches: impl Fn(Held) -> bool) -> bool {
        self.stored(actor)
            .is_some_and(|it| it.holds.iter().any(|hold| hold.owner == owner && matches(hold.held)))
    }

    fn top_up_global(&mut self, actor: ActorId, owner: Owner, global: Global) {
        let library = self.library;
        match global {
            Global::Set(set) => {
                self.top_up(actor, owner, &library.ability_sets[set], Restoring::Everything)
            }
            Global::Effect(effect) => self.top_up_effect(actor, owner, effect),
            Global::Tag(tag) => self.top_up_hold(actor, owner, Held::Tag(tag)),
        }
    }

    fn top_up(&mut self, actor: ActorId, owner: Owner, kit: &Kit, restoring: Restoring) {
        self.batched(|world| {
            // An archetype's own attributes are there from the start, and for good.
            for &set in kit.attribute_sets.iter().filter(|_| owner != Owner::Archetype) {
                world.top_up_hold(actor, owner, Held::Attributes(set));
            }
            world.add_attribute_sets(actor, &kit.attribute_sets);
            kit.tags.iter().for_each(|tag| world.top_up_hold(actor, owner, Held::Tag(tag)));
            let effects = &world.library.effects;
            let due = |effect: &&EffectId| {
                restoring == Restoring::Everything
                    || matches!(effects[**effect].duration, crate::effect::Lasts::Infinite)
            };
            kit.effects
                .iter()
                .filter(due)
                .for_each(|&effect| world.top_up_effect(actor, owner, effect));
            kit.abilities
                .iter()
                .for_each(|&offered| world.top_up_hold(actor, owner, Held::Ability(offered)));
        });
    }

    fn top_up_hold(&mut self, actor: ActorId, owner: Owner, held: Held) {
        if !self.holds(actor, owner, |it| it == held) {
            self.acquire(actor, owner, held);
        }
    }

    fn top_up_effect(&mut self, actor: ActorId, owner: Owner, effect: EffectId) {
        let view = self.view();
        let running = |held| matches!(held, Held::Effect(handle) if view.effect(handle).is_some_and(|it| it.id() == effect));
        if !self.holds(actor, owner, running) {
            self.apply_held(actor, owner, actor, &EffectSpec::new(effect).from(actor));
        }
    }

    /// Applies an effect to `target` for as long as `owner`, on `actor`, lasts.
    pub(crate) fn apply_held(
        &mut self,
        actor: ActorId,
        owner: Owner,
        target: ActorId,
        spec: &EffectSpec,
    ) {
        let stacks = |world: &Self| -> u64 {
            let instances =
                world.actor(target).into_iter().flat_map(|it| it.instances(spec.effect));
            instances.map(|it| u64::from(it.stacks())).sum()
        };
        let before = self.library.effects[spec.effect].stacking.as_ref().map(|_| stacks(self));
        if let Some(Applied::Lasting(handle)) = self.apply_or_report(target, spec) {
            if before.is_some_and(|before| before == stacks(self)) {
                self.count_spare_holds(handle, 1);
            }
            self.acquire(actor, owner, Held::Effect(handle));
        }
    }

    /// Takes back the stack that a hold stands for, unless the stack was full without it.
    pub(super) fn release_effect(&mut self, handle: EffectHandle) {
        match self.view().effect(handle).map(|it| it.active.details().spare_holds) {
            Some(1..) => self.count_spare_holds(handle, -1),
            _ => drop(self.remove_stacks(handle, 1)),
        }
    }

    fn count_spare_holds(&mut self, handle: EffectHandle, change: i32) {
        let effect = self
            .edit(handle.actor, Sections::EFFECTS)
            .and_then(|it| it.effects.get_mut(handle.serial));
        if let Some(details) = effect.map(|it| it.details_mut()) {
            details.spare_holds = details.spare_holds.saturating_add_signed(change);
        }
    }
}
