//! The second pass: each definition becomes its typed form.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use gas_tags::Tag;
use serde::de::DeserializeOwned;
use twox_hash::XxHash3_64;

use super::catalog::{Catalog, Written};
use super::{formulas, inherit::inherit};
use crate::ability::{AbilityDef, Body, Relationship};
use crate::formula::Expr;
use crate::library::{BlockId, Kind, NameTable, Shared};
use crate::read::{Fact, FactKind, Session, Workbench, blank};
use crate::script::Steps;
use crate::text::{Diagnostic, Node, Value};
use crate::{AttributeId, Entries, Key, Library, Registry};

/// What was learnt about a definition or a section while compiling it.
pub(super) struct Definition {
    /// `None` for a section.
    pub kind: Option<Kind>,
    pub id: u32,
    pub key: Node,
    /// With what it inherits, and its class's defaults.
    pub body: Node,
    pub built_in: bool,
    /// Whether it was read without a mistake.
    pub sound: bool,
    pub facts: Vec<Fact>,
    pub steps: Vec<(Node, BlockId, usize, bool)>,
    pub captures: Vec<(Key, Expr)>,
}

impl Definition {
    /// The facts from inside one part.
    pub fn facts_in<'a>(&'a self, part: Option<&'a Node>) -> impl Iterator<Item = &'a Fact> {
        self.facts
            .iter()
            .filter(move |fact| part.is_some_and(|part| part.span.contains(&fact.span)))
    }
}

struct Compiler<'a> {
    session: Session<'a>,
    catalog: &'a Catalog,
    definitions: Vec<Definition>,
    block_names: NameTable,
    fields: BTreeMap<(std::any::TypeId, usize), Shared>,
    hashes: BTreeMap<Kind, Vec<u64>>,
    /// Hashes of the sections that are not definitions.
    section_hashes: Vec<u64>,
}

pub(super) fn compile(
    catalog: Catalog,
    registry: Arc<Registry>,
    found: &mut Vec<Diagnostic>,
) -> (Library, Vec<Definition>) {
    let other_names: Vec<&str> =
        ["extends", "class"].into_iter().chain(registry.fields.iter().map(|it| it.name)).collect();
    let mut session = Session::new(&catalog.names, &registry);
    session.workbench = Some(RefCell::default());
    session.other_names = &other_names;
    let no_formulas = Vec::new();
    let formulas = formulas::compile(
        &mut session,
        catalog.definitions.get(&Kind::Formula).unwrap_or(&no_formulas),
    );
    let mut compiler = Compiler {
        session,
        catalog: &catalog,
        definitions: Vec::new(),
        block_names: NameTable::default(),
        fields: BTreeMap::new(),
        hashes: BTreeMap::new(),
        section_hashes: Vec::new(),
    };

    compiler.each(Kind::Formula, |_, _| Some(()));
    let attributes = compiler.plain(Kind::Attribute);
    let attribute_sets = compiler.each(Kind::AttributeSet, |session, body| {
        let names = body.entries().unwrap_or_default().iter().filter_map(|(key, _)| key.as_str());
        Some(
            names
                .filter_map(|name| session.names.find(Kind::Attribute, name))
                .map(AttributeId)
                .collect(),
        )
    });
    let curves =
        compiler.each(Kind::Curve, |session, body| Some(session.read(body).unwrap_or_default()));
    let montages = compiler.plain(Kind::Montage);
    let effects = compiler.plain(Kind::Effect);
    let defaults = class_defaults(&compiler.session);
    let mut abilities =
        compiler.each(Kind::Ability, |session, body| ability(session, body, &defaults));
    let ability_sets = compiler.plain(Kind::AbilitySet);
    let archetypes = compiler.plain(Kind::Archetype);

    let pairs: Vec<(Tag, Tag)> =
        compiler.section("hostile", |session, node| session.read(node)).unwrap_or_default();
    let mut hostile: Vec<_> = pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).collect();
    hostile.sort_unstable();
    let relationships: Entries<Tag, Relationship> = compiler
        .section("tag_relationships", |session, node| session.read(node))
        .unwrap_or_default();
    abilities.iter_mut().for_each(|ability| ability.relate(&relationships));
    let sections = registry
        .sections
        .iter()
        .filter_map(|it| Some((it.type_id, compiler.section(it.name, it.read)?)))
        .collect();

    let Compiler { mut session, definitions, block_names, fields, hashes, section_hashes, .. } =
        compiler;
    let Workbench { keys, blocks, .. } = session.workbench.take().unwrap_or_default().into_inner();
    let signatures = std::mem::take(&mut session.signatures).into_owned();
    found.extend(session.into_diagnostics());
    let mut names = catalog.names;
    *names.table_mut(Kind::Key) = keys;
    *names.table_mut(Kind::Block) = block_names;
    let tags = names.tags.iter().map(|(_, name)| hash(&name.to_lowercase()));
    let types = names.table(Kind::Type).iter().map(hash);
    let parts = hashes.values().flatten().chain(&section_hashes).copied().chain(tags).chain(types);
    let fingerprint = XxHash3_64::oneshot(&parts.flat_map(u64::to_le_bytes).collect::<Vec<_>>());
    let library = Library {
        names,
        registry,
        attributes: attributes.into(),
        attribute_sets: attribute_sets.into(),
        effects: effects.into(),
        abilities: abilities.into(),
        ability_sets: ability_sets.into(),
        archetypes: archetypes.into(),
        montages: montages.into(),
        curves: curves.into(),
        formulas: formulas.into(),
        signatures,
        blocks: blocks.into(),
        hostile,
        clocks: Vec::new(),
        trigger_tags: Vec::new(),
        sections,
        fields,
        hashes,
        fingerprint,
    };
    (library, definitions)
}

