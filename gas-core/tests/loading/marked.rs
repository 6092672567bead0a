//! Content with the places of its mistakes marked `⟦like this⟧`.

use std::sync::Arc;

use gas_core::{
    AbilityClass, Activation, Check, Diagnostic, Diagnostics, Duration, EffectId, Fraction,
    Library, Loader, Registry, Source, Steps,
};
use serde::Deserialize;

const CAST: &str = r#"(
    tags: ["State.Stunned", "State.Burning", "Input.Dash", "Event.Hit"],
    attribute_sets: { "Body": {
        "Health": (base: 100, min: 0), "Mana": 50, "Speed": 6,
        "Reach": (derived: "self.Speed / 2"), "Damage": (meta: true),
    } },
    effects: { "Hurt": (modifiers: [Add("Health", "-param.amount")]), "Glow": (duration: 1) },
    curves: { "Ramp": [(10, 100), (0, 0), (20, 50)] },
    montages: { "Swing": (length: 1, notifies: { "Impact": 0.5 }) },
    archetypes: { "Hero": (attribute_sets: ["Body"]) },
)"#;

#[derive(Debug, Deserialize)]
pub struct Trap {
    pub fuse: Duration,
    #[serde(default)]
    pub charges: u8,
    pub blast: Option<Blast>,
    #[serde(default)]
    pub then: Steps,
}

#[derive(Debug, Deserialize)]
pub struct Blast {
    effect: EffectId,
    pub falloff: Option<Fraction>,
    pub radius: Option<f32>,
}

impl AbilityClass for Trap {
    const NAME: &'static str = "Trap";
    const DEFAULTS: &'static str = r#"(input: "Input.Dash")"#;
    type State = ();

    fn check(&self, check: &mut Check<'_>) {
        if let Some(blast) = &self.blast {
            check.applies(&["blast", "effect"], blast.effect, &[]);
        }
        if self.fuse < Duration::MILLISECOND {
            check.error(&["fuse"], "a fuse takes time");
        }
    }

    fn activate(&self, run: &mut Activation<'_>, _: &mut ()) {
        run.run_steps(self.then);
    }
}

/// A loader with the class `Trap` and a few built-in definitions.
pub fn loader() -> Loader {
    Loader::new().module(|registry: &mut Registry| {
        registry.class::<Trap>().content("built-in.ron", CAST);
    })
}

#[track_caller]
pub fn load(text: &str) -> Arc<Library> {
    loader().text("test.ron", text).load().unwrap()
}

/// The text without its marks, and each marked place as line, column and end column.
fn unmark(marked: &str) -> (String, Vec<[usize; 3]>) {
    let (mut text, mut places, mut open) = (String::new(), Vec::new(), Vec::new());
    let (mut line, mut column) = (1, 1);
    for character in marked.chars() {
        match character {
            '⟦' => {
                open.push(places.len());
                places.push([line, column, 0]);
            }
            '⟧' => places[open.pop().unwrap()][2] = column,
            _ => {
                text.push(character);
                (line, column) = if character == '\n' { (line + 1, 1) } else { (line, column + 1) };
            }
        }
    }
    (text, places)
}

fn summary(found: &Diagnostic) -> String {
    let mut summary = format!("{:?}: {}", found.severity(), found.message());
    summary.extend(found.help().map(|help| format!("; {help}")));
    summary.extend(found.related().map(|(at, label)| format!("; {at} {label}")));
    summary
}

/// Asserts that there is one diagnostic for each mark, just there, and saying this.
#[track_caller]
pub fn reports(marked: &str, says: &[&str]) {
    let (text, places) = unmark(marked);
    // The content names itself as its user, so that nothing counts as unused.
    let words = text.split(|c: char| !c.is_alphanumeric()).collect::<Vec<_>>();
    let user = Source::new("user", format!("{words:?}")).parse().unwrap();
    let checked = loader().text("test.ron", text).check(&[user]);
    compare(&checked.diagnostics, &places, says);
    assert_eq!(checked.library.is_some(), checked.diagnostics.errors().next().is_none());
}

#[track_caller]
fn compare(all: &Diagnostics, places: &[[usize; 3]], says: &[&str]) {
    let found = all.iter().filter_map(Diagnostic::location);
    let found: Vec<_> = found.map(|at| [at.line, at.column, at.end_column]).collect();
    assert_eq!(found, places, "{all:?}");
    assert_eq!(all.iter().len(), says.len(), "{all:?}");
    for (summary, says) in all.iter().map(summary).zip(says) {
        assert!(summary.contains(says), "{summary:?} should say {says:?}");
    }
}

#[track_caller]
pub fn effect_reports(fields: &str, says: &[&str]) {
    reports(&format!(r#"(effects: {{ "E": ({fields}) }})"#), says);
}

#[track_caller]
pub fn ability_reports(fields: &str, says: &[&str]) {
    reports(&format!(r#"(abilities: {{ "A": ({fields}) }})"#), says);
}

#[track_caller]
pub fn script_reports(steps: &str, says: &[&str]) {
    ability_reports(&format!("class: Script([{steps}])"), says);
}

#[track_caller]
pub fn formula_reports(formula: &str, says: &[&str]) {
    ability_reports(&format!(r#"values: {{ "v": "{formula}" }}"#), says);
}
