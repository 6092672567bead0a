//! Warnings about definitions that nothing uses.

use std::collections::HashSet;

use super::catalog::Origin;
use super::compile::Definition;
use crate::Library;
use crate::formula::is_word;
use crate::library::Kind;
use crate::read::FactKind;
use crate::text::{Diagnostic, Node};

/// Archetypes are where a game starts from, so they never count as unused.
const LINTED: [Kind; 7] = [
    Kind::AttributeSet,
    Kind::Effect,
    Kind::Ability,
    Kind::AbilitySet,
    Kind::Montage,
    Kind::Curve,
    Kind::Formula,
];

pub(super) fn lint(
    library: &Library,
    definitions: &[Definition],
    mentions: &[Node],
    found: &mut Vec<Diagnostic>,
) {
    let mut used = HashSet::new();
    for definition in definitions {
        used.extend(definition.facts.iter().filter_map(|fact| match fact.kind {
            FactKind::Names(kind, id) if (Some(kind), id) != (definition.kind, definition.id) => {
                Some((kind, id))
            }
            _ => None,
        }));
    }
    let mut mentioned = HashSet::new();
    for text in mentions.iter().flat_map(Node::strings) {
        // Formulas hold names as words, with or without dots, or in single quotes.
        mentioned.extend(text.split(|c| !is_word(c)).chain(text.split('\'')).chain([text]));
        mentioned.extend(text.split(|c| !is_word(c) && c != '.'));
    }
    for (name, kind) in mentioned.into_iter().flat_map(|name| LINTED.map(|kind| (name, kind))) {
        used.extend(library.names.find(kind, name).map(|id| (kind, id)));
    }
    // Modules use their built-in definitions from code, and so whatever replaces those.
    for definition in definitions.iter().filter(|it| it.origin == Origin::Own) {
        let Some(kind) = definition.kind.filter(|kind| LINTED.contains(kind)) else { continue };
        if !used.contains(&(kind, definition.id)) {
            let name = library.names.table(kind).name(definition.id).unwrap_or_default();
            let message = format!("the {} `{name}` is unused", kind.noun());
            found.push(Diagnostic::warning(&definition.key.span, message));
        }
    }
}
