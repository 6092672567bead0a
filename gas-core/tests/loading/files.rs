use std::fs;

use gas_core::{Key, Loader, Source};

use crate::GAME;
use crate::marked::load;

fn fingerprint(bytes: impl AsRef<[u8]>) -> u64 {
    let source = Source::decode("game.ron", bytes.as_ref()).unwrap();
    Loader::new().source(source).load().unwrap().fingerprint()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn encodings_line_breaks_and_indentation_change_nothing() {
    let game = GAME.replace("x * 100 / ", "x * 100\n / ");
    let (clean, marked) = (fingerprint(&game), format!("\u{feff}{game}"));
    assert_eq!(fingerprint(&marked), clean);
    assert_eq!(fingerprint(utf16(&marked, u16::to_le_bytes)), clean);
    assert_eq!(fingerprint(utf16(&marked, u16::to_be_bytes)), clean);
    assert_eq!(fingerprint(game.replace('\n', "\r\n")), clean);
    assert_eq!(fingerprint(game.replace('\n', "\r")), clean);
    assert_eq!(fingerprint(game.replace("    ", "\t")), clean);
    assert_eq!(fingerprint(game.replace(": ", ":\u{a0}")), clean);
}

#[test]
fn the_spelling_of_numbers_and_the_case_of_tags_change_nothing() {
    let clean = fingerprint(GAME);
    for spelling in ["3.0", "3.00", "3.", "+3", "0.3e1"] {
        assert_eq!(fingerprint(GAME.replace(": 3,", &format!(": {spelling},"))), clean);
    }
    assert_eq!(fingerprint(GAME.replace("State.Frozen", "STATE.frozen")), clean);
}

#[test]
fn any_real_change_changes_the_fingerprint() {
    let clean = fingerprint(GAME);
    for (from, to) in [
        ("duration: 3", "duration: 3.5"),
        ("chill.png", "Chill.png"),
        ("mitigate(x, armour)", "mitigate(armour, x)"),
        ("Wisp", "Wisq"),
        ("self has State.Frozen", "self has State.Chilled"),
    ] {
        assert_ne!(fingerprint(GAME.replace(from, to)), clean, "{to}");
    }
}

#[test]
fn the_order_of_fields_changes_no_id() {
    let fields = [r#"vars: { "a": 1 }"#, r#"values: { "b": 2 }"#];
    let [one, other] = [[0, 1], [1, 0]].map(|order| {
        load(&format!(r#"(abilities: {{ "A": ({}) }})"#, order.map(|it| fields[it]).join(", ")))
    });
    assert_eq!(one.fingerprint(), other.fingerprint());
    assert_eq!(one.id::<Key>("a"), other.id::<Key>("a"));
}

#[test]
fn names_can_be_in_any_script() {
    let library = load(
        r#"(
            tags: ["状态.死亡", "Κατάσταση.Νεκρός"],
            attribute_sets: { "属性": { "生命": 5, "स्वास्थ्य": "self.生命" } },
            formulas: { "удвоить(х)": "х * 2" },
            effects: { "🔥": (apply_if: "self has ΚΑΤΆΣΤΑΣΗ.ΝΕΚΡΌΣ or удвоить(self.स्वास्थ्य) > 1") },
        )"#,
    );
    assert!(library.effect(library.id("🔥").unwrap()).is_some());
}

#[test]
fn a_mistake_has_the_same_place_however_the_file_was_saved() {
    let text = "(\n\ttags: [\"é\", 5],\n)";
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for bytes in [text.into(), windows.clone().into(), utf16(&windows, u16::to_le_bytes)] {
        let errors = Loader::new().source(Source::decode("a", &bytes).unwrap()).load().unwrap_err();
        assert!(errors.to_string().contains("--> a:2:14"), "{errors}");
    }
}

#[test]
fn other_encodings_are_refused_with_advice() {
    for (bytes, column) in
        [(b"(tags: [\"caf\xe9\"])".into(), 13), (utf16("()", u16::to_le_bytes), 2)]
    {
        let error = Source::decode("a.ron", &bytes).unwrap_err();
        assert_eq!(error.location().unwrap().column, column);
        assert!(error.help().unwrap().contains("save the file as UTF-8"));
    }
}

#[test]
fn a_games_folder_gives_each_content_file_once() {
    let game = tempfile::tempdir().unwrap();
    for (path, text) in [
        ("content/a.ron", r#"(effects: { "A": (extends: "B") })"#),
        ("content/deep/b.RON", r#"(effects: { "B": () })"#),
        ("content/._a.ron", "\0"),
        ("content/notes.txt", "?"),
        ("scenarios/try.ron", "(steps: [])"),
    ] {
        let path = game.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let library = Loader::new().path(&game).path(game.path().join("content/deep")).load().unwrap();
    assert_eq!(library.all::<gas_core::EffectId>().count(), 2);
}

#[test]
fn a_folder_that_is_missing_or_empty_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let says = |path| Loader::new().path(path).load().unwrap_err().to_string();
    assert!(says(folder.path().to_owned()).contains("there are no .ron files"));
    assert!(says(folder.path().join("nowhere")).contains("nowhere"));
}

#[test]
fn a_section_is_joined_from_all_files() {
    let with = |parts: &[&str]| {
        let tags = Loader::new().text("tags", r#"(tags: ["A", "B", "C"])"#);
        let files = parts.iter().map(|part| Source::new("part", format!("(hostile: {part})")));
        files.fold(tags, Loader::source).load().unwrap().fingerprint()
    };
    assert_eq!(with(&[r#"("A", "B")"#, r#"("A", "C")"#]), with(&[r#"[("A", "C"), ("A", "B")]"#]));
}
