//! Saves that are damaged, foreign or too new.

use gas_core::{Duration, Save, SaveError, World};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Match, content};

#[test]
fn a_newer_format_is_named() {
    let text = Match::under_way().0.view().save().to_ron().replacen("format: 1", "format: 2", 1);
    assert!(matches!(Save::from_ron(&text), Err(SaveError::Newer(2))));
}

#[test]
fn bytes_that_are_cut_or_changed_are_refused() {
    let bytes = Match::under_way().0.view().save().to_bytes();
    for at in (0..bytes.len()).step_by(37) {
        let mut changed = bytes.clone();
        changed[at] ^= 1;
        assert!(matches!(Save::from_bytes(&changed), Err(SaveError::Damaged(_))));
        assert!(matches!(Save::from_bytes(&bytes[..at]), Err(SaveError::Damaged(_))));
    }
}

#[test]
fn a_handle_cannot_ask_for_a_huge_table() {
    let text = Match::under_way().0.view().save().to_ron().replace("\"#4\"", "\"#4000000000\"");
    assert!(matches!(
        World::load(content(&[]), &Save::from_ron(&text).unwrap()),
        Err(SaveError::Damaged(_))
    ));
}

#[test]
fn a_failed_write_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let taken = folder.path().join("match.ron");
    std::fs::create_dir(&taken).unwrap();
    assert!(matches!(Match::under_way().0.view().save().write(&taken), Err(SaveError::Io(_))));
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_save_of_a_whole_world_cannot_be_brought_in_as_an_actor() {
    let mut game = Match::under_way();
    let (save, digest) = (game.0.view().save(), game.0.view().digest());
    assert!(matches!(game.0.bring(&save), Err(SaveError::NotOneActor)));
    assert_eq!(game.0.view().digest(), digest);
}

#[test]
fn a_save_with_any_number_changed_is_refused_or_runs_soundly() {
    let (library, text) = (content(&[]), Match::under_way().0.view().save().to_ron());
    let numbers: Vec<_> = text.match_indices(|c: char| c.is_ascii_digit()).map(|it| it.0).collect();
    let config = ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    proptest!(config, |(at in prop::sample::select(numbers), new in prop::sample::select(&["0", "7", "4294967295", "1e300"][..]))| {
        let edited = format!("{}{new}{}", &text[..at], &text[at + 1..]);
        if let Ok((mut world, _)) = Save::from_ron(&edited).and_then(|save| World::load(library.clone(), &save)) {
            world.advance(Duration::from_secs(60.0));
            prop_assert_eq!(world.view().audit(), Ok(()));
        }
    });
}

#[cfg(unix)]
#[test]
fn a_file_that_is_replaced_stays_as_private_as_it_was() {
    use std::os::unix::fs::PermissionsExt;
    let file = tempfile::NamedTempFile::new().unwrap();
    Match::under_way().0.view().save().write(file.path()).unwrap();
    assert_eq!(file.path().metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_save_with_any_name_in_place_of_another_is_refused_or_runs_soundly() {
    let (text, mut names) = (Match::under_way().0.view().save().to_ron(), Vec::new());
    // Variants and quoted names, by their place.
    let mut at = 0;
    for word in text.split_inclusive([' ', '(', ')', '[', ']', '{', '}', ',', ':', '\n']) {
        let length = word.len() - 1;
        names.extend(
            word.starts_with(|c: char| c == '"' || c.is_uppercase()).then_some(at..at + length),
        );
        at += word.len();
    }
    let libraries = [content(&[]), content(&[("base: 10)", "base: 11)")])];
    let config = ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let name = || prop::sample::select(names.clone());
    proptest!(config, |(old in name(), new in name(), library in 0..2usize)| {
        let edited = format!("{}{}{}", &text[..old.start], &text[new], &text[old.end..]);
        if let Ok((mut world, _)) = Save::from_ron(&edited).and_then(|save| World::load(libraries[library].clone(), &save)) {
            world.advance(Duration::from_secs(60.0));
            prop_assert_eq!(world.view().audit(), Ok(()));
        }
    });
}

#[test]
fn a_modifier_that_its_effect_does_not_list_is_refused() {
    let text = Match::under_way().0.view().save().to_ron();
    let edited =
        Save::from_ron(&text.replace(r#"effect: "Might""#, r#"effect: "Respawn""#)).unwrap();
    let refusal = World::load(content(&[]), &edited).unwrap_err().to_string();
    assert!(refusal.contains("a modifier is not one of its effect's"), "{refusal}");
}
