//! Steps that wait. Each checks first, and only then listens.

use gas_tags::Tag;
use smallvec::SmallVec;

use super::task::Taken;
use super::{Scripts, Step, Task, TaskId, Wait};
use crate::ability::Pressed;
use crate::formula::Env;
use crate::list::gather;
use crate::world::{Due, Job, Subscriptions};
use crate::{
    ActorId, Context, Control, Duration, EndReason, Fault, FormulaError, GameplayEvent, Key, Owner,
    Seconds, Serial, Time, View, limits,
};

impl Scripts {
    #[inline]
    pub fn awaits_event(&self, event: Tag) -> bool {
        self.tasks
            .iter()
            .any(|task| matches!(task.wait, Wait::Event(wanted) if event.matches(wanted)))
    }

    pub fn subscribe(&self, world: View<'_>, subscriptions: &mut Subscriptions) {
        let library = world.library;
        for task in &self.tasks {
            match task.wait {
                // The last steps of an effect that has ended still act for its source.
                Wait::Nothing if world.is_departed(task.agent) => subscriptions.keep(task.agent),
                Wait::Until => {
                    if let Some(Step::WaitUntil { condition, .. }) = task.current(library) {
                        subscriptions.follow(library, condition, &task.scope.bindings);
                    }
                }
                _ => {}
            }
        }
    }
}

