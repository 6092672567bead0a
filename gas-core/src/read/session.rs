use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use gas_tags::Tag;
use serde::de::DeserializeOwned;

use super::deserializer::{Failure, NodeDeserializer};
use super::{Cast, Fact, FactKind, blank};
use crate::formula::{Compiled, Expr, Uses};
use crate::library::{BlockId, FormulaId, Kind, NameTable, Names};
use crate::script::Step;
use crate::text::{Diagnostic, Node, Place, Span, Suggester};
use crate::{ActorId, Key, Library, Registry, View, limits};

/// Stands in for the id of a name that is not known. No table is this long.
pub(crate) const UNKNOWN: u32 = u32::MAX;

/// How often one value is read again to find its next mistake.
const ATTEMPTS: usize = 64;

/// What a caller needs to know of a named formula.
#[derive(Clone, Debug, Default)]
pub(crate) struct Signature {
    pub arity: usize,
    pub depth: u32,
    pub size: u32,
    pub facts: Vec<FactKind>,
    /// Its value, when it depends on nothing.
    pub constant: Option<f64>,
}

/// The tables that grow while a library is being compiled.
#[derive(Default)]
pub(crate) struct Workbench {
    pub keys: NameTable,
    pub blocks: Vec<Vec<Step>>,
    /// Each step of the definition at hand: as written, where it went, and whether all of it was read.
    pub steps: Vec<(Node, BlockId, usize, bool)>,
    /// What the definition at hand reads inside `snapshot(..)`.
    pub captures: Vec<(Key, Expr)>,
}

/// The state of one reading: what names mean, and what has been found so far.
pub(crate) struct Session<'a> {
    pub names: &'a Names,
    pub registry: &'a Registry,
    pub cast: Option<&'a Cast>,
    pub world: Option<View<'a>>,
    pub other_names: &'a [&'a str],
    /// Present only while a library is being compiled.
    pub workbench: Option<RefCell<Workbench>>,
    pub signatures: std::borrow::Cow<'a, [Signature]>,
    /// Present when unknown names are to be listed here, not refused.
    pub missing: Option<&'a RefCell<Vec<(&'static str, String)>>>,
    /// Present for values that a world wrote, which are taken as they are.
    pub restoring: Option<super::Relocation>,
    /// Whether the definition at hand lacks its parent, which may have the fields that it misses.
    pub cut_off: bool,
    facts: RefCell<Vec<Fact>>,
    diagnostics: RefCell<Vec<Diagnostic>>,
    /// A mistake in an inherited field is met once for each heir, and kept once.
    reported: RefCell<HashSet<(Option<Place>, String)>>,
    /// Values that could not be read. They count as blank from then on.
    spoiled: RefCell<HashSet<Place>>,
    faults: Cell<usize>,
    gaps: Cell<usize>,
    suggester: Suggester,
}

impl<'a> Session<'a> {
    pub fn new(names: &'a Names, registry: &'a Registry) -> Self {
        Self {
            names,
            registry,
            cast: None,
            world: None,
            other_names: &[],
            workbench: None,
            signatures: Default::default(),
            missing: None,
            restoring: None,
            cut_off: false,
            facts: RefCell::default(),
            diagnostics: RefCell::default(),
            reported: RefCell::default(),
            spoiled: RefCell::default(),
            faults: Cell::default(),
            gaps: Cell::default(),
            suggester: Suggester::default(),
        }
    }

    pub fn over(library: &'a Library) -> Self {
        Self {
            signatures: (&library.signatures).into(),
            ..Self::new(&library.names, &library.registry)
        }
    }

    /// Reads a value, reporting every mistake in it. What is wrong is filled in with blanks.
    ///
    /// Serde stops at the first failure, so the value at fault is blanked and the reading repeated.
    pub fn read<T: DeserializeOwned>(&self, node: &Node) -> Option<T> {
        self.read_from(NodeDeserializer::new(self, node))
    }

