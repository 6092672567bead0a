use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::formula::{Env, finite};
use crate::{AttributeId, Condition, Formula, FormulaError, Key};

/// What a modifier does with its magnitude.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Operation {
    /// Added first.
    Add,
    /// Summed with the others, as in +20 and +30 making ×1.5.
    Percent,
    /// Multiplied with the others.
    Multiply,
    /// Summed with the others, as in 1.5 and 1.5 making ÷2.
    DivideAdditive,
    /// Added last.
    AddFinal,
    /// Replaces the channel's result.
    Override,
}

/// A modifier as an effect defines it.
#[derive(Debug, Deserialize)]
#[serde(from = "Written")]
pub(crate) struct Modifier {
    pub operation: Operation,
    pub attribute: AttributeId,
    pub magnitude: Formula,
    pub options: Options,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Options {
    pub channel: i16,
    pub priority: i16,
    pub strongest_of: Option<Key>,
    pub when: Option<Condition>,
}

#[derive(Deserialize)]
enum Written {
    Add(Parts),
    Percent(Parts),
    Multiply(Parts),
    DivideAdditive(Parts),
    AddFinal(Parts),
    Override(Parts),
}

#[derive(Deserialize)]
struct Parts {
    attribute: AttributeId,
    magnitude: Formula,
    #[serde(default)]
    options: Options,
}

impl From<Written> for Modifier {
    fn from(written: Written) -> Self {
        let (operation, Parts { attribute, magnitude, options }) = match written {
            Written::Add(parts) => (Operation::Add, parts),
            Written::Percent(parts) => (Operation::Percent, parts),
            Written::Multiply(parts) => (Operation::Multiply, parts),
            Written::DivideAdditive(parts) => (Operation::DivideAdditive, parts),
            Written::AddFinal(parts) => (Operation::AddFinal, parts),
            Written::Override(parts) => (Operation::Override, parts),
        };
        Self { operation, attribute, magnitude, options }
    }
}

impl Modifier {
    /// The modifier's share at this many stacks, or `None` while its condition fails.
    #[inline(always)]
    pub fn evaluate(&self, env: &Env<'_>, stacks: u32) -> Result<Option<Term>, FormulaError> {
        if !env.allows(self.options.when.as_deref())? {
            return Ok(None);
        }
        let (single, count) = (env.number(&self.magnitude)?, f64::from(stacks));
        let magnitude = match self.operation {
            _ if stacks == 1 => single,
            Operation::Add | Operation::Percent | Operation::AddFinal => finite(single * count)?,
            Operation::DivideAdditive => finite(1.0 + (single - 1.0) * count)?,
            Operation::Multiply => finite(libm::pow(single, count))?,
            Operation::Override => single,
        };
        let Options { channel, priority, strongest_of, .. } = self.options;
        Ok(Some(Term { operation: self.operation, magnitude, channel, priority, strongest_of }))
    }
}

/// An evaluated modifier.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Term {
    pub operation: Operation,
    pub magnitude: f64,
    pub channel: i16,
    pub priority: i16,
    pub strongest_of: Option<Key>,
}

impl Term {
    /// How far it is from doing nothing.
    fn size(&self) -> f64 {
        match self.operation {
            Operation::Add | Operation::AddFinal | Operation::Override => self.magnitude.abs(),
            Operation::Percent => self.magnitude.abs() / 100.0,
            Operation::Multiply | Operation::DivideAdditive => (self.magnitude - 1.0).abs(),
        }
    }
}

/// Whether each term counts: of those that share a `strongest_of` name, only the largest does.
pub(super) fn counted<'a>(
    terms: impl Iterator<Item = &'a Term> + Clone,
) -> impl Iterator<Item = (&'a Term, bool)> {
    let mut strongest = SmallVec::<[(Key, usize, f64); 4]>::new();
    for (index, term) in terms.clone().enumerate() {
        let Some(name) = term.strongest_of else { continue };
        match strongest.iter_mut().find(|it| it.0 == name) {
            Some(best) if term.size() >= best.2 => *best = (name, index, term.size()),
            Some(_) => {}
            None => strongest.push((name, index, term.size())),
        }
    }
    terms.enumerate().map(move |(index, term)| {
        (term, term.strongest_of.is_none() || strongest.iter().any(|it| it.1 == index))
    })
}

/// Runs a value through terms that are sorted by channel, and then oldest first.
#[inline]
pub(crate) fn fold<'a>(
    input: f64,
    terms: impl Iterator<Item = &'a Term> + Clone,
) -> Result<f64, FormulaError> {
    if terms.clone().any(|term| term.strongest_of.is_some()) {
        return fold_strongest(input, terms);
    }
    fold_all(input, terms)
}

#[inline(never)]
fn fold_strongest<'a>(
    input: f64,
    terms: impl Iterator<Item = &'a Term> + Clone,
) -> Result<f64, FormulaError> {
    fold_all(input, counted(terms).filter_map(|(term, counts)| counts.then_some(term)))
}

#[inline]
fn fold_all<'a>(
    mut value: f64,
    mut terms: impl Iterator<Item = &'a Term>,
) -> Result<f64, FormulaError> {
    let mut next = terms.next();
    while let Some(&Term { channel, .. }) = next {
        let (mut add, mut percent, mut divide, mut multiply, mut last) = (0.0, 0.0, 1.0, 1.0, 0.0);
        let mut overriding: Option<&Term> = None;
        while let Some(term) = next.filter(|term| term.channel == channel) {
            match term.operation {
                Operation::Add => add += term.magnitude,
                Operation::Percent => percent += term.magnitude,
                Operation::DivideAdditive => divide += term.magnitude - 1.0,
                Operation::Multiply => multiply *= term.magnitude,
                Operation::AddFinal => last += term.magnitude,
                Operation::Override if overriding.is_some_and(|it| it.priority > term.priority) => {
                }
                Operation::Override => overriding = Some(term),
            }
            next = terms.next();
        }
        value = match overriding {
            Some(term) => term.magnitude,
            None => (value + add) * (1.0 + percent / 100.0).max(0.0) / divide * multiply + last,
        };
    }
    finite(value)
}