fn hash(text: &str) -> u64 {
    XxHash3_64::oneshot(text.as_bytes())
}

impl Compiler<'_> {
    fn plain<T: DeserializeOwned>(&mut self, kind: Kind) -> Vec<T> {
        self.each(kind, |session, body| session.read(body))
    }

    /// Compiles every definition of a kind. `read` may complete the body that it is given.
    fn each<T>(
        &mut self,
        kind: Kind,
        read: impl Fn(&Session<'_>, &mut Node) -> Option<T>,
    ) -> Vec<T> {
        let written = self.catalog.definitions.get(&kind).map(Vec::as_slice).unwrap_or_default();
        let mut compiled = Vec::with_capacity(written.len());
        for (id, (mut body, parent)) in
            inherit(&self.session, kind, written).into_iter().enumerate()
        {
            let Written { key, built_in, .. } = &written[id];
            let (name, faults) = (key.as_str().unwrap_or_default(), self.session.faults());
            let mut added = String::new();
            for field in self.session.registry.fields.iter().filter(|field| field.kind == kind) {
                let Some(node) = body.field(field.name) else { continue };
                self.fields.extend(
                    (field.read)(&self.session, node).map(|value| ((field.type_id, id), value)),
                );
                added += &format!("{}: {node}", field.name);
                body = body.without(field.name);
            }
            compiled.extend(read(&self.session, &mut body));
            parent.inspect(|&parent| {
                self.session.note(key.span.clone(), FactKind::Names(kind, parent))
            });
            // The name is hashed apart, so that a renamed definition still counts as unchanged.
            self.hashes.entry(kind).or_default().push(hash(&format!("{body}{added}")));
            self.section_hashes.push(hash(name));
            let sound = self.session.faults() == faults;
            self.close(
                &format!("{} {name}", kind.noun()),
                Definition {
                    kind: Some(kind),
                    id: id as u32,
                    built_in: *built_in,
                    sound,
                    ..Definition::of(key, body)
                },
            );
        }
        compiled
    }

    /// Reads all files' parts of a section as one, laid over the built-in part.
    fn section<T>(
        &mut self,
        name: &str,
        read: impl Fn(&Session<'_>, &Node) -> Option<T>,
    ) -> Option<T> {
        let part = |built_in| {
            self.catalog.section(name).filter(move |it| it.1 == built_in).map(|it| &it.0)
        };
        let body = match (self.join(part(true)), self.join(part(false))) {
            (Some(built_in), Some(own)) if own.is_struct() => own.over(&built_in),
            (built_in, own) => self.join(built_in.iter().chain(&own))?,
        };
        let value = read(&self.session, &body);
        let mut parts: Vec<u64> = match body.pairs() {
            Some(pairs) => {
                pairs.iter().map(|(key, value)| hash(&format!("{key}{value}"))).collect()
            }
            None => vec![hash(&body.to_string())],
        };
        parts.sort_unstable();
        self.section_hashes.extend(parts);
        self.close(name, Definition::of(&body, body.clone()));
        value
    }

    fn join<'n>(&self, parts: impl Iterator<Item = &'n Node>) -> Option<Node> {
        let parts: Vec<&Node> = parts.collect();
        let first = *parts.first()?;
        let alike = |part: &&&Node| {
            std::mem::discriminant(&part.value) == std::mem::discriminant(&first.value)
        };
        for odd in parts.iter().filter(|part| !alike(part)) {
            let message = format!("expected {}, found {}", first.describe(), odd.describe());
            self.session.report(
                Diagnostic::error(&odd.span, message)
                    .with_related(&first.span, "as in this part of the section"),
            );
        }
        let parts = parts.iter().filter(alike);
        let value = match &first.value {
            Value::List(_) => Value::List(parts.flat_map(|it| it.items()).cloned().collect()),
            Value::Map(_) => {
                Value::Map(parts.flat_map(|it| it.entries().unwrap_or_default()).cloned().collect())
            }
            _ if first.is_struct() => {
                return Some(
                    first.with_fields(None, parts.flat_map(|it| it.fields()).cloned().collect()),
                );
            }
            other => other.clone(),
        };
        Some(Node { span: first.span.clone(), value })
    }

    /// Files away what the session has gathered since the last definition.
    fn close(&mut self, label: &str, mut definition: Definition) {
        let Some(workbench) = &self.session.workbench else { return };
        let workbench = &mut *workbench.borrow_mut();
        for ordinal in 0..workbench.blocks.len() as u32 - self.block_names.len() {
            self.block_names.intern(&format!("{label} #{ordinal}"));
        }
        definition.facts = self.session.take_facts();
        definition.steps = std::mem::take(&mut workbench.steps);
        definition.captures = std::mem::take(&mut workbench.captures);
        self.definitions.push(definition);
    }
}

