use gas_core::{Formula, Reader, Source, Spawn, World};

use crate::marked::{formula_reports, load, reports};

/// Asserts each formula's value for a `Hero`.
#[track_caller]
fn gives(cases: &[(&str, f64)]) {
    let library = load(
        r#"(
            tags: ["Odd tag-1"],
            formulas: { "mix(a, b)": "a * 10 + half(b)", "half(x)": "x / 2", "pace": "self.Speed" },
            archetypes: { "X": (extends: "Hero", tags: ["State.Burning", "Odd tag-1"]) },
        )"#,
    );
    let mut world = World::new(library.clone(), 1);
    let hero = world.spawn(Spawn::new(library.id("X").unwrap())).unwrap();
    for &(text, value) in cases {
        let node = Source::new("formula", format!("{text:?}")).parse().unwrap();
        let formula: Formula = Reader::new(&library).read(&node).unwrap();
        let view = world.view();
        assert_eq!(view.evaluate(&formula, &mut view.scope(hero)), Ok(value), "{text}");
    }
}

#[test]
fn operators_bind_as_in_arithmetic() {
    gives(&[
        ("1 + 2 * 3", 7.0),
        ("(1 + 2) * 3", 9.0),
        ("self.Speed - 2 - 1", 3.0),
        ("24 / self.Speed / 2", 2.0),
        ("-self.Speed + +1 - -2", -3.0),
        ("self.Speed % 4", 2.0),
        ("1_000 + .5 + 2e1 + 25e-2", 1020.75),
        ("1 + 1 == 2 and 3 > 2", 1.0),
        ("true or false and false", 1.0),
        ("not 1 > 2 and not self.Speed != 6", 1.0),
        ("0.1 + 0.2 <= 0.3", 1.0),
    ]);
}

#[test]
fn functions_give_their_values() {
    gives(&[
        ("min(self.Speed, 9, 7) + max(1, 2)", 8.0),
        ("clamp(self.Speed, 1, 5) + clamp(-3, 1, 5)", 6.0),
        ("abs(-self.Speed) + sqrt(16) + pow(2, 3)", 18.0),
        ("floor(2.7) * 100 + ceil(2.1) * 10 + round(2.5)", 233.0),
        ("if(self.Mana > 10, 1, 2) + if(false, 10, 20)", 21.0),
        ("if(self.Mana > 10, 1, 1 / self.Damage)", 1.0),
        ("base(self.Mana) + snapshot(source.Reach) + level", 54.0),
        ("random() >= 0 and random() < 1", 1.0),
        ("count(self, State) + stacks(self, Glow) + distance(self, source)", 1.0),
    ]);
}

#[test]
fn tags_are_tested_with_their_parents_in_any_case() {
    gives(&[
        ("self has state", 1.0),
        ("self has State.Stunned", 0.0),
        ("self has 'odd TAG-1'", 1.0),
    ]);
}

#[test]
fn curves_are_linear_and_flat_beyond_their_ends() {
    gives(&[
        ("curve(Ramp, -5)", 0.0),
        ("curve(Ramp, self.Speed)", 60.0),
        ("curve(Ramp, 10)", 100.0),
        ("curve(Ramp, 15)", 75.0),
        ("curve(Ramp, 99)", 50.0),
    ]);
}

#[test]
fn named_formulas_call_each_other_in_any_order() {
    gives(&[("mix(pace, 3)", 61.5), ("half(half(pace()))", 1.5)]);
}

#[test]
fn a_slip_is_shown_where_it_is() {
    formula_reports("1 + ⟦*⟧ 2", &["expected a value, found `*`"]);
    formula_reports("(1 + 2⟦⟧", &["expected `)`, found the end of the formula"]);
    formula_reports("2 ⟦level⟧", &["expected an operator, found `level`"]);
    formula_reports("⟦2x⟧", &["`2x` is not a number"]);
    formula_reports("1 < level ⟦<⟧ 3", &["join them with `and`"]);
    formula_reports("1 + ⟦level / 0⟧", &["this divides by zero"]);
    formula_reports("1 + ⟦sqrt(-1⟧)", &["not give a finite number"]);
    formula_reports("⟦clamp⟧(1, 2)", &["`clamp` takes 3 arguments, not 2"]);
    formula_reports("⟦random⟧(1, 6)", &["`random` takes 0 arguments, not 2"]);
    formula_reports("⟦count⟧(self, State, 1)", &["`count` takes only 2 arguments"]);
    formula_reports("event.⟦size⟧", &["an event has no `size`"]);
    formula_reports("⟦targt⟧ has ⟦State.Stuned⟧", &["`target`", "`State.Stunned`"]);
}

#[test]
fn habits_from_other_languages_are_named() {
    formula_reports("(level > 1 ⟦&⟧& true)", &["write `and` instead of `&&`"]);
    formula_reports("⟦!⟧true", &["write `not`"]);
    formula_reports("level ⟦=⟧ 1", &["write `==`"]);
    formula_reports("level⟦×⟧2", &["write `*`"]);
    formula_reports("1⟦,⟧5", &["write `.` instead of `,`"]);
    formula_reports("50%⟦⟧", &["write 50% as `0.5`"]);
    formula_reports("⟦Mana⟧ + ⟦random⟧", &["as in `self.Mana`", "it is a function"]);
}

#[test]
fn places_are_exact_after_escapes_line_breaks_and_wide_characters() {
    formula_reports(r"1\t+\u{20}\x32 * ⟦nope⟧", &["unknown name"]);
    formula_reports("1 +\n\t\t2 * ⟦nope⟧", &["unknown name"]);
    formula_reports("1 + \\\n     2 * ⟦nope⟧", &["unknown name"]);
    formula_reports("self.⟦生命⟧ + self.⟦Sped⟧", &["`生命`", "`Speed`"]);
    reports(r##"(formulas: { "f": r#"1 + ⟦nope⟧"# })"##, &["unknown name"]);
}

#[test]
fn named_formulas_are_checked() {
    let named =
        |entries: &str, says: &[&str]| reports(&format!("(formulas: {{ {entries} }})"), says);
    named(r#""f(armour)": "⟦armor⟧""#, &["did you mean `armour`?"]);
    named(r#""f(x)": "x", "g": "⟦f⟧(1, 2)""#, &["`f` takes 1 argument, not 2"]);
    named(r#"⟦"f(x"⟧: 1, ⟦"g(a, a)"⟧: 1"#, &["name and arguments", "named twice"]);
    named(r#"⟦"min(x)"⟧: 1, ⟦"level"⟧: 1"#, &["already a function", "already has a meaning"]);
    named(r#""f": "⟦snapshot⟧(1)""#, &["wrap the call instead"]);
}

#[test]
fn a_cycle_of_formulas_is_refused_even_inside_a_snapshot() {
    reports(
        r#"(
            formulas: { "a": ⟦"b + 1"⟧, "b": "a + 1" },
            effects: { "E": (modifiers: [Add("Mana", "snapshot(a)")]) },
        )"#,
        &["cycle: a → b → a"],
    );
}
