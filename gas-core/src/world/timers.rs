//! Deadlines live in their actors. This queue is only an index over them.

use super::clone_in_place;
use super::deadline::{Deadline, Due};
use super::wheel::Wheel;
use crate::actor::Actor;
use crate::{ActorId, Context, EffectHandle, Library, Serial, Time};

/// A deadline that moves or goes leaves its entry behind, to be skipped when its time comes.
#[derive(Debug, Default)]
pub(crate) struct Timers {
    queue: Wheel,
    /// The length at which entries that were left behind are cleared out.
    crowded_at: usize,
}

clone_in_place!(Timers { queue, crowded_at });

impl Actor {
    /// Calls `found` with each deadline on the world's clock.
    pub(crate) fn deadlines(&self, library: &Library, mut found: impl FnMut(Time, Due, Serial)) {
        let mut found = |at, due, serial| {
            if at != Time::NEVER {
                found(at, due, serial)
            }
        };
        for effect in self
            .effects
            .active
            .iter()
            .filter(|it| !it.is_paused() && library.effects[it.effect].clock.is_none())
        {
            found(effect.next_tick, Due::EffectTick, effect.serial);
            found(effect.ends, Due::EffectEnd, effect.serial);
        }
        self.scripts.tasks.iter().for_each(|task| found(task.deadline, Due::Task, task.serial));
        self.scripts.alarms.iter().for_each(|set| {
            found(set.at, if set.last { Due::LastAlarm } else { Due::Alarm }, set.serial)
        });
        self.montage.iter().for_each(|playing| found(playing.ends, Due::Montage, playing.serial));
        self.abilities
            .cooldowns
            .iter()
            .for_each(|it| found(it.deadline(), Due::Cooldown, Serial::default()));
        self.abilities.inputs.iter().for_each(|it| found(it.retry, Due::Input, Serial::default()));
    }

    #[inline]
    fn is_due(&self, deadline: Deadline) -> bool {
        let (at, serial) = (deadline.at, deadline.serial());
        match deadline.due() {
            Due::EffectTick => {
                self.effects.get(serial).is_some_and(|it| it.next_tick == at && !it.is_paused())
            }
            Due::EffectEnd => {
                self.effects.get(serial).is_some_and(|it| it.ends == at && !it.is_paused())
            }
            Due::Task => self.scripts.task(serial).is_some_and(|it| it.deadline == at),
            Due::Alarm | Due::LastAlarm => {
                self.scripts.alarms.iter().any(|it| it.serial == serial && it.at == at)
            }
            Due::Montage => self.montage.is_some_and(|it| it.serial == serial && it.ends == at),
            Due::Cooldown => self.abilities.cooldowns.iter().any(|it| it.deadline() == at),
            Due::Input => self.abilities.inputs.iter().any(|it| it.retry == at),
        }
    }
}

impl crate::View<'_> {
    /// Time alone changes nothing before this instant. It may pass without a change too.
    pub fn next_deadline(self) -> Time {
        self.state.timers.queue.first()
    }
}

impl Context<'_> {
    #[inline(always)]
    pub(crate) fn schedule(&mut self, actor: ActorId, at: Time, due: Due, serial: Serial) {
        if at != Time::NEVER {
            self.state.timers.queue.push(Deadline::new(actor, at, due, serial));
        }
    }

    /// Fires each timer up to `end` at its own instant, and then moves the clock there.
    #[inline(always)]
    pub(crate) fn run_until(&mut self, end: Time) {
        if !self.state.timers.queue.is_quiet_until(end) {
            self.fire_until(end);
        }
        self.state.now = end;
        if self.state.timers.queue.len() > self.state.timers.crowded_at {
            self.index_timers();
        }
    }

    #[inline(never)]
    fn fire_until(&mut self, end: Time) {
        while let Some(entry) = self.state.timers.queue.pop(end) {
            if let batch @ [_, ..] = self.state.timers.queue.next_batch() {
                self.preload(batch);
            }
            if self.stored(entry.actor()).is_some_and(|it| it.is_due(entry)) {
                self.state.now = self.state.now.max(entry.at);
                self.fire(entry);
                self.settle();
            }
        }
    }

    /// First the actors, and then the lists that they point to.
    #[inline(never)]
    fn preload(&self, batch: &[Deadline]) {
        let firsts = || batch.chunk_by(|a, b| a.actor() == b.actor()).map(|run| run[0]);
        firsts().filter_map(|it| self.stored(it.actor())).for_each(Actor::preload_itself);
        for (deadline, actor) in firsts().filter_map(|it| Some((it, self.stored(it.actor())?))) {
            actor.preload_for_effect();
            if deadline.due() != Due::EffectTick {
                actor.preload_belongings();
            }
        }
    }

    #[inline]
    fn fire(&mut self, deadline: Deadline) {
        let (actor, serial) = (deadline.actor(), deadline.serial());
        match deadline.due() {
            Due::Cooldown => self.update_cooldown_tags(actor),
            Due::EffectTick => self.tick(EffectHandle { actor, serial }),
            Due::EffectEnd => self.expire(EffectHandle { actor, serial }),
            Due::Task => self.reach_deadline(actor, serial),
            Due::Alarm | Due::LastAlarm => self.ring(actor, serial),
            Due::Montage => self.end_montage(actor, false),
            Due::Input => self.retry_inputs(actor),
        }
    }

    #[cold]
    pub(crate) fn index_timers(&mut self) {
        let Timers { queue, crowded_at } = &mut self.state.timers;
        queue.reset(self.state.now);
        let mut index = |(id, actor): (ActorId, &Actor)| {
            actor.deadlines(self.library, |at, due, serial| {
                queue.push(Deadline::new(id, at, due, serial))
            })
        };
        match self.state.machine.own() {
            None => self.state.actors.iter().for_each(index),
            Some(own) => {
                self.state.actors.get(own).into_iter().for_each(|actor| index((own, actor)))
            }
        }
        *crowded_at = 2 * (queue.len() + self.state.actors.highest as usize) + 256;
    }
}
