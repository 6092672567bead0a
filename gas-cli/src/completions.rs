//! `gas completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::output::say;
use crate::{Cli, Verdict};

#[derive(clap::Args)]
#[command(after_help = "For bash, put this in ~/.bashrc:  source <(gas completions bash)")]
pub(crate) struct Completions {
    /// The shell to write the script for
    shell: Shell,
}

impl Completions {
    pub fn run(&self) -> Verdict {
        // The generator panics when a write fails, so it gets a buffer and not the pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "gas", &mut script);
        say(String::from_utf8_lossy(&script).trim_end());
        Verdict::Passed
    }
}
