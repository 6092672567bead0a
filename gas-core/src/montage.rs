//! Montages are lengths and notify times in data, so that gameplay never waits on an animation.

use serde::{Deserialize, Serialize};

use crate::ability::Signal;
use crate::lazy::Empty;
use crate::world::{Due, Job};
use crate::{
    ActorId, ActorRef, CommandError, Context, Duration, Entries, EventKind, EventKinds, Key,
    MontageId, Sections, Serial, Time,
};

/// An animation, as far as gameplay knows it.
#[derive(Debug, Deserialize)]
pub struct Montage {
    pub(crate) length: Duration,
    #[serde(default)]
    pub(crate) notifies: Entries<Key, Duration>,
    #[serde(default)]
    looping: bool,
}

impl Montage {
    /// How long it plays, or how long one round of a looping one is.
    pub fn length(&self) -> Duration {
        self.length
    }

    /// When a notify comes.
    pub fn notify(&self, name: Key) -> Option<Duration> {
        self.notifies.iter().find(|it| it.0 == name).map(|it| it.1)
    }
}

/// The montage that an actor is playing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Playing {
    /// Which one.
    pub montage: MontageId,
    /// When it began.
    pub started: Time,
    /// When it ends. [`Time::NEVER`] for a looping one.
    pub ends: Time,
    /// Its speed, where 1 is as authored.
    pub rate: f64,
    pub(crate) serial: Serial,
    /// The activation that is told of its end, and stops it by being cancelled.
    pub(crate) run: Option<Serial>,
}

impl Empty for Option<Playing> {
    const EMPTY: &'static Self = &None;
}

impl Playing {
    /// When a point of the montage is reached, at its rate.
    pub fn reaches(&self, point: Duration) -> Time {
        self.started
            + if self.rate == 1.0 {
                point
            } else {
                Duration::from_secs(point.as_secs() / self.rate)
            }
            .coarse()
    }
}

impl ActorRef<'_> {
    /// The montage that it is playing.
    pub fn montage(self) -> Option<Playing> {
        *self.actor.montage
    }
}

impl Context<'_> {
    /// Plays a montage, interrupting the one that is playing.
    pub fn play_montage(
        &mut self,
        actor: ActorId,
        montage: MontageId,
    ) -> Result<Playing, CommandError> {
        self.start_montage(actor, montage, 1.0, None)
    }

    /// Plays a montage for an activation, whose class hears of its end. Cancelling that stops it.
    pub fn play_montage_for(
        &mut self,
        activation: crate::ActivationId,
        montage: MontageId,
    ) -> Result<Playing, CommandError> {
        self.start_montage(activation.actor, montage, 1.0, Some(activation.serial))
    }

    /// Interrupts the montage that is playing, if any.
    pub fn stop_montage(&mut self, actor: ActorId) {
        self.end_montage(actor, true);
    }

    pub(crate) fn start_montage(
        &mut self,
        actor: ActorId,
        montage: MontageId,
        rate: f64,
        run: Option<Serial>,
    ) -> Result<Playing, CommandError> {
        let def = self.library.montage(montage).ok_or(CommandError::UnknownId)?;
        let serial = self.actor(actor)?.actor.scripts.numbered.peek();
        if rate <= 0.0 {
            return Err(CommandError::OutOfRange);
        }
        self.stop_montage(actor);
        let mut playing =
            Playing { montage, started: self.now(), ends: Time::NEVER, rate, serial, run };
        if !def.looping {
            playing.ends = playing.reaches(def.length.max(Duration::MILLISECOND));
        }
        if let Some(player) = self.edit(actor, Sections::SCRIPTS) {
            player.scripts.numbered = serial;
        }
        if let Some(player) = self.edit(actor, Sections::MONTAGE) {
            *player.montage = Some(playing);
        }
        self.schedule(actor, playing.ends, Due::Montage, serial);
        self.emit(actor, EventKinds::MONTAGES, || EventKind::MontageStarted { montage, rate });
        Ok(playing)
    }

    pub(crate) fn end_montage(&mut self, actor: ActorId, interrupted: bool) {
        let Some(Playing { montage, serial, run, .. }) =
            self.stored(actor).and_then(|it| *it.montage)
        else {
            return;
        };
        if let Some(player) = self.edit(actor, Sections::MONTAGE) {
            *player.montage = None;
        }
        self.emit(actor, EventKinds::MONTAGES, || EventKind::MontageEnded { montage, interrupted });
        if interrupted {
            self.queue(actor, Job::MontageInterrupted(serial));
        }
        if let Some(run) = run {
            self.queue(actor, Job::Signal(run, Signal::MontageEnded { montage, interrupted }));
        }
    }
}
