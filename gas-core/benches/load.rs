//! How long checking takes, for a made-up game of 10,000 and of 100,000 definitions.

use std::fmt::Write;

use criterion::{BenchmarkId, Criterion, SamplingMode, criterion_group, criterion_main};
use gas_core::{Loader, Source};

/// Each `#` becomes the hero's number. Tags aside, a hero is ten definitions.
const HERO: [(&str, &str); 6] = [
    ("curves", r#""Damage#": [(1, 20), (5, 60), (10, 140)],"#),
    ("montages", r#""Cast#": (length: 0.8, notifies: { "Release#": 0.5 }),"#),
    ("formulas", r#""scaled#(x)": "x * (1 + self.Power / 100)","#),
    (
        "effects",
        r#""Hit#": (modifiers: [Add("Health", "-param.amount")]),
        "Burn#": (
            tags: ["Effect.Hero#"],
            duration: 4,
            period: 1,
            modifiers: [Add("Health", "-2 - 0.1 * snapshot(source.Power)")],
            stacking: (by: Target, limit: 3),
            grants_tags: ["State.Burning"],
        ),
        "LongBurn#": (extends: "Burn#", duration: 8),
        "Haste#": (duration: 5, modifiers: [Percent("Speed", 30)], remove_when: "self.Mana < 1"),"#,
    ),
    (
        "abilities",
        r#""Bolt#": (
            tags: ["Ability.Hero#"],
            input: "Input.Primary",
            blocked_by: ["State.Stunned"],
            cost: { "Mana": 25 },
            cooldown: 2,
            class: Script([
                Montage(name: "Cast#", until: "Release#"),
                Commit,
                Apply(effect: "Hit#", to: Target, with: { "amount": "scaled#(curve(Damage#, level))" }),
                If(when: "target.Health > 0", then: [Apply(effect: "LongBurn#", to: Target)]),
            ]),
        ),
        "Sprint#": (cooldown: "10 - level", class: Script([WaitNotify("Release#"), Apply("Haste#")])),"#,
    ),
    (
        "archetypes",
        r#""Hero#": (attribute_sets: ["Stats"], attributes: { "Power": # }, abilities: ["Bolt#", "Sprint#"]),"#,
    ),
];

const SHARED: &str = r#"(
    tags: ["State.Burning", "State.Stunned", "Input.Primary"],
    attribute_sets: { "Stats": { "Health": 100, "Mana": 50, "Power": 10, "Speed": 6 } },
)"#;

fn game(definitions: usize) -> Vec<String> {
    let hero = |number: usize| {
        let mut text = String::from(r#"(tags: ["Effect.Hero#", "Ability.Hero#"],"#);
        text += r#" tag_relationships: { "Ability.Hero#": (blocked_by: ["Effect.Hero#"]) },"#;
        for (section, entries) in HERO {
            let _ = write!(text, "\n    {section}: {{\n        {entries}\n    }},");
        }
        text.replace('#', &number.to_string()) + "\n)"
    };
    (0..definitions / 10).map(hero).chain([SHARED.to_owned()]).collect()
}

fn check(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("check");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for definitions in [10_000, 100_000] {
        for (name, typo) in [("clean", "self.Mana"), ("misspelt", "self.Manna")] {
            let sources = game(definitions).into_iter().enumerate().map(|(number, text)| {
                Source::new(format!("{number}.ron"), text.replace("self.Mana", typo))
            });
            let loader = sources.fold(Loader::new(), Loader::source);
            group.bench_function(BenchmarkId::new(name, definitions), |bencher| {
                bencher.iter_custom(|times| {
                    // CPU time, which other work on the machine changes least.
                    let start = cpu_time::ThreadTime::now();
                    for _ in 0..times {
                        assert_eq!(loader.check(&[]).library.is_some(), name == "clean");
                    }
                    start.elapsed()
                });
            });
        }
    }
}

criterion_group!(benches, check);
criterion_main!(benches);
