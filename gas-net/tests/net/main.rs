//! What scenarios cannot show: bytes, bad packets, limits, and random play over bad links.

mod agreement;
mod connection;
mod custom;
mod prediction;
#[cfg(feature = "quic")]
mod quic;
mod timing;
mod trust;

use std::sync::{Arc, LazyLock};

use gas_core::{
    ActorId, Command, Control, Duration, EffectSpec, Library, Loader, Named, Spawn, Vec3, World,
};
use gas_net::{Client, Link, Server, Simulation};

const GAME: &str = r#"(
    tags: ["Ability.Dash", "Input.Dash", "Input.Kindle", "Input.Bribe", "Input.Rifle", "State.Stunned", "GameplayCue.Trail", "GameplayCue.Shot", "GameplayCue.Glow"],
    attribute_sets: { "Player": {
        "Shots": (base: 0),
        "Mana": (base: 100, min: 0, visible_to: Owner),
        "Secret": (base: 0, visible_to: Server),
        "Bounded": (max: "self.Secret + 1"),
    } },
    effects: {
        "Stun": (duration: 0.7, grants_tags: ["State.Stunned"]),
        "Buff": (duration: 600, modifiers: [Add("MaxHealth", 10)], cues: ["GameplayCue.Glow"]),
        "Spark": (duration: 0.4, cues: ["GameplayCue.Glow"]),
        "CountShot": (modifiers: [Add("Shots", 1)], cues: ["GameplayCue.Shot"]),
        "Hide": (modifiers: [Override("Secret", "param.amount")], cues: ["GameplayCue.Shot"]),
        "Echo": (duration: 60, period: 100, modifiers: [Add("Shots", "0 * snapshot(self.Secret)")]),
        "Brand": (duration: 60, modifiers: [Add("Secret", "param.amount")]),
        "Hoard": (duration: 60, vars: { "kept": "self.Secret" }),
        "Ember": (duration: 1),
        "Boost": (duration: 60, modifiers: [Add("Secret", "self.Shots + 8765.4321")], cues: ["GameplayCue.Glow"]),
    },
    abilities: {
        "Rifle": (input: "Input.Rifle", activation: WhileHeld, cooldown: 0.1, class: Script([Apply("CountShot")])),
        "Dash": (
            input: "Input.Dash", tags: ["Ability.Dash"], blocked_by: ["State.Stunned"], cooldown: 1, cost: { "Mana": 1 },
            class: Script([With(cues: ["GameplayCue.Trail"], steps: [Wait(0.3)])]),
        ),
        "Bribe": (input: "Input.Bribe", cost: { "Secret": "snapshot(self.Secret) + 1" }),
        "Kindle": (input: "Input.Kindle", class: Script([Apply("Ember")])),
        "Ponder": (class: Script([Let("kept", "self.Secret"), Wait(5)])),
        "Spy": (net: ServerOnly, blocks: ["Ability.Dash"], class: Script([Request(name: "Report", with: { "amount": "self.Secret" })])),
        "GoDown": (class: Downed(duration: 2, death: (ragdoll: true, ragdoll_duration: 0.5, respawn: Timed(death_timeout: 1, respawn_delay: 0.5)))),
        "LongDown": (class: Downed(duration: 600, options: ["Revive"])),
        "Revive": (class: ReviveDowned()),
    },
    archetypes: {
        "Player": (attribute_sets: ["Vitals", "Player"], abilities: ["Rifle", "Dash", "Bribe", "GoDown"]),
        "Schemer": (extends: "Player", abilities: ["Dash", "Ponder", "Spy"]),
        "Sturdy": (extends: "Player", abilities: ["LongDown"]),
    },
)"#;

fn load(content: &str) -> Arc<Library> {
    Loader::new().module(abilities_death::register).text("game.ron", content).load().unwrap()
}

static LIBRARY: LazyLock<Arc<Library>> = LazyLock::new(|| load(GAME));

fn id<T: Named>(name: &str) -> T {
    LIBRARY.id(name).unwrap()
}

fn secs(seconds: f64) -> Duration {
    Duration::from_secs(seconds)
}

/// Players in a row, a metre apart, none of whom has joined.
fn world<const N: usize>(archetype: &str) -> (World, [ActorId; N]) {
    let mut world = World::new(LIBRARY.clone(), 1);
    let spawn = |index| {
        world
            .spawn(Spawn::new(id(archetype)).control(Control::Away).at(Vec3::new(
                index as f64,
                0.0,
                0.0,
            )))
            .unwrap()
    };
    let players = std::array::from_fn(spawn);
    (world, players)
}

fn seated<const N: usize>(archetype: &str, link: Link, seed: u64) -> (Simulation, [ActorId; N]) {
    let (world, players) = world(archetype);
    let mut game = Simulation::new(Server::new(world), link, seed);
    players.iter().for_each(|&player| game.seat(player).unwrap());
    (game, players)
}

fn press(who: ActorId, input: &str) -> Command {
    Command::Press { who, input: id(input), target: None, aim: None }
}

fn apply(game: &mut Simulation, to: ActorId, effect: &str, amount: f64) {
    let _ = game
        .server_mut()
        .world_mut()
        .apply_effect(to, &EffectSpec::new(id(effect)).with(id("amount"), amount));
}

/// One round of packets each way, over a perfect link.
fn exchange(
    server: &mut Server,
    connection: gas_net::ClientId,
    client: &mut Client,
    time: Duration,
) {
    client.flush(|packet| _ = server.receive(connection, packet));
    server.advance(time);
    client.advance(time);
    server.flush(|to, packet| _ = (to == connection).then(|| client.receive(packet)));
}
