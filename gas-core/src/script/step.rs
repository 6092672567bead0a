//! The steps, as files spell them.

use gas_tags::{Tag, TagSet};
use serde::{Deserialize, Deserializer};

use super::custom::ErasedStep;
use crate::formula::Watched;
use crate::library::BlockId;
use crate::read::receive;
use crate::{
    AbilityId, ActorId, ArchetypeId, Attitude, CommitPart, Condition, CooldownChange, EffectId,
    Entries, Formula, Key, Library, MontageId, Scope, Seconds,
};

/// A list of steps. As a field of a config it is compiled and checked at load.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Steps(pub(crate) Option<BlockId>);

impl<'de> Deserialize<'de> for Steps {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        receive(deserializer, "GasSteps").map(Self)
    }
}

impl Steps {
    /// Whether there are none.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.is_none()
    }

    /// Whether any step matches, at any depth.
    pub(crate) fn any(self, library: &Library, matches: &impl Fn(&Step) -> bool) -> bool {
        let mut steps = self.0.and_then(|block| library.blocks.get(block)).into_iter().flatten();
        steps.any(|step| {
            matches(step) || step.inner().iter().any(|inner| inner.any(library, matches))
        })
    }

    pub(crate) fn may_wait(self, library: &Library) -> bool {
        self.any(library, &Step::waits)
    }
}

/// Whom a step acts on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum Who {
    /// `self`: the ability's owner, or the effect's holder.
    #[default]
    Owner,
    /// `target`.
    Target,
    /// `source`.
    Source,
    /// `instigator`.
    Instigator,
}

impl Who {
    /// The actor that it stands for.
    #[inline]
    pub fn of(self, scope: &Scope) -> Option<ActorId> {
        match self {
            Self::Owner => Some(scope.bindings.owner),
            Self::Target => scope.bindings.target,
            Self::Source => scope.bindings.source,
            Self::Instigator => scope.bindings.instigator,
        }
    }
}

type Given = Entries<Key, Formula>;

#[derive(Deserialize)]
#[repr(u8)]
pub(crate) enum Step {
    Commit {
        only: Option<CommitPart>,
    },
    Apply {
        effect: EffectId,
        #[serde(default)]
        to: Who,
        #[serde(default)]
        with: Given,
        #[serde(default)]
        tags: TagSet,
        from: Option<Who>,
        level: Option<Formula>,
    },
    Remove {
        effect: Option<EffectId>,
        #[serde(default)]
        from: Who,
        #[serde(default)]
        tags: TagSet,
        stacks: Option<Formula>,
    },
    Adjust {
        effect: EffectId,
        #[serde(default)]
        on: Who,
        extend: Option<Seconds>,
        shorten: Option<Seconds>,
        paused: Option<bool>,
        level: Option<Formula>,
    },
    Cue {
        tag: Tag,
        #[serde(default)]
        on: Who,
        #[serde(default)]
        magnitude: Formula,
    },
    Send {
        event: Tag,
        #[serde(default)]
        to: Who,
        target: Option<Who>,
        #[serde(default)]
        magnitude: Formula,
        #[serde(default)]
        with: Given,
        #[serde(default)]
        tags: TagSet,
    },
    Activate {
        ability: Option<AbilityId>,
        #[serde(default)]
        tags: TagSet,
        target: Option<Who>,
        #[serde(default)]
        with: Given,
    },
    Cancel {
        ability: Option<AbilityId>,
        #[serde(default)]
        tags: TagSet,
        #[serde(default)]
        on: Who,
    },
    Cooldown {
        ability: Option<AbilityId>,
        #[serde(default)]
        change: CooldownChange<Seconds>,
        #[serde(default)]
        tags: TagSet,
        #[serde(default)]
        on: Who,
    },
    Spawn {
        archetype: ArchetypeId,
        at: Option<Who>,
        #[serde(default)]
        then: Steps,
    },
    Despawn {
        #[serde(default)]
        who: Who,
    },
    Let {
        name: Key,
        value: Formula,
    },
    Set {
        var: Key,
        value: Formula,
        of: Option<AbilityId>,
    },
    Wait {
        seconds: Seconds,
    },
    WaitUntil {
        condition: Watched,
        timeout: Option<Seconds>,
    },
    WaitEvent {
        event: Tag,
        when: Option<Condition>,
        timeout: Option<Seconds>,
    },
    WaitPress {
        timeout: Option<Seconds>,
        input: Option<Tag>,
    },
    WaitRelease {
        timeout: Option<Seconds>,
        input: Option<Tag>,
    },
    WaitNotify {
        name: Key,
    },
    Montage {
        name: MontageId,
        until: Option<Key>,
        rate: Option<Formula>,
        wait: Option<bool>,
    },
    Request {
        name: Key,
        #[serde(default)]
        with: Given,
        timeout: Option<Seconds>,
        #[serde(default)]
        detached: bool,
        #[serde(default)]
        on_result: Steps,
        #[serde(default)]
        answered_by: Answerer,
        /// How far from the asker a client's answer may reach.
        range: Option<Formula>,
    },
    If {
        when: Condition,
        #[serde(default)]
        then: Steps,
        #[serde(default)]
        r#else: Steps,
    },
    Repeat {
        times: Option<Formula>,
        steps: Steps,
        r#while: Option<Condition>,
    },
    ForEach(Selection),
    Race(Vec<Steps>),
    All(Vec<Steps>),
    End,
    With {
        #[serde(default)]
        effects: Vec<EffectId>,
        #[serde(default)]
        tags: TagSet,
        #[serde(default)]
        cues: Vec<Tag>,
        steps: Steps,
        #[serde(default)]
        effects_on: Who,
    },
    #[serde(skip)]
    Custom(Box<dyn ErasedStep>),
}

