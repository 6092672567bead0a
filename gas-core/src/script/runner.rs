//! What takes a step: a stored task, or an ability's [opening](super::Opening).

use super::task::Taken;
use super::{Task, TaskId};
use crate::formula::{Dice, Env};
use crate::{ActorId, Cause, Context, FormulaError, Owner, Scope};

/// What a step is taken in, and on whose behalf.
#[derive(Clone, Copy)]
pub(super) struct Seat<'a> {
    pub scope: &'a Scope,
    /// In place of the scope's own.
    pub dice: Dice,
    pub owner: Owner,
    pub agent: Option<ActorId>,
    pub cause: Cause,
}

pub(super) trait Runner: Copy {
    fn actor(self) -> ActorId;
    fn seat<'a>(self, world: &'a Context<'_>) -> Taken<Seat<'a>>;
    fn keep_dice(self, world: &mut Context<'_>, dice: Dice);
}

impl Runner for TaskId {
    #[inline(always)]
    fn actor(self) -> ActorId {
        self.actor
    }

    #[inline(always)]
    fn seat<'a>(self, world: &'a Context<'_>) -> Taken<Seat<'a>> {
        let &Task { ref scope, owner, agent, cause, .. } = world.task(self)?;
        Ok(Seat { scope, dice: scope.dice, owner, agent, cause })
    }

    fn keep_dice(self, world: &mut Context<'_>, dice: Dice) {
        world.task_mut(self).into_iter().for_each(|task| task.scope.dice = dice);
    }
}

impl Context<'_> {
    /// Evaluates formulas in a runner's scope, and keeps the random draws that they make.
    #[inline(always)]
    pub(super) fn evaluate<T>(
        &mut self,
        runner: impl Runner,
        read: impl FnOnce(Seat<'_>, &Env<'_>) -> Result<T, FormulaError>,
    ) -> Taken<T> {
        let seat = runner.seat(self)?;
        let env = Env::of(self.view(), seat.scope);
        env.dice.set(seat.dice);
        let (value, dice) = (read(seat, &env)?, env.dice.get());
        if dice != seat.dice {
            runner.keep_dice(self, dice);
        }
        Ok(value)
    }
}
