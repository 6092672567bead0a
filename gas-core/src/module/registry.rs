use std::any::TypeId;
use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasherDefault, Hasher};
use std::sync::Arc;

use gas_tags::Tag;
use serde::Serialize;
use serde::de::{DeserializeOwned, Error};

use super::{
    ActorData, Alarm, Bytes, DefinitionField, Module, ModuleCommand, ModuleEvent, Observer, OfKind,
    Packed, Section, Visibility, WorldData,
};
use crate::ability::ClassEntry;
use crate::formula::{Function, register_functions};
use crate::library::{Kind, Shared, TypeSlot};
use crate::plain::Writer;
use crate::read::{Failure, Inventor, NodeDeserializer, Session};
use crate::script::StepEntry;
use crate::text::{Diagnostic, Node, Source};
use crate::{
    AbilityDef, ActorId, ActorRef, AttributeHook, CommandError, Context, Narrate, Narrator,
};

/// What modules have added. [`Module::register`] gets it.
#[derive(Default)]
pub struct Registry {
    pub(crate) content: Vec<Source>,
    pub(crate) classes: Vec<ClassEntry>,
    pub(crate) steps: Vec<StepEntry>,
    pub(crate) functions: Vec<Function>,
    pub(crate) attribute_hooks: Vec<Box<dyn AttributeHook>>,
    pub(crate) gates: Vec<Gate>,
    pub(crate) observers: Vec<Box<dyn Observer>>,
    pub(crate) sections: Vec<SectionEntry>,
    pub(crate) fields: Vec<FieldEntry>,
    /// Sorted by name once every module has registered.
    pub(crate) types: Vec<TypeEntry>,
    slots: HashMap<TypeId, TypeSlot, BuildHasherDefault<AlreadyHashed>>,
    claimed: BTreeSet<(&'static str, String)>,
    conflicts: Vec<Diagnostic>,
}

type Gate = fn(ActorRef<'_>, &AbilityDef) -> Option<Tag>;
type ReadShared = fn(&Session<'_>, &Node) -> Option<Shared>;

pub(crate) struct SectionEntry {
    pub name: &'static str,
    pub type_id: TypeId,
    pub read: ReadShared,
}

pub(crate) struct FieldEntry {
    pub name: &'static str,
    pub kind: Kind,
    pub type_id: TypeId,
    pub read: ReadShared,
}

/// A type that is kept as [`Packed`].
pub(crate) struct TypeEntry {
    pub name: String,
    /// For a class's state, which two classes may share, a marker that stands for the class.
    pub type_id: TypeId,
    pub role: Role,
    pub read: fn(NodeDeserializer<'_>) -> Result<Bytes, Failure>,
    pub write: fn(&Packed, &mut Writer<'_>) -> std::fmt::Result,
}

#[derive(Clone, Copy)]
pub(crate) enum Role {
    State,
    Data(Visibility),
    Event {
        audience: Visibility,
        narrate: fn(&Packed, &Narrator<'_>) -> Option<String>,
        is_bookkeeping: fn(&Packed) -> bool,
    },
    Command {
        run: fn(&Packed, &mut Context<'_>) -> Result<(), CommandError>,
        sender: fn(&Packed) -> Option<crate::Sender>,
        invent: fn(TypeSlot, &mut Inventor<'_>) -> Option<Packed>,
    },
    Alarm(fn(&Packed, &mut Context<'_>, ActorId)),
}

fn read_shared<T: DeserializeOwned + Send + Sync + 'static>(
    session: &Session<'_>,
    node: &Node,
) -> Option<Shared> {
    session.read::<T>(node).map(|value| Box::new(value) as Shared)
}

/// A `TypeId` is a hash as it is.
#[derive(Default)]
struct AlreadyHashed(u64);

impl Hasher for AlreadyHashed {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| hash.rotate_left(8) ^ u64::from(byte));
    }

    #[inline]
    fn write_u64(&mut self, hash: u64) {
        self.0 ^= hash;
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

impl Registry {
    pub(crate) fn of(modules: &[Arc<dyn Module>]) -> (Self, Vec<Diagnostic>) {
        let mut registry = Self::default();
        registry.claim("class", "Script");
        register_functions(&mut registry);
        modules.iter().for_each(|module| module.register(&mut registry));
        registry.types.sort_by(|a, b| a.name.cmp(&b.name));
        let numbered = registry.types.iter().zip(0..);
        registry.slots = numbered.map(|(entry, slot)| (entry.type_id, TypeSlot(slot))).collect();
        let conflicts = std::mem::take(&mut registry.conflicts);
        (registry, conflicts)
    }

    /// Adds built-in content. A game replaces a definition by giving one of the same name.
    pub fn content(&mut self, name: &str, ron: &str) -> &mut Self {
        self.content.push(Source::new(name, ron));
        self
    }

    /// Adds a hook that runs inside changes to some attributes.
    pub fn attribute_hook(&mut self, hook: impl AttributeHook) -> &mut Self {
        self.attribute_hooks.push(Box::new(hook));
        self
    }

    /// Adds a test that every activation must pass. It refuses by naming a tag as the reason.
    pub fn gate(&mut self, gate: fn(ActorRef<'_>, &AbilityDef) -> Option<Tag>) -> &mut Self {
        self.gates.push(gate);
        self
    }

    /// Adds an observer of spawns and despawns.
    pub fn observer(&mut self, observer: impl Observer) -> &mut Self {
        self.observers.push(Box::new(observer));
        self
    }

    /// Adds a section to content files.
    pub fn section<S: Section>(&mut self) -> &mut Self {
        self.claim("section", S::NAME);
        self.sections.push(SectionEntry {
            name: S::NAME,
            type_id: TypeId::of::<S>(),
            read: read_shared::<S>,
        });
        self
    }

    /// Adds a field to a kind of definition.
    pub fn field<F: DefinitionField>(&mut self) -> &mut Self {
        let kind = <F::On as OfKind>::KIND;
        self.claim("field", &format!("{}.{}", kind.noun(), F::NAME));
        self.fields.push(FieldEntry {
            name: F::NAME,
            kind,
            type_id: TypeId::of::<F>(),
            read: read_shared::<F>,
        });
        self
    }

    /// Adds state to every actor.
    pub fn actor_data<T: ActorData>(&mut self) -> &mut Self {
        self.add_type::<T>(T::NAME, Role::Data(T::VISIBLE_TO))
    }

    /// Adds state to the world.
    pub fn world_data<T: WorldData>(&mut self) -> &mut Self {
        self.add_type::<T>(T::NAME, Role::Data(T::VISIBLE_TO))
    }

    /// Adds an event.
    pub fn event<E: ModuleEvent>(&mut self) -> &mut Self {
        let narrate =
            |packed: &Packed, names: &Narrator<'_>| Some(packed.unpack::<E>()?.narrate(names));
        let is_bookkeeping =
            |packed: &Packed| packed.unpack().is_some_and(|it: E| it.is_bookkeeping());
        self.add_type::<E>(E::NAME, Role::Event { audience: E::AUDIENCE, narrate, is_bookkeeping })
    }

    /// Adds a command.
    pub fn command<C: ModuleCommand>(&mut self) -> &mut Self {
        let run = |packed: &Packed, world: &mut Context<'_>| {
            let outcome = packed.unpack::<C>().ok_or(CommandError::Unregistered)?.run(world);
            outcome
                .map_err(|error| CommandError::Module(error.narrate(&Narrator::new(world.view()))))
        };
        let sender = |packed: &Packed| {
            Some(crate::Sender { actor: packed.unpack::<C>()?.sender()?, cheat: C::CHEAT })
        };
        let invent =
            |slot, from: &mut Inventor<'_>| Packed::in_slot(slot, &C::deserialize(from).ok()?);
        self.add_type::<C>(C::NAME, Role::Command { run, sender, invent })
    }

    /// Adds a kind of alarm.
    pub fn alarm<A: Alarm>(&mut self) -> &mut Self {
        let ring = |packed: &Packed, world: &mut Context<'_>, actor| {
            packed.unpack::<A>().into_iter().for_each(|alarm| alarm.ring(world, actor));
        };
        self.add_type::<A>(A::NAME, Role::Alarm(ring))
    }

    fn add_type<T: Serialize + DeserializeOwned + 'static>(
        &mut self,
        name: &str,
        role: Role,
    ) -> &mut Self {
        self.add_type_under::<T>(TypeId::of::<T>(), name, role)
    }

    pub(crate) fn add_type_under<T: Serialize + DeserializeOwned>(
        &mut self,
        type_id: TypeId,
        name: &str,
        role: Role,
    ) -> &mut Self {
        if self.types.iter().any(|entry| entry.type_id == type_id) {
            self.conflicts
                .push(Diagnostic::unplaced(format!("the type of `{name}` is registered twice")));
        } else if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            self.conflicts.push(Diagnostic::unplaced(format!(
                "the registered name `{name}` is not an identifier"
            )));
        } else if self.claim("type", name) {
            let read = |from: NodeDeserializer<'_>| {
                postcard::to_extend(&T::deserialize(from)?, Bytes::new()).map_err(Failure::custom)
            };
            let write = |packed: &Packed, to: &mut Writer<'_>| {
                packed.unpack::<T>().ok_or(std::fmt::Error)?.serialize(to)
            };
            self.types.push(TypeEntry { name: name.to_owned(), type_id, role, read, write });
        }
        self
    }

    /// Says whether the name was free. A second use is a load error.
    pub(crate) fn claim(&mut self, noun: &'static str, name: &str) -> bool {
        let free = self.claimed.insert((noun, name.to_owned()));
        if !free {
            self.conflicts
                .push(Diagnostic::unplaced(format!("the {noun} `{name}` is registered twice")));
        }
        free
    }

    #[inline]
    pub(crate) fn slot(&self, type_id: TypeId) -> Option<TypeSlot> {
        self.slots.get(&type_id).copied()
    }

    pub(crate) fn role(&self, packed: &Packed) -> Option<Role> {
        self.types.get(usize::from(packed.slot)).map(|entry| entry.role)
    }

    pub(crate) fn command_names(&self) -> impl Iterator<Item = &str> {
        self.types
            .iter()
            .filter(|entry| matches!(entry.role, Role::Command { .. }))
            .map(|entry| entry.name.as_str())
    }
}
