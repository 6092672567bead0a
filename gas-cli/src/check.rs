//! `gas check`.

use std::path::{Path, PathBuf};

use gas_core::{Diagnostics, Loader, Severity, Source, ron_files};
use gas_scenario::{Scenario, scenario_files};

use crate::Verdict;
use crate::output::{counted, say, warn};

#[derive(clap::Args)]
pub(crate) struct Check {
    /// A game's folder, or folders and files of content or of scenarios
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
        let (mut content, mut folders) = (loader.clone(), Vec::new());
        for path in &self.paths {
            if path.join("content").is_dir() {
                content = content.path(path);
                folders.extend(Some(path.join("scenarios")).filter(|it| holds_files(it)));
            } else if holds_scenarios(path) {
                folders.push(path.clone());
            } else {
                content = content.path(path);
            }
        }
        let (mut mistakes, mut scenarios, mut users) = (Vec::new(), Vec::new(), Vec::new());
        for folder in folders {
            for file in scenario_files(folder).map_err(|it| mistakes.push(it)).unwrap_or_default() {
                match Source::read(file).and_then(|source| Ok((source.parse()?, source))) {
                    Ok((node, source)) => {
                        users.push(node);
                        scenarios.push(source);
                    }
                    Err(mistake) => mistakes.push(mistake),
                }
            }
        }
        let checked = content.check(&users);
        // A scenario that cannot be read may be what uses a definition.
        let all_read = mistakes.is_empty();
        let found = checked.diagnostics.into_iter();
        mistakes.extend(found.filter(|it| all_read || it.severity() == Severity::Error));
        // While the content is wrong, each scenario would only repeat its errors.
        for scenario in scenarios.iter().filter(|_| checked.library.is_some()) {
            mistakes.extend(Scenario::parse(loader, scenario).err().into_iter().flatten());
        }
        mistakes.into_iter().collect()
    }
}

/// A folder that is there but cannot be listed counts, so that it is reported.
fn holds_files(path: &Path) -> bool {
    path.exists() && !ron_files(path).is_ok_and(|files| files.is_empty())
}

/// Goes by the first file, as content and scenarios are kept apart.
pub(crate) fn holds_scenarios(path: &Path) -> bool {
    let first = ron_files(path).ok().and_then(|files| Source::read(files.first()?).ok());
    let first = first.filter(|source| source.text().contains("steps"));
    first.is_some_and(|source| source.parse().is_ok_and(|file| file.field("steps").is_some()))
}
