use abilities_death::{DeathEvent, ForceRespawn};
use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use gas_bevy::*;
use gas_core::{Command, Spawn};
use gas_net::{ClientId, ClientNotice, SendError, Server};

use crate::{Game, loader};

const CONTENT: &str = r#"(
    attribute_sets: { "Caster": { "Mana": (base: 50) } },
    abilities: {
        "Die": (class: Death()),
        "Zap": (input: "Input.Fire", cost: { "Mana": 20 }, class: Script([
            Apply(effect: "Damage", to: Target, with: { "amount": 100 }),
        ])),
    },
    archetypes: { "Mage": (attribute_sets: ["Vitals", "Caster"], abilities: ["Die", "Zap"]) },
)"#;

/// Two apps, and the host's entities for the player and a bystander.
struct Match {
    host: Game,
    guest: Game,
    connection: ClientId,
    player: Entity,
    bystander: Entity,
}

impl Match {
    fn new() -> Self {
        let game = || Game::new(App::new(), GasPlugin::new(loader().text("game.ron", CONTENT)));
        let (mut host, mut guest) = (game(), game());
        let [player, bystander] =
            [1.0, 2.0].map(|x| host.spawn("Mage", Transform::from_xyz(x, 0.0, 0.0)));
        host.gas_mut().host(Server::new);
        let seat = host.actor(player).id();
        let connection = host.gas_mut().server().unwrap().join(seat).unwrap();
        // It has the handle that the player has on the server.
        guest.spawn("Mage", Transform::from_xyz(99.0, 0.0, 0.0));
        guest.gas_mut().join();
        let mut game = Self { host, guest, connection, player, bystander };
        game.settle();
        game
    }

    fn settle(&mut self) {
        for _ in 0..20 {
            let server = self.host.gas_mut().server().unwrap();
            let client = self.guest.gas_mut().client().unwrap();
            client.flush(|packet| server.receive(self.connection, packet).unwrap());
            server.flush(|_, packet| client.receive(packet).unwrap());
            self.host.tick(1);
            self.guest.tick(1);
        }
    }

    fn on_guest(&self, entity: Entity) -> Entity {
        self.guest.gas().entity(self.host.actor(entity).id()).unwrap()
    }
}

#[test]
fn a_client_has_an_entity_for_each_of_the_servers_actors() {
    let mut game = Match::new();
    let own = game.host.actor(game.player).id();
    assert_eq!(game.guest.gas().player().map(|it| it.id()), Some(own));
    assert_eq!(game.guest.heard::<NetEvent>(), [NetEvent::Client(ClientNotice::Joined(own))]);
    assert!(matches!(game.host.heard::<NetEvent>()[..], [NetEvent::Server(_)]));
    assert_eq!(game.guest.actor_entities(), 2);

    let bystander = game.on_guest(game.bystander);
    game.host.ecs().get_mut::<Transform>(game.bystander).unwrap().translation.x = 7.0;
    game.settle();
    assert_eq!(game.guest.ecs().get::<Transform>(bystander).unwrap().translation.x, 7.0);

    game.host.ecs().despawn(game.bystander);
    game.settle();
    assert!(game.guest.ecs().get_entity(bystander).is_err());
}

#[test]
fn a_clients_press_is_predicted_and_the_server_decides_the_death() {
    let mut game = Match::new();
    let (own, bystander) = (game.on_guest(game.player), game.on_guest(game.bystander));
    let (who, target) = (game.guest.actor(own).id(), Some(game.guest.actor(bystander).id()));
    let press = Command::Press { who, input: game.guest.id("Input.Fire"), target, aim: None };
    game.guest.gas_mut().send(press).unwrap();
    assert_eq!(game.guest.attribute(own, "Mana"), 30.0);
    assert_eq!(game.guest.attribute(bystander, "Health"), 100.0);

    game.settle();
    assert_eq!(game.host.attribute(game.player, "Mana"), 30.0);
    let deaths = game
        .guest
        .heard::<GasEvent>()
        .into_iter()
        .filter(|it| it.module() == Some(DeathEvent::DeathStarted));
    assert_eq!(Vec::from_iter(deaths.map(|it| it.entity)), [Some(bystander)]);
}

#[test]
fn a_client_neither_spawns_nor_commands_others() {
    let mut game = Match::new();
    let who = game.host.actor(game.bystander).id();
    assert_eq!(game.guest.gas_mut().run(ForceRespawn { who }), Err(SendError::NotAuthority.into()));
    let spawn = SpawnActor(Spawn::new(game.guest.id("Mage")));
    game.guest.ecs().spawn(spawn);
    game.settle();
    assert_eq!(game.guest.actor_entities(), 2);
}
