//! Physics stays in the engine: a step asks, and the game answers with target data.

use gas_tags::TagSet;
use serde::{Deserialize, Serialize};

use super::task::{Halt, Start, Taken};
use super::{Bond, Role, Step, Steps, Task, TaskId, Wait};
use crate::{
    ActorId, CommandError, Context, EventKind, EventKinds, Key, Library, Owner, Scope, Sections,
    Serial, Vec3, View, limits,
};

/// What an ability is aimed at, or what the engine found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TargetData {
    /// The actors.
    pub actors: Vec<ActorId>,
    /// A point.
    pub point: Option<Vec3>,
    /// A direction.
    pub direction: Option<Vec3>,
    /// Tags, such as a hit zone, for `event has`.
    pub tags: TagSet,
}

impl TargetData {
    /// Just this actor.
    pub fn actor(actor: ActorId) -> Self {
        Self { actors: vec![actor], ..Self::default() }
    }

    pub(crate) fn validate(&self, library: &Library) -> Result<(), CommandError> {
        if !self.point.iter().chain(&self.direction).all(|it| it.is_in_range()) {
            return Err(CommandError::OutOfRange);
        }
        self.tags
            .iter()
            .all(|tag| library.tags().name(tag).is_some())
            .then_some(())
            .ok_or(CommandError::UnknownId)
    }

    fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    fn aim(self, scope: &mut Scope) {
        (scope.bindings.target, scope.tags) = (self.actors.first().copied(), self.tags.clone());
        scope.aim = Some(Box::new(self));
    }
}

/// An open request: the actor and the number of an [`EventKind::Requested`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RequestId {
    /// Who asked. A detached request stays open after this handle has gone stale.
    pub actor: ActorId,
    /// Its number on that actor.
    pub serial: Serial,
}

impl Task {
    fn request(&self) -> Option<(Serial, Key)> {
        if let Wait::Request { request, name } = self.wait { Some((request, name)) } else { None }
    }
}

impl<'a> View<'a> {
    /// Every open request, with its name.
    pub fn requests(self) -> impl Iterator<Item = (RequestId, Key)> {
        self.state.actors.iter().flat_map(|(actor, stored)| {
            stored
                .scripts
                .tasks
                .iter()
                .filter_map(Task::request)
                .map(move |(serial, name)| (RequestId { actor, serial }, name))
        })
    }

    fn asking(self, request: RequestId) -> Option<&'a Task> {
        let tasks = &self.state.actors.get_even_departed(request.actor)?.scripts.tasks;
        tasks.iter().find(|task| task.request().is_some_and(|it| it.0 == request.serial))
    }

    /// The actor's oldest open request of this name, or the one given.
    pub(crate) fn find_request(
        self,
        actor: ActorId,
        name: Key,
        only: Option<Serial>,
    ) -> Option<RequestId> {
        let open = self
            .state
            .actors
            .get_even_departed(actor)?
            .scripts
            .tasks
            .iter()
            .filter_map(Task::request);
        let matching = open.filter(|it| it.1 == name && only.is_none_or(|only| only == it.0));
        matching.map(|(serial, _)| RequestId { actor, serial }).min()
    }

    /// How far the owner's answer to a request may reach, if the owner may answer it.
    pub(crate) fn owners_range(
        self,
        actor: ActorId,
        name: Key,
        only: Option<Serial>,
    ) -> Option<f64> {
        let task = self.asking(self.find_request(actor, name, only)?)?;
        let Step::Request { answered_by: super::Answerer::Owner, range, .. } =
            task.current(self.library)?
        else {
            return None;
        };
        crate::formula::Env::of(self, &task.scope).number(range.as_ref()?).ok()
    }

    pub(crate) fn request_name(self, request: RequestId) -> Option<Key> {
        self.asking(request)?.request().map(|it| it.1)
    }
}

impl Context<'_> {
    pub(super) fn request(&mut self, id: TaskId, step: &Step) -> Taken {
        let &Step::Request { name, ref with, ref timeout, detached, .. } = step else {
            return Ok(());
        };
        let (params, target) =
            self.evaluate(id, |seat, env| Ok((env.params(with)?, seat.scope.target())))?;
        let patience = self.timeout(id, timeout.as_ref())?.unwrap_or(limits::REQUEST_WAIT);
        let asker = if detached { self.detach(id)? } else { id };
        let request =
            self.edit(id.actor, Sections::SCRIPTS).ok_or(Halt::Gone)?.scripts.numbered.next();
        self.emit(id.actor, EventKinds::REQUESTS, || EventKind::Requested {
            request,
            name,
            params,
            target,
        });
        self.wait_for(asker, Wait::Request { request, name }, Some(patience))
    }

    /// A task of its own, standing at the same step, which nothing that ends can take along.
    fn detach(&mut self, id: TaskId) -> Taken<TaskId> {
        let task = self.task_mut(id)?;
        let (dice, (block, next)) = (
            task.scope.dice.fork(),
            task.frames.last().map(|it| (it.block, it.next)).ok_or(Halt::Gone)?,
        );
        let scope = Scope { dice, ..task.scope.clone() };
        let start = Start {
            steps: Steps(Some(block)),
            scope,
            owner: Owner::Actor,
            agent: task.agent,
            cause: task.cause,
        };
        let asker = self.add_task(start, Role::Request, Bond::Detached, None).ok_or(Halt::Gone)?;
        self.task_mut(asker)?.frames[0].next = next;
        Ok(asker)
    }

    /// Runs `on_result` once for each actor in `data`, or once if it has something but no actor.
    pub(crate) fn answer(
        &mut self,
        request: RequestId,
        data: &TargetData,
        more: bool,
    ) -> Result<(), CommandError> {
        data.validate(self.library)?;
        let task = self.view().asking(request).ok_or(CommandError::NoSuchRequest)?;
        let id = TaskId { actor: request.actor, serial: task.serial };
        let Some(&Step::Request { on_result, .. }) = task.current(self.library) else {
            return Err(CommandError::NoSuchRequest);
        };
        self.state.stage.cause = task.cause;
        if !data.is_empty() {
            for index in 0..data.actors.len().max(1) {
                let one = TargetData {
                    actors: Vec::from_iter(data.actors.get(index).copied()),
                    tags: data.tags.clone(),
                    ..*data
                };
                let _ = self.fork(id, on_result, Role::Result(id.serial), |scope| {
                    scope.bindings.index = index as u32;
                    one.aim(scope);
                });
            }
            self.task_mut(id).into_iter().for_each(|task| data.clone().aim(&mut task.scope));
        }
        if !more {
            self.close_request(id);
        }
        Ok(())
    }

    pub(super) fn close_request(&mut self, id: TaskId) {
        match self.task(id).map(|task| (task.role, task.request())) {
            Ok((Role::Request, _)) => self.remove_task(id),
            Ok((_, Some((request, name)))) => {
                self.emit(id.actor, EventKinds::REQUESTS, || EventKind::RequestClosed {
                    request,
                    name,
                });
                self.wake(id);
            }
            _ => {}
        }
    }
}
