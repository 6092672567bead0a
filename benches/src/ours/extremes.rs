//! Shapes that show anything quadratic. Run them with `--actors` at two sizes, and compare.

use abilities_death::{Mortal, Revive};
use gas_core::{Command, Duration, PartyId, Pose, Spawn, TagSet, Vec3};

use super::{Stage, basics, battle};
use crate::Workload;

/// As many buffs on one actor, which all expire at once. An operation is one that comes and goes.
pub fn piled_effects(effects: usize) -> Box<dyn Workload> {
    let stage = Stage::new(basics(), "Dummy", 1);
    let (haste, speed) = (stage.spec("Haste"), stage.id("Speed"));
    stage.workload(
        move |Stage { world, turns, .. }| {
            let actor = turns.all[0];
            (0..effects).for_each(|_| _ = world.apply_effect(actor, &haste).unwrap());
            let boosted = world.actor(actor).unwrap().attribute(speed);
            assert_eq!(boosted, Some(10.0 + 5.0 * effects as f64));
            world.advance(Duration::SECOND);
            effects as u64
        },
        |stage| assert_eq!(stage.total("Speed"), 10.0),
    )
}

/// As many tags on one actor. An operation is one that is added and removed.
pub fn piled_tags(count: usize) -> Box<dyn Workload> {
    let names = Vec::from_iter((0..count).map(|at| format!("Pile.Tag{at}")));
    let stage = Stage::new(basics().text("tags.ron", format!("(tags: {names:?})")), "Dummy", 1);
    let (tags, pile) = (Vec::from_iter(names.iter().map(|it| stage.id(it))), stage.id("Pile"));
    stage.workload(
        move |Stage { world, turns, .. }| {
            let actor = turns.all[0];
            tags.iter().for_each(|&tag| world.add_tag(actor, tag).unwrap());
            assert_eq!(world.actor(actor).unwrap().tags().count(pile) as usize, count);
            tags.iter().for_each(|&tag| world.remove_tag(actor, tag).unwrap());
            count as u64
        },
        move |stage| assert!(stage.world.view().actors().all(|actor| !actor.has(pile))),
    )
}

/// Half of a crowd, four to the square metre, is down for a second. An operation is one down and its revive.
pub fn downed_crowd(downed: usize) -> Box<dyn Workload> {
    felling(Stage::new(battle::content(), "Player", 2 * downed))
}

/// The same with `squad_wipe`, in parties of four.
pub fn downed_squads(downed: usize) -> Box<dyn Workload> {
    let mut stage = Stage::new(battle::content(), "Squaddie", 2 * downed.next_multiple_of(2));
    for (&who, at) in stage.turns.all.iter().zip(0..) {
        let (team, party) = (TagSet::new(), Some(PartyId(at / 4)));
        stage.world.execute(&Command::SetTeam { who, team, party }).unwrap();
    }
    felling(stage)
}

fn felling(mut stage: Stage) -> Box<dyn Workload> {
    let downed = stage.turns.all.len() / 2;
    let side = (2 * downed).isqrt();
    for (at, &actor) in stage.turns.all.iter().enumerate() {
        let position = Vec3::new((at % side) as f64, (at / side) as f64, 0.0) * 0.5;
        stage.world.set_pose(actor, Pose { position, ..Pose::default() }).unwrap();
    }
    let blow = stage.spec("Damage").with(stage.id("amount"), 1000.0);
    stage.workload(
        move |Stage { world, turns, .. }| {
            let fallen = || turns.all.iter().step_by(2);
            fallen().for_each(|&actor| _ = world.apply_effect(actor, &blow).unwrap());
            world.advance(Duration::SECOND);
            fallen().for_each(|&who| world.run(Revive { who, by: None }).unwrap());
            downed as u64
        },
        |stage| assert!(stage.world.view().actors().all(Mortal::is_alive)),
    )
}

/// All actors are despawned and replaced. An operation is one despawn and one spawn.
pub fn turnover(actors: usize) -> Box<dyn Workload> {
    let stage = Stage::new(basics(), "Caster", actors);
    let caster = Spawn::new(stage.id("Caster"));
    stage.workload(
        move |Stage { world, turns, .. }| {
            turns.all.iter().for_each(|&actor| world.despawn(actor).unwrap());
            turns.all.fill_with(|| world.spawn(caster.clone()).unwrap());
            actors as u64
        },
        move |stage| assert_eq!(stage.world.view().actors().count(), actors),
    )
}
