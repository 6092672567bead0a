//! The nearby scan, which lends a downed actor's options to those around it.
//!
//! Only downed actors look for neighbours, and only neighbours look back, so the rest of the world costs nothing.

use gas_core::{AbilityId, ActorData, ActorId, Context, Duration, Owner, Visibility};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::alarm::Due;
use crate::fate::Downing;
use crate::rules::Rules;
use crate::{Downed, Mortal};

/// The options that an actor has on loan, each once, and the widest radius that they came from.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Leases {
    options: SmallVec<[AbilityId; 4]>,
    radius: f64,
}

impl ActorData for Leases {
    const NAME: &'static str = "Leases";
    const VISIBLE_TO: Visibility = Visibility::Server;
}

impl Leases {
    fn cover(&self, downing: Downing, config: &Downed) -> bool {
        self.radius >= downing.radius
            && config.options.iter().all(|option| self.options.contains(option))
    }
}

fn interval(world: &Context<'_>) -> Duration {
    Rules::of(world.library())
        .map_or(Duration::SECOND, |rules| rules.scan_interval)
        .max(Duration::MILLISECOND)
}

fn neighbours(world: &Context<'_>, actor: ActorId, radius: f64) -> SmallVec<[ActorId; 16]> {
    let mut found = SmallVec::new();
    if let Ok(centre) = world.actor(actor) {
        world.view().actors_within(centre.position(), radius, &mut found);
    }
    found
}

pub(crate) fn scan(world: &mut Context<'_>, actor: ActorId) {
    let Some((downing, config)) =
        crate::downed::downed(world, actor).ok().filter(|it| !it.1.options.is_empty())
    else {
        return;
    };
    let lacks = |other| {
        world
            .actor(other)
            .is_ok_and(|it| it.is_alive() && !it.data::<Leases>().cover(downing, config))
    };
    // Most scans find nobody new, and need not put the neighbours in order.
    if world
        .actor(actor)
        .is_ok_and(|it| world.view().any_within(it.position(), downing.radius, lacks))
    {
        for neighbour in neighbours(world, actor, downing.radius) {
            if world.actor(neighbour).is_ok_and(Mortal::is_alive) {
                lend(world, neighbour, downing, config);
            }
        }
    }
    world.set_alarm(actor, Owner::Activation(downing.fall.run), interval(world), &Due::Scan);
}

pub(super) fn lend(world: &mut Context<'_>, to: ActorId, downing: Downing, config: &Downed) {
    let mut leases: Leases = world.data(to);
    if leases.cover(downing, config) {
        return;
    } else if leases.options.is_empty() {
        world.set_alarm(to, Owner::Actor, interval(world), &Due::LeaseCheck);
    }
    for &option in &config.options {
        if !leases.options.contains(&option) && world.grant(to, option, Owner::Actor).is_ok() {
            leases.options.push(option);
        }
    }
    world.update(to, |stored| {
        *stored = Leases { radius: leases.radius.max(downing.radius), ..leases }
    });
}

/// An actor is no longer down, so its neighbours may have nobody left to act on.
pub(crate) fn withdraw(world: &mut Context<'_>, actor: ActorId, downing: Downing) {
    neighbours(world, actor, downing.radius)
        .into_iter()
        .for_each(|neighbour| check_leases(world, neighbour));
}

/// Takes back each option that nobody in range offers.
pub(crate) fn check_leases(world: &mut Context<'_>, actor: ActorId) {
    let Leases { mut options, radius } = world.data(actor);
    let Some(viewer) = world.actor(actor).ok().filter(|_| !options.is_empty()) else { return };
    let mut lapsed = SmallVec::<[_; 4]>::from_slice(&options);
    if viewer.is_alive() {
        world.view().any_within(viewer.position(), radius, |other| {
            if let Ok(other) = world.actor(other)
                && let Some((downing, config)) = Downed::of(other)
                && downing.reaches(other, viewer)
            {
                lapsed.retain(|option| !config.options.contains(option));
            }
            lapsed.is_empty()
        });
    }
    options.retain(|option| !lapsed.contains(option));
    lapsed.iter().for_each(|&option| drop(world.revoke(actor, option, Owner::Actor)));
    if options.is_empty() {
        world.clear_alarm(actor, &Due::LeaseCheck);
        world.update(actor, |stored| *stored = Leases::default());
    } else {
        world.set_alarm(actor, Owner::Actor, interval(world), &Due::LeaseCheck);
        if !lapsed.is_empty() {
            world.update(actor, |stored| *stored = Leases { options, radius });
        }
    }
}
