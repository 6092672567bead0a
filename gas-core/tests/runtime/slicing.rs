//! How time is cut into steps changes nothing.

use gas_core::{Duration, Event};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::game::{Game, ability, id, spec};

const EFFECTS: [&str; 6] = ["Pulse", "Stun", "Burn", "Fireproof", "Focus", "Sprint"];
const ABILITIES: [&str; 4] = ["Bolt", "Guard", "Dash", "Slow"];

/// Each move is a command, refused or not, and the milliseconds until the next.
fn play(moves: &[(usize, u64)], slice: Duration) -> Vec<Event> {
    let Game { mut world, ann, bob } = Game::new();
    for &(choice, pause) in moves {
        match choice {
            0..6 => drop(world.apply_effect(ann, &spec(EFFECTS[choice]).from(bob))),
            6..10 => drop(world.activate(ann, ability(ABILITIES[choice - 6]))),
            10 => drop(world.press(ann, id("Input.Fire"), None)),
            _ => drop(world.release(ann, id("Input.Fire"))),
        }
        let end = world.now() + Duration::from_millis(pause);
        while world.now() < end {
            world.advance(slice.min(end - world.now()));
        }
    }
    world.take_events()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_tick_rate_gives_the_same_events(
        moves in prop::collection::vec((0..12usize, (0..30u64).prop_map(|it| it * 50)), 1..30),
        rate in 1..200u32,
    ) {
        prop_assert_eq!(play(&moves, Duration::tick(rate)), play(&moves, Duration::SECOND * 60));
    }
}
