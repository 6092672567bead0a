//! Storing an attribute's values, and working them out where that takes nothing but their actor.

use super::{Attributes, Bounds, Slot, fold};
use crate::world::Editor;
use crate::{ActorId, AttributeId, EventKind, EventKinds, FormulaError, Sections};

/// A slot's place, and the values that it is about to have.
#[derive(Clone, Copy)]
pub(crate) struct Write {
    pub at: usize,
    pub(super) base: f64,
    pub(super) current: f64,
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
        Ok(Write { at, base, current })
    }

    /// A base under the modifiers from this place on. The result may not be finite.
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
        let at = attributes.position(attribute)?;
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
    pub fn store(
        &mut self,
        Write { at, base, current: new }: Write,
        instigator: Option<ActorId>,
    ) -> bool {
        let Slot { attribute, base: old_base, current: old, .. } = self.attributes.slots[at];
        if old == new && old_base == base {
            return false;
        }
        let slot = &mut self.edit(Sections::ATTRIBUTES).attributes.slots[at];
        (slot.base, slot.current) = (base, new);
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
