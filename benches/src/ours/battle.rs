//! The co-op sample game's players, four against four, each acting once a second.

use std::hint::black_box;

use abilities_death::{Interact, Mortal};
use fastrand::Rng;
use gas_core::{AbilityId, Activate, ActorId, Loader, Save, Spawn, Vec3, World};

use super::end_tick;
use crate::{TICK_RATE, Workload};

/// Actors in one fight. Every other one is on the same side.
const FIGHT: usize = 8;

pub(super) fn content() -> Loader {
    Loader::new()
        .module(abilities_death::register)
        .path(concat!(env!("CARGO_MANIFEST_DIR"), "/../data/coop/content"))
        .text("battle.ron", include_str!("../../content/battle.ron"))
}

struct Battle {
    world: World,
    soldiers: Vec<ActorId>,
    /// Places in `soldiers`, shuffled.
    order: Vec<usize>,
    ticks: usize,
    rng: Rng,
    shoot: AbilityId,
    revive: AbilityId,
    finish_off: AbilityId,
}

/// Shots through two interceptors, downs, revives, finish-offs and respawns. An operation is a tick.
pub fn battle(actors: usize) -> Box<dyn Workload> {
    Box::new(Battle::new(actors))
}

impl Battle {
    fn new(actors: usize) -> Self {
        let library = content().load().unwrap_or_else(|errors| panic!("{errors}"));
        let mut world = World::new(library.clone(), 1);
        let mut spawn = |at: usize| {
            let (fight, place) = (at / FIGHT, at % FIGHT);
            let centre = Vec3::new((fight % 100) as f64, (fight / 100) as f64, 0.0) * 48.0;
            let spawn = Spawn::new(library.id("Soldier").unwrap())
                .team(library.id(["Team.Red", "Team.Blue"][place % 2]).unwrap())
                .at(centre + Vec3::new((place / 2) as f64, (place % 2) as f64, 0.0));
            world.spawn(spawn).unwrap()
        };
        let soldiers: Vec<_> = (0..actors).map(&mut spawn).collect();
        let (mut order, mut rng) = (Vec::from_iter(0..actors), Rng::with_seed(3));
        rng.shuffle(&mut order);
        let [shoot, revive, finish_off] =
            ["Shoot", "Revive", "FinishOff"].map(|name| library.id(name).unwrap());
        let mut battle = Self { world, soldiers, order, ticks: 0, rng, shoot, revive, finish_off };
        // By then actors fall as often as they come back.
        (0..30 * TICK_RATE).for_each(|_| _ = battle.tick());
        battle
    }

    /// Picks someone in the same fight: revives a downed friend, finishes a downed enemy off, or shoots.
    fn act(&mut self, at: usize) {
        let (who, first) = (self.soldiers[at], at - at % FIGHT);
        let other = first + self.rng.usize(..FIGHT);
        let Some(&target) = self.soldiers.get(other) else { return };
        let friendly = other % 2 == at % 2;
        // A refusal, for being down or out of reach, is part of the load.
        if self.world.actor(target).unwrap().is_downed() {
            let option = if friendly { self.revive } else { self.finish_off };
            let _ = self.world.run(Interact { who, target, option });
        } else if let Some(&enemy) = self.soldiers.get(other ^ usize::from(friendly)) {
            let _ = self.world.activate(who, Activate::new(self.shoot).at(enemy));
        }
    }
}

impl Workload for Battle {
    fn tick(&mut self) -> u64 {
        let rate = TICK_RATE as usize;
        for turn in (self.ticks % rate..self.order.len()).step_by(rate) {
            self.act(self.order[turn]);
        }
        end_tick(&mut self.world);
        self.ticks += 1;
        1
    }

    fn check(&mut self) {
        let sum = |count: fn(gas_core::ActorRef<'_>) -> u32| -> usize {
            self.world.view().actors().map(count).sum::<u32>() as usize
        };
        let often = self.soldiers.len() / 20;
        assert!(sum(|it| it.score().downs) > often);
        assert!(sum(|it| it.score().revives) > often);
        assert!(sum(|it| it.score().finishes) > often);
        assert!(sum(|it| it.life() - 1) > often);
    }
}

/// Does something with a world in the middle of a battle, and with a second world.
struct Snapshots<F> {
    battle: Battle,
    copy: World,
    take: F,
}

fn snapshots(actors: usize, take: impl FnMut(&World, &mut World) + 'static) -> Box<dyn Workload> {
    let battle = Battle::new(actors);
    let copy = World::new(battle.world.library().clone(), 1);
    Box::new(Snapshots { battle, copy, take })
}

/// `World::clone_from`, as rollback uses it.
pub fn clone_from(actors: usize) -> Box<dyn Workload> {
    snapshots(actors, |world, copy| copy.clone_from(black_box(world)))
}

/// From a world to the bytes of its save.
pub fn save(actors: usize) -> Box<dyn Workload> {
    let mut loaded = false;
    snapshots(actors, move |world, copy| {
        let bytes = black_box(world.view().save().to_bytes());
        // Once, while it warms up, to show that the bytes are right.
        if !std::mem::replace(&mut loaded, true) {
            *copy = restore(world, &bytes);
        }
    })
}

/// From those bytes to a world.
pub fn load(actors: usize) -> Box<dyn Workload> {
    let mut saved = None;
    snapshots(actors, move |world, copy| {
        *copy = restore(world, saved.get_or_insert_with(|| world.view().save().to_bytes()));
    })
}

fn restore(like: &World, bytes: &[u8]) -> World {
    World::load(like.library().clone(), &Save::from_bytes(bytes).unwrap()).unwrap().0
}

impl<F: FnMut(&World, &mut World)> Workload for Snapshots<F> {
    fn tick(&mut self) -> u64 {
        (self.take)(&self.battle.world, &mut self.copy);
        1
    }

    fn check(&mut self) {
        assert_eq!(self.copy.view().digest(), self.battle.world.view().digest());
    }
}
