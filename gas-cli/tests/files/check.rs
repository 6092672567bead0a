use serde_json::{Value, json};

use crate::gas;

const CONTENT: (&str, &str) =
    ("game/content/a.ron", r#"(effects: { "Burn": () }, archetypes: { "Orc": () })"#);

fn scenario(step: &str) -> String {
    format!(
        r#"(content: ["../content"], actors: {{ "orc": (archetype: "Orc") }}, steps: [{step}])"#
    )
}

#[test]
fn json_has_the_place_the_advice_and_the_other_place() {
    let text = "(effects: {\n\"A\": (duraton: 1),\n\"A\": (),\n})";
    let ran = gas(&["check", "--format", "json", "a.ron"], &[("a.ron", text)]);
    let expected = json!([
        {
            "severity": "error", "message": "unknown field `duraton`",
            "file": "a.ron", "line": 2, "column": 7, "end_column": 14,
            "help": "did you mean `duration`?", "related": null,
        },
        {
            "severity": "error", "message": "the effect `A` is defined twice",
            "file": "a.ron", "line": 3, "column": 1, "end_column": 4, "help": null,
            "related": {
                "message": "first defined here",
                "file": "a.ron", "line": 2, "column": 1, "end_column": 4,
            },
        },
    ]);
    assert_eq!(serde_json::from_str::<Value>(&ran.out).unwrap(), expected);
    assert_eq!((ran.code, ran.err.as_str()), (2, ""));
}

#[test]
fn json_is_printed_for_clean_content_and_for_a_missing_path() {
    let ran = gas(&["check", "--format", "json", "a.ron"], &[("a.ron", "()")]);
    assert_eq!((ran.code, ran.out.as_str()), (0, "[]\n"));
    let ran = gas(&["check", "--format", "json", "b.ron"], &[("a.ron", "()")]);
    let found: Value = serde_json::from_str(&ran.out).unwrap();
    assert!(found[0]["message"].as_str().unwrap().contains("b.ron") && found[0]["line"].is_null());
    assert_eq!(ran.code, 2);
}

#[test]
fn a_warning_does_not_fail_and_a_scenario_counts_as_a_use() {
    let ran = gas(&["check", "game"], &[CONTENT]);
    assert_eq!((ran.code, ran.out.as_str()), (0, "0 errors, 1 warning\n"));
    let uses = scenario(r#"Apply(effect: "Burn", to: "orc")"#);
    let ran = gas(&["check", "game"], &[CONTENT, ("game/scenarios/s.ron", &uses)]);
    assert_eq!((ran.code, ran.out.as_str()), (0, "0 errors, 0 warnings\n"));
}

#[test]
fn scenarios_are_checked_with_their_game_or_alone() {
    let wrong = scenario(r#"Apply(effect: "Brun", to: "orc")"#);
    for path in ["game", "game/scenarios", "game/scenarios/s.ron"] {
        let ran = gas(&["check", path], &[CONTENT, ("game/scenarios/s.ron", &wrong)]);
        assert!(ran.code == 2 && ran.err.contains("did you mean `Burn`?"), "{}", ran.err);
    }
}

#[test]
fn a_scenario_that_cannot_be_parsed_makes_nothing_unused() {
    let ran = gas(&["check", "game"], &[CONTENT, ("game/scenarios/s.ron", "(steps: [")]);
    assert_eq!((ran.code, ran.out.as_str()), (2, "1 error, 0 warnings\n"));
}
