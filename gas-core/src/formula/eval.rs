use std::cell::Cell;

use gas_tags::{HasTags, TagSet};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::expr::{Binary, Operand, Variable, is_true};
use super::function::Given;
use super::{Bindings, Dice, Expr, Formula, Params, Scope, Store, Subject};
use crate::actor::Actor;
use crate::{ActorId, Duration, Entries, Key, Narrate, Narrator, View};

/// Differences this small are rounding, and decide nothing.
pub(crate) const DUST: f64 = 1e-6;

static NO_PARAMS: Params = Params::new();
static NO_TAGS: TagSet = TagSet::new();

/// Why a formula has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum FormulaError {
    /// It divided by zero, overflowed, or was given NaN.
    #[error("the result is not a finite number")]
    NotFinite,
    /// It reads a `param` that the caller did not give.
    #[error("a parameter is missing")]
    MissingParameter(Key),
    /// It reads a `var` that no `Let` has set yet.
    #[error("a variable is not set")]
    UnsetVariable(Key),
}

impl Narrate for FormulaError {
    fn narrate(&self, names: &Narrator<'_>) -> String {
        match *self {
            Self::NotFinite => self.to_string(),
            Self::MissingParameter(key) => format!("the parameter `{}` is missing", names.of(key)),
            Self::UnsetVariable(key) => format!("the variable `{}` is not set", names.of(key)),
        }
    }
}

#[inline]
pub(crate) fn finite(value: f64) -> Result<f64, FormulaError> {
    if value.is_finite() { Ok(value) } else { Err(FormulaError::NotFinite) }
}

/// A whole number of things, rounded down and at least zero.
pub(crate) fn whole(count: f64) -> u32 {
    (count + DUST) as u32
}

/// Everything that a formula can read, borrowed.
#[derive(Clone)]
pub(crate) struct Env<'a> {
    pub view: View<'a>,
    pub bindings: Bindings,
    pub params: &'a Params,
    pub locals: &'a Params,
    pub tags: &'a TagSet,
    pub dice: Cell<Dice>,
}

impl<'a> Env<'a> {
    #[inline]
    pub fn new(view: View<'a>, bindings: Bindings) -> Self {
        let dice = Cell::default();
        Self { view, bindings, params: &NO_PARAMS, locals: &NO_PARAMS, tags: &NO_TAGS, dice }
    }

    #[inline]
    pub fn of(view: View<'a>, scope: &'a Scope) -> Self {
        let Scope { bindings, params, locals, tags, dice, .. } = scope;
        Self { view, bindings: *bindings, params, locals, tags, dice: Cell::new(*dice) }
    }

    pub fn to_scope(&self) -> Scope {
        Scope {
            params: self.params.clone(),
            locals: self.locals.clone(),
            tags: self.tags.clone(),
            ..Scope::new(self.bindings, self.with_dice(Dice::fork))
        }
    }

    pub fn with_dice<T>(&self, draw: impl FnOnce(&mut Dice) -> T) -> T {
        let mut dice = self.dice.get();
        let drawn = draw(&mut dice);
        self.dice.set(dice);
        drawn
    }

    #[inline]
    pub fn number(&self, formula: &Formula) -> Result<f64, FormulaError> {
        self.eval(&formula.0, &[])
    }

    #[inline]
    pub fn duration(&self, formula: &Formula) -> Result<Duration, FormulaError> {
        self.number(formula).map(Duration::from_secs)
    }

    #[inline]
    pub fn holds(&self, condition: &Formula) -> Result<bool, FormulaError> {
        self.number(condition).map(is_true)
    }

    /// Whether a condition that may be left out lets something through.
    #[inline]
    pub fn allows(&self, condition: Option<&Formula>) -> Result<bool, FormulaError> {
        condition.map_or(Ok(true), |condition| self.holds(condition))
    }

    pub fn count(&self, formula: &Formula) -> Result<u32, FormulaError> {
        self.number(formula).map(whole)
    }

    #[inline]
    pub fn params(&self, formulas: &Entries<Key, Formula>) -> Result<Params, FormulaError> {
        let mut params = Params::new();
        for (key, formula) in formulas.iter() {
            params.set(*key, self.number(formula)?);
        }
        Ok(params)
    }

    #[inline]
    pub fn id(&self, subject: Subject) -> Option<ActorId> {
        self.bindings.id(subject)
    }

