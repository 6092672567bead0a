//! In a large world, most of an operation's time is spent waiting for one list after another to come
//! from memory. Asking for them up front lets the processor fetch them all at once.

use std::mem::offset_of;

use super::Actor;
use crate::{AbilityDef, AttributeId, EffectDef, Library, Resource, Serial};

const LINE: usize = 64;

/// Asks for so many cache lines, from where a value begins. They need not all be its own.
#[inline(always)]
pub(crate) fn fetch<T: ?Sized>(value: &T, lines: usize) {
    let start = std::ptr::from_ref(value).cast::<u8>();
    (0..lines)
        .for_each(|line| branches::prefetch_read_data::<_, 0>(start.wrapping_add(line * LINE)));
}

/// Asks for a short list, or the start of a long one.
#[inline(always)]
fn fetch_list<T>(list: &[T]) {
    match size_of_val(list).div_ceil(LINE) {
        0 => {}
        1 => fetch(list, 1),
        2 => fetch(list, 2),
        3..=4 => fetch(list, 4),
        _ => fetch(list, 8),
    }
}

impl Actor {
    /// All but its lists, its avatar and its montage.
    #[inline(always)]
    pub fn preload_itself(&self) {
        fetch(&self.abilities, (size_of::<Self>() - offset_of!(Self, abilities)).div_ceil(LINE));
    }

    /// The part that any change reads.
    #[inline(always)]
    pub fn preload_core(&self) {
        fetch(&self.identity.living, 2);
    }

    /// What a search among neighbours reads.
    #[inline(always)]
    pub fn preload_as_neighbour(&self) {
        fetch(&self.data, 2);
        fetch(&self.avatar, 1);
    }

    #[inline(always)]
    pub fn preload_attributes(&self) {
        fetch_list(&self.attributes.slots);
    }

    /// What the start of a lasting effect reads.
    #[inline(always)]
    pub fn preload_start(&self, def: &EffectDef) {
        self.preload_modified(def);
        self.effects.active.last().into_iter().for_each(|newest| fetch(newest, 3));
    }

    #[inline(always)]
    fn preload_modified(&self, def: &EffectDef) {
        if let Some(modifier) = def.modifiers.first() {
            self.preload_attribute(modifier.attribute);
        }
        fetch_list(&self.attributes.modifiers);
    }

    #[inline(always)]
    pub fn preload_effects(&self) {
        fetch_list(&self.effects.active);
    }

    #[inline(always)]
    pub fn preload_effect(&self, serial: Serial) {
        match self.effects.active.get(self.effects.usual_place(serial)) {
            Some(effect) => fetch(effect, 2),
            None => fetch_list(&self.effects.active),
        }
    }

    /// What an effect's tick or end writes, once the effect is there.
    #[inline(always)]
    pub fn preload_written(&self, library: &Library, serial: Serial) {
        if let Some(active) = self.effects.get(serial) {
            self.preload_modified(&library.effects[active.effect]);
        }
    }

    #[inline(always)]
    pub fn preload_attribute(&self, attribute: AttributeId) {
        match self.attributes.slots.get(usize::from(attribute)) {
            Some(slot) => fetch(slot, 1),
            None => self.preload_attributes(),
        }
    }

    /// What an ability or an effect that is aimed at it reads.
    #[inline(always)]
    pub fn preload_as_target(&self) {
        self.preload_attributes();
        if self.effects.guarding > 0 || self.watch.is_followed() {
            self.preload_itself();
            self.preload_activity();
        }
    }

    /// What an activation reads.
    #[inline(always)]
    pub fn preload_abilities(&self, def: &AbilityDef) {
        if let Some(&Some(Resource::Attribute(paid))) = def.resources.first() {
            self.preload_attribute(paid);
        }
        fetch_list(&self.abilities.grants);
        fetch(&self.abilities.cooldowns[..], 1);
        if !self.abilities.runs.is_empty() {
            self.preload_activity();
        }
    }

    /// What a hook reads, and what its writes set off.
    #[inline(never)]
    fn preload_activity(&self) {
        self.preload_alarms();
        fetch(&*self.cues, 1);
        for effect in self.effects.active.iter().take(4) {
            fetch(effect, 2);
        }
        for run in self.abilities.runs.iter().take(4) {
            fetch(&run.serial, 1);
        }
        for task in self.scripts.tasks.iter().take(4) {
            fetch(task, size_of_val(task).div_ceil(LINE));
        }
        // Last, as it has to wait for the effects.
        self.effects.active.iter().take(4).for_each(|it| fetch(it.details(), 3));
    }

    /// What an alarm reads first.
    #[inline(always)]
    pub fn preload_alarms(&self) {
        fetch(&self.avatar, 2);
        fetch_list(&self.scripts.alarms);
        fetch_list(&self.data);
        fetch(self.watch.annex(), 2);
    }
}
