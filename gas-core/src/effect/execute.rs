//! Instant effects and ticks: modifiers that change the base.

use gas_tags::{Tag, TagSet};
use smallvec::SmallVec;

use super::{EffectDef, FollowUps, Intercepted, Passing};
use crate::attribute::{Term, fold};
use crate::formula::{Env, finite};
use crate::world::Editor;
use crate::{
    ActorId, ActorRef, AttributeId, Context, Cue, CuePhase, EventKind, EventKinds, FormulaError,
    Origin, Vec3,
};

/// The changes that one execution will make. Working them out first makes it whole or nothing.
#[derive(Default)]
pub(super) struct Plan {
    pub changes: SmallVec<[Change; 4]>,
    /// The effect's tags with those that interceptors added, and what those do next.
    intercepted: Option<(TagSet, FollowUps)>,
}

#[derive(Clone, Copy)]
pub(super) struct Change {
    attribute: AttributeId,
    from: f64,
    to: f64,
}

/// An effect as it acts on its holder.
#[derive(Clone, Copy)]
pub(super) struct Acting<'a> {
    pub def: &'a EffectDef,
    pub holder: ActorId,
    pub source: Option<ActorId>,
    pub level: f64,
    pub stacks: u32,
    pub tags: &'a TagSet,
}

impl Acting<'_> {
    #[inline]
    pub fn cue(self, tag: Tag, magnitude: f64, position: Vec3) -> Cue {
        let Self { source: instigator, level, stacks, .. } = self;
        Cue { tag, magnitude, level, stacks, instigator, position }
    }
}

impl Plan {
    /// Fills it in, as it is too large to hand back cheaply.
    #[inline]
    pub fn make(
        &mut self,
        def: &EffectDef,
        env: &Env<'_>,
        target: ActorRef<'_>,
        stacks: u32,
    ) -> Result<(), FormulaError> {
        for (attribute, group) in &def.groups {
            let Some(from) = target.base(*attribute) else { continue };
            let mut terms = SmallVec::<[Term; 4]>::new();
            for &index in group {
                if let Some(term) = def.modifiers[index].evaluate(env, stacks)? {
                    terms.push(term);
                }
            }
            let mut change = Change { attribute: *attribute, from, to: fold(from, terms.iter()) };
            finite(change.to - from)?;
            if !terms.is_empty()
                && target.may_intercept(Intercepted::Attribute(*attribute), env.bindings.source)
            {
                change.to = self.intercept(change, env, target.id)?;
            }
            self.changes.push(change);
        }
        Ok(())
    }

    /// The base that interceptors make of a change.
    fn intercept(
        &mut self,
        Change { attribute, from, to }: Change,
        env: &Env<'_>,
        target: ActorId,
    ) -> Result<f64, FormulaError> {
        let what = Intercepted::Attribute(attribute);
        let passing = Passing { what, from: env.bindings.source, to: target };
        let (tags, follow_ups) =
            self.intercepted.get_or_insert_with(|| (env.tags.clone(), FollowUps::new()));
        let amount = env.view.intercept(passing, to - from, tags, follow_ups)?;
        if amount == to - from { Ok(to) } else { finite(from + amount) }
    }
}

/// The size of an execution, for its cues and steps.
pub(super) fn magnitude(changes: &[Change]) -> f64 {
    changes.first().map_or(0.0, |change| change.to - change.from)
}

impl Context<'_> {
    #[inline]
    pub(super) fn carry_out(&mut self, acting: Acting<'_>, plan: &Plan) {
        let Some((tags, follow_ups)) = &plan.intercepted else {
            return self.execute(acting, &plan.changes);
        };
        self.execute(Acting { tags, ..acting }, &plan.changes);
        self.follow_up(follow_ups, tags);
    }

    #[inline(always)]
    fn execute(&mut self, acting: Acting<'_>, changes: &[Change]) {
        let (actor, origin) =
            (acting.holder, Origin { instigator: acting.source, tags: acting.tags });
        for (index, &Change { attribute, from, to }) in changes.iter().enumerate() {
            // An earlier change may have moved this base through a hook or a bound.
            let now = match index {
                0 => from,
                _ => self.actor(actor).ok().and_then(|it| it.base(attribute)).unwrap_or(from),
            };
            let base = if now == from { to } else { now + (to - from) };
            self.write_base(actor, attribute, base, origin);
        }
        if !acting.def.cues.is_empty()
            && let Some(mut holder) = self.open_present(actor)
        {
            holder.execute_cues(acting, magnitude(changes));
        }
    }
}

impl Editor<'_> {
    #[inline(always)]
    pub(super) fn execute_cues(&mut self, acting: Acting<'_>, magnitude: f64) {
        for &tag in &acting.def.cues {
            let cue = acting.cue(tag, magnitude, self.avatar.pose.position);
            self.emit(EventKinds::CUES, || EventKind::Cue(cue, CuePhase::Executed));
        }
    }
}
