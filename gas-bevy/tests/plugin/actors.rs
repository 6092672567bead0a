use abilities_death::{DeathEvent, ForceRespawn};
use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_transform::prelude::*;
use gas_bevy::*;
use gas_core::{CuePhase, EffectSpec, EventKind, Spawn};

use crate::{Game, loader};

const CONTENT: &str = r#"(
    tags: ["GameplayCue.Glow"],
    spawn_points: [(at: (7, 8, 0), facing: (-1, 0, 0))],
    effects: { "Glow": (duration: 1, cues: ["GameplayCue.Glow"]) },
    abilities: {
        "Die": (class: Death()),
        "Slash": (class: Script([ForEach(radius: 3, cone: 90, when: "distance(self, target) > 0", steps: [
            Apply(effect: "Damage", to: Target, with: { "amount": 100 }),
        ])])),
    },
    archetypes: { "Hero": (attribute_sets: ["Vitals"], abilities: ["Die", "Slash"]) },
)"#;

fn game(axes: Axes) -> Game {
    Game::new(App::new(), GasPlugin::new(loader().text("game.ron", CONTENT)).axes(axes))
}

fn game_with_hero() -> (Game, Entity) {
    let mut game = game(Axes::Flat);
    let hero = game.spawn("Hero", Transform::from_xyz(1.0, 2.0, 0.0));
    (game, hero)
}

fn position(game: &Game, entity: Entity) -> Vec3 {
    to_bevy(game.actor(entity).position())
}

#[test]
fn sixty_ticks_are_exactly_one_second() {
    let mut game = game(Axes::Flat);
    let start = game.gas().view().now();
    game.tick(60);
    assert_eq!(game.gas().view().now() - start, gas_core::Duration::SECOND);
}

#[test]
fn an_actor_appears_at_its_transform_and_follows_it() {
    let (mut game, hero) = game_with_hero();
    assert_eq!(position(&game, hero), Vec3::new(1.0, 2.0, 0.0));
    game.ecs().get_mut::<Transform>(hero).unwrap().translation.x = 5.0;
    game.tick(2);
    assert_eq!(position(&game, hero), Vec3::new(5.0, 2.0, 0.0));
    assert_eq!(game.actor_entities(), 1);
}

#[test]
fn a_transform_that_is_not_a_number_leaves_the_pose_alone() {
    let (mut game, hero) = game_with_hero();
    game.ecs().get_mut::<Transform>(hero).unwrap().translation.x = f32::NAN;
    game.tick(1);
    assert_eq!(position(&game, hero), Vec3::new(1.0, 2.0, 0.0));
}

#[test]
fn a_passenger_moves_with_its_vehicle() {
    let (mut game, hero) = game_with_hero();
    let cart = game.ecs().spawn(Transform::IDENTITY).add_child(hero).id();
    game.tick(2);
    game.ecs().get_mut::<Transform>(cart).unwrap().translation.x = 10.0;
    game.tick(2);
    assert_eq!(position(&game, hero), Vec3::new(11.0, 2.0, 0.0));
}

#[test]
fn a_cone_opens_where_the_transform_looks() {
    let quarter = std::f32::consts::FRAC_PI_2;
    for (axes, rotation, ahead) in [
        (Axes::Flat, Quat::from_rotation_z(quarter), Vec3::Y),
        (Axes::Upright, Quat::IDENTITY, Vec3::NEG_Z),
    ] {
        let mut game = game(axes);
        let hero = game.spawn("Hero", Transform::from_rotation(rotation));
        let others = [ahead, -ahead].map(|at| game.spawn("Hero", Transform::from_translation(at)));
        let (who, slash) = (game.actor(hero).id(), game.id::<gas_core::AbilityId>("Slash"));
        game.rules().activate(who, slash).unwrap();
        assert_eq!(others.map(|it| game.attribute(it, "Health")), [0.0, 100.0]);
    }
}

#[test]
fn despawning_the_entity_despawns_the_actor() {
    let (mut game, hero) = game_with_hero();
    game.ecs().despawn(hero);
    game.tick(1);
    assert_eq!(game.gas().view().actors().count(), 0);
    assert_eq!(game.actor_entities(), 0);
}

