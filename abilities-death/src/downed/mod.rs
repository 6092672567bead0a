//! Going down, bleeding out, and the two ways out of it.

mod config;
mod revive;
mod squad;

use gas_core::{ActorId, Context, Duration, GameplayEvent, Owner, Serial, Time};

pub use config::{Downed, Readout};
pub(crate) use revive::{revive, revive_by_tag};
pub(crate) use squad::{SquadWatch, alert_squads, check_squad};

use crate::alarm::Due;
use crate::fate::{BleedOut, Downing, Fall, Fate, Phase, set_phase};
use crate::rules::Rules;
use crate::{DeathError, DeathEvent, PlayerEvent, death, interaction, score};

/// A downed actor's state, with settings that can be kept while the world changes.
pub(crate) fn downed<'a>(
    world: &Context<'a>,
    actor: ActorId,
) -> Result<(Downing, &'a Downed), DeathError> {
    let downing = Phase::of(world.actor(actor)?).downing().ok_or(DeathError::NotDowned)?;
    Ok((downing, world.library().class(downing.fall.ability).ok_or(DeathError::NotDowned)?))
}

impl Downed {
    /// Goes down, or dies at once when the hit was `fatal` or no down is left.
    fn enter(&self, world: &mut Context<'_>, actor: ActorId, fall: Fall, fatal: bool) {
        let Some(rules) = Rules::of(world.library()) else { return };
        let (now, downs) = (world.now(), world.data::<Fate>(actor).downs);
        let scale = libm::pow(
            fall.number(world, &self.duration_scale, fall.scope(world, actor)),
            downs.into(),
        );
        let duration = Duration::from_secs(
            fall.number(world, &self.duration, fall.scope(world, actor)) * scale,
        );
        if fatal
            || duration < Duration::MILLISECOND
            || self.max_downs.is_some_and(|limit| downs >= limit)
        {
            return self.die(world, actor, fall, None, now);
        }
        death::trace(world, actor, fall.by, "downed");
        let timer = BleedOut { ends: now + duration, duration, paused_at: None };
        let radius = fall.number(world, &self.radius, fall.scope(world, actor)).max(0.0);
        let downing = Downing { fall, since: now, timer, radius, pausers: 0, self_reviving: false };
        world.update(actor, |fate: &mut Fate| {
            (fate.phase, fate.downs) = (Phase::Downed(downing), downs.saturating_add(1))
        });
        let _ = world.add_tag(actor, rules.tags.downed, Owner::Actor);
        self.announce(world, actor, downing);
        score::credit(world, fall.by, actor, |score| &mut score.downs);
        let _ = self.downed_montage.map(|montage| world.play_montage(actor, montage));
        world.set_last_alarm(actor, Owner::Activation(fall.run), duration, &Due::BleedOut);
        world.run_steps(self.on_downed, fall.scope(world, actor), Owner::Activation(fall.run));
        interaction::scan(world, actor);
        if self.squad_wipe {
            world.update_world(|SquadWatch(watched)| watched.push(actor));
        }
        alert_squads(world);
    }

    fn take_hit(
        &self,
        world: &mut Context<'_>,
        actor: ActorId,
        downing: Downing,
        hit: &GameplayEvent,
    ) {
        let fall = downing.fall;
        let scope = fall.scope(world, actor).with_event(hit);
        if self.die_when.as_ref().is_some_and(|it| fall.number(world, it, scope.clone()) != 0.0) {
            return drop(finish_off(world, actor, hit.instigator));
        }
        let penalty = Duration::from_secs(fall.number(world, &self.damage_penalty, scope));
        if penalty > Duration::ZERO
            && world.now() >= downing.since + fall.duration(world, actor, &self.grace)
        {
            retime(
                world,
                actor,
                Downing {
                    timer: BleedOut { ends: downing.timer.ends - penalty, ..downing.timer },
                    ..downing
                },
            );
        }
    }

