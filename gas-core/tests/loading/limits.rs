use gas_core::{Loader, Source, limits};

use crate::marked::{load, loader};
use crate::play::play_everything;

#[track_caller]
fn refuses(text: String, limit: impl ToString) {
    let errors = loader().text("big.ron", text).load().unwrap_err();
    let says = format!("limit of {}", limit.to_string());
    assert_eq!(errors.iter().len(), 1, "{errors}");
    assert!(errors.iter().all(|it| it.message().contains(&says)), "{errors}");
}

fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    [open.repeat(depth), inner.to_owned(), close.repeat(depth)].concat()
}

fn with_formula(formula: &str) -> String {
    format!(r#"(effects: {{ "E": (modifiers: [Add("Mana", "{formula}")]) }})"#)
}

#[test]
fn a_file_has_a_largest_size() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(limits::FILE_BYTES + 1).unwrap();
    assert!(Source::read(file.path()).unwrap_err().message().contains("limit of 64 MiB"));
}

#[test]
fn nesting_has_a_limit() {
    refuses("(tags: ".to_owned() + &"[".repeat(1_000_000), limits::NESTING);
}

#[test]
fn the_deepest_steps_with_the_deepest_formula_load_and_run() {
    let formula = nested("abs(", "self.Mana", ")", limits::FORMULA_DEPTH as usize - 1);
    let steps = nested("If(true, ", &format!("Wait({formula:?})"), ")", limits::NESTING - 5);
    let library = load(&format!(r#"(abilities: {{ "A": (class: Script({steps})) }})"#));
    assert!(!play_everything(&library).events().is_empty());
}

#[test]
fn fields_have_a_limit() {
    let fields: String = (0..=limits::FIELDS).map(|n| format!("f{n}: 0,")).collect();
    refuses(format!(r#"(effects: {{ "E": (ui: ({fields})) }})"#), limits::FIELDS);
}

#[test]
fn definitions_have_a_limit() {
    refuses(format!("(tags: [{}])", "\"A\",".repeat(limits::DEFINITIONS)), limits::DEFINITIONS);
}

#[test]
fn a_chain_of_extends_has_a_limit() {
    let chain = |length| {
        let heirs = (1..length).map(|n| format!(r#""{n}": (extends: "{}"),"#, n - 1));
        format!(r#"(effects: {{ "0": (), {} }})"#, heirs.collect::<String>())
    };
    load(&chain(limits::EXTENDS_DEPTH));
    refuses(chain(limits::EXTENDS_DEPTH + 1), limits::EXTENDS_DEPTH);
    refuses(chain(5_000), limits::EXTENDS_DEPTH);
}

#[test]
fn a_formula_has_a_greatest_depth() {
    for formula in ["(".repeat(100_000), "-".repeat(100_000), "level + ".repeat(100_000) + "1"] {
        refuses(with_formula(&formula), limits::FORMULA_DEPTH);
    }
}

#[test]
fn named_formulas_count_at_each_use() {
    let doubling: String = (1..20).map(|n| format!(r#""f{n}": "f{0} + f{0}","#, n - 1)).collect();
    refuses(format!(r#"(formulas: {{ "f0": "level", {doubling} }})"#), limits::FORMULA_SIZE);
}

#[test]
fn a_list_of_errors_says_when_it_stops() {
    for fields in [r#"tags: ["Nope"]"#, "period: 1"] {
        let effects: String = (0..3_000).map(|n| format!("\"{n}\": ({fields}),\n")).collect();
        let errors =
            Loader::new().text("a", format!("(effects: {{ {effects} }})")).load().unwrap_err();
        assert_eq!(errors.iter().len(), limits::DIAGNOSTICS + 1);
        assert_eq!(errors.iter().last().unwrap().message(), "stopped after 1000 errors");
    }
}

#[test]
fn a_very_long_line_is_not_printed() {
    let text = format!("(tags: [{} 5])", "\"A\",".repeat(10_000));
    let errors = Loader::new().text("a.ron", text).load().unwrap_err().to_string();
    assert!(errors.contains("a.ron:1:40010") && errors.len() < 200, "{errors}");
}
