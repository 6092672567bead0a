//! Every scenario in `data`, as a test of its own.

use gas_core::Loader;

fn main() -> std::process::ExitCode {
    gas_scenario::test_scenarios(
        &Loader::new().module(abilities_death::register),
        concat!(env!("CARGO_MANIFEST_DIR"), "/../data"),
    )
}
