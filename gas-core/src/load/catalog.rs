//! The first pass: what each file defines, and the names that follow from it.

use std::collections::{BTreeMap, HashMap};

use gas_tags::TagRegistry;

use crate::library::{Kind, Names};
use crate::text::{Diagnostic, Node, Value};
use crate::{Registry, limits};

/// The sections that map names to definitions.
pub(super) const DEFINING: [(&str, Kind); 8] = [
    ("attribute_sets", Kind::AttributeSet),
    ("effects", Kind::Effect),
    ("abilities", Kind::Ability),
    ("ability_sets", Kind::AbilitySet),
    ("archetypes", Kind::Archetype),
    ("montages", Kind::Montage),
    ("curves", Kind::Curve),
    ("formulas", Kind::Formula),
];
const LISTING: [&str; 4] = ["tags", "redirects", "hostile", "tag_relationships"];

/// A definition as written.
#[derive(Clone, Debug)]
pub(super) struct Written {
    pub key: Node,
    pub body: Node,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    BuiltIn,
    /// A game's own, in place of a built-in one.
    Replacement,
    Own,
}

#[derive(Default)]
pub(super) struct Catalog {
    pub names: Names,
    /// By kind, in the order of their ids.
    pub definitions: BTreeMap<Kind, Vec<Written>>,
    /// Each file's part of the other sections, and whether it is built in.
    pub sections: BTreeMap<String, Vec<(Node, bool)>>,
    /// Whether a mistake may have hidden definitions.
    pub incomplete: bool,
}

impl Catalog {
    pub fn section(&self, name: &str) -> impl Iterator<Item = &(Node, bool)> {
        self.sections.get(name).into_iter().flatten()
    }
}

struct Gatherer<'a> {
    defined: BTreeMap<Kind, BTreeMap<&'a str, Written>>,
    sections: BTreeMap<String, Vec<(Node, bool)>>,
    found: &'a mut Vec<Diagnostic>,
    incomplete: bool,
}

pub(super) fn gather(
    registry: &Registry,
    built_in: &[Node],
    files: &[Node],
    found: &mut Vec<Diagnostic>,
) -> Option<Catalog> {
    let known: Vec<&str> = DEFINING
        .iter()
        .map(|it| it.0)
        .chain(LISTING)
        .chain(registry.sections.iter().map(|it| it.name))
        .collect();
    let mut gatherer =
        Gatherer { defined: BTreeMap::new(), sections: BTreeMap::new(), found, incomplete: false };
    built_in.iter().for_each(|file| gatherer.file(file, true, &known));
    files.iter().for_each(|file| gatherer.file(file, false, &known));

    let Gatherer { defined, sections, incomplete, .. } = gatherer;
    let mut catalog = Catalog { sections, incomplete, ..Catalog::default() };
    let tags = catalog.section("tags").map(|(list, _)| list.items().len());
    if defined.values().map(BTreeMap::len).chain(tags).sum::<usize>() > limits::DEFINITIONS {
        let message =
            format!("the content has more than the limit of {} definitions", limits::DEFINITIONS);
        found.push(Diagnostic::unplaced(message));
        return None;
    }
    for (kind, definitions) in defined {
        for name in definitions.keys() {
            catalog.names.table_mut(kind).intern(name);
        }
        catalog.definitions.insert(kind, definitions.into_values().collect());
    }
    for entry in &registry.types {
        catalog.names.table_mut(Kind::Type).intern(&entry.name);
    }
    catalog.names.tags = declare_tags(&mut catalog, found);
    redirect(&mut catalog, found);
    Some(catalog)
}

impl<'a> Gatherer<'a> {
    /// Reports a mistake that hides whatever is defined under it.
    fn skip(&mut self, error: Diagnostic) {
        self.incomplete = true;
        self.found.push(error);
    }

    fn file(&mut self, file: &'a Node, built_in: bool, known: &[&str]) {
        if !file.is_struct() || (file.name().is_some() && file.fields().is_empty()) {
            return self.skip(file.expected("sections in brackets, as in `(effects: { .. })`"));
        }
        if let (Some(steps), None) = (file.field("steps"), known.iter().find(|&&it| it == "steps"))
        {
            let help = "keep content in `content/` and scenarios in `scenarios/`";
            return self.found.push(
                Diagnostic::error(&steps.span, "this is a scenario, not content").with_help(help),
            );
        }
        let mut seen = HashMap::new();
        for (name, section) in file.fields() {
            let text = name.as_str();
            if let Some(first) = seen.insert(text, name) {
                self.found.push(Diagnostic::duplicate(
                    &format!("the section `{text}`"),
                    &name.0,
                    &first.0,
                ));
            }
            if let Some((_, kind)) = DEFINING.into_iter().find(|it| it.0 == text) {
                self.definitions(kind, section, built_in);
            } else if known.contains(&text) {
                self.sections.entry(text.to_owned()).or_default().push((section.clone(), built_in));
            } else {
                let error = Diagnostic::error(&name.0, format!("unknown section `{text}`"))
                    .with_help(format!("the sections are `{}`", known.join("`, `")));
                self.skip(error.suggesting(text, known.iter().copied()));
            }
        }
    }

