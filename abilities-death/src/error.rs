use gas_core::{Attitude, CommandError, Duration, Narrate, Narrator, Refusal, StaleActor, Tag};

/// Why one of this module's commands changed nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum DeathError {
    /// The target is not down.
    #[error("the target is not down")]
    NotDowned,
    /// The actor is downed or dead, and cannot act.
    #[error("the actor is downed or dead")]
    NotStanding,
    /// The target does not offer this option.
    #[error("the target does not offer this option")]
    NotOffered,
    /// The target is too far away.
    #[error("the target is out of range")]
    OutOfRange,
    /// The option is not for this attitude toward the target.
    #[error("the option is not for those who are {0:?}")]
    Attitude(Attitude),
    /// The target has this tag of `revive_blocked_by`.
    #[error("a tag blocks the revive")]
    ReviveBlocked(Tag),
    /// The downed ability does not have `give_up`.
    #[error("giving up is not allowed")]
    CannotGiveUp,
    /// The actor has no respawn prompt to answer.
    #[error("there is no prompt to answer")]
    NoPrompt,
    /// The prompt's button works only after this much longer.
    #[error("the button works only after another {0}")]
    TooEarly(Duration),
    /// The actor has no avatar, or no death ability to take settings from.
    #[error("the actor has no avatar with a death ability")]
    NoBody,
    /// The loadout is not waiting for an intro.
    #[error("no intro is playing")]
    NoIntro,
    /// The actor carries no weapon in this slot, or has not finished its loadout.
    #[error("there is no such weapon to equip")]
    NoWeapon,
    /// The runtime refused it.
    #[error(transparent)]
    Command(#[from] CommandError),
}

impl From<StaleActor> for DeathError {
    fn from(stale: StaleActor) -> Self {
        Self::Command(stale.into())
    }
}

impl From<Refusal> for DeathError {
    fn from(refusal: Refusal) -> Self {
        Self::Command(refusal.into())
    }
}

impl Narrate for DeathError {
    fn narrate(&self, names: &Narrator<'_>) -> String {
        match self {
            Self::ReviveBlocked(tag) => format!("{} blocks the revive", names.of(*tag)),
            Self::Command(error) => error.narrate(names),
            _ => self.to_string(),
        }
    }
}
