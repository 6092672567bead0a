//! The reference names all that the loader accepts. A wrong name makes the loader list the right ones.

use gas_core::{Loader, Source};
use gas_scenario::Scenario;

const REFERENCE: &str = include_str!("../../../docs/reference.md");

/// The names that are offered in place of `Zzzz` or `zzzz`.
fn offered(loader: &Loader, scenario: &str) -> Vec<String> {
    let found = Scenario::parse(loader, &Source::new("probe.ron", scenario)).unwrap_err();
    let text = found.to_string();
    let lists =
        text.lines().filter(|it| ["s are `", "one of `"].iter().any(|list| it.contains(list)));
    lists.flat_map(|it| it.split('`').skip(1).step_by(2)).map(str::to_owned).collect()
}

fn defining(content: &str) -> String {
    format!("(define: ({content}), steps: [])")
}

fn section(heading: &str) -> &'static str {
    let (_, rest) = REFERENCE.split_once(&format!("# {heading}\n")).expect(heading);
    rest.split("\n#").next().unwrap()
}

fn missing(text: &str, names: &[String]) -> Vec<String> {
    let is_named =
        |name: &&String| ["`", "(", ":"].iter().any(|end| text.contains(&format!("`{name}{end}")));
    names.iter().filter(|name| !is_named(name)).cloned().collect()
}

#[test]
fn every_section_field_and_choice_is_there() {
    let effect =
        |fields: &str| defining(&format!(r#"effects: {{ "E": (duration: 1, {fields}) }}"#));
    let ability = |fields: &str| defining(&format!(r#"abilities: {{ "A": ({fields}) }}"#));
    let attribute =
        |fields: &str| defining(&format!(r#"attribute_sets: {{ "S": {{ "X": ({fields}) }} }}"#));
    let stacking =
        ["zzzz: 1", "by: Zzzz", "duration: Zzzz", "period: Zzzz", "expiry: Zzzz", "overflow: Zzzz"];
    let choices = [
        "zzzz: 1",
        "activation: Zzzz",
        "triggers: [Zzzz]",
        "group: Zzzz",
        "instancing: Zzzz",
        "net: Zzzz",
    ];
    let probes = [
        ("Sections", vec![defining("zzzz: []"), defining(r#"montages: { "M": (zzzz: 1) }"#)]),
        ("Sections", vec![defining(r#"tags: ["T"], tag_relationships: { "T": (zzzz: 1) }"#)]),
        (
            "Attributes",
            ["zzzz: 1", "on_max_change: Zzzz", "visible_to: Zzzz"].map(attribute).into(),
        ),
        ("Effects", ["zzzz: 1", "after_inhibition: Zzzz"].map(effect).into()),
        (
            "Modifiers",
            ["modifiers: [Zzzz]", r#"modifiers: [Add("Damage", 1, (zzzz: 1))]"#].map(effect).into(),
        ),
        ("Stacking", stacking.map(|it| effect(&format!("stacking: ({it})"))).into()),
        (
            "Interceptors",
            ["Zzzz", "Incoming(zzzz: 1)", "Incoming(of: Zzzz)"]
                .map(|it| effect(&format!("intercepts: [{it}]")))
                .into(),
        ),
        ("Abilities", choices.map(ability).into()),
        (
            "Grants",
            ["zzzz: 1", "on_end: Zzzz"]
                .map(|it| effect(&format!("grants_abilities: [({it})]")))
                .into(),
        ),
        (
            "Archetypes and ability sets",
            ["archetypes", "ability_sets"]
                .map(|it| defining(&format!(r#"{it}: {{ "A": (zzzz: 1) }}"#)))
                .into(),
        ),
        (
            "Scenarios",
            [
                "zzzz: 1",
                "link: (zzzz: 1)",
                r#"actors: { "a": (zzzz: 1) }"#,
                r#"actors: { "a": (control: Zzzz) }"#,
            ]
            .map(|it| format!("({it}, steps: [])"))
            .into(),
        ),
    ];
    let loader = Loader::new().module(abilities_death::register);
    for (heading, scenarios) in probes {
        for scenario in scenarios {
            let names = offered(&loader, &scenario);
            assert!(!names.is_empty(), "nothing is offered for {scenario}");
            assert_eq!(missing(section(heading), &names), [""; 0], "missing under {heading}");
        }
    }
}

/// Each name has a row that names its fields.
fn assert_rows(heading: &str, names: &[String], scenario_with: impl Fn(&str) -> String) {
    assert!(names.len() > 10, "{names:?}");
    for name in names {
        let begins = |row: &&str| {
            !missing(row.split('|').nth(1).unwrap_or(""), std::slice::from_ref(name)).contains(name)
        };
        let row = section(heading)
            .lines()
            .find(begins)
            .unwrap_or_else(|| panic!("{name} has no row under {heading}"));
        let fields = offered(&Loader::new(), &scenario_with(&format!("{name}(zzzz: 1)")));
        assert_eq!(missing(row, &fields), [""; 0], "missing in the row of {name}");
    }
}

#[test]
fn every_step_is_there_with_its_fields() {
    let script =
        |step: &str| defining(&format!(r#"abilities: {{ "A": (class: Script([{step}])) }}"#));
    assert_rows("Steps", &offered(&Loader::new(), &script("Zzzz")), script);
}

#[test]
fn every_command_and_scenario_step_is_there_with_its_fields() {
    let scenario = |step: &str| format!("(steps: [{step}])");
    assert_rows("Scenario steps", &offered(&Loader::new(), &scenario("Zzzz")), scenario);
}

#[test]
fn every_function_is_there() {
    let library = Loader::new().module(abilities_death::register).load().unwrap();
    let functions: Vec<_> = library.functions().map(str::to_owned).collect();
    assert_eq!(missing(section("Functions"), &functions), [""; 0]);
}
