//! The least and the most that an attribute can be.

use serde::{Deserialize, Serialize};

use super::AttributeDef;
use crate::formula::DUST;
use crate::{ActorRef, Formula, FormulaError};

/// A bound that is left out is infinite.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub min: f64,
    pub max: Ceiling,
}

/// An upper bound or none, in half the room of an `Option`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Option<f64>", into = "Option<f64>")]
pub(crate) struct Ceiling(f64);

impl Ceiling {
    pub const NONE: Self = Self(f64::INFINITY);

    #[inline]
    pub fn get(self) -> Option<f64> {
        self.into()
    }
}

impl From<Option<f64>> for Ceiling {
    fn from(max: Option<f64>) -> Self {
        max.map_or(Self::NONE, Self)
    }
}

impl From<Ceiling> for Option<f64> {
    #[inline]
    fn from(Ceiling(max): Ceiling) -> Self {
        max.is_finite().then_some(max)
    }
}

impl Bounds {
    /// A value within dust of a bound is at the bound. Where they cross, the lower one wins.
    #[inline]
    pub fn clamp(self, value: f64) -> f64 {
        let Self { min, max: Ceiling(max) } = self;
        let value = if value > max - DUST { max } else { value };
        // Adding zero turns -0 into 0.
        (if value < min + DUST { min } else { value }) + 0.0
    }
}

impl AttributeDef {
    #[inline]
    fn bounds<E>(&self, value: impl Fn(&Formula) -> Result<f64, E>) -> Result<Bounds, E> {
        Ok(Bounds {
            min: self.min.as_ref().map_or(Ok(f64::NEG_INFINITY), &value)?,
            max: self.max.as_ref().map(&value).transpose()?.into(),
        })
    }

    /// Completes [`fixed`](Self::fixed), once its hooks are known.
    pub fn fix_bounds(&mut self) {
        let constant = self.bounds(|formula| formula.as_constant().ok_or(())).ok();
        self.fixed = constant.filter(|_| self.derived.is_none() && self.hooks.is_empty());
    }
}

impl ActorRef<'_> {
    #[inline]
    pub(super) fn bounds(self, def: &AttributeDef) -> Result<Bounds, FormulaError> {
        def.bounds(|formula| formula.as_constant().map_or_else(|| self.number(formula), Ok))
    }

    #[inline(never)]
    pub(super) fn number(&self, formula: &Formula) -> Result<f64, FormulaError> {
        self.env().number(formula)
    }
}
