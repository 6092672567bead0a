//! Health, death, downed, revive, finish-off and respawn, as a module of `gas-core`.
//!
//! Health only reports that it has run out. What that means is up to the ability that an actor has:
//! one of class [`Death`] or [`Downed`], configured in RON. This crate decides; the engine draws,
//! from [`DeathEvent`]s, [`PlayerEvent`]s and what [`Mortal`] reads.
//!
//! ```
//! use abilities_death::{Interact, Mortal};
//! use gas_core::{EffectSpec, Loader, Spawn, World};
//!
//! let library = Loader::new().module(abilities_death::register).text("game.ron", r#"(
//!     abilities: { "GoDown": (class: Downed(duration: 20)) },
//!     archetypes: { "Player": (attribute_sets: ["Vitals"], abilities: ["GoDown"]) },
//! )"#).load()?;
//! let mut world = World::new(library.clone(), 1);
//! let ann = world.spawn(Spawn::new(library.id("Player")?))?;
//! let bob = world.spawn(Spawn::new(library.id("Player")?))?;
//!
//! world.apply_effect(ann, &EffectSpec::new(library.id("Damage")?).with(library.id("amount")?, 100.0))?;
//! assert!(world.actor(ann)?.is_downed());
//!
//! world.run(Interact { who: bob, target: ann, option: library.id("Revive")? })?;
//! assert_eq!(world.actor(ann)?.attribute(library.id("Health")?), Some(30.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod alarm;
mod command;
mod death;
mod downed;
mod error;
mod event;
mod fate;
mod health;
mod interaction;
mod mortal;
mod presence;
mod respawn;
mod rules;
mod score;

pub use command::{
    AnswerPrompt, Equip, FinishIntro, FinishOff, ForceRespawn, GiveUp, Interact, Revive,
    SetRagdoll, StopInteracting,
};
pub use death::{Body, Camera, Death, Rig};
pub use downed::{Downed, Readout};
pub use error::DeathError;
pub use event::{DeathEvent, Hit, PlayerEvent};
pub use fate::{BleedOut, Corpse, DeathState};
pub use health::LastHit;
pub use interaction::{FinishOffDowned, Interacting, ReviveDowned};
pub use mortal::Mortal;
pub use respawn::{Inventory, Prompt};
pub use score::{KillFeed, KillRecord, Score};

use gas_core::Registry;

/// The module. Give it to [`Loader::module`](gas_core::Loader::module).
pub fn register(registry: &mut Registry) {
    registry
        .content("<abilities-death>", include_str!("content/built_in.ron"))
        .section::<rules::Rules>()
        .section::<respawn::SpawnPoints>()
        .field::<respawn::Loadout>()
        .class::<Death>()
        .class::<Downed>()
        .class::<ReviveDowned>()
        .class::<FinishOffDowned>()
        .step::<death::Ragdoll>()
        .step::<respawn::FinishLoadout>()
        .attribute_hook(health::Pools)
        .attribute_hook(health::Flows)
        .gate(death::gate)
        .observer(presence::Presence)
        .actor_data::<fate::Fate>()
        .actor_data::<health::Vitality>()
        .actor_data::<score::Attackers>()
        .actor_data::<Score>()
        .actor_data::<interaction::Hands>()
        .actor_data::<interaction::Leases>()
        .actor_data::<Inventory>()
        .world_data::<KillFeed>()
        .world_data::<downed::SquadWatch>()
        .world_data::<respawn::Rotation>()
        .alarm::<alarm::Due>()
        .event::<DeathEvent>()
        .event::<Hit>()
        .event::<PlayerEvent>();
    command::register(registry);
    mortal::register(registry);
}