    fn definitions(&mut self, kind: Kind, section: &'a Node, built_in: bool) {
        let Some(entries) = section.entries() else {
            return self.skip(section.expected("`{ \"Name\": .., .. }`"));
        };
        for (key, body) in entries {
            let name = key.as_str().map(|name| match kind {
                Kind::Formula => name.split('(').next().unwrap_or(name).trim(),
                _ => name,
            });
            let Some(name) = name.filter(|name| !name.trim().is_empty()) else {
                self.skip(key.expected(&format!("the {}'s name in quotes", kind.noun())));
                continue;
            };
            let of_kind = self.defined.entry(kind).or_default();
            let origin = match of_kind.get(name) {
                Some(first) if (first.origin == Origin::BuiltIn) == built_in => {
                    let what = format!("the {} `{name}`", kind.noun());
                    self.found.push(Diagnostic::duplicate(&what, &key.span, &first.key.span));
                    continue;
                }
                Some(_) => Origin::Replacement,
                None if built_in => Origin::BuiltIn,
                None => Origin::Own,
            };
            of_kind.insert(name, Written { key: key.clone(), body: body.clone(), origin });
            // The attributes of a replaced built-in set keep their names, for the module's own content.
            if kind == Kind::AttributeSet {
                self.definitions(Kind::Attribute, body, built_in);
            }
        }
    }
}

fn declare_tags(catalog: &mut Catalog, found: &mut Vec<Diagnostic>) -> TagRegistry {
    let mut builder = TagRegistry::builder();
    let mut unread = false;
    for tag in catalog.section("tags").flat_map(|(list, _)| list.items()) {
        match tag.as_str().map(|name| builder.declare(name)) {
            Some(Ok(())) => {}
            Some(Err(error)) => found.push(Diagnostic::error(&tag.span, error.to_string())),
            None => {
                unread = true;
                found.push(tag.expected("a tag in quotes"));
            }
        }
    }
    catalog.incomplete |= unread;
    builder.build()
}

/// An old name stands for whatever its new name is: a tag, a definition, or both.
fn redirect(catalog: &mut Catalog, found: &mut Vec<Diagnostic>) {
    let Catalog { names, sections, .. } = catalog;
    let mut written: Vec<([&Node; 2], &str, &str)> = Vec::new();
    let mut seen = HashMap::new();
    for (section, _) in sections.get("redirects").into_iter().flatten() {
        let pairs = section.pairs().unwrap_or_else(|| vec![(section, section)]);
        for (old, new) in pairs {
            match (&old.value, old.as_str().zip(new.as_str())) {
                (Value::Text(_), Some((from, to))) if !std::ptr::eq(old, new) => {
                    match seen.insert(from, old) {
                        Some(first) => found.push(Diagnostic::duplicate(
                            &format!("the redirect of `{from}`"),
                            &old.span,
                            &first.span,
                        )),
                        None => written.push(([old, new], from, to)),
                    }
                }
                _ => found.push(old.expected("`{ \"Old\": \"New\" }`")),
            }
        }
    }
    let pairs: Vec<_> = written.iter().map(|&(_, old, new)| (old, new)).collect();
    let mut faults: BTreeMap<_, _> = names.tags.redirect(&pairs).into_iter().collect();

    let mut leading_to: HashMap<&str, Vec<usize>> = HashMap::new();
    pairs
        .iter()
        .enumerate()
        .for_each(|(index, (_, new))| leading_to.entry(new).or_default().push(index));
    for kind in DEFINING.map(|it| it.1).into_iter().chain([Kind::Attribute]) {
        let table = names.table_mut(kind);
        let mut ready: Vec<usize> =
            (0..pairs.len()).filter(|&index| table.find(pairs[index].1).is_some()).collect();
        while let Some(index) = ready.pop() {
            let (old, new) = pairs[index];
            if let (None, Some(id)) = (table.find(old), table.find(new)) {
                table.alias(old, id);
                faults.remove(&index);
                ready.extend(leading_to.get(old).into_iter().flatten());
            } else if let Some(fault) = faults.get_mut(&index) {
                *fault = gas_tags::TagError::StillInUse;
            }
        }
    }
    found.extend(faults.into_iter().map(|(index, fault)| {
        let ([key, value], old, new) = written[index];
        match fault {
            gas_tags::TagError::StillInUse => Diagnostic::error(
                &key.span,
                format!("`{old}` is still in use, so it cannot be redirected"),
            ),
            _ => Diagnostic::error(
                &value.span,
                format!("the redirect to `{new}` does not lead to any tag or definition"),
            ),
        }
    }));
}
