//! "Why is this value 42?"

use super::Operation;
use super::modifier::counted;
use crate::narrate::number;
use crate::{ActorId, ActorRef, AttributeId, EffectHandle, EffectId, Narrate, Narrator};

/// Everything behind an attribute's current value.
#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    /// The attribute.
    pub attribute: AttributeId,
    /// The value before modifiers. For a derived attribute, its formula's.
    pub base: f64,
    /// The lasting modifiers, by channel and then oldest first.
    pub modifiers: Vec<Contribution>,
    /// The lower bound.
    pub min: Option<f64>,
    /// The upper bound.
    pub max: Option<f64>,
    /// The result.
    pub current: f64,
}

/// One lasting modifier on an attribute.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contribution {
    /// The effect that it belongs to.
    pub effect: EffectId,
    /// The running instance of that effect.
    pub handle: EffectHandle,
    /// Who applied it.
    pub source: Option<ActorId>,
    /// What it does.
    pub operation: Operation,
    /// Its magnitude, with stacks counted in.
    pub magnitude: f64,
    /// Its channel.
    pub channel: i16,
    /// False when a stronger one of its `strongest_of` name, or an override, leaves it no say.
    pub counts: bool,
}

impl ActorRef<'_> {
    /// The base, modifiers and bounds behind an attribute, or `None` when the actor does not have it.
    pub fn explain(self, attribute: AttributeId) -> Option<Explanation> {
        let slot = self.actor.attributes.get(attribute)?;
        let live = self.actor.attributes.modifiers_of(attribute);
        let judged: Vec<_> = counted(live.clone().map(|it| &it.term)).collect();
        let overrides = judged
            .iter()
            .enumerate()
            .filter(|(_, (term, counts))| *counts && term.operation == Operation::Override);
        let decisive =
            overrides.map(|(index, (term, _))| (term.channel, term.priority, index)).max();
        let contribution = |(index, (modifier, &(term, counts))): (
            usize,
            (&super::LiveModifier, &(&super::Term, bool)),
        )| {
            let effect = self.actor.effects.get(modifier.effect)?;
            Some(Contribution {
                effect: effect.effect,
                handle: EffectHandle { actor: self.id, serial: effect.serial },
                source: effect.source,
                operation: term.operation,
                magnitude: term.magnitude,
                channel: term.channel,
                counts: counts
                    && decisive.is_none_or(|(channel, _, winner)| {
                        term.channel > channel || index == winner
                    }),
            })
        };
        let min = self
            .bounds(&self.view.library.attributes[attribute])
            .ok()
            .map(|bounds| bounds.min)
            .filter(|min| min.is_finite());
        let modifiers = live.zip(&judged).enumerate().filter_map(contribution).collect();
        Some(Explanation {
            attribute,
            base: slot.base,
            modifiers,
            min,
            max: slot.max.get(),
            current: slot.current,
        })
    }
}

impl Narrate for Contribution {
    fn narrate(&self, names: &Narrator<'_>) -> String {
        let channel =
            if self.channel == 0 { String::new() } else { format!(" in channel {}", self.channel) };
        let idle = if self.counts { "" } else { " (does not count)" };
        let (effect, source) = (names.of(self.effect), names.phrase(" by ", self.source));
        format!(
            "{:?} {}{channel} from {effect}{source}{idle}",
            self.operation,
            number(self.magnitude)
        )
    }
}

impl Narrate for Explanation {
    fn narrate(&self, names: &Narrator<'_>) -> String {
        let mut parts = vec![format!("base {}", number(self.base))];
        parts.extend(self.modifiers.iter().map(|it| it.narrate(names)));
        parts.extend(self.min.map(|min| format!("at least {}", number(min))));
        parts.extend(self.max.map(|max| format!("at most {}", number(max))));
        format!("{} is {}: {}", names.of(self.attribute), number(self.current), parts.join(", "))
    }
}
