//! Keys become commands, which are the same offline and on a client.

use abilities_death::{AnswerPrompt, GiveUp, Interact, Mortal, StopInteracting};
use bevy::prelude::*;
use gas_bevy::Gas;
use gas_core::{AbilityId, ActorId, ActorRef, Command};

use crate::names::Names;

pub fn abilities(keys: Res<ButtonInput<KeyCode>>, names: Res<Names>, mut gas: ResMut<Gas>) {
    let (moves, skills) = (names.moves.map(|it| (it.0, it.1)), names.skills.map(|it| (it.0, it.1)));
    for (key, input) in moves.into_iter().chain(skills) {
        let Some(player) = gas.player() else { return };
        let who = player.id();
        // A tap within one frame counts. Comparing states also restores what a respawn let go of.
        let command = match (keys.pressed(key) || keys.just_pressed(key), player.is_holding(input))
        {
            (true, false) => Command::Press { who, input, target: None, aim: None },
            (false, true) => Command::Release { who, input },
            _ => continue,
        };
        // The HUD already shows why an ability is not ready.
        let _ = gas.send(command);
    }
}

pub fn interactions(keys: Res<ButtonInput<KeyCode>>, mut gas: ResMut<Gas>) {
    let Some(player) = gas.player() else { return };
    let (who, busy) = (player.id(), player.interacting().is_some());
    let _ = if let Some((target, option)) =
        offer(player).filter(|_| keys.just_pressed(KeyCode::KeyE))
    {
        gas.run(Interact { who, target, option })
    } else if keys.just_released(KeyCode::KeyE) || busy && !keys.pressed(KeyCode::KeyE) {
        gas.run(StopInteracting { who })
    } else if keys.just_pressed(KeyCode::KeyG) {
        gas.run(GiveUp { who })
    } else if keys.just_pressed(KeyCode::Enter) {
        gas.run(AnswerPrompt { who, confirmed: true })
    } else {
        Ok(())
    };
}

/// Whom an actor can revive or finish off from where it stands.
pub fn offer(actor: ActorRef<'_>) -> Option<(ActorId, AbilityId)> {
    let mut downed = actor.world().actors().filter(|it| it.is_downed());
    downed.find_map(|target| Some((target.id(), *actor.options(target.id()).first()?)))
}
