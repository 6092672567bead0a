use gas_tags::Tag;

use crate::library::Kind;
use crate::{
    AbilityId, ActorId, ArchetypeId, AttributeId, EffectId, Key, MontageId, Registry, Sections,
    View,
};

/// What a registered function's result depends on, so that watched conditions can follow it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reads {
    pub(crate) sections: Sections,
    pub(crate) time: bool,
}

impl Reads {
    /// Only the arguments.
    pub const NOTHING: Self = Self::actors(Sections::empty());

    /// The clock, or state beyond the actors it is given. Such a function cannot be watched, so
    /// lasting modifiers and watched conditions refuse it at load.
    pub const TIME: Self = Self { sections: Sections::empty(), time: true };

    /// These parts of the actors among the arguments.
    pub const fn actors(sections: Sections) -> Self {
        Self { sections, time: false }
    }
}

pub(crate) struct Function {
    pub name: &'static str,
    pub parameters: &'static [Parameter],
    pub reads: Reads,
    pub call: Box<Call>,
}

type Call = dyn Fn(View<'_>, &[Given]) -> f64 + Send + Sync;

mod sealed {
    use super::{ActorId, Kind, Tag};

    #[derive(Clone, Copy)]
    pub struct Parameter(pub(crate) Takes);

    #[derive(Clone, Copy)]
    pub(crate) enum Takes {
        Actor,
        Tag,
        Id(Kind),
        Number,
    }

    #[derive(Clone, Copy)]
    pub enum Given {
        Actor(ActorId),
        Tag(Tag),
        Id(u32),
        Number(f64),
    }

    pub trait One: Sized {
        const PARAMETER: Parameter;
        fn take(given: Given) -> Option<Self>;
    }

    pub trait All: Sized {
        const PARAMETERS: &'static [Parameter];
        fn take(given: &[Given]) -> Option<Self>;
    }
}

pub(super) use sealed::{Given, Parameter, Takes};

/// What a registered function can take: an [`ActorId`], an `f64`, a [`Tag`] or a definition's id.
///
/// Where a formula's `target` or `instigator` is nobody, the function gets a stale id.
pub trait Argument: sealed::One {}

/// One [`Argument`], or a tuple of up to four.
pub trait Arguments: sealed::All {}

macro_rules! argument {
    ($($type:ty: $takes:expr, $given:pat => $value:expr;)*) => {$(
        impl Argument for $type {}

        impl sealed::One for $type {
            const PARAMETER: Parameter = Parameter($takes);

            fn take(given: Given) -> Option<Self> {
                if let $given = given { Some($value) } else { None }
            }
        }
    )*};
}

argument! {
    ActorId: Takes::Actor, Given::Actor(actor) => actor;
    f64: Takes::Number, Given::Number(number) => number;
    Tag: Takes::Tag, Given::Tag(tag) => tag;
    AbilityId: Takes::Id(Kind::Ability), Given::Id(id) => Self(id);
    crate::AbilitySetId: Takes::Id(Kind::AbilitySet), Given::Id(id) => Self(id);
    ArchetypeId: Takes::Id(Kind::Archetype), Given::Id(id) => Self(id);
    AttributeId: Takes::Id(Kind::Attribute), Given::Id(id) => Self(id);
    EffectId: Takes::Id(Kind::Effect), Given::Id(id) => Self(id);
    Key: Takes::Id(Kind::Key), Given::Id(id) => Self(id);
    MontageId: Takes::Id(Kind::Montage), Given::Id(id) => Self(id);
}

impl<A: Argument> Arguments for A {}

impl<A: Argument> sealed::All for A {
    const PARAMETERS: &'static [Parameter] = &[A::PARAMETER];

    fn take(given: &[Given]) -> Option<Self> {
        <A as sealed::One>::take(*given.first()?)
    }
}

macro_rules! arguments {
    ($(($($type:ident $index:literal),*))*) => {$(
        impl<$($type: Argument),*> Arguments for ($($type,)*) {}

        impl<$($type: Argument),*> sealed::All for ($($type,)*) {
            const PARAMETERS: &'static [Parameter] = &[$($type::PARAMETER),*];

            fn take(_given: &[Given]) -> Option<Self> {
                Some(($(<$type as sealed::One>::take(*_given.get($index)?)?,)*))
            }
        }
    )*};
}

arguments! { () (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) }

impl Registry {
    /// Adds a function to the formula language. The closure's argument types say what it takes.
    ///
    /// ```
    /// use gas_core::{ActorId, Reads, Registry, Sections};
    ///
    /// fn register(registry: &mut Registry) {
    ///     registry.function("height", Reads::actors(Sections::AVATAR), |world, who: ActorId| {
    ///         world.actor(who).map_or(0.0, |actor| actor.position().z)
    ///     });
    /// }
    /// ```
    pub fn function<A: Arguments, R: Into<f64>>(
        &mut self,
        name: &'static str,
        reads: Reads,
        call: impl Fn(View<'_>, A) -> R + Send + Sync + 'static,
    ) -> &mut Self {
        self.claim("function", name);
        let call = Box::new(move |view: View<'_>, given: &[Given]| {
            A::take(given).map_or(f64::NAN, |arguments| call(view, arguments).into())
        });
        self.functions.push(Function { name, parameters: A::PARAMETERS, reads, call });
        self
    }
}
