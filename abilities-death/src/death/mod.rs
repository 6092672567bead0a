//! The one dying path, which `Death` takes at once and `Downed` at its end.

mod body;
mod config;
mod ragdoll;

use gas_core::{
    AbilityDef, Activation, ActorId, ActorRef, Context, Duration, EndReason, Fault, Formula,
    HasTags, Narrator, Owner, Scope, Steps, Tag, Time,
};

pub use body::{Body, Rig};
pub use config::{Camera, Death};
pub(crate) use config::{can_fall, takes_death};
pub(crate) use ragdoll::{Ragdoll, set_ragdoll};

use crate::alarm::Due;
use crate::fate::{Awaiting, Dying, Fall, Phase, set_phase};
use crate::rules::Rules;
use crate::{DeathEvent, PlayerEvent, downed, health, respawn, score};

/// While any death status holds, only abilities that survive death can start.
pub(crate) fn gate(actor: ActorRef<'_>, ability: &AbilityDef) -> Option<Tag> {
    let tags = &Rules::of(actor.world().library())?.tags;
    (actor.has(tags.status) && !ability.tags().has(tags.survives_death)).then_some(tags.is_dead)
}

pub(crate) fn cancel_abilities(
    world: &mut Context<'_>,
    rules: &Rules,
    actor: ActorId,
    except: Option<gas_core::ActivationId>,
) {
    let library = world.library();
    let doomed = |&(id, ability): &(_, _)| {
        Some(id) != except
            && !library
                .ability(ability)
                .is_some_and(|def| def.tags().has(rules.tags.survives_death))
    };
    let running: smallvec::SmallVec<[_; 8]> =
        world.actor(actor).into_iter().flat_map(ActorRef::activations).filter(doomed).collect();
    // Also those that cannot be cancelled: nothing runs on into the next life unless it says so.
    running.into_iter().for_each(|(id, _)| world.end_activation(id, EndReason::Cancelled));
}

pub(crate) fn trace(world: &Context<'_>, actor: ActorId, by: Option<ActorId>, transition: &str) {
    let names = Narrator::new(world.view());
    tracing::debug!(actor = %names.actor(actor), by = %names.phrase("", by), "{transition}");
}

impl Fall {
    /// What both classes do first. `None` when another ability got there in the same instant.
    pub(crate) fn begin(run: &mut Activation<'_>) -> Option<Self> {
        let (id, by, rules) = (run.id(), run.scope().instigator(), Rules::of(run.library())?);
        if run.actor(id.actor).map_or(true, |it| can_fall(it, run.scope()).is_err()) {
            run.abort();
            return None;
        }
        cancel_abilities(run, rules, id.actor, Some(id));
        health::empty(run, rules, id.actor, by);
        Some(Self { ability: run.ability(), run: id.serial, by })
    }

    pub(crate) fn scope(self, world: &Context<'_>, actor: ActorId) -> Scope {
        world.view().scope_of(self.activation(actor)).with_instigator(self.by)
    }

    /// A setting's value. One that has none reports a fault, and gives zero.
    pub(crate) fn number(
        self,
        world: &mut Context<'_>,
        formula: &Formula,
        mut scope: Scope,
    ) -> f64 {
        let value = world.view().evaluate(formula, &mut scope);
        value
            .inspect_err(|&error| world.fault(scope.owner(), Fault::Ability(self.ability, error)))
            .unwrap_or_default()
    }

    pub(crate) fn duration(
        self,
        world: &mut Context<'_>,
        actor: ActorId,
        seconds: &Formula,
    ) -> Duration {
        Duration::from_secs(self.number(world, seconds, self.scope(world, actor)))
    }
}

