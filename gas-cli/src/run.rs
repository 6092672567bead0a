//! `gas run`.

use std::path::{Path, PathBuf};

use gas_core::Loader;
use gas_scenario::{Detail, Options, Scenario, scenario_files};

use crate::Verdict;
use crate::output::{counted, reject, say};

#[derive(clap::Args)]
pub(crate) struct Run {
    /// Scenario files, folders of them, or a game's folder
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Show every event, and trace activations, refusals, applications and deaths
    #[arg(short, long, conflicts_with = "quiet")]
    verbose: bool,
    /// Show timelines only of scenarios that fail
    #[arg(short, long)]
    quiet: bool,
    /// Use this seed instead of each scenario's own
    #[arg(long)]
    seed: Option<u64>,
}

impl Run {
    pub fn run(&self, loader: &Loader) -> Verdict {
        if self.verbose {
            let log = tracing_subscriber::fmt()
                .with_max_level(tracing::Level::DEBUG)
                .with_writer(std::io::stderr);
            let _ = log.without_time().with_target(false).log_internal_errors(false).try_init();
        }
        let files = match self.paths.iter().map(scenario_files).collect::<Result<Vec<_>, _>>() {
            Ok(files) => files.concat(),
            Err(error) => return reject([error]),
        };
        // A mistake in content is met by every scenario that uses it, and shown once.
        let mut shown = std::collections::HashSet::new();
        let play = |file: &PathBuf| match Scenario::load(loader, file) {
            Ok(scenario) => self.play(&scenario, file),
            Err(mistakes) => reject(mistakes.into_iter().filter(|it| {
                shown.insert((it.location().map(|at| at.to_string()), it.message().to_owned()))
            })),
        };
        let verdicts: Vec<Verdict> = files.iter().map(play).collect();
        let [passed, failed, wrong] = [Verdict::Passed, Verdict::Failed, Verdict::BadInput]
            .map(|kind| verdicts.iter().filter(|&&it| it == kind).count());
        let wrong =
            if wrong > 0 { format!(", {wrong} could not be loaded") } else { String::new() };
        say(format!(
            "{}: {passed} passed, {failed} failed{wrong}",
            counted(files.len(), "scenario")
        ));
        verdicts.into_iter().max().unwrap_or(Verdict::Passed)
    }

    fn play(&self, scenario: &Scenario, file: &Path) -> Verdict {
        let mut options = Options::default();
        options.seed = self.seed;
        let outcome = scenario.run_with(options);
        if self.quiet && outcome.passed() {
            return Verdict::Passed;
        }
        say(format!(
            "{}\n{}",
            file.display(),
            outcome.timeline.render(if self.verbose { Detail::Everything } else { Detail::Story })
        ));
        outcome.failures.iter().for_each(|failure| say(failure.styled() + "\n"));
        if outcome.passed() { Verdict::Passed } else { Verdict::Failed }
    }
}
