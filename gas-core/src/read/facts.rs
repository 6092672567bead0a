//! What is noticed while reading, for checks that need the whole definition or library.

use std::ops::Deref;

use crate::formula::{Subject, Uses};
use crate::library::Kind;
use crate::text::{Diagnostic, Node, Span};
use crate::{AttributeId, Key};

#[derive(Clone, Debug)]
pub(crate) struct Fact {
    pub span: Span,
    pub kind: FactKind,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum FactKind {
    Uses(Uses),
    Attribute { who: Subject, attribute: AttributeId, current: bool },
    Param(Key),
    Var(Key),
    Names(Kind, u32),
    Tag,
}

impl Fact {
    /// The error for a use of chance or running time in something that must follow the world.
    pub fn unwatchable(&self, place: &str) -> Option<Diagnostic> {
        let FactKind::Uses(uses) = self.kind else { return None };
        let why = if uses.contains(Uses::RANDOM) { "is random" } else { "changes as time passes" };
        uses.intersects(Uses::RANDOM | Uses::TIME).then(|| {
            let message = format!("`{}` {why}, so {place} cannot use it", self.span.text());
            Diagnostic::error(&self.span, message)
                .with_help("wrap it in `snapshot(..)` to read it once")
        })
    }
}

/// A definition's facts, by place.
#[derive(Default)]
pub(crate) struct Facts(Vec<Fact>);

impl Facts {
    pub fn new(mut facts: Vec<Fact>) -> Self {
        facts.sort_by_key(|fact| fact.span.identity());
        Self(facts)
    }

    /// The facts from inside one part, if it was written.
    pub fn within(&self, part: Option<&Node>) -> &[Fact] {
        let Some((source, start, end)) = part.map(|it| it.span.identity()) else { return &[] };
        let before = |at| self.0.partition_point(|fact| fact.span.identity() < (source, at, 0));
        &self.0[before(start)..before(end)]
    }
}

impl Deref for Facts {
    type Target = [Fact];

    fn deref(&self) -> &[Fact] {
        &self.0
    }
}
