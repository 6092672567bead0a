//! Bytes and time for a fight at 30 Hz: `cargo bench -p gas-net`.
//!
//! Each player casts once a second at a neighbour, with a cost, a cooldown, a cue, damage and a
//! two-second buff. Players go down, die and respawn. Avatars stand on a grid, 5 m apart.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Instant;

use gas_core::{ActorId, Command, Control, Duration, Library, Loader, Spawn, Vec3, World};
use gas_net::{Client, ClientId, Server};

const CONTENT: &str = r#"(
    tags: ["Input.Cast", "State.Focused", "GameplayCue.Hit"],
    attribute_sets: { "Caster": { "Mana": (base: 1000, min: 0, visible_to: Owner), "Power": (base: 10) } },
    effects: {
        "Hit": (modifiers: [Add("Damage", "source.Power")], cues: ["GameplayCue.Hit"]),
        "Focus": (duration: 2, stacking: (limit: 1), modifiers: [Percent("Power", 20)], grants_tags: ["State.Focused"]),
    },
    abilities: {
        "Bolt": (input: "Input.Cast", cost: { "Mana": 5 }, cooldown: 0.9, class: Script([Apply("Hit", Target), Apply("Focus")])),
        "GoDown": (class: Downed(duration: 1, death: (fallback_duration: 0.5, respawn: Timed(death_timeout: 0.5, respawn_delay: 0.5)))),
    },
    archetypes: { "Mage": (attribute_sets: ["Vitals", "Caster"], abilities: ["Bolt", "GoDown"]) },
)"#;

const RATE: u32 = 30;
const WARM_UP: u32 = 2 * RATE;
const TICKS: u32 = 10 * RATE;

/// Ticks that a packet takes each way, so that a client is about ten ticks ahead of what is confirmed.
const DELAY: u32 = 4;

fn percentile(percent: usize, mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() * percent / 100]
}

fn fight(
    library: &Arc<Library>,
    players: usize,
    radius: Option<f64>,
    health: f64,
) -> Result<(), Box<dyn std::error::Error>> {
    let (mut world, side, input) =
        (World::new(library.clone(), 1), players.isqrt(), library.id("Input.Cast")?);
    let mage = Spawn::new(library.id("Mage")?).control(Control::Away);
    let place =
        |index: usize| Vec3::new((index % side) as f64 * 5.0, (index / side) as f64 * 5.0, 0.0);
    let actors = (0..players)
        .map(|index| world.spawn(mage.clone().at(place(index))))
        .collect::<Result<Vec<ActorId>, _>>()?;
    for (index, &who) in actors.iter().enumerate() {
        // Deaths are spread out from the start.
        let share = (index * 37 % 100 + 1) as f64 / 100.0;
        for (attribute, to) in [("MaxHealth", health), ("Health", health * share)] {
            world.execute(&Command::SetBase { who, attribute: library.id(attribute)?, to })?;
        }
    }
    let mut server = radius.into_iter().fold(Server::new(world), |server, radius| {
        server.with_relevance(move |viewer, near| {
            viewer.world().actors_within(viewer.position(), radius, near)
        })
    });
    let mut clients = BTreeMap::new();
    for &actor in &actors {
        clients.insert(server.join(actor)?, Client::new(library.clone()));
    }

    let [mut up, mut down] = [(); 2].map(|()| VecDeque::<(u32, ClientId, Vec<u8>)>::new());
    let (mut bytes, mut server_times, mut client_times) = (0, Vec::new(), Vec::new());
    for tick in 0..WARM_UP + TICKS {
        for (index, (&id, client)) in clients.iter_mut().enumerate() {
            if (tick + index as u32).is_multiple_of(RATE) {
                let _ = client.send(Command::Press {
                    who: actors[index],
                    input,
                    target: Some(actors[index ^ 1]),
                    aim: None,
                });
            }
            // With no packet and no input, this is one resimulation and nothing else.
            let start = Instant::now();
            client.advance(Duration::tick(RATE));
            client_times.push(start.elapsed().as_secs_f64());
            client.flush(|packet| up.push_back((tick + DELAY, id, packet.to_vec())));
            client.drain_events(|_, _| ());
        }
        let start = Instant::now();
        while let Some((_, id, packet)) = up.pop_front_if(|next| next.0 <= tick) {
            server.receive(id, &packet)?;
        }
        server.advance(Duration::tick(RATE));
        server.flush(|id, packet| {
            bytes += if tick < WARM_UP { 0 } else { packet.len() };
            down.push_back((tick + DELAY, id, packet.to_vec()));
        });
        server.world_mut().drain_events(|_, _| ());
        server_times.push(start.elapsed().as_secs_f64());
        while let Some((_, id, packet)) = down.pop_front_if(|next| next.0 <= tick) {
            clients.get_mut(&id).ok_or("no such client")?.receive(&packet)?;
        }
    }
    let deaths: u32 =
        server.world().view().actors().map(|it| abilities_death::Mortal::score(it).deaths).sum();
    assert!(
        deaths as usize >= players / 10
            && clients.values().all(|client| client.farewell().is_none()),
        "there was no fight"
    );
    let seen =
        clients.values().map(|client| client.view().actors().count()).sum::<usize>() / players;
    println!(
        "{players:>5} players, {seen:>3} seen by each, {:>5.1} deaths a second: {:.2} kB/s to each client, {:.3} ms a server tick, {:.1} µs a resimulation",
        f64::from(deaths * RATE) / f64::from(WARM_UP + TICKS),
        bytes as f64 / 1000.0 / players as f64 / f64::from(TICKS / RATE),
        percentile(50, server_times.split_off(WARM_UP as usize)) * 1e3,
        // Two in three have no input to replay.
        percentile(90, client_times.split_off(WARM_UP as usize * players)) * 1e6,
    );
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let library =
        Loader::new().module(abilities_death::register).text("fight.ron", CONTENT).load()?;
    fight(&library, 100, None, 700.0)?;
    fight(&library, 100, None, 100.0)?;
    fight(&library, 1_000, Some(30.0), 700.0)
}
