//! With the same content, a loaded world continues bit for bit.

use gas_core::plain::Plain;
use gas_core::{Command, Event, Journal, Save, World};
use gas_scenario::{Options, Scenario, scenario_files};

use super::{Match, content, loader};

/// Follows a world with a twin that is saved and loaded again before each command.
#[derive(Default)]
struct Twin {
    world: Option<World>,
    commands: u32,
}

impl Journal for Twin {
    fn restart(&mut self, world: &World) {
        self.world = Some(world.clone());
    }

    fn note(&mut self, world: &World, command: Command, events: &[Event]) {
        let (library, twin) = (world.library(), self.world.as_mut().unwrap());
        self.commands += 1;
        let by_names = Plain::of(library, &command);
        // Long scenarios repeat themselves, and a batch is part of no save.
        if self.commands < 150 {
            assert_eq!(by_names.read::<Command>(library).unwrap(), command);
            assert_eq!(Plain::of(library, events).read::<Vec<Event>>(library).unwrap(), events);
            if !twin.is_in_batch() {
                let save = twin.view().save();
                let save = if self.commands.is_multiple_of(2) {
                    Save::from_ron(&save.to_ron())
                } else {
                    Save::from_bytes(&save.to_bytes())
                };
                let (loaded, dropped) = World::load(library.clone(), &save.unwrap()).unwrap();
                assert!(dropped.is_empty(), "{dropped}");
                *twin = loaded;
            }
        }
        let _ = twin.execute(&command);
        assert_eq!(twin.take_events(), events, "after {by_names}");
        if self.commands < 150 {
            assert_eq!(twin.view().digest(), world.view().digest(), "after {by_names}");
        }
    }
}

#[test]
fn every_sample_scenario_can_be_saved_and_loaded_between_any_two_commands() {
    for file in scenario_files(concat!(env!("CARGO_MANIFEST_DIR"), "/../data")).unwrap() {
        println!("{}", file.display());
        let mut options = Options::default();
        options.journal = Some(Box::new(Twin::default()));
        let outcome = Scenario::load(&loader(), &file).unwrap().run_with(options);
        assert!(outcome.world.journal::<Twin>().unwrap().commands > 0);
    }
}

#[test]
fn a_cast_and_a_bleed_out_go_on_from_a_file_in_either_form() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["match.ron", "match.save"] {
        let (mut original, path) = (Match::under_way(), folder.path().join(name));
        original.0.view().save().write(&path).unwrap();
        let mut loaded = Match(World::load(content(&[]), &Save::read(&path).unwrap()).unwrap().0);
        loaded.expect("active(ann, Cast) and bleed_out(cat) == 29");
        original.play("[Advance(60)]");
        loaded.play("[Advance(60)]");
        assert_eq!(loaded.0.events(), original.0.events());
        loaded.expect("alive(cat) and deaths(cat) == 1 and bob.Health == 59");
    }
}

#[test]
fn saves_in_format_1_still_open() {
    for name in ["format-1.ron", "format-1.save"] {
        let path = format!("{}/tests/saves/fixtures/{name}", env!("CARGO_MANIFEST_DIR"));
        if std::env::var_os("WRITE_FIXTURES").is_some() {
            Match::under_way().0.view().save().write(&path).unwrap();
        }
        let (world, dropped) = World::load(content(&[]), &Save::read(&path).unwrap()).unwrap();
        assert!(dropped.is_empty(), "{dropped}");
        let mut game = Match(world);
        game.expect("active(ann, Cast) and cooldown(ann, Cast) == 4 and bob.Power == 15 and bleed_out(cat) == 29");
        game.play("[Advance(60)]");
        game.expect("alive(cat) and kills(bob) == 1 and bob.Health == 59");
    }
}

#[test]
fn an_actor_moves_to_a_younger_world_with_its_timers() {
    let old = Match::under_way();
    let mut new = Match(World::new(content(&[]), 1));
    for name in ["bob", "cat", "ann"] {
        let (_, dropped) = new.0.bring(&old.0.actor(old.id(name)).unwrap().save()).unwrap();
        assert!(dropped.is_empty(), "{dropped}");
    }
    new.expect("remaining(bob, Burn) == 9 and remaining(bob, Poison) == 2 and cooldown(ann, Cast) == 4 and bleed_out(cat) == 29");
    new.play(r#"[Advance(30), Send(event: "Event.Turn", to: "bob"), Send(event: "Event.Turn", to: "bob")]"#);
    // Ann's target was in the other world, and so was Cat's killer.
    new.expect(
        "bob.Health == 77 and instances(bob, Poison) == 0 and dead(cat) and kills(bob) == 0",
    );
}

#[test]
fn a_save_in_an_open_batch_holds_the_batch_as_ended() {
    let mut game = Match::under_way();
    game.play(r#"[BeginBatch, Apply(effect: "Might", to: "ann")]"#);
    let (loaded, _) = World::load(content(&[]), &game.0.view().save()).unwrap();
    Match(loaded).expect("ann.Power == 15");
}

#[test]
fn an_actor_that_moves_loses_the_effects_that_read_their_source_and_says_so() {
    let edit = [(r#"Add("Power", 5)"#, r#"Add("Power", "source.Power / 2")"#)];
    let mut old = Match::under_way();
    old.reload(&edit);
    old.play(r#"[Apply(effect: "Might", from: "cat", to: "ann")]"#);
    let mut new = Match(World::new(content(&edit), 1));
    let (_, dropped) = new.0.bring(&old.0.actor(old.id("ann")).unwrap().save()).unwrap();
    new.play("[Advance(1)]");
    assert_eq!(dropped.to_string(), "`Might` has lost its source, and was removed from #1\n");
    new.expect("instances(ann, Might) == 0");
}

#[test]
fn a_modules_values_of_any_shape_come_back_by_names() {
    #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    enum Shape {
        None,
        Empty {},
        Unit(()),
        Maybe(Option<Option<()>>),
        Pair((u8, i8)),
        Inner(Box<Shape>),
        Words(String, char),
        Numbers { small: f32, low: i64, high: u64, far: f64 },
        Wide(u128, i128),
        Keyed(std::collections::BTreeMap<(u8, u8), Option<Shape>>),
    }
    let shapes = [
        Shape::Empty {},
        Shape::Unit(()),
        Shape::Maybe(Some(None)),
        Shape::Maybe(Some(Some(()))),
        Shape::Pair((1, -1)),
        Shape::Inner(Box::new(Shape::Empty {})),
        Shape::Words("\0\u{7f}e\u{301} \"'\\ \r\n\u{feff}#1".to_owned(), '\''),
        Shape::Numbers { small: 0.1, low: i64::MIN, high: u64::MAX, far: f64::NEG_INFINITY },
        Shape::Wide(u128::MAX, i128::MIN),
        Shape::Keyed([((1, 2), Some(Shape::None)), ((3, 4), None)].into()),
    ];
    let library = content(&[]);
    let lost = shapes.iter().filter(|&shape| {
        Plain::of(&library, shape).read::<Shape>(&library).ok().as_ref() != Some(shape)
    });
    assert_eq!(lost.collect::<Vec<_>>(), [&Shape::None; 0]);
}
