//! A class's state between its activations.

use gas_core::{AbilityClass, AbilityId, Activation, Loader, Registry, Spawn, World};

#[derive(serde::Deserialize)]
struct Count {}

impl AbilityClass for Count {
    const NAME: &'static str = "Count";
    type State = u32;

    fn activate(&self, _: &mut Activation<'_>, count: &mut u32) {
        *count += 1;
    }
}

#[test]
fn state_is_kept_until_the_ability_runs_as_a_script() {
    let load = |class: &str| {
        let content = format!(
            r#"(abilities: {{ "Tally": (class: {class}) }}, archetypes: {{ "Clerk": (abilities: ["Tally"]) }})"#
        );
        Loader::new()
            .module(|registry: &mut Registry| _ = registry.class::<Count>())
            .text("count.ron", content)
            .load()
            .unwrap()
    };
    let mut world = World::new(load("Count()"), 1);
    let clerk = world.spawn(Spawn::new(world.library().id("Clerk").unwrap())).unwrap();
    let counts = ["Count()", "Count()", "Script([Wait(1)])", "Count()"].map(|class| {
        world.reload(load(class)).unwrap();
        let tally: AbilityId = world.library().id("Tally").unwrap();
        world.activate(clerk, tally).unwrap();
        let count = world.actor(clerk).unwrap().class_state::<Count>(tally);
        world.cancel(clerk, tally).unwrap();
        count
    });
    assert_eq!(counts, [Some(1), Some(2), None, Some(1)]);
}
