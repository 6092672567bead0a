//! Cooldowns and resource pools.

use bevy::prelude::*;
use leafwing_abilities::prelude::*;
use leafwing_abilities::premade_pools::life::{Life, LifePool};
use leafwing_abilities::premade_pools::mana::{Mana, ManaPool};
use leafwing_input_manager::prelude::*;

use super::{Actors, Stage};
use crate::Workload;
use crate::plan::FULL;

pub const NAME: &str = "leafwing_abilities 0.13";

#[derive(Actionlike, Abilitylike, Reflect, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Spell {
    Drain,
}

fn cast(
    mut actors: ResMut<Actors>,
    mut casters: Query<AbilityState<Spell, ManaPool>>,
    mut targets: Query<&mut LifePool>,
) {
    actors.0.take(|actor, target| {
        casters.get_mut(actor).unwrap().trigger(&Spell::Drain).unwrap();
        targets.get_mut(target).unwrap().expend(Life(1.0)).unwrap();
    });
}

pub fn activate(actors: usize) -> Box<dyn Workload> {
    let mut app = App::new();
    app.add_plugins(AbilityPlugin::<Spell>::default()).add_systems(Update, cast);
    let full = FULL as f32;
    let stage = Stage::new(app, actors, || {
        (
            ActionState::<Spell>::default(),
            ChargeState::<Spell>::default(),
            CooldownState::new([(Spell::Drain, Cooldown::from_secs(0.01))]),
            AbilityCosts::<Spell, ManaPool>::new([(Spell::Drain, Mana(1.0))]),
            ManaPool::new(Mana(full), Mana(full), Mana(0.0)),
            LifePool::new(Life(full), Life(full), Life(0.0)),
        )
    });
    let per_tick = stage.turns().per_tick();
    stage.workload(per_tick, |stage| {
        let mana = stage.spent(|pool: &ManaPool| pool.current().0.into());
        let life = stage.spent(|pool: &LifePool| pool.current().0.into());
        assert_eq!([mana, life], [stage.turns().taken; 2]);
    })
}
