//! A player whom nobody disturbs guesses right, whatever the kit, and is shown each thing once.

use std::collections::BTreeMap;

use gas_core::{
    AbilityId, ActorId, Command, Control, CuePhase, Event, EventKind, Loader, Spawn, Tag, Vec3,
    View, World,
};
use gas_net::{ClientNotice, EffectReplication, Link, Server, Simulation};

use super::{apply, id, press, seated, secs};

/// Games under `data`, each with an archetype to play.
const KITS: [(&str, &str); 5] = [
    ("moba", "Stormcaller"),
    ("shooter", "Soldier"),
    ("melee", "Knight"),
    ("network", "Duellist"),
    ("network", "Trickster"),
];

/// How often each thing has happened to one actor.
#[derive(Debug, Default, PartialEq)]
struct Tally(BTreeMap<String, u32>);

impl Tally {
    fn note(&mut self, world: View<'_>, event: &Event) {
        let (library, sight) = (world.library(), gas_core::Sight { owner: true, effects: false });
        let is_local = |it| library.ability(it).unwrap().net() == gas_core::NetPolicy::LocalOnly;
        let what = match event.for_viewer(library, sight).map(|it| it.kind) {
            _ if matches!(event.cause, gas_core::Cause::Ability { ability, .. } if is_local(ability)) =>
            {
                return;
            }
            Some(EventKind::AbilityActivated { ability, .. }) if !is_local(ability) => {
                format!("start {}", library.name(ability))
            }
            Some(EventKind::AbilityCommitted { ability, .. }) if !is_local(ability) => {
                format!("commit {}", library.name(ability))
            }
            Some(EventKind::Cue(cue, CuePhase::Executed | CuePhase::OnActive(_))) => {
                format!("cue {}", library.name(cue.tag))
            }
            Some(EventKind::MontageStarted { montage, .. }) => {
                format!("play {}", library.name(montage))
            }
            Some(EventKind::Requested { name, .. }) => format!("ask {}", library.name(name)),
            _ => return,
        };
        *self.0.entry(what).or_default() += 1;
    }
}

/// Presses and releases at random for a while, and then lets everything run out.
fn play(
    kit: (&str, &str),
    link: Link,
    mode: EffectReplication,
    seed: u64,
) -> (Simulation, ActorId) {
    let folder = format!("{}/../data/{}/content", env!("CARGO_MANIFEST_DIR"), kit.0);
    let library = Loader::new().module(abilities_death::register).path(folder).load().unwrap();
    let mut world = World::new(library.clone(), seed);
    let spawn = Spawn::new(library.id(kit.1).unwrap());
    let who = world.spawn(spawn.clone().control(Control::Client)).unwrap();
    let target = world.spawn(spawn.at(Vec3::new(50.0, 0.0, 0.0))).ok();
    world.take_events();
    let inputs = library.all::<AbilityId>().filter_map(|it| library.ability(it)?.input());
    let inputs: Vec<Tag> = inputs.chain(library.id("Input.Fire")).collect();
    // Nobody is there to answer it.
    let inputs: Vec<Tag> =
        inputs.into_iter().filter(|&it| library.name(it) != "Input.Snipe").collect();

    let mut game =
        Simulation::new(Server::new(world).with_effects(mode), link, seed).with_tick_rate(20);
    game.seat(who).unwrap();
    let mut dice = fastrand::Rng::with_seed(seed);
    for _ in 0..50 {
        let input = *dice.choice(&inputs).unwrap();
        let client = game.client_mut(who).unwrap();
        let command = match client.view().actor(who).unwrap().is_holding(input) {
            true => Command::Release { who, input },
            false => Command::Press { who, input, target, aim: None },
        };
        client.send(command).unwrap();
        game.advance(secs(0.4 * dice.f64()));
    }
    for input in inputs {
        game.client_mut(who).unwrap().send(Command::Release { who, input }).unwrap();
    }
    game.advance(secs(5.0));
    (game, who)
}

