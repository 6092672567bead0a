use gas_tags::Tag;

use crate::{ApplyError, AttributeId, FormulaError, Narrate, Narrator, Refusal, StaleActor};

/// Why a command changed nothing. [`View::narrate`](crate::View::narrate) tells it with names.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum CommandError {
    /// An actor does not exist.
    #[error(transparent)]
    Stale(#[from] StaleActor),
    /// An id is not from this world's library.
    #[error("an id is not from this world's library")]
    UnknownId,
    /// A position, a rate or another number is NaN or out of range.
    #[error("a number is out of range")]
    OutOfRange,
    /// What was to own the tag, grant or cue has ended.
    #[error("the owner has ended")]
    OwnerEnded,
    /// The actor has no loose grant of this tag.
    #[error("the actor has no loose grant of the tag")]
    TagNotHeld(Tag),
    /// There is no such grant to take back.
    #[error("it is not granted")]
    NotGranted,
    /// The effect is not running.
    #[error("the effect is not running")]
    NoSuchEffect,
    /// The actor does not have the attribute, or it is derived.
    #[error("the actor has no such attribute to write")]
    NoSuchAttribute(AttributeId),
    /// The ability has no such variable.
    #[error("the ability has no such variable")]
    NoSuchVariable,
    /// The request has been closed.
    #[error("the request is not open")]
    NoSuchRequest,
    /// The ability is not running.
    #[error("the ability is not active")]
    NotActive,
    /// The ability does not let itself be cancelled.
    #[error("the ability cannot be cancelled")]
    Uncancellable,
    /// No granted ability and no wait takes this input.
    #[error("nothing takes this input")]
    Unbound,
    /// On a client, only the server may do this.
    #[error("only the server may do this")]
    NotAuthority,
    /// No module has registered this command.
    #[error("no module has registered this command")]
    Unregistered,
    /// A formula has no value.
    #[error(transparent)]
    Formula(#[from] FormulaError),
    /// An effect was refused.
    #[error(transparent)]
    Effect(#[from] ApplyError),
    /// An activation was refused.
    #[error(transparent)]
    Ability(#[from] Refusal),
    /// A module refused its command, in these words.
    #[error("{0}")]
    Module(String),
}

impl Narrate for CommandError {
    fn narrate(&self, names: &Narrator<'_>) -> String {
        match self {
            Self::Stale(error) => error.narrate(names),
            Self::Formula(error) => error.narrate(names),
            Self::Effect(error) => error.narrate(names),
            Self::Ability(error) => error.narrate(names),
            Self::TagNotHeld(tag) => format!("the actor has no loose grant of {}", names.of(*tag)),
            Self::NoSuchAttribute(attribute) => {
                format!("the actor has no {} to write", names.of(*attribute))
            }
            _ => self.to_string(),
        }
    }
}
