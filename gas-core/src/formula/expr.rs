use gas_tags::Tag;
use serde::{Deserialize, Serialize};

use super::DUST;
use crate::library::{AttributeId, CurveId, FormulaId, Key};
use crate::{ActorId, Sections};

/// A compiled formula. Truth is 1 and 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Expr {
    Number(f64),
    Attribute(Subject, AttributeId),
    Base(Subject, AttributeId),
    Has(Subject, Tag),
    EventHas(Tag),
    Variable(Variable),
    Param(Key),
    Var(Key),
    /// An argument of the named formula that this is the body of.
    Argument(u8),
    Random,
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<[Expr; 2]>),
    If(Box<[Expr; 3]>),
    Curve(CurveId, Box<Expr>),
    /// The value captured under this key, or the live one where nothing was captured.
    Snapshot(Key, Box<Expr>),
    Named(FormulaId, Box<[Expr]>),
    /// A registered function, by its place in the registry.
    Call(u32, Box<[Operand]>),
    /// Keeps the text, so that a failed expectation can show it.
    Quoted(Box<(String, Expr)>),
}

/// Whom a formula reads.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Subject {
    Owner,
    Source,
    Target,
    Instigator,
    Actor(ActorId),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Variable {
    Level,
    Stacks,
    Elapsed,
    Index,
    Magnitude,
    Value,
    Original,
}

/// An argument of a registered function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Operand {
    Actor(Subject),
    Tag(Tag),
    Id(u32),
    Number(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Unary {
    Negate,
    Not,
    Abs,
    Floor,
    Ceil,
    Round,
    Sqrt,
}

impl Unary {
    #[inline]
    pub fn apply(self, x: f64) -> f64 {
        match self {
            Self::Negate => -x,
            Self::Not => f64::from(!is_true(x)),
            Self::Abs => x.abs(),
            Self::Floor => libm::floor(x + DUST),
            Self::Ceil => libm::ceil(x - DUST),
            Self::Round => libm::round(x + DUST.copysign(x)),
            Self::Sqrt => libm::sqrt(x),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Binary {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Min,
    Max,
    Pow,
}

impl Binary {
    #[inline]
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Or => f64::from(is_true(a) || is_true(b)),
            Self::And => f64::from(is_true(a) && is_true(b)),
            Self::Equal => f64::from((a - b).abs() <= DUST),
            Self::NotEqual => f64::from((a - b).abs() > DUST),
            Self::Less => f64::from(b - a > DUST),
            Self::LessOrEqual => f64::from(a - b <= DUST),
            Self::Greater => f64::from(a - b > DUST),
            Self::GreaterOrEqual => f64::from(b - a <= DUST),
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Remainder => libm::fmod(a, b),
            // Not `f64::min`, which may give either zero when the two differ in sign.
            Self::Min => {
                if b < a {
                    b
                } else {
                    a
                }
            }
            Self::Max => {
                if b > a {
                    b
                } else {
                    a
                }
            }
            Self::Pow => libm::pow(a, b),
        }
    }

    pub fn compares(self) -> bool {
        use Binary::*;
        matches!(self, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
    }
}

#[inline]
pub(crate) fn is_true(value: f64) -> bool {
    value.abs() > DUST
}

bitflags::bitflags! {
    /// What a formula draws on.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Uses: u16 {
        const RANDOM = 1;
        /// Something that changes while nothing happens, such as `elapsed`.
        const TIME = 1 << 1;
        const SOURCE = 1 << 2;
        const TARGET = 1 << 3;
        const INSTIGATOR = 1 << 4;
        /// `value` or `original`.
        const INTERCEPTED = 1 << 5;
        /// Anything but arithmetic, curves and the owner's attributes.
        const MORE_THAN_ATTRIBUTES = 1 << 6;
    }
}

impl Subject {
    pub fn uses(self) -> Uses {
        match self {
            Self::Owner => Uses::empty(),
            Self::Source => Uses::SOURCE | Uses::MORE_THAN_ATTRIBUTES,
            Self::Target => Uses::TARGET | Uses::MORE_THAN_ATTRIBUTES,
            Self::Instigator => Uses::INSTIGATOR | Uses::MORE_THAN_ATTRIBUTES,
            Self::Actor(_) => Uses::MORE_THAN_ATTRIBUTES,
        }
    }
}

impl Expr {
    /// Whether it reads an attribute that matches.
    pub fn reads_attribute(
        &self,
        library: &crate::Library,
        matches: &impl Fn(Subject, AttributeId) -> bool,
    ) -> bool {
        let reads = |part: &Expr| part.reads_attribute(library, matches);
        match self {
            Self::Attribute(who, attribute) | Self::Base(who, attribute) => {
                library.has(*attribute) && matches(*who, *attribute)
            }
            Self::Unary(_, inner) | Self::Curve(_, inner) | Self::Snapshot(_, inner) => {
                reads(inner)
            }
            Self::Binary(_, parts) => parts.iter().any(reads),
            Self::If(parts) => parts.iter().any(reads),
            Self::Named(formula, given) => {
                given.iter().chain(library.formulas.get(*formula)).any(reads)
            }
            Self::Call(_, operands) => {
                operands.iter().any(|it| matches!(it, Operand::Number(inner) if reads(inner)))
            }
            _ => false,
        }
    }

    /// Stands in for a formula with a mistake. It is no constant, so no check of ranges judges it.
    pub const UNREAD: Self = Self::Random;

    /// Reports whose state this reads, and which part, so that it can be followed.
    pub fn reads(&self, library: &crate::Library, found: &mut impl FnMut(Subject, Sections)) {
        let mut all = |parts: &[Expr]| parts.iter().for_each(|part| part.reads(library, found));
        match self {
            Self::Attribute(who, _) | Self::Base(who, _) => found(*who, Sections::ATTRIBUTES),
            Self::Has(who, _) => found(*who, Sections::TAGS),
            Self::Var(_) | Self::Variable(Variable::Level | Variable::Stacks) => {
                found(Subject::Owner, Sections::EFFECTS | Sections::ABILITIES | Sections::SCRIPTS);
            }
            Self::Unary(_, inner) | Self::Curve(_, inner) => inner.reads(library, found),
            Self::Binary(_, parts) => all(&**parts),
            Self::If(parts) => all(&**parts),
            Self::Named(formula, arguments) => {
                all(arguments);
                library.formulas[*formula].reads(library, found);
            }
            Self::Call(function, operands) => {
                let sections = library.registry.functions[*function as usize].reads.sections;
                for operand in operands {
                    match operand {
                        Operand::Actor(who) => found(*who, sections),
                        Operand::Number(inner) => inner.reads(library, found),
                        Operand::Tag(_) | Operand::Id(_) => {}
                    }
                }
            }
            Self::Number(_) | Self::EventHas(_) | Self::Variable(_) | Self::Param(_) => {}
            Self::Argument(_) | Self::Random | Self::Snapshot(..) | Self::Quoted(_) => {}
        }
    }
}
