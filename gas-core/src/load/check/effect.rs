use super::Check;
use crate::attribute::{Modifier, Operation};
use crate::effect::{EffectDef, Lasts};
use crate::formula::Subject;
use crate::read::FactKind;
use crate::text::Diagnostic;
use crate::{AttributeId, Duration};

/// The fields that mean nothing unless an effect lasts.
const LASTING: [&str; 14] = [
    "period",
    "stacking",
    "grants_tags",
    "grants_abilities",
    "active_while",
    "immune_to",
    "intercepts",
    "vars",
    "clock",
    "on_tick",
    "on_expire",
    "on_remove",
    "on_overflow",
    "execute_on_apply",
];

/// Fields, each with the one that it needs.
const NEEDS: [(&str, &str); 4] = [
    ("on_tick", "period"),
    ("execute_on_apply", "period"),
    ("on_overflow", "stacking"),
    ("after_inhibition", "period"),
];

impl Check<'_> {
    pub(super) fn effect(&mut self, effect: &EffectDef) {
        let node = self.node;
        let is_set = |field: &str| {
            node.field(field).is_some_and(|it| {
                !it.items().is_empty() && !matches!(it.name(), Some("None" | "false"))
            })
        };
        let instant = matches!(effect.duration, Lasts::Instant);
        if self.definition.sound && !instant {
            for (field, needed) in
                NEEDS.into_iter().filter(|&(field, needed)| is_set(field) && !is_set(needed))
            {
                self.warning(&[field], format!("`{field}` does nothing without `{needed}`"));
            }
        } else if self.definition.sound {
            for field in LASTING.into_iter().filter(|field| is_set(field)) {
                let error = Diagnostic::error(
                    &node.nearest(&[field]).span,
                    format!("an instant effect cannot have `{field}`"),
                );
                self.found.push(error.with_help("give it a `duration`, in seconds or `Infinite`"));
            }
        }
        let period = effect.period.as_ref().and_then(|it| it.as_constant());
        if period.is_some_and(|period| Duration::from_secs(period) < Duration::MILLISECOND) {
            self.error(&["period"], "a period must be at least 0.001");
        }
        // Stacking can keep an effect going past its duration.
        if let (Lasts::For(duration), Some(period), None) =
            (&effect.duration, period, &effect.stacking)
            && duration.as_constant().is_some_and(|duration| duration < period)
            && !effect.execute_on_apply
        {
            self.warning(
                &["period"],
                "the effect ends before its first tick, unless it is extended",
            );
        }
        let limit = effect.stacking.as_ref().and_then(|it| it.limit.as_ref()?.as_constant());
        if limit.is_some_and(|limit| limit < 1.0) {
            self.error(
                &["stacking", "limit"],
                "a stack limit must be at least 1; leave it out for none",
            );
        }
        self.each("modifiers", &effect.modifiers, |check, modifier| {
            check.modifier(modifier, effect.has_lasting_modifiers())
        });
    }

    fn modifier(&mut self, modifier: &Modifier, lasting: bool) {
        let library = self.library;
        let Some(attribute) = library.attributes.get(modifier.attribute) else { return };
        let name = library.name(modifier.attribute);
        let place = &self.node.argument("attribute", 0).unwrap_or(self.node).span;
        let base_only = attribute.meta
            || attribute
                .hooks
                .iter()
                .any(|&hook| library.registry.attribute_hooks[hook].base_only());
        if modifier.operation == Operation::DivideAdditive {
            let written = self.node.argument("magnitude", 1).unwrap_or(self.node);
            self.range(written, Some(&modifier.magnitude), "above 0", |it| it > 0.0);
        }
        if !lasting {
            if attribute.derived.is_some() && self.definition.sound {
                let message =
                    format!("`{name}` is derived, so only a lasting modifier can change it");
                self.found.push(Diagnostic::error(place, message));
            }
            return;
        } else if base_only && self.definition.sound {
            let help = "make the effect instant or give it a `period`; for a timed shield, intercept `Damage`";
            self.found.push(
                Diagnostic::error(place, format!("`{name}` cannot take a lasting modifier"))
                    .with_help(help),
            );
        }
        for fact in self.definition.facts.within(Some(self.node)) {
            self.found.extend(fact.unwatchable("a lasting modifier"));
            if let FactKind::Attribute {
                who: Subject::Owner | Subject::Target,
                attribute: read,
                current: true,
            } = fact.kind
                && self.follows(read, modifier.attribute)
            {
                let message =
                    format!("this modifier changes `{name}` and reads it back, in a cycle");
                self.found.push(
                    Diagnostic::error(&fact.span, message)
                        .with_help("read `base(..)` or `snapshot(..)`, or use `Percent`"),
                );
            }
        }
    }

    /// Whether `reader` is `changed`, or is worked out from it.
    fn follows(&self, reader: AttributeId, changed: AttributeId) -> bool {
        let attributes = &self.library.attributes;
        let Some(rank) = attributes.get(reader).map(|it| it.rank) else { return false };
        let mut seen = std::collections::BTreeSet::from([changed]);
        let mut open = vec![changed];
        while let Some(attribute) = open.pop() {
            let next = attributes[attribute]
                .dependents
                .iter()
                .take_while(|&&it| attributes[it].rank <= rank);
            open.extend(next.filter(|&&it| seen.insert(it)));
        }
        seen.contains(&reader)
    }
}
