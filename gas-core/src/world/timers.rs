//! Deadlines live in their actors. This queue is only an index over them.

use super::deadline::{Deadline, Due};
use super::wheel::Wheel;
use super::{Stage, clone_in_place};
use crate::actor::Actor;
use crate::effect::ActiveEffect;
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

    /// The place of what an entry is for, in its list, if that is still due then.
    #[inline(always)]
    fn place_of(&self, deadline: Deadline) -> Option<usize> {
        let (at, serial) = (deadline.at, deadline.serial());
        let effect = |time: fn(&ActiveEffect) -> Time| {
            let (effects, place) = (&self.effects.active, self.effects.position(serial)?);
            (time(&effects[place]) == at && !effects[place].is_paused()).then_some(place)
        };
        let Self { scripts, abilities, montage, .. } = self;
        match deadline.due() {
            Due::EffectTick => effect(|it| it.next_tick),
            Due::EffectEnd => effect(|it| it.ends),
            Due::Task => scripts.position(serial).filter(|&it| scripts.tasks[it].deadline == at),
            Due::Alarm | Due::LastAlarm => {
                scripts.alarms.iter().position(|it| it.serial == serial && it.at == at)
            }
            Due::Montage => montage.iter().position(|it| it.serial == serial && it.ends == at),
            Due::Cooldown => abilities.cooldowns.iter().position(|it| it.deadline() == at),
            Due::Input => abilities.inputs.iter().position(|it| it.retry == at),
        }
    }
}

impl crate::View<'_> {
    /// Time alone changes nothing before this instant. It may pass without a change too.
    pub fn next_deadline(self) -> Time {
        self.state.stage.timers.queue.first()
    }
}

impl Stage {
    #[inline(always)]
    pub fn schedule(&mut self, actor: ActorId, at: Time, due: Due, serial: Serial) {
        if at != Time::NEVER {
            self.timers.queue.push(Deadline::new(actor, at, due, serial));
        }
    }
}

impl Context<'_> {
    #[inline]
    pub(crate) fn schedule(&mut self, actor: ActorId, at: Time, due: Due, serial: Serial) {
        self.state.stage.schedule(actor, at, due, serial);
    }

    /// Fires each timer up to `end` at its own instant, and then moves the clock there.
    #[inline(always)]
    pub(crate) fn run_until(&mut self, end: Time) {
        if !self.state.stage.timers.queue.is_quiet_until(end) {
            self.fire_until(end);
        }
        self.state.stage.now = end;
        if self.state.stage.timers.queue.len() > self.state.stage.timers.crowded_at {
            self.index_timers();
        }
    }

    #[inline(never)]
    fn fire_until(&mut self, end: Time) {
        while let Some(entry) = self.state.stage.timers.queue.pop(end) {
            if let Some(batches) = self.state.stage.timers.queue.next_batches() {
                self.preload(batches);
            }
            let Some(mut holder) = self.open(entry.actor()) else { continue };
            if let Some(at) = holder.place_of(entry) {
                holder.stage.now = holder.stage.now.max(entry.at);
                if entry.due() != Due::EffectTick || !holder.tick(at) {
                    self.fire(entry);
                }
                self.settle();
            }
        }
    }

    /// The actors of the batch after next, and the lists of those that were asked for before.
    #[inline(never)]
    fn preload(&self, [later, next]: [&[Deadline]; 2]) {
        self.each_actor(later).for_each(|(_, actor)| actor.preload_hot());
        for (due, actor) in self.each_actor(next) {
            match due {
                Due::EffectTick | Due::EffectEnd => actor.preload_effects(),
                _ => actor.preload_data(),
            }
        }
    }

    #[inline(always)]
    fn each_actor(&self, batch: &[Deadline]) -> impl Iterator<Item = (Due, &Actor)> {
        let mut last = ActorId::default();
        let firsts =
            batch.iter().filter(move |it| std::mem::replace(&mut last, it.actor()) != it.actor());
        firsts.filter_map(|it| Some((it.due(), self.stored(it.actor())?)))
    }

    /// Does what takes the world.
    #[inline(never)]
    fn fire(&mut self, deadline: Deadline) {
        let (actor, serial) = (deadline.actor(), deadline.serial());
        match deadline.due() {
            Due::Cooldown => self.update_cooldown_tags(actor),
            Due::EffectTick => self.execute_periodic(EffectHandle { actor, serial }),
            Due::EffectEnd => self.expire(EffectHandle { actor, serial }),
            Due::Task => self.reach_deadline(actor, serial),
            Due::Alarm | Due::LastAlarm => self.ring(actor, serial),
            Due::Montage => self.end_montage(actor, false),
            Due::Input => self.retry_inputs(actor),
        }
    }

    #[cold]
    pub(crate) fn index_timers(&mut self) {
        let Timers { queue, crowded_at } = &mut self.state.stage.timers;
        queue.reset(self.state.stage.now);
        let mut index = |(id, actor): (ActorId, &Actor)| {
            actor.deadlines(self.library, |at, due, serial| {
                queue.push(Deadline::new(id, at, due, serial))
            })
        };
        match self.state.stage.machine.own() {
            None => self.state.actors.iter().for_each(index),
            Some(own) => {
                self.state.actors.get(own).into_iter().for_each(|actor| index((own, actor)))
            }
        }
        *crowded_at = 2 * (queue.len() + self.state.actors.highest as usize) + 256;
    }
}
