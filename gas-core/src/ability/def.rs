use std::fmt;

use gas_tags::{Tag, TagSet};
use serde::{Deserialize, Serialize};

use super::class::ErasedClass;
use super::price::Price;
use crate::formula::{Expr, Watched};
use crate::{
    AttributeId, Condition, Entries, Formula, Key, Library, Named, Opaque, Resource, Seconds, Steps,
};

/// An entry of `abilities`.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct AbilityDef {
    pub(crate) tags: TagSet,
    pub(crate) input: Option<Tag>,
    pub(crate) activation: ActivationPolicy,
    pub(crate) buffer: Option<Seconds>,
    pub(crate) triggers: Vec<Trigger>,
    pub(crate) takes_event: bool,
    /// Like `takes_event`, but only from others that have this too.
    pub(crate) competes_for_event: bool,
    pub(crate) priority: i32,
    pub(crate) requires: TagSet,
    pub(crate) blocked_by: TagSet,
    pub(crate) activate_if: Option<Condition>,
    pub(crate) target_if: Option<Condition>,
    pub(crate) cancel_when: Option<Watched>,
    pub(crate) cancellable: Option<bool>,
    pub(crate) ignores_blocks: bool,
    pub(crate) owns_tags: TagSet,
    pub(crate) cancels: TagSet,
    pub(crate) blocks: TagSet,
    pub(crate) group: Group,
    pub(crate) cost: Entries<Key, Formula>,
    pub(crate) cooldown: Option<Seconds>,
    pub(crate) charges: Option<Formula>,
    pub(crate) cooldown_tag: Option<Tag>,
    pub(crate) clock: Option<Tag>,
    pub(crate) instancing: Instancing,
    pub(crate) retrigger: bool,
    net: NetPolicy,
    pub(crate) vars: Entries<Key, Formula>,
    pub(crate) values: Entries<Key, Formula>,
    ui: Option<Opaque>,
    pub(crate) on_end: Steps,
    #[serde(skip)]
    pub(crate) class: Body,
    /// What each entry of `cost` draws on.
    #[serde(skip)]
    pub(crate) resources: Vec<Option<Resource>>,
    /// Its price before interceptors, when that needs no formula.
    #[serde(skip)]
    pub(crate) known_price: Option<Price>,
    /// Its place among all abilities, by priority and then name.
    #[serde(skip)]
    pub(crate) rank: u32,
    #[serde(skip)]
    pub(crate) snapshots: Vec<(Key, Expr)>,
    /// Whether a refusal can depend on chance.
    #[serde(skip)]
    pub(crate) rolls_dice: bool,
    #[serde(skip)]
    pub(crate) has_commit_step: bool,
    /// Whether it pays before its body begins.
    #[serde(skip)]
    pub(crate) commits_first: bool,
    /// Whether a running activation must follow the world.
    #[serde(skip)]
    pub(crate) watches: bool,
    /// Whether it reads an attribute that its owner is not sent. The owner then guesses only its start.
    #[serde(skip)]
    pub(crate) reads_secrets: bool,
}

impl AbilityDef {
    /// The tags that describe it.
    pub fn tags(&self) -> &TagSet {
        &self.tags
    }

    /// The input that it takes, unless a grant names another.
    pub fn input(&self) -> Option<Tag> {
        self.input
    }

    /// When it starts.
    pub fn activation(&self) -> ActivationPolicy {
        self.activation
    }

    /// Where it runs.
    pub fn net(&self) -> NetPolicy {
        self.net
    }

    /// The gameplay events that trigger it.
    pub fn trigger_events(&self) -> impl Iterator<Item = Tag> {
        self.triggers
            .iter()
            .filter_map(|trigger| if let Trigger::Event(tag) = trigger { Some(*tag) } else { None })
    }

    /// Its `ui` data.
    pub fn ui(&self) -> Option<&Opaque> {
        self.ui.as_ref()
    }

    /// What a key of `cost` names: `var.x` is a variable, and a bare name an attribute or else a variable.
    pub(crate) fn resource(&self, library: &Library, key: Key) -> Option<Resource> {
        let name = library.name(key);
        let var = |name| {
            self.vars
                .iter()
                .map(|it| it.0)
                .find(|&it| library.name(it) == name)
                .map(Resource::Variable)
        };
        match name.strip_prefix("var.") {
            Some(name) => var(name),
            None => AttributeId::find(library, name).map(Resource::Attribute).or_else(|| var(name)),
        }
    }

    /// Adds what a row of the relationship table says.
    pub(crate) fn relate(&mut self, row: &Relationship) {
        self.blocks.extend(&row.blocks);
        self.cancels.extend(&row.cancels);
        self.requires.extend(&row.requires);
        self.blocked_by.extend(&row.blocked_by);
    }

    /// Completes the fields that follow from the others.
    pub(crate) fn complete(&mut self) {
        let class = if let Body::Class(class) = &self.class { Some(class) } else { None };
        self.watches =
            self.cancel_when.is_some() || class.is_some_and(|it| !it.follows().is_empty());
        self.commits_first = !self.has_commit_step && class.is_none_or(|it| it.commits_first());
        self.known_price = self.constant_price();
    }
}

/// When an ability starts, beside its triggers and calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ActivationPolicy {
    /// When its input is pressed.
    #[default]
    OnPress,
    /// Whenever it can, while its input is held.
    WhileHeld,
    /// When it is granted, and at the start of each life.
    OnSpawn,
}

/// Where an ability runs in a networked game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum NetPolicy {
    /// On the owner's machine at once, and on the server, which decides.
    #[default]
    Predicted,
    /// Only on the owner's machine.
    LocalOnly,
    /// The server starts it, and the owner sees it running.
    ServerInitiated,
    /// Only the server knows that it runs.
    ServerOnly,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub(crate) enum Trigger {
    Event(Tag),
    TagGained(Tag),
    /// It also starts when granted, and is cancelled when the tag goes.
    TagPresent(Tag),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub(crate) enum Instancing {
    #[default]
    PerActor,
    PerExecution,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub(crate) enum Group {
    #[default]
    Independent,
    Replaceable,
    Blocking,
}

/// A row of `tag_relationships`.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Relationship {
    blocks: TagSet,
    cancels: TagSet,
    requires: TagSet,
    blocked_by: TagSet,
}

pub(crate) enum Body {
    Script(Steps),
    Class(Box<dyn ErasedClass>),
}

impl Default for Body {
    fn default() -> Self {
        Self::Script(Steps::default())
    }
}

impl fmt::Debug for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if matches!(self, Self::Script(_)) { "Script" } else { "Class" })
    }
}
