//! What the game needs from the content, looked up again after each reload.

use std::collections::BTreeMap;

use bevy::prelude::*;
use gas_bevy::{ContentEvent, Gas};
use gas_core::{
    AbilityId, ArchetypeId, AttributeId, EffectId, Library, Named, Opaque, Tag, UnknownName,
};
use serde::Deserialize;

use crate::feed::Banner;

/// While it is missing, as after an edit that deleted a name, the game waits.
#[derive(Resource)]
pub struct Names {
    pub squad: Tag,
    pub horde: Tag,
    pub soldier: ArchetypeId,
    pub grunt: ArchetypeId,
    pub brute: ArchetypeId,
    pub wave: EffectId,
    pub health: AttributeId,
    pub max_health: AttributeId,
    pub speed: AttributeId,
    pub radius: AttributeId,
    pub moves: [(KeyCode, Tag, Vec2); 4],
    pub skills: [(KeyCode, Tag, &'static str); 4],
    pub cues: Cues,
    pub abilities: BTreeMap<AbilityId, Ui>,
    pub effects: BTreeMap<EffectId, Ui>,
}

pub struct Cues {
    pub hit: Tag,
    pub heal: Tag,
    pub tracer: Tag,
    pub blast: Tag,
    pub wind_up: Tag,
}

/// The `ui` field of an ability or an effect.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ui {
    color: Option<(f32, f32, f32)>,
    /// A bot uses the ability when an enemy is this near.
    pub reach: Option<f32>,
}

impl Ui {
    pub fn color(&self) -> Color {
        self.color.map_or(Color::WHITE, |(red, green, blue)| Color::srgb(red, green, blue))
    }
}

impl Names {
    fn of(library: &Library) -> Result<Self, Box<dyn std::error::Error>> {
        let tag = |name| -> Result<Tag, UnknownName> { library.id(name) };
        Ok(Self {
            squad: tag("Team.Squad")?,
            horde: tag("Team.Horde")?,
            soldier: library.id("Soldier")?,
            grunt: library.id("Grunt")?,
            brute: library.id("Brute")?,
            wave: library.id("Wave")?,
            health: library.id("Health")?,
            max_health: library.id("MaxHealth")?,
            speed: library.id("Speed")?,
            radius: library.id("Radius")?,
            moves: [
                (KeyCode::KeyW, tag("Input.Move.Up")?, Vec2::Y),
                (KeyCode::KeyA, tag("Input.Move.Left")?, Vec2::NEG_X),
                (KeyCode::KeyS, tag("Input.Move.Down")?, Vec2::NEG_Y),
                (KeyCode::KeyD, tag("Input.Move.Right")?, Vec2::X),
            ],
            skills: [
                (KeyCode::Space, tag("Input.Fire")?, "Space"),
                (KeyCode::KeyJ, tag("Input.Skill.First")?, "J"),
                (KeyCode::KeyK, tag("Input.Skill.Second")?, "K"),
                (KeyCode::KeyL, tag("Input.Skill.Third")?, "L"),
            ],
            cues: Cues {
                hit: tag("GameplayCue.Hit")?,
                heal: tag("GameplayCue.Heal")?,
                tracer: tag("GameplayCue.Tracer")?,
                blast: tag("GameplayCue.Blast")?,
                wind_up: tag("GameplayCue.WindUp")?,
            },
            abilities: read_ui(library, |id| library.ability(id)?.ui())?,
            effects: read_ui(library, |id| library.effect(id)?.ui())?,
        })
    }
}

fn read_ui<'a, Id: Named + Ord>(
    library: &Library,
    ui: impl Fn(Id) -> Option<&'a Opaque>,
) -> Result<BTreeMap<Id, Ui>, String> {
    let parse = |id| match ui(id)?.parse() {
        Ok(ui) => Some(Ok((id, ui))),
        Err(error) => Some(Err(format!("the `ui` of {}: {}", library.name(id), error.code))),
    };
    library.all().filter_map(parse).collect()
}

pub fn look_up(
    mut events: MessageReader<ContentEvent>,
    gas: Option<Res<Gas>>,
    mut banner: ResMut<Banner>,
    mut commands: Commands,
) {
    for event in events.read() {
        match (event, &gas) {
            (ContentEvent::Rejected(mistakes), _) => {
                banner.stick(mistakes.iter().next().map(ToString::to_string).unwrap_or_default());
            }
            (_, None) => {}
            (_, Some(gas)) => match Names::of(gas.library()) {
                Ok(names) => {
                    commands.insert_resource(names);
                    banner.show("Content loaded");
                }
                Err(error) => {
                    commands.remove_resource::<Names>();
                    banner.stick(format!("The game cannot use this content: {error}"));
                }
            },
        }
    }
}
