use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Serialize};

use super::ActivationId;
use crate::formula::{Dice, is_true};
use crate::module::Wake;
use crate::{
    AbilityId, ActorId, CommandError, CommitPart, Context, Duration, EndReason, Fault, Formula,
    MontageId, Owner, Playing, Scope, Sections, Steps,
};

/// One of an activation's timers, by a number that its class chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Timer(pub u32);

/// What a class's hooks get: their activation, and by `Deref` the world.
pub struct Activation<'a> {
    pub(super) world: Context<'a>,
    pub(super) id: ActivationId,
    pub(super) ability: AbilityId,
    pub(super) scope: Scope,
}

impl<'a> Deref for Activation<'a> {
    type Target = Context<'a>;

    fn deref(&self) -> &Context<'a> {
        &self.world
    }
}

impl DerefMut for Activation<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.world
    }
}

impl Activation<'_> {
    /// Its id.
    pub fn id(&self) -> ActivationId {
        self.id
    }

    /// Whose it is.
    pub fn actor_id(&self) -> ActorId {
        self.id.actor
    }

    /// The ability that is running.
    pub fn ability(&self) -> AbilityId {
        self.ability
    }

    /// Its target, level and triggering event.
    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    /// The owner for tags, cues and grants on its actor that must end with it.
    pub fn owner(&self) -> Owner {
        Owner::Activation(self.id.serial)
    }

    /// A formula's value in its scope. One that has none reports a fault, and gives zero.
    pub fn number(&mut self, formula: &Formula) -> f64 {
        let value = self.world.view().evaluate(formula, &mut self.scope);
        value
            .inspect_err(|&error| {
                self.world.fault(self.id.actor, Fault::Ability(self.ability, error))
            })
            .unwrap_or_default()
    }

    /// The same, as a length of time.
    pub fn duration(&mut self, seconds: &Formula) -> Duration {
        Duration::from_secs(self.number(seconds))
    }

    /// The same, as a condition.
    pub fn holds(&mut self, condition: &Formula) -> bool {
        is_true(self.number(condition))
    }

    /// Starts a timer, or starts it again.
    pub fn set_timer(&mut self, timer: Timer, delay: Duration) {
        self.world.arm(self.id.actor, self.owner(), delay, false, Wake::Class(timer));
    }

    /// Stops a timer.
    pub fn clear_timer(&mut self, timer: Timer) {
        let owner = self.owner();
        self.world
            .disarm(self.id.actor, |set| set.owner == owner && set.wake == Wake::Class(timer));
    }

    /// Plays a montage, whose end the class hears of. Cancelling the activation stops it.
    pub fn play_montage(&mut self, montage: MontageId) -> Result<Playing, CommandError> {
        self.world.play_montage_for(self.id, montage)
    }

    /// Starts a step list in its scope, once the hook has returned. Waits in it end with the activation.
    pub fn run_steps(&mut self, steps: Steps) {
        self.run_steps_with(steps, |scope| scope);
    }

    /// The same, in a changed copy of its scope: with another `target` or an `index`, say.
    pub fn run_steps_with(&mut self, steps: Steps, adapt: impl FnOnce(Scope) -> Scope) {
        let dice = Dice::fork(&mut self.scope.dice);
        self.world.run_steps(steps, adapt(Scope { dice, ..self.scope.clone() }), self.owner());
    }

    /// Pays cost and cooldown, or one of them. If it cannot, it ends the activation and gives false.
    pub fn commit(&mut self, only: Option<CommitPart>) -> bool {
        self.world.commit_or_end(self.id.actor, self.id.serial, only)
    }

    /// Says whether calls and other abilities can cancel it.
    pub fn set_cancellable(&mut self, cancellable: bool) {
        if let Some(run) = self
            .world
            .edit(self.id.actor, Sections::ABILITIES)
            .and_then(|it| it.abilities.run_mut(self.id.serial))
        {
            run.cancellable = cancellable;
        }
    }

    /// Ends it as completed.
    pub fn end(&mut self) {
        self.world.end_activation(self.id, EndReason::Completed);
    }

    /// Ends it as cancelled.
    pub fn abort(&mut self) {
        self.world.end_activation(self.id, EndReason::Cancelled);
    }
}
