//! A magnitude that is worked out on load does what the same one does as a formula.

use gas_core::{Duration, EffectSpec, Loader, Spawn, World};

const FIELDS: [&str; 14] = [
    "",
    r#"cues: ["GameplayCue.Hit"],"#,
    r#"removes: ["State.Warded"],"#,
    r#"apply_if: "self.Health > 95","#,
    r#"remove_when: "self.Health < 95","#,
    "chance: 0.5,",
    r#"on_apply: [Apply("Ward")],"#,
    r#"on_apply: [Apply("Armour")],"#,
    "duration: 3, period: 1,",
    r#"duration: 3, period: 1, cues: ["GameplayCue.Hit"], on_tick: [Apply("Armour")],"#,
    "duration: 3, period: 1, execute_on_apply: true,",
    "duration: 3, period: 1, stacking: (limit: 3),",
    "duration: 3, period: 1, stacking: (limit: 3, scale: false),",
    r#"duration: 3, period: 1, active_while: "self.Health > 90","#,
];

/// What comes of applying the effect four times, a second apart.
fn story(base: f64, fields: &str, magnitude: &str) -> Vec<String> {
    let content = format!(
        r#"(
        tags: ["GameplayCue.Hit", "State.Warded"],
        attribute_sets: {{ "Body": {{ "Health": {base:?} }} }},
        effects: {{
            "Hit": ({fields} modifiers: [Add("Health", {magnitude})]),
            "Ward": (duration: 60, grants_tags: ["State.Warded"]),
            "Armour": (duration: 1, intercepts: [Incoming(of: Attribute("Health"), set: "value / 2")]),
        }},
        archetypes: {{ "Dummy": (attribute_sets: ["Body"], effects: ["Ward"]) }},
    )"#
    );
    let library = Loader::new().text("twins.ron", content).load().unwrap();
    let mut world = World::new(library.clone(), 1);
    let dummy = world.spawn(Spawn::new(library.id("Dummy").unwrap())).unwrap();
    let (hit, mut story) = (EffectSpec::new(library.id("Hit").unwrap()).from(dummy), Vec::new());
    for _ in 0..4 {
        story.push(format!("{:?}", world.apply_effect(dummy, &hit)));
        world.advance(Duration::SECOND);
        world.drain_events(|_, event| story.push(format!("{event:?}")));
    }
    story
}

#[test]
fn a_constant_magnitude_acts_as_its_formula_does() {
    // The second sum is finite, but its distance from the base is not.
    for (base, amount) in [(100.0, -3.0), (-2.9937604643020797e292, f64::MAX)] {
        for fields in FIELDS {
            assert_eq!(
                story(base, fields, &format!("{amount:?}")),
                story(base, fields, &format!(r#""level * {amount:?}""#)),
                "{fields}"
            );
        }
    }
}
