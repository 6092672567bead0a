//! Warnings about definitions that nothing uses.

use std::collections::HashSet;

use super::compile::Definition;
use crate::Library;
use crate::library::Kind;
use crate::read::FactKind;
use crate::text::Diagnostic;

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
    mentions: &[crate::Node],
    found: &mut Vec<Diagnostic>,
) {
    let mut used = HashSet::new();
    for definition in definitions {
        for fact in &definition.facts {
            match fact.kind {
                FactKind::Names(kind, id)
                    if (Some(kind), id) != (definition.kind, definition.id) =>
                {
                    used.insert((kind, id))
                }
                _ => false,
            };
        }
    }
    let mut mentioned = HashSet::new();
    for text in mentions.iter().flat_map(crate::Node::strings) {
        mentioned.extend(text.split(|c| !crate::formula::is_word(c)).chain([text]));
    }
    for definition in definitions.iter().filter(|it| !it.built_in) {
        let Some(kind) = definition.kind.filter(|kind| LINTED.contains(kind)) else { continue };
        let name = library.names.table(kind).name(definition.id).unwrap_or_default();
        if !used.contains(&(kind, definition.id)) && !mentioned.contains(name) {
            found.push(Diagnostic::warning(
                &definition.key.span,
                format!("the {} `{name}` is unused", kind.noun()),
            ));
        }
    }
}