    /// The value, or every mistake in it.
    pub fn finish<T: DeserializeOwned>(self, node: &Node) -> Result<T, crate::Diagnostics> {
        let value = self.read(node);
        let found = self.into_diagnostics();
        value.filter(|_| found.is_empty()).ok_or_else(|| found.into_iter().collect())
    }

    /// Reads the arguments of `Name(..)`, whose name has chosen the type.
    pub fn read_arguments<T: DeserializeOwned>(&self, node: &Node) -> Option<T> {
        self.read_from(NodeDeserializer { past_name: true, ..NodeDeserializer::new(self, node) })
    }

    fn read_from<T: DeserializeOwned>(&self, from: NodeDeserializer<'_>) -> Option<T> {
        let first_fact = self.fact_count();
        for _ in 0..ATTEMPTS {
            self.facts.borrow_mut().truncate(first_fact);
            let Failure { place, diagnostic, omission } = match T::deserialize(from) {
                Ok(value) => return Some(value),
                Err(failure) => failure.at(from.node),
            };
            if !place.is_some_and(|place| self.spoiled.borrow_mut().insert(place.identity())) {
                break;
            }
            if omission && self.cut_off {
                self.note_gap();
            } else {
                self.report_gap(diagnostic);
            }
            if self.is_full() {
                break;
            }
        }
        blank()
    }

    pub(super) fn is_spoiled(&self, node: &Node) -> bool {
        let spoiled = self.spoiled.borrow();
        let found = !spoiled.is_empty() && spoiled.contains(&node.span.identity());
        self.faults.update(|faults| faults + usize::from(found));
        self.gaps.update(|gaps| gaps + usize::from(found));
        found
    }

    /// How many mistakes have been met, counting repeats.
    pub fn faults(&self) -> usize {
        self.faults.get()
    }

    /// How many of those left something unread. Checks of a whole would misjudge what has a gap.
    pub fn gaps(&self) -> usize {
        self.gaps.get()
    }

    fn is_full(&self) -> bool {
        self.diagnostics.borrow().len() > limits::DIAGNOSTICS
    }

    pub fn report(&self, diagnostic: Diagnostic) {
        self.report_with(diagnostic, |it| it);
    }

    /// Reports a mistake that leaves something unread.
    pub fn report_gap(&self, diagnostic: Diagnostic) {
        self.note_gap();
        self.report(diagnostic);
    }

    pub fn note_gap(&self) {
        self.gaps.update(|gaps| gaps + 1);
    }

