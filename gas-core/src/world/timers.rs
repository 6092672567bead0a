//! Deadlines live in their actors. This queue is only an index over them.

use super::deadline::{Deadline, Due};
use super::lookahead::preload;
use super::wheel::Wheel;
use super::{Editor, Stage, State, clone_in_place};
use crate::actor::{Actor, Actors};
use crate::effect::{ActiveEffect, Tick};
use crate::space::Grid;
use crate::{ActorId, Cause, Context, EffectHandle, Library, Serial, Time};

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

    /// The place of the effect that an entry is for, if this time of it is still the entry's.
    #[inline(always)]
    fn effect_due(&self, entry: Deadline, time: impl Fn(&ActiveEffect) -> Time) -> Option<usize> {
        let at = self.effects.position(entry.serial())?;
        let effect = &self.effects.active[at];
        (time(effect) == entry.at && !effect.is_paused()).then_some(at)
    }

    /// Whether what an entry is for is still due then.
    #[inline(always)]
    fn awaits(&self, entry: Deadline) -> bool {
        let (Self { scripts, abilities, montage, .. }, at, serial) =
            (self, entry.at, entry.serial());
        match entry.due() {
            Due::EffectTick => self.effect_due(entry, |it| it.next_tick).is_some(),
            Due::EffectEnd => self.effect_due(entry, |it| it.ends).is_some(),
            Due::Task => scripts.task(serial).is_some_and(|it| it.deadline == at),
            Due::Alarm | Due::LastAlarm => {
                scripts.alarms.iter().any(|it| it.serial == serial && it.at == at)
            }
            Due::Montage => montage.is_some_and(|it| it.serial == serial && it.ends == at),
            Due::Cooldown => abilities.cooldowns.iter().any(|it| it.deadline() == at),
            Due::Input => abilities.inputs.iter().any(|it| it.retry == at),
        }
    }
}

impl crate::View<'_> {
    /// Time alone changes nothing before this instant. It may pass without a change too.
    pub fn next_deadline(self) -> Time {
        self.state.stage.timers.queue.first()
    }
}

/// Why [`Stage::tick_until`] has handed back to the world.
enum Stop {
    End,
    /// A tick has set something off.
    Unsettled,
    /// What is left of this timer takes the world.
    At(Deadline),
}

impl Stage {
    #[inline(always)]
    pub fn schedule(&mut self, actor: ActorId, at: Time, due: Due, serial: Serial) {
        if at != Time::NEVER {
            self.timers.queue.push(|| Deadline::new(actor, at, due, serial));
        }
    }

    /// Takes timers in order, for as long as they are ticks that need nothing but their actor.
    #[inline(never)]
    fn tick_until(
        &mut self,
        end: Time,
        library: &Library,
        actors: &mut Actors,
        grid: &Grid,
    ) -> Stop {
        while let Some(entry) = self.timers.queue.pop(end) {
            if let Some(batches) = self.timers.queue.next_batches() {
                preload(library, actors, grid, batches);
            }
            let Some(mut holder) = Editor::new(library, self, actors, entry.actor()) else {
                continue;
            };
            if entry.due() != Due::EffectTick {
                if holder.awaits(entry) {
                    (self.now, self.cause) = (self.now.max(entry.at), Cause::Outside);
                    return Stop::At(entry);
                }
            } else if let Some(at) = holder.effect_due(entry, |it| it.next_tick) {
                holder.stage.now = holder.stage.now.max(entry.at);
                if holder.tick(at) == Tick::Unexecuted {
                    return Stop::At(entry);
                } else if !self.agenda.is_quiet() {
                    return Stop::Unsettled;
                }
            }
        }
        Stop::End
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
        loop {
            let State { stage, actors, grid, .. } = &mut *self.state;
            match stage.tick_until(end, self.library, actors, grid) {
                Stop::End => return self.settle(),
                Stop::Unsettled => {}
                Stop::At(entry) => self.fire(entry),
            }
            self.settle();
        }
    }

    #[inline]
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
                queue.push(|| Deadline::new(id, at, due, serial))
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
