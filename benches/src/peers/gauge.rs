//! An attribute graph with instant modifiers.

use bevy::prelude::*;
use bevy_gauge::prelude::*;

use super::{Actors, Stage};
use crate::Workload;
use crate::plan::FULL;

pub const NAME: &str = "bevy_gauge 0.5";

pub fn instant(actors: usize) -> Box<dyn Workload> {
    let hit = instant! { "Health" -= 1.0 };
    let strike = move |mut actors: ResMut<Actors>, mut attributes: AttributesMut| {
        actors.0.take(|actor, _| attributes.apply_instant(&hit, &[], actor));
    };
    let mut app = App::new();
    app.add_plugins(AttributesPlugin).add_systems(Update, strike);
    let stage = Stage::new(app, actors, || {
        attributes! {
            "Health" => FULL as f32,
            "Mana" => FULL as f32,
            "Strength" => 10.0,
            "Agility" => 10.0,
            "Intellect" => 10.0,
            "Armour" => 10.0,
            "Speed" => 10.0,
            "Luck" => 10.0,
        }
    });
    let per_tick = stage.turns().per_tick();
    stage.workload(per_tick, |stage| {
        let spent = stage.spent(|attributes: &Attributes| attributes.value("Health").into());
        assert_eq!(spent, stage.turns().taken);
    })
}
