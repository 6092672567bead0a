use std::path::{Path, PathBuf};
use std::process::ExitCode;

use gas_core::{Diagnostic, Loader, ron_files};
use libtest_mimic::{Arguments, Failed, Trial};

use crate::{Detail, Scenario};

/// The scenarios under a folder: its `.ron` files, but those in folders named `content` or `recordings`.
///
/// A file stands for itself. Finding none is an error, so that a wrong path cannot pass for success.
pub fn scenario_files(path: impl AsRef<Path>) -> Result<Vec<PathBuf>, Diagnostic> {
    let path = path.as_ref();
    let mut files = ron_files(path)?;
    let set_apart = |file: &Path| file.iter().any(|part| part == "content" || part == "recordings");
    files.retain(|file| !file.strip_prefix(path).is_ok_and(set_apart));
    if files.is_empty() {
        return Err(Diagnostic::unplaced(format!("there are no scenarios in {}", path.display())));
    }
    Ok(files)
}

/// Runs each scenario under a folder as a `cargo test` case. `loader` brings the game's modules.
///
/// Call it from the `main` of a test with `harness = false`:
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     gas_scenario::test_scenarios(&gas_core::Loader::new(), "scenarios")
/// }
/// ```
pub fn test_scenarios(loader: &Loader, folder: impl AsRef<Path>) -> ExitCode {
    let folder = folder.as_ref();
    let trial = |file: PathBuf| {
        let name = file.strip_prefix(folder).unwrap_or(&file).with_extension("");
        let (name, loader) = (
            name.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("::"),
            loader.clone(),
        );
        Trial::test(name, move || {
            let outcome = Scenario::load(&loader, &file)?.run();
            if outcome.passed() {
                Ok(())
            } else {
                Err(format!("{}\n{}", outcome.timeline.render(Detail::Story), outcome.failures)
                    .into())
            }
        })
    };
    let trials = match scenario_files(folder) {
        Ok(files) => files.into_iter().map(trial).collect(),
        Err(error) => vec![Trial::test("scenarios", move || Err(Failed::from(error)))],
    };
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
