//! Storing an attribute's values, and working them out where that takes nothing but their actor.

use super::{Attributes, Bounds, Slot, fold};

use crate::world::Editor;
use crate::{ActorId, AttributeId, EventKind, EventKinds, FormulaError, Sections};

/// A slot as it is about to be, and its place.
#[derive(Clone, Copy)]
pub(crate) struct Write {
    pub at: usize,
    pub(super) after: Slot,
}

impl Attributes {
    /// The slot at a place, with this base under its modifiers and within these bounds.
    #[inline(always)]
    pub(super) fn settled(
        &self,
        at: usize,
        base: f64,
        bounds: &Bounds,
    ) -> Result<Write, FormulaError> {
        let (attribute, base) = (self.slots[at].attribute, bounds.admit(base)?);
        let current = match self.modifiers_from(attribute) {
            None => base,
            Some(first) => bounds.admit(self.modified(base, first))?,
        };
        Ok(Write { at, after: Slot { attribute, base, current, max: bounds.max } })
    }

    /// It may not be finite.
    #[inline(never)]
    fn modified(&self, base: f64, first: usize) -> f64 {
        fold(base, self.modifiers_at(first).map(|it| &it.term))
    }
}

impl Editor<'_> {
    /// Works out a new base's write, if the attribute [stands alone](super::AttributeDef::stands_alone)
    /// and nothing goes wrong. Any other takes the world.
    #[inline(always)]
    pub fn prepare(&self, attribute: AttributeId, base: impl FnOnce(f64) -> f64) -> Option<Write> {
        let def = Some(&self.library.attributes[attribute]).filter(|def| def.stands_alone)?;
        let attributes = &self.attributes;
        let at = attributes.position(attribute).ok()?;
        let slot = &attributes.slots[at];
        let read;
        let bounds = match &def.fixed {
            Some(fixed) => fixed,
            None => {
                read = attributes.bounds(def)?;
                &read
            }
        };
        if bounds.max != slot.max {
            return None;
        }
        attributes.settled(at, base(slot.base), bounds).ok()
    }

    /// Makes a write and reports it. It says whether there was anything to write.
    #[inline(always)]
    pub fn store(&mut self, Write { at, after }: Write, instigator: Option<ActorId>) -> bool {
        let before = self.attributes.slots[at];
        if (after.base, after.current, after.max) == (before.base, before.current, before.max) {
            return false;
        }
        self.edit(Sections::ATTRIBUTES).attributes.slots[at] = after;
        let (attribute, old, new) = (after.attribute, before.current, after.current);
        if old != new {
            self.emit(EventKinds::ATTRIBUTES, || EventKind::AttributeChanged {
                attribute,
                old,
                new,
                instigator,
            });
        }
        true
    }
}
