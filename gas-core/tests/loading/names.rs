use gas_core::{AttributeId, EffectId, Source, Tag};

use crate::marked::{ability_reports, effect_reports, load, loader, reports, script_reports};

#[test]
fn every_mistake_is_found_in_one_pass() {
    reports(
        r#"(
            effects: { "Burn": (
                ⟦duraton⟧: ⟦-4⟧,
                period: 1,
                modifiers: [Add(⟦"Helth"⟧, "⟦levl⟧ + ⟦flor⟧(source.Mana) + self.⟦Manna⟧"), ⟦Multiplie⟧("Speed", 2)],
                stacking: (by: ⟦Sorce⟧, limit: ⟦true⟧),
                grants_tags: [⟦"Burning"⟧],
            ) },
            abilities: { "Bolt": (
                cooldown: ⟦NaN⟧,
                cost: { ⟦"Manna"⟧: 5 },
                class: Script([⟦Apply("Hurt")⟧, Apply(⟦"Brun"⟧)]),
            ) },
        )"#,
        &[
            "unknown field `duraton`; did you mean `duration`?",
            "a time cannot be negative",
            "unknown attribute `Helth`; did you mean `Health`?",
            "unknown name `levl`; did you mean `level`?",
            "unknown function `flor`; did you mean `floor`?",
            "unknown attribute `Manna`; did you mean `Mana`?",
            "did you mean `Multiply`?",
            "did you mean `Source`?",
            "expected a number, found `true`",
            "did you mean `State.Burning`?",
            "`NaN` is not a finite number",
            "did you mean `Mana`?",
            "`Hurt` needs the parameter `amount`",
            "unknown effect `Brun`; did you mean `Burn`?",
        ],
    );
}

#[test]
fn hundreds_of_mistakes_in_one_definition_are_all_found() {
    let fields = format!("modifiers: [{}]", r#"Add("Mana", "2 *⟦⟧"), "#.repeat(200));
    effect_reports(&fields, &["found the end of the formula"; 200]);
}

#[test]
fn a_name_that_is_far_from_any_gets_other_advice() {
    ability_reports(r#"input: ⟦"Input.Jump"⟧"#, &["declare it under `tags`"]);
    script_reports(r#"Activate(⟦"Glow"⟧)"#, &["there is only the effect `Glow`"]);
    effect_reports("⟦class⟧: 1", &["the fields are `tags`, `duration`"]);
    effect_reports("after_inhibition: ⟦Stop⟧", &["expected one of `KeepPeriod`, `ResetPeriod`"]);
}

#[test]
fn a_misspelt_field_is_not_also_missing() {
    script_reports(r#"Apply(⟦efect⟧: "Glow")"#, &["did you mean `effect`?"]);
    script_reports("⟦Apply(to: Target)⟧", &["the field `effect` is missing"]);
    effect_reports("duration: 3, ⟦perod⟧: 1, on_tick: [End]", &["did you mean `period`?"]);
}

#[test]
fn a_misspelt_section_does_not_make_its_names_unknown() {
    reports(
        r#"(⟦efects⟧: { "Burn": () }, archetypes: { "A": (effects: ["Burn"]) })"#,
        &["did you mean `effects`?"],
    );
}

#[test]
fn duplicates_show_both_places() {
    reports(r#"(effects: { "A": (), ⟦"A"⟧: () })"#, &["twice; test.ron:1:13 first defined"]);
    reports("(tags: [], ⟦tags⟧: [])", &["test.ron:1:2 first defined here"]);
    reports(r#"(attribute_sets: { "A": { "X": 1 }, "B": { ⟦"X"⟧: 2 } })"#, &["attribute `X`"]);
    reports(r#"(formulas: { "f(a)": "a", ⟦"f(a, b)"⟧: "b" })"#, &["formula `f` is defined"]);
    effect_reports("duration: 1, ⟦duration⟧: 2", &["test.ron:1:19 first given here"]);
    effect_reports(r#"extends: "Glow", ⟦extends⟧: "Hurt""#, &["`extends` is given twice"]);
    ability_reports(r#"cost: { "Mana": 1, ⟦"Mana"⟧: 2 }"#, &["`Mana` is given twice"]);
    ability_reports("class: Script([]), ⟦class⟧: Script([])", &["`class` is given twice"]);

    let twice = r#"(effects: { "A": () })"#;
    let errors = loader().text("a.ron", twice).text("b.ron", twice).load().unwrap_err().to_string();
    assert!(errors.contains("--> b.ron:1:13") && errors.contains("::: a.ron:1:13"), "{errors}");
}

#[test]
fn a_built_in_can_be_replaced_once() {
    let library = load(r#"(effects: { "Hurt": () })"#);
    assert!(library.effect(library.id("Hurt").unwrap()).unwrap().parameters().is_empty());
    reports(r#"(effects: { "Hurt": (), ⟦"Hurt"⟧: () })"#, &["test.ron:1:13 first defined"]);
}

#[test]
fn tags_are_validated() {
    reports(r#"(tags: [⟦"A..B"⟧, ⟦"A,B"⟧, ⟦5⟧])"#, &["every dot", "cannot contain ','", "quotes"]);
}

#[test]
fn redirects_rename_tags_and_definitions_in_chains() {
    let library = load(
        r#"(redirects: { "Dazed": "Stun", "Stun": "State.Stunned", "Shine": "Glow", "HP": "Health" })"#,
    );
    assert_eq!(library.id::<Tag>("dazed"), library.id("State.Stunned"));
    assert_eq!(library.id::<EffectId>("Shine"), library.id("Glow"));
    assert_eq!(library.id::<AttributeId>("HP"), library.id("Health"));
}

#[test]
fn redirects_must_lead_from_an_unused_name_to_a_used_one() {
    reports(r#"(redirects: { "A": ⟦"B"⟧, "B": ⟦"A"⟧ })"#, &["does not lead", "does not lead"]);
    reports(r#"(redirects: { ⟦"Hurt"⟧: "Glow" })"#, &["`Hurt` is still in use"]);
    reports(r#"(redirects: { "A": "Glow", ⟦"A"⟧: "Hurt" })"#, &["defined twice"]);
}

#[test]
fn what_nothing_uses_gets_a_warning() {
    let content = r#"(
        effects: {
            "Lonely": (on_apply: [Remove("Lonely")]), "Parent": (), "Child": (extends: "Parent"),
            "Odd name": (), "Glow": (),
        },
        abilities: { "Idle": (), "Granted": (cooldown: "curve(Used, 1)") },
        curves: { "Used": [(0, 1)], "Spare": [(0, 1)], "In.Scenario": [(0, 1)] },
        formulas: { "spare": 1 },
        archetypes: { "Root": (abilities: ["Granted"]) },
    )"#;
    let scenario = r#"[Apply("Child"), Expect("stacks(a, 'Odd name') == curve(In.Scenario, 1)")]"#;
    let scenario = Source::new("scenario.ron", scenario).parse().unwrap();
    let checked = loader().text("test.ron", content).check(&[scenario]);
    let warnings: Vec<_> = checked.diagnostics.warnings().map(|it| it.message()).collect();
    let unused = ["effect `Lonely`", "ability `Idle`", "curve `Spare`", "formula `spare`"];
    assert_eq!(warnings, unused.map(|it| format!("the {it} is unused")));
    assert!(checked.library.is_some());
}
