//! Bringing a loaded actor in line with content that has changed.

use super::{Content, Dropped, Loss};
use crate::ability::Body;
use crate::actor::{Held, Hold, Kit};
use crate::effect::Lasts;
use crate::library::Kind;
use crate::script::Role;
use crate::{
    AbilityId, ActorId, ActorRef, Context, EffectHandle, EndReason, Owner, RemovalReason, Sections,
};

impl Context<'_> {
    pub(super) fn adapt(&mut self, actor: ActorId, before: &Content, dropped: &mut Dropped) {
        self.unsettle(actor);
        if self.actor(actor).is_err() {
            return;
        }
        self.batched(|world| {
            world.adapt_effects(actor, dropped);
            world.adapt_abilities(actor, before, dropped);
            world.share_cooldowns(actor);
            world.release_orphans(actor);
            world.adapt_kits(actor, before);
            world.adapt_attributes(actor);
        });
        self.library.registry.observers.iter().for_each(|observer| observer.restored(self, actor));
    }

    /// Running effects keep their times and stacks, and take their modifiers from the new definition.
    fn adapt_effects(&mut self, actor: ActorId, dropped: &mut Dropped) {
        let Ok(holder) = self.actor(actor) else { return };
        let (mut kept, mut lost) = (Vec::new(), Vec::new());
        for effect in holder.effects() {
            let (def, details) = (effect.def(), effect.active.details());
            let fits = match def.duration {
                Lasts::Instant => false,
                Lasts::For(_) => effect.remaining().is_some(),
                Lasts::Infinite => effect.remaining().is_none(),
            };
            let fits = fits
                && (def.period.is_some() == (effect.active.next_tick != crate::Time::NEVER)
                    || effect.active.inhibited && def.restarts_period())
                && effect.active.started <= effect.now()
                && effect.active.next_tick.min(effect.active.ends)
                    >= details.paused_at.unwrap_or(effect.now())
                && def.params.iter().all(|&key| details.params.get(key).is_some())
                && def.vars.iter().all(|&(key, _)| details.vars.get(key).is_some());
            let name = || self.library.name(effect.id()).to_owned();
            if !fits {
                dropped.0.insert(Loss::Effect { actor, effect: name() });
            } else if effect.misses_its_source() {
                dropped.0.insert(Loss::Source { actor, effect: name() });
            } else {
                kept.push(effect.handle());
                continue;
            }
            lost.push(effect.handle());
        }
        if let Some(holder) = self.edit(actor, Sections::ATTRIBUTES) {
            holder.attributes.modifiers.clear();
        }
        lost.into_iter().for_each(|handle| self.end_effect(handle, RemovalReason::Removed));
        kept.into_iter().for_each(|handle: EffectHandle| self.follow_definition(handle));
    }

    fn adapt_abilities(&mut self, actor: ActorId, before: &Content, dropped: &mut Dropped) {
        let library = self.library;
        let Ok(holder) = self.actor(actor) else { return };
        // An old name may lead to the ability through a redirect.
        let unchanged = |ability: AbilityId| {
            let hash = library.hash_of(Kind::Ability, ability).map(|it| it.1);
            before.abilities.iter().any(|(name, &old)| {
                Some(old) == hash && library.names.find(Kind::Ability, name) == Some(ability.0)
            })
        };
        let lost_its_script = |run, ability| {
            matches!(library.abilities[ability].class, Body::Script(_))
                && !holder.actor.scripts.tasks.iter().any(|task| task.role == Role::Body(run))
        };
        let stale: Vec<_> = holder
            .activations()
            .filter(|&(id, ability)| !unchanged(ability) || lost_its_script(id.serial, ability))
            .collect();
        let grants: Vec<_> = holder
            .actor
            .abilities
            .grants
            .iter()
            .map(|grant| (grant.ability, grant.vars.clone(), grant.state.clone()))
            .collect();
        for &(id, ability) in &stale {
            dropped.0.insert(Loss::Activation { actor, ability: library.name(ability).to_owned() });
            self.end_activation(id, EndReason::Cancelled);
        }
        // Variables that are new get their first values, and the others keep theirs.
        for (ability, old, state) in grants {
            self.reset_grant(actor, ability);
            if let Some(grant) =
                self.edit(actor, Sections::ABILITIES).and_then(|it| it.abilities.grant_mut(ability))
            {
                grant.vars = grant
                    .vars
                    .iter()
                    .map(|(key, first)| (key, old.get(key).unwrap_or(first)))
                    .collect();
                grant.state = state;
            }
        }
        stale.into_iter().for_each(|(_, ability)| self.queue_passive(actor, ability));
    }

    /// Releases what belonged to something that has been pruned.
    fn release_orphans(&mut self, actor: ActorId) {
        while let Some(owner) = self.actor(actor).ok().and_then(ActorRef::orphaned) {
            self.release(actor, owner);
            self.drop_tasks(actor, &|task| task.owner == owner);
        }
    }

    /// Gives and takes what a changed archetype or ability set lists. Effects that pass are for a new life only.
    fn adapt_kits(&mut self, actor: ActorId, before: &Content) {
        let library = self.library;
        let Some(holder) = self.stored(actor) else { return };
        if library.kit_hashes(holder).iter().all(|(name, hash)| before.kits.get(name) == Some(hash))
        {
            return;
        }
        let (archetype, view) = (&library.archetypes[holder.identity.archetype], self.view());
        let kit_of = |owner| match owner {
            Owner::Archetype => Some(&archetype.kit),
            _ => holder.holds.iter().find_map(|hold| match hold.held {
                Held::Set(set, serial) if owner == Owner::Set(serial) => {
                    Some(&library.ability_sets[set])
                }
                _ => None,
            }),
        };
        let lists = |kit: &Kit, held| match held {
            Held::Tag(tag) => gas_tags::HasTags::has_exact(&kit.tags, tag),
            Held::Ability(offered) => kit.abilities.contains(&offered),
            Held::Effect(handle) => {
                view.effect(handle).is_some_and(|it| kit.effects.contains(&it.id()))
            }
            Held::Attributes(set) => kit.attribute_sets.contains(&set),
            Held::Set(set, _) => archetype.ability_sets.contains(&set),
        };
        let unlisted: Vec<Hold> = holder
            .holds
            .iter()
            .filter(|hold| kit_of(hold.owner).is_some_and(|kit| !lists(kit, hold.held)))
            .copied()
            .collect();
        self.release_holds(actor, |hold| unlisted.contains(hold));
        self.restore_kits(actor, crate::actor::Restoring::WhatLasts);
    }

    fn adapt_attributes(&mut self, actor: ActorId) {
        let Some(holder) = self.stored(actor) else { return };
        let archetype = holder.identity.archetype;
        let held = holder.holds.iter().filter_map(|hold| {
            if let Held::Attributes(set) = hold.held { Some(set) } else { None }
        });
        let held: Vec<_> = held.collect();
        let library = self.library;
        let sets = || held.iter().chain(&library.archetypes[archetype].kit.attribute_sets);
        if let Some(holder) = self.edit(actor, Sections::ATTRIBUTES) {
            holder.attributes.slots.retain(|slot| {
                sets().any(|&set| library.attribute_sets[set].contains(&slot.attribute))
            });
        }
        self.start_attributes(actor, archetype);
        self.add_attribute_sets(actor, &held);
        let all: Vec<_> = self.actor(actor).into_iter().flat_map(ActorRef::attributes).collect();
        all.into_iter().for_each(|(attribute, _)| self.mark_stale(actor, attribute, None));
    }
}