impl Context<'_> {
    pub(super) fn begin_wait(&mut self, id: TaskId, step: &Step) -> Taken {
        match step {
            Step::Wait { seconds } => {
                let delay = self.evaluate(id, |_, env| env.duration(seconds))?;
                self.wait_for(id, Wait::Time, Some(delay))
            }
            Step::WaitUntil { condition, timeout } => {
                if self.evaluate(id, |_, env| env.holds(condition))? {
                    return Ok(());
                }
                self.unsettle(id.actor);
                let timeout = self.timeout(id, timeout.as_ref())?;
                self.wait_for(id, Wait::Until, timeout)
            }
            Step::WaitEvent { event, timeout, .. } => {
                let timeout = self.timeout(id, timeout.as_ref())?;
                self.wait_for(id, Wait::Event(*event), timeout)
            }
            Step::WaitPress { timeout, input } | Step::WaitRelease { timeout, input } => {
                let (owner, holder) = (self.task(id)?.owner, self.actor(id.actor).ok());
                let input = input.or_else(|| {
                    if let Owner::Activation(run) = owner { holder?.input_of(run) } else { None }
                });
                let held =
                    holder.zip(input).is_some_and(|(holder, input)| holder.is_holding(input));
                let patience = holder
                    .filter(|it| it.control() == Control::Client)
                    .map(|_| limits::CLIENT_WAIT);
                let timeout = self.timeout(id, timeout.as_ref())?.or(patience);
                match (step, input.unwrap_or(Tag::UNDECLARED)) {
                    (Step::WaitPress { .. }, _) if input.is_none() => {
                        self.wait_for(id, Wait::Time, Some(Duration::ZERO))
                    }
                    (Step::WaitPress { .. }, input) => {
                        self.wait_for(id, Wait::Press(input), timeout)?;
                        self.spend_buffered_press(id.actor, input);
                        Ok(())
                    }
                    (_, input) if held => self.wait_for(id, Wait::Release(input), timeout),
                    _ => Ok(()),
                }
            }
            Step::WaitNotify { name } => self.wait_in_montage(id, Some(*name)),
            Step::Montage { name, until, rate, wait } => {
                let rate =
                    self.evaluate(id, |_, env| rate.as_ref().map_or(Ok(1.0), |it| env.number(it)))?;
                let run = if let Owner::Activation(run) = self.task(id)?.owner {
                    Some(run)
                } else {
                    None
                };
                match self.start_montage(id.actor, *name, rate, run) {
                    Ok(_) if wait.unwrap_or(true) => self.wait_in_montage(id, *until),
                    Err(crate::CommandError::OutOfRange) => Err(FormulaError::NotFinite.into()),
                    _ => Ok(()),
                }
            }
            _ => Ok(()),
        }
    }

    pub(super) fn timeout(
        &mut self,
        id: TaskId,
        seconds: Option<&Seconds>,
    ) -> Taken<Option<Duration>> {
        self.evaluate(id, |_, env| seconds.map(|it| env.duration(it)).transpose())
    }

    /// Waits for a notify of the montage that is playing, or for its end. With neither, it goes on.
    fn wait_in_montage(&mut self, id: TaskId, notify: Option<Key>) -> Taken {
        let Some(playing) = self.stored(id.actor).and_then(|it| *it.montage) else { return Ok(()) };
        let point = notify.and_then(|it| self.library.montages[playing.montage].notify(it));
        let at = point.map_or(playing.ends, |it| playing.reaches(it));
        if at <= self.now() {
            return Ok(());
        }
        self.wait_until(id, Wait::Montage(playing.serial), at)
    }

    pub(super) fn wait_for(&mut self, id: TaskId, wait: Wait, patience: Option<Duration>) -> Taken {
        if (wait, patience) == (Wait::Time, Some(Duration::ZERO)) {
            return Ok(());
        }
        self.wait_until(
            id,
            wait,
            patience.map_or(Time::NEVER, |it| self.now() + it.max(Duration::MILLISECOND)),
        )
    }

    fn wait_until(&mut self, id: TaskId, wait: Wait, deadline: Time) -> Taken {
        let task = self.task_mut(id)?;
        (task.wait, task.deadline) = (wait, deadline);
        let (owner, agent) = (task.owner, task.agent);
        if self.view().is_departed(agent) {
            self.unsettle(id.actor);
        }
        if self.stored(id.actor).is_some_and(|it| it.is_live(owner)) {
            self.schedule(id.actor, deadline, Due::Task, id.serial);
        } else {
            self.end_family(id, EndReason::Cancelled);
        }
        Ok(())
    }

    /// Ends a task's wait. It goes on once the job at hand is done.
    pub(super) fn wake(&mut self, id: TaskId) {
        let Ok(task) = self.task_mut(id) else { return };
        task.deadline = Time::NEVER;
        if std::mem::replace(&mut task.wait, Wait::Nothing) == Wait::Until {
            self.unsettle(id.actor);
        }
        self.queue(id.actor, Job::Resume(id.serial));
    }

    #[inline(always)]
    fn waiting(&self, actor: ActorId, matches: impl Fn(&Task) -> bool) -> SmallVec<[TaskId; 4]> {
        let tasks = self.stored(actor).map_or(&[][..], |it| &it.scripts.tasks);
        gather(
            tasks
                .iter()
                .filter(|task| matches(task))
                .map(|task| TaskId { actor, serial: task.serial }),
        )
    }

    /// What a wait was for has come, or it has timed out.
    pub(crate) fn reach_deadline(&mut self, actor: ActorId, serial: Serial) {
        let id = TaskId { actor, serial };
        let Ok((wait, cause)) = self.task(id).map(|task| (task.wait, task.cause)) else { return };
        self.state.stage.cause = cause;
        match wait {
            Wait::Until | Wait::Event(_) | Wait::Press(_) => {
                self.end_family(id, EndReason::Completed)
            }
            Wait::Request { .. } => self.close_request(id),
            _ => {
                // So that a montage which the next step plays does not interrupt this one at its last instant.
                if self
                    .stored(actor)
                    .and_then(|it| *it.montage)
                    .is_some_and(|it| it.ends <= self.now())
                {
                    self.end_montage(actor, false);
                }
                self.wake(id);
            }
        }
    }

    pub(crate) fn interrupt_montage_waits(&mut self, actor: ActorId, montage: Serial) {
        self.waiting(actor, |task| task.wait == Wait::Montage(montage))
            .into_iter()
            .for_each(|id| self.end_family(id, EndReason::Cancelled));
    }

    pub(crate) fn refresh_waits(&mut self, actor: ActorId) {
        for &id in self.waiting(actor, |task| matches!(task.wait, Wait::Until)).iter() {
            let Ok(task) = self.task(id) else { continue };
            let Some(Step::WaitUntil { condition, .. }) = task.current(self.library) else {
                continue;
            };
            self.resolve_wait(id, Env::of(self.view(), &task.scope).holds(condition));
        }
    }

    fn resolve_wait(&mut self, id: TaskId, over: Result<bool, FormulaError>) {
        match over {
            Ok(true) => self.wake(id),
            Ok(false) => {}
            Err(error) => {
                self.fault(id.actor, Fault::Step(error));
                self.end_family(id, EndReason::Faulted);
            }
        }
    }

    pub(crate) fn end_event_waits(&mut self, actor: ActorId, event: &GameplayEvent) {
        let library = self.library;
        for id in self.waiting(
            actor,
            |task| matches!(task.wait, Wait::Event(wanted) if event.tag.matches(wanted)),
        ) {
            let Ok(task) = self.task(id) else { continue };
            let Some(Step::WaitEvent { when, .. }) = task.current(library) else { continue };
            // An event about the receiver itself leaves the aim as it is.
            let target = event.target.filter(|&it| it != actor).or(task.scope.target());
            let mut scope = task.scope.clone().with_event(event).with_target(target);
            let over = scope.evaluate(self.view(), |env| env.allows(when.as_deref()));
            match self.task_mut(id) {
                Ok(task) if over == Ok(true) => task.scope = scope,
                Ok(task) => task.scope.dice = scope.dice,
                Err(_) => {}
            }
            self.resolve_wait(id, over);
        }
    }

    /// Whether a press has a new aim for a task, which its ability would also have started with.
    fn may_aim(&self, id: TaskId, press: &Pressed) -> bool {
        let (Ok(task), true) = (self.task(id), press.target.is_some()) else {
            return press.aim.is_some();
        };
        let crate::Cause::Ability { ability, .. } = task.cause else { return true };
        let scope = task.scope.clone().with_target(press.target);
        self.library.abilities[ability]
            .accepts_targets(&Env::of(self.view(), &scope), press.aim.as_deref())
            == Ok(true)
    }

    /// Ends the waits for a press, or with none for a release. It says whether there were any.
    pub(crate) fn end_input_waits(
        &mut self,
        actor: ActorId,
        input: Tag,
        press: Option<&Pressed>,
    ) -> bool {
        let waiting = self.waiting(actor, |task| {
            task.wait == press.map_or(Wait::Release(input), |_| Wait::Press(input))
        });
        for &id in &waiting {
            if let (Some(press), Ok(task)) =
                (press.filter(|it| self.may_aim(id, it)), self.task_mut(id))
            {
                (task.scope.bindings.target, task.scope.aim) = (press.target, press.aim.clone());
            }
            self.wake(id);
        }
        !waiting.is_empty()
    }
}
