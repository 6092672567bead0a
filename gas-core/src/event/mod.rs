//! Every report to the outside is an event, as data, in causal order.

mod fault;
mod queue;
mod tell;

use gas_tags::Tag;
use serde::{Deserialize, Serialize};

pub use fault::Fault;
pub(crate) use queue::EventQueue;

use crate::{
    AbilityId, ActorId, ApplyError, ArchetypeId, AttributeId, AvatarId, Cue, CuePhase, EffectId,
    EndReason, GameplayEvent, Key, Library, ModuleEvent, MontageId, Packed, Params, Pose, Refusal,
    RemovalReason, Serial, Time,
};

/// Something that happened to an actor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// When.
    pub at: Time,
    /// To whom.
    pub actor: ActorId,
    /// What.
    pub kind: EventKind,
    /// Why.
    #[serde(default)]
    pub cause: Cause,
}

impl Event {
    /// The module's event that this is, if it is an `E`.
    pub fn module<E: ModuleEvent>(&self, library: &Library) -> Option<E> {
        match &self.kind {
            EventKind::Module(packed) => packed.get(library),
            _ => None,
        }
    }
}

/// What was running when something happened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the fields are named for what they are")]
pub enum Cause {
    /// A command, or the passing of time.
    #[default]
    Outside,
    /// An activation.
    Ability { actor: ActorId, ability: AbilityId },
    /// An effect being applied, ticking, intercepting or ending.
    Effect { holder: ActorId, effect: EffectId },
}

/// What an [`Event`] reports.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are named for what they are")]
pub enum EventKind {
    /// The actor is new. It `reuses` the avatar of a pooled actor, whose handle is now stale.
    Spawned { archetype: ArchetypeId, reuses: Option<ActorId> },
    /// The actor is gone.
    Despawned,
    /// A life after the first has begun.
    LifeBegan { life: u32 },
    /// The actor is between lives.
    LifeEnded,
    /// The engine should make a body.
    AvatarSpawned { avatar: AvatarId, pose: Pose },
    /// A body no longer belongs to the actor. The engine leaves it as it is until it is removed.
    AvatarDetached { avatar: AvatarId },
    /// The engine should destroy a body, or keep it for reuse.
    AvatarRemoved { avatar: AvatarId, recycled: bool },
    /// A current value has changed.
    AttributeChanged { attribute: AttributeId, old: f64, new: f64, instigator: Option<ActorId> },
    /// A tag's count has left zero.
    TagGained(Tag),
    /// A tag's count has reached zero.
    TagLost(Tag),
    /// An effect was applied or restacked. An instant one has no `instance`.
    EffectApplied { effect: EffectId, source: Option<ActorId>, instance: Option<Serial> },
    /// A running effect's stacks, end, level or inhibition changed.
    EffectChanged {
        effect: EffectId,
        instance: Serial,
        stacks: u32,
        ends: Option<Time>,
        inhibited: bool,
    },
    /// A running effect ended.
    EffectRemoved { effect: EffectId, instance: Serial, reason: RemovalReason },
    /// A step or a grant could not apply an effect.
    EffectRefused { effect: EffectId, error: ApplyError },
    /// The actor has an ability that it did not have.
    AbilityGranted(AbilityId),
    /// The ability's last grant has ended.
    AbilityRevoked(AbilityId),
    /// An activation has begun.
    AbilityActivated { ability: AbilityId, run: Serial, target: Option<ActorId> },
    /// An activation has paid for the first time.
    AbilityCommitted { ability: AbilityId, run: Serial },
    /// An activation has ended.
    AbilityEnded { ability: AbilityId, run: Serial, reason: EndReason },
    /// A trigger, a step or a commit was refused.
    AbilityRefused { ability: AbilityId, refusal: Refusal },
    /// The actor was sent a gameplay event.
    Gameplay(GameplayEvent),
    /// The engine should show or play something.
    Cue(Cue, CuePhase),
    /// The engine should play a montage.
    MontageStarted { montage: MontageId, rate: f64 },
    /// A montage reached its end, or should be stopped.
    MontageEnded { montage: MontageId, interrupted: bool },
    /// A step asks the engine for something. [`World::answer`](crate::World::answer) replies.
    Requested { request: Serial, name: Key, params: Params, target: Option<ActorId> },
    /// A request takes no more answers: it was finished, timed out or lost its ability.
    RequestClosed { request: Serial, name: Key },
    /// A module's event. [`Event::module`] reads it.
    Module(Packed),
    /// A mistake in content that could only show at run time.
    Fault(Fault),
}

bitflags::bitflags! {
    /// Groups of events. Those that a game does not want are never made.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    #[serde(transparent)]
    pub struct EventKinds: u16 {
        /// Actors, lives and avatars.
        const LIFECYCLE = 1;
        /// Attribute changes.
        const ATTRIBUTES = 1 << 1;
        /// Tags gained and lost.
        const TAGS = 1 << 2;
        /// Effects applied, changed and removed.
        const EFFECTS = 1 << 3;
        /// Abilities granted and revoked.
        const GRANTS = 1 << 4;
        /// Abilities activated, committed and ended.
        const ABILITIES = 1 << 5;
        /// Refusals that had no caller to go to.
        const REFUSALS = 1 << 6;
        /// Gameplay events.
        const GAMEPLAY = 1 << 7;
        /// Cues.
        const CUES = 1 << 8;
        /// Montages.
        const MONTAGES = 1 << 9;
        /// Requests to the engine.
        const REQUESTS = 1 << 10;
        /// Modules' events.
        const MODULES = 1 << 11;
        /// Faults.
        const FAULTS = 1 << 12;
    }
}

impl Default for EventKinds {
    fn default() -> Self {
        Self::all()
    }
}

impl EventKind {
    /// The group that it belongs to.
    pub fn group(&self) -> EventKinds {
        use EventKind::*;
        match self {
            Spawned { .. }
            | Despawned
            | LifeBegan { .. }
            | LifeEnded
            | AvatarSpawned { .. }
            | AvatarDetached { .. }
            | AvatarRemoved { .. } => EventKinds::LIFECYCLE,
            AttributeChanged { .. } => EventKinds::ATTRIBUTES,
            TagGained(_) | TagLost(_) => EventKinds::TAGS,
            EffectApplied { .. } | EffectChanged { .. } | EffectRemoved { .. } => {
                EventKinds::EFFECTS
            }
            AbilityGranted(_) | AbilityRevoked(_) => EventKinds::GRANTS,
            AbilityActivated { .. } | AbilityCommitted { .. } | AbilityEnded { .. } => {
                EventKinds::ABILITIES
            }
            EffectRefused { .. } | AbilityRefused { .. } => EventKinds::REFUSALS,
            Gameplay(_) => EventKinds::GAMEPLAY,
            Cue(..) => EventKinds::CUES,
            MontageStarted { .. } | MontageEnded { .. } => EventKinds::MONTAGES,
            Requested { .. } | RequestClosed { .. } => EventKinds::REQUESTS,
            Module(_) => EventKinds::MODULES,
            Fault(_) => EventKinds::FAULTS,
        }
    }
}
