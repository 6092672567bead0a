//! The `gas` command as a function, so that a game can have one that knows its own modules.
//!
//! ```no_run
//! # fn my_game(_: &mut gas_core::Registry) {}
//! fn main() -> std::process::ExitCode {
//!     gas_cli::main(gas_core::Loader::new().module(abilities_death::register).module(my_game))
//! }
//! ```

mod artifacts;
mod check;
mod completions;
mod import;
mod new;
mod output;
mod replay;
mod run;
mod soak;
mod watch;

use std::process::ExitCode;

use clap::Parser;
use gas_core::Loader;

/// Author, check and test gameplay abilities written as data.
#[derive(Parser)]
#[command(
    name = "gas",
    version,
    after_help = "Exit codes: 0 all is well, 1 an expectation, a replay or a soak failed, 2 a file is wrong."
)]
enum Cli {
    /// Write a starter game: content, and scenarios that pass
    New(new::New),
    /// Play scenarios, and print their timelines
    Run(run::Run),
    /// Find every mistake in a game's content and scenarios
    Check(check::Check),
    /// Play recordings again, and show the first difference
    Replay(replay::ReplayFiles),
    /// Play a game's content with random commands, and look for what must never happen
    Soak(soak::SoakGame),
    /// Print Unreal's tag lists and curve tables as RON
    Import(import::Import),
    /// Print a script that completes this command in a shell
    Completions(completions::Completions),
}

/// How a command went. The worst outcome among several files is the exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Passed = 0,
    Failed = 1,
    BadInput = 2,
}

/// Runs the command line of this process. `loader` brings the game's modules.
pub fn main(loader: Loader) -> ExitCode {
    let verdict = match Cli::parse() {
        Cli::New(command) => command.run(),
        Cli::Completions(command) => command.run(),
        Cli::Run(command) => command.run(&loader),
        Cli::Check(command) => command.run(&loader),
        Cli::Replay(command) => command.run(&loader),
        Cli::Soak(command) => command.run(&loader),
        Cli::Import(command) => command.run(&loader),
    };
    ExitCode::from(verdict as u8)
}
