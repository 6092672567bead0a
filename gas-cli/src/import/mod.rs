//! `gas import`: Unreal's tag lists and curve tables as RON.
//!
//! What cannot be read is an error, and nothing is printed. What has no place here is a warning.

mod content;
mod ini;
mod sheet;
mod table;

use std::path::{Path, PathBuf};

use gas_core::{Diagnostic, Diagnostics, Loader, Source, limits};

use crate::Verdict;
use crate::output::{counted, reject, say, warn};
use content::Content;

#[derive(clap::Args)]
pub(crate) struct Import {
    /// Tag lists (.ini), and curve or tag tables (.csv, .json). Several become one RON file
    #[arg(required = true)]
    files: Vec<PathBuf>,
}

impl Import {
    pub fn run(&self, loader: &Loader) -> Verdict {
        let mut content = Content::default();
        for file in &self.files {
            if let Err(error) = read(file, &mut content) {
                content.report(error);
            }
        }
        content.settle_redirects();
        let found: Diagnostics = content.take_diagnostics().into_iter().collect();
        if found.errors().next().is_some() {
            return reject(found.errors().take(limits::DIAGNOSTICS).cloned());
        }
        found.iter().for_each(|it| warn(it.styled() + "\n"));
        let ron = content.to_string();
        say(&ron);
        warn(format!("{}, {}", content.summary(), counted(found.iter().len(), "warning")));
        // A name can still clash with one that a module builds in.
        loader.clone().text("output", ron).load().map_or_else(reject, |_| Verdict::Passed)
    }
}

fn read(file: &Path, content: &mut Content) -> Result<(), Diagnostic> {
    let extension = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let read: fn(&Source, &mut Content) -> Result<(), Diagnostic> = match extension.as_str() {
        "ini" => ini::read,
        "csv" | "tsv" | "txt" => sheet::read,
        "json" => table::read_json,
        _ => {
            let message = format!("{} is not an .ini, .csv or .json file", file.display());
            return Err(Diagnostic::unplaced(message).with_help(table::EXPORT));
        }
    };
    let before = content.entries_met();
    read(&Source::read(file)?, content)?;
    if content.entries_met() == before {
        let message = format!("there are no tags or curves in {}", file.display());
        return Err(Diagnostic::unplaced(message));
    }
    Ok(())
}

/// Where a slice of a source's text is.
fn place(source: &Source, slice: &str) -> gas_core::Span {
    let start = slice.as_ptr().addr() - source.text().as_ptr().addr();
    source.span(start..start + slice.len())
}
