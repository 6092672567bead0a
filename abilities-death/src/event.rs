//! What the engine is told.

use gas_core::{
    AbilityId, AbilitySetId, ActorId, Duration, ModuleEvent, Narrate, Narrator, Time, Visibility,
};
use serde::{Deserialize, Serialize};

use crate::{BleedOut, Camera, KillRecord, Prompt, Readout};

/// What every machine hears of an actor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are named for what they are")]
pub enum DeathEvent {
    /// It is down. Lock its movement, stop it at once, and let those within `radius` interact.
    Downed { by: Option<ActorId>, timer: BleedOut, radius: f64 },
    /// A hit, a pause or its end has moved the bleed-out timer.
    BleedOutChanged { timer: BleedOut, remaining: Duration },
    /// It is no longer down, by any route. Unlock its movement.
    DownedEnded,
    /// It has got up.
    Revived { by: Option<ActorId> },
    /// It was down and now dies: at the hands of a finisher, or of nobody when it bled out.
    FinishedOff { by: Option<ActorId> },
    /// Its life has ended.
    DeathStarted,
    /// A line for the kill feed.
    Killed(KillRecord),
    /// Its death has played out.
    DeathFinished,
    /// It is alive again, in a new avatar.
    Respawned,
    /// It has begun to hold an interaction, which completes at `ends`.
    InteractionStarted { option: AbilityId, target: ActorId, ends: Time },
    /// The hold is over.
    InteractionEnded { option: AbilityId, completed: bool },
    /// It has taken up a weapon, and has that ability set.
    WeaponEquipped { weapon: AbilitySetId },
}

impl ModuleEvent for DeathEvent {
    const NAME: &'static str = "DeathEvent";

    fn is_bookkeeping(&self) -> bool {
        matches!(self, Self::DownedEnded | Self::InteractionEnded { completed: true, .. })
    }
}

/// A damaging hit, before shields take their part. Only the server hears of it, for logs and statistics.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    /// Who dealt it.
    pub by: Option<ActorId>,
    /// The damage, after interceptors.
    pub amount: f64,
}

impl ModuleEvent for Hit {
    const NAME: &'static str = "Hit";
    const AUDIENCE: Visibility = Visibility::Server;
}

impl Narrate for Hit {
    fn narrate(&self, names: &Narrator<'_>) -> String {
        format!("is hit{} for {}", names.phrase(" by ", self.by), names.number(self.amount))
    }
}

/// What only the machine of the actor's player hears. Bots have none of these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are named for what they are")]
pub enum PlayerEvent {
    /// Show the bleed-out readout. [`Mortal::bleed_out`](crate::Mortal::bleed_out) feeds it.
    ReadoutShown(Readout),
    /// Take the readout away.
    ReadoutEnded,
    /// Hide the HUD, and switch to the death camera.
    DeathStarted(Camera),
    /// Show the respawn prompt, and send its result as [`AnswerPrompt`](crate::AnswerPrompt).
    Prompt(Prompt),
    /// Let go of the avatar, and show a countdown until `AvatarReady`.
    Countdown { delay: Duration, killer: String },
    /// Actor and avatar are both usable. Take away any prompt or countdown.
    AvatarReady { is_respawn: bool },
}

impl ModuleEvent for PlayerEvent {
    const NAME: &'static str = "PlayerEvent";
    const AUDIENCE: Visibility = Visibility::Owner;

    fn is_bookkeeping(&self) -> bool {
        matches!(self, Self::ReadoutEnded | Self::AvatarReady { .. })
    }
}

impl Narrate for DeathEvent {
    fn narrate(&self, names: &Narrator<'_>) -> String {
        match self {
            Self::Downed { by, timer, .. } => format!(
                "is downed{}, with {} to bleed out",
                names.phrase(" by ", *by),
                timer.duration
            ),
            Self::BleedOutChanged { timer, remaining } => {
                format!(
                    "has {remaining} left to bleed out{}",
                    if timer.paused_at.is_some() { ", paused" } else { "" }
                )
            }
            Self::DownedEnded => "is no longer down".into(),
            Self::Revived { by } => format!("is revived{}", names.phrase(" by ", *by)),
            Self::FinishedOff { by: None } => "bleeds out".into(),
            Self::FinishedOff { by } => format!("is finished off{}", names.phrase(" by ", *by)),
            Self::DeathStarted => "starts dying".into(),
            Self::Killed(KillRecord { killer, finisher, assists, .. }) => {
                let helpers: String =
                    assists.iter().map(|&it| names.phrase(", assisted by ", Some(it))).collect();
                format!(
                    "is killed{}{}{helpers}",
                    names.phrase(" by ", *killer),
                    names.phrase(", finished by ", finisher.filter(|_| finisher != killer))
                )
            }
            Self::DeathFinished => "is dead".into(),
            Self::Respawned => "respawns".into(),
            Self::InteractionStarted { option, target, ends } => {
                format!(
                    "holds {} on {} until {} s",
                    names.of(*option),
                    names.actor(*target),
                    names.number(ends.as_secs())
                )
            }
            Self::InteractionEnded { option, completed } => format!(
                "{} {}",
                if *completed { "completes" } else { "breaks off" },
                names.of(*option)
            ),
            Self::WeaponEquipped { weapon } => format!("equips {}", names.of(*weapon)),
        }
    }
}

impl Narrate for PlayerEvent {
    fn narrate(&self, names: &Narrator<'_>) -> String {
        match self {
            Self::ReadoutShown(readout) => {
                format!("sees the readout {:?} in {}", readout.title, names.of(readout.slot))
            }
            Self::ReadoutEnded => "no longer sees the readout".into(),
            Self::DeathStarted(camera) => format!("sees the death camera follow {}", camera.follow),
            Self::Prompt(prompt) => format!(
                "is prompted {:?}, and the button {:?} works after {}",
                prompt.header, prompt.button_text, prompt.button_delay
            ),
            Self::Countdown { delay, killer } => {
                format!("sees a countdown of {delay}, killed by {killer}")
            }
            Self::AvatarReady { is_respawn } => format!(
                "is told that the {} avatar is ready",
                if *is_respawn { "new" } else { "first" }
            ),
        }
    }
}
