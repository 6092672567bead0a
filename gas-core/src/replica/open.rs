//! The own actor's activations, requests and lasting effects that the game has seen begin and not yet end.
//!
//! The server may number one otherwise than the client guessed. To the game it keeps its first number,
//! and it ends once.

use crate::{AbilityId, ActorRef, EffectId, EndReason, EventKind, Key, Serial};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Topic {
    Activation(AbilityId),
    Request(Key),
    Effect(EffectId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    Begins,
    GoesOn,
    Ends,
}

impl Topic {
    /// What an event is a part of, and under which number.
    pub fn of(kind: &mut EventKind) -> Option<(Self, Phase, &mut Serial)> {
        use EventKind::*;
        Some(match kind {
            AbilityActivated { ability, run, .. } => {
                (Self::Activation(*ability), Phase::Begins, run)
            }
            AbilityCommitted { ability, run } => (Self::Activation(*ability), Phase::GoesOn, run),
            AbilityEnded { ability, run, .. } => (Self::Activation(*ability), Phase::Ends, run),
            Requested { name, request, .. } => (Self::Request(*name), Phase::Begins, request),
            RequestClosed { name, request } => (Self::Request(*name), Phase::Ends, request),
            EffectApplied { effect, instance: Some(instance), .. } => {
                (Self::Effect(*effect), Phase::Begins, instance)
            }
            EffectChanged { effect, instance, .. } => {
                (Self::Effect(*effect), Phase::GoesOn, instance)
            }
            EffectRemoved { effect, instance, .. } => {
                (Self::Effect(*effect), Phase::Ends, instance)
            }
            _ => return None,
        })
    }
}

/// Oldest first.
#[derive(Debug, Default)]
pub(super) struct Open(Vec<(Topic, Serial)>);

impl Open {
    /// Takes on the activations that were running before the client came.
    pub fn adopt(&mut self, actor: ActorRef<'_>) {
        self.0.extend(
            actor.activations().map(|(id, ability)| (Topic::Activation(ability), id.serial)),
        );
    }

    /// Gives an event the number that the game knows, and says whether the game should get it.
    pub fn admit(&mut self, kind: &mut EventKind) -> bool {
        let Some((topic, phase, number)) = Topic::of(kind) else { return true };
        if phase == Phase::Begins {
            while self.0.contains(&(topic, *number)) {
                *number = Serial(number.0.wrapping_add(1));
            }
            self.0.push((topic, *number));
        } else if let Some(at) = self.find(topic, *number) {
            *number = if phase == Phase::Ends { self.0.remove(at) } else { self.0[at] }.1;
        } else {
            return phase != Phase::Ends;
        }
        true
    }

    /// The end of something that the server never began.
    pub fn abandon(&mut self, topic: Topic, number: Serial) -> Option<EventKind> {
        let (_, number) = self.0.remove(self.find(topic, number)?);
        Some(match topic {
            Topic::Activation(ability) => {
                EventKind::AbilityEnded { ability, run: number, reason: EndReason::Cancelled }
            }
            Topic::Request(name) => EventKind::RequestClosed { name, request: number },
            Topic::Effect(effect) => EventKind::EffectRemoved {
                effect,
                instance: number,
                reason: crate::RemovalReason::Removed,
            },
        })
    }

    fn find(&self, topic: Topic, number: Serial) -> Option<usize> {
        let exact = self.0.iter().position(|&it| it == (topic, number));
        exact.or_else(|| self.0.iter().position(|it| it.0 == topic))
    }
}
