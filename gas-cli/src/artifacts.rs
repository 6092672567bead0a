//! The files that commands write: recordings and reports.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use gas_core::{Diagnostic, write_atomically};
use gas_scenario::Report;

use crate::output::say;

pub(crate) fn file_error(path: &Path, error: impl Display) -> Diagnostic {
    Diagnostic::unplaced(format!("{}: {error}", path.display()))
}

/// Refuses an output that has no folder, is an input, lies in a folder of content, or is another output.
pub(crate) fn check_outputs<'a>(
    outputs: impl Iterator<Item = &'a PathBuf>,
    inputs: impl Iterator<Item = &'a PathBuf>,
) -> Result<(), Diagnostic> {
    let real = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    let content = |path: &PathBuf| {
        Some(path.join("content")).filter(|it| it.is_dir()).unwrap_or(path.clone())
    };
    let mut taken: Vec<PathBuf> = inputs.filter_map(|path| real(&content(path))).collect();
    for output in outputs {
        let Some(path) = real(output) else { continue };
        let is_ron = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("ron"));
        if !path.parent().is_some_and(Path::is_dir) {
            return Err(file_error(output, "its folder does not exist"));
        } else if taken.iter().any(|input| path == *input || is_ron && path.starts_with(input)) {
            return Err(file_error(
                output,
                "that would overwrite, or add to, a file or folder that this command uses",
            )
            .with_help("write to another place"));
        }
        taken.push(path);
    }
    Ok(())
}

pub(crate) fn new_report(source: &Path) -> Report {
    Report::new(source.file_stem().unwrap_or_default().to_string_lossy())
        .life_states("Status.Death")
}

pub(crate) fn write_report(report: &Report, out: &Path) -> Result<(), Diagnostic> {
    write_atomically(out, report.to_html().as_bytes()).map_err(|error| file_error(out, error))?;
    say(format!("wrote {}", out.display()));
    Ok(())
}
