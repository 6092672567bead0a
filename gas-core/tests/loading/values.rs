use crate::marked::{Trap, ability_reports, effect_reports, load, reports, script_reports};

#[test]
fn numbers_must_be_finite() {
    for number in ["NaN", "inf", "-inf", "1e999"] {
        effect_reports(&format!(r#"modifiers: [Add("Mana", ⟦{number}⟧)]"#), &["not a finite"]);
        reports(&format!(r#"(curves: {{ "C": [(0, ⟦{number}⟧)] }})"#), &["not a finite"]);
    }
    effect_reports("duration: ⟦NaN⟧", &["not a finite"]);
    effect_reports("duration: ⟦4s⟧", &["expected a number, found `4s`"]);
    effect_reports("duration: ⟦Infinit⟧, period: 1", &["did you mean `Infinite`?"]);
}

#[test]
fn numbers_must_be_in_range() {
    effect_reports("chance: ⟦25⟧", &["this is a share, from 0 to 1"]);
    effect_reports(r#"duration: ⟦"1 - 2"⟧"#, &["a time cannot be negative"]);
    effect_reports("duration: 1, period: ⟦0⟧", &["at least 0.001"]);
    effect_reports("duration: 1, stacking: (limit: ⟦0⟧)", &["at least 1"]);
    effect_reports(r#"modifiers: [DivideAdditive("Mana", ⟦0⟧)]"#, &["must be above 0"]);
    effect_reports(r#"modifiers: [Add("Mana", 1, (channel: ⟦40000⟧))]"#, &["-32768 to 32767"]);
    ability_reports("priority: ⟦1.5⟧", &["expected a whole number"]);
    ability_reports(r#"cost: { "Mana": ⟦-5⟧ }"#, &["a cost cannot be negative"]);
    script_reports(
        r#"ForEach(radius: ⟦-1⟧, cone: ⟦400⟧, limit: ⟦0⟧, steps: []), Repeat(⟦-2⟧, []), Montage("Swing", None, ⟦0⟧)"#,
        &["0 or more", "from 0 to 360", "1 or more", "0 or more", "above 0"],
    );
}

#[test]
fn a_wrong_value_is_not_judged_a_second_time() {
    reports(r#"(attribute_sets: { "S": { "A": (min: 5, max: "9 +⟦⟧") } })"#, &["expected a value"]);
    reports(
        r#"(montages: { "M": (length: ⟦[]⟧, notifies: { "n": 5 }) })"#,
        &["expected a number, found a list"],
    );
    ability_reports(r#"cancel_when: ⟦3⟧"#, &["expected a condition in quotes"]);
    ability_reports("class: Trap(fuse: ⟦soon⟧)", &["expected a number"]);
    effect_reports("on_apply: [⟦Explode⟧]", &["unknown step `Explode`"]);
    script_reports(r#"⟦Lett⟧("x", 1), Wait("var.x")"#, &["did you mean `Let`?"]);
}

#[test]
fn values_of_the_wrong_sort_say_what_is_wanted() {
    effect_reports(
        r#"duration: 1, stacking: (by: ⟦"Source"⟧)"#,
        &["write `Source` without quotes"],
    );
    effect_reports(r#"duration: ⟦"Infinite"⟧"#, &["write `Infinite` without quotes"]);
    effect_reports("survives_death: ⟦1⟧", &["expected `true` or `false`"]);
    effect_reports("ui: ⟦(size: 4px)⟧", &["not valid RON"]);
    script_reports("⟦Wait(1, 2)⟧, ⟦End(1)⟧", &["takes only `seconds`", "takes no values"]);
    reports(r#"(effects: ⟦[]⟧)"#, &["found a list"]);
    reports(r#"(effects: { "A": ⟦5⟧, "B": ⟦([], 3)⟧ })"#, &["found `5`", "names its fields"]);
}

#[test]
fn class_configs_have_exact_places() {
    ability_reports(
        r#"class: Trap(
            fuse: 1, charges: ⟦300⟧, ⟦than⟧: [Wait("self.⟦Sped⟧")],
            blast: (effect: ⟦"Hurt"⟧, falloff: ⟦2⟧, radius: ⟦1e60⟧),
        )"#,
        &["from 0 to 255", "did you mean `then`?", "`Speed`", "`amount`", "0 to 1", "out of range"],
    );
    ability_reports("class: Trap(fuse: ⟦0⟧)", &["a fuse takes time"]);
    ability_reports("class: ⟦Trap()⟧", &["the field `fuse` is missing"]);
    ability_reports("class: ⟦Trapp⟧(fuse: 1)", &["unknown class `Trapp`; did you mean `Trap`?"]);
    ability_reports("class: ⟦[Commit]⟧", &["expected a class, found a list"]);
    ability_reports("class: ⟦Script(steps: [])⟧", &["takes only a list of steps"]);
}

#[test]
fn a_constant_formula_stands_for_any_number() {
    let library = load(
        r#"(
            formulas: { "many": "if(true, 2 * few, 0)", "few": 3 },
            abilities: { "A": (class: Trap(fuse: "few / 2", charges: "many + 1")) },
        )"#,
    );
    let trap: &Trap = library.class(library.id("A").unwrap()).unwrap();
    assert_eq!((trap.fuse.as_secs(), trap.charges), (1.5, 7));
    ability_reports(r#"class: Trap(fuse: ⟦"level"⟧)"#, &["fixed at load"]);
}

#[test]
fn curves_need_distinct_points() {
    reports(
        r#"(curves: { "A": ⟦[]⟧, "B": ⟦[(1, 2), (1, 3)]⟧, "C": [⟦(1, 2, 3)⟧] })"#,
        &["at least one point", "two points at 1", "expected 2 values, found 3"],
    );
}

#[test]
fn notifies_lie_within_their_montage() {
    reports(r#"(montages: { "M": (length: 1, notifies: { "n": ⟦2⟧ }) })"#, &["after the montage"]);
}

#[test]
fn attributes_have_consistent_rules() {
    let set = |attributes: &str, says: &[&str]| {
        reports(&format!(r#"(attribute_sets: {{ "S": {{ {attributes} }} }})"#), says);
    };
    set(r#""A": (min: ⟦2⟧, max: 1)"#, &["greater than `max`"]);
    set(r#""A": (base: 1, derived: ⟦"2"⟧)"#, &["cannot have a `base`"]);
    set(r#""A": (max: "self.⟦B⟧"), "B": (derived: "self.A")"#, &["cycle: A → B → A"]);
    set(r#""A": "self.⟦A⟧""#, &["cycle: A → A"]);
    set(r#""A": (max: "⟦target⟧.Mana + level")"#, &["only read the actor's own"]);
    set(r#""A": (derived: "⟦snapshot⟧(self.Mana)")"#, &["only read the actor's own"]);
}

#[test]
fn starting_values_must_fit_the_archetype() {
    let starts = |values: &str, says: &[&str]| {
        let sets = r#"attribute_sets: { "S": { "A": "self.B", "B": 1, "C": (derived: "1") } }"#;
        let archetype = format!(r#"(attribute_sets: ["S"], attributes: {values})"#);
        reports(&format!(r#"({sets}, archetypes: {{ "X": {archetype} }})"#), says);
    };
    starts(r#"{ ⟦"Mana"⟧: 1, ⟦"C"⟧: 2 }"#, &["has no attribute `Mana`", "derived or meta"]);
    starts(r#"⟦{ "B": "self.A" }⟧"#, &["in a cycle: A → B → A"]);
    starts(r#"{ "A": 5, "B": "self.A" }"#, &[]);
    reports(
        r#"(archetypes: { "X": (attribute_sets: [⟦"Bdy"⟧], attributes: { "Mana": 1 }) })"#,
        &["did you mean `Body`?"],
    );
}
