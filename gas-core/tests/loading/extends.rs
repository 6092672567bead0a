use gas_core::{Library, Spawn, World};

use crate::marked::{Trap, load, reports};

/// Asserts that the effect `B` comes out as if it had been written in full.
#[track_caller]
fn merges(parent: &str, heir: &str, whole: &str) {
    let [merged, written] = [format!(r#"extends: "A", {heir}"#), whole.to_owned()].map(|b| {
        load(&format!(r#"(effects: {{ "A": (duration: 1, {parent}), "B": (duration: 1, {b}) }})"#))
    });
    let effect = |library: &Library| format!("{:?}", library.effect(library.id("B").unwrap()));
    assert_eq!(effect(&merged), effect(&written));
}

#[test]
fn structs_merge_field_by_field() {
    let whole = "period: 2, stacking: (by: Source, limit: 5)";
    merges("period: 2, stacking: (by: Source, limit: 3)", "stacking: (limit: 5)", whole);
    merges("period: 2, stacking: Some((by: Source))", "stacking: Some((limit: 5))", whole);
}

#[test]
fn lists_and_maps_replace() {
    let own = r#"tags: ["Event"], vars: { "b": 2 }"#;
    merges(r#"tags: ["State"], vars: { "a": 1 }"#, own, own);
}

#[test]
fn none_clears_and_is_replaced() {
    merges("stacking: (limit: 3)", "stacking: None", "");
    merges("stacking: None", "stacking: (limit: 3)", "stacking: (limit: 3)");
}

#[test]
fn the_same_class_merges_and_another_replaces() {
    let library = load(
        r#"(abilities: {
            "Mine": (class: Trap(fuse: 2, charges: 3, blast: (effect: "Glow", radius: 1))),
            "Big": (extends: "Mine", class: Trap(blast: (falloff: 0.5))),
            "Bigger": (extends: "Big", input: None, class: (fuse: 9)),
            "Dud": (extends: "Mine", class: Script([])),
        })"#,
    );
    let id = |name| library.id(name).unwrap();
    let trap: &Trap = library.class(id("Bigger")).unwrap();
    let blast = trap.blast.as_ref().unwrap();
    assert_eq!((trap.fuse.as_secs(), trap.charges, blast.radius), (9.0, 3, Some(1.0)));
    assert_eq!(blast.falloff.as_ref().unwrap().as_constant(), Some(0.5));
    assert!(library.class::<Trap>(id("Dud")).is_none());

    let has_default_input = |name| library.ability(id(name)).unwrap().input().is_some();
    assert_eq!(["Big", "Bigger", "Dud"].map(has_default_input), [true, false, false]);
}

#[test]
fn an_attribute_inherits_a_base_that_stands_alone() {
    let library = load(
        r#"(
            attribute_sets: { "S": { "Energy": (extends: "Mana", min: 0) } },
            archetypes: { "X": (attribute_sets: ["S"]) },
        )"#,
    );
    let mut world = World::new(library.clone(), 1);
    let actor = world.spawn(Spawn::new(library.id("X").unwrap())).unwrap();
    assert_eq!(world.actor(actor).unwrap().attribute(library.id("Energy").unwrap()), Some(50.0));
}

#[test]
fn an_inherited_mistake_is_reported_once_where_it_was_written() {
    let heirs: String = (0..1500).map(|n| format!(r#""H{n}": (extends: "A"),"#)).collect();
    reports(
        &format!(
            r#"(effects: {{
                "A": (duration: "self.⟦Sped⟧ + ⟦me⟧.Mana", period: ⟦0⟧), "Z": (chance: ⟦2⟧),
                {heirs}
            }})"#
        ),
        &["`Speed`", "unknown actor `me`", "at least 0.001", "0 to 1"],
    );
}

#[test]
fn a_field_that_is_wrong_only_for_an_heir_shows_the_heir() {
    reports(
        "(effects: { \"A\": (duration: 3, period: ⟦1⟧),\n\"B\": (extends: \"A\", duration: Instant) })",
        &["test.ron:2:1 inherited by this"],
    );
}

#[test]
fn a_missing_parent_is_the_only_mistake() {
    reports(
        r#"(effects: { "A": (extends: ⟦"Glw"⟧, period: 1), "B": (extends: "A", on_tick: [End]) })"#,
        &["did you mean `Glow`?"],
    );
    reports(r#"(montages: { "A": (extends: ⟦"Swng"⟧) })"#, &["did you mean `Swing`?"]);
}

#[test]
fn a_cycle_is_refused() {
    reports(
        r#"(effects: { "A": (extends: ⟦"B"⟧), "B": (extends: "A"), "C": (extends: ⟦"C"⟧) })"#,
        &["cycle: A → B → A", "cycle: C → C"],
    );
}
