use gas_tags::Tag;

use super::Check;
use crate::ability::{AbilityDef, ActivationPolicy, Body, Trigger};
use crate::library::Kind;
use crate::text::{Diagnostic, Node};

impl Check<'_> {
    pub(super) fn ability(&mut self, ability: &AbilityDef) {
        if let Some((field, why)) = self.obstacle(ability) {
            self.error(&[field], format!("this ability can never start: {why}"));
        }
        if ability.activation == ActivationPolicy::WhileHeld
            && ability.cooldown.is_none()
            && self.definition.sound
            && self.never_waits(ability)
        {
            self.warning(
                &["activation"],
                "with no cooldown and no wait, this fires once for each press",
            );
        }
        let several = ability
            .charges
            .as_ref()
            .is_some_and(|it| it.as_constant().is_none_or(|count| count > 1.0));
        if several
            && ability.cooldown.is_none()
            && ability.cooldown_tag.is_none()
            && self.definition.sound
        {
            self.warning(&["charges"], "`charges` does nothing without `cooldown`");
        }
        let written = self.node.field("cost").and_then(Node::pairs).unwrap_or_default();
        for ((resource, amount), (key, value)) in ability.cost.iter().zip(written) {
            if amount.as_constant().is_some_and(|amount| amount < 0.0) {
                self.within(value).error(&[], "a cost cannot be negative");
            }
            self.resource(ability, *resource, key);
        }
        if let (Body::Class(class), Some(node)) = (&ability.class, self.node.field("class")) {
            class.check(&mut self.within(node));
        }
    }

    fn never_waits(&self, ability: &AbilityDef) -> bool {
        matches!(ability.class, Body::Script(steps) if !steps.may_wait(self.library))
    }

    fn resource(&mut self, ability: &AbilityDef, resource: crate::Key, written: &Node) {
        let library = self.library;
        let name = library.name(resource);
        match ability.resource(library, resource) {
            Some(crate::Resource::Attribute(attribute)) => {
                let rules = &library.attributes[attribute];
                if rules.derived.is_some() || rules.meta {
                    self.within(written)
                        .error(&[], format!("`{name}` is derived or meta, so it cannot be spent"));
                }
            }
            None if self.definition.sound => {
                let vars = ability.vars.iter().map(|(key, _)| library.name(*key));
                let error = Diagnostic::unknown("attribute or variable", name, &written.span);
                let known = library.names.table(Kind::Attribute).iter().chain(vars);
                self.suggest(error, name.trim_start_matches("var."), known);
            }
            _ => {}
        }
    }

    /// The field that keeps an ability from ever starting, and how.
    fn obstacle(&self, ability: &AbilityDef) -> Option<(&'static str, String)> {
        let blocked = |tag: Tag| {
            tag != Tag::UNDECLARED && ability.blocked_by.iter().any(|blocker| tag.matches(blocker))
        };
        let never = |condition: &Option<crate::Condition>| {
            condition.as_ref().and_then(|it| it.as_constant()) == Some(0.0)
        };
        let only_blocked_triggers = self.definition.sound && ability.input.is_none()
            && ability.activation == ActivationPolicy::OnPress
            && !ability.triggers.is_empty()
            && ability.triggers.iter().all(|it| matches!(*it, Trigger::TagGained(tag) | Trigger::TagPresent(tag) if blocked(tag)));
        Some(if let Some(tag) = ability.requires.iter().find(|&tag| blocked(tag)) {
            ("requires", format!("it requires `{}`, which also blocks it", self.library.name(tag)))
        } else if only_blocked_triggers {
            ("triggers", "the tag that triggers it also blocks it".into())
        } else if never(&ability.activate_if) {
            ("activate_if", "its condition is always false".into())
        } else if never(&ability.target_if) {
            ("target_if", "its condition is always false".into())
        } else if ability
            .cancel_when
            .as_ref()
            .and_then(|it| it.as_constant())
            .is_some_and(|it| it != 0.0)
        {
            ("cancel_when", "it is always cancelled".into())
        } else if ability
            .charges
            .as_ref()
            .and_then(|it| it.as_constant())
            .is_some_and(|it| it < 1.0)
        {
            ("charges", "it has no charges".into())
        } else {
            return None;
        })
    }
}
