//! Any text as a formula, in one of the places where formulas stand. What loads is played.
#![no_main]

#[path = "../../gas-core/tests/loading/play.rs"]
mod play;

use gas_core::Loader;

const CONTENT: &str = r#"(
    tags: ["T.a"],
    curves: { "C": [(0, 1), (4, 9)] },
    formulas: { "f(x, y)": "x * y + self.A", "g(x)": @ },
    attribute_sets: { "S": { "A": (base: 2, max: @), "B": (derived: @), "M": (base: 5) } },
    effects: {
        "E": (
            duration: @,
            vars: { "v": 1 },
            modifiers: [Add("M", @)],
            intercepts: [Incoming(of: Attribute("A"), set: @)],
            remove_when: @,
        ),
        "Hit": (modifiers: [Add("A", @), Add("M", "g(1)")]),
    },
    abilities: { "Q": (vars: { "v": 1 }, cooldown: @, cost: { "M": @ }, class: Script([Wait(@)])) },
    archetypes: { "Hero": (attribute_sets: ["S"]) },
)"#;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&place, text)) = bytes.split_first() else { return };
    let formula = format!("{:?}", String::from_utf8_lossy(text));
    let place = usize::from(place) % CONTENT.matches('@').count();
    let content = CONTENT.replacen('@', "\"3\"", place).replacen('@', "\0", 1);
    let content = content.replace('@', "\"3\"").replace('\0', &formula);
    match Loader::new().text("fuzz.ron", content).load() {
        Ok(library) => drop(play::play_everything(&library)),
        Err(errors) => drop(errors.to_string()),
    }
});