    /// Reports a mistake, and works out the advice on it only if it is new.
    fn report_with(&self, diagnostic: Diagnostic, advise: impl FnOnce(Diagnostic) -> Diagnostic) {
        self.faults.update(|faults| faults + 1);
        let key = (diagnostic.span().map(Span::identity), diagnostic.message().to_owned());
        if !self.is_full() && self.reported.borrow_mut().insert(key) {
            let diagnostic = advise(diagnostic);
            self.diagnostics.borrow_mut().push(diagnostic);
        }
    }

    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        self.diagnostics.into_inner()
    }

    pub fn note(&self, span: Span, kind: FactKind) {
        if self.workbench.is_some() {
            self.facts.borrow_mut().push(Fact { span, kind });
        }
    }

    pub fn fact_count(&self) -> usize {
        self.facts.borrow().len()
    }

    pub fn take_facts(&self) -> Vec<Fact> {
        self.facts.take()
    }

    pub fn facts_since<T>(&self, first: usize, read: impl FnOnce(&[Fact]) -> T) -> T {
        read(&self.facts.borrow()[first..])
    }

    /// Forgets what was read since `first`: it is captured once, and never followed.
    pub fn freeze_facts(&self, first: usize) {
        let mut facts = self.facts.borrow_mut();
        let frozen = |fact: &mut Fact| match &mut fact.kind {
            FactKind::Uses(uses) => {
                *uses &= Uses::INTERCEPTED;
                uses.is_empty()
            }
            kind => matches!(kind, FactKind::Attribute { .. }),
        };
        facts.extract_if(first.., frozen).for_each(drop);
    }

    /// Gives a read inside `snapshot(..)` the key that its value is kept under.
    pub fn capture(&self, read: &Expr) -> Key {
        let Some(workbench) = &self.workbench else { return Key(UNKNOWN) };
        let workbench = &mut *workbench.borrow_mut();
        let key = Key(workbench.keys.intern(&format!("snapshot {}", workbench.captures.len())));
        workbench.captures.push((key, read.clone()));
        key
    }

    pub fn declares_var(&self, name: &str) -> bool {
        self.workbench
            .as_ref()
            .is_some_and(|workbench| workbench.borrow().keys.find(name).is_some())
    }

    /// The arity and the measures of a named formula. What it uses is noted at the call.
    pub fn named_formula(&self, id: FormulaId, call: &Span) -> (usize, Compiled) {
        let signature = &self.signatures[usize::from(id)];
        signature.facts.iter().for_each(|fact| self.note(call.clone(), fact.clone()));
        (
            signature.arity,
            Compiled {
                expr: signature.constant.map_or(Expr::UNREAD, Expr::Number),
                depth: signature.depth,
                size: signature.size,
            },
        )
    }

    pub fn resolve(&self, kind: Kind, name: &str, span: &Span) -> u32 {
        if let (Kind::Key, Some(workbench)) = (kind, &self.workbench) {
            return workbench.borrow_mut().keys.intern(name);
        }
        let table = self.names.table(kind);
        // A step list whose definition was only renamed is still known by its number and hash.
        let renamed = || table.find(name.get(name.rfind('#').filter(|_| kind == Kind::Block)?..)?);
        let found = table
            .find(name)
            .or_else(renamed)
            .inspect(|&id| self.note(span.clone(), FactKind::Names(kind, id)));
        found.unwrap_or_else(|| {
            let help = || match kind {
                Kind::Key => Some("no formula or step in the content uses this name".to_owned()),
                _ => self.other_kind(name).map(|it| format!("there is only the {it} `{name}`")),
            };
            self.unknown(kind.noun(), name, span, help, table.iter());
            UNKNOWN
        })
    }

    /// What else has this name.
    fn other_kind(&self, name: &str) -> Option<&'static str> {
        let kind = Kind::ALL
            .iter()
            .find(|&&kind| kind < Kind::Key && self.names.find(kind, name).is_some());
        kind.map(|kind| kind.noun()).or(self.names.tags.get(name).map(|_| "tag"))
    }

    pub fn tag(&self, name: &str, span: &Span) -> Tag {
        self.note(span.clone(), FactKind::Tag);
        let tags = &self.names.tags;
        tags.get(name).unwrap_or_else(|| {
            self.unknown(
                "tag",
                name,
                span,
                || Some("declare it under `tags`".to_owned()),
                tags.iter().map(|it| it.1),
            );
            Tag::UNDECLARED
        })
    }

    pub fn actor(&self, name: &str, span: &Span) -> ActorId {
        self.cast.and_then(|cast| cast.get(name).copied()).unwrap_or_else(|| {
            self.unknown(
                "actor",
                name,
                span,
                || None,
                self.cast.into_iter().flatten().map(|it| it.0.as_str()),
            );
            ActorId::default()
        })
    }

    /// Reports a name that means nothing. `help` is for when none of `known` is close.
    pub fn unknown<'n>(
        &self,
        noun: &'static str,
        name: &str,
        span: &Span,
        help: impl FnOnce() -> Option<String>,
        known: impl Iterator<Item = &'n str>,
    ) {
        if let Some(missing) = &self.missing {
            return missing.borrow_mut().push((noun, name.to_owned()));
        }
        self.report_with(Diagnostic::unknown(noun, name, span), |error| {
            self.suggester.advise(error.with_any_help(help()), name, known)
        });
    }
}
