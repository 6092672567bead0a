//! Instant effects and ticks: modifiers that change the base.

use gas_tags::TagSet;
use smallvec::SmallVec;

use super::{EffectDef, FollowUps, Intercepted, Passing};
use crate::attribute::{Term, fold};
use crate::formula::{Bindings, Env, finite};
use crate::{ActorRef, AttributeId, Context, Cue, FormulaError, Origin};

/// The changes that one execution will make. Working them out first makes it whole or nothing.
#[derive(Default)]
pub(super) struct Execution {
    changes: SmallVec<[Change; 2]>,
    /// The effect's tags, with those that interceptors added.
    tags: TagSet,
    follow_ups: FollowUps,
}

struct Change {
    attribute: AttributeId,
    from: f64,
    to: f64,
}

impl Execution {
    #[inline(always)]
    pub fn plan(
        &mut self,
        def: &EffectDef,
        env: &Env<'_>,
        target: ActorRef<'_>,
        stacks: u32,
    ) -> Result<(), FormulaError> {
        if !env.tags.is_empty() {
            self.tags = env.tags.clone();
        }
        for (attribute, group) in &def.groups {
            let Some(from) = target.base(*attribute) else { continue };
            let mut terms = SmallVec::<[Term; 4]>::new();
            for &index in group {
                if let Some(term) = def.modifiers[index].evaluate(env, stacks)? {
                    terms.push(term);
                }
            }
            let mut to = fold(from, terms.iter())?;
            if !terms.is_empty() {
                let passing = Passing {
                    what: Intercepted::Attribute(*attribute),
                    from: env.bindings.source,
                    to: target.id,
                };
                let amount = env.view.intercept(
                    passing,
                    finite(to - from)?,
                    &mut self.tags,
                    &mut self.follow_ups,
                )?;
                if amount != to - from {
                    to = finite(from + amount)?;
                }
            }
            self.changes.push(Change { attribute: *attribute, from, to });
        }
        Ok(())
    }

    /// Whether the target has none of the attributes.
    pub fn misses(&self) -> bool {
        self.changes.is_empty()
    }

    pub fn magnitude(&self) -> f64 {
        self.changes.first().map_or(0.0, |change| change.to - change.from)
    }
}

impl Context<'_> {
    #[inline(always)]
    pub(super) fn execute(&mut self, def: &EffectDef, execution: &Execution, bindings: &Bindings) {
        let (actor, origin) =
            (bindings.owner, Origin { instigator: bindings.source, tags: &execution.tags });
        for (index, &Change { attribute, from, to }) in execution.changes.iter().enumerate() {
            // An earlier change may have moved this base through a hook or a bound.
            let now = if index == 0 {
                from
            } else {
                self.actor(actor).ok().and_then(|it| it.base(attribute)).unwrap_or(from)
            };
            self.write_base(
                actor,
                attribute,
                if now == from { to } else { now + (to - from) },
                origin,
            );
        }
        def.cues.iter().for_each(|&tag| self.play_cue(tag, bindings, execution.magnitude()));
        self.follow_up(&execution.follow_ups, &execution.tags);
    }

    #[inline(never)]
    fn play_cue(&mut self, tag: gas_tags::Tag, bindings: &Bindings, magnitude: f64) {
        if let Some(cue) = self.effect_cue(tag, bindings, magnitude) {
            self.execute_cue(bindings.owner, cue);
        }
    }

    pub(super) fn effect_cue(
        &self,
        tag: gas_tags::Tag,
        bindings: &Bindings,
        magnitude: f64,
    ) -> Option<Cue> {
        let Bindings { owner, source: instigator, level, stacks, .. } = *bindings;
        Some(Cue { magnitude, level, stacks, instigator, ..Cue::on(self.actor(owner).ok()?, tag) })
    }
}