#[test]
fn an_entity_becomes_an_actor_only_once() {
    let (mut game, hero) = game_with_hero();
    let again = SpawnActor(Spawn::new(game.id("Hero")));
    game.ecs().entity_mut(hero).insert(again);
    assert_eq!(game.gas().view().actors().count(), 1);
}

#[test]
fn an_actor_from_a_command_gets_an_entity_that_lasts_through_its_last_event() {
    let mut game = game(Axes::Flat);
    #[derive(Resource)]
    struct LastSeenAt(Vec3);
    let react = |mut events: MessageReader<GasEvent>,
                 at: Query<&Transform>,
                 mut commands: Commands| {
        for gone in events.read().filter(|it| it.event.kind == EventKind::Despawned) {
            commands.insert_resource(LastSeenAt(at.get(gone.entity.unwrap()).unwrap().translation));
        }
    };
    game.0.add_systems(FixedUpdate, react.in_set(GasSystems::React));
    let spawn = Spawn::new(game.id("Hero")).at(to_gas(Vec3::X));
    let actor = game.rules().spawn(spawn).unwrap();
    game.tick(1);
    let entity = game.gas().entity(actor).unwrap();

    game.rules().despawn(actor).unwrap();
    game.tick(1);
    assert_eq!(game.ecs().resource::<LastSeenAt>().0, Vec3::X);
    assert!(game.ecs().get_entity(entity).is_err());
    assert_eq!(game.gas().entity(actor), None);
}

#[test]
fn a_respawn_moves_the_transform_and_keeps_it_upright() {
    let (mut game, hero) = game_with_hero();
    let who = game.actor(hero).id();
    game.rules().run(ForceRespawn { who }).unwrap();
    game.tick(2);
    let transform = *game.ecs().get::<Transform>(hero).unwrap();
    assert_eq!(transform.translation, Vec3::new(7.0, 8.0, 0.0));
    assert!(transform.local_x().abs_diff_eq(Vec3::NEG_X, 1e-5));
    assert!(transform.local_z().abs_diff_eq(Vec3::Z, 1e-5));
    assert_eq!(position(&game, hero), transform.translation);
    let respawned = |it: &GasEvent| it.module() == Some(DeathEvent::Respawned);
    let heard = game.heard::<GasEvent>();
    assert_eq!(
        Vec::from_iter(heard.into_iter().filter(respawned).map(|it| it.entity)),
        [Some(hero)]
    );
}

#[test]
fn an_observer_on_the_entity_sees_each_phase_of_a_cue() {
    let (mut game, hero) = game_with_hero();
    #[derive(Resource, Default)]
    struct Phases(Vec<CuePhase>);
    game.ecs().init_resource::<Phases>();
    let note = |cue: On<CueEvent>, mut seen: ResMut<Phases>| seen.0.push(cue.phase);
    game.ecs().entity_mut(hero).observe(note);
    let (who, glow) = (game.actor(hero).id(), EffectSpec::new(game.id("Glow")));
    game.rules().apply_effect(who, &glow).unwrap();
    game.tick(60);
    use CuePhase::*;
    let seen = &game.ecs().resource::<Phases>().0;
    assert!(matches!(seen[..], [OnActive(_), WhileActive(_), Removed(_)]), "{seen:?}");
}

#[test]
fn a_loaded_save_brings_its_own_entities() {
    let (mut game, hero) = game_with_hero();
    let (actor, save) = (game.actor(hero).id(), game.gas().view().save());
    game.spawn("Hero", Transform::IDENTITY);
    game.ecs().get_mut::<Transform>(hero).unwrap().translation.x = 50.0;
    let (saved, _) = gas_core::World::load(game.gas().library().clone(), &save).unwrap();
    game.gas_mut().play(saved);
    game.tick(2);
    assert_eq!(game.actor_entities(), 1);
    let restored = game.gas().entity(actor).unwrap();
    assert_eq!(
        game.ecs().get::<Transform>(restored).unwrap().translation,
        Vec3::new(1.0, 2.0, 0.0)
    );
    assert_eq!(position(&game, restored), Vec3::new(1.0, 2.0, 0.0));
}
