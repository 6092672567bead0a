//! Steps that change something at once. One that has nobody to act on does nothing.

use gas_tags::HasTags;

use super::task::Taken;
use super::{Step, TaskId, Who};
use crate::formula::Store;
use crate::{
    AbilityId, Activate, ActorId, Adjustment, ApplyError, Context, CooldownChange, Cue, EffectSpec,
    EventKind, EventKinds, FormulaError, GameplayEvent, Key, Owner, Scope, Sections, Spawn,
};

impl Context<'_> {
    #[inline]
    fn who(&self, id: TaskId, who: Who) -> Taken<Option<ActorId>> {
        Ok(who.of(&self.task(id)?.scope))
    }

    /// Nobody is a stale handle, which every command refuses.
    fn whom(&self, id: TaskId, who: Who) -> Taken<ActorId> {
        self.who(id, who).map(Option::unwrap_or_default)
    }

    #[inline]
    pub(super) fn act(&mut self, id: TaskId, step: &Step) -> Taken {
        match step {
            Step::Commit { only } => {
                if let Owner::Activation(run) = self.task(id)?.owner {
                    self.commit_or_end(id.actor, run, *only);
                }
            }
            &Step::Apply { effect, to, ref with, ref tags, from, ref level } => {
                let (target, spec) = self.evaluate(id, |task, env| {
                    let level =
                        level.as_ref().map_or(Ok(env.bindings.level), |it| env.number(it))?;
                    let source = from.map_or(task.agent, |who| who.of(&task.scope));
                    Ok((
                        to.of(&task.scope),
                        EffectSpec {
                            effect,
                            source,
                            level,
                            params: env.params(with)?,
                            tags: tags.clone(),
                            captured: true,
                        },
                    ))
                })?;
                match target {
                    Some(target) => drop(self.apply_or_report(target, &spec)),
                    None => self.emit(id.actor, EventKinds::REFUSALS, || {
                        EventKind::EffectRefused { effect, error: ApplyError::NoTarget }
                    }),
                }
            }
            Step::Remove { effect, from, tags, stacks } => {
                let stacks = self.evaluate(id, |_, env| {
                    stacks.as_ref().map_or(Ok(u32::MAX), |it| env.count(it))
                })?;
                let holder = self.whom(id, *from)?;
                let _ = effect.map(|effect| {
                    self.for_instances(holder, effect, None, |world, it| {
                        world.remove_stacks(it, stacks)
                    })
                });
                if !tags.is_empty() {
                    let _ = self.remove_tagged(holder, tags);
                } else if let (None, Store::Effect(serial)) =
                    (effect, self.task(id)?.scope.bindings.store)
                {
                    let _ =
                        self.remove_stacks(crate::EffectHandle { actor: id.actor, serial }, stacks);
                }
            }
            Step::Adjust { effect, on, extend, shorten, paused, level } => {
                let changes = self.evaluate(id, |_, env| {
                    Ok([
                        level.as_ref().map(|it| env.number(it)).transpose()?.map(Adjustment::Level),
                        paused.map(
                            |paused| if paused { Adjustment::Pause } else { Adjustment::Resume },
                        ),
                        extend
                            .as_ref()
                            .map(|it| env.duration(it))
                            .transpose()?
                            .map(Adjustment::Extend),
                        shorten
                            .as_ref()
                            .map(|it| env.duration(it))
                            .transpose()?
                            .map(Adjustment::Shorten),
                    ])
                })?;
                let holder = self.whom(id, *on)?;
                for change in changes.into_iter().flatten() {
                    let _ = self.for_instances(holder, *effect, None, |world, handle| {
                        world.adjust_effect(handle, change)
                    });
                }
            }
            Step::Cue { tag, on, magnitude } => {
                let cue = self.evaluate(id, |task, env| {
                    let Some(actor) = on.of(&task.scope).and_then(|it| env.view.actor(it).ok())
                    else {
                        return Ok(None);
                    };
                    let position =
                        task.scope.aim().and_then(|aim| aim.point).unwrap_or(actor.position());
                    let (level, stacks) = (env.bindings.level, env.bindings.stacks);
                    Ok(Some((
                        actor.id(),
                        Cue {
                            tag: *tag,
                            magnitude: env.number(magnitude)?,
                            level,
                            stacks,
                            instigator: task.agent,
                            position,
                        },
                    )))
                })?;
                cue.into_iter().for_each(|(actor, cue)| self.execute_cue(actor, cue));
            }
            Step::Send { event, to, target, magnitude, with, tags } => {
                let event = self.evaluate(id, |task, env| {
                    let (instigator, target) =
                        (task.agent, target.unwrap_or(Who::Target).of(&task.scope));
                    let by_effect = matches!(task.cause, crate::Cause::Effect { .. });
                    Ok(GameplayEvent {
                        instigator,
                        target,
                        magnitude: env.number(magnitude)?,
                        params: env.params(with)?,
                        tags: tags.iter().chain(env.tags.iter().filter(|_| by_effect)).collect(),
                        tag: *event,
                    })
                })?;
                let _ = self.send(self.whom(id, *to)?, event);
            }
            Step::Activate { ability, tags, target, with } => {
                let (params, aim) =
                    self.evaluate(id, |task, env| Ok((env.params(with)?, task.scope.aim.clone())))?;
                let target = self.who(id, target.unwrap_or(Who::Target))?;
                for ability in self.abilities_named(id.actor, *ability, tags) {
                    self.activate_or_report(
                        id.actor,
                        &Activate { ability, target, aim: aim.clone(), params: params.clone() },
                        None,
                    );
                }
            }
            Step::Cancel { ability, tags, on } => {
                self.cancel_where(self.whom(id, *on)?, |other, def| {
                    Some(other) == *ability || def.tags.has_any(tags)
                });
            }
            Step::Cooldown { ability, change, tags, on } => {
                let (change, own) = self.evaluate(id, |task, env| {
                    let own = if let Store::Ability(own) = task.scope.bindings.store {
                        Some(own)
                    } else {
                        None
                    };
                    Ok(match change {
                        CooldownChange::Reset => (CooldownChange::Reset, own),
                        CooldownChange::Refund => (CooldownChange::Refund, own),
                        CooldownChange::Reduce(time) => {
                            (CooldownChange::Reduce(env.duration(time)?), own)
                        }
                    })
                })?;
                let (holder, library) = (self.whom(id, *on)?, self.library);
                let mut named =
                    self.abilities_named(holder, ability.or(own.filter(|_| tags.is_empty())), tags);
                // Abilities that share a cooldown change it once.
                let mut shared = gas_tags::TagSet::new();
                named.retain(|it| {
                    library.abilities[*it].cooldown_tag.is_none_or(|tag| shared.insert(tag))
                });
                named
                    .into_iter()
                    .for_each(|ability| drop(self.change_cooldown(holder, ability, change)));
            }
            Step::Spawn { archetype, at, then } => {
                let scope = &self.task(id)?.scope;
                let (Some(parent), Some(beside)) = (
                    self.stored(id.actor),
                    at.unwrap_or_default().of(scope).and_then(|it| self.stored(it)),
                ) else {
                    return Ok(());
                };
                let position = scope
                    .aim()
                    .and_then(|aim| aim.point)
                    .filter(|_| at.is_none())
                    .unwrap_or(beside.avatar.pose.position);
                let spawn = parent
                    .identity
                    .team
                    .iter()
                    .fold(Spawn::new(*archetype), Spawn::team)
                    .at(position)
                    .facing(parent.avatar.pose.facing);
                let spawned =
                    self.spawn(&parent.identity.party.into_iter().fold(spawn, Spawn::party));
                self.enter_each(id, *then, Vec::from_iter(spawned))?;
            }
            Step::Despawn { who } => drop(self.despawn(self.whom(id, *who)?)),
            Step::Let { name, value } => {
                let value = self.evaluate(id, |_, env| env.number(value))?;
                self.set_local(id, *name, value)?;
            }
            Step::Set { var, value, of } => {
                let value = self.evaluate(id, |_, env| env.number(value))?;
                self.set(id, *var, value, *of)?;
            }
            Step::Custom(custom) => {
                let scope = &mut self.task_mut(id)?.scope;
                let dice = scope.dice.fork();
                let mut scope = Scope { dice, ..scope.clone() };
                custom.run(self, &mut scope)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// One ability and the granted ones whose own tags match, by priority.
    fn abilities_named(
        &self,
        actor: ActorId,
        ability: Option<AbilityId>,
        tags: &gas_tags::TagSet,
    ) -> smallvec::SmallVec<[AbilityId; 8]> {
        let abilities = &self.library.abilities;
        let granted = self.actor(actor).into_iter().flat_map(|it| it.abilities());
        let mut named: smallvec::SmallVec<_> = granted
            .filter(|&it| Some(it) != ability && abilities[it].tags.has_any(tags))
            .chain(ability)
            .collect();
        named.sort_by_key(|&it| abilities[it].rank);
        named
    }

    fn set_local(&mut self, id: TaskId, name: Key, value: f64) -> Taken {
        let family = self.task(id)?.family;
        let tasks =
            self.edit(id.actor, Sections::SCRIPTS).into_iter().flat_map(|it| &mut it.scripts.tasks);
        tasks
            .filter(|task| task.family == family)
            .for_each(|task| task.scope.locals.set(name, value));
        Ok(())
    }

    fn set(&mut self, id: TaskId, name: Key, value: f64, of: Option<AbilityId>) -> Taken {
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
