//! Pressed, held and buffered input.

use gas_tags::Tag;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Activate, ActivationId, ActivationPolicy, Body, Refusal, Signal};
use crate::actor::Hold;
use crate::formula::{Bindings, Env};
use crate::world::{Due, Job, Subscriptions};
use crate::{
    AbilityId, ActorId, ActorRef, CommandError, Context, Duration, Sections, Serial, TargetData,
    Time,
};

/// What came of a press.
#[derive(Clone, Debug, PartialEq)]
pub enum PressOutcome {
    /// It activated the ability that has the input.
    Activated(ActivationId),
    /// It ended a `WaitPress`.
    Taken,
    /// The ability cannot activate yet, and will if it can within its `buffer`.
    Buffered,
    /// The ability cannot activate. One that fires while held will when it can.
    Refused(Refusal),
    /// No granted ability and no wait takes this input.
    Unbound,
}

/// An input that is held, or whose press is buffered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pressed {
    pub input: Tag,
    pub target: Option<ActorId>,
    pub aim: Option<Box<TargetData>>,
    held: bool,
    /// Whether holding it may activate its ability again.
    repeats: bool,
    fired: Option<Time>,
    buffered_until: Option<Time>,
    /// When to look at it again, if nothing else has changed by then.
    pub retry: Time,
}

impl Pressed {
    fn is_pending(&self) -> bool {
        self.repeats || self.buffered_until.is_some()
    }

    fn activate(&self, ability: AbilityId) -> Activate {
        Activate { target: self.target, aim: self.aim.clone(), ..ability.into() }
    }
}

impl ActorRef<'_> {
    /// The ability that an input activates: the newest grant that takes it.
    pub fn bound_to(self, input: Tag) -> Option<AbilityId> {
        let mut offers = self.actor.holds.iter().rev().filter_map(Hold::offer);
        offers
            .find(|it| it.input.or(self.view.library.abilities[it.ability].input) == Some(input))
            .map(|it| it.ability)
    }

    /// Whether an input is being held.
    pub fn is_holding(self, input: Tag) -> bool {
        self.actor.abilities.inputs.iter().any(|it| it.input == input && it.held)
    }

    /// The input that an activation listens to.
    pub(crate) fn input_of(self, run: Serial) -> Option<Tag> {
        let run = self.actor.abilities.run(run)?;
        let rebound = || {
            self.actor
                .holds
                .iter()
                .rev()
                .filter_map(Hold::offer)
                .find(|it| it.ability == run.ability)?
                .input
        };
        run.input.or_else(rebound).or(self.view.library.abilities[run.ability].input)
    }

    pub(crate) fn subscribe_inputs(self, subscriptions: &mut Subscriptions) {
        let library = self.view.library;
        for pressed in self.actor.abilities.inputs.iter().filter(|it| it.is_pending()) {
            subscriptions.add(
                Some(self.id),
                Sections::ABILITIES
                    | Sections::ATTRIBUTES
                    | Sections::TAGS
                    | Sections::EFFECTS
                    | Sections::DATA,
            );
            let Some(def) = self.bound_to(pressed.input).map(|it| &library.abilities[it]) else {
                continue;
            };
            let bindings =
                Bindings { target: pressed.target, ..Bindings::of(self.id, Time::START) };
            [&def.activate_if, &def.target_if]
                .into_iter()
                .flatten()
                .for_each(|it| subscriptions.follow(library, it, &bindings));
        }
    }
}