    fn die(
        &self,
        world: &mut Context<'_>,
        actor: ActorId,
        fall: Fall,
        finisher: Option<ActorId>,
        fell: Time,
    ) {
        self.death.start(world, actor, fall, finisher, fell, self.on_death_started);
    }

    pub(crate) fn stop_downed_montage(&self, world: &mut Context<'_>, actor: ActorId) {
        if world
            .actor(actor)
            .ok()
            .and_then(|it| it.montage())
            .is_some_and(|playing| Some(playing.montage) == self.downed_montage)
        {
            world.stop_montage(actor);
        }
    }
}

/// Publishes a timer that has moved, or bleeds out when nothing is left of it.
fn retime(world: &mut Context<'_>, actor: ActorId, downing: Downing) {
    let (timer, remaining) = (downing.timer, downing.timer.remaining(world.now()));
    set_phase(world, actor, Phase::Downed(downing));
    if remaining == Duration::ZERO {
        return drop(finish_off(world, actor, None));
    }
    world.report(actor, &DeathEvent::BleedOutChanged { timer, remaining });
    match timer.paused_at {
        Some(_) => world.clear_alarm(actor, &Due::BleedOut),
        None => world.set_last_alarm(
            actor,
            Owner::Activation(downing.fall.run),
            remaining,
            &Due::BleedOut,
        ),
    }
}

/// Counts an interaction that holds the timer still, or one less, if the actor is still down under `run`.
pub(crate) fn pause(world: &mut Context<'_>, actor: ActorId, run: Serial, paused: bool) {
    let Some(mut downing) = Phase::at(world, actor).downing().filter(|it| it.fall.run == run)
    else {
        return;
    };
    downing.pausers =
        if paused { downing.pausers.saturating_add(1) } else { downing.pausers.saturating_sub(1) };
    if (downing.pausers > 0) == downing.timer.paused_at.is_some() {
        return set_phase(world, actor, Phase::Downed(downing));
    }
    let now = world.now();
    downing.timer = BleedOut {
        ends: now + downing.timer.remaining(now),
        paused_at: paused.then_some(now),
        ..downing.timer
    };
    retime(world, actor, downing);
}

/// Ends all that belongs to being down, but the tag: the caller takes that off when it is ready.
pub(crate) fn leave(world: &mut Context<'_>, actor: ActorId) {
    let Ok((downing, config)) = downed(world, actor) else { return };
    set_phase(world, actor, Phase::Standing);
    for alarm in [Due::BleedOut, Due::SelfRevive, Due::SquadCheck, Due::Scan] {
        world.clear_alarm(actor, &alarm);
    }
    if config.squad_wipe {
        world.update_world(|SquadWatch(watched)| watched.retain(|&it| it != actor));
    }
    world.report(actor, &DeathEvent::DownedEnded);
    world.report(actor, &PlayerEvent::ReadoutEnded);
    interaction::withdraw(world, actor, downing);
}

/// Ends a downed actor, at a finisher's hands or at nobody's.
pub(crate) fn finish_off(
    world: &mut Context<'_>,
    actor: ActorId,
    by: Option<ActorId>,
) -> Result<(), DeathError> {
    let (Downing { fall, since, .. }, config) = downed(world, actor)?;
    death::trace(world, actor, by, if by.is_some() { "finished off" } else { "bled out" });
    leave(world, actor);
    world.report(actor, &DeathEvent::FinishedOff { by });
    config.stop_downed_montage(world, actor);
    world.run_steps(
        config.on_finished_off,
        fall.scope(world, actor).with_instigator(by),
        Owner::Afterlife,
    );
    config.die(world, actor, fall, by, since);
    Ok(())
}

pub(crate) fn give_up(world: &mut Context<'_>, actor: ActorId) -> Result<(), DeathError> {
    if downed(world, actor)?.1.give_up {
        finish_off(world, actor, None)
    } else {
        Err(DeathError::CannotGiveUp)
    }
}
