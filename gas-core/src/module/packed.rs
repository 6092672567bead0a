use std::any::TypeId;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smallvec::SmallVec;

use crate::Library;
use crate::library::TypeSlot;
use crate::list::copy_over;
use crate::plain::Append;

/// So many that a [`Packed`] fills a cache line.
pub(crate) type Bytes = SmallVec<[u8; 48]>;

/// A value of a type that a module registered, as bytes.
///
/// Holding module state this way keeps the world plain data: what cannot be saved cannot be state.
#[derive(Debug, PartialEq, Eq)]
pub struct Packed {
    pub(crate) slot: TypeSlot,
    pub(crate) bytes: Bytes,
}

impl Packed {
    /// `None` when the library's modules did not register the type, or it cannot be serialized.
    pub fn new<T: Serialize + 'static>(library: &Library, value: &T) -> Option<Self> {
        Self::in_slot(library.registry.slot(TypeId::of::<T>())?, value)
    }

    /// The value, when it is a `T`.
    pub fn get<T: DeserializeOwned + 'static>(&self, library: &Library) -> Option<T> {
        let entry = library.registry.types.get(usize::from(self.slot))?;
        (entry.type_id == TypeId::of::<T>()).then(|| self.unpack())?
    }

    /// Whether it is an event that [says so](crate::ModuleEvent::is_bookkeeping).
    pub fn is_bookkeeping(&self, library: &Library) -> bool {
        matches!(library.registry.role(self), Some(super::Role::Event { is_bookkeeping, .. }) if is_bookkeeping(self))
    }

    pub(crate) fn in_slot(slot: TypeSlot, value: &impl Serialize) -> Option<Self> {
        // Most values are small, and writing to a slice is several times as fast as to a list.
        let mut inline = [0; _];
        let bytes = match postcard::to_slice(value, &mut inline).map(|written| written.len()) {
            Ok(length) => Bytes::from_buf_and_len(inline, length),
            Err(_) => postcard::to_stdvec(value).ok()?.into(),
        };
        Some(Self { slot, bytes })
    }

    #[inline]
    pub(crate) fn unpack<T: DeserializeOwned>(&self) -> Option<T> {
        postcard::from_bytes(&self.bytes).ok()
    }
}

/// Room to pack values in.
#[derive(Debug, Default)]
pub(crate) struct Scratch(Vec<u8>);

impl Scratch {
    #[inline]
    pub fn pack(&mut self, value: &impl Serialize) -> Option<&[u8]> {
        self.0.clear();
        postcard::serialize_with_flavor(value, Append(&mut self.0)).ok().map(|()| &self.0[..])
    }
}

impl Clone for Packed {
    fn clone(&self) -> Self {
        Self { slot: self.slot, bytes: Bytes::from_slice(&self.bytes) }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.slot = source.slot;
        copy_over(&mut self.bytes, &source.bytes);
    }
}

/// The slot is a sequence too, so that a reader can hand over both parts alike.
#[derive(Serialize, Deserialize)]
#[serde(rename = "GasPacked")]
struct Wire<B>(([u32; 1], B));

impl Serialize for Packed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Wire(([self.slot.0], &self.bytes)).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Packed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Wire::deserialize(deserializer)
            .map(|Wire(([slot], bytes))| Self { slot: TypeSlot(slot), bytes })
    }
}
