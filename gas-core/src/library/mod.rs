//! Compiled content.

mod id;
mod names;

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use gas_tags::{Tag, TagRegistry};

pub use id::{
    AbilityId, AbilitySetId, ArchetypeId, AttributeId, AttributeSetId, CurveId, EffectId, Key,
    MontageId, Named,
};
pub(crate) use id::{BlockId, FormulaId, Kind, TypeSlot};
pub(crate) use names::{NameTable, Names};

use crate::ability::{AbilityClass, AbilityDef, Body};
use crate::actor::{Archetype, Kit};
use crate::attribute::AttributeDef;
use crate::effect::EffectDef;
use crate::formula::{Curve, Expr};
use crate::module::{DefinitionField, Registry, Section};
use crate::montage::Montage;
use crate::read::Signature;
use crate::script::Step;
use crate::text::closest;

/// Content after loading: every name resolved, every formula compiled, all of it checked.
///
/// It never changes, and any number of worlds share one. [`Loader`](crate::Loader) makes it.
pub struct Library {
    pub(crate) names: Names,
    pub(crate) registry: Arc<Registry>,
    pub(crate) attributes: Table<AttributeId, AttributeDef>,
    pub(crate) attribute_sets: Table<AttributeSetId, Vec<AttributeId>>,
    pub(crate) effects: Table<EffectId, EffectDef>,
    pub(crate) abilities: Table<AbilityId, AbilityDef>,
    pub(crate) ability_sets: Table<AbilitySetId, Kit>,
    pub(crate) archetypes: Table<ArchetypeId, Archetype>,
    pub(crate) montages: Table<MontageId, Montage>,
    pub(crate) curves: Table<CurveId, Curve>,
    pub(crate) formulas: Table<FormulaId, Expr>,
    pub(crate) signatures: Vec<Signature>,
    pub(crate) blocks: Table<BlockId, Vec<Step>>,
    /// Pairs of teams, sorted, each both ways round.
    pub(crate) hostile: Vec<(Tag, Tag)>,
    /// The events that some effect or ability counts as turns.
    pub(crate) clocks: Vec<Tag>,
    /// The tags whose coming or going triggers some ability, sorted.
    pub(crate) trigger_tags: Vec<Tag>,
    /// The events that trigger some ability, sorted.
    pub(crate) trigger_events: Vec<Tag>,
    /// Whether any effect intercepts durations.
    pub(crate) intercepts_durations: bool,
    /// Whether any intercepts costs or cooldowns.
    pub(crate) intercepts_prices: bool,
    pub(crate) sections: Vec<(TypeId, Shared)>,
    pub(crate) fields: BTreeMap<(TypeId, usize), Shared>,
    /// A hash of each definition's text after `extends`, by kind and id.
    pub(crate) hashes: BTreeMap<Kind, Vec<u64>>,
    pub(crate) fingerprint: u64,
}

pub(crate) type Shared = Box<dyn Any + Send + Sync>;

/// A name that the library does not have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown {noun} `{name}`{}", suggestion.as_ref().map(|it| format!("; did you mean `{it}`?")).unwrap_or_default())]
pub struct UnknownName {
    noun: &'static str,
    name: String,
    suggestion: Option<String>,
}

impl Library {
    /// Looks a name up. Do this once and keep the id.
    ///
    /// ```
    /// # use gas_core::{EffectId, Loader};
    /// let library = Loader::new().text("demo", r#"(effects: { "Burn": () })"#).load()?;
    /// let burn: EffectId = library.id("Burn")?;
    /// assert_eq!(library.name(burn), "Burn");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn id<T: Named>(&self, name: &str) -> Result<T, UnknownName> {
        T::find(self, name).ok_or_else(|| UnknownName {
            noun: T::NOUN,
            name: name.to_owned(),
            suggestion: closest(name, T::all(self).map(|id| self.name(id))).map(str::to_owned),
        })
    }

    /// The name behind an id, or `?` for an id that this library does not have.
    pub fn name<T: Named>(&self, id: T) -> &str {
        id.name(self).unwrap_or("?")
    }

    /// Every id of one kind.
    pub fn all<T: Named>(&self) -> impl Iterator<Item = T> {
        T::all(self)
    }

    /// The names of the functions that formulas can call, the modules' among them.
    pub fn functions(&self) -> impl Iterator<Item = &'static str> {
        crate::formula::Parser::own_functions()
            .chain(self.registry.functions.iter().map(|it| it.name))
    }

    /// The declared tags.
    #[inline]
    pub fn tags(&self) -> &TagRegistry {
        &self.names.tags
    }

    /// The pairs of teams that are `hostile`, each both ways round.
    pub fn hostile_teams(&self) -> impl Iterator<Item = (Tag, Tag)> {
        self.hostile.iter().copied()
    }

    /// An ability's definition.
    pub fn ability(&self, ability: AbilityId) -> Option<&AbilityDef> {
        self.abilities.get(ability)
    }

    /// An effect's definition.
    pub fn effect(&self, effect: EffectId) -> Option<&EffectDef> {
        self.effects.get(effect)
    }

    /// An archetype's definition.
    pub fn archetype(&self, archetype: ArchetypeId) -> Option<&Archetype> {
        self.archetypes.get(archetype)
    }

    /// A montage's length and notifies.
    pub fn montage(&self, montage: MontageId) -> Option<&Montage> {
        self.montages.get(montage)
    }

    /// An ability's config, when its class is `C`.
    pub fn class<C: AbilityClass>(&self, ability: AbilityId) -> Option<&C> {
        match &self.abilities.get(ability)?.class {
            Body::Class(class) => (&**class as &dyn Any).downcast_ref(),
            Body::Script(_) => None,
        }
    }

    /// A section that a module registered. `None` when no file has it.
    pub fn section<S: Section>(&self) -> Option<&S> {
        let (_, section) = self.sections.iter().find(|(id, _)| *id == TypeId::of::<S>())?;
        section.downcast_ref()
    }

    /// A field that a module added to definitions. `None` when this one leaves it out.
    pub fn field<F: DefinitionField>(&self, on: F::On) -> Option<&F> {
        self.fields.get(&(TypeId::of::<F>(), on.into()))?.downcast_ref()
    }

    /// A hash of all content. File names, file order, comments and layout do not change it.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }
}

impl fmt::Debug for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Library({:016x})", self.fingerprint)
    }
}

/// Definitions by id. Ids from outside go through `get`; ids in checked content and state may index.
pub(crate) struct Table<I, T>(pub Vec<T>, PhantomData<fn(I)>);

impl<I: Into<usize>, T> Table<I, T> {
    #[inline]
    pub fn get(&self, id: I) -> Option<&T> {
        self.0.get(id.into())
    }
}

impl<I, T> From<Vec<T>> for Table<I, T> {
    fn from(definitions: Vec<T>) -> Self {
        Self(definitions, PhantomData)
    }
}

impl<I: Into<usize>, T> Index<I> for Table<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.0[id.into()]
    }
}

impl<I: Into<usize>, T> IndexMut<I> for Table<I, T> {
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.0[id.into()]
    }
}
