//! What the loader accepts, and what it says about everything else.

mod abilities;
mod effects;
mod extends;
mod files;
mod formulas;
mod limits;
mod marked;
mod names;
mod play;
mod syntax;
mod values;

use gas_core::Loader;

const GAME: &str = include_str!("game.ron");

#[test]
fn a_whole_game_loads_without_a_warning() {
    let checked = Loader::new().text("game.ron", GAME).check(&[]);
    assert_eq!(checked.diagnostics.to_string(), "");
}

#[test]
fn a_whole_game_plays() {
    let library = Loader::new().text("game.ron", GAME).load().unwrap();
    assert!(!play::play_everything(&library).events().is_empty());
}

/// Every value of the game in turn is swapped for values of other sorts.
#[test]
fn any_wrong_value_is_reported_or_plays() {
    let values = GAME.match_indices(": ").map(|(at, _)| at + 2).filter_map(|start| {
        let length = GAME[start..].find([',', ')', '}'])?;
        (!GAME[start..start + length].contains(['(', '[', '{'])).then_some(start..start + length)
    });
    let wrong = ["0", "-1", "1e300", "None", "[]", "()", "{}", "(1, 2)", "\"?\"", "\"self.Mana\""];
    let (mut refused, mut played) = (0, 0);
    for (index, place) in values.enumerate() {
        for value in wrong.iter().skip(index % 3).step_by(3) {
            let mut text = GAME.to_owned();
            text.replace_range(place.clone(), value);
            match Loader::new().text("game.ron", text).load() {
                Ok(library) => {
                    play::play_everything(&library);
                    played += 1;
                }
                Err(errors) => {
                    assert!(errors.iter().all(|it| it.location().is_some()), "{errors}");
                    refused += 1;
                }
            }
        }
    }
    assert!(refused > 100 && played > 50, "{refused} refused, {played} played");
}
