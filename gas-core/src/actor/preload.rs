//! In a large world, most of an operation's time is spent waiting for one list after another to come
//! from memory. Reading a word of each up front lets the processor fetch them all at once.

use std::hint::black_box;

use super::Actor;

#[inline]
fn touch<T>(list: &[T], word: impl Fn(&T) -> u32) -> u32 {
    list.first().map_or(0, word)
}

impl Actor {
    /// What an effect on it reads.
    #[inline]
    pub fn preload_for_effect(&self) {
        black_box(
            touch(&self.attributes.slots, |it| it.attribute.0)
                ^ touch(&self.attributes.modifiers, |it| it.attribute.0)
                ^ touch(&self.effects.active, |it| it.serial.0),
        );
    }

    /// What one of its activations reads.
    #[inline]
    pub fn preload_for_activation(&self) {
        black_box(
            touch(&self.attributes.slots, |it| it.attribute.0)
                ^ touch(&self.abilities.grants, |it| it.ability.0)
                ^ touch(&self.abilities.cooldowns, |it| it.tagged.into())
                ^ touch(&self.holds, |it| it.owner.is_restored().into())
                ^ touch(&self.scripts.tasks, |it| it.serial.0)
                ^ touch(&self.cues.active, |it| it.serial.0),
        );
    }
}
