//! What an engine reads and is told, which scenarios cannot show.

use std::sync::Arc;

use abilities_death::{
    Body, Camera, DeathError, DeathEvent, FinishOff, Interact, KillFeed, Mortal, PlayerEvent,
    Prompt, Revive, Rig,
};
use gas_core::{
    ActorId, Control, CuePhase, Diagnostics, Duration, EffectSpec, EventKind, Library, Loader,
    ModuleEvent, Pose, Sections, Serial, Spawn, Vec3, World,
};

const GAME: &str = r#"(
    death_rules: (kill_feed_length: 2),
    abilities: {
        "GoDown": (class: Downed(
            options: ["Lift", "Costly"], title: "Hold on", countdown_format: "{seconds} s",
            death: (respawn: Prompt(header: "Gone", body: "Again?", button_text: "Yes", button_delay: "2 * deaths(self)")),
        )),
        "Lift": (class: ReviveDowned(hold: 4)),
        "Costly": (class: ReviveDowned(), cost: { "Shield": 10 }),
        "Die": (class: Death(ragdoll: true)),
        "Return": (class: Death(ragdoll: true, respawn: Timed(corpse_linger: 10))),
    },
    archetypes: {
        "Player": (attribute_sets: ["Vitals"], abilities: ["GoDown"]),
        "Grunt": (attribute_sets: ["Vitals"], abilities: ["Die"], pooled: true),
        "Fighter": (attribute_sets: ["Vitals"], abilities: ["Return"]),
    },
)"#;

fn load(text: &str) -> Result<Arc<Library>, Diagnostics> {
    Loader::new().module(abilities_death::register).text("game.ron", text).load()
}

fn spawn(world: &mut World, archetype: &str, control: Control, x: f64) -> ActorId {
    let spawn = Spawn::new(world.library().id(archetype).unwrap());
    world.spawn(spawn.control(control).at(Vec3::new(x, 0.0, 0.0))).unwrap()
}

/// The host has just been dealt a lethal hit by a player who stands beside it.
fn fallen(archetype: &str) -> (World, ActorId, ActorId) {
    let mut world = World::new(load(GAME).unwrap(), 1);
    let ann = spawn(&mut world, archetype, Control::Host, 0.0);
    let bob = spawn(&mut world, "Player", Control::Bot, 2.0);
    world.take_events();
    kill(&mut world, bob, ann);
    (world, ann, bob)
}

fn kill(world: &mut World, from: ActorId, to: ActorId) {
    let (damage, amount) =
        (world.library().id("Damage").unwrap(), world.library().id("amount").unwrap());
    world.apply_effect(to, &EffectSpec::new(damage).from(from).with(amount, 100.0)).unwrap();
}

fn told<E: ModuleEvent>(world: &mut World) -> Vec<E> {
    world.take_events().iter().filter_map(|event| event.module(world.library())).collect()
}

#[test]
fn the_last_hit_has_a_direction() {
    let (world, ann, bob) = fallen("Player");
    let hit = world.actor(ann).unwrap().last_hit();
    assert_eq!((hit.instigator, hit.direction), (Some(bob), Some(Vec3::new(-1.0, 0.0, 0.0))));
}

#[test]
fn the_readout_counts_down_from_a_stamp_that_does_not_change() {
    let (mut world, ann, _) = fallen("Player");
    let [PlayerEvent::ReadoutShown(readout)] = &told(&mut world)[..] else { panic!("no readout") };
    assert_eq!(
        (world.library().name(readout.slot), &*readout.title),
        ("HUD.Slot.Downed", "Hold on")
    );

    let before = world.checkpoint();
    world.advance(Duration::from_secs(7.5));
    let (actor, now) = (world.actor(ann).unwrap(), world.now());
    let timer = actor.bleed_out().unwrap();
    assert_eq!(
        (readout.countdown(timer.remaining(now)), timer.fraction(now)),
        ("23 s".into(), 0.75)
    );
    assert!(!actor.changed_since(before).intersects(Sections::DATA));
}

