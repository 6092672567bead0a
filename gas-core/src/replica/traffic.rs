//! Which events a server passes on, and which commands it takes from a client.

use super::Sight;
use crate::module::Role;
use crate::{
    AbilityId, ActorId, Cause, Command, CuePhase, Event, EventKind, EventKinds, Library, NetPolicy,
    Reason, Refusal, Resource, View, World,
};

impl EventKinds {
    /// The kinds that may leave no trace in state. A client works the others out from what it is sent.
    pub(crate) const RECORDED: Self = Self::all()
        .difference(Self::ATTRIBUTES.union(Self::TAGS).union(Self::GRANTS).union(Self::FAULTS));
}

impl World {
    /// Takes the events since the last call that clients may need, whether or not the game has drained
    /// them or listens for them. The first call starts keeping them.
    pub fn take_outgoing(&mut self, into: &mut Vec<Event>) {
        into.append(self.state.outgoing.get_or_insert_default());
        let listening = self.view().listening();
        self.context().listen(listening);
    }

    /// Stops keeping them.
    pub fn stop_outgoing(&mut self) {
        self.state.outgoing = None;
        let listening = self.view().listening();
        self.context().listen(listening);
    }

    /// Sets a command's events aside for clients, and drops those that were made only for them.
    pub(crate) fn keep_outgoing(&mut self, first_event: usize) {
        let state = &mut self.state;
        state.outgoing.iter_mut().for_each(|kept| {
            kept.extend(
                state.stage.events[first_event..].iter().filter(|it| it.kind.is_record()).cloned(),
            )
        });
        if !state.remote_events.is_empty() || state.stage.wanted != state.listening {
            let (mut remote, mut place) = (state.remote_events.drain(..).peekable(), first_event);
            let unwanted = |event: &mut Event| {
                let is_remote = remote.next_if_eq(&place).is_some();
                place += 1;
                is_remote || !state.listening.contains(event.kind.group())
            };
            state
                .stage
                .events
                .edit(|events| events.extract_if(first_event.., unwanted).for_each(drop));
        }
    }
}

impl EventKind {
    /// Whether a client shows it when it has predicted it.
    pub(super) fn is_for_owner(&self, library: &Library) -> bool {
        match self {
            Self::Module(packed) => !matches!(
                library.registry.role(packed),
                Some(Role::Event { audience: crate::Visibility::Server, .. })
            ),
            _ => self.is_record(),
        }
    }

    pub(super) fn is_record(&self) -> bool {
        match self {
            Self::EffectApplied { instance, .. } => instance.is_none(),
            Self::EffectChanged { .. } | Self::EffectRemoved { .. } => false,
            _ => EventKinds::RECORDED.contains(self.group()),
        }
    }
}

fn is_secret(library: &Library, ability: AbilityId) -> bool {
    library.ability(ability).is_none_or(|it| it.net() == NetPolicy::ServerOnly)
}

