//! Reading and writing what modules keep and report.

use std::any::{TypeId, type_name};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{ActorData, Bytes, ModuleEvent, Packed, Visibility, WorldData};
use crate::library::TypeSlot;
use crate::list::{copy_over, make_room, search};
use crate::world::Editor;
use crate::{
    ActorId, ActorRef, Context, Control, EventKind, EventKinds, Fault, Library, Sections, View,
};

#[inline]
fn find<'a, T: 'static>(library: &Library, stored: &'a [Packed]) -> Option<&'a Packed> {
    let slot = library.registry.slot(TypeId::of::<T>())?;
    stored.iter().find(|it| it.slot == slot)
}

fn read<T: DeserializeOwned + Default + 'static>(library: &Library, stored: &[Packed]) -> T {
    find::<T>(library, stored).and_then(Packed::unpack).unwrap_or_default()
}

/// Reuses the memory of the value that it replaces.
fn write(stored: &mut Vec<Packed>, slot: TypeSlot, bytes: &[u8]) {
    match search(stored, slot, |it| it.slot) {
        Ok(at) => copy_over(&mut stored[at].bytes, bytes),
        Err(at) => {
            make_room(stored);
            stored.insert(at, Packed { slot, bytes: Bytes::from_slice(bytes) });
        }
    }
}

impl ActorRef<'_> {
    /// A copy of a module's state on this actor.
    pub fn data<T: ActorData>(self) -> T {
        read(self.world().library, &self.actor.data)
    }

    /// Only the start of that state, which is cheaper: `Head` has the types of `T`'s first fields.
    ///
    /// If the last of them is an enum, `Head` may leave out what its variants hold.
    /// `None` when the state has never been written.
    #[inline]
    pub fn peek<T: ActorData, Head: DeserializeOwned>(self) -> Option<Head> {
        find::<T>(self.world().library, &self.actor.data)?.unpack()
    }
}

impl View<'_> {
    /// A copy of a module's state for the world.
    pub fn world_data<T: WorldData>(self) -> T {
        read(self.library, &self.state.data)
    }
}

impl Context<'_> {
    /// A copy of a module's state on an actor. A stale handle reads as the default.
    pub fn data<T: ActorData>(&self, actor: ActorId) -> T {
        self.actor(actor).map(ActorRef::data).unwrap_or_default()
    }

    /// Changes a module's state on an actor. Nothing is kept for a stale handle.
    pub fn update<T: ActorData, R>(
        &mut self,
        actor: ActorId,
        change: impl FnOnce(&mut T) -> R,
    ) -> R {
        let mut value = self.data(actor);
        let result = change(&mut value);
        self.with_packed(actor, &value, |world, slot, bytes| {
            let differs = |holder: &Editor<'_>| {
                !holder.data.iter().any(|it| it.slot == slot && it.bytes[..] == *bytes)
            };
            if let Some(mut holder) = world.open_present(actor).filter(differs) {
                write(&mut holder.edit(Sections::DATA).data, slot, bytes);
            }
        });
        result
    }

    /// Changes a module's state for the world.
    pub fn update_world<T: WorldData, R>(&mut self, change: impl FnOnce(&mut T) -> R) -> R {
        let mut value = self.view().world_data();
        let result = change(&mut value);
        if self.view().is_authority() {
            self.with_packed(ActorId::default(), &value, |world, slot, bytes| {
                write(&mut world.state.data, slot, bytes)
            });
        }
        result
    }

    /// Reports a module's event about an actor.
    pub fn report<E: ModuleEvent>(&mut self, actor: ActorId, event: &E) {
        if self.is_heard::<E>(actor)
            && let Some(packed) = self.pack(actor, event)
        {
            if E::AUDIENCE == Visibility::Owner
                && self.view().is_authority()
                && self.actor(actor).is_ok_and(|it| it.control() == Control::Client)
            {
                self.state.remote_events.push(self.state.stage.events.len());
            }
            self.emit(actor, EventKinds::MODULES, || EventKind::Module(packed));
        }
    }

    /// As [`report`](Self::report), for an event that is costly to make.
    ///
    /// It is made only if the game or a client wants [`EventKinds::MODULES`], and, when its audience
    /// is the owner, if a human plays the actor.
    pub fn report_with<E: ModuleEvent>(
        &mut self,
        actor: ActorId,
        event: impl FnOnce(View<'_>) -> E,
    ) {
        if self.is_heard::<E>(actor) {
            self.report(actor, &event(self.view()));
        }
    }

    fn is_heard<E: ModuleEvent>(&self, actor: ActorId) -> bool {
        let has_player = |it: ActorRef<'_>| matches!(it.control(), Control::Host | Control::Client);
        self.state.stage.wanted.contains(EventKinds::MODULES)
            && (E::AUDIENCE != Visibility::Owner || self.actor(actor).is_ok_and(has_player))
    }

    /// Packs a value, or reports a fault when its module forgot to register the type.
    pub(crate) fn pack<T: Serialize + 'static>(
        &mut self,
        actor: ActorId,
        value: &T,
    ) -> Option<Packed> {
        let packed = Packed::new(self.library, value);
        if packed.is_none() {
            self.fault_unregistered::<T>(actor);
        }
        packed
    }

    /// The same for a value of any size, with no memory of its own.
    #[inline(always)]
    fn with_packed<T: Serialize + 'static>(
        &mut self,
        actor: ActorId,
        value: &T,
        store: impl FnOnce(&mut Self, TypeSlot, &[u8]),
    ) {
        let mut scratch = std::mem::take(&mut self.state.stage.spares.scratch);
        match self.library.registry.slot(TypeId::of::<T>()).zip(scratch.pack(value)) {
            Some((slot, bytes)) => store(self, slot, bytes),
            None => self.fault_unregistered::<T>(actor),
        }
        self.state.stage.spares.scratch = scratch;
    }

    #[cold]
    pub(crate) fn fault_unregistered<T>(&mut self, actor: ActorId) {
        self.fault(actor, Fault::Unregistered(type_name::<T>().to_owned()));
    }
}
