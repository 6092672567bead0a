//! The first steps of an ability's script.
//!
//! Most scripts act and end at once. So steps are taken straight from the activation's scope, and a
//! [`Task`](super::Task) is stored only for a step that needs one.

use std::cell::Cell;

use super::runner::{Runner, Seat};
use super::task::{Halt, Start, Taken};
use super::{Bond, Role, TaskId};
use crate::ability::{Body, Run};
use crate::formula::Dice;
use crate::library::BlockId;
use crate::world::Job;
use crate::{AbilityId, ActorId, Cause, Context, EndReason, Fault, Owner, Scope, Serial, Steps};

/// How far a script has come that has no task yet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Opening {
    pub run: Serial,
    /// The number that is set aside for its task.
    pub task: Serial,
    pub next: u32,
    pub dice: Dice,
}

#[derive(Clone, Copy)]
struct Opener<'a> {
    actor: ActorId,
    run: Serial,
    dice: &'a Cell<Dice>,
}

impl Runner for Opener<'_> {
    #[inline(always)]
    fn actor(self) -> ActorId {
        self.actor
    }

    #[inline(always)]
    fn seat<'a>(self, world: &'a Context<'_>) -> Taken<Seat<'a>> {
        let Self { actor, run: serial, dice } = self;
        let run = world.stored(actor).and_then(|it| it.abilities.run(serial)).ok_or(Halt::Gone)?;
        Ok(Seat {
            scope: &run.scope,
            dice: dice.get(),
            owner: Owner::Activation(serial),
            agent: Some(actor),
            cause: Cause::Ability { actor, ability: run.ability },
        })
    }

    #[inline(always)]
    fn keep_dice(self, _: &mut Context<'_>, dice: Dice) {
        self.dice.set(dice);
    }
}

impl Context<'_> {
    /// Takes steps as [`resume`](Self::resume) does, until one needs a task.
    #[inline(always)]
    pub(crate) fn run_opening(
        &mut self,
        actor: ActorId,
        ability: AbilityId,
        block: BlockId,
        mut opening: Opening,
    ) {
        let (steps, run) = (&self.library.blocks[block], opening.run);
        loop {
            self.state.stage.cause = Cause::Ability { actor, ability };
            let step = steps.get(opening.next as usize);
            if !self.state.stage.agenda.is_quiet() {
                return self.continue_with(actor, Job::Open(opening));
            } else if step.is_some_and(|step| !step.is_action()) {
                return self.store_opening(actor, block, opening);
            } else if self.state.stage.agenda.is_exhausted(1) {
                self.cut_chain(actor);
                return self.end_run(actor, run, EndReason::Faulted);
            }
            let Some(step) = step else { return self.end_run(actor, run, EndReason::Completed) };
            let dice = &Cell::new(opening.dice);
            if let Err(Halt::Formula(error)) = self.act(Opener { actor, run, dice }, step) {
                self.fault(actor, Fault::Step(error));
                return self.end_run(actor, run, EndReason::Faulted);
            }
            (opening.next, opening.dice) = (opening.next + 1, dice.get());
            if self.stored(actor).and_then(|it| it.abilities.run(run)).is_none() {
                return;
            }
        }
    }

    /// Goes on with a script, once what its last step set off has run.
    #[inline(never)]
    pub(crate) fn resume_opening(&mut self, actor: ActorId, opening: Opening) {
        if let Some(&Run { ability, .. }) =
            self.stored(actor).and_then(|it| it.abilities.run(opening.run))
            && let Body::Script(Steps(Some(block))) = self.library.abilities[ability].class
        {
            self.run_opening(actor, ability, block, opening);
        }
    }

    #[inline(never)]
    fn store_opening(&mut self, actor: ActorId, block: BlockId, opening: Opening) {
        let Opening { run, task: serial, next, dice } = opening;
        let opener = Opener { actor, run, dice: &Cell::new(dice) };
        let Ok(Seat { scope, owner, agent, cause, .. }) = opener.seat(self) else { return };
        let (steps, scope) = (Steps(Some(block)), Scope { dice, ..scope.clone() });
        let start = Start { steps, scope, owner, agent, cause };
        let id = TaskId { actor, serial };
        self.store_task(id, start, Role::Body(run), Bond::Strict, serial);
        self.task_mut(id).into_iter().for_each(|task| task.frames[0].next = next);
        self.resume(actor, serial);
    }
}
