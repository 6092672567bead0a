//! `Let` and `Set`.

use super::TaskId;
use super::task::Taken;
use crate::formula::Store;
use crate::{AbilityId, Context, FormulaError, Key, Sections};

impl Context<'_> {
    pub(super) fn set_local(&mut self, id: TaskId, name: Key, value: f64) -> Taken {
        let family = self.task(id)?.family;
        let tasks =
            self.edit(id.actor, Sections::SCRIPTS).into_iter().flat_map(|it| &mut it.scripts.tasks);
        tasks
            .filter(|task| task.family == family)
            .for_each(|task| task.scope.locals.set(name, value));
        Ok(())
    }

    pub(super) fn set(
        &mut self,
        id: TaskId,
        name: Key,
        value: f64,
        of: Option<AbilityId>,
    ) -> Taken {
        let scope = &self.task(id)?.scope;
        if let Some(ability) = of {
            // An ability that is not granted has nothing to set.
            let _ = self.set_var(id.actor, ability, name, value);
            return Ok(());
        } else if scope.locals.get(name).is_some() {
            return self.set_local(id, name, value);
        }
        let store = scope.bindings.store;
        self.stored(id.actor)
            .and_then(|it| it.vars(store)?.get(name))
            .ok_or(FormulaError::UnsetVariable(name))?;
        match store {
            Store::Ability(ability) => drop(self.set_var(id.actor, ability, name, value)),
            Store::Effect(serial) => {
                let effect = self
                    .edit(id.actor, Sections::EFFECTS)
                    .and_then(|it| it.effects.get_mut(serial));
                effect.into_iter().for_each(|effect| effect.details_mut().vars.set(name, value));
            }
            Store::Nowhere => {}
        }
        Ok(())
    }
}
