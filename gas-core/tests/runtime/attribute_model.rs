//! The attribute formula against a naive model that works everything out from a plain list.

use gas_core::{Applied, Command, EffectHandle, EffectSpec, Loader, Operation, Spawn, World};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const EFFECTS: usize = 5;

#[derive(Clone, Copy, Debug)]
struct Modifier {
    operation: Operation,
    magnitude: f64,
    channel: i16,
    priority: i16,
    group: Option<u8>,
}

#[derive(Clone, Debug)]
struct Effect {
    modifiers: Vec<Modifier>,
    /// With stacking, whether it scales.
    stacking: Option<bool>,
}

#[derive(Clone, Copy, Debug)]
enum Move {
    Apply(usize),
    /// Applies the effect's instant twin.
    Execute(usize),
    Remove(prop::sample::Index),
    SetBase(f64),
}

impl Modifier {
    fn ron(&self) -> String {
        let Self { operation, magnitude, channel, priority, group } = self;
        let group = group.map(|it| format!(r#"strongest_of: "G{it}""#)).unwrap_or_default();
        format!(
            r#"{operation:?}("X", {magnitude}, (channel: {channel}, priority: {priority}, {group}))"#
        )
    }

    fn stacked(self, stacks: u32) -> Self {
        let each = (0..stacks).map(|_| self.magnitude);
        let magnitude = match self.operation {
            Operation::Add | Operation::Percent | Operation::AddFinal => each.sum(),
            Operation::Multiply => each.product(),
            Operation::DivideAdditive => 1.0 + each.map(|it| it - 1.0).sum::<f64>(),
            Operation::Override => self.magnitude,
        };
        Self { magnitude, ..self }
    }

    fn size(&self) -> f64 {
        match self.operation {
            Operation::Multiply | Operation::DivideAdditive => (self.magnitude - 1.0).abs(),
            Operation::Percent => self.magnitude.abs() / 100.0,
            _ => self.magnitude.abs(),
        }
    }
}

/// `all` is oldest first. Of equally strong ones, the last by channel and age counts.
fn naive(mut value: f64, all: &[Modifier]) -> f64 {
    let rank = |at: usize| (all[at].size(), all[at].channel, at);
    let beaten = |at: usize| {
        all[at].group.is_some()
            && (0..all.len())
                .any(|other| all[other].group == all[at].group && rank(other) > rank(at))
    };
    let counted: Vec<_> = (0..all.len()).filter(|&at| !beaten(at)).map(|at| all[at]).collect();
    for channel in -1..=2 {
        let of = |operation| {
            counted.iter().filter(move |it| it.channel == channel && it.operation == operation)
        };
        let sum = |operation| of(operation).map(|it| it.magnitude).sum::<f64>();
        let divisor = 1.0 + of(Operation::DivideAdditive).map(|it| it.magnitude - 1.0).sum::<f64>();
        let product: f64 = of(Operation::Multiply).map(|it| it.magnitude).product();
        value = (value + sum(Operation::Add))
            * f64::max(0.0, 1.0 + sum(Operation::Percent) / 100.0)
            / divisor
            * product
            + sum(Operation::AddFinal);
        value =
            of(Operation::Override).max_by_key(|it| it.priority).map_or(value, |it| it.magnitude);
    }
    value
}

fn content(effects: &[Effect], (min, max): (f64, f64)) -> String {
    let each = effects.iter().enumerate().map(|(index, effect)| {
        let modifiers: Vec<_> = effect.modifiers.iter().map(Modifier::ron).collect();
        let modifiers = format!("modifiers: [{}]", modifiers.join(", "));
        let stacking = effect.stacking.map(|scale| format!("stacking: (scale: {scale})")).unwrap_or_default();
        format!(r#""Instant{index}": ({modifiers}), "Lasting{index}": (duration: Infinite, {modifiers}, {stacking}),"#)
    });
    format!(
        r#"(attribute_sets: {{ "Set": {{ "X": (min: {min}, max: {max}) }} }},
            archetypes: {{ "Holder": (attribute_sets: ["Set"]) }},
            effects: {{ {} }})"#,
        each.collect::<String>()
    )
}

fn modifier() -> impl Strategy<Value = Modifier> {
    let quarters = |range: std::ops::Range<i32>| range.prop_map(|it| f64::from(it) / 4.0);
    let change = prop_oneof![
        3 => (Just(Operation::Add), quarters(-200..200)),
        3 => (Just(Operation::Percent), quarters(-500..400)),
        2 => (Just(Operation::Multiply), quarters(-2..9)),
        2 => (Just(Operation::DivideAdditive), quarters(4..12)),
        2 => (Just(Operation::AddFinal), quarters(-200..200)),
        1 => (Just(Operation::Override), quarters(-200..200)),
    ];
    (change, -1..=2i16, -1..=1i16, prop::option::weighted(0.3, 0..2u8)).prop_map(
        |((operation, magnitude), channel, priority, group)| Modifier {
            operation,
            magnitude,
            channel,
            priority,
            group,
        },
    )
}

fn effect() -> impl Strategy<Value = Effect> {
    (prop::collection::vec(modifier(), 1..4), any::<Option<bool>>())
        .prop_map(|(modifiers, stacking)| Effect { modifiers, stacking })
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let one = prop_oneof![
        4 => (0..EFFECTS).prop_map(Move::Apply),
        1 => (0..EFFECTS).prop_map(Move::Execute),
        2 => any::<prop::sample::Index>().prop_map(Move::Remove),
        1 => (-300.0..300.0).prop_map(Move::SetBase),
    ];
    prop::collection::vec(one, 1..30)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn base_and_current_agree_with_the_model(
        effects in prop::collection::vec(effect(), EFFECTS),
        (min, max) in prop_oneof![Just((-40.0, 150.0)), Just((-1e12, 1e12))],
        moves in moves(),
    ) {
        let library = Loader::new().text("model.ron", content(&effects, (min, max))).load().unwrap();
        let mut world = World::new(library.clone(), 1);
        let who = world.spawn(Spawn::new(library.id("Holder").unwrap())).unwrap();
        let attribute = library.id("X").unwrap();
        let apply = |world: &mut World, name: String| world.apply_effect(who, &EffectSpec::new(library.id(&name).unwrap())).unwrap();
        let (mut base, mut running) = (0.0, Vec::<(usize, u32, EffectHandle)>::new());
        for step in moves {
            match step {
                Move::Apply(index) => {
                    let Applied::Lasting(handle) = apply(&mut world, format!("Lasting{index}")) else {
                        panic!("it lasts");
                    };
                    match running.iter_mut().find(|it| it.0 == index && effects[index].stacking.is_some()) {
                        Some(stack) => stack.1 += 1,
                        None => running.push((index, 1, handle)),
                    }
                }
                Move::Execute(index) => {
                    apply(&mut world, format!("Instant{index}"));
                    base = naive(base, &effects[index].modifiers).clamp(min, max);
                }
                Move::Remove(_) if running.is_empty() => {}
                Move::Remove(which) => world.remove_effect(running.remove(which.index(running.len())).2).unwrap(),
                Move::SetBase(to) => {
                    world.execute(&Command::SetBase { who, attribute, to }).unwrap();
                    base = to.clamp(min, max);
                }
            }
            let modifiers = running.iter().flat_map(|&(index, stacks, _)| {
                let stacks = if effects[index].stacking == Some(true) { stacks } else { 1 };
                effects[index].modifiers.iter().map(move |it| it.stacked(stacks))
            });
            let current = naive(base, &modifiers.collect::<Vec<_>>()).clamp(min, max);
            let holder = world.actor(who).unwrap();
            for (real, model) in [(holder.base(attribute), base), (holder.attribute(attribute), current)] {
                prop_assert!((real.unwrap() - model).abs() <= 1e-6 * model.abs().max(1.0), "{real:?} against {model} after {step:?}");
            }
        }
        // Nothing is undone by subtraction, so not a bit of dust is left.
        running.into_iter().for_each(|it| world.remove_effect(it.2).unwrap());
        let holder = world.actor(who).unwrap();
        prop_assert_eq!(holder.attribute(attribute), holder.base(attribute));
    }
}
