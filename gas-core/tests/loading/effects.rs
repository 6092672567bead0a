use crate::marked::{effect_reports, reports};

#[test]
fn an_instant_effect_cannot_have_what_lasts() {
    effect_reports(
        r#"period: ⟦1⟧, grants_tags: ⟦["State"]⟧, cues: [⟦"Sparks"⟧]"#,
        &["cannot have `period`; give it a `duration`", "cannot have `grants_tags`", "unknown tag"],
    );
}

#[test]
fn a_field_that_does_nothing_gets_a_warning() {
    effect_reports("duration: 1, on_tick: ⟦[End]⟧", &["Warning: `on_tick` does nothing without"]);
}

#[test]
fn a_period_longer_than_the_duration_gets_a_warning() {
    effect_reports("duration: 1, period: ⟦2⟧", &["Warning: the effect ends before its first tick"]);
    effect_reports("duration: 2, period: 2", &[]);
    effect_reports("duration: 1, period: 2, stacking: (limit: 1)", &[]);
}

#[test]
fn a_number_in_place_of_fields_is_told_which_there_are() {
    effect_reports("duration: 1, stacking: ⟦3⟧", &["the fields are `by`, `limit`"]);
}

#[test]
fn a_modifier_must_suit_its_attribute() {
    effect_reports(r#"modifiers: [Add(⟦"Reach"⟧, 1)]"#, &["only a lasting modifier"]);
    effect_reports(r#"duration: 1, modifiers: [Add(⟦"Damage"⟧, 1)]"#, &["cannot take a lasting"]);
}

#[test]
fn a_lasting_modifier_cannot_read_itself_back() {
    let adds = |formula: &str, says: &[&str]| {
        effect_reports(&format!(r#"duration: 1, modifiers: [Add("Speed", "{formula}")]"#), says);
    };
    adds("self.⟦Speed⟧", &["in a cycle"]);
    adds("self.⟦Reach⟧", &["in a cycle"]);
    adds("base(self.Speed) + snapshot(self.Reach) + self.Mana", &[]);
}

#[test]
fn what_is_followed_cannot_use_chance_or_time() {
    effect_reports(
        r#"duration: 1, modifiers: [Add("Mana", "⟦random⟧()")], remove_when: "⟦elapsed⟧ > 1""#,
        &["`random` is random", "`elapsed` changes as time passes"],
    );
    effect_reports(r#"duration: 1, modifiers: [Add("Mana", "snapshot(random())")]"#, &[]);
}

#[test]
fn the_intercepted_value_exists_only_in_an_interceptor() {
    effect_reports(r#"modifiers: [Add("Mana", "⟦value⟧")]"#, &["only inside `intercepts`"]);
}

#[test]
fn steps_after_the_end_cannot_wait() {
    effect_reports("duration: 1, on_expire: [⟦Wait(1)⟧]", &["steps in `on_expire` cannot wait"]);
    effect_reports("on_apply: [⟦Commit⟧]", &["`Commit` works only in an ability"]);
}

#[test]
fn a_kit_cannot_give_an_effect_that_needs_a_parameter() {
    reports(r#"(archetypes: { "X": (effects: [⟦"Hurt"⟧]) })"#, &["needs the parameter `amount`"]);
}
