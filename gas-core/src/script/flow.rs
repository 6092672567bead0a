//! Steps that hold other steps.

use gas_tags::{Tag, TagSet};

use super::task::{Halt, Taken};
use super::{Frame, FrameKind, Role, Step, Steps, TaskId, Wait, Who};
use crate::{
    ActorId, ArchetypeId, Context, Cue, EffectId, EffectSpec, EndReason, Owner, Scope, Sections,
    Spawn,
};

impl Context<'_> {
    /// Takes one step.
    #[inline]
    pub(super) fn take(&mut self, id: TaskId, step: &Step) -> Taken {
        match step {
            Step::If { when, then, r#else } => {
                let chosen =
                    if self.evaluate(id, |_, env| env.holds(when))? { then } else { r#else };
                self.enter(id, *chosen, FrameKind::Once)
            }
            Step::Repeat { times, steps, .. } => {
                let times =
                    self.evaluate(id, |_, env| times.as_ref().map(|it| env.count(it)).transpose())?;
                let outer_index = self.task(id)?.scope.bindings.index;
                self.enter_loop(id, *steps, FrameKind::Repeat { times, round: 0, outer_index })
            }
            Step::ForEach(selection) => {
                let chosen = self.evaluate(id, |seat, env| selection.choose(seat.scope, env))?;
                self.enter_each(id, selection.steps, chosen)
            }
            Step::Race(branches) => self.branch(
                id,
                branches,
                u32::from(!branches.iter().any(|it| it.is_empty())).min(branches.len() as u32),
            ),
            Step::All(branches) => self.branch(
                id,
                branches,
                branches.iter().filter(|it| !it.is_empty()).count() as u32,
            ),
            Step::With { effects, tags, cues, steps, effects_on } => {
                self.enter_with(id, effects, *effects_on, tags, cues, *steps)
            }
            Step::Spawn { archetype, at, then } => self.spawn_beside(id, *archetype, *at, *then),
            Step::Let { name, value } => {
                let value = self.evaluate(id, |_, env| env.number(value))?;
                self.set_local(id, *name, value)
            }
            Step::Set { var, value, of } => {
                let value = self.evaluate(id, |_, env| env.number(value))?;
                self.set(id, *var, value, *of)
            }
            Step::End => {
                self.end_family(id, EndReason::Completed);
                Ok(())
            }
            Step::Request { .. } => self.request(id, step),
            Step::Wait { .. }
            | Step::WaitUntil { .. }
            | Step::WaitEvent { .. }
            | Step::WaitPress { .. }
            | Step::WaitRelease { .. }
            | Step::WaitNotify { .. }
            | Step::Montage { .. } => self.begin_wait(id, step),
            _ => self.act(id, step),
        }
    }

    fn enter(&mut self, id: TaskId, steps: Steps, kind: FrameKind) -> Taken {
        self.task_mut(id)?.frames.extend(steps.0.map(|block| Frame { block, next: 0, kind }));
        Ok(())
    }

    /// Enters at the end, where a loop decides on each round.
    fn enter_loop(&mut self, id: TaskId, steps: Steps, kind: FrameKind) -> Taken {
        self.task_mut(id)?.frames.extend(steps.0.map(|block| Frame {
            block,
            next: u32::MAX,
            kind,
        }));
        Ok(())
    }

    fn enter_each(&mut self, id: TaskId, steps: Steps, mut rest: Vec<ActorId>) -> Taken {
        rest.reverse();
        let bindings = &self.task(id)?.scope.bindings;
        self.enter_loop(
            id,
            steps,
            FrameKind::Each { rest, outer_target: bindings.target, outer_index: bindings.index },
        )
    }

    fn spawn_beside(
        &mut self,
        id: TaskId,
        archetype: ArchetypeId,
        at: Option<Who>,
        then: Steps,
    ) -> Taken {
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
            .fold(Spawn::new(archetype), Spawn::team)
            .at(position)
            .facing(parent.avatar.pose.facing);
        let spawned = self.spawn(&parent.identity.party.into_iter().fold(spawn, Spawn::party));
        self.enter_each(id, then, Vec::from_iter(spawned))
    }

    fn enter_with(
        &mut self,
        id: TaskId,
        effects: &[EffectId],
        on: Who,
        tags: &TagSet,
        cues: &[Tag],
        steps: Steps,
    ) -> Taken {
        let (actor, task) = (id.actor, self.task(id)?);
        let (target, source, level) = (on.of(&task.scope), task.agent, task.scope.level());
        let Some(holder) = self.edit(actor, Sections::SCRIPTS).filter(|_| !steps.is_empty()) else {
            return Ok(());
        };
        let serial = holder.scripts.numbered.next();
        let owner = Owner::Steps(serial);
        self.enter(id, steps, FrameKind::With(serial))?;
        tags.iter().for_each(|tag| drop(self.add_tag(actor, tag, owner)));
        for &tag in cues {
            if let Ok(cue) =
                self.actor(actor).map(|it| Cue { level, instigator: source, ..Cue::on(it, tag) })
            {
                let _ = self.add_cue(actor, cue, owner);
            }
        }
        for (&effect, target) in effects.iter().filter_map(|effect| Some((effect, target?))) {
            self.apply_held(
                actor,
                owner,
                target,
                &EffectSpec { source, level, captured: true, ..EffectSpec::new(effect) },
            );
        }
        // One of the effects may have ended the task, by removing its owner.
        self.task(id).map(drop).inspect_err(|_| self.release(actor, owner))
    }

    /// A list inside another has run out: it goes round again, or is left.
    pub(super) fn leave_frame(&mut self, id: TaskId) -> Taken {
        let library = self.library;
        let task = self.task_mut(id)?;
        let [.., outer, frame] = task.frames.as_mut_slice() else { return Err(Halt::Gone) };
        let (bindings, first_round) =
            (&mut task.scope.bindings, std::mem::take(&mut frame.next) == u32::MAX);
        match &mut frame.kind {
            FrameKind::Once => {}
            &mut FrameKind::With(serial) => {
                task.frames.pop();
                self.release(id.actor, Owner::Steps(serial));
                return Ok(());
            }
            FrameKind::Each { rest, outer_target, outer_index } => {
                let index = if first_round { 0 } else { bindings.index.saturating_add(1) };
                let next = rest.pop();
                (bindings.target, bindings.index) =
                    next.map_or((*outer_target, *outer_index), |it| (Some(it), index));
                if next.is_some() {
                    return Ok(());
                }
            }
            FrameKind::Repeat { times, round, outer_index } => {
                let (outer_index, more) = (*outer_index, times.is_none_or(|times| *round < times));
                (bindings.index, *round) = (*round, round.saturating_add(1));
                let Some(Step::Repeat { r#while, .. }) = outer.current(library) else {
                    return Err(Halt::Gone);
                };
                if more && self.evaluate(id, |_, env| env.allows(r#while.as_deref()))? {
                    return Ok(());
                }
                self.task_mut(id)?.scope.bindings.index = outer_index;
            }
        }
        self.task_mut(id)?.frames.pop();
        Ok(())
    }

    fn branch(&mut self, id: TaskId, branches: &[Steps], needed: u32) -> Taken {
        if needed > 0 {
            self.task_mut(id)?.wait = Wait::Branches(needed);
            branches
                .iter()
                .try_for_each(|&steps| self.fork(id, steps, Role::Branch(id.serial), |_| ()))?;
        }
        Ok(())
    }

    /// A task has taken its last step.
    #[inline]
    pub(super) fn finish(&mut self, id: TaskId, role: Role) {
        match role {
            Role::Body(run) => {
                self.remove_task(id);
                self.end_run(id.actor, run, EndReason::Completed);
            }
            Role::Branch(serial) => {
                let Ok(scope) = self.task(id).map(|task| task.scope.clone()) else { return };
                self.remove_task(id);
                let _ = self.join(TaskId { serial, ..id }, scope);
            }
            Role::Steps | Role::Result(_) | Role::Request => self.remove_task(id),
        }
    }

    /// The branch that ends a `Race` or an `All` hands on its target and event.
    fn join(&mut self, parent: TaskId, scope: Scope) -> Taken {
        let task = self.task_mut(parent)?;
        match task.wait {
            Wait::Branches(left @ 2..) => task.wait = Wait::Branches(left - 1),
            _ => {
                task.scope = Scope { dice: task.scope.dice, ..scope };
                self.drop_tasks(parent.actor, &|task| task.role == Role::Branch(parent.serial));
                self.wake(parent);
            }
        }
        Ok(())
    }
}
