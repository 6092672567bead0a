//! Nothing piles up from life to life.

use abilities_death::{AnswerPrompt, Equip, FinishOff, Mortal};
use gas_core::{ActorId, Control, World};

use crate::{game, hit, member, seconds, size};

/// Runs one life after another. The first ones fill the kill feed, and the rest must add nothing.
fn stays_flat(
    name: &str,
    archetype: &str,
    teams: [&str; 2],
    live: fn(&mut World, ActorId, ActorId),
) {
    let library = game(name);
    let mut world = World::new(library.clone(), 1);
    let [ann, rex] = teams
        .map(|team| world.spawn(member(&library, archetype, team).control(Control::Host)).unwrap());
    let mut after = |lives| {
        for _ in 0..lives {
            live(&mut world, ann, rex);
            world.take_events();
        }
        assert_eq!(world.view().audit(), Ok(()));
        let actor = world.actor(ann).unwrap();
        let held = (actor.abilities().count(), actor.effects().count(), actor.tags().clone());
        (actor.life(), held, size(&world))
    };
    let (first, full, last) = (after(1), after(9), after(990));
    assert_eq!((last.0, last.1, last.2), (1_001, first.1, full.2));
}

#[test]
fn a_thousand_timed_respawns_leave_the_state_flat() {
    stays_flat("arena", "Fighter", ["Team.Blue", "Team.Red"], |world, who, rex| {
        world.advance(seconds(3.0));
        world.run(Equip { who, slot: 1 }).unwrap();
        assert!(hit(world, rex, who, 500.0));
        world.advance(seconds(20.0));
        assert!(world.actor(who).unwrap().inventory().equipped.is_some());
    });
}

#[test]
fn a_thousand_prompted_respawns_leave_the_state_flat() {
    stays_flat("coop", "Player", ["Team.Squad", "Team.Horde"], |world, who, rex| {
        assert!(hit(world, rex, who, 500.0));
        world.run(FinishOff { who, by: Some(rex) }).unwrap();
        world.advance(seconds(5.0));
        world.run(AnswerPrompt { who, confirmed: true }).unwrap();
    });
}

#[test]
fn a_fighter_with_a_full_shield_is_never_written_to() {
    let library = game("arena");
    let mut world = World::new(library.clone(), 1);
    let ann = world.spawn(member(&library, "Fighter", "Team.Blue")).unwrap();
    world.advance(seconds(1.0));
    let before = world.checkpoint();
    world.advance(seconds(60.0));
    assert!(world.actor(ann).unwrap().changed_since(before).is_empty());
}
