use crate::marked::{ability_reports, reports, script_reports};

#[test]
fn an_ability_that_can_never_start_is_refused() {
    let never = |fields, why| ability_reports(fields, &[why]);
    never(r#"requires: ⟦["State.Stunned"]⟧, blocked_by: ["State"]"#, "which also blocks it");
    never(r#"triggers: ⟦[TagGained("State.Stunned")]⟧, blocked_by: ["State"]"#, "triggers it also");
    never(r#"activate_if: ⟦"1 > 2"⟧"#, "its condition is always false");
    never("target_if: ⟦false⟧", "its condition is always false");
    never("cancel_when: ⟦true⟧", "it is always cancelled");
    never("charges: ⟦0⟧", "it has no charges");
    ability_reports(r#"requires: ["State"], blocked_by: ["State.Stunned"]"#, &[]);
}

#[test]
fn the_relationship_table_can_keep_an_ability_from_starting() {
    reports(
        r#"(
            tag_relationships: { "Input": (blocked_by: ["State"]) },
            abilities: { "A": (tags: ["Input.Dash"], requires: ⟦["State.Burning"]⟧) },
        )"#,
        &["can never start"],
    );
}

#[test]
fn a_loop_must_wait_or_end() {
    script_reports(r#"⟦Repeat(steps: [Apply("Glow")])⟧"#, &["this loop never waits"]);
    script_reports("⟦Repeat(steps: [Wait(0)])⟧", &["this loop never waits"]);
    script_reports(r#"⟦Repeat(while: "self.Mana > 0", steps: [Cue("Event")])⟧"#, &["never waits"]);
    script_reports(r#"Repeat(while: "self.Mana > 0", steps: [Apply("Glow")])"#, &[]);
    script_reports(r#"Repeat(steps: [If("true", [Wait(1)])]), Repeat(3, [Cue("Event")])"#, &[]);
}

#[test]
fn parameters_must_be_given() {
    script_reports(r#"⟦Apply("Hurt")⟧"#, &["`Hurt` needs the parameter `amount`"]);
    script_reports(r#"Apply(effect: "Hurt", with: ⟦{ "amont": 1 }⟧)"#, &["did you mean `amount`?"]);
    script_reports(r#"With(effects: [⟦"Hurt"⟧], steps: [])"#, &["needs the parameter"]);
    script_reports(r#"Apply(effect: "Glow", with: ⟦{ "x": 1 }⟧)"#, &["Warning: `Glow` has no"]);
}

#[test]
fn a_parameter_read_through_a_named_formula_must_be_given() {
    reports(
        r#"(
            formulas: { "double": "2 * param.x" },
            effects: { "E": (modifiers: [Add("Mana", "double")]) },
            abilities: { "A": (class: Script([⟦Apply("E")⟧])) },
        )"#,
        &["needs the parameter `x`"],
    );
}

#[test]
fn variables_must_be_declared() {
    ability_reports(
        r#"vars: { "ammo": 6 }, cost: { "ammo": 1 }, class: Script([Let("n", "var.⟦amo⟧"), Set(⟦"shots"⟧, "var.n")])"#,
        &["did you mean `ammo`?", "declare it under `vars`"],
    );
}

#[test]
fn another_abilitys_variable_must_be_declared_there() {
    reports(
        r#"(abilities: {
            "Gun": (vars: { "ammo": 6 }),
            "Reload": (vars: { "clip": 1 }, class: Script([Set("ammo", 6, "Gun"), Set(⟦"clip"⟧, 0, "Gun")])),
        })"#,
        &["unknown variable `clip`"],
    );
}

#[test]
fn only_a_plain_attribute_can_be_spent() {
    ability_reports(r#"cost: { ⟦"Reach"⟧: 1 }"#, &["cannot be spent"]);
}

#[test]
fn notifies_must_exist() {
    script_reports(
        r#"Montage(name: "Swing", until: ⟦"Impcat"⟧), WaitNotify(⟦"Inpact"⟧)"#,
        &["did you mean `Impact`?", "did you mean `Impact`?"],
    );
}

#[test]
fn a_step_that_names_nothing_gets_a_warning() {
    script_reports("⟦Remove⟧, ⟦Cancel()⟧, ⟦Activate⟧", &["Warning: this step names nothing"; 3]);
}

#[test]
fn a_script_may_leave_out_its_square_brackets() {
    ability_reports(r#"class: Script(Commit, ⟦Apply("Hurt")⟧)"#, &["needs the parameter"]);
    ability_reports("class: Script", &[]);
}

#[test]
fn charges_that_nothing_uses_up_get_a_warning() {
    ability_reports("charges: ⟦2⟧", &["Warning: `charges` does nothing without `cooldown`"]);
}

#[test]
fn a_request_that_a_client_answers_needs_a_range() {
    script_reports(r#"Request(name: "Aim", answered_by: ⟦Owner⟧)"#, &["needs a `range`"]);
}
