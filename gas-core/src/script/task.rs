//! Starting, driving and stopping tasks.

use smallvec::{SmallVec, smallvec};

use super::{Bond, Frame, FrameKind, Role, Step, Steps, Task, TaskId, Wait};
use crate::formula::Store;
use crate::list::first_from;
use crate::world::Job;
use crate::{
    ActorId, Cause, Context, EndReason, EventKind, EventKinds, Fault, FormulaError, Owner, Params,
    Scope, Sections, Serial, Time,
};

/// A step list to run on its scope's owner.
pub(crate) struct Start {
    pub steps: Steps,
    pub scope: Scope,
    pub owner: Owner,
    pub agent: Option<ActorId>,
    pub cause: Cause,
}

/// Why a step could not be taken.
pub(super) enum Halt {
    /// The task has been stopped already.
    Gone,
    Formula(FormulaError),
}

impl From<FormulaError> for Halt {
    fn from(error: FormulaError) -> Self {
        Self::Formula(error)
    }
}

pub(super) type Taken<T = ()> = Result<T, Halt>;

impl Context<'_> {
    /// Starts a step list on the scope's owner, once the hook at hand has returned.
    ///
    /// It runs up to its first wait whatever happens, and from there on only while `owner` lasts.
    pub fn run_steps(&mut self, steps: Steps, scope: Scope, owner: Owner) {
        let agent = Some(scope.owner());
        self.start_steps(Start { steps, scope, owner, agent, cause: self.state.stage.cause });
    }

    pub(crate) fn start_steps(&mut self, start: Start) {
        if let Some(id) = self.add_task(start, Role::Steps, Bond::Loose, None) {
            self.queue(id.actor, Job::Resume(id.serial));
        }
    }

    /// Takes leading steps that only keep count at once, so that a second hit sees what the first used up.
    pub(crate) fn start_steps_eagerly(&mut self, start: Start) {
        let Some(id) = self.add_task(start, Role::Steps, Bond::Loose, None) else { return };
        let library = self.library;
        while let Ok(task) = self.task(id) {
            let next = task
                .frames
                .last()
                .and_then(|frame| library.blocks[frame.block].get(frame.next as usize));
            if !matches!(next, None | Some(Step::Let { .. } | Step::Set { .. } | Step::If { .. })) {
                return self.queue(id.actor, Job::Resume(id.serial));
            }
            self.take_step(id);
        }
    }

    #[inline(always)]
    pub(super) fn add_task(
        &mut self,
        start: Start,
        role: Role,
        bond: Bond,
        family: Option<Serial>,
    ) -> Option<TaskId> {
        let actor = start.steps.0.map(|_| start.scope.owner())?;
        let holder = self.edit(actor, Sections::SCRIPTS)?;
        if bond != Bond::Detached && holder.is_departed() {
            return None;
        }
        let id = TaskId { actor, serial: holder.scripts.numbered.next() };
        self.store_task(id, start, role, bond, family.unwrap_or(id.serial));
        Some(id)
    }

    #[inline(always)]
    pub(super) fn store_task(
        &mut self,
        id: TaskId,
        start: Start,
        role: Role,
        bond: Bond,
        family: Serial,
    ) {
        let Start { steps: Steps(Some(block)), scope, owner, agent, cause } = start else { return };
        let Some(mut editor) = self.open(id.actor) else { return };
        let (holder, spares) = editor.edit_with_spares(Sections::SCRIPTS);
        let tasks = &mut holder.scripts.tasks;
        // An opening's number may be older than those of the tasks that it has started.
        let at = first_from(tasks, id.serial, |task| task.serial);
        spares.tasks.push_with(tasks, || Task {
            serial: id.serial,
            family,
            role,
            owner,
            bond,
            scope,
            agent,
            cause,
            frames: smallvec![Frame { block, next: 0, kind: FrameKind::Once }],
            wait: Wait::Nothing,
            deadline: Time::NEVER,
        });
        if at + 1 < tasks.len() {
            tasks[at..].rotate_right(1);
        }
    }

    /// Starts a list beside a task, in a copy of its scope.
    pub(super) fn fork(
        &mut self,
        parent: TaskId,
        steps: Steps,
        role: Role,
        adapt: impl FnOnce(&mut Scope),
    ) -> Taken {
        let task = self.task_mut(parent)?;
        let (dice, bond, family) = (task.scope.dice.fork(), task.bond, task.family);
        let mut start = Start {
            steps,
            scope: Scope { dice, ..task.scope.clone() },
            owner: task.owner,
            agent: task.agent,
            cause: task.cause,
        };
        adapt(&mut start.scope);
        if let Some(id) = self.add_task(start, role, bond, Some(family)) {
            self.queue(id.actor, Job::Resume(id.serial));
        }
        Ok(())
    }

    /// Takes steps until the task waits or ends, or a step has set something off.
    pub(crate) fn resume(&mut self, actor: ActorId, serial: Serial) {
        let id = TaskId { actor, serial };
        while let Some(cause) =
            self.task(id).ok().filter(|task| task.wait == Wait::Nothing).map(|task| task.cause)
        {
            self.state.stage.cause = cause;
            if !self.state.stage.agenda.is_quiet() {
                return self.continue_with(actor, Job::Resume(serial));
            } else if self.state.stage.agenda.is_exhausted(1) {
                self.cut_chain(actor);
                return self.end_family(id, EndReason::Faulted);
            }
            self.take_step(id);
        }
    }

    #[inline(always)]
    fn take_step(&mut self, id: TaskId) {
        let library = self.library;
        let Ok(Task { frames, role, .. }) = self.task_mut(id) else { return };
        let (role, outermost) = (*role, frames.len() <= 1);
        let Some(frame) = frames.last_mut() else { return self.finish(id, role) };
        let taken = match library.blocks[frame.block].get(frame.next as usize) {
            None if outermost => return self.finish(id, role),
            None => self.leave_frame(id),
            Some(step) => {
                frame.next += 1;
                self.take(id, step)
            }
        };
        if let Err(Halt::Formula(error)) = taken {
            self.fault(id.actor, Fault::Step(error));
            self.end_family(id, EndReason::Faulted);
        }
    }

    #[inline(always)]
    pub(super) fn task(&self, id: TaskId) -> Taken<&Task> {
        self.stored(id.actor).and_then(|it| it.scripts.task(id.serial)).ok_or(Halt::Gone)
    }

    #[inline(always)]
    pub(super) fn task_mut(&mut self, id: TaskId) -> Taken<&mut Task> {
        let scripts = &mut self.edit(id.actor, Sections::SCRIPTS).ok_or(Halt::Gone)?.scripts;
        scripts.position(id.serial).map(|at| &mut scripts.tasks[at]).ok_or(Halt::Gone)
    }

    /// Takes a task out, and releases what it holds.
    pub(super) fn remove_task(&mut self, id: TaskId) {
        let Some(mut editor) = self.open(id.actor) else { return };
        let (holder, spares) = editor.edit_with_spares(Sections::SCRIPTS);
        let scripts = &mut holder.scripts;
        let Some(at) = scripts.position(id.serial) else { return };
        let Task { bond, wait, agent, ref frames, .. } = scripts.tasks[at];
        let mut scopes = SmallVec::<[Serial; 4]>::new();
        for frame in frames {
            if let FrameKind::With(scope) = frame.kind {
                scopes.push(scope);
            }
        }
        spares.tasks.remove(&mut scripts.tasks, at);
        if bond == Bond::Detached || wait == Wait::Until || self.view().is_departed(agent) {
            self.unsettle(id.actor);
        }
        if let Wait::Request { request, name } = wait {
            self.emit(id.actor, EventKinds::REQUESTS, || EventKind::RequestClosed {
                request,
                name,
            });
        }
        scopes.iter().rev().for_each(|&scope| self.release(id.actor, Owner::Steps(scope)));
    }

    /// Stops the tasks that match, with those that they started.
    #[inline]
    pub(crate) fn drop_tasks(&mut self, actor: ActorId, matches: &dyn Fn(&Task) -> bool) {
        while let Some(serial) = self
            .stored(actor)
            .and_then(|it| it.scripts.tasks.iter().rfind(|task| matches(task)))
            .map(|it| it.serial)
        {
            self.remove_task(TaskId { actor, serial });
            self.drop_children(actor, serial);
        }
    }

    pub(super) fn drop_children(&mut self, actor: ActorId, parent: Serial) {
        self.drop_tasks(actor, &|task| {
            task.role == Role::Branch(parent) || task.role == Role::Result(parent)
        });
    }

    /// Stops a whole script, and the activation whose body it is.
    pub(super) fn end_family(&mut self, id: TaskId, reason: EndReason) {
        let Ok(family) = self.task(id).map(|task| task.family) else { return };
        match self.task(TaskId { serial: family, ..id }).map(|root| root.role) {
            Ok(Role::Body(run)) => self.end_run(id.actor, run, reason),
            _ => self.drop_tasks(id.actor, &|task| task.family == family),
        }
    }

    /// Stops an owner's timers, and its tasks as far as their bond says.
    #[inline]
    pub(crate) fn stop_waits(&mut self, actor: ActorId, owner: Owner) {
        self.disarm(actor, |set| set.owner == owner);
        self.drop_tasks(actor, &|task| {
            task.owner == owner && (task.bond == Bond::Strict || task.wait != Wait::Nothing)
        });
    }

    pub(crate) fn stop_scripts_of_departing(&mut self, actor: ActorId) {
        self.disarm(actor, |_| true);
        self.drop_tasks(actor, &|task| task.bond != Bond::Detached);
    }

    /// Gives the tasks that read a store a copy of its variables, as it is about to go.
    #[inline]
    pub(crate) fn bequeath_vars(&mut self, actor: ActorId, store: Store, vars: &Params) {
        let reads = |task: &Task| task.scope.bindings.store == store;
        if !vars.is_empty()
            && self.stored(actor).is_some_and(|it| it.scripts.tasks.iter().any(reads))
        {
            let tasks = self
                .edit(actor, Sections::SCRIPTS)
                .into_iter()
                .flat_map(|it| &mut it.scripts.tasks);
            tasks.filter(|task| reads(task)).for_each(|task| task.scope.locals.inherit(vars));
        }
    }
}