/// Whose game answers a request.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
pub(crate) enum Answerer {
    #[default]
    Server,
    /// The asker's player may too, from a client.
    Owner,
}

/// The actors that `ForEach` goes through: those in a radius, or else those that were aimed at.
#[derive(Deserialize)]
pub(crate) struct Selection {
    pub radius: Option<Formula>,
    pub cone: Option<Formula>,
    #[serde(default)]
    pub around: Centre,
    #[serde(default)]
    pub attitudes: Vec<Attitude>,
    pub when: Option<Condition>,
    pub limit: Option<Formula>,
    pub steps: Steps,
}

#[derive(Clone, Copy, Default, Deserialize)]
pub(crate) enum Centre {
    #[default]
    Owner,
    Target,
    Source,
    Instigator,
    /// The point that was aimed at.
    Point,
}

impl Step {
    /// The step lists that this one waits for.
    fn inner(&self) -> smallvec::SmallVec<[Steps; 2]> {
        match self {
            Self::If { then, r#else, .. } => [*then, *r#else].into(),
            Self::Race(branches) | Self::All(branches) => branches.as_slice().into(),
            Self::Repeat { steps, .. }
            | Self::With { steps, .. }
            | Self::ForEach(Selection { steps, .. })
            | Self::Spawn { then: steps, .. } => {
                smallvec::smallvec![*steps]
            }
            _ => Default::default(),
        }
    }

    /// Whether it acts at once, and leaves its script as it is.
    #[inline]
    pub fn is_action(&self) -> bool {
        use Step::*;
        matches!(
            self,
            Commit { .. }
                | Apply { .. }
                | Remove { .. }
                | Adjust { .. }
                | Cue { .. }
                | Send { .. }
                | Activate { .. }
                | Cancel { .. }
                | Cooldown { .. }
                | Despawn { .. }
                | Custom(_)
        )
    }

    /// Whether time can pass in this step itself.
    pub fn waits(&self) -> bool {
        match self {
            Self::Wait { seconds } => seconds.as_constant() != Some(0.0),
            Self::Montage { wait, .. } => wait.unwrap_or(true),
            Self::Request { detached, .. } => !detached,
            Self::WaitUntil { .. }
            | Self::WaitEvent { .. }
            | Self::WaitPress { .. }
            | Self::WaitRelease { .. }
            | Self::WaitNotify { .. } => true,
            _ => false,
        }
    }

    pub fn needs_ability(&self) -> bool {
        match self {
            Self::Commit { .. }
            | Self::WaitPress { input: None, .. }
            | Self::WaitRelease { input: None, .. } => true,
            Self::Cooldown { ability: None, tags, .. } => tags.is_empty(),
            _ => false,
        }
    }

    /// Whether it could make a loop's condition false.
    pub fn changes_something(&self) -> bool {
        !matches!(self, Self::Cue { .. } | Self::If { .. } | Self::Wait { .. })
    }
}
