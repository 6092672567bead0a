//! Turn clocks: durations, periods and cooldowns that count an event instead of seconds.

use gas_tags::Tag;
use smallvec::SmallVec;

use super::EffectHandle;
use crate::{ActorId, Context, Duration, Sections, Time};

impl Context<'_> {
    pub(crate) fn pass_turn(&mut self, actor: ActorId, clock: Tag) {
        let library = self.library;
        let Some(holder) = self.edit(actor, Sections::IDENTITY) else { return };
        let now = holder.time_on(Some(clock), Time::START) + Duration::SECOND;
        match holder.identity.clocks.iter_mut().find(|it| it.0 == clock) {
            Some(entry) => entry.1 = now,
            None => holder.identity.clocks.push((clock, now)),
        }
        let counting = holder
            .effects
            .active
            .iter()
            .filter(|it| library.effects[it.effect].clock == Some(clock) && !it.is_paused());
        let counting: SmallVec<[_; 8]> =
            counting.map(|it| EffectHandle { actor, serial: it.serial }).collect();
        self.update_cooldown_tags(actor);
        for &handle in &counting {
            while self
                .view()
                .effect(handle)
                .is_some_and(|it| it.active.next_tick <= now.min(it.active.ends))
            {
                self.tick(handle);
            }
        }
        for handle in counting {
            if self.view().effect(handle).is_some_and(|it| it.active.ends <= now) {
                self.expire(handle);
            }
        }
    }
}
