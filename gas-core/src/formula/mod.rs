//! The one expression language behind magnitudes, durations, conditions and expectations.

mod builtin;
mod curve;
mod eval;
mod expectation;
mod expr;
mod function;
mod names;
mod parse;
mod scope;

use serde::{Deserialize, Deserializer};

pub(crate) use builtin::register_functions;
pub(crate) use curve::Curve;
pub use eval::FormulaError;
pub(crate) use eval::{DUST, Env, finite, whole};
pub use expectation::Expectation;
pub(crate) use expr::{Expr, Subject, Uses, is_true};
pub(crate) use function::Function;
pub use function::{Argument, Arguments, Reads};
pub(crate) use parse::{Compiled, Parser, is_word};
pub(crate) use scope::{Bindings, Dice, Store};
pub use scope::{Params, Scope};

use crate::read::receive;

/// A number, or a formula in quotes. As a field of a config, it is checked at load.
///
/// Evaluate it with [`View::evaluate`](crate::View::evaluate).
#[derive(Clone, Debug, PartialEq)]
pub struct Formula(pub(crate) Expr);

impl Formula {
    /// A plain number.
    pub const fn constant(value: f64) -> Self {
        Self(Expr::Number(value))
    }

    /// The value, when it depends on nothing.
    #[inline]
    pub fn as_constant(&self) -> Option<f64> {
        match self.0 {
            Expr::Number(value) => Some(value),
            _ => None,
        }
    }
}

impl Default for Formula {
    fn default() -> Self {
        Self::constant(0.0)
    }
}

impl<'de> Deserialize<'de> for Formula {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        receive(deserializer, Flavour::Number.marker()).map(Self)
    }
}

/// What the loader demands of a formula, beyond being one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flavour {
    Number,
    Seconds,
    Fraction,
    Condition,
    Watched,
    Expectation,
}

impl Flavour {
    const ALL: [Self; 6] = [
        Self::Number,
        Self::Seconds,
        Self::Fraction,
        Self::Condition,
        Self::Watched,
        Self::Expectation,
    ];

    const fn marker(self) -> &'static str {
        match self {
            Self::Number => "GasFormula",
            Self::Seconds => "GasSeconds",
            Self::Fraction => "GasFraction",
            Self::Condition => "GasCondition",
            Self::Watched => "GasWatched",
            Self::Expectation => "GasExpectation",
        }
    }

    pub fn from_marker(marker: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|flavour| flavour.marker() == marker)
    }
}

macro_rules! flavours {
    ($($(#[$doc:meta])* $visibility:vis $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq)]
        $visibility struct $name(pub Formula);

        impl std::ops::Deref for $name {
            type Target = Formula;

            fn deref(&self) -> &Formula {
                &self.0
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                receive(deserializer, Flavour::$name.marker()).map(|expr| Self(Formula(expr)))
            }
        }
    )*};
}

flavours! {
    /// A [`Formula`] for a length of time. A negative constant is a load error.
    pub Seconds;
    /// A [`Formula`] for a share. A constant outside 0 to 1 is a load error.
    pub Fraction;
    /// A [`Formula`] that holds when it is not zero. Files may also write `true` or `false`.
    pub Condition;
    /// A condition that is followed as the world changes, so it may not use chance or running time.
    pub(crate) Watched;
}
