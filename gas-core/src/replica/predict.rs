//! The owner predicts its own actor by replaying unconfirmed input over the confirmed state.

use super::ledger::PATIENCE;
use super::local::Local;
use super::{Machine, Replica, derive};
use crate::{Cause, Command, Duration, Event, EventKind, Time};

/// How far past the confirmed state a prediction goes. On a link that is down, it stops there.
const HORIZON: Duration = Duration::from_millis(2_000);

/// The times of a prediction, all on the server's clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Forecast {
    /// Up to when the state that was written is known to hold.
    pub confirmed: Time,
    /// The estimate of the server's present, which the world then reads.
    pub now: Time,
    /// When input that is sent now will reach the server. The own actor runs up to here.
    pub until: Time,
    /// Whether the server has refused an input since the last prediction.
    pub refused: bool,
}

impl Replica {
    /// Puts the own actor back as it was confirmed, and runs it forward through the input that the
    /// server has not applied yet. There are no prediction keys: a wrong guess is simply not made again.
    pub fn predict<'a>(
        &mut self,
        forecast: Forecast,
        inputs: impl Iterator<Item = (Time, &'a Command)>,
    ) {
        self.report_newcomers();
        let (own, until) =
            (self.own, forecast.until.clamp(forecast.confirmed, forecast.confirmed + HORIZON));
        self.resimulate(forecast.confirmed, until, inputs);
        let fresh = self.events.len();
        let library = &*self.world.library;
        self.world.state.stage.events.edit(|predicted| {
            let shown = predicted.drain(..).filter(|it| it.kind.is_for_owner(library));
            self.ledger.predict(library, shown, &mut self.events);
        });
        let ending = |kind| {
            self.events.push(Event { at: forecast.now, actor: own, cause: Cause::Outside, kind })
        };
        self.ledger.give_up(forecast.confirmed, forecast.refused, &mut self.mispredicted, ending);
        self.tell_local(fresh);

        let state = &mut self.world.state;
        (state.stage.now, state.stage.machine) =
            (forecast.now, Machine::Predicting { own, lead: until - forecast.now });
        let Some(actor) = state.actors.unstamped(own) else { return };
        if self.displayed.is_none() {
            self.local = Local::new(&self.world.library, own, actor, until);
        }
        if let Some(local) = &mut self.local {
            local
                .follow(actor, until)
                .into_iter()
                .filter(|it| it.kind.is_record() && !matches!(it.kind, EventKind::Gameplay(_)))
                .for_each(|event| self.ledger.show(event, &mut self.events));
            local.overlay(actor);
        }
        let Ok(actor) = self.world.actor(own) else { return };
        derive::changes(self.displayed.as_ref(), actor, PATIENCE, |kind| {
            self.ledger.show(actor.event(kind), &mut self.events)
        });
        self.ledger.reconcile(actor.actor, |kind| self.events.push(actor.event(kind)));
        match &mut self.displayed {
            Some(displayed) => displayed.clone_from(actor.actor),
            none => *none = Some(actor.actor.clone()),
        }
    }

    fn resimulate<'a>(
        &mut self,
        from: Time,
        until: Time,
        inputs: impl Iterator<Item = (Time, &'a Command)>,
    ) {
        let (own, mut world) = (self.own, self.world.context());
        let (Some(confirmed), revision) = (&self.confirmed, world.state.stage.revision) else {
            return;
        };
        (world.state.stage.now, world.state.stage.machine) =
            (from, Machine::Predicting { own, lead: Duration::ZERO });
        if let Some(actor) = world.state.actors.unstamped(own) {
            actor.clone_from(confirmed);
            actor.watch.stamp_all(revision);
        }
        world.remember_bounds(own);
        world.index_timers();
        world.subscribe(own);
        // What comes of a module's command is for the server to say.
        for (at, command) in inputs.filter(|it| !matches!(it.1, Command::Module(_))) {
            world.run_until(at.clamp(world.now(), until));
            let _ = world.obey(command);
            world.settle();
        }
        world.run_until(until);
    }

    /// Gives a new input to the abilities that run only on this machine. Call it once for each.
    pub fn execute_locally(&mut self, command: &Command) {
        if let (Some(local), Ok(actor)) = (&mut self.local, self.world.actor(self.own)) {
            local.execute(actor, command);
        }
    }

    /// Lets local abilities hear the activations and gameplay events among those from `first` on.
    pub(super) fn tell_local(&mut self, first: usize) {
        for at in first..self.events.len() {
            if let (&EventKind::AbilityActivated { ability, .. }, Some(local)) =
                (&self.events[at].kind, &mut self.local)
            {
                local.make_way_for(ability);
            }
            if let (EventKind::Gameplay(heard), true) =
                (&self.events[at].kind, self.local.is_some())
            {
                let crate::GameplayEvent {
                    tag: event,
                    instigator: from,
                    target,
                    magnitude,
                    params: with,
                    tags,
                } = heard.clone();
                self.execute_locally(&Command::Send {
                    event,
                    to: self.own,
                    from,
                    target,
                    magnitude,
                    with,
                    tags,
                });
            }
        }
    }
}
