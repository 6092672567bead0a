//! Taking out whatever names something that the library does not have.
//!
//! After this, every id in the state can index the library's tables.

use gas_tags::{Tag, TagSet};

use crate::ability::Pool;
use crate::actor::{Actor, Held};
use crate::formula::Store;
use crate::module::Wake;
use crate::script::{Task, Wait};
use crate::world::State;
use crate::{Cause, Global, Library, Named, Packed, Params, Scope, TargetData};

impl Library {
    pub(crate) fn has(&self, id: impl Named) -> bool {
        id.name(self).is_some()
    }

    fn has_type(&self, packed: &Packed) -> bool {
        self.has(packed.slot)
    }

    fn prune_tags(&self, tags: &mut TagSet) {
        if !tags.iter().all(|tag| self.has(tag)) {
            *tags = tags.iter().filter(|&tag| self.has(tag)).collect();
        }
    }

    fn prune_params(&self, params: &mut Params) {
        *params = params.iter().filter(|it| self.has(it.0)).collect();
    }

    fn prune_aim(&self, aim: &mut Option<Box<TargetData>>) {
        aim.iter_mut().for_each(|aim| self.prune_tags(&mut aim.tags));
    }

    fn prune_scope(&self, scope: &mut Scope) {
        self.prune_params(&mut scope.params);
        self.prune_params(&mut scope.locals);
        self.prune_tags(&mut scope.tags);
        self.prune_aim(&mut scope.aim);
        if matches!(scope.bindings.store, Store::Ability(ability) if !self.has(ability)) {
            scope.bindings.store = Store::Nowhere;
        }
    }

    pub(crate) fn prune_data(&self, data: &mut Vec<Packed>) {
        data.retain(|packed| self.has_type(packed));
        data.sort_by_key(|packed| packed.slot);
    }

    fn can_run(&self, task: &Task) -> bool {
        let awaited = match task.wait {
            Wait::Event(tag) | Wait::Press(tag) | Wait::Release(tag) => self.has(tag),
            Wait::Request { name, .. } => self.has(name),
            _ => true,
        };
        awaited && task.frames.iter().all(|frame| self.has(frame.block))
    }
}

impl State {
    pub(super) fn prune(&mut self, library: &Library) {
        library.prune_data(&mut self.data);
        self.globals.retain(|(_, global)| match *global {
            Global::Set(set) => library.has(set),
            Global::Effect(effect) => library.has(effect),
            Global::Tag(tag) => library.has(tag),
        });
    }
}

impl Actor {
    /// Says whether the actor itself can stay.
    pub(crate) fn prune(&mut self, library: &Library) -> bool {
        let has_tag = |tag: Option<Tag>| tag.is_none_or(|tag| library.has(tag));
        library.prune_tags(&mut self.identity.team);
        if let Some(clocks) = self.identity.clocks.written() {
            clocks.retain(|it| library.has(it.0));
        }

        // A rename changes the order of ids.
        self.attributes.slots.retain(|slot| library.has(slot.attribute));
        self.attributes.slots.sort_by_key(|slot| slot.attribute);
        self.attributes.slots.dedup_by_key(|slot| slot.attribute);
        self.attributes.modifiers.retain(|it| {
            library.has(it.attribute) && it.term.strongest_of.is_none_or(|name| library.has(name))
        });
        self.attributes.modifiers.sort_by_key(|it| it.order());

        self.effects.active.retain(|it| library.has(it.effect));
        for details in self.effects.active.iter_mut().filter_map(|it| it.details.as_mut()) {
            library.prune_params(&mut details.params);
            library.prune_params(&mut details.vars);
            library.prune_tags(&mut details.tags);
        }

        let abilities = &mut self.abilities;
        abilities.grants.retain(|grant| library.has(grant.ability));
        abilities.grants.sort_by_key(|grant| grant.ability);
        abilities.grants.dedup_by_key(|grant| grant.ability);
        for grant in &mut abilities.grants {
            library.prune_params(&mut grant.vars);
            grant.state.take_if(|state| !library.has_type(state));
        }
        abilities.runs.retain(|run| library.has(run.ability));
        for run in &mut abilities.runs {
            library.prune_scope(&mut run.scope);
            run.input.take_if(|input| !library.has(*input));
            run.state.take_if(|state| !library.has_type(state));
        }
        abilities.cooldowns.retain(|it| {
            has_tag(it.clock)
                && match it.pool {
                    Pool::Own(ability) => library.has(ability),
                    Pool::Shared(tag) => library.has(tag),
                }
        });
        if let Some(inputs) = abilities.inputs.written() {
            inputs.retain(|pressed| library.has(pressed.input));
            inputs.iter_mut().for_each(|pressed| library.prune_aim(&mut pressed.aim));
        }

        self.holds.retain_mut(|hold| match &mut hold.held {
            Held::Tag(tag) => library.has(*tag),
            Held::Ability(offered) => {
                offered.input.take_if(|input| !library.has(*input));
                library.has(offered.ability)
            }
            Held::Effect(_) => true,
            Held::Attributes(set) => library.has(*set),
            Held::Set(set, _) => library.has(*set),
        });

        let broken: Vec<_> = self
            .scripts
            .tasks
            .iter()
            .filter(|task| !library.can_run(task))
            .map(|task| task.family)
            .collect();
        self.scripts.tasks.retain(|task| !broken.contains(&task.family));
        for task in &mut self.scripts.tasks {
            library.prune_scope(&mut task.scope);
            task.cause = match task.cause {
                Cause::Ability { ability, .. } if !library.has(ability) => Cause::Outside,
                Cause::Effect { effect, .. } if !library.has(effect) => Cause::Outside,
                cause => cause,
            };
        }
        self.scripts
            .alarms
            .retain(|set| !matches!(&set.wake, Wake::Module(packed) if !library.has_type(packed)));
        if let Some(cues) = self.cues.written() {
            cues.active.retain(|active| library.has(active.cue.tag));
        }
        if let Some(montage) = self.montage.written() {
            montage.take_if(|playing| !library.has(playing.montage));
        }
        library.prune_data(&mut self.data);
        library.has(self.identity.archetype)
    }
}
