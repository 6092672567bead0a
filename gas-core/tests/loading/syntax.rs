use crate::marked::{effect_reports, load, loader, reports};

#[test]
fn missing_commas_do_not_hide_other_mistakes() {
    reports(
        r#"(effects: {
            "A": (duration: 1⟦⟧ period: 1)⟦⟧
            "B": (tags: [⟦"State.Stuned"⟧]),
        })"#,
        &["a `,` is missing", "a `,` is missing", "did you mean `State.Stunned`?"],
    );
}

#[test]
fn a_bracket_that_stays_open_is_shown() {
    reports(r#"(effects: ⟦{⟧ "A": (),"#, &["this `{` is never closed"]);
    reports(r#"(tags: ["A", effects⟦:⟧ {})"#, &["test.ron:1:8 this is still open"]);
    reports("(effects: { \"A\": (duration: 1\n ⟦\"⟧B\": () })", &["1:18 this is still open"]);
    reports(r#"(tags: ["A"⟦)⟧"#, &["expected `,` or `]`, found `)`"]);
    reports("(tags: [])⟦)⟧", &["1:10 its value ends here"]);
}

#[test]
fn a_quote_or_comment_that_stays_open_is_shown() {
    reports(r#"(tags: [⟦"⟧A])"#, &["this quote is never closed"]);
    reports("(tags: [\"A,\n \"⟦B⟧\"])", &["1:9 this string may be missing its closing quote"]);
    reports("(tags: [] ⟦/*⟧ /* */ )", &["this comment is never closed"]);
}

#[test]
fn habits_from_other_languages_are_named() {
    effect_reports("duration ⟦=⟧ 4", &["write `:` instead of `=`"]);
    effect_reports("duration: 4⟦;⟧", &["write `,` instead of `;`"]);
    effect_reports("duration: 1,⟦5⟧", &["write decimals with a point"]);
    effect_reports("duration: level ⟦*⟧ 2", &["a formula goes in quotes"]);
    effect_reports("tags: [⟦“⟧State”]", &["write plain quotes"]);
    effect_reports("tags: [⟦'State'⟧]", &["text goes in double quotes"]);
    effect_reports("tags: [⟦State.Stunned⟧]", &[r#"names go in quotes: "State.Stunned""#]);
    effect_reports(r#"ui: ⟦"icons\fire.png"⟧"#, &[r"write `\\` for a backslash"]);
    reports("⟦#⟧ effects\n()", &["a comment starts with `//`"]);
    reports("tags⟦:⟧ []", &["put `(` and `)` around the whole file"]);
}

#[test]
fn a_file_must_hold_sections() {
    reports("// Nothing yet.\n⟦⟧", &["the file is empty"]);
    reports("⟦[]⟧", &["expected sections in brackets"]);
    reports("⟦todo⟧", &["expected sections in brackets"]);
    reports("(actors: {}, steps: ⟦[]⟧)", &["this is a scenario, not content"]);
}

#[test]
fn all_of_ron_is_read() {
    let plain = load(r#"(tags: ["É"], effects: { "A": (duration: 1000, period: 16) })"#);
    let ornate = load(
        r##"#![enable(implicit_some)]
        Content( /* a /* nested */ comment */
            tags: ["\u{c9}",],
            effects: { r#"A"#: (r#duration: 1_000., period: 0x10,), }, // the end
        )"##,
    );
    assert_eq!(plain.fingerprint(), ornate.fingerprint());
}

#[test]
fn a_broken_file_does_not_make_its_names_unknown_elsewhere() {
    let errors = loader()
        .text("a.ron", r#"(effects: { "Burn": ( })"#)
        .text("b.ron", r#"(effects: { "Long": (extends: "Burn", period: -1) })"#)
        .load()
        .unwrap_err();
    let messages: Vec<_> = errors.iter().map(|it| it.message()).collect();
    assert_eq!(messages, ["expected a value, found `}`", "a time cannot be negative"]);
}

#[test]
fn a_mistake_prints_like_a_compilers() {
    let text = "(effects: {\n    \"A\": (duration: \"2 * self.Sped\"),\n})";
    let errors = loader().text("fire.ron", text).load().unwrap_err();
    let expected = r#"error: unknown attribute `Sped`
 --> fire.ron:2:31
  |
2 |     "A": (duration: "2 * self.Sped"),
  |                               ^^^^
  |
  = help: did you mean `Speed`?
"#;
    assert_eq!(errors.to_string(), expected);
}

#[test]
fn values_with_and_without_names_do_not_mix() {
    effect_reports(r#"on_apply: [Apply("Burn", ⟦t⟧o: Target)]"#, &["name all of them or none"]);
}
