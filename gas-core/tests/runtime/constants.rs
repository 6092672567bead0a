//! What is worked out on load does what the same does as a formula, and a script does the same
//! with a stored task as without one.

use gas_core::{Activate, ActorId, Duration, EffectSpec, Loader, Spawn, World};

const ATTRIBUTES: [&str; 4] = [
    "100",
    "(base: 100, min: 92, max: 101)",
    r#"(base: 100, min: "self.Floor", max: "self.Cap")"#,
    // A sum with the largest number is finite, but its distance from this base is not.
    "-2.9937604643020797e292",
];

const EFFECT_FIELDS: [&str; 20] = [
    "",
    r#"cues: ["GameplayCue.Hit"],"#,
    r#"removes: ["State.Warded"],"#,
    r#"apply_if: "self.Health > 95","#,
    r#"remove_when: "self.Health < 95","#,
    "chance: 0.5,",
    r#"on_apply: [Apply("Ward")],"#,
    r#"on_apply: [Apply("Armour")],"#,
    "duration: 3, period: 1,",
    r#"duration: 3, period: 1, cues: ["GameplayCue.Hit"],"#,
    r#"duration: 3, period: 1, cues: ["GameplayCue.Hit"], on_tick: [Apply("Armour")],"#,
    "duration: 3, period: 1, execute_on_apply: true,",
    "duration: 3, period: 1, stacking: (limit: 3),",
    "duration: 3, period: 1, stacking: (limit: 3, scale: false),",
    r#"duration: 3, period: 1, active_while: "self.Health > 90","#,
    "duration: 2.5,",
    "duration: Infinite,",
    "duration: 2.5, stacking: (limit: 2),",
    r#"duration: 2.5, grants_tags: ["State.Hit"], cues: ["GameplayCue.Hit"], removes: ["State.Warded"],"#,
    r#"duration: 2.5, on_expire: [Apply("Armour")],"#,
];

/// What comes of doing something four times, a second apart.
fn story(
    health: &str,
    hit: &str,
    cast: &str,
    act: fn(&mut World, ActorId) -> String,
) -> Vec<String> {
    let content = format!(
        r#"(
        tags: ["GameplayCue.Hit", "State.Hit", "State.Warded", "Ability.Cast", "Event.Ping"],
        attribute_sets: {{ "Body": {{ "Health": {health}, "Floor": 92, "Cap": 101 }} }},
        effects: {{
            "Hit": ({hit}),
            "Ward": (duration: 60, grants_tags: ["State.Warded"]),
            "Armour": (duration: 1, intercepts: [
                Incoming(of: Attribute("Health"), set: "value / 2"),
                Incoming(of: Duration, set: "value / 2"),
                Outgoing(of: Cost, set: "value * 2"),
            ]),
        }},
        abilities: {{
            "Cast": (tags: ["Ability.Cast"], {cast}),
            "Answer": (triggers: [Event("Event.Ping")], class: Script([Apply("Armour"), Wait(0.2), Cancel("Cast")])),
        }},
        archetypes: {{ "Dummy": (attribute_sets: ["Body"], effects: ["Ward"], abilities: ["Cast", "Answer"]) }},
    )"#
    );
    let library = Loader::new().text("twins.ron", content).load().unwrap();
    let mut world = World::new(library.clone(), 1);
    let dummy = world.spawn(Spawn::new(library.id("Dummy").unwrap())).unwrap();
    let mut story = Vec::new();
    for _ in 0..4 {
        story.push(act(&mut world, dummy));
        world.advance(Duration::SECOND);
        world.view().audit().unwrap();
        world.drain_events(|view, event| {
            story.push(format!("{} {}", event.at.as_secs(), view.narrate(&event)))
        });
    }
    story
}

fn applied(health: &str, fields: &str, magnitude: &str) -> Vec<String> {
    let hit = format!(r#"{fields} modifiers: [Add("Health", {magnitude})]"#);
    story(health, &hit, "", |world, dummy| {
        let hit = EffectSpec::new(world.library().id("Hit").unwrap()).from(dummy);
        format!("{:?}", world.apply_effect(dummy, &hit))
    })
}

fn cast(health: &str, fields: &str) -> Vec<String> {
    story(health, r#"modifiers: [Add("Health", "-random()")]"#, fields, |world, dummy| {
        let cast = Activate::new(world.library().id("Cast").unwrap()).at(dummy);
        format!("{:?}", world.activate(dummy, cast))
    })
}

#[test]
fn a_constant_magnitude_acts_as_its_formula_does() {
    for (health, fields) in
        ATTRIBUTES.into_iter().flat_map(|it| EFFECT_FIELDS.map(|fields| (it, fields)))
    {
        for amount in [-3.0, 0.7, f64::MAX] {
            assert_eq!(
                applied(health, fields, &format!("{amount:?}")),
                applied(health, fields, &format!(r#""level * {amount:?}""#)),
                "{health} {fields} {amount}"
            );
        }
    }
}

#[test]
fn a_bound_that_names_an_attribute_acts_as_a_formula_does() {
    let formulas = r#"(base: 100, min: "self.Floor * 1", max: "self.Cap * 1")"#;
    for fields in EFFECT_FIELDS {
        for amount in ["-3", "0.7"] {
            assert_eq!(
                applied(ATTRIBUTES[2], fields, amount),
                applied(formulas, fields, amount),
                "{fields}"
            );
        }
    }
}

#[test]
fn a_constant_price_is_paid_as_its_formula_is() {
    let prices = [
        r#"cost: { "Health": ONE }"#,
        r#"cost: { "Health": 40, "Cap": ONE }, cooldown: 0.5"#,
        r#"cost: { "Health": 0, "Floor": ONE }, cooldown: 2.5, charges: 2"#,
        r#"cost: { "Health": ONE }, cooldown: 1.5, cooldown_tag: "State.Hit""#,
        r#"cost: { "Health": ONE }, class: Script([Wait(0.5), Apply("Armour")])"#,
    ];
    for (health, price) in ATTRIBUTES.into_iter().flat_map(|it| prices.map(|price| (it, price))) {
        let [constant, formula] =
            ["1", r#""level""#].map(|one| cast(health, &price.replace("ONE", one)));
        assert_eq!(constant, formula, "{health} {price}");
    }
}

#[test]
fn a_script_does_the_same_before_it_has_a_task() {
    let roll = r#"Cue(tag: "GameplayCue.Hit", magnitude: "100 * random()")"#;
    let openings = [
        r#"Apply(effect: "Hit", to: Target, level: "random()")"#,
        r#"Send("Event.Ping")"#,
        r#"Send("Event.Ping"), Wait(0.1)"#,
        r#"Send("Event.Ping"), Wait(0.3)"#,
        r#"Cancel(tags: ["Ability.Cast"])"#,
        r#"Cue(tag: "GameplayCue.Hit", magnitude: "1 / (level - 1)")"#,
        "Commit",
        "Despawn",
    ];
    for opening in openings {
        // An `If` needs a task.
        let [without, with] = ["", r#"If(when: "level > 1"),"#].map(|first| {
            cast("100", &format!("class: Script([{first} {roll}, {opening}, {roll}])"))
        });
        assert!(without.iter().any(|it| it.contains("cue")), "{opening}");
        assert_eq!(without, with, "{opening}");
    }
}
