//! Steps that change something at once. One that has nobody to act on does nothing.

use gas_tags::HasTags;

use super::runner::{Runner, Seat};
use super::task::Taken;
use super::{Step, Who};
use crate::formula::{Dice, Store};
use crate::{
    AbilityId, Activate, ActorId, Adjustment, ApplyError, Context, CooldownChange, Cue, EffectSpec,
    EventKind, EventKinds, GameplayEvent, Owner, Params, Scope,
};

impl Context<'_> {
    #[inline]
    fn who(&self, runner: impl Runner, who: Who) -> Taken<Option<ActorId>> {
        Ok(who.of(runner.seat(self)?.scope))
    }

    /// Nobody is a stale handle, which every command refuses.
    fn whom(&self, runner: impl Runner, who: Who) -> Taken<ActorId> {
        self.who(runner, who).map(Option::unwrap_or_default)
    }

    /// Takes a step that [is an action](Step::is_action).
    #[inline(always)]
    pub(super) fn act(&mut self, runner: impl Runner, step: &Step) -> Taken {
        // It is the commonest by far, and is spared the others' large stack frame.
        let &Step::Apply { effect, to, ref with, ref tags, from, ref level } = step else {
            return self.act_otherwise(runner, step);
        };
        let Seat { scope, agent, .. } = runner.seat(self)?;
        let (target, source) = (to.of(scope), from.map_or(agent, |who| who.of(scope)));
        let (params, tags) = (Params::new(), tags.clone());
        let mut spec =
            EffectSpec { effect, source, level: scope.level(), params, tags, captured: true };
        if level.is_some() || !with.is_empty() {
            self.evaluate(runner, |_, env| {
                spec.level = level.as_ref().map_or(Ok(spec.level), |it| env.number(it))?;
                spec.params = env.params(with)?;
                Ok(())
            })?;
        }
        match target {
            Some(target) => drop(self.apply_or_report(target, &spec)),
            None => self.emit(runner.actor(), EventKinds::REFUSALS, || EventKind::EffectRefused {
                effect,
                error: ApplyError::NoTarget,
            }),
        }
        Ok(())
    }

    #[inline(never)]
    fn act_otherwise(&mut self, runner: impl Runner, step: &Step) -> Taken {
        match step {
            Step::Commit { only } => {
                if let Owner::Activation(run) = runner.seat(self)?.owner {
                    self.commit_or_end(runner.actor(), run, *only);
                }
            }
            Step::Remove { effect, from, tags, stacks } => {
                let stacks = self.evaluate(runner, |_, env| {
                    stacks.as_ref().map_or(Ok(u32::MAX), |it| env.count(it))
                })?;
                let holder = self.whom(runner, *from)?;
                let _ = effect.map(|effect| {
                    self.for_instances(holder, effect, None, |world, it| {
                        world.remove_stacks(it, stacks)
                    })
                });
                if !tags.is_empty() {
                    let _ = self.remove_tagged(holder, tags);
                } else if let (None, Store::Effect(serial)) =
                    (effect, runner.seat(self)?.scope.bindings.store)
                {
                    let _ = self.remove_stacks(
                        crate::EffectHandle { actor: runner.actor(), serial },
                        stacks,
                    );
                }
            }
            Step::Adjust { effect, on, extend, shorten, paused, level } => {
                let changes = self.evaluate(runner, |_, env| {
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
                let holder = self.whom(runner, *on)?;
                for change in changes.into_iter().flatten() {
                    let _ = self.for_instances(holder, *effect, None, |world, handle| {
                        world.adjust_effect(handle, change)
                    });
                }
            }
            Step::Cue { tag, on, magnitude } => {
                let cue = self.evaluate(runner, |seat, env| {
                    let Some(actor) = on.of(seat.scope).and_then(|it| env.view.actor(it).ok())
                    else {
                        return Ok(None);
                    };
                    let position =
                        seat.scope.aim().and_then(|aim| aim.point).unwrap_or(actor.position());
                    let (level, stacks) = (env.bindings.level, env.bindings.stacks);
                    Ok(Some((
                        actor.id(),
                        Cue {
                            tag: *tag,
                            magnitude: env.number(magnitude)?,
                            level,
                            stacks,
                            instigator: seat.agent,
                            position,
                        },
                    )))
                })?;
                cue.into_iter().for_each(|(actor, cue)| self.execute_cue(actor, cue));
            }
            Step::Send { event, to, target, magnitude, with, tags } => {
                let event = self.evaluate(runner, |seat, env| {
                    let (instigator, target) =
                        (seat.agent, target.unwrap_or(Who::Target).of(seat.scope));
                    let by_effect = matches!(seat.cause, crate::Cause::Effect { .. });
                    Ok(GameplayEvent {
                        instigator,
                        target,
                        magnitude: env.number(magnitude)?,
                        params: env.params(with)?,
                        tags: tags.iter().chain(env.tags.iter().filter(|_| by_effect)).collect(),
                        tag: *event,
                    })
                })?;
                let _ = self.send(self.whom(runner, *to)?, event);
            }
            Step::Activate { ability, tags, target, with } => {
                let (params, aim) = self.evaluate(runner, |seat, env| {
                    Ok((env.params(with)?, seat.scope.aim.clone()))
                })?;
                let target = self.who(runner, target.unwrap_or(Who::Target))?;
                for ability in self.abilities_named(runner.actor(), *ability, tags) {
                    self.activate_or_report(
                        runner.actor(),
                        &Activate { ability, target, aim: aim.clone(), params: params.clone() },
                        None,
                    );
                }
            }
            Step::Cancel { ability, tags, on } => {
                self.cancel_where(self.whom(runner, *on)?, |other, def| {
                    Some(other) == *ability || def.tags.has_any(tags)
                });
            }
            Step::Cooldown { ability, change, tags, on } => {
                let (change, own) = self.evaluate(runner, |seat, env| {
                    let own = if let Store::Ability(own) = seat.scope.bindings.store {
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
                let (holder, library) = (self.whom(runner, *on)?, self.library);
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
            Step::Despawn { who } => drop(self.despawn(self.whom(runner, *who)?)),
            Step::Custom(custom) => {
                let mut scope = self.evaluate(runner, |seat, env| {
                    Ok(Scope { dice: env.with_dice(Dice::fork), ..seat.scope.clone() })
                })?;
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
}