impl Event {
    /// The event as a viewer of its actor may hear it, for [`Replica::hear`](crate::Replica::hear).
    pub fn for_viewer(&self, library: &Library, sight: Sight) -> Option<Self> {
        let known = |ability: AbilityId| sight.owner && !is_secret(library, ability);
        let kind = match self.kind {
            _ if !self.kind.is_record() => return None,
            // Anything can end a cue, so the cause does not say whose it was.
            EventKind::Cue(cue, phase @ CuePhase::Removed(_)) => {
                let makers = library.effects.0.iter().filter(|it| it.cues.contains(&cue.tag));
                EventKind::Cue(sight.mask(library, cue, makers), phase)
            }
            EventKind::Cue(cue, phase) => {
                let maker = if let Cause::Effect { effect, .. } = self.cause { library.effect(effect) } else { None };
                EventKind::Cue(sight.mask(library, cue, maker), phase)
            }
            EventKind::Requested { .. } | EventKind::RequestClosed { .. } if matches!(self.cause, Cause::Ability { ability, .. } if is_secret(library, ability)) => return None,
            EventKind::AbilityRefused { ability, ref refusal } if known(ability) => EventKind::AbilityRefused { ability, refusal: refusal.for_owner(library) },
            EventKind::AbilityRefused { .. } => return None,
            EventKind::AbilityActivated { ability, .. } | EventKind::AbilityCommitted { ability, .. } | EventKind::AbilityEnded { ability, .. } => {
                known(ability).then(|| self.kind.clone())?
            }
            EventKind::Module(ref packed) => matches!(library.registry.role(packed)?, Role::Event { audience, .. } if sight.allows(audience)).then(|| self.kind.clone())?,
            EventKind::EffectApplied { .. } | EventKind::EffectRefused { .. } => (sight.owner && sight.effects).then(|| self.kind.clone())?,
            EventKind::Gameplay(_) | EventKind::Requested { .. } | EventKind::RequestClosed { .. } => sight.owner.then(|| self.kind.clone())?,
            _ => self.kind.clone(),
        };
        let cause = match self.cause {
            Cause::Ability { actor, ability } if actor == self.actor && known(ability) => {
                self.cause
            }
            Cause::Effect { holder, .. } if holder == self.actor && sight.owner => self.cause,
            _ => Cause::Outside,
        };
        Some(Self { kind, cause, ..*self })
    }
}

impl Refusal {
    /// The same, without the amounts and the running abilities that only the server may know of.
    pub fn for_owner(&self, library: &Library) -> Self {
        let masked = self.reasons().iter().map(|&reason| match reason {
            Reason::Cost { resource: Resource::Attribute(attribute), .. }
                if !Sight { owner: true, effects: true }.sees(library, attribute) =>
            {
                Reason::Condition
            }
            Reason::BlockedByAbility { ability, .. } | Reason::Group(ability)
                if is_secret(library, ability) =>
            {
                Reason::Condition
            }
            _ => reason,
        });
        masked.fold(Self::default(), |mut refusal, reason| {
            refusal.add(reason);
            refusal
        })
    }
}

/// Who may send a command from a client.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sender {
    /// Only this actor's player.
    pub actor: ActorId,
    /// And only to a server that has cheats on.
    pub cheat: bool,
}

impl Command {
    /// `None` for a command that is the server's alone: all but input, answers and modules' own.
    pub fn sender(&self, library: &Library) -> Option<Sender> {
        match *self {
            Self::Press { who, .. } | Self::Release { who, .. } | Self::Answer { who, .. } => {
                Some(Sender { actor: who, cheat: false })
            }
            Self::Module(ref packed) => match library.registry.role(packed)? {
                Role::Command { sender, .. } => sender(packed),
                _ => None,
            },
            _ => None,
        }
    }
}

/// Why a server does not take a client's [`Command::Answer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadAnswer {
    /// There is no such request, or it does not have `answered_by: Owner`.
    #[error("no such request is open for the owner to answer")]
    NotAsked,
    /// It has `more`, or names an actor twice.
    #[error("a client answers once, and names each actor once")]
    Repeats,
    /// An actor or the point is not within the request's `range`.
    #[error("the answer is out of the request's range")]
    OutOfRange,
}

impl View<'_> {
    /// Checks a command from a client, if it is an answer.
    pub fn check_answer(self, command: &Command) -> Result<(), BadAnswer> {
        let &Command::Answer { who, request, ref actors, point, instance, more, .. } = command
        else {
            return Ok(());
        };
        let (range, asker) = self
            .owners_range(who, request, instance)
            .zip(self.actor(who).ok())
            .ok_or(BadAnswer::NotAsked)?;
        if more || actors.iter().enumerate().any(|(at, it)| actors[..at].contains(it)) {
            return Err(BadAnswer::Repeats);
        }
        let mut places = actors
            .iter()
            .map(|&it| self.actor(it).ok().map(|it| it.position()))
            .chain(point.map(Some));
        let in_range =
            places.all(|place| place.is_some_and(|it| it.distance(asker.position()) <= range));
        in_range.then_some(()).ok_or(BadAnswer::OutOfRange)
    }
}
