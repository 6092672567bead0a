//! The `death_rules` section: what holds for every actor. A game overrides any field.

use gas_core::{AttributeId, Duration, EffectId, Key, Library, Section, Steps, Tag, TagSet};
use serde::Deserialize;

#[derive(Deserialize)]
pub(crate) struct Rules {
    pub health: AttributeId,
    pub max_health: AttributeId,
    pub damage: AttributeId,
    pub healing: AttributeId,
    /// Drained in this order, before health.
    pub shields: Vec<AttributeId>,
    pub events: Events,
    pub tags: Tags,
    pub ignored_while_downed: TagSet,
    pub ignored_while_dead: TagSet,
    pub assist_window: Duration,
    pub kill_feed_length: u8,
    pub scan_interval: Duration,
    pub respawn_effect: EffectId,
    pub clear_tags: TagSet,
    pub spawn_point_params: (Key, Key, Key),
    pub equip_watch: Steps,
}

#[derive(Deserialize)]
pub(crate) struct Events {
    pub death: Tag,
    pub damage_taken: Tag,
    pub damage_dealt: Tag,
    pub takedown: Tag,
    pub weapon_equipped: Tag,
}

#[derive(Deserialize)]
pub(crate) struct Tags {
    pub status: Tag,
    pub downed: Tag,
    pub dying: Tag,
    pub dead: Tag,
    pub survives_death: Tag,
    pub is_dead: Tag,
    pub inventory_loaded: Tag,
    pub ready_to_finish_loadout: Tag,
}

impl Section for Rules {
    const NAME: &'static str = "death_rules";
}

impl Rules {
    /// `None` only for a library that was loaded without this module.
    #[inline]
    pub fn of(library: &Library) -> Option<&Self> {
        library.section()
    }
}
