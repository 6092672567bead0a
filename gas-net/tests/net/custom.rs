//! A game's own class is predicted with no network code of its own.

use gas_core::{
    AbilityClass, Activation, Command, Control, EventKind, Loader, ModuleEvent, Narrate, Narrator,
    Registry, Spawn, Time, Timer, Visibility, World,
};
use gas_net::{Link, Server, Simulation};
use serde::{Deserialize, Serialize};

use super::secs;

/// Strikes three times, and says when.
#[derive(Deserialize)]
struct Bell {}

#[derive(Serialize, Deserialize)]
struct Struck(Time);

#[derive(Serialize, Deserialize)]
struct Logged;

impl ModuleEvent for Struck {
    const NAME: &'static str = "Struck";
}

impl ModuleEvent for Logged {
    const NAME: &'static str = "Logged";
    const AUDIENCE: Visibility = Visibility::Server;
}

impl Narrate for Struck {
    fn narrate(&self, _: &Narrator<'_>) -> String {
        "strikes".into()
    }
}

impl Narrate for Logged {
    fn narrate(&self, _: &Narrator<'_>) -> String {
        "is logged".into()
    }
}

impl AbilityClass for Bell {
    const NAME: &'static str = "Bell";
    type State = u32;

    fn activate(&self, run: &mut Activation<'_>, strikes: &mut u32) {
        *strikes = 0;
        let who = run.actor_id();
        run.report(who, &Logged);
        self.on_timer(run, strikes, Timer(0));
    }

    fn on_timer(&self, run: &mut Activation<'_>, strikes: &mut u32, timer: Timer) {
        let (who, now) = (run.actor_id(), run.now());
        run.report(who, &Struck(now));
        *strikes += 1;
        if *strikes < 3 { run.set_timer(timer, secs(0.3)) } else { run.end() }
    }
}

#[test]
fn a_class_with_timers_reports_each_event_once_when_its_input_is_late() {
    let register = |registry: &mut Registry| {
        registry.class::<Bell>().event::<Struck>().event::<Logged>();
    };
    let content = r#"(
        tags: ["Input.Ring"],
        abilities: { "Ring": (input: "Input.Ring", class: Bell()) },
        archetypes: { "Ringer": (abilities: ["Ring"]) },
    )"#;
    let library = Loader::new().module(register).text("bell.ron", content).load().unwrap();
    let mut world = World::new(library.clone(), 1);
    let who =
        world.spawn(Spawn::new(library.id("Ringer").unwrap()).control(Control::Away)).unwrap();
    let mut game =
        Simulation::new(Server::new(world), Link { latency_ms: 80, ..Link::default() }, 1);
    game.seat(who).unwrap();

    game.outage(secs(0.15));
    let input = library.id("Input.Ring").unwrap();
    game.client_mut(who)
        .unwrap()
        .send(Command::Press { who, input, target: None, aim: None })
        .unwrap();
    game.advance(secs(2.0));
    let mut heard = Vec::new();
    game.client_mut(who).unwrap().drain_events(|world, event| {
        heard.extend(matches!(event.kind, EventKind::Module(_)).then(|| world.narrate(&event.kind)))
    });
    assert_eq!(heard, ["strikes"; 3]);
    assert_eq!(game.disagreement(who), None);
}
