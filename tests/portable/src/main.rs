//! Plays one match, prints a digest of its events and states, and fails unless that is the committed one.
//!
//! `tests/portable/run` runs it on each platform.

use std::error::Error;
use std::hash::Hasher;
use std::process::ExitCode;

use gas_core::plain::Plain;
use gas_core::{ActorId, Choices, Duration, Loader, Save, Spawn, World};
use twox_hash::XxHash3_64;

const COMMANDS: [&str; 12] = [
    "Advance", "Advance", "Activate", "Activate", "Activate", "Press", "Release", "Move", "Apply",
    "Interact", "Interact", "Cancel",
];

struct Chance {
    draws: u64,
    actors: Vec<ActorId>,
}

impl Choices for Chance {
    fn below(&mut self, count: u32) -> u32 {
        self.draws += 1;
        (XxHash3_64::oneshot(&self.draws.to_le_bytes()) % u64::from(count)) as u32
    }

    fn actor(&mut self) -> ActorId {
        let index = self.below(self.actors.len() as u32);
        self.actors[index as usize]
    }

    fn number(&mut self) -> f64 {
        f64::from(self.below(1000)) / 137.0
    }

    fn duration(&mut self) -> Duration {
        Duration::tick(60) * self.below(30)
    }
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let library = Loader::new()
        .module(abilities_death::register)
        .text("game.ron", include_str!("game.ron"))
        .load()?;
    let (mut world, mut chance) =
        (World::new(library.clone(), 1), Chance { draws: 0, actors: Vec::new() });
    for team in ["Team.Blue", "Team.Red"].repeat(4) {
        chance.actors.push(world.spawn(Spawn::new(library.id("Mage")?).team(library.id(team)?))?);
    }

    let (mut hasher, mut events) = (XxHash3_64::new(), 0);
    for count in 1..=30_000 {
        let name = COMMANDS[chance.below(COMMANDS.len() as u32) as usize];
        let _ = world.execute(&library.invent_command(name, &mut chance).ok_or(name)?);
        world.drain_events(|_, event| {
            hasher.write(Plain::of(&library, &event).to_string().as_bytes());
            events += 1;
        });
        if count % 1000 == 0 {
            let bytes = world.view().save().to_bytes();
            hasher.write(&bytes);
            hasher.write(&world.view().digest().to_le_bytes());
            world = World::load(library.clone(), &Save::from_bytes(&bytes)?)?.0;
        }
    }

    let line = format!("{:016x} over {events} events", hasher.finish());
    println!("{line}");
    Ok(if line == include_str!("../digest.txt").trim() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
