//! The weapons that each life starts with, and the handshake that equips the first.

use gas_core::{
    AbilitySetId, ActorData, ActorId, ArchetypeId, Context, Control, CustomStep, DefinitionField,
    Duration, FormulaError, GameplayEvent, Owner, Scope,
};
use serde::{Deserialize, Serialize};

use crate::alarm::Due;
use crate::rules::Rules;
use crate::{DeathError, DeathEvent, Mortal, PlayerEvent};

/// The archetype field `loadout`: a list of weapons, or that list with settings. A weapon is an ability set.
#[derive(Deserialize)]
#[serde(rename = "LoadoutShorthand")]
pub(crate) struct Loadout {
    weapons: Vec<AbilitySetId>,
    #[serde(default)]
    wait_for_intro: bool,
    #[serde(default = "ten_seconds")]
    intro_deadline: Duration,
}

fn ten_seconds() -> Duration {
    Duration::SECOND * 10
}

impl DefinitionField for Loadout {
    const NAME: &'static str = "loadout";
    type On = ArchetypeId;
}

/// The weapons of this life.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inventory {
    /// What the actor carries, in order.
    pub carried: Vec<AbilitySetId>,
    /// What it has in hand.
    pub equipped: Option<AbilitySetId>,
    /// Whether the first weapon is waiting for [`FinishIntro`](crate::FinishIntro).
    pub in_intro: bool,
}

impl ActorData for Inventory {
    const NAME: &'static str = "Inventory";
}

/// Readies a new avatar: tells its player, and hands out the loadout.
pub(crate) fn outfit(world: &mut Context<'_>, actor: ActorId, is_respawn: bool) {
    world.report(actor, &PlayerEvent::AvatarReady { is_respawn });
    let library = world.library();
    let (Ok(owner), Some(rules)) = (world.actor(actor), Rules::of(library)) else { return };
    let Some(loadout) = library.field::<Loadout>(owner.archetype()) else { return };
    let in_intro = loadout.wait_for_intro && owner.control() != Control::Bot;
    world.update(actor, |inventory| {
        *inventory = Inventory { carried: loadout.weapons.clone(), equipped: None, in_intro }
    });
    let _ = world.add_tag(actor, rules.tags.inventory_loaded, Owner::Life);
    if in_intro {
        world.set_alarm(actor, Owner::Life, loadout.intro_deadline, &Due::Intro);
    } else {
        let _ = world.add_tag(actor, rules.tags.ready_to_finish_loadout, Owner::Life);
    }
    // The avatar owns the watch, so that taking abilities back cannot end it.
    world.run_steps(rules.equip_watch, world.view().scope(actor), Owner::Avatar);
}

pub(crate) fn finish_intro(world: &mut Context<'_>, actor: ActorId) -> Result<(), DeathError> {
    let owner = world.actor(actor)?;
    let rules = Rules::of(world.library())
        .filter(|_| owner.inventory().in_intro && owner.is_living())
        .ok_or(DeathError::NoIntro)?;
    world.update(actor, |inventory: &mut Inventory| inventory.in_intro = false);
    Ok(world.add_tag(actor, rules.tags.ready_to_finish_loadout, Owner::Life)?)
}

/// The step that ends the handshake: it uses up the second tag, and equips the first weapon.
#[derive(Deserialize)]
pub(crate) struct FinishLoadout {}

impl CustomStep for FinishLoadout {
    const NAME: &'static str = "FinishLoadout";

    fn run(&self, world: &mut Context<'_>, scope: &mut Scope) -> Result<(), FormulaError> {
        let (actor, Some(rules)) = (scope.owner(), Rules::of(world.library())) else {
            return Ok(());
        };
        while world.remove_tag(actor, rules.tags.ready_to_finish_loadout, Owner::Life).is_ok() {}
        world.clear_alarm(actor, &Due::Intro);
        if world.actor(actor).is_ok_and(|it| it.is_living() && it.inventory().equipped.is_none()) {
            let _ = equip(world, rules, actor, 0);
        }
        Ok(())
    }
}

pub(crate) fn swap_weapon(
    world: &mut Context<'_>,
    actor: ActorId,
    slot: u32,
) -> Result<(), DeathError> {
    let owner = world.actor(actor)?;
    let rules = Rules::of(world.library())
        .filter(|_| owner.inventory().equipped.is_some())
        .ok_or(DeathError::NoWeapon)?;
    if owner.is_alive() { equip(world, rules, actor, slot) } else { Err(DeathError::NotStanding) }
}

fn equip(
    world: &mut Context<'_>,
    rules: &Rules,
    actor: ActorId,
    slot: u32,
) -> Result<(), DeathError> {
    let Inventory { carried, equipped, .. } = world.data(actor);
    let weapon = *carried.get(slot as usize).ok_or(DeathError::NoWeapon)?;
    if equipped == Some(weapon) {
        return Ok(());
    }
    world.batched(|world| {
        let _ = equipped.map(|before| world.revoke_set(actor, before));
        world.grant_set(actor, weapon, Owner::Avatar)
    })?;
    world.update(actor, |inventory: &mut Inventory| {
        (inventory.equipped, inventory.in_intro) = (Some(weapon), false)
    });
    world.report(actor, &DeathEvent::WeaponEquipped { weapon });
    Ok(world.send(
        actor,
        GameplayEvent {
            instigator: Some(actor),
            magnitude: slot.into(),
            ..GameplayEvent::new(rules.events.weapon_equipped)
        },
    )?)
}
