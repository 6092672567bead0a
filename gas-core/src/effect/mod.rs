//! Effects: instant, timed, infinite and periodic changes to an actor.

mod adjust;
mod admit;
mod application;
mod apply;
mod def;
mod execute;
mod intercept;
mod known;
mod read;
mod redefine;
mod remove;
mod running;
mod spec;
mod stack;
mod start;
mod terms;
mod tick;
mod turn;

use gas_tags::TagSet;
use serde::{Deserialize, Serialize};

pub use adjust::Adjustment;
pub use def::EffectDef;
pub(crate) use def::{Lasts, Snapshot};
pub(crate) use intercept::{FollowUps, Intercepted, Interceptor, Passing};
pub use read::EffectRef;
pub use remove::RemovalReason;
pub use spec::{Applied, ApplyError, EffectHandle, EffectSpec};
pub(crate) use tick::Tick;

use crate::list::search_at;
use crate::world::clone_in_place;
use crate::{ActorId, Duration, EffectId, Params, Serial, Time};

/// An actor's running effects.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Effects {
    /// Oldest first, and so sorted by serial.
    pub active: Vec<ActiveEffect>,
    pub numbered: Serial,
    /// How many of the active ones intercept or give immunity. Most actors have none to look for.
    #[serde(skip)]
    pub guarding: u32,
}

clone_in_place!(Effects { active, numbered, guarding });

impl Effects {
    #[inline(always)]
    pub fn position(&self, serial: Serial) -> Option<usize> {
        search_at(&self.active, self.usual_place(serial), serial, |it| it.serial)
    }

    /// Where an effect is unless a newer one has ended. Telling that reads nothing of the list.
    #[inline(always)]
    pub fn usual_place(&self, serial: Serial) -> usize {
        let newer = self.numbered.0.wrapping_sub(serial.0) as usize;
        self.active.len().wrapping_sub(newer).wrapping_sub(1)
    }

    #[inline(always)]
    pub fn get(&self, serial: Serial) -> Option<&ActiveEffect> {
        self.active.get(self.position(serial)?)
    }

    #[inline(always)]
    pub fn get_mut(&mut self, serial: Serial) -> Option<&mut ActiveEffect> {
        self.position(serial).and_then(|at| self.active.get_mut(at))
    }
}

/// Times are on the effect's own clock.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ActiveEffect {
    pub serial: Serial,
    pub effect: EffectId,
    pub source: Option<ActorId>,
    pub level: f64,
    pub stacks: u32,
    pub inhibited: bool,
    pub started: Time,
    /// With a timer for each stack, the end of the next one.
    pub ends: Time,
    /// The length of one application.
    pub duration: Duration,
    pub next_tick: Time,
    pub period: Duration,
    /// Boxed, as most effects have none of it.
    pub details: Option<Box<Details>>,
}

clone_in_place!(ActiveEffect {
    serial,
    effect,
    source,
    level,
    stacks,
    inhibited,
    started,
    ends,
    duration,
    next_tick,
    period,
    details
});

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Details {
    /// Parameters and snapshots.
    pub params: Params,
    pub vars: Params,
    /// The effect's tags with the spec's, or nothing when the spec had none.
    pub tags: TagSet,
    /// How many streams of random draws it has used.
    pub draws: u32,
    /// Holds that found the stack full. Releasing one of those takes no stack away.
    pub spare_holds: u32,
    pub paused_at: Option<Time>,
    /// With a timer for each stack, the ends after `ends`, sorted.
    pub later_ends: Vec<Time>,
}

clone_in_place!(Details { params, vars, tags, draws, spare_holds, paused_at, later_ends });

impl ActiveEffect {
    #[inline]
    pub fn details(&self) -> &Details {
        static NONE: Details = Details {
            params: Params::new(),
            vars: Params::new(),
            tags: TagSet::new(),
            draws: 0,
            spare_holds: 0,
            paused_at: None,
            later_ends: Vec::new(),
        };
        self.details.as_deref().unwrap_or(&NONE)
    }

    pub fn details_mut(&mut self) -> &mut Details {
        self.details.get_or_insert_default()
    }

    #[inline]
    pub fn is_paused(&self) -> bool {
        self.details.as_ref().is_some_and(|it| it.paused_at.is_some())
    }
}

impl EffectDef {
    pub(crate) fn guards(&self) -> bool {
        !self.intercepts.is_empty() || !self.immune_to.is_empty()
    }
}
