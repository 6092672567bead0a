//! What a client's copy of the world answers.

use gas_core::{Command, Forecast, PartyId, Replica, Sections, Sight, TagSet};

use crate::game::Game;

#[test]
fn a_party_that_was_only_predicted_is_left_again() {
    let Game { mut world, ann, .. } = Game::new();
    let join =
        |party| Command::SetTeam { who: ann, team: TagSet::new(), party: Some(PartyId(party)) };
    world.execute(&join(1)).unwrap();
    let (mut identity, now) = (Vec::new(), world.now());
    world.actor(ann).unwrap().write_section(
        Sections::IDENTITY,
        Sight { owner: true, effects: true },
        &mut identity,
    );
    let mut replica = Replica::new(world.library().clone(), ann, 10);
    replica.write(ann, &[(Sections::IDENTITY, &identity)]).unwrap();

    let mut sizes_after = |inputs: &[Command]| {
        let forecast = Forecast { confirmed: now, now, until: now, refused: false };
        replica.predict(forecast, inputs.iter().map(|it| (now, it)));
        [1, 2].map(|party| replica.view().party_members(PartyId(party)).count())
    };
    assert_eq!(sizes_after(&[join(2)]), [0, 1]);
    assert_eq!(sizes_after(&[]), [1, 0]);
}
