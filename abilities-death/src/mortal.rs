//! What can be read of an actor, from Rust and from formulas.

use gas_core::{
    AbilityId, AbilitySetId, ActorId, ActorRef, AvatarId, HasTags, Reads, Registry, Sections, Tag,
    Time, View,
};

use crate::fate::{Awaiting, Fate, Phase, Stance};
use crate::health::Vitality;
use crate::rules::Rules;
use crate::{
    BleedOut, Corpse, Death, DeathState, Interacting, Inventory, LastHit, Score, interaction,
};

/// This module's part of an actor. It reads the same on every machine.
pub trait Mortal: Copy {
    /// Neither downed nor dead.
    fn is_alive(self) -> bool;

    /// Bleeding out. Its movement is locked, and it is still a target.
    fn is_downed(self) -> bool;

    /// From the start of death until the respawn, with or without an avatar.
    fn is_dead(self) -> bool;

    /// How far death has come.
    fn death_state(self) -> DeathState;

    /// Whether one of its avatars is dead. One from an earlier life is, for good.
    fn is_corpse(self, avatar: AvatarId) -> bool;

    /// The avatars that linger from earlier lives.
    fn corpses(self) -> Vec<Corpse>;

    /// Its timer, while it is down.
    fn bleed_out(self) -> Option<BleedOut>;

    /// When the countdown ends, while there is one. The avatar is unpossessed meanwhile.
    fn respawns_at(self) -> Option<Time>;

    /// The last damaging hit in this life.
    fn last_hit(self) -> LastHit;

    /// Its row on the scoreboard.
    fn score(self) -> Score;

    /// The options that a downed `target` offers it now.
    fn options(self, target: ActorId) -> Vec<AbilityId>;

    /// The interaction that it is holding.
    fn interacting(self) -> Option<Interacting>;

    /// Its weapons.
    fn inventory(self) -> Inventory;

    /// Whether the engine should act on one of its own inputs, such as `Input.Move`.
    fn accepts_input(self, input: Tag) -> bool;

    /// The collision profile for its ragdoll.
    fn ragdoll_profile(self) -> Option<String>;
}

impl Mortal for ActorRef<'_> {
    fn is_alive(self) -> bool {
        Stance::of(self) == Stance::Standing
    }

    fn is_downed(self) -> bool {
        Stance::of(self) == Stance::Downed
    }

    fn is_dead(self) -> bool {
        Stance::of(self) == Stance::Dead
    }

    fn death_state(self) -> DeathState {
        match Phase::of(self).dying() {
            None => DeathState::NotDead,
            Some(dying) if dying.finished => DeathState::DeathFinished,
            Some(_) => DeathState::DeathStarted,
        }
    }

    fn is_corpse(self, avatar: AvatarId) -> bool {
        self.avatar() != Some(avatar) || self.is_dead()
    }

    fn corpses(self) -> Vec<Corpse> {
        self.data::<Fate>().corpses
    }

    fn bleed_out(self) -> Option<BleedOut> {
        Phase::of(self).downing().map(|downing| downing.timer)
    }

    fn respawns_at(self) -> Option<Time> {
        if let Awaiting::Countdown { ends } = Phase::of(self).dying()?.awaiting {
            Some(ends)
        } else {
            None
        }
    }

    fn last_hit(self) -> LastHit {
        self.data::<Vitality>().last_hit
    }

    fn score(self) -> Score {
        self.data()
    }

    fn options(self, target: ActorId) -> Vec<AbilityId> {
        let offered = self
            .world()
            .actor(target)
            .ok()
            .and_then(crate::Downed::of)
            .into_iter()
            .flat_map(|(_, config)| &config.options);
        offered
            .copied()
            .filter(|&option| interaction::qualifies(self, target, option).is_ok())
            .collect()
    }

    fn interacting(self) -> Option<Interacting> {
        self.data::<interaction::Hands>().0
    }

    fn inventory(self) -> Inventory {
        self.data()
    }

    fn accepts_input(self, input: Tag) -> bool {
        let Some(rules) = Rules::of(self.world().library()) else { return true };
        let ignored = match Phase::of(self) {
            Phase::Standing if self.avatar().is_some() => return true,
            Phase::Downed(_) => &rules.ignored_while_downed,
            _ => &rules.ignored_while_dead,
        };
        !gas_core::TagSet::from_iter([input]).has_any(ignored)
    }

    fn ragdoll_profile(self) -> Option<String> {
        Death::of(self).map(|death| death.ragdoll_profile.clone())
    }
}

pub(crate) fn register(registry: &mut Registry) {
    fn read<T: Default>(read: fn(ActorRef<'_>) -> T) -> impl Fn(View<'_>, ActorId) -> T {
        move |world, who| world.actor(who).map(read).unwrap_or_default()
    }
    let data = Reads::actors(Sections::DATA);
    registry
        .function("alive", data, read(|it| it.is_alive()))
        .function("downed", data, read(|it| it.is_downed()))
        // An actor that has been despawned or reused is dead for good.
        .function("dead", data, |world, who: ActorId| {
            world.actor(who).ok().is_none_or(Mortal::is_dead)
        })
        .function(
            "bleed_out",
            Reads::TIME,
            read(|it| {
                it.bleed_out().map_or(0.0, |timer| timer.remaining(it.world().now()).as_secs())
            }),
        )
        .function(
            "respawn_in",
            Reads::TIME,
            read(|it| it.respawns_at().map_or(0.0, |ends| (ends - it.world().now()).as_secs())),
        )
        .function("times_downed", data, read(|it| it.data::<Fate>().downs))
        .function("corpses", data, read(|it| it.corpses().len() as u32))
        .function("interacting", data, read(|it| it.interacting().is_some()))
        .function("kills", data, read(|it| it.score().kills))
        .function("deaths", data, read(|it| it.score().deaths))
        .function("downs", data, read(|it| it.score().downs))
        .function("revives", data, read(|it| it.score().revives))
        .function("finishes", data, read(|it| it.score().finishes))
        .function("assists", data, read(|it| it.score().assists))
        .function("equipped", data, |world, (who, weapon): (ActorId, AbilitySetId)| {
            world.actor(who).is_ok_and(|it| it.inventory().equipped == Some(weapon))
        })
        .function("last_hit_by", data, |world, (who, by): (ActorId, ActorId)| {
            world.actor(who).is_ok_and(|it| it.last_hit().instigator == Some(by))
        })
        .function(
            "accepts_input",
            Reads::actors(Sections::DATA | Sections::AVATAR),
            |world, (who, input): (ActorId, Tag)| {
                world.actor(who).is_ok_and(|it| it.accepts_input(input))
            },
        )
        .function(
            "offers",
            Reads::actors(interaction::DEPENDS_ON),
            |world, (viewer, target, option): (ActorId, ActorId, AbilityId)| {
                world
                    .actor(viewer)
                    .is_ok_and(|it| interaction::qualifies(it, target, option).is_ok())
            },
        );
}
