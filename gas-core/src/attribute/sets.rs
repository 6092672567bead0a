//! Attributes coming and going, and their first values.

use super::{Ceiling, Slot};
use crate::actor::Held;
use crate::list::search;
use crate::{
    ActorId, ArchetypeId, AttributeId, AttributeSetId, Context, Fault, Formula, Origin, Sections,
};

impl Context<'_> {
    /// Gives a new actor its archetype's attributes.
    pub(crate) fn start_attributes(&mut self, actor: ActorId, archetype: ArchetypeId) {
        let archetype = &self.library.archetypes[archetype];
        if let Some(holder) = self.edit(actor, Sections::ATTRIBUTES) {
            holder.attributes.slots.reserve_exact(archetype.order.len());
        }
        for &attribute in &archetype.order {
            let start = archetype.attributes.iter().find(|it| it.0 == attribute);
            self.add_attribute(actor, attribute, start.map(|it| &it.1));
        }
    }

    /// An attribute that starts at its maximum is still full after the archetype's effects raise that.
    pub(crate) fn fill_attributes(&mut self, actor: ActorId, archetype: ArchetypeId) {
        let library = self.library;
        let archetype = &library.archetypes[archetype];
        if self.stored(actor).is_none_or(|it| it.attributes.modifiers.is_empty()) {
            return;
        }
        for &attribute in &archetype.order {
            let def = &library.attributes[attribute];
            let starts_full = def.max.as_ref() == Some(&def.base)
                && archetype.attributes.iter().all(|it| it.0 != attribute);
            if let Some(max) = self
                .stored(actor)
                .and_then(|it| it.attributes.get(attribute)?.max.get())
                .filter(|_| starts_full)
            {
                self.write_base(actor, attribute, max, Origin::by(None));
            }
        }
    }

    /// Adds those attributes of the sets that the actor does not have yet.
    pub(crate) fn add_attribute_sets(&mut self, actor: ActorId, sets: &[AttributeSetId]) {
        let library = self.library;
        let Some(holder) = self.stored(actor) else { return };
        let all = sets.iter().flat_map(|&set| &library.attribute_sets[set]).copied();
        let mut missing: Vec<AttributeId> =
            all.filter(|&it| holder.attributes.get(it).is_none()).collect();
        missing.sort_by_key(|&it| library.attributes[it].rank);
        for attribute in missing {
            self.add_attribute(actor, attribute, None);
            self.touch_attribute(actor, attribute);
        }
    }

    /// Removes those attributes of the set that nothing else provides.
    pub(crate) fn remove_attribute_set(&mut self, actor: ActorId, set: AttributeSetId) {
        let library = self.library;
        for &attribute in &library.attribute_sets[set] {
            let Some(holder) = self.edit(actor, Sections::ATTRIBUTES) else { return };
            let held = holder.holds.iter().filter_map(|hold| {
                if let Held::Attributes(set) = hold.held { Some(set) } else { None }
            });
            let own =
                library.archetypes[holder.identity.archetype].kit.attribute_sets.iter().copied();
            if !held.chain(own).any(|set| library.attribute_sets[set].contains(&attribute)) {
                holder.attributes.slots.retain(|slot| slot.attribute != attribute);
                self.touch_attribute(actor, attribute);
            }
        }
        self.flush_attributes();
    }

    fn touch_attribute(&mut self, actor: ActorId, attribute: AttributeId) {
        let dependents = &self.library.attributes[attribute].dependents;
        dependents.iter().chain([&attribute]).for_each(|&it| self.mark_stale(actor, it, None));
    }

    pub(crate) fn add_attribute(
        &mut self,
        actor: ActorId,
        attribute: AttributeId,
        start: Option<&Formula>,
    ) {
        let def = &self.library.attributes[attribute];
        let Ok(holder) = self.actor(actor) else { return };
        let Err(at) = search(&holder.actor.attributes.slots, attribute, |it| it.attribute) else {
            return;
        };
        let first = holder.bounds(def).and_then(|bounds| {
            let value = holder.env().number(start.or(def.derived.as_ref()).unwrap_or(&def.base))?;
            Ok((if def.meta { 0.0 } else { bounds.clamp(value) }, bounds.max))
        });
        let (base, max) = first
            .inspect_err(|&error| self.fault(actor, Fault::Attribute(attribute, error)))
            .unwrap_or((0.0, Ceiling::NONE));
        if let Some(holder) = self.edit(actor, Sections::ATTRIBUTES) {
            holder.attributes.slots.insert(at, Slot { attribute, base, current: base, max });
        }
    }
}
