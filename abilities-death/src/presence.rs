//! Actors and their players coming and going.

use gas_core::{ActorId, Context, Control, Observer};

use crate::fate::Phase;
use crate::{Death, DeathEvent, Downed, Mortal, PlayerEvent, downed, interaction, respawn};

pub(crate) struct Presence;

impl Observer for Presence {
    fn spawned(&self, world: &mut Context<'_>, actor: ActorId) {
        respawn::outfit(world, actor, false);
    }

    fn despawning(&self, world: &mut Context<'_>, actor: ActorId) {
        downed::leave(world, actor);
        downed::alert_squads(world);
        respawn::remove_corpses(world, actor, None);
    }

    fn control_changed(&self, world: &mut Context<'_>, actor: ActorId) {
        if world.actor(actor).is_ok_and(|it| it.control() == Control::Away) {
            let _ = interaction::stop(world, actor);
        }
        respawn::plan(world, actor);
    }

    fn restored(&self, world: &mut Context<'_>, actor: ActorId) {
        // The ability that it fell under is gone, and with it every way back but this one.
        let marked = |rules: &crate::rules::Rules| {
            world
                .actor(actor)
                .is_ok_and(|it| it.is_alive() && (!it.is_living() || it.has(rules.tags.downed)))
        };
        if let Some(rules) = crate::rules::Rules::of(world.library()).filter(|rules| marked(rules))
        {
            let _ = world.remove_tag(actor, rules.tags.dying, gas_core::Owner::Actor);
            let _ = respawn::respawn(world, actor);
        }
    }

    fn introduced(&self, world: &mut Context<'_>, actor: ActorId) {
        let Ok(seen) = world.actor(actor) else { return };
        let (weapon, held, is_respawn) =
            (seen.inventory().equipped, seen.interacting(), seen.life() > 1);
        let library = world.library();
        match Phase::at(world, actor) {
            Phase::Standing => world.report(actor, &PlayerEvent::AvatarReady { is_respawn }),
            Phase::Downed(downing) => {
                world.report(actor, &PlayerEvent::AvatarReady { is_respawn });
                library
                    .class::<Downed>(downing.fall.ability)
                    .into_iter()
                    .for_each(|config| config.announce(world, actor, downing));
            }
            Phase::Dead(dying) => {
                let Some(config) = Death::behind(library, dying.fall.ability) else { return };
                config.announce(world, actor);
                if dying.finished {
                    world.report(actor, &DeathEvent::DeathFinished);
                }
                respawn::announce(world, actor);
            }
        }
        weapon
            .into_iter()
            .for_each(|weapon| world.report(actor, &DeathEvent::WeaponEquipped { weapon }));
        held.into_iter().for_each(|held| world.report(actor, &held.started_event()));
    }
}
