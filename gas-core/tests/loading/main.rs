//! What the loader accepts, and what it says about everything else.

use gas_core::Loader;

#[test]
fn a_whole_game_loads() {
    let checked = Loader::new().text("game.ron", include_str!("game.ron")).check(&[]);
    assert_eq!(checked.diagnostics.to_string(), "");
}

mod play;

#[test]
fn a_whole_game_plays() {
    let library = Loader::new().text("game.ron", include_str!("game.ron")).load().unwrap();
    assert!(!play::play_everything(&library).events().is_empty());
}
