//! Effects as entities, over stats that are reset every frame.

use bevy::prelude::*;
use bevy_alchemy::{AlchemyPlugin, Delay, EffectCommandsExt, EffectTimer, Effecting, Lifetime};
use immediate_stats::{ImmediateStatsPlugin, ResetComponentPlugin, Stat, StatContainer};

use super::{Actors, Stage, TICK};
use crate::plan::{FULL, POISON_TICKS, phases};
use crate::{TICK_RATE, Workload};

pub const NAME: &str = "bevy_alchemy 0.6";

const LONG: f32 = 100_000_000.0;

#[derive(Component)]
struct Stats([Stat; 8]);

impl StatContainer for Stats {
    fn reset_modifiers(&mut self) {
        self.0.iter_mut().for_each(Stat::reset_modifiers);
    }
}

const HEALTH: usize = 0;
const BUFFED: [usize; 4] = [2, 3, 4, 5];
const SPEED: usize = 6;

#[derive(Component, Clone)]
struct Buff {
    stat: usize,
    bonus: i32,
}

#[derive(Component, Clone)]
struct Poison {
    damage: i32,
}

fn apply_buffs(effects: Query<(&Effecting, &Buff)>, mut targets: Query<&mut Stats>) {
    for (target, buff) in effects {
        if let Ok(mut stats) = targets.get_mut(target.0) {
            stats.0[buff.stat] += buff.bonus;
        }
    }
}

fn deal_poison(effects: Query<(&Effecting, &Delay, &Poison)>, mut targets: Query<&mut Stats>) {
    for (target, delay, poison) in effects {
        if delay.timer.is_finished()
            && let Ok(mut stats) = targets.get_mut(target.0)
        {
            stats.0[HEALTH].base -= poison.damage;
        }
    }
}

fn stage(actors: usize) -> Stage {
    let mut app = App::new();
    app.add_plugins((AlchemyPlugin, ImmediateStatsPlugin, ResetComponentPlugin::<Stats>::new()));
    let full = FULL as i32;
    Stage::new(app, actors, || Stats([full, full, 10, 10, 10, 10, 10, 10].map(Stat::new)))
}

fn give(stage: &mut Stage, actor: Entity, effect: impl Bundle + Clone) {
    stage.app.world_mut().commands().entity(actor).with_effect(effect);
    stage.app.world_mut().flush();
}

fn total(stage: &Stage, stat: usize) -> f64 {
    stage.total(|stats: &Stats| stats.0[stat].total().into())
}

pub fn idle(actors: usize) -> Box<dyn Workload> {
    let mut stage = stage(actors);
    stage.app.add_systems(Update, apply_buffs);
    for stat in BUFFED {
        for actor in stage.turns().all.clone() {
            give(&mut stage, actor, (Lifetime::from_seconds(LONG), Buff { stat, bonus: 5 }));
        }
    }
    stage.workload(1, move |stage| {
        assert_eq!(BUFFED.map(|stat| total(stage, stat)), [15.0 * actors as f64; 4])
    })
}

pub fn periodic(actors: usize) -> Box<dyn Workload> {
    ticking(actors, POISON_TICKS, 1)
}

pub fn periodic_dense(actors: usize) -> Box<dyn Workload> {
    ticking(actors, 1, 4 * actors as u64)
}

fn ticking(actors: usize, period: u64, operations: u64) -> Box<dyn Workload> {
    let mut stage = stage(actors);
    stage.app.add_systems(Update, deal_poison);
    let poison =
        (Lifetime::from_seconds(LONG), Delay::new(TICK * period as u32), Poison { damage: 1 });
    for phase in phases(&stage.turns().all, period) {
        phase.into_iter().for_each(|actor| give(&mut stage, actor, poison.clone()));
        stage.tick();
    }
    let spent = |stage: &Stage| stage.spent(|stats: &Stats| stats.0[HEALTH].base.into());
    let before = spent(&stage);
    stage.workload(operations, move |stage| {
        assert_eq!(spent(stage) - before, 4 * actors as u64 * stage.ticks / period)
    })
}

pub fn churn(actors: usize) -> Box<dyn Workload> {
    fn hasten(mut commands: Commands, mut actors: ResMut<Actors>) {
        actors.0.take(|actor, _| {
            let haste = (Lifetime::from_seconds(1.0), Buff { stat: SPEED, bonus: 5 });
            commands.entity(actor).with_effect(haste);
        });
    }
    let mut stage = stage(actors);
    stage.app.add_systems(Update, (hasten, apply_buffs).chain());
    let per_tick = stage.turns().per_tick();
    stage.workload(per_tick, move |stage| {
        let running = per_tick * u64::from(TICK_RATE);
        assert_eq!(total(stage, SPEED), 10.0 * actors as f64 + 5.0 * running as f64);
    })
}
