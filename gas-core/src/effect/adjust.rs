use serde::{Deserialize, Serialize};

use super::{ActiveEffect, EffectHandle};
use crate::formula::finite;
use crate::{CommandError, Context, Duration, RemovalReason, Time};

/// A change to a running effect.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Adjustment {
    /// Moves its end later.
    Extend(Duration),
    /// Moves its end earlier. Reaching the present makes it expire.
    Shorten(Duration),
    /// Stops its duration and its period. Its modifiers and tags stay.
    Pause,
    /// Lets them run again.
    Resume,
    /// Sets its `level`.
    Level(f64),
}

impl ActiveEffect {
    pub(crate) fn move_ends(&mut self, moved: impl Fn(Time) -> Time) {
        let later = self.details.iter_mut().flat_map(|it| &mut it.later_ends);
        later
            .chain([&mut self.ends])
            .filter(|ends| **ends != Time::NEVER)
            .for_each(|ends| *ends = moved(*ends));
    }
}

impl Context<'_> {
    /// Extends, shortens, pauses, resumes or levels a running effect.
    pub fn adjust_effect(
        &mut self,
        handle: EffectHandle,
        adjustment: Adjustment,
    ) -> Result<(), CommandError> {
        let now = self.view().effect(handle).ok_or(CommandError::NoSuchEffect)?.now();
        if let Adjustment::Level(level) = adjustment {
            finite(level)?;
        }
        self.change_effect(handle, |active| match adjustment {
            Adjustment::Extend(time) => active.move_ends(|ends| ends + time),
            Adjustment::Shorten(time) => {
                let present = active.details().paused_at.unwrap_or(now);
                active.move_ends(|ends| (ends - time).max(present));
            }
            Adjustment::Pause => drop(active.details_mut().paused_at.get_or_insert(now)),
            Adjustment::Resume => {
                let pause = active
                    .details
                    .as_mut()
                    .and_then(|it| it.paused_at.take())
                    .map_or(Duration::ZERO, |since| now - since);
                active.move_ends(|ends| ends + pause);
                active.next_tick = active.next_tick + pause;
            }
            Adjustment::Level(level) => active.level = level,
        });
        match self.view().effect(handle) {
            Some(effect) if effect.is_paused() && effect.remaining() == Some(Duration::ZERO) => {
                self.end_effect(handle, RemovalReason::Expired)
            }
            Some(effect)
                if !effect.is_paused()
                    && effect.active.ends <= now
                    && matches!(adjustment, Adjustment::Shorten(_)) =>
            {
                self.expire(handle)
            }
            _ => {}
        }
        Ok(())
    }
}