impl Definition {
    fn of(key: &Node, body: Node) -> Self {
        let (facts, steps, captures) = Default::default();
        Self {
            kind: None,
            id: 0,
            key: key.clone(),
            body,
            built_in: false,
            sound: true,
            facts,
            steps,
            captures,
        }
    }
}

fn class_defaults(session: &Session<'_>) -> Vec<Option<Node>> {
    let parse = |class: &crate::ability::ClassEntry| {
        class.defaults.parse().map_err(|error| session.report(error)).ok()
    };
    session.registry.classes.iter().map(parse).collect()
}

fn ability(
    session: &Session<'_>,
    body: &mut Node,
    defaults: &[Option<Node>],
) -> Option<AbilityDef> {
    let classes = &session.registry.classes;
    let name = body.field("class").and_then(Node::name);
    let class = classes.iter().position(|class| Some(class.name) == name);
    if let Some(defaults) = class.and_then(|class| defaults[class].as_ref()) {
        *body = body.over(defaults);
    }
    let mut ability: AbilityDef = session.read(&body.without("class")).or_else(blank)?;
    let Some(written) = body.field("class") else { return Some(ability) };
    if let Some((_, again)) =
        body.fields().iter().filter(|(name, _)| name.as_str() == "class").nth(1)
    {
        session.report(Diagnostic::duplicate("`class`", &again.span, &written.span));
    }
    match (class, written.name_token()) {
        (Some(class), _) => {
            ability.class =
                (classes[class].read)(session, written).map(Body::Class).unwrap_or_default()
        }
        (None, Some(name)) if name.as_str() == "Script" => {
            ability.class =
                Body::Script(session.read_arguments::<Steps>(written).unwrap_or_default());
        }
        (None, name) => {
            let known: Vec<&str> =
                ["Script"].into_iter().chain(classes.iter().map(|class| class.name)).collect();
            let error = match name {
                Some(name) => {
                    Diagnostic::error(&name.0, format!("unknown class `{}`", name.as_str()))
                }
                None => Diagnostic::error(
                    &written.span,
                    format!("expected a class, found {}", written.describe()),
                ),
            };
            let error = error.with_help(format!("the classes are `{}`", known.join("`, `")));
            session.report(error.suggesting(written.name().unwrap_or_default(), known));
        }
    }
    Some(ability)
}
