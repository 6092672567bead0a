//! `gas run` through the real binary: exit codes, and what is printed.

use std::process::{Command, Output};

/// Runs these steps, which begin on line 8. It gives the exit code and all that was printed.
fn run(flags: &[&str], steps: &str) -> (Option<i32>, String) {
    let dir = tempfile::tempdir().unwrap();
    let scenario = format!(
        r#"(
    define: (
        abilities: {{ "GoDown": (class: Downed()), "Wave": () }},
        archetypes: {{ "Player": (attribute_sets: ["Vitals"], abilities: ["GoDown", "Wave"]) }},
    ),
    actors: {{ "ann": (archetype: "Player"), "bob": (archetype: "Player") }},
    steps: [
{steps}
    ],
)"#
    );
    std::fs::write(dir.path().join("try.ron"), scenario).unwrap();
    let mut gas = Command::new(env!("CARGO_BIN_EXE_gas"));
    gas.current_dir(&dir).env_remove("CLICOLOR_FORCE").args(["run", "try.ron"]).args(flags);
    let Output { status, stdout, stderr } = gas.output().unwrap();
    (status.code(), String::from_utf8([stdout, stderr].concat()).unwrap())
}

const HIT: &str = r#"Apply(effect: "Damage", from: "bob", to: "ann", with: { "amount": 100 }),"#;

fn assert_says(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in\n{text}"));
}

#[test]
fn a_passing_run_exits_0_and_tells_the_story() {
    let (code, text) = run(&[], &format!("// Bob strikes.\n{HIT} Expect(\"downed(ann)\")"));
    assert_eq!(code, Some(0), "{text}");
    assert_says(
        &text,
        &["// Bob strikes.", "ann is hit by bob for 100", "ann is downed by bob", "1 passed"],
    );
    assert_eq!(text.matches("Bob strikes").count(), 1);
    assert!(!text.contains("DEBUG") && !text.contains("is granted"), "{text}");
}

#[test]
fn a_false_expectation_exits_1_and_shows_both_values() {
    let (code, text) = run(&[], &format!("{HIT}\nExpect(\"bleed_out(ann) == bob.Health\")"));
    assert_eq!(code, Some(1), "{text}");
    let help = text.split_once("try.ron:9:").unwrap().1;
    assert_says(help, &["bleed_out(ann) == bob.Health", "30", "100", "1 failed"]);
}

#[test]
fn a_wrong_file_exits_2_and_shows_the_place() {
    let (code, text) = run(&[], r#"Apply(effect: "Damge", to: "ann")"#);
    assert_eq!(code, Some(2), "{text}");
    assert_says(&text, &["try.ron:8:15", r#"8 | Apply(effect: "Damge", to: "ann")"#, "Damage"]);
}

#[test]
fn verbose_traces_by_name() {
    let steps = format!(
        r#"{HIT} Activate(who: "ann", ability: "Wave"), Revive(who: "ann", by: "bob"), {HIT} Wait(40)"#
    );
    assert_says(
        &run(&["-v"], &steps).1,
        &[
            "effect applied effect=Damage actor=ann source=bob",
            "ability activated actor=ann ability=GoDown",
            "ability refused actor=ann ability=Wave reason=Ability.ActivateFail.IsDead",
            "ability{actor=ann name=GoDown}: downed actor=ann by=bob",
            "revived actor=ann by=bob",
            "bled out actor=ann",
            "death started actor=ann by=bob",
            "death finished actor=ann",
        ],
    );
}
