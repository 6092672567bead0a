//! What a world may do, by whose machine it is on.

use crate::{
    AbilityDef, ActorId, ActorRef, Context, Control, Duration, EffectRef, NetPolicy, Time, View,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Machine {
    /// A server, or a game with no network.
    #[default]
    Authority,
    /// A client's copy, which writes only its own actor. That actor's clock is `lead` ahead of the rest.
    Predicting { own: ActorId, lead: Duration },
    /// Where a client runs the abilities that the server never hears of.
    Cosmetic(ActorId),
}

impl Machine {
    #[inline]
    pub fn is_authority(self) -> bool {
        matches!(self, Self::Authority)
    }

    /// The only actor that it writes, if there is such a limit.
    #[inline]
    pub fn own(self) -> Option<ActorId> {
        match self {
            Self::Authority => None,
            Self::Predicting { own, .. } | Self::Cosmetic(own) => Some(own),
        }
    }

    #[inline(always)]
    pub fn writes(&self, actor: ActorId) -> bool {
        branches::likely(self.is_authority()) || self.own() == Some(actor)
    }
}

impl View<'_> {
    /// False on a client, where a hook runs as a guess that the server will confirm or undo.
    #[inline]
    pub fn is_authority(self) -> bool {
        self.state.stage.machine.is_authority()
    }
}

impl ActorRef<'_> {
    /// The present for its own effects and cooldowns. A client's own actor is ahead of the world.
    #[inline]
    pub fn now(self) -> Time {
        match self.view.state.stage.machine {
            Machine::Predicting { own, lead } if own == self.id => self.view.now() + lead,
            _ => self.view.now(),
        }
    }
}

impl EffectRef<'_> {
    /// Whether this machine knows enough to tick the effect, follow its conditions and take its steps.
    #[inline]
    pub(crate) fn runs_here(self) -> bool {
        self.holder.view.is_authority() || (self.is_self_applied() && !self.def().reads_secrets)
    }

    pub(super) fn is_self_applied(self) -> bool {
        self.source().is_none_or(|source| source == self.holder.id)
    }
}

impl Context<'_> {
    #[inline]
    pub(crate) fn runs_here(&self, actor: ActorId, ability: &AbilityDef) -> bool {
        match (self.state.stage.machine, ability.net()) {
            (Machine::Authority, NetPolicy::LocalOnly) => self
                .actor(actor)
                .is_ok_and(|it| matches!(it.control(), Control::Bot | Control::Host)),
            (Machine::Authority, _) => true,
            (Machine::Predicting { own, .. }, NetPolicy::Predicted)
            | (Machine::Cosmetic(own), NetPolicy::LocalOnly) => own == actor,
            _ => false,
        }
    }

    /// Whether a client knows enough to judge the conditions that a running ability watches.
    pub(crate) fn can_follow(&self, actor: ActorId, ability: &AbilityDef) -> bool {
        self.runs_here(actor, ability)
            && (!ability.reads_secrets || ability.net() == NetPolicy::LocalOnly)
    }

    /// Whether effects on an actor are this machine's to apply.
    #[inline]
    pub(crate) fn affects(&self, actor: ActorId) -> bool {
        self.state.stage.machine.writes(actor)
            && !matches!(self.state.stage.machine, Machine::Cosmetic(_))
    }

    pub(crate) fn need_authority(&self) -> Result<(), crate::CommandError> {
        self.view().is_authority().then_some(()).ok_or(crate::CommandError::NotAuthority)
    }
}
