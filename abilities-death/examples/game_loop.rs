//! A game with no engine: the loop owns positions and projectiles, and gas owns the rules.
//!
//! Run it with `cargo run -p abilities-death --example game_loop`.

use abilities_death::Mortal;
use gas_core::{
    Duration, EventKind, EventKinds, Loader, Pose, RequestId, Spawn, TargetData, Vec3, World,
};

const CONTENT: &str = r#"(
    tags: ["Input.Fire"],
    attribute_sets: { "Legs": { "Speed": (base: 4) } },
    effects: { "Chill": (duration: 2, modifiers: [Percent("Speed", -50)], stacking: (limit: 1)) },
    abilities: {
        "Frostbolt": (
            input: "Input.Fire",
            activation: WhileHeld,
            cooldown: 1.5,
            // The ability asks the game for a projectile, and says what a hit does.
            class: Script([Request(name: "Bolt", with: { "speed": 15 }, detached: true, timeout: 3, on_result: [
                Apply(effect: "Damage", to: Target, with: { "amount": 35 }),
                Apply(effect: "Chill", to: Target),
            ])]),
        ),
        "Die": (class: Death()),
    },
    archetypes: {
        "Mage": (attribute_sets: ["Vitals"], abilities: ["Frostbolt"]),
        "Ogre": (attribute_sets: ["Vitals", "Legs"], abilities: ["Die"]),
    },
)"#;

const OGRE_RADIUS: f64 = 0.6;

struct Bolt {
    request: RequestId,
    position: Vec3,
    velocity: Vec3,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let library =
        Loader::new().module(abilities_death::register).text("game.ron", CONTENT).load()?;
    let (walk_speed, bolt_speed) = (library.id("Speed")?, library.id("speed")?);

    let mut world = World::new(library.clone(), 1);
    world.listen(EventKinds::REQUESTS | EventKinds::ATTRIBUTES | EventKinds::MODULES);
    let mut ogre_at = Vec3::new(20.0, 0.0, 0.0);
    let mage = world.spawn(Spawn::new(library.id("Mage")?).named("mage"))?;
    let ogre = world.spawn(Spawn::new(library.id("Ogre")?).named("ogre").at(ogre_at))?;
    let mut bolts: Vec<Bolt> = Vec::new();

    world.press(mage, library.id("Input.Fire")?, None)?;
    let tick = Duration::tick(60);
    while world.actor(ogre)?.is_alive() && ogre_at.x > OGRE_RADIUS {
        // Move bodies at the speed that the rules give them, and report where they are.
        ogre_at.x -= world.actor(ogre)?.attribute(walk_speed).unwrap_or(0.0) * tick.as_secs();
        world.set_pose(ogre, Pose { position: ogre_at, ..Pose::default() })?;

        // Fly projectiles. A hit answers the request that made it.
        for bolt in &mut bolts {
            bolt.position = bolt.position + bolt.velocity * tick.as_secs();
            if bolt.position.distance(ogre_at) < OGRE_RADIUS {
                world.answer(bolt.request, TargetData::actor(ogre))?;
                world.finish_request(bolt.request)?;
            }
        }

        world.advance(tick);

        // Do what the rules ask, and show the rest.
        for event in world.take_events() {
            let request = |&serial| RequestId { actor: event.actor, serial };
            match &event.kind {
                EventKind::Requested { request: serial, params, .. } => {
                    let Pose { position, facing } = world.actor(event.actor)?.pose();
                    let velocity = facing * params.get(bolt_speed).unwrap_or(0.0);
                    bolts.push(Bolt { request: request(serial), position, velocity });
                }
                // It hit, or flew until its timeout.
                EventKind::RequestClosed { request: serial, .. } => {
                    bolts.retain(|bolt| bolt.request != request(serial));
                }
                _ => println!("{:5.2} s  {}", event.at.as_secs(), world.view().narrate(&event)),
            }
        }
    }

    assert!(world.actor(ogre)?.is_dead(), "the ogre reached the mage");
    println!("The ogre fell {:.1} m from the mage.", ogre_at.x);
    Ok(())
}

#[test]
fn the_ogre_falls_before_it_reaches_the_mage() {
    main().unwrap();
}
