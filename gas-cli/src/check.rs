//! `gas check`.

use std::path::PathBuf;

use gas_core::{Diagnostics, Loader, Source};
use gas_scenario::{Scenario, scenario_files};

use crate::Verdict;
use crate::output::{counted, say, warn};

#[derive(clap::Args)]
pub(crate) struct Check {
    /// Content folders or files, or a game's folder, whose scenarios are then checked too
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// How to print what is found
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// Like a compiler, with the source line
    #[default]
    Text,
    /// One array, for editors and CI
    Json,
}

impl Check {
    pub fn run(&self, loader: &Loader) -> Verdict {
        let found = self.find(loader);
        let (errors, warnings) = (found.errors().count(), found.warnings().count());
        match self.format {
            Format::Json => say(serde_json::to_string_pretty(&found).unwrap_or_default()),
            Format::Text => {
                found.iter().for_each(|it| warn(it.styled() + "\n"));
                say(format!("{}, {}", counted(errors, "error"), counted(warnings, "warning")));
            }
        }
        if errors == 0 { Verdict::Passed } else { Verdict::BadInput }
    }

    fn find(&self, loader: &Loader) -> Diagnostics {
        let games = self.paths.iter().filter(|path| path.join("content").is_dir());
        let scenarios: Vec<_> = games
            .flat_map(|game| scenario_files(game.join("scenarios")).unwrap_or_default())
            .map(Source::read)
            .collect();
        let users: Vec<_> = scenarios.iter().flatten().flat_map(Source::parse).collect();
        let checked = self.paths.iter().fold(loader.clone(), Loader::path).check(&users);
        // While the content is wrong, each scenario would only repeat its errors.
        let scenarios = scenarios.into_iter().filter(|_| checked.library.is_some());
        let mistakes: Vec<_> = scenarios
            .filter_map(|source| {
                source.map_err(Diagnostics::from).and_then(|it| Scenario::parse(loader, &it)).err()
            })
            .collect();
        checked.diagnostics.into_iter().chain(mistakes.into_iter().flatten()).collect()
    }
}
