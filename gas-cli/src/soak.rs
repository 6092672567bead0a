//! `gas soak`.

use std::fs::File;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use gas_core::{ArchetypeId, Diagnostic, Diagnostics, Loader};
use gas_scenario::{Failure, Scenario, Soak, Summary};
use indicatif::{ProgressBar, ProgressStyle};

use crate::Verdict;
use crate::artifacts::file_error;
use crate::check::holds_scenarios;
use crate::output::{counted, reject, say};

#[derive(clap::Args)]
pub(crate) struct SoakGame {
    /// A game's folder, or content folders and files; or a scenario that a soak wrote, to check it again
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// How many commands to give [default: 1000000, or with clients 20000]
    #[arg(short = 'n', long, value_parser = clap::value_parser!(u64).range(1..))]
    commands: Option<u64>,
    /// Play on a server with this many clients over a bad link, who must come to agree with it
    #[arg(long, value_name = "N", conflicts_with = "strict", value_parser = clap::value_parser!(u8).range(1..=64))]
    clients: Option<u8>,
    /// The same seed gives the same result
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many matches to play at once [default: one for each core]
    #[arg(long)]
    threads: Option<NonZeroUsize>,
    /// Fail on a run-time fault of the content, instead of counting it
    #[arg(long)]
    strict: bool,
    /// The folder in which to write a failure's scenario
    #[arg(long, default_value = ".", value_name = "FOLDER")]
    out: PathBuf,
    /// List how often each command was given and accepted
    #[arg(short, long)]
    verbose: bool,
}

impl SoakGame {
    pub fn run(&self, loader: &Loader) -> Verdict {
        match self.paths.as_slice() {
            [file] if file.is_file() && holds_scenarios(file) => self.recheck(loader, file),
            _ => self.soak(loader),
        }
        .unwrap_or_else(reject)
    }

    fn commands(&self) -> u64 {
        self.commands.unwrap_or(if self.clients.is_some() { 20_000 } else { 1_000_000 })
    }

    fn recheck(&self, loader: &Loader, file: &Path) -> Result<Verdict, Diagnostics> {
        let scenario = Scenario::load(loader, file)?;
        let found =
            Soak::new(scenario.library().clone()).strict(self.strict).recheck(&scenario).err();
        say(format!(
            "{}: {}",
            file.display(),
            found.as_ref().map_or("nothing found".to_owned(), ToString::to_string)
        ));
        Ok(if found.is_some() { Verdict::Failed } else { Verdict::Passed })
    }

    fn soak(&self, loader: &Loader) -> Result<Verdict, Diagnostics> {
        let library = self.paths.iter().fold(loader.clone(), Loader::path).load()?;
        if library.all::<ArchetypeId>().next().is_none() {
            return Err(Diagnostic::unplaced(
                "the content has no archetypes, so there is nobody to play",
            )
            .into());
        }
        let soak = Soak::new(library).commands(self.commands()).seed(self.seed).strict(self.strict);
        let soak = soak.clients(self.clients.unwrap_or(0));
        let soak = self.threads.into_iter().fold(soak, Soak::threads);

        let style =
            ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} commands, {eta} left");
        let bar = ProgressBar::new(self.commands())
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        let outcome = soak.run_with_progress(|played| bar.inc(played));
        bar.finish_and_clear();
        match outcome {
            Ok(summary) => self.show(&summary, bar.elapsed()),
            Err(failure) => {
                say(&failure.finding);
                let written = self.write(&failure).map_err(|error| {
                    say(failure.to_scenario(&[]));
                    file_error(&self.out, error)
                })?;
                say(format!(
                    "{} lead there: {}",
                    counted(failure.steps.len(), "step"),
                    written.display()
                ));
                return Ok(Verdict::Failed);
            }
        }
        Ok(Verdict::Passed)
    }

    fn show(&self, summary: &Summary, took: std::time::Duration) {
        for (name, tally) in summary.commands.iter().filter(|_| self.verbose) {
            say(format!("{name:>20} {:>10} given {:>10} accepted", tally.given, tally.accepted));
        }
        for (fault, count) in &summary.faults {
            say(format!("{count} × {}", fault.replace(char::is_control, " ")));
        }
        if !summary.faults.is_empty() {
            say("`--strict` gives a scenario for the first of these faults of the content");
        }
        let accepted: u64 = summary.commands.values().map(|it| it.accepted).sum();
        say(format!(
            "nothing broke in {} ({accepted} accepted) and {}, in {:.1} s",
            counted(self.commands() as usize, "command"),
            counted(summary.events as usize, "event"),
            took.as_secs_f64()
        ));
    }

    /// Writes a new file, never over an earlier one.
    fn write(&self, failure: &Failure) -> io::Result<PathBuf> {
        std::fs::create_dir_all(&self.out)?;
        let folder = self.out.canonicalize()?;
        let relative = |path: &PathBuf| {
            let path = path.canonicalize()?;
            let path = pathdiff::diff_paths(&path, &folder).unwrap_or(path).display().to_string();
            Ok(if path.is_empty() { ".".to_owned() } else { path })
        };
        let content = self.paths.iter().map(relative).collect::<io::Result<Vec<_>>>()?;
        let text = failure.to_scenario(&content.iter().map(String::as_str).collect::<Vec<_>>());
        let mut number = 0;
        loop {
            number += 1;
            let path = self.out.join(format!("soak_failure_{number}.ron"));
            match File::create_new(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                file => return file?.write_all(text.as_bytes()).map(|()| path),
            }
        }
    }
}
