//! A running effect whose definition may have changed under it.

use super::terms::lasting_terms;
use super::{EffectHandle, EffectRef};
use crate::actor::{Hold, Offered};
use crate::formula::Subject;
use crate::{Context, Owner};

impl EffectRef<'_> {
    /// Whether its modifiers read a source live, and the world has not even its last values.
    pub(crate) fn misses_its_source(self) -> bool {
        let (view, mut reads_source) = (self.holder.view, false);
        for modifier in &self.def().modifiers {
            modifier.magnitude.0.reads(view.library, &mut |who, _| {
                reads_source |= matches!(who, Subject::Source | Subject::Instigator)
            });
        }
        reads_source
            && self.source().is_some_and(|it| view.state.actors.get_even_departed(it).is_none())
    }

    fn gives_what_it_lists(self) -> bool {
        let (actor, def, owner) =
            (self.holder.actor, self.def(), Owner::Effect(self.active.serial));
        let offers = actor.holds.iter().filter(|it| it.owner == owner).filter_map(Hold::offer);
        let cues = actor.cues.active.iter().filter(|it| it.owner == owner).map(|it| it.cue.tag);
        // A grant with no level of its own took the effect's.
        let levelless = |offered: Offered| Offered { level: None, ..offered };
        offers.map(levelless).eq(def.grants_abilities.iter().copied().map(levelless))
            && cues.eq(def.cues.iter().copied())
    }
}

impl Context<'_> {
    /// Gives the modifiers, abilities and cues that the effect lists now.
    pub(crate) fn follow_definition(&mut self, handle: EffectHandle) {
        let Some(effect) = self.view().effect(handle) else { return };
        let (def, source) = (&self.library.effects[effect.id()], effect.source());
        if effect.is_inhibited() && def.active_while.is_none() {
            self.refresh_effect(handle);
            return;
        }
        if !(effect.is_inhibited() || effect.gives_what_it_lists())
            && let Ok(terms) = lasting_terms(def, &effect.env())
        {
            let owner = Owner::Effect(handle.serial);
            self.release_holds(handle.actor, |hold| hold.owner == owner && hold.offer().is_some());
            self.release_cues(handle.actor, |cue| cue.owner == owner);
            self.inhibit(handle, def, source);
            self.switch_on(handle, def, &terms);
        }
        self.update_terms(handle);
    }
}
