//! The last pass: mistakes that only show in a whole definition, or between definitions.

mod ability;
mod effect;
mod steps;

use std::collections::HashSet;

use super::compile::Definition;
use crate::actor::Kit;
use crate::formula::Uses;
use crate::library::Kind;
use crate::read::{Fact, FactKind};
use crate::text::{Diagnostic, Node, Severity, Span, Suggester, closest};
use crate::{
    AbilityId, AbilitySetId, ArchetypeId, AttributeId, EffectId, Formula, Key, Library, MontageId,
    limits,
};

/// Lets a class or a step report mistakes in its config, once all content is known.
pub struct Check<'a> {
    library: &'a Library,
    whole: &'a Whole,
    definition: &'a Definition,
    /// What paths start from: the class, the step or the definition.
    node: &'a Node,
    found: &'a mut Vec<Diagnostic>,
}

/// What checks need to know of all the content, worked out once.
struct Whole {
    /// Whether it was read without a mistake.
    flawless: bool,
    /// The notifies of all montages, sorted.
    notifies: Vec<Key>,
    /// Whether all of each montage was read.
    sound_montages: Vec<bool>,
    suggester: Suggester,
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
            let slip = closest(key, given.iter().map(|&it| library.name(it)));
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
        if let Some(rules) = library.montage(montage).filter(|it| it.notify(notify).is_none())
            && self.whole.sound_montages[usize::from(montage)]
        {
            let message = format!(
                "the montage `{}` has no notify `{}`",
                library.name(montage),
                library.name(notify)
            );
            let known = rules.notifies.iter().map(|(key, _)| library.name(*key));
            let error = Diagnostic::error(&self.node.nearest(path).span, message);
            self.suggest(error, library.name(notify), known);
        }
    }

    fn suggest<'n>(
        &mut self,
        error: Diagnostic,
        written: &str,
        known: impl Iterator<Item = &'n str>,
    ) {
        self.found.push(self.whole.suggester.advise(error, written, known));
    }

    fn within<'b>(&'b mut self, node: &'b Node) -> Check<'b> {
        Check {
            library: self.library,
            whole: self.whole,
            definition: self.definition,
            node,
            found: self.found,
        }
    }

    /// Each item of a list field beside its compiled form.
    fn each<T>(&mut self, field: &str, compiled: &[T], mut check: impl FnMut(&mut Check<'_>, &T)) {
        let written = self.node.field(field).map(Node::items).unwrap_or_default();
        written.iter().zip(compiled).for_each(|(node, item)| check(&mut self.within(node), item));
    }

    fn only_attributes(&mut self, part: Option<&Node>, what: &str) {
        let beyond = |fact: &&Fact| matches!(fact.kind, FactKind::Uses(uses) if uses.contains(Uses::MORE_THAN_ATTRIBUTES));
        if let Some(fact) = self.definition.facts.within(part).iter().find(beyond) {
            let message =
                format!("{what} can only read the actor's own attributes, as in `self.Power`");
            self.found.push(Diagnostic::error(&fact.span, message));
        }
    }

    /// Reports a constant that is not as it must be.
    fn range(
        &mut self,
        place: &Node,
        value: Option<&Formula>,
        must_be: &str,
        allowed: fn(f64) -> bool,
    ) {
        if let Some(value) = value.and_then(Formula::as_constant).filter(|&it| !allowed(it)) {
            let message = format!("{value} is out of range: this must be {must_be}");
            self.found.push(Diagnostic::error(&place.span, message));
        }
    }

    fn attribute(&mut self, id: AttributeId) {
        let attribute = &self.library.attributes[id];
        let parts = self.node.fields().iter().map(|(_, value)| value);
        for part in parts.chain(Some(self.node).filter(|it| !it.is_struct())) {
            self.only_attributes(Some(part), "an attribute's formula");
        }
        let [min, max] = [&attribute.min, &attribute.max]
            .map(|bound| bound.as_ref().and_then(|it| it.as_constant()));
        if !self.definition.sound {
            return;
        }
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
        for fact in self.definition.facts.iter() {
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

pub(super) fn check(
    library: &Library,
    definitions: &[Definition],
    flawless: bool,
    all: &mut Vec<Diagnostic>,
) {
    let montages = definitions.iter().filter(|it| it.kind == Some(Kind::Montage));
    let notifies = library.montages.0.iter().flat_map(|it| it.notifies.iter().map(|it| it.0));
    let notifies = super::link::sorted(notifies);
    let whole = Whole {
        flawless,
        notifies,
        sound_montages: montages.map(|it| it.sound).collect(),
        suggester: Suggester::default(),
    };
    let (mut found, mut seen, mut errors) = (Vec::new(), HashSet::new(), 0);
    for definition in definitions {
        let (whole, node) = (&whole, &definition.body);
        let mut check = Check { library, whole, definition, node, found: &mut found };
        let id = definition.id;
        match definition.kind {
            Some(Kind::Attribute) => check.attribute(AttributeId(id)),
            Some(Kind::Effect) => check.effect(&library.effects[EffectId(id)]),
            Some(Kind::Ability) => check.ability(&library.abilities[AbilityId(id)]),
            Some(Kind::AbilitySet) => check.kit(&library.ability_sets[AbilitySetId(id)]),
            Some(Kind::Montage) => check.montage(MontageId(id)),
            Some(Kind::Archetype) => {
                check.kit(&library.archetypes[ArchetypeId(id)].kit);
                for (_, value) in node.field("attributes").and_then(Node::pairs).unwrap_or_default()
                {
                    check.only_attributes(Some(value), "a starting value");
                }
            }
            _ => {}
        }
        check.intercepted_values();
        check.steps();
        for mistake in found.drain(..) {
            let place = mistake.span();
            let inherited =
                definition.kind.is_some() && place.is_some_and(|it| !node.span.contains(it));
            if seen.insert((place.map(Span::identity), mistake.message().to_owned(), inherited)) {
                errors += usize::from(mistake.severity() == Severity::Error && !inherited);
                all.push(match inherited && !mistake.has_related() {
                    true => mistake.with_related(&definition.key.span, "inherited by this"),
                    false => mistake,
                });
            }
        }
        if errors > limits::DIAGNOSTICS {
            break;
        }
    }
}
