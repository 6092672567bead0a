use gas_tags::{Tag, TagSet};
use serde::{Deserialize, Serialize};

use crate::{AbilityId, AbilitySetId, AttributeId, AttributeSetId, EffectId, Entries, Formula};

/// What an ability set or an archetype gives an actor.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Kit {
    pub attribute_sets: Vec<AttributeSetId>,
    pub abilities: Vec<Offered>,
    pub effects: Vec<EffectId>,
    pub tags: TagSet,
}

/// An ability as content grants it: its name, or its name with settings.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename = "OfferedShorthand")]
pub(crate) struct Offered {
    pub ability: AbilityId,
    #[serde(default)]
    pub level: Option<f64>,
    /// Replaces the ability's own input.
    #[serde(default)]
    pub input: Option<Tag>,
    #[serde(default)]
    pub on_end: WhenRevoked,
}

impl From<AbilityId> for Offered {
    fn from(ability: AbilityId) -> Self {
        Self { ability, level: None, input: None, on_end: WhenRevoked::Cancel }
    }
}

/// What becomes of an ability when whatever granted it ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum WhenRevoked {
    #[default]
    Cancel,
    Finish,
    Keep,
}

/// A kind of actor.
#[derive(Debug, Deserialize)]
#[serde(from = "Written")]
pub struct Archetype {
    pub(crate) kit: Kit,
    pub(crate) ability_sets: Vec<AbilitySetId>,
    pub(crate) attributes: Entries<AttributeId, Formula>,
    /// Its attributes, each after those that its first value reads.
    pub(crate) order: Vec<AttributeId>,
    pooled: bool,
}

impl Archetype {
    /// Whether its avatars are recycled, not destroyed.
    pub fn is_pooled(&self) -> bool {
        self.pooled
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Written {
    attribute_sets: Vec<AttributeSetId>,
    attributes: Entries<AttributeId, Formula>,
    abilities: Vec<Offered>,
    ability_sets: Vec<AbilitySetId>,
    effects: Vec<EffectId>,
    tags: TagSet,
    pooled: bool,
}

impl From<Written> for Archetype {
    fn from(written: Written) -> Self {
        let Written { attribute_sets, attributes, abilities, ability_sets, effects, tags, pooled } =
            written;
        let kit = Kit { attribute_sets, abilities, effects, tags };
        Self { kit, ability_sets, attributes, order: Vec::new(), pooled }
    }
}
