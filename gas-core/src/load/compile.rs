//! The second pass: each definition becomes its typed form.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use gas_tags::{Tag, TagRegistry};
use serde::de::DeserializeOwned;

use super::catalog::{Catalog, Origin, Written};
use super::digest::Digest;
use super::formulas;
use super::inherit::{Heir, inherit, sole_field};
use crate::ability::{AbilityDef, Body, Relationship};
use crate::formula::Expr;
use crate::library::{BlockId, Kind, NameTable, Shared};
use crate::read::{FactKind, Facts, Session, Workbench, blank};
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
    pub origin: Origin,
    /// Whether all of it was read. It may still have mistakes, such as unknown names.
    pub sound: bool,
    pub facts: Facts,
    pub steps: Vec<(Node, BlockId, usize, bool)>,
    pub captures: Vec<(Key, Expr)>,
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
    digest: Digest,
    /// Whether some definition has no compiled form, not even a blank one.
    has_holes: bool,
}

pub(super) fn compile(
    catalog: Catalog,
    registry: Arc<Registry>,
    found: &mut Vec<Diagnostic>,
) -> Option<(Library, Vec<Definition>)> {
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
        digest: Digest::default(),
        has_holes: false,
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
    relate(&mut abilities, &relationships, &catalog.names.tags);
    let sections = registry
        .sections
        .iter()
        .filter_map(|it| Some((it.type_id, compiler.section(it.name, it.read)?)))
        .collect();

    let Compiler {
        mut session,
        definitions,
        block_names,
        fields,
        hashes,
        section_hashes,
        mut digest,
        has_holes,
        ..
    } = compiler;
    let Workbench { keys, blocks, .. } = session.workbench.take().unwrap_or_default().into_inner();
    let signatures = std::mem::take(&mut session.signatures).into_owned();
    found.extend(session.into_diagnostics());
    if has_holes {
        return None;
    }
    let mut names = catalog.names;
    *names.table_mut(Kind::Key) = keys;
    *names.table_mut(Kind::Block) = block_names;
    for (_, name) in names.tags.iter() {
        digest.text(&name.to_uppercase().to_lowercase());
    }
    // Equal fingerprints promise equal ids.
    for name in Kind::ALL.iter().flat_map(|&kind| names.table(kind).iter()) {
        digest.text(name);
    }
    let parts = hashes.values().flatten().chain(&section_hashes);
    let fingerprint = parts.fold(&mut digest, |digest, &part| digest.number(part)).finish();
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
        trigger_events: Vec::new(),
        intercepts_durations: false,
        intercepts_prices: false,
        sections,
        fields,
        hashes,
        fingerprint,
    };
    Some((library, definitions))
}

