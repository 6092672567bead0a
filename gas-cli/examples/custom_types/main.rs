//! A game's own `gas` command, which knows the game's own types.
//!
//! ```text
//! cargo run --example custom_types -- run gas-cli/examples/custom_types
//! ```

mod beam;
mod threat;

use gas_core::{Loader, Reads, Registry, Sections};

fn my_game(registry: &mut Registry) {
    registry
        .class::<beam::Beam>()
        .actor_data::<threat::Threat>()
        .step::<threat::Provoke>()
        .function("threat", Reads::actors(Sections::DATA), threat::threat);
}

fn loader() -> Loader {
    Loader::new().module(abilities_death::register).module(my_game)
}

fn main() -> std::process::ExitCode {
    gas_cli::main(loader())
}

#[cfg(test)]
mod tests {
    use gas_scenario::{Scenario, scenario_files};

    use super::loader;

    #[test]
    fn the_scenarios_pass() {
        let game = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/custom_types");
        for file in scenario_files(game).unwrap() {
            let outcome = Scenario::load(&loader(), file).unwrap().run();
            assert!(outcome.passed(), "{}", outcome.failures);
        }
    }

    #[test]
    fn a_custom_config_is_checked_at_load() {
        let content = r#"(abilities: {
            "Dud": (class: Beam(pulses: 0, on_pulse: [])),
            "Slip": (class: Beam(pulses: 1, on_pulse: [Provoke(who: Target, amount: "thret(self, self)")])),
        })"#;
        let found = loader().text("wrong.ron", content).load().unwrap_err().to_string();
        assert!(
            found.contains("wrong.ron:2:41") && found.contains("at least one pulse"),
            "{found}"
        );
        assert!(found.contains("did you mean `threat`?"), "{found}");
    }
}