#[test]
fn the_owner_gets_the_camera_and_then_the_prompt() {
    let (mut world, who, _) = fallen("Player");
    world.take_events();
    world.run(FinishOff { who, by: None }).unwrap();
    world.advance(Duration::SECOND * 60);
    let (follow, look_at) = ("pelvis".into(), "spine_03".into());
    let camera =
        Camera { follow, look_at, arm_length: 1.5, lag_speed: 6.0, control_rotation: false };
    let (header, body, button_text) = ("Gone".into(), "Again?".into(), "Yes".into());
    let prompt = Prompt { button_delay: Duration::SECOND * 2, header, body, button_text };
    assert_eq!(
        told::<PlayerEvent>(&mut world),
        [PlayerEvent::ReadoutEnded, PlayerEvent::DeathStarted(camera), PlayerEvent::Prompt(prompt)]
    );
}

#[test]
fn the_avatar_is_removed_after_the_finish_is_reported() {
    let (mut world, ..) = fallen("Grunt");
    world.advance(Duration::SECOND * 3);
    let events = world.take_events();
    let finished =
        events.iter().position(|it| it.module(world.library()) == Some(DeathEvent::DeathFinished));
    let removed = events
        .iter()
        .position(|it| matches!(it.kind, EventKind::AvatarRemoved { recycled: true, .. }));
    assert!(finished.unwrap() < removed.unwrap());
}

#[test]
fn a_reused_actor_reads_like_a_fresh_one() {
    let (mut world, _, bob) = fallen("Player");
    let [old, fresh] = [(); 2].map(|()| spawn(&mut world, "Grunt", Control::Bot, 50.0));
    kill(&mut world, bob, old);
    world.advance(Duration::SECOND * 3);
    let reused = spawn(&mut world, "Grunt", Control::Bot, 50.0);
    let read = |id| {
        let it = world.actor(id).unwrap();
        let held = (
            it.attributes().collect::<Vec<_>>(),
            it.abilities().collect::<Vec<_>>(),
            it.tags().clone(),
        );
        (
            held,
            it.cues().count(),
            it.life(),
            it.avatar(),
            it.score(),
            it.last_hit(),
            it.death_state(),
        )
    };
    assert_eq!(read(reused), read(fresh));
    assert!(matches!(world.run(Revive { who: old, by: None }), Err(DeathError::Command(_))));
}

#[test]
fn a_corpse_reads_dead_after_its_player_is_alive_again() {
    let (mut world, ann, _) = fallen("Fighter");
    let old = world.actor(ann).unwrap().avatar().unwrap();
    assert!(world.actor(ann).unwrap().is_corpse(old));
    world.advance(Duration::SECOND * 13);
    let actor = world.actor(ann).unwrap();
    assert!(actor.is_alive() && actor.is_corpse(old) && !actor.is_corpse(actor.avatar().unwrap()));
    assert!(matches!(actor.corpses()[..], [corpse] if corpse.avatar == old && corpse.ragdoll));
}

#[test]
fn the_input_gate_answers_with_no_avatar() {
    let (mut world, ann, _) = fallen("Grunt");
    world.advance(Duration::SECOND * 3);
    let actor = world.actor(ann).unwrap();
    let accepts =
        ["Input.Move", "Input.Look"].map(|it| actor.accepts_input(world.library().id(it).unwrap()));
    assert_eq!((actor.avatar(), accepts), (None, [false, true]));
}

#[test]
fn a_hold_shows_its_progress() {
    let (mut world, target, who) = fallen("Player");
    world.run(Interact { who, target, option: world.library().id("Lift").unwrap() }).unwrap();
    world.advance(Duration::SECOND);
    assert_eq!(world.actor(who).unwrap().interacting().unwrap().progress(world.now()), 0.25);
}

#[test]
fn an_option_that_cannot_be_paid_for_is_refused_before_it_is_lent() {
    let (mut world, target, _) = fallen("Player");
    let who = spawn(&mut world, "Player", Control::Bot, 1.0);
    let before = world.view().digest();
    assert!(
        world.run(Interact { who, target, option: world.library().id("Costly").unwrap() }).is_err()
    );
    assert_eq!(world.view().digest(), before);
}