impl Compiler<'_> {
    fn plain<T: DeserializeOwned>(&mut self, kind: Kind) -> Vec<T> {
        self.each(kind, |session, body| read_named(session, body))
    }

    /// Compiles every definition of a kind. `read` may complete the body that it is given.
    fn each<T>(
        &mut self,
        kind: Kind,
        read: impl Fn(&Session<'_>, &mut Node) -> Option<T>,
    ) -> Vec<T> {
        let written = self.catalog.definitions.get(&kind).map(Vec::as_slice).unwrap_or_default();
        let mut compiled = Vec::with_capacity(written.len());
        for (id, heir) in inherit(&self.session, kind, written).into_iter().enumerate() {
            let (Heir { mut body, parent, cut_off }, Written { key, origin, .. }) =
                (heir, &written[id]);
            self.session.cut_off = cut_off;
            let gaps = self.session.gaps();
            let mut added = Vec::new();
            for field in self.session.registry.fields.iter().filter(|field| field.kind == kind) {
                let Some(node) = sole_field(&self.session, &body, field.name) else { continue };
                self.fields.extend(
                    (field.read)(&self.session, node).map(|value| ((field.type_id, id), value)),
                );
                added.push((field.name, node.clone()));
                body = body.without(field.name);
            }
            let without_defaults = body.clone();
            compiled.extend(read(&self.session, &mut body));
            parent.inspect(|&parent| {
                self.session.note(key.span.clone(), FactKind::Names(kind, parent))
            });
            let definition = Definition {
                kind: Some(kind),
                id: id as u32,
                origin: *origin,
                sound: !cut_off && self.session.gaps() == gaps,
                ..self.close(&[kind.noun(), key.as_str().unwrap_or_default()], key, body)
            };
            if kind == Kind::Ability {
                self.section_hashes
                    .push(self.digest.node(&definition.body, &definition.facts).finish());
            }
            // Neither a new name nor a new default of its class makes a definition count as changed.
            self.digest.node(&without_defaults, &definition.facts);
            for (name, node) in added {
                self.digest.text(name).node(&node, &definition.facts);
            }
            self.hashes.entry(kind).or_default().push(self.digest.finish());
            if kind == Kind::Formula {
                // Its key names its arguments.
                self.section_hashes.push(self.digest.node(key, &definition.facts).finish());
            }
            self.definitions.push(definition);
        }
        self.session.cut_off = false;
        self.has_holes |= compiled.len() < written.len();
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
        let gaps = self.session.gaps();
        let value = read(&self.session, &body);
        let sound = self.session.gaps() == gaps;
        let section = Definition { sound, ..self.close(&[name], &body, body.clone()) };
        let (digest, facts) = (&mut self.digest, &section.facts);
        let mut parts: Vec<u64> = match body.pairs() {
            Some(pairs) => pairs
                .iter()
                .map(|(key, it)| digest.node(key, facts).node(it, facts).finish())
                .collect(),
            None => vec![digest.node(&body, facts).finish()],
        };
        parts.sort_unstable();
        self.section_hashes.extend(parts);
        self.definitions.push(section);
        value
    }

    fn join<'n>(&self, parts: impl Iterator<Item = &'n Node>) -> Option<Node> {
        let parts: Vec<&Node> = parts.collect();
        let first = *parts.first()?;
        let shape = |part: &Node| (part.entries().is_some(), part.is_struct());
        let alike = |part: &&&Node| shape(part) == shape(first);
        for odd in parts.iter().filter(|part| !alike(part)) {
            let error = odd.expected(&first.describe());
            self.session.report(error.with_related(&first.span, "as in this part of the section"));
        }
        let only = parts.len() == 1;
        let parts = parts.iter().filter(alike);
        let value = match &first.value {
            _ if only => return Some(first.clone()),
            Value::Map(_) => {
                Value::Map(parts.flat_map(|it| it.entries().unwrap_or_default()).cloned().collect())
            }
            _ if first.is_struct() => {
                return Some(
                    first.with_fields(None, parts.flat_map(|it| it.fields()).cloned().collect()),
                );
            }
            _ => Value::List(parts.flat_map(|it| it.items()).cloned().collect()),
        };
        Some(Node { span: first.span.clone(), value })
    }

    /// Takes what the session has gathered since the last definition.
    fn close(&mut self, label: &[&str], key: &Node, body: Node) -> Definition {
        let (key, facts) = (key.clone(), Facts::new(self.session.take_facts()));
        let (mut steps, mut captures) = Default::default();
        if let Some(workbench) = &self.session.workbench {
            let workbench = &mut *workbench.borrow_mut();
            // The hash in the name keeps a saved script from going on in a list that has changed.
            for step in &workbench.steps {
                self.digest.number(step.2 as u64).node(&step.0, &facts);
            }
            let version = self.digest.finish();
            for ordinal in 0..workbench.blocks.len() as u32 - self.block_names.len() {
                let nameless = format!("#{ordinal} {version:x}");
                let id = self.block_names.intern(&format!("{} {nameless}", label.join(" ")));
                self.block_names.alias(&nameless, id);
            }
            steps = std::mem::take(&mut workbench.steps);
            captures = std::mem::take(&mut workbench.captures);
        }
        Definition {
            kind: None,
            id: 0,
            key,
            body,
            origin: Origin::Own,
            sound: true,
            facts,
            steps,
            captures,
        }
    }
}

/// Definitions name their fields, as `extends` and the later checks go by those names.
fn read_named<T: DeserializeOwned>(session: &Session<'_>, body: &Node) -> Option<T> {
    if body.positional().is_empty() {
        return session.read(body);
    }
    session.report_gap(Diagnostic::error(
        &body.span,
        "a definition names its fields, as in `(field: value)`",
    ));
    blank()
}

/// Gives each ability the rows of `tag_relationships` that match its tags.
fn relate(abilities: &mut [AbilityDef], table: &[(Tag, Relationship)], tags: &TagRegistry) {
    let mut rows: BTreeMap<Tag, Vec<&Relationship>> = BTreeMap::new();
    table.iter().for_each(|(tag, row)| rows.entry(*tag).or_default().push(row));
    for ability in abilities.iter_mut().filter(|_| !rows.is_empty()) {
        let matched: Vec<Tag> = ability.tags.iter().flat_map(|tag| tags.lineage(tag)).collect();
        matched
            .iter()
            .filter_map(|tag| rows.get(tag))
            .flatten()
            .for_each(|row| ability.relate(row));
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
    let mut ability: AbilityDef = read_named(session, &body.without("class"))?;
    let Some(written) = sole_field(session, body, "class") else { return Some(ability) };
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
                None => written.expected("a class"),
            };
            let error = error.with_help(format!("the classes are `{}`", known.join("`, `")));
            session.report_gap(error.suggesting(written.name().unwrap_or_default(), known));
        }
    }
    Some(ability)
}