#[test]
fn on_a_steady_link_the_owner_is_shown_just_what_the_server_did() {
    let link = Link { latency_ms: 120, ..Link::default() };
    for (kit, seed) in KITS.into_iter().flat_map(|kit| (0..2).map(move |seed| (kit, seed))) {
        let mode = [EffectReplication::Full, EffectReplication::Mixed][seed as usize % 2];
        let (mut game, who) = play(kit, link, mode, seed);
        let (mut truth, mut shown) = (Tally::default(), Tally::default());
        game.server_mut().world_mut().drain_events(|world, event| {
            (event.actor == who).then(|| truth.note(world, &event));
        });
        let client = game.client_mut(who).unwrap();
        client.drain_events(|world, event| {
            (event.actor == who).then(|| shown.note(world, &event));
        });
        assert!(truth.0.len() > 3);
        assert_eq!(shown, truth, "{kit:?} with seed {seed}");
        let wrong = client.drain_notices().find(|it| matches!(it, ClientNotice::Mispredicted(_)));
        assert_eq!(wrong, None, "{kit:?} with seed {seed}");
    }
}

#[test]
fn on_a_bad_link_all_that_the_owner_saw_begin_ends_under_the_same_number() {
    let link =
        Link { latency_ms: 150, jitter_ms: 60, loss: 0.3, duplication: 0.1, reordering: 0.2 };
    for (kit, seed) in KITS.into_iter().flat_map(|kit| (0..4).map(move |seed| (kit, seed))) {
        let mode = [EffectReplication::Full, EffectReplication::Minimal][seed as usize % 2];
        let (mut game, who) = play(kit, link, mode, seed);
        let mut open = Vec::new();
        game.client_mut(who).unwrap().drain_events(|world, event| {
            let library = world.library();
            let (begins, what) = match event.kind {
                _ if event.actor != who => return,
                EventKind::AbilityActivated { ability, run, .. } => {
                    (true, (library.name(ability), run))
                }
                EventKind::AbilityEnded { ability, run, .. } => {
                    (false, (library.name(ability), run))
                }
                EventKind::Requested { name, request, .. } => (true, (library.name(name), request)),
                EventKind::RequestClosed { name, request } => {
                    (false, (library.name(name), request))
                }
                EventKind::Cue(cue, CuePhase::WhileActive(serial)) => {
                    (true, (library.name(cue.tag), serial))
                }
                EventKind::Cue(cue, CuePhase::Removed(serial)) => {
                    (false, (library.name(cue.tag), serial))
                }
                _ => return,
            };
            let what = (what.0.to_owned(), what.1);
            match (begins, open.iter().position(|it| *it == what)) {
                (true, None) => open.push(what),
                (false, Some(at)) => drop(open.remove(at)),
                _ => panic!("{kit:?} with seed {seed}: {what:?} comes twice, at {:?}", event.at),
            }
        });
        let server = game.server().world();
        let lasting = server.actor(who).unwrap().cues().map(|it| server.library().name(it.tag));
        assert!(open.iter().map(|it| &it.0).eq(lasting), "{kit:?} with seed {seed}: {open:?}");
        // The others have an aura or a recovery that is always running ahead.
        if matches!(kit.0, "melee" | "network") {
            assert_eq!(game.disagreement(who), None, "{kit:?} with seed {seed}");
        }
    }
}

#[test]
fn a_predicted_effect_comes_once_and_goes_under_the_number_that_it_came_with() {
    for outage in [0.0, 0.15] {
        let (mut game, [ann]) = seated("Player", Link { latency_ms: 100, ..Link::default() }, 1);
        game.server_mut().world_mut().grant(ann, id::<AbilityId>("Kindle")).unwrap();
        game.advance(secs(0.5));
        game.outage(secs(outage));
        game.client_mut(ann).unwrap().send(press(ann, "Input.Kindle")).unwrap();
        apply(&mut game, ann, "Buff", 0.0);
        game.advance(secs(3.0));
        let mut numbers = Vec::new();
        game.client_mut(ann).unwrap().drain_events(|_, event| match event.kind {
            EventKind::EffectApplied { effect, instance: Some(instance), .. }
            | EventKind::EffectRemoved { effect, instance, .. }
                if effect == id("Ember") =>
            {
                numbers.push(instance)
            }
            _ => {}
        });
        assert!(
            matches!(numbers[..], [came, went] if came == went),
            "{numbers:?} after {outage} s"
        );
    }
}
