//! Events as sentences.

use super::{Event, EventKind};
use crate::module::Role;
use crate::{CuePhase, EndReason, Narrate, Narrator, Params, RemovalReason};

impl Narrate for Event {
    fn narrate(&self, names: &Narrator<'_>) -> String {
        format!("{} {}", names.actor(self.actor), self.kind.narrate(names))
    }
}

/// What follows the actor's name.
impl Narrate for EventKind {
    fn narrate(&self, names: &Narrator<'_>) -> String {
        match self {
            Self::Spawned { archetype, reuses } => {
                format!("spawns as {}{}", names.of(*archetype), names.phrase(", reusing ", *reuses))
            }
            Self::Despawned => "is despawned".into(),
            Self::LifeBegan { life } => format!("begins life {life}"),
            Self::LifeEnded => "ends its life".into(),
            Self::AvatarSpawned { avatar, pose } => {
                let [x, y, z] =
                    [pose.position.x, pose.position.y, pose.position.z].map(|it| names.number(it));
                format!("gets avatar {} at ({x}, {y}, {z})", avatar.0)
            }
            Self::AvatarDetached { avatar } => format!("leaves avatar {} behind", avatar.0),
            Self::AvatarRemoved { avatar, recycled } => {
                format!("loses avatar {}{}", avatar.0, if *recycled { " to the pool" } else { "" })
            }
            Self::AttributeChanged { attribute, old, new, .. } => {
                format!(
                    "has {} {} → {}",
                    names.of(*attribute),
                    names.number(*old),
                    names.number(*new)
                )
            }
            Self::TagGained(tag) => format!("gains {}", names.of(*tag)),
            Self::TagLost(tag) => format!("loses {}", names.of(*tag)),
            Self::EffectApplied { effect, source, .. } => {
                format!("gets {}{}", names.of(*effect), names.phrase(" from ", *source))
            }
            Self::EffectChanged { effect, stacks, ends, inhibited, .. } => {
                let ends = ends
                    .map(|it| format!(" until {} s", names.number(it.as_secs())))
                    .unwrap_or_default();
                format!(
                    "has {} ×{stacks}{ends}{}",
                    names.of(*effect),
                    if *inhibited { ", inhibited" } else { "" }
                )
            }
            Self::EffectRemoved { effect, reason, .. } => format!(
                "loses {}: {}",
                names.of(*effect),
                match reason {
                    RemovalReason::Expired => "expired",
                    RemovalReason::Removed => "removed",
                    RemovalReason::LifeEnded => "the life ended",
                    RemovalReason::Despawned => "despawned",
                }
            ),
            Self::EffectRefused { effect, error } => {
                format!("does not get {}: {}", names.of(*effect), error.narrate(names))
            }
            Self::AbilityGranted(ability) => format!("is granted {}", names.of(*ability)),
            Self::AbilityRevoked(ability) => format!("no longer has {}", names.of(*ability)),
            Self::AbilityActivated { ability, target, .. } => {
                format!("activates {}{}", names.of(*ability), names.phrase(" at ", *target))
            }
            Self::AbilityCommitted { ability, .. } => format!("commits {}", names.of(*ability)),
            Self::AbilityEnded { ability, reason, .. } => format!(
                "ends {}{}",
                names.of(*ability),
                match reason {
                    EndReason::Completed => "",
                    EndReason::Cancelled => ": cancelled",
                    EndReason::CommitFailed => ": it could not commit",
                    EndReason::Revoked => ": revoked",
                    EndReason::Despawned => ": despawned",
                    EndReason::Faulted => ": stopped by a fault",
                }
            ),
            Self::AbilityRefused { ability, refusal } => {
                format!("cannot use {}: {}", names.of(*ability), refusal.narrate(names))
            }
            Self::Gameplay(event) => {
                let magnitude = if event.magnitude == 0.0 {
                    String::new()
                } else {
                    format!(" {}", names.number(event.magnitude))
                };
                format!(
                    "hears {}{magnitude}{}{}",
                    names.of(event.tag),
                    event.params.narrate(names),
                    names.phrase(" from ", event.instigator)
                )
            }
            Self::Cue(cue, phase) => format!(
                "{} the cue {}",
                match phase {
                    CuePhase::Executed => "plays",
                    CuePhase::OnActive(_) => "starts",
                    CuePhase::WhileActive(_) => "shows",
                    CuePhase::Removed(_) => "stops",
                },
                names.of(cue.tag)
            ),
            Self::MontageStarted { montage, .. } => {
                format!("plays the montage {}", names.of(*montage))
            }
            Self::MontageEnded { montage, interrupted } => {
                format!(
                    "{} the montage {}",
                    if *interrupted { "breaks off" } else { "finishes" },
                    names.of(*montage)
                )
            }
            Self::Requested { name, params, .. } => {
                format!("asks the engine for {}{}", names.of(*name), params.narrate(names))
            }
            Self::RequestClosed { name, .. } => format!("closes the request {}", names.of(*name)),
            Self::Module(packed) => match names.library().registry.role(packed) {
                Some(Role::Event { narrate, .. }) => narrate(packed, names),
                _ => None,
            }
            .unwrap_or_else(|| "reports something unknown".into()),
            Self::Fault(fault) => format!("has a fault: {}", fault.narrate(names)),
        }
    }
}

/// ` (amount 5, range 2)`, or nothing.
impl Narrate for Params {
    fn narrate(&self, names: &Narrator<'_>) -> String {
        let each: Vec<String> = self
            .iter()
            .map(|(key, value)| format!("{} {}", names.of(key), names.number(value)))
            .collect();
        if each.is_empty() { String::new() } else { format!(" ({})", each.join(", ")) }
    }
}
