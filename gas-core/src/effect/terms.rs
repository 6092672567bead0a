//! An effect's lasting modifiers, as they stand among its holder's.

use smallvec::SmallVec;

use super::EffectDef;
use crate::attribute::{LiveModifier, Term, fold};
use crate::formula::{Env, finite};
use crate::list::{first_from, search};
use crate::world::Editor;
use crate::{ActorId, ActorRef, FormulaError, Sections, Serial};

/// One for each of an effect's lasting modifiers: `None` while its condition fails.
pub(super) type Terms = SmallVec<[Option<Term>; 4]>;

#[inline(always)]
pub(super) fn lasting_terms(def: &EffectDef, env: &Env<'_>) -> Result<Terms, FormulaError> {
    let mut terms = Terms::new();
    for modifier in def.lasting_modifiers() {
        terms.push(modifier.evaluate(env, def.weight(env.bindings.stacks))?);
    }
    Ok(terms)
}

impl ActorRef<'_> {
    /// Fails when these terms, in place of those of `replaced`, would make a value infinite.
    #[inline(always)]
    pub(super) fn can_take(
        self,
        def: &EffectDef,
        terms: &[Option<Term>],
        replaced: Option<Serial>,
    ) -> Result<(), FormulaError> {
        if terms.iter().flatten().all(Term::is_harmless) {
            Ok(())
        } else {
            self.try_terms(def, terms, replaced)
        }
    }

    #[inline(never)]
    fn try_terms(
        self,
        def: &EffectDef,
        terms: &[Option<Term>],
        replaced: Option<Serial>,
    ) -> Result<(), FormulaError> {
        for (attribute, group) in &def.groups {
            let Some(base) = self.base(*attribute) else { continue };
            let others = self
                .actor
                .attributes
                .modifiers_of(*attribute)
                .filter(|it| Some(it.effect) != replaced);
            let mut all: SmallVec<[&Term; 16]> =
                others.map(|it| &it.term).chain(group.iter().flat_map(|&it| &terms[it])).collect();
            all.sort_by_key(|term| term.channel);
            finite(fold(base, all.iter().copied()))?;
        }
        Ok(())
    }
}

impl Editor<'_> {
    /// Adds the modifiers of an effect that has none in place.
    #[inline(always)]
    pub(super) fn add_terms(
        &mut self,
        effect: Serial,
        def: &EffectDef,
        terms: &[Option<Term>],
        source: Option<ActorId>,
    ) {
        for ((modifier, term), index) in def.modifiers.iter().zip(terms).zip(0..) {
            if let &Some(term) = term {
                let added = LiveModifier { attribute: modifier.attribute, effect, index, term };
                let live = &mut self.edit(Sections::ATTRIBUTES).attributes.modifiers;
                live.insert(first_from(live, added.order(), LiveModifier::order), added);
                self.mark_stale(modifier.attribute, source);
            }
        }
    }

    #[inline(always)]
    pub(super) fn remove_terms(
        &mut self,
        effect: Serial,
        def: &EffectDef,
        source: Option<ActorId>,
    ) {
        for _ in def.lasting_modifiers() {
            let Some(at) = self.attributes.modifiers.iter().position(|it| it.effect == effect)
            else {
                return;
            };
            let removed = self.edit(Sections::ATTRIBUTES).attributes.modifiers.remove(at);
            self.mark_stale(removed.attribute, source);
        }
    }

    /// Brings the modifiers from an effect in line with `terms`.
    pub(super) fn set_terms(
        &mut self,
        effect: Serial,
        def: &EffectDef,
        terms: &[Option<Term>],
        source: Option<ActorId>,
    ) {
        for ((modifier, &term), index) in def.modifiers.iter().zip(terms).zip(0..) {
            let (attribute, live) = (modifier.attribute, &self.attributes.modifiers);
            let order = LiveModifier::order_of(attribute, modifier.options.channel, effect, index);
            let found = search(live, order, LiveModifier::order);
            if found.ok().map(|at| live[at].term) == term {
                continue;
            }
            let live = &mut self.edit(Sections::ATTRIBUTES).attributes.modifiers;
            match (found, term) {
                (Ok(at), Some(term)) => live[at].term = term,
                (Ok(at), None) => drop(live.remove(at)),
                (Err(at), Some(term)) => {
                    live.insert(at, LiveModifier { attribute, effect, index, term })
                }
                (Err(_), None) => {}
            }
            self.mark_stale(attribute, source);
        }
    }
}
