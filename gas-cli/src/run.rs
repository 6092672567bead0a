//! `gas run`.

use std::path::{Path, PathBuf};

use gas_core::{Diagnostic, Loader};
use gas_scenario::{Detail, Options, Outcome, Record, Recorder, Scenario, scenario_files};

use crate::Verdict;
use crate::artifacts::{check_outputs, file_error, new_report, write_report};
use crate::output::{counted, reject, say};
use crate::watch::Watch;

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
    /// Write a recording: RON if OUT ends in .ron, and else the binary form
    #[arg(long, value_name = "OUT")]
    record: Option<PathBuf>,
    /// Write the run as an HTML page
    #[arg(long, value_name = "OUT.html")]
    report: Option<PathBuf>,
    /// Run again whenever a scenario or its content is saved
    #[arg(short, long)]
    watch: bool,
    /// What carries the packets of scenarios with clients
    #[arg(long, value_enum, default_value_t)]
    transport: Transport,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Transport {
    /// The scenario's simulated link alone
    #[default]
    Simulated,
    /// That link, and then real QUIC connections on loopback
    #[cfg(feature = "quic")]
    Quic,
}

impl Run {
    pub fn run(&self, loader: &Loader) -> Verdict {
        if self.verbose {
            let log = tracing_subscriber::fmt()
                .with_max_level(tracing::Level::DEBUG)
                .with_writer(std::io::stderr);
            let _ = log.without_time().with_target(false).log_internal_errors(false).try_init();
        }
        if self.watch { self.keep_running(loader) } else { self.run_once(loader) }
    }

    fn keep_running(&self, loader: &Loader) -> Verdict {
        loop {
            let files = self.paths.iter().flat_map(scenario_files).flatten();
            let mut paths: Vec<_> =
                files.flat_map(Scenario::content_of).chain(self.paths.clone()).collect();
            paths.sort();
            paths.dedup();
            // The watch begins first, so that a save during the run is not missed.
            let watch = match Watch::new(&paths, self.record.as_deref()) {
                Ok(watch) => watch,
                Err(error) => {
                    return reject([Diagnostic::unplaced(format!("cannot watch: {error}"))]);
                }
            };
            self.run_once(loader);
            say("watching for changes; Ctrl+C ends it\n");
            watch.wait();
        }
    }

    fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.record.iter().chain(&self.report)
    }

    fn run_once(&self, loader: &Loader) -> Verdict {
        let files = match self.paths.iter().map(scenario_files).collect::<Result<Vec<_>, _>>() {
            Ok(files) => files.concat(),
            Err(error) => return reject([error]),
        };
        if files.len() > 1 && self.outputs().next().is_some() {
            let message = format!(
                "`--record` and `--report` take one scenario, and there are {}",
                files.len()
            );
            return reject([Diagnostic::unplaced(message)]);
        }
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
        if let Err(error) =
            check_outputs(self.outputs(), scenario.content().iter().chain([&file.to_owned()]))
        {
            return reject([error]);
        }
        let mut options = Options::default();
        options.seed = self.seed;
        match self.transport {
            Transport::Simulated => {}
            #[cfg(feature = "quic")]
            Transport::Quic => match gas_net::quic::Loopback::new() {
                Ok(sockets) => options.carrier = Some(Box::new(sockets)),
                Err(error) => {
                    return reject([Diagnostic::unplaced(format!(
                        "cannot listen on loopback: {error}"
                    ))]);
                }
            },
        }
        if self.outputs().next().is_some() {
            options.journal = Some(Box::new(Recorder::in_memory()));
        }
        options.report = self.report.is_some().then(|| new_report(file));
        let mut outcome = scenario.run_with(options);
        if !(self.quiet && outcome.passed()) {
            let detail = if self.verbose { Detail::Everything } else { Detail::Story };
            say(format!("{}\n{}", file.display(), outcome.timeline.render(detail)));
            outcome.failures.iter().for_each(|failure| say(failure.styled() + "\n"));
        }
        match self.write(&mut outcome) {
            Err(error) => reject([error]),
            Ok(()) if outcome.passed() => Verdict::Passed,
            Ok(()) => Verdict::Failed,
        }
    }

    fn write(&self, outcome: &mut Outcome) -> Result<(), Diagnostic> {
        let Some(recording) = outcome.world.recording() else { return Ok(()) };
        if let Some(out) = &self.record {
            recording.write(out).map_err(|error| file_error(out, error))?;
            say(format!("wrote {}", out.display()));
        }
        let Some((out, mut report)) = self.report.as_ref().zip(outcome.report.take()) else {
            return Ok(());
        };
        report.play(outcome.world.library(), &recording).map_err(|error| file_error(out, error))?;
        for line in
            outcome.timeline.lines().filter(|it| it.is_step && it.text.starts_with("Expect"))
        {
            report.remark(line.at, &line.text, line.text.ends_with(" FAILED"));
        }
        write_report(&report, out)
    }
}
