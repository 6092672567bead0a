//! What others can do to a downed actor.

mod class;
mod scan;

use gas_core::{AbilityId, Activate, ActorData, ActorId, ActorRef, Context, Sections, Time};
use serde::{Deserialize, Serialize};

pub use class::{FinishOffDowned, ReviveDowned};
pub(crate) use scan::{Leases, check_leases, scan, withdraw};

use crate::fate::Downing;
use crate::{DeathError, DeathEvent, Downed, Mortal};

/// The parts of both actors that [`qualifies`] reads.
pub(crate) const DEPENDS_ON: Sections =
    Sections::DATA.union(Sections::AVATAR).union(Sections::TAGS).union(Sections::IDENTITY);

/// Rounding must not put someone who stands at the very edge out of range.
const SLACK: f64 = 1e-6;

/// An interaction that is being held, for a progress bar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Interacting {
    /// Which one.
    pub option: AbilityId,
    /// On whom.
    pub target: ActorId,
    /// When it began.
    pub started: Time,
    /// When it will complete.
    pub ends: Time,
}

impl Interacting {
    /// How far it has come, from 0 to 1.
    pub fn progress(self, now: Time) -> f64 {
        if now >= self.ends {
            1.0
        } else {
            (now - self.started).as_secs() / (self.ends - self.started).as_secs()
        }
    }

    pub(crate) fn started_event(self) -> DeathEvent {
        DeathEvent::InteractionStarted { option: self.option, target: self.target, ends: self.ends }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Hands(pub Option<Interacting>);

impl ActorData for Hands {
    const NAME: &'static str = "Hands";
}

/// The one test behind what a viewer sees, what the server accepts, and what keeps a hold going.
pub(crate) fn qualifies(
    viewer: ActorRef<'_>,
    target: ActorId,
    option: AbilityId,
) -> Result<(), DeathError> {
    let (world, library) = (viewer.world(), viewer.world().library());
    let target = world.actor(target)?;
    let (downing, config) = Downed::of(target).ok_or(DeathError::NotDowned)?;
    if !viewer.is_alive() || viewer.avatar().is_none() {
        return Err(DeathError::NotStanding);
    } else if !config.options.contains(&option) {
        return Err(DeathError::NotOffered);
    } else if !downing.reaches(target, viewer) {
        return Err(DeathError::OutOfRange);
    }
    let revive = library.class::<ReviveDowned>(option).map(|it| &it.0);
    let attitude = world.attitude(viewer.id(), target.id());
    match revive.or_else(|| library.class::<FinishOffDowned>(option).map(|it| &it.0)) {
        Some(handler) if !handler.attitudes.contains(&attitude) => {
            Err(DeathError::Attitude(attitude))
        }
        _ if revive.is_some() => config.allows_revive(target),
        _ => Ok(()),
    }
}

impl Downing {
    fn reaches(self, downed: ActorRef<'_>, viewer: ActorRef<'_>) -> bool {
        downed.position().distance(viewer.position()) <= self.radius + SLACK
    }
}

pub(crate) fn interact(
    world: &mut Context<'_>,
    who: ActorId,
    target: ActorId,
    option: AbilityId,
) -> Result<(), DeathError> {
    qualifies(world.actor(who)?, target, option)?;
    let held = world.actor(who)?.interacting();
    // Someone who has only just come into range need not wait for the next scan.
    let activate = Activate::new(option).at(target);
    world.actor(who)?.could_activate(&activate)?;
    let (downing, config) = crate::downed::downed(world, target)?;
    scan::lend(world, who, downing, config);
    world.activate(who, &activate)?;
    let _ = held.filter(|held| held.option != option).map(|held| world.cancel(who, held.option));
    Ok(())
}

pub(crate) fn stop(world: &mut Context<'_>, who: ActorId) -> Result<(), DeathError> {
    let _ = world.actor(who)?.interacting().map(|held| world.cancel(who, held.option));
    Ok(())
}
