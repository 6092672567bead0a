//! The `gas` command, with the death module.

fn main() -> std::process::ExitCode {
    gas_cli::main(gas_core::Loader::new().module(abilities_death::register))
}
