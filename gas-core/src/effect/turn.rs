//! Turn clocks: durations, periods and cooldowns that count an event instead of seconds.

use gas_tags::Tag;

use crate::world::{Heard, Job};
use crate::{ActorId, Context, Duration, Sections, Time};

impl Context<'_> {
    pub(crate) fn pass_turn(&mut self, actor: ActorId, clock: Tag) {
        let Some(holder) = self.edit(actor, Sections::IDENTITY) else { return };
        let now = holder.time_on(Some(clock), Time::START) + Duration::SECOND;
        match holder.identity.clocks.iter_mut().find(|it| it.0 == clock) {
            Some(entry) => entry.1 = now,
            None => holder.identity.clocks.push((clock, now)),
        }
        self.update_cooldown_tags(actor);
    }

    /// Fires what a turn has made due, each taking its course as a timer does. Then the event is heard.
    pub(crate) fn play_turn(&mut self, actor: ActorId, event: Heard) {
        let Ok(holder) = self.actor(actor) else { return };
        let counting = || holder.effects().filter(|it| it.def().clock.is_some() && !it.is_paused());
        let ticking = counting().find(|it| it.active.next_tick <= it.now().min(it.active.ends));
        let ending = counting().find(|it| it.active.ends <= it.now());
        let Some(due) = ticking.or(ending).map(|it| it.handle()) else {
            return self.hear(actor, event);
        };
        let fire = if ticking.is_some() { Self::tick } else { Self::expire };
        self.continue_with(actor, Job::Turn(event));
        fire(self, due);
    }
}