#[test]
fn the_kill_feed_keeps_the_latest() {
    let (mut world, _, bob) = fallen("Grunt");
    let victims = [(); 2].map(|()| spawn(&mut world, "Grunt", Control::Bot, 0.0));
    victims.into_iter().for_each(|victim| kill(&mut world, bob, victim));
    let KillFeed(feed) = world.view().world_data();
    assert_eq!(
        feed.iter().map(|it| (it.killer, it.victim)).collect::<Vec<_>>(),
        victims.map(|it| (Some(bob), it))
    );
}

#[test]
fn a_body_returns_to_its_archetype_after_a_second_enable() {
    let standing = Rig {
        capsule_collision: true,
        profile: "Mesh".into(),
        attached: true,
        offset: Pose::default(),
    };
    let mut body = Body::new(standing.clone());
    for phase in [
        CuePhase::OnActive(Serial::default()),
        CuePhase::WhileActive(Serial::default()),
        CuePhase::Executed,
    ] {
        body.montage_playing = true;
        body.on_cue(phase, "Ragdoll");
        assert!(body.is_ragdoll() && !body.montage_playing && !body.rig.capsule_collision);
        assert_eq!(body.rig.profile, "Ragdoll");
        body.rig.offset.position.x += 1.0;
        body.enable_ragdoll("Ragdoll");
        body.on_cue(CuePhase::Removed(Serial::default()), "Ragdoll");
        assert_eq!(body.rig, standing);
    }
}

#[test]
fn settings_that_cannot_work_are_load_errors() {
    for (content, culprit) in [
        (r#"effects: { "A": (duration: 5, modifiers: [Add("Health", 5)]) }"#, "Health"),
        (r#"abilities: { "A": (class: Downed(revive_health: 0)) }"#, "some health"),
        (r#"abilities: { "A": (class: Downed(radius: -1)) }"#, "negative"),
        (r#"abilities: { "A": (class: Death(lives: 0)) }"#, "one life"),
        ("spawn_points: [(at: (1e300, 0, 0))]", "past the limit"),
        (r#"abilities: { "A": (class: Death(respawn: Timed(respawn_effect: "Heal"))) }"#, "amount"),
    ] {
        let mistakes = load(&format!("({content})")).unwrap_err();
        assert!(mistakes.errors().any(|it| it.message().contains(culprit)), "{mistakes}");
    }
}

#[test]
fn a_host_that_is_despawned_while_down_is_told_that_its_readout_has_ended() {
    for (control, expected) in
        [(Control::Host, &[PlayerEvent::ReadoutEnded][..]), (Control::Client, &[])]
    {
        let mut world = World::new(load(GAME).unwrap(), 1);
        let [ann, bob] = [control, Control::Bot].map(|it| spawn(&mut world, "Player", it, 0.0));
        kill(&mut world, bob, ann);
        world.clear_events();
        world.despawn(ann).unwrap();
        let told = world.events().iter().filter_map(|it| it.module::<PlayerEvent>(world.library()));
        assert_eq!(Vec::from_iter(told), expected);
    }
}

#[test]
fn options_stay_on_loan_when_a_reload_changes_the_downed_tag() {
    let mut world = World::new(load(GAME).unwrap(), 1);
    let [ann, bob] = [(); 2].map(|()| spawn(&mut world, "Player", Control::Bot, 0.0));
    kill(&mut world, bob, ann);
    let renamed =
        r#"tags: ["Status.Death.Knocked"], death_rules: (tags: (downed: "Status.Death.Knocked"), "#;
    world.reload(load(&GAME.replace("death_rules: (", renamed)).unwrap()).unwrap();
    world.clear_events();
    world.advance(Duration::SECOND * 2);
    assert!(world.actor(bob).unwrap().is_granted(world.library().id("Lift").unwrap()));
    assert_eq!(world.events(), []);
}
