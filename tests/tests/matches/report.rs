use gas_core::{Duration, EventKinds, Source, World};
use gas_scenario::{Options, Record, Recorder, Recording, Report, Scenario};
use serde_json::{Value, json};

use crate::{GAME, duel, game, loader, recorded_duel, spawn};

fn page(title: &str, recording: &Recording) -> (String, Value) {
    let mut report = Report::new(title).life_states("Status.Death");
    report.play(&game(&[]), recording).unwrap();
    let html = report.to_html();
    let data =
        html.split_once("type=\"application/json\">").unwrap().1.split_once("</script>").unwrap().0;
    let data = serde_json::from_str(data).unwrap();
    (html, data)
}

/// Rows of numbers, with the texts that these columns stand for.
fn rows(data: &Value, rows: &Value, texts: &[usize]) -> Vec<Value> {
    let mut rows = rows.as_array().unwrap().clone();
    for row in &mut rows {
        for &column in texts {
            row[column] = row[column]
                .as_u64()
                .map_or(Value::Null, |word| data["words"][word as usize].clone());
        }
    }
    rows
}

#[test]
fn bars_values_and_causes_are_exact_also_inside_one_long_step() {
    let (_, data) = page("duel", &recorded_duel());
    let [ann, bob] = [0, 1].map(|lane| &data["machines"][0]["lanes"][lane]);

    let bars = rows(&data, &ann["bars"], &[1, 2]);
    assert!(bars.contains(&json!([2, "Burn", "from bob", 500, 4500])), "{bars:?}");
    assert!(bars.contains(&json!([0, "Downed", "life 1", 5000, 17000])), "{bars:?}");

    let plot = bob["plots"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| data["words"][it["name"].as_u64().unwrap() as usize] == "MaxHealth");
    let points = rows(&data, &plot.unwrap()["points"], &[3]);
    assert_eq!(points, [json!([0, 150, 100, "Add 50 from Armour"]), json!([3000, 100, 100, ""])]);

    let log = rows(&data, &data["machines"][0]["log"], &[2, 3]);
    assert!(log.contains(&json!([2500, 0, "has Health 95 → 90", "Burn on ann", 0])), "{log:?}");
}

#[test]
fn a_game_that_listens_to_nothing_gets_the_whole_page() {
    let mut world = World::new(game(&[]), 1);
    world.listen(EventKinds::empty());
    world.record();
    duel(&mut world);
    assert_eq!(page("duel", &world.recording().unwrap()).1, page("duel", &recorded_duel()).1);
}

#[test]
fn a_despawned_actor_keeps_its_name_and_its_bars_end() {
    let mut world = World::new(game(&[]), 1);
    world.record();
    let ann = spawn(&mut world, "ann");
    world.advance(Duration::SECOND);
    world.despawn(ann).unwrap();
    world.advance(Duration::SECOND);
    let (_, data) = page("", &world.recording().unwrap());
    let lane = &data["machines"][0]["lanes"][0];
    assert_eq!(
        (&lane["name"], rows(&data, &lane["bars"], &[1, 2])),
        (&json!("ann"), vec![json!([0, "alive", "life 1", 0, 1000])])
    );
}

#[test]
fn names_that_hold_markup_stay_text() {
    let name = "</script><img src=x onerror=alert(1)><!--\u{2028}\"{data}";
    let mut world = World::new(game(&[]), 1);
    world.record();
    spawn(&mut world, name);
    let (html, data) = page(name, &world.recording().unwrap());
    assert_eq!([&data["title"], &data["machines"][0]["lanes"][0]["name"]], [name, name]);
    assert!(!html.contains("<img") && !html.contains("<!--") && !html.contains("innerHTML"));
}

#[test]
fn a_client_has_its_own_lanes_which_lag_by_the_latency() {
    let scenario = format!(
        r#"(define: {GAME}, link: (latency_ms: 200), actors: {{ "ann": (archetype: "Mage", control: Client), "bob": (archetype: "Mage") }},
            steps: [Wait(1), Apply(effect: "Armour", to: "bob"), Wait(1), ExpectAgreement])"#
    );
    let scenario = Scenario::parse(&loader(), &Source::new("lag.ron", scenario)).unwrap();
    let mut options = Options::default();
    options.journal = Some(Box::new(Recorder::in_memory()));
    options.report = Some(Report::new("lag"));
    let outcome = scenario.run_with(options);
    assert!(outcome.passed(), "{}", outcome.failures);
    let mut report = outcome.report.unwrap();
    report.play(scenario.library(), &outcome.world.recording().unwrap()).unwrap();

    let data = serde_json::to_value(&report).unwrap();
    let raised = [0, 1].map(|machine| {
        let log = rows(&data, &data["machines"][machine]["log"], &[2]);
        log.iter().find(|line| line[2] == "has MaxHealth 100 → 150").unwrap()[0].as_u64().unwrap()
    });
    assert_eq!((&data["machines"][1]["name"], raised[0]), (&json!("ann"), 1000));
    assert!((1200..1300).contains(&raised[1]), "{raised:?}");
}
