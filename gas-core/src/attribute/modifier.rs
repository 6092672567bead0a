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
        self.term(env.number(&self.magnitude)?, stacks).map(Some)
    }

    /// Its share at one stack, when that depends on nothing.
    pub fn constant(&self) -> Option<Term> {
        self.term(self.magnitude.as_constant().filter(|_| self.options.when.is_none())?, 1).ok()
    }

    #[inline(always)]
    fn term(&self, single: f64, stacks: u32) -> Result<Term, FormulaError> {
        let count = f64::from(stacks);
        let magnitude = match self.operation {
            _ if stacks == 1 => single,
            Operation::Add | Operation::Percent | Operation::AddFinal => finite(single * count)?,
            Operation::DivideAdditive => finite(1.0 + (single - 1.0) * count)?,
            Operation::Multiply => finite(libm::pow(single, count))?,
            Operation::Override => single,
        };
        let Options { channel, priority, strongest_of, .. } = self.options;
        Ok(Term { operation: self.operation, magnitude, channel, priority, strongest_of })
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
    /// Whether it is a sum of ordinary size, which cannot overflow. Those are by far the commonest.
    #[inline]
    pub fn is_harmless(&self) -> bool {
        self.operation == Operation::Add && self.magnitude.abs() < 1e100
    }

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

/// Runs a value through terms that are sorted by channel, and then oldest first. The result may not be finite.
#[inline(always)]
pub(crate) fn fold<'a>(input: f64, terms: impl Iterator<Item = &'a Term> + Clone) -> f64 {
    // Plain sums are by far the commonest, and need no channel's divisions.
    let mut sum = 0.0;
    for term in terms.clone() {
        if term.operation != Operation::Add || term.channel != 0 || term.strongest_of.is_some() {
            return fold_channels(input, terms);
        }
        sum += term.magnitude;
    }
    input + sum + 0.0
}

#[inline(never)]
fn fold_channels<'a>(input: f64, terms: impl Iterator<Item = &'a Term> + Clone) -> f64 {
    let mut channel = Channel::new(input, 0);
    for term in terms.clone() {
        if term.strongest_of.is_some() {
            return fold_strongest(input, terms);
        }
        channel.take(term);
    }
    channel.output()
}

#[inline(never)]
fn fold_strongest<'a>(input: f64, terms: impl Iterator<Item = &'a Term> + Clone) -> f64 {
    let mut channel = Channel::new(input, 0);
    counted(terms).filter(|it| it.1).for_each(|(term, _)| channel.take(term));
    channel.output()
}

/// The terms of one channel so far. With none, its output is its input.
struct Channel {
    number: i16,
    input: f64,
    add: f64,
    percent: f64,
    divide: f64,
    multiply: f64,
    last: f64,
    /// A priority and a value.
    overriding: Option<(i16, f64)>,
}

impl Channel {
    #[inline(always)]
    fn new(input: f64, number: i16) -> Self {
        let (add, percent, divide, multiply, last) = (0.0, 0.0, 1.0, 1.0, 0.0);
        Self { number, input, add, percent, divide, multiply, last, overriding: None }
    }

    /// A term of another channel starts that one.
    #[inline(always)]
    fn take(&mut self, &Term { operation, magnitude, channel, priority, .. }: &Term) {
        if channel != self.number {
            *self = Self::new(self.output(), channel);
        }
        match operation {
            Operation::Add => self.add += magnitude,
            Operation::Percent => self.percent += magnitude,
            Operation::DivideAdditive => self.divide += magnitude - 1.0,
            Operation::Multiply => self.multiply *= magnitude,
            Operation::AddFinal => self.last += magnitude,
            Operation::Override if self.overriding.is_some_and(|it| it.0 > priority) => {}
            Operation::Override => self.overriding = Some((priority, magnitude)),
        }
    }

    #[inline(always)]
    fn output(&self) -> f64 {
        let Self { input, add, percent, divide, multiply, last, .. } = *self;
        match self.overriding {
            Some((_, value)) => value,
            None => (input + add) * (1.0 + percent / 100.0).max(0.0) / divide * multiply + last,
        }
    }
}
