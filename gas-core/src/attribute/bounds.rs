//! The least and the most that an attribute can be.

use serde::{Deserialize, Serialize};

use super::{AttributeDef, Attributes};
use crate::formula::{DUST, Expr, Subject, finite};
use crate::{ActorRef, Formula, FormulaError};

/// A bound that is left out is infinite.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub min: f64,
    pub max: Ceiling,
    /// The finite values that are clear of both.
    clear: (f64, f64),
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
    #[inline]
    fn new(min: f64, max: Ceiling) -> Self {
        Self { min, max, clear: ((min + DUST).max(f64::MIN), (max.0 - DUST).min(f64::MAX)) }
    }

    /// As [`clamp`](Self::clamp), for a value that must be finite.
    #[inline(always)]
    pub fn admit(&self, value: f64) -> Result<f64, FormulaError> {
        if branches::likely(self.clear.0 <= value && value <= self.clear.1) {
            return Ok(value + 0.0);
        }
        finite(value).map(|value| self.clamp(value))
    }

    /// A value within dust of a bound is at the bound. Where they cross, the lower one wins.
    #[inline]
    pub fn clamp(self, value: f64) -> f64 {
        let Self { min, max: Ceiling(max), .. } = self;
        let value = if value > max - DUST { max } else { value };
        // Adding zero turns -0 into 0.
        (if value < min + DUST { min } else { value }) + 0.0
    }
}

impl AttributeDef {
    #[inline]
    fn bounds<E>(&self, value: impl Fn(&Formula) -> Result<f64, E>) -> Result<Bounds, E> {
        let min = self.min.as_ref().map_or(Ok(f64::NEG_INFINITY), &value)?;
        Ok(Bounds::new(min, self.max.as_ref().map(&value).transpose()?.into()))
    }

    /// Completes the fields that follow from the others, once its hooks are known.
    pub fn complete(&mut self) {
        self.fixed = self.bounds(|formula| formula.as_constant().ok_or(())).ok();
        self.stands_alone = self.hooks.is_empty()
            && self.dependents.is_empty()
            && self.derived.is_none()
            && !(self.meta || self.reads_secrets);
    }
}

impl Attributes {
    /// An attribute's bounds, when each is a constant or just another attribute.
    #[inline(never)]
    pub(super) fn bounds(&self, def: &AttributeDef) -> Option<Bounds> {
        let read = |formula: &Formula| match formula.0 {
            Expr::Number(value) => Ok(value),
            Expr::Attribute(Subject::Owner, other) => {
                Ok(self.get(other).map_or(0.0, |it| it.current))
            }
            _ => Err(()),
        };
        def.bounds(read).ok()
    }
}

impl ActorRef<'_> {
    #[inline]
    pub(super) fn bounds(self, def: &AttributeDef) -> Result<Bounds, FormulaError> {
        def.fixed
            .or_else(|| self.actor.attributes.bounds(def))
            .map_or_else(|| def.bounds(|it| self.number(it)), Ok)
    }

    #[inline(never)]
    pub(super) fn number(&self, formula: &Formula) -> Result<f64, FormulaError> {
        self.env().number(formula)
    }
}