impl Context<'_> {
    pub(crate) fn press(
        &mut self,
        actor: ActorId,
        input: Tag,
        target: Option<ActorId>,
        aim: Option<&TargetData>,
    ) -> Result<PressOutcome, CommandError> {
        self.known(input)?;
        aim.map(|it| it.validate(self.library)).transpose()?;
        let target = target.or_else(|| aim?.actors.first().copied());
        target.map(|it| self.actor(it)).transpose()?;
        let (library, now, bound) = (self.library, self.now(), self.actor(actor)?.bound_to(input));
        let repeats =
            bound.is_some_and(|it| library.abilities[it].activation == ActivationPolicy::WhileHeld);
        let aim = aim.cloned().map(Box::new);
        let mut pressed = Pressed {
            input,
            target,
            aim,
            held: true,
            repeats,
            fired: None,
            buffered_until: None,
            retry: Time::NEVER,
        };

        self.tell_classes(actor, input, true);
        let outcome = match bound {
            _ if self.end_input_waits(actor, input, Some(&pressed)) => PressOutcome::Taken,
            None => PressOutcome::Unbound,
            Some(ability) => {
                match self.activate_by(actor, &pressed.activate(ability), None, Some(input)) {
                    Ok(activation) => {
                        pressed.fired = Some(now);
                        PressOutcome::Activated(activation)
                    }
                    Err(refusal) => {
                        let holder = self.actor(actor)?;
                        let buffer = library.abilities[ability].buffer.as_ref();
                        let buffer = buffer.and_then(|it| {
                            Env::new(holder.view, holder.bindings_of(ability)).duration(it).ok()
                        });
                        pressed.buffered_until =
                            buffer.filter(|&it| it > Duration::ZERO).map(|it| now + it);
                        pressed
                            .buffered_until
                            .map_or(PressOutcome::Refused(refusal), |_| PressOutcome::Buffered)
                    }
                }
            }
        };
        if pressed.is_pending() {
            self.unsettle(actor);
        }
        self.store_input(actor, input, Some(pressed));
        Ok(outcome)
    }

    pub(crate) fn release_input(&mut self, actor: ActorId, input: Tag) -> Result<(), CommandError> {
        self.known(input)?;
        let inputs = &self.actor(actor)?.actor.abilities.inputs;
        let Some(pressed) = inputs.iter().find(|it| it.input == input && it.held) else {
            return Ok(());
        };
        let buffered = pressed.buffered_until.map(|_| Pressed {
            held: false,
            repeats: false,
            ..pressed.clone()
        });
        self.store_input(actor, input, buffered);
        self.end_input_waits(actor, input, None);
        self.tell_classes(actor, input, false);
        Ok(())
    }

    /// A press that came a little early for a `WaitPress` counts for it.
    pub(crate) fn spend_buffered_press(&mut self, actor: ActorId, input: Tag) {
        let mut inputs = self.stored(actor).into_iter().flat_map(|it| it.abilities.inputs.iter());
        let buffered = inputs.find(|it| it.input == input && it.buffered_until.is_some());
        if let Some(pressed) = buffered.cloned()
            && self.end_input_waits(actor, input, Some(&pressed))
        {
            let spent = Pressed { buffered_until: None, ..pressed };
            self.store_input(actor, input, Some(spent).filter(|it| it.held));
            self.unsettle(actor);
        }
    }

    /// Lets go of all that the actor holds, and forgets buffered presses.
    pub fn release_all_input(&mut self, actor: ActorId) {
        while let Some(input) =
            self.stored(actor).and_then(|it| it.abilities.inputs.first()).map(|it| it.input)
        {
            let _ = self.release_input(actor, input);
            self.store_input(actor, input, None);
        }
    }

    fn store_input(&mut self, actor: ActorId, input: Tag, pressed: Option<Pressed>) {
        let Some(inputs) = self.edit(actor, Sections::ABILITIES).map(|it| &mut it.abilities.inputs)
        else {
            return;
        };
        match (inputs.iter().position(|it| it.input == input), pressed) {
            (Some(at), Some(pressed)) => inputs[at] = pressed,
            (Some(at), None) => drop(inputs.remove(at)),
            (None, pressed) => inputs.extend(pressed),
        }
    }

    fn tell_classes(&mut self, actor: ActorId, input: Tag, pressed: bool) {
        let Ok(holder) = self.actor(actor) else { return };
        let classes = holder
            .actor
            .abilities
            .live()
            .filter(|run| matches!(self.library.abilities[run.ability].class, Body::Class(_)));
        let listening: SmallVec<[_; 4]> = classes
            .map(|run| run.serial)
            .filter(|&run| holder.input_of(run) == Some(input))
            .collect();
        listening
            .into_iter()
            .for_each(|run| self.queue(actor, Job::Signal(run, Signal::Input { pressed })));
    }

    pub(crate) fn retry_inputs(&mut self, actor: ActorId) {
        let now = self.now();
        let inputs = self
            .edit(actor, Sections::ABILITIES)
            .into_iter()
            .flat_map(|it| it.abilities.inputs.iter_mut());
        inputs.filter(|it| it.retry <= now).for_each(|it| it.retry = Time::NEVER);
        self.unsettle(actor);
    }

    /// Fires what is held or buffered, if it can fire now.
    pub(crate) fn refresh_inputs(&mut self, actor: ActorId) {
        let Some(inputs) =
            self.stored(actor).map(|it| &it.abilities.inputs).filter(|it| !it.is_empty())
        else {
            return;
        };
        // One whose own timer is due waits for that, and so for the ticks and ends at this instant.
        let pending = inputs.iter().filter(|it| it.is_pending() && it.retry != self.now());
        for before in pending.cloned().collect::<SmallVec<[_; 4]>>() {
            let mut pressed = before.clone();
            self.try_again(actor, &mut pressed);
            if pressed != before {
                self.schedule(actor, pressed.retry, Due::Input, Serial::default());
                self.store_input(
                    actor,
                    before.input,
                    Some(pressed).filter(|it| it.held || it.is_pending()),
                );
            }
        }
    }

    fn try_again(&mut self, actor: ActorId, pressed: &mut Pressed) {
        let (Ok(holder), now) = (self.actor(actor), self.now()) else { return };
        let bound = holder.bound_to(pressed.input).map(|it| (it, &self.library.abilities[it]));
        pressed.retry = Time::NEVER;
        // A held input outlasts its target.
        pressed.target.take_if(|target| holder.view.actor(*target).is_err());
        pressed
            .aim
            .iter_mut()
            .for_each(|aim| aim.actors.retain(|&it| holder.view.actor(it).is_ok()));
        if let Some((ability, def)) =
            bound.filter(|it| !holder.is_active(it.0) || pressed.buffered_until.is_some())
        {
            let wanted =
                pressed.buffered_until.is_some() || def.activation == ActivationPolicy::WhileHeld;
            let (activate, cooldown) = (pressed.activate(ability), holder.cooldown(ability));
            let recharged = cooldown.recharging.filter(|_| def.clock.is_none()).map(|(_, end)| end);
            if !wanted || holder.can_activate(activate.clone()).is_err() {
                pressed.retry = recharged.unwrap_or(Time::NEVER);
            } else if pressed.fired == Some(now) {
                // It fires once in an instant. With no cooldown to pace it, it needs another press.
                pressed.repeats = def.cooldown.is_some();
                pressed.retry = recharged
                    .unwrap_or(now + holder.cooldown_length(ability).max(Duration::MILLISECOND));
            } else {
                self.state.stage.cause = crate::Cause::Outside;
                let _ = self.activate_by(actor, &activate, None, Some(pressed.input));
                (pressed.fired, pressed.buffered_until) = (Some(now), None);
            }
        }
        pressed.buffered_until.take_if(|until| *until <= now);
        pressed.retry = if pressed.is_pending() {
            pressed.retry.min(pressed.buffered_until.unwrap_or(Time::NEVER))
        } else {
            Time::NEVER
        };
    }
}
