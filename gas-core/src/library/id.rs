use serde::{Deserialize, Serialize};

use super::Library;
use gas_tags::Tag;

/// Something that content refers to by name: a [`Tag`], an [`EffectId`] and so on.
pub trait Named: Copy {
    /// What messages call it.
    const NOUN: &'static str;

    /// Use [`Library::id`].
    #[doc(hidden)]
    fn find(library: &Library, name: &str) -> Option<Self>;

    /// Use [`Library::name`].
    #[doc(hidden)]
    fn name(self, library: &Library) -> Option<&str>;

    /// Use [`Library::all`].
    #[doc(hidden)]
    fn all(library: &Library) -> impl Iterator<Item = Self>;
}

impl Named for Tag {
    const NOUN: &'static str = "tag";

    fn find(library: &Library, name: &str) -> Option<Self> {
        library.tags().get(name)
    }

    fn name(self, library: &Library) -> Option<&str> {
        library.tags().name(self)
    }

    fn all(library: &Library) -> impl Iterator<Item = Self> {
        library.tags().iter().map(|(tag, _)| tag)
    }
}

macro_rules! ids {
    ($($(#[$doc:meta])* $visibility:vis $id:ident: $kind:ident, $marker:literal, $noun:literal;)*) => {
        /// A table of names in a library.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) enum Kind { $($kind),* }

        impl Kind {
            pub const ALL: &[Kind] = &[$(Kind::$kind),*];

            pub const fn noun(self) -> &'static str {
                match self { $(Kind::$kind => $noun),* }
            }

            /// Ids are newtypes with these serde names, which is how files get to spell them by name.
            pub fn from_marker(marker: &str) -> Option<Kind> {
                match marker { $($marker => Some(Kind::$kind),)* _ => None }
            }
        }

        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
            #[serde(rename = $marker)]
            $visibility struct $id(pub(crate) u32);

            impl From<$id> for usize {
                #[inline]
                fn from(id: $id) -> usize {
                    id.0 as usize
                }
            }

            impl Named for $id {
                const NOUN: &'static str = $noun;

                fn find(library: &Library, name: &str) -> Option<Self> {
                    library.names.find(Kind::$kind, name).map(Self)
                }

                fn name(self, library: &Library) -> Option<&str> {
                    library.names.table(Kind::$kind).name(self.0)
                }

                fn all(library: &Library) -> impl Iterator<Item = Self> {
                    (0..library.names.table(Kind::$kind).len()).map(Self)
                }
            }
        )*
    };
}

ids! {
    /// An attribute, such as `Health`.
    pub AttributeId: Attribute, "GasAttribute", "attribute";
    /// An entry of `attribute_sets`.
    pub AttributeSetId: AttributeSet, "GasAttributeSet", "attribute set";
    /// An entry of `effects`.
    pub EffectId: Effect, "GasEffect", "effect";
    /// An entry of `abilities`. With an actor, it is also the handle of a granted ability.
    pub AbilityId: Ability, "GasAbility", "ability";
    /// An entry of `ability_sets`.
    pub AbilitySetId: AbilitySet, "GasAbilitySet", "ability set";
    /// An entry of `archetypes`.
    pub ArchetypeId: Archetype, "GasArchetype", "archetype";
    /// An entry of `montages`.
    pub MontageId: Montage, "GasMontage", "montage";
    /// An entry of `curves`.
    pub CurveId: Curve, "GasCurve", "curve";
    pub(crate) FormulaId: Formula, "GasNamedFormula", "formula";
    /// A name that content introduces by using it: a parameter, a variable, a notify or a request.
    pub Key: Key, "GasKey", "name";
    pub(crate) BlockId: Block, "GasBlock", "step list";
    pub(crate) TypeSlot: Type, "GasType", "registered type";
}
