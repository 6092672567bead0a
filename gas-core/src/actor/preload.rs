//! In a large world, most of an operation's time is spent waiting for one list after another to come
//! from memory. Reading a word of each up front lets the processor fetch them all at once.

use std::hint::black_box;

use super::Actor;

/// Reads each cache line of a short list, and the start of a long one.
#[inline(always)]
fn touch<T>(list: &[T], word: impl Fn(&T) -> u32) -> u32 {
    let stride = (64 / size_of::<T>()).max(1);
    let lines = (0..6).map_while(|line| list.get(line * stride));
    lines.chain(list.last()).fold(0, |sum, it| sum ^ word(it))
}

impl Actor {
    /// The part that leads to its lists.
    #[inline]
    pub fn preload_itself(&self) {
        black_box(self.attributes.slots.len() ^ self.effects.active.len());
    }

    /// What an effect on it reads.
    #[inline]
    pub fn preload_for_effect(&self) {
        black_box(
            u32::from(self.identity.living)
                ^ u32::from(self.watch.is_followed())
                ^ touch(&self.attributes.slots, |it| it.attribute.0)
                ^ touch(&self.attributes.modifiers, |it| it.attribute.0)
                ^ touch(&self.effects.active, |it| it.serial.0),
        );
    }

    /// What an activation's or an effect's start and end read beside that.
    #[inline]
    pub fn preload_belongings(&self) {
        black_box(
            self.tags.iter().len() as u32
                ^ u32::from(self.montage.is_some())
                ^ self.abilities.runs.len() as u32
                ^ touch(&self.abilities.grants, |it| it.ability.0)
                ^ touch(&self.abilities.cooldowns, |it| it.tagged.into())
                ^ touch(&self.holds, |it| it.owner.is_restored().into())
                ^ touch(&self.scripts.tasks, |it| it.serial.0)
                ^ touch(&self.scripts.alarms, |it| it.serial.0)
                ^ touch(&self.cues.active, |it| it.serial.0)
                ^ touch(&self.data, |it| it.slot.0),
        );
    }
}
