//! What an effect comes to when none of its numbers depends on anything. That is worked out on load.

use super::application::Lasting;
use super::execute::Acting;
use super::{EffectDef, Lasts};
use crate::attribute::{Term, Write};
use crate::formula::Uses;
use crate::world::Editor;
use crate::{AttributeId, Duration};

/// Empty where it has to be worked out each time.
#[derive(Debug, Default)]
pub(crate) struct Known {
    /// What an execution adds to which attribute, when that is all that it writes.
    sum: Option<(AttributeId, f64)>,
    /// What a first application writes, if nothing intercepts its duration.
    pub(super) lasting: Option<Lasting>,
    /// Whether nothing but its modifiers, duration and period has to be worked out to apply it.
    pub(super) is_unconditional: bool,
}

impl EffectDef {
    pub(super) fn work_out(&self) -> Known {
        let sum = match &self.modifiers[..] {
            [only] => only
                .constant()
                .filter(Term::is_harmless)
                .map(|term| (only.attribute, term.magnitude)),
            _ => None,
        };
        let rolls = self.uses.contains(Uses::RANDOM) || self.chance.is_some();
        let is_unconditional = !rolls
            && self.apply_if.is_none()
            && self.remove_when.is_none()
            && self.active_while.is_none()
            && self.snapshots.is_empty()
            && self.vars.is_empty()
            && self.on_apply.is_empty();
        let sum = sum.filter(|_| !rolls && self.on_tick.is_empty());
        Known { sum, lasting: self.known_lasting(), is_unconditional }
    }

    fn known_lasting(&self) -> Option<Lasting> {
        let duration = match &self.duration {
            Lasts::Instant => return None,
            Lasts::For(seconds) => Some(Duration::from_secs(seconds.as_constant()?).coarse()),
            Lasts::Infinite => None,
        };
        let period = match &self.period {
            Some(seconds) => Some(Duration::period(seconds.as_constant()?)),
            None => None,
        };
        let terms = self.lasting_modifiers().iter().map(|it| it.constant().map(Some));
        let lasting = Lasting {
            duration,
            period,
            terms: terms.collect::<Option<_>>()?,
            ..Lasting::default()
        };
        (duration != Some(Duration::ZERO)).then_some(lasting)
    }
}

pub(super) struct Sum {
    write: Write,
    amount: f64,
}

impl Editor<'_> {
    /// What an execution writes, if that is known and takes nothing but the holder.
    #[inline(always)]
    pub(super) fn known_sum(&self, acting: Acting<'_>) -> Option<Sum> {
        let Acting { def, source, stacks, .. } = acting;
        let (attribute, amount) = def.known.sum?;
        // An editor cannot see the source, so any source may intercept.
        let intercepted = self.library.attributes[attribute].intercepted
            && (self.effects.guarding > 0 || source.is_some());
        if intercepted || !self.stage.batch.is_idle() {
            return None;
        }
        let amount = if stacks == 1 { amount } else { amount * f64::from(def.weight(stacks)) };
        Some(Sum { write: self.prepare(attribute, |from| from + amount)?, amount })
    }

    #[inline(always)]
    pub(super) fn add_sum(&mut self, acting: Acting<'_>, Sum { write, amount }: Sum) {
        let from = self.attributes.slots[write.at].base;
        self.store(write, acting.source);
        if !acting.def.cues.is_empty() {
            self.execute_cues(acting, (from + amount + 0.0) - from);
        }
    }
}
