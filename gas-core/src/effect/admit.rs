//! What refuses an effect before any of its formulas is read.

use gas_tags::HasTags;

use super::{ActiveEffect, ApplyError, EffectDef, EffectSpec};
use crate::actor::Presence;
use crate::formula::Uses;
use crate::world::Editor;
use crate::{EffectId, FormulaError, Library, StaleActor, View};

impl View<'_> {
    /// What can be wrong with a spec, whatever its target.
    #[inline(always)]
    pub(super) fn check(self, def: &EffectDef, spec: &EffectSpec) -> Result<(), ApplyError> {
        if let Some(source) = spec.source
            && self.state.actors.get(source).is_none()
        {
            let readable = self.state.actors.get_even_departed(source).is_some()
                || !def.uses.contains(Uses::SOURCE);
            if !(spec.captured && readable) {
                return Err(StaleActor(source).into());
            }
        }
        if spec.is_bare() && def.params.is_empty() && spec.level.is_finite() {
            Ok(())
        } else {
            self.check_values(def, spec)
        }
    }

    #[inline(never)]
    fn check_values(self, def: &EffectDef, spec: &EffectSpec) -> Result<(), ApplyError> {
        if spec.tags.iter().any(|tag| self.library.tags().name(tag).is_none()) {
            return Err(ApplyError::UnknownId);
        } else if !spec.level.is_finite() || !spec.params.is_finite() {
            return Err(FormulaError::NotFinite.into());
        }
        let missing = def.params.iter().find(|&&key| spec.params.get(key).is_none());
        missing.map_or(Ok(()), |&key| Err(FormulaError::MissingParameter(key).into()))
    }
}

impl Editor<'_> {
    #[inline(always)]
    pub(super) fn admit(&self, def: &EffectDef, spec: &EffectSpec) -> Result<(), ApplyError> {
        if !(self.identity.living || def.survives_death)
            || self.identity.presence == Presence::Leaving
        {
            Err(ApplyError::BetweenLives)
        } else if self.effects.guarding > 0 {
            immunity(self.library, &self.effects.active, def, spec)
                .map_or(Ok(()), |it| Err(ApplyError::Immune(it)))
        } else {
            Ok(())
        }
    }
}

/// The first running effect that keeps this one off.
#[inline(never)]
fn immunity(
    library: &Library,
    running: &[ActiveEffect],
    def: &EffectDef,
    spec: &EffectSpec,
) -> Option<EffectId> {
    running.iter().filter(|it| !it.inhibited).map(|it| it.effect).find(|&it| {
        let immune_to = &library.effects[it].immune_to;
        def.matches(immune_to) || spec.tags.has_any(immune_to)
    })
}
