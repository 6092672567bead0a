//! `gas replay`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gas_core::{Diagnostic, Diagnostics, Library, Loader, Time};
use gas_scenario::{Recording, RecordingError, Replay, ReplayError, Scenario};

use crate::Verdict;
use crate::artifacts::{check_outputs, file_error, new_report, write_report};
use crate::check::holds_scenarios;
use crate::output::{counted, reject, say};

#[derive(clap::Args)]
pub(crate) struct ReplayFiles {
    /// Recordings, in either form
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// A game's folder, content folders or files, or a scenario [default: the game whose folder holds the recording]
    #[arg(long, value_name = "PATH")]
    content: Vec<PathBuf>,
    /// Accept a different result, and write it over the recording
    #[arg(long)]
    update: bool,
    /// Write the match as an HTML page
    #[arg(long, value_name = "OUT.html")]
    report: Option<PathBuf>,
    /// Write a copy of the recording: RON if OUT ends in .ron, and else the binary form
    #[arg(long, value_name = "OUT")]
    convert: Option<PathBuf>,
}

impl ReplayFiles {
    pub fn run(&self, loader: &Loader) -> Verdict {
        let outputs = || self.report.iter().chain(&self.convert);
        if self.files.len() > 1 && outputs().next().is_some() {
            return reject([Diagnostic::unplaced("`--report` and `--convert` take one recording")]);
        } else if let Err(error) = check_outputs(outputs(), self.files.iter().chain(&self.content))
        {
            return reject([error]);
        }
        let verdicts =
            self.files.iter().map(|file| self.replay(loader, file).unwrap_or_else(reject));
        verdicts.max().unwrap_or(Verdict::Passed)
    }

    fn replay(&self, loader: &Loader, file: &Path) -> Result<Verdict, Diagnostics> {
        if file.is_dir() {
            let help = format!("name the recordings in it, as in `{}`", file.join("*").display());
            return Err(file_error(file, "this is a folder").with_help(help).into());
        }
        let bad = |error: RecordingError| file_error(file, error);
        let recording = Recording::read(file).map_err(bad)?;
        let library = self.library(loader, file)?;
        let mut replay = Replay::new(library.clone(), &recording).map_err(bad)?;
        let difference = match replay.finish() {
            Ok(totals) => {
                say(format!(
                    "{}: identical up to {}: {}, {}, {}{}",
                    file.display(),
                    replay.world().now() - Time::START,
                    counted(totals.commands as usize, "command"),
                    counted(totals.events as usize, "event"),
                    counted(totals.digests as usize, "digest"),
                    if recording.is_whole() { "" } else { " (the file is cut short there)" }
                ));
                None
            }
            Err(ReplayError::Differs(difference)) => Some(difference),
            Err(ReplayError::Recording(error)) => return Err(bad(error).into()),
        };
        difference.iter().for_each(|difference| say(format!("{}: {difference}", file.display())));

        if let Some(out) = &self.report {
            let mut report = new_report(file);
            report.play(&library, &recording).map_err(bad)?;
            difference.iter().for_each(|it| {
                report.remark(it.at, "the replay differs from the recording here", true)
            });
            write_report(&report, out)?;
        }
        if let Some(out) = &self.convert {
            recording.write(out).map_err(|error| file_error(out, error))?;
        }
        if difference.is_some() && self.update {
            recording.updated(&library).and_then(|it| it.write(file)).map_err(bad)?;
            say(format!("{}: updated", file.display()));
        }
        Ok(if difference.is_none() || self.update { Verdict::Passed } else { Verdict::Failed })
    }

    fn library(&self, loader: &Loader, recording: &Path) -> Result<Arc<Library>, Diagnostics> {
        match self.content.as_slice() {
            [] => {
                let path =
                    std::path::absolute(recording).map_err(|error| file_error(recording, error))?;
                let game =
                    path.ancestors().skip(1).find(|it| it.join("content").is_dir()).ok_or_else(
                        || {
                            file_error(recording, "it is in no game's folder")
                                .with_help("say where its content is with `--content`")
                        },
                    )?;
                loader.clone().path(game).load()
            }
            [file] if file.is_file() && holds_scenarios(file) => {
                Ok(Scenario::load(loader, file)?.library().clone())
            }
            paths => paths.iter().fold(loader.clone(), Loader::path).load(),
        }
    }
}