    /// A source that is gone keeps its last values for those who still depend on it.
    #[inline]
    fn actor(&self, subject: Subject) -> Option<&'a Actor> {
        let actors = &self.view.state.actors;
        match subject {
            Subject::Owner | Subject::Source => actors.get_even_departed(self.id(subject)?),
            _ => actors.get(self.id(subject)?),
        }
    }

    #[inline]
    pub fn eval(&self, expr: &Expr, arguments: &[f64]) -> Result<f64, FormulaError> {
        match expr {
            Expr::Number(value) => Ok(*value),
            _ => self.compute(expr, arguments),
        }
    }

    fn compute(&self, expr: &Expr, arguments: &[f64]) -> Result<f64, FormulaError> {
        let eval = |inner| self.eval(inner, arguments);
        let slot = |who, attribute| self.actor(who)?.attributes.get(attribute);
        Ok(match expr {
            Expr::Number(value) => *value,
            Expr::Attribute(who, attribute) => slot(*who, *attribute).map_or(0.0, |it| it.current),
            Expr::Base(who, attribute) => slot(*who, *attribute).map_or(0.0, |it| it.base),
            Expr::Has(who, tag) => self.actor(*who).is_some_and(|it| it.tags.has(*tag)).into(),
            Expr::EventHas(tag) => self.tags.has(*tag).into(),
            Expr::Variable(variable) => self.variable(*variable),
            Expr::Param(key) => {
                self.params.get(*key).ok_or(FormulaError::MissingParameter(*key))?
            }
            Expr::Var(key) => self.var(*key).ok_or(FormulaError::UnsetVariable(*key))?,
            Expr::Argument(index) => {
                arguments.get(usize::from(*index)).copied().unwrap_or_default()
            }
            Expr::Random => self.with_dice(Dice::roll),
            Expr::Unary(operator, inner) => finite(operator.apply(eval(inner)?))?,
            Expr::Binary(operator, parts) => match (operator, eval(&parts[0])?) {
                (Binary::And, left) if !is_true(left) => 0.0,
                (Binary::Or, left) if is_true(left) => 1.0,
                (_, left) => finite(operator.apply(left, eval(&parts[1])?))?,
            },
            Expr::If(parts) => eval(&parts[if is_true(eval(&parts[0])?) { 1 } else { 2 }])?,
            Expr::Curve(curve, x) => finite(self.view.library.curves[*curve].at(eval(x)?))?,
            Expr::Snapshot(key, live) => self.params.get(*key).map_or_else(|| eval(live), Ok)?,
            Expr::Named(formula, given) => {
                let given = given.iter().map(eval).collect::<Result<SmallVec<[f64; 4]>, _>>()?;
                self.eval(&self.view.library.formulas[*formula], &given)?
            }
            Expr::Call(function, operands) => self.call(*function, operands, arguments)?,
            Expr::Quoted(quoted) => eval(&quoted.1)?,
        })
    }

    fn variable(&self, variable: Variable) -> f64 {
        let bound = &self.bindings;
        match variable {
            Variable::Level => bound.level,
            Variable::Stacks => bound.stacks.into(),
            Variable::Elapsed => (self.view.now() - bound.started).as_secs(),
            Variable::Index => bound.index.into(),
            Variable::Magnitude => bound.magnitude,
            Variable::Value => bound.value,
            Variable::Original => bound.original,
        }
    }

    pub fn var(&self, key: Key) -> Option<f64> {
        self.locals
            .get(key)
            .or_else(|| self.actor(Subject::Owner)?.vars(self.bindings.store)?.get(key))
    }

    fn call(
        &self,
        function: u32,
        operands: &[Operand],
        arguments: &[f64],
    ) -> Result<f64, FormulaError> {
        let mut given = SmallVec::<[Given; 4]>::new();
        for operand in operands {
            given.push(match operand {
                Operand::Actor(who) => Given::Actor(self.id(*who).unwrap_or_default()),
                Operand::Tag(tag) => Given::Tag(*tag),
                Operand::Id(id) => Given::Id(*id),
                Operand::Number(inner) => Given::Number(self.eval(inner, arguments)?),
            });
        }
        finite((self.view.library.registry.functions[function as usize].call)(self.view, &given))
    }
}

impl Bindings {
    #[inline]
    pub fn id(&self, subject: Subject) -> Option<ActorId> {
        match subject {
            Subject::Owner => Some(self.owner),
            Subject::Source => self.source,
            Subject::Target => self.target,
            Subject::Instigator => self.instigator,
            Subject::Actor(actor) => Some(actor),
        }
    }
}

impl Actor {
    pub(crate) fn vars(&self, store: Store) -> Option<&Params> {
        match store {
            Store::Nowhere => None,
            Store::Effect(serial) => Some(&self.effects.get(serial)?.details().vars),
            Store::Ability(ability) => Some(&self.abilities.grant(ability)?.vars),
        }
    }
}

impl Scope {
    /// Evaluates formulas, and keeps the random draws that they make.
    #[inline]
    pub(crate) fn evaluate<T>(&mut self, view: View<'_>, read: impl FnOnce(&Env<'_>) -> T) -> T {
        let env = Env::of(view, self);
        let result = read(&env);
        self.dice = env.dice.get();
        result
    }
}

impl View<'_> {
    /// A scope in which `self` and `source` are this actor.
    pub fn scope(self, owner: ActorId) -> Scope {
        let seed =
            self.state.actors.get(owner).map_or(Dice(self.state.seed), |it| it.identity.dice);
        let dice = seed.branch((self.now() - crate::Time::START).units());
        Scope::new(Bindings::of(owner, self.now()), dice)
    }

    /// A formula's value. The scope is mutable because `random()` draws from it.
    pub fn evaluate(self, formula: &Formula, scope: &mut Scope) -> Result<f64, FormulaError> {
        scope.evaluate(self, |env| env.number(formula))
    }

    /// Whether a condition holds.
    pub fn holds(self, condition: &Formula, scope: &mut Scope) -> Result<bool, FormulaError> {
        scope.evaluate(self, |env| env.holds(condition))
    }
}
