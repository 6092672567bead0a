//! Where an actor stands between alive and respawned. Every machine can read it.

use gas_core::{
    AbilityId, ActivationId, ActorData, ActorId, AvatarId, Duration, Pose, Serial, Time,
};
use serde::{Deserialize, Serialize};

/// How far death has come. Downed is not dead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum DeathState {
    /// Alive or downed.
    #[default]
    NotDead,
    /// The life has ended, and the death is playing.
    DeathStarted,
    /// Waiting for a respawn, if any comes.
    DeathFinished,
}

/// The bleed-out timer as a stamp. It changes only when the timer is cut or paused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BleedOut {
    /// When it runs out, in server time, unless it is paused.
    pub ends: Time,
    /// Its whole length.
    pub duration: Duration,
    /// Since when it has stood still.
    pub paused_at: Option<Time>,
}

impl BleedOut {
    /// The time left.
    pub fn remaining(self, now: Time) -> Duration {
        (self.ends - self.paused_at.unwrap_or(now)).min(self.duration)
    }

    /// The share of it that is left, from 1 down to 0.
    pub fn fraction(self, now: Time) -> f64 {
        self.remaining(now).as_secs() / self.duration.max(Duration::MILLISECOND).as_secs()
    }
}

/// An avatar that lingers after its actor has respawned. It is dead for good.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Corpse {
    /// Which avatar it was.
    pub avatar: AvatarId,
    /// Where it was last reported.
    pub pose: Pose,
    /// Whether it is a ragdoll.
    pub ragdoll: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Fate {
    /// First, for [`Phase::of`] and [`Stance`].
    pub phase: Phase,
    /// In this life.
    pub downs: u32,
    pub corpses: Vec<Corpse>,
}

impl ActorData for Fate {
    const NAME: &'static str = "Fate";
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) enum Phase {
    #[default]
    Standing,
    Downed(Downing),
    Dead(Dying),
}

/// A [`Phase`] without its details. It is asked for far more often than they are.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
pub(crate) enum Stance {
    #[default]
    Standing,
    Downed,
    Dead,
}

impl Stance {
    #[inline]
    pub fn of(actor: gas_core::ActorRef<'_>) -> Self {
        actor.peek::<Fate, Self>().unwrap_or_default()
    }
}

/// The activation that took the death event, and who caused that.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Fall {
    pub ability: AbilityId,
    pub run: Serial,
    pub by: Option<ActorId>,
}

impl Fall {
    pub fn activation(self, actor: ActorId) -> ActivationId {
        ActivationId { actor, serial: self.run }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Downing {
    pub fall: Fall,
    pub since: Time,
    pub timer: BleedOut,
    pub radius: f64,
    /// How many interactions are holding the timer still.
    pub pausers: u32,
    pub self_reviving: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Dying {
    pub fall: Fall,
    pub since: Time,
    pub finished: bool,
    pub ragdolled: bool,
    pub awaiting: Awaiting,
}

/// What a dead actor's respawn is waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Awaiting {
    Nothing,
    Answer { from: Time, delay: Duration },
    Countdown { ends: Time },
}

impl Phase {
    pub fn of(actor: gas_core::ActorRef<'_>) -> Self {
        actor.peek::<Fate, Self>().unwrap_or_default()
    }

    /// A stale handle reads as standing.
    pub fn at(world: &gas_core::Context<'_>, actor: ActorId) -> Self {
        world.actor(actor).map(Self::of).unwrap_or_default()
    }

    pub fn downing(self) -> Option<Downing> {
        if let Self::Downed(downing) = self { Some(downing) } else { None }
    }

    pub fn dying(self) -> Option<Dying> {
        if let Self::Dead(dying) = self { Some(dying) } else { None }
    }
}

pub(crate) fn set_phase(world: &mut gas_core::Context<'_>, actor: ActorId, phase: Phase) {
    world.update(actor, |fate: &mut Fate| fate.phase = phase);
}