impl Death {
    /// Starts death. `fell` is when the actor was downed, or now. `also` runs beside `on_death_started`.
    pub(crate) fn start(
        &self,
        world: &mut Context<'_>,
        actor: ActorId,
        fall: Fall,
        finisher: Option<ActorId>,
        fell: Time,
        also: Steps,
    ) {
        let Some(rules) = Rules::of(world.library()) else { return };
        trace(world, actor, fall.by, "death started");
        let (since, owner) = (world.now(), Owner::Activation(fall.run));
        set_phase(
            world,
            actor,
            Phase::Dead(Dying {
                fall,
                since,
                finished: false,
                ragdolled: false,
                awaiting: Awaiting::Nothing,
            }),
        );
        let _ = world.add_tag(actor, rules.tags.dying, Owner::Actor);
        let _ = world.remove_tag(actor, rules.tags.downed, Owner::Actor);
        self.announce(world, actor);
        score::record_kill(world, rules, actor, fall.by, finisher, fell);
        for steps in [self.on_death_started, also] {
            world.run_steps(steps, fall.scope(world, actor), Owner::Afterlife);
        }
        // Queued behind the designer's steps, so that they still find the life's effects.
        world.set_alarm(actor, Owner::Afterlife, Duration::ZERO, &Due::EndLife);

        let playing =
            self.montage.and_then(|it| world.play_montage_for(fall.activation(actor), it).ok());
        if self.ragdoll.unwrap_or(self.ragdoll_notify.is_some()) {
            let notified = |notify| {
                Some(
                    playing?.reaches(world.library().montage(playing?.montage)?.notify(notify)?)
                        - since,
                )
            };
            let delay = self
                .ragdoll_notify
                .map(notified)
                .unwrap_or_else(|| Some(fall.duration(world, actor, &self.ragdoll_delay)));
            delay
                .into_iter()
                .for_each(|delay| world.set_alarm(actor, Owner::Avatar, delay, &Due::Ragdoll));
        }
        if playing.is_none_or(|it| it.ends == Time::NEVER) {
            let delay = fall.duration(world, actor, &self.fallback_duration);
            world.set_alarm(actor, owner, delay, &Due::FinishDeath);
        }
        downed::alert_squads(world);
        respawn::plan(world, actor);
    }

    pub(crate) fn announce(&self, world: &mut Context<'_>, actor: ActorId) {
        world.report(actor, &DeathEvent::DeathStarted);
        world.report_with(actor, |_| PlayerEvent::DeathStarted(self.camera.clone()));
    }
}

/// Finishes a death that has started, and goes on to whatever comes after it.
pub(crate) fn finish(world: &mut Context<'_>, actor: ActorId) {
    if mark_finished(world, actor) {
        respawn::after_death(world, actor);
    }
}

/// Says whether there was a death to finish.
pub(crate) fn mark_finished(world: &mut Context<'_>, actor: ActorId) -> bool {
    let dying = Phase::at(world, actor).dying().filter(|it| !it.finished);
    let (Some(dying), Some(rules)) = (dying, Rules::of(world.library())) else { return false };
    trace(world, actor, dying.fall.by, "death finished");
    world.end_life(actor);
    set_phase(world, actor, Phase::Dead(Dying { finished: true, ..dying }));
    let _ = world.add_tag(actor, rules.tags.dead, Owner::Actor);
    let _ = world.remove_tag(actor, rules.tags.dying, Owner::Actor);
    world.report(actor, &DeathEvent::DeathFinished);
    world.end_activation(dying.fall.activation(actor), EndReason::Completed);
    true
}

fn dying_under(run: &Activation<'_>) -> Option<Dying> {
    Phase::at(run, run.actor_id()).dying().filter(|dying| dying.fall.run == run.id().serial)
}

pub(crate) fn montage_ended(run: &mut Activation<'_>) {
    let actor = run.actor_id();
    if dying_under(run).is_some_and(|dying| !dying.ragdolled) {
        finish(run, actor);
    }
}

/// An ability that is ended from outside still finishes its death.
pub(crate) fn activation_ended(run: &mut Activation<'_>, reason: EndReason) {
    let actor = run.actor_id();
    if dying_under(run).is_some() {
        if reason == EndReason::Despawned {
            _ = mark_finished(run, actor)
        } else {
            finish(run, actor)
        }
    }
}
