//! The last pass: mistakes that only show in a whole definition, or between definitions.

mod ability;
mod effect;
mod steps;

use super::compile::Definition;
use crate::actor::Kit;
use crate::formula::Uses;
use crate::library::Kind;
use crate::read::FactKind;
use crate::text::{Diagnostic, Node};
use crate::{AbilityId, AbilitySetId, ArchetypeId, AttributeId, EffectId, Key, Library, MontageId};

/// Lets a class or a step report mistakes in its config, once all content is known.
pub struct Check<'a> {
    library: &'a Library,
    definition: &'a Definition,
    /// What paths start from: the class, the step or the definition.
    node: &'a Node,
    found: &'a mut Vec<Diagnostic>,
}

impl<'a> Check<'a> {
    /// The content. An id in a config that had a mistake finds nothing in it.
    pub fn library(&self) -> &'a Library {
        self.library
    }

    /// Reports an error at a field, such as `["death", "montage"]`, or as near to it as was written.
    pub fn error(&mut self, path: &[&str], message: impl Into<String>) {
        self.found.push(Diagnostic::error(&self.node.nearest(path).span, message));
    }

    /// Reports a warning in the same way.
    pub fn warning(&mut self, path: &[&str], message: impl Into<String>) {
        self.found.push(Diagnostic::warning(&self.node.nearest(path).span, message));
    }

    /// Reports each parameter that `effect` needs beyond those `given`.
    pub fn applies(&mut self, path: &[&str], effect: EffectId, given: &[Key]) {
        let (library, place) = (self.library, &self.node.nearest(path).span);
        let needed = library.effect(effect).map(|it| it.params.as_slice()).unwrap_or_default();
        for &key in needed.iter().filter(|key| !given.contains(key)) {
            let (effect, key) = (library.name(effect), library.name(key));
            let error = Diagnostic::error(
                place,
                format!("`{effect}` needs the parameter `{key}`, which is missing"),
            );
            let slip = crate::text::closest(key, given.iter().map(|&it| library.name(it)));
            self.found.push(match slip {
                Some(slip) => error.with_help(format!("`{slip}` is given; did you mean `{key}`?")),
                None => error
                    .with_help(format!("an `Apply` step gives it as `with: {{ \"{key}\": .. }}`")),
            });
        }
    }

    /// Reports a notify that a montage does not have.
    pub fn has_notify(&mut self, path: &[&str], montage: MontageId, notify: Key) {
        let library = self.library;
        if let Some(rules) = library.montage(montage).filter(|it| it.notify(notify).is_none()) {
            let message = format!(
                "the montage `{}` has no notify `{}`",
                library.name(montage),
                library.name(notify)
            );
            let known = rules.notifies.iter().map(|(key, _)| library.name(*key));
            self.found.push(
                Diagnostic::error(&self.node.nearest(path).span, message)
                    .suggesting(library.name(notify), known),
            );
        }
    }

    fn within<'b>(&'b mut self, node: &'b Node) -> Check<'b> {
        Check { library: self.library, definition: self.definition, node, found: self.found }
    }

    /// Each item of a list field beside its compiled form.
    fn each<T>(&mut self, field: &str, compiled: &[T], mut check: impl FnMut(&mut Check<'_>, &T)) {
        let written = self.node.field(field).map(Node::items).unwrap_or_default();
        written.iter().zip(compiled).for_each(|(node, item)| check(&mut self.within(node), item));
    }

    fn only_attributes(&mut self, part: Option<&Node>, what: &str) {
        for fact in self.definition.facts_in(part) {
            if matches!(fact.kind, FactKind::Uses(uses) if uses.contains(Uses::MORE_THAN_ATTRIBUTES))
            {
                let message =
                    format!("{what} can only read the actor's own attributes, as in `self.Power`");
                self.found.push(Diagnostic::error(&fact.span, message));
            }
        }
    }

    fn attribute(&mut self, id: AttributeId) {
        let attribute = &self.library.attributes[id];
        self.only_attributes(Some(self.node), "an attribute's formula");
        let [min, max] = [&attribute.min, &attribute.max]
            .map(|bound| bound.as_ref().and_then(|it| it.as_constant()));
        if min.zip(max).is_some_and(|(min, max)| min > max) {
            self.error(&["min"], "`min` is greater than `max`");
        }
        if attribute.derived.is_some() && (attribute.meta || self.node.field("base").is_some()) {
            self.error(&["derived"], "a derived attribute cannot have a `base` or be `meta`");
        }
    }

    fn kit(&mut self, kit: &Kit) {
        self.each("effects", &kit.effects, |check, &effect| check.applies(&[], effect, &[]));
    }

    fn montage(&mut self, id: MontageId) {
        let montage = &self.library.montages[id];
        let written = self.node.field("notifies").and_then(Node::pairs).unwrap_or_default();
        for ((_, at), (_, node)) in montage.notifies.iter().zip(written) {
            if *at > montage.length && self.definition.sound {
                self.within(node).error(
                    &[],
                    format!("this notify comes after the montage's end, at {}", montage.length),
                );
            }
        }
    }

    /// `value` and `original` mean something only in an interceptor.
    fn intercepted_values(&mut self) {
        let interceptors = self.node.field("intercepts");
        for fact in &self.definition.facts {
            let inside = interceptors.is_some_and(|part| part.span.contains(&fact.span));
            if !inside
                && matches!(fact.kind, FactKind::Uses(uses) if uses.contains(Uses::INTERCEPTED))
            {
                let message =
                    format!("`{}` has a meaning only inside `intercepts`", fact.span.text());
                self.found.push(Diagnostic::error(&fact.span, message));
            }
        }
    }
}

pub(super) fn check(library: &Library, definitions: &[Definition], found: &mut Vec<Diagnostic>) {
    for definition in definitions {
        let mut check = Check { library, definition, node: &definition.body, found };
        let id = definition.id;
        match definition.kind {
            Some(Kind::Attribute) => check.attribute(AttributeId(id)),
            Some(Kind::Effect) => check.effect(&library.effects[EffectId(id)]),
            Some(Kind::Ability) => check.ability(&library.abilities[AbilityId(id)]),
            Some(Kind::AbilitySet) => check.kit(&library.ability_sets[AbilitySetId(id)]),
            Some(Kind::Montage) => check.montage(MontageId(id)),
            Some(Kind::Archetype) => {
                check.kit(&library.archetypes[ArchetypeId(id)].kit);
                check.only_attributes(definition.body.field("attributes"), "a starting value");
            }
            _ => {}
        }
        check.intercepted_values();
        check.steps();
    }
}
