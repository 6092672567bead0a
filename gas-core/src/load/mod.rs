//! From files to a [`Library`]: gather the definitions, compile each, then check them together.

mod catalog;
mod check;
mod compile;
mod formulas;
mod inherit;
mod link;
mod lint;
mod order;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use check::Check;

use crate::text::{Diagnostic, Diagnostics, Node, Severity, Source, ron_files};
use crate::{Library, Module, Registry, limits};

/// Gathers modules and content, and compiles them into a [`Library`].
///
/// ```
/// let library = gas_core::Loader::new()
///     .text("tags.ron", r#"(tags: ["State.Burning"])"#)
///     .text("fire.ron", r#"(effects: { "Burn": (duration: 4, grants_tags: ["State.Burning"]) })"#)
///     .load()?;
/// # Ok::<(), gas_core::Diagnostics>(())
/// ```
#[derive(Clone, Default)]
pub struct Loader {
    modules: Vec<Arc<dyn Module>>,
    inputs: Vec<Input>,
}

#[derive(Clone, Debug)]
enum Input {
    Path(PathBuf),
    Source(Source),
    Node(Node),
}

/// The outcome of [`Loader::check`].
#[derive(Debug)]
pub struct Checked {
    /// The library, unless there are errors.
    pub library: Option<Arc<Library>>,
    /// Errors and warnings.
    pub diagnostics: Diagnostics,
}

impl Loader {
    /// A loader with no modules and no content.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a module: its classes, steps, functions and built-in content.
    #[must_use]
    pub fn module(mut self, module: impl Module) -> Self {
        self.modules.push(Arc::new(module));
        self
    }

    /// Adds a file, or every `.ron` file under a folder. Of a game's folder, it adds `content/`.
    ///
    /// The files are read by [`load`](Self::load), so loading again sees their changes.
    #[must_use]
    pub fn path(mut self, path: impl AsRef<Path>) -> Self {
        self.inputs.push(Input::Path(path.as_ref().to_owned()));
        self
    }

    /// Adds text, with the name that messages show for it.
    #[must_use]
    pub fn text(self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.source(Source::new(name, text))
    }

    /// Adds a source, such as one decoded from an asset's bytes.
    #[must_use]
    pub fn source(mut self, source: Source) -> Self {
        self.inputs.push(Input::Source(source));
        self
    }

    /// Adds content that is part of another file, such as a scenario's `define`.
    #[must_use]
    pub fn node(mut self, node: Node) -> Self {
        self.inputs.push(Input::Node(node));
        self
    }

    /// Compiles the content, or lists every error in it.
    pub fn load(&self) -> Result<Arc<Library>, Diagnostics> {
        let checked = self.compile(None);
        checked.library.ok_or_else(|| checked.diagnostics.errors().cloned().collect())
    }

    /// Compiles the content and lists its warnings too.
    ///
    /// A definition counts as used when other content or one of `users`, such as a scenario, names it.
    pub fn check(&self, users: &[Node]) -> Checked {
        self.compile(Some(users))
    }

    fn compile(&self, users: Option<&[Node]>) -> Checked {
        let (registry, mut found) = Registry::of(&self.modules);
        let mut keep =
            |parsed: Result<Node, Diagnostic>| parsed.map_err(|error| found.push(error)).ok();
        let built_in: Vec<Node> =
            registry.content.iter().filter_map(|source| keep(source.parse())).collect();
        let files: Vec<Node> = self.parse_inputs().into_iter().filter_map(keep).collect();
        // A file that cannot be parsed hides its definitions, so what is unknown then may be no mistake.
        let incomplete = !found.is_empty();

        let mut later = Vec::new();
        let library = catalog::gather(&registry, &built_in, &files, &mut later).map(|catalog| {
            let (mut library, definitions) =
                compile::compile(catalog, Arc::new(registry), &mut later);
            link::link(&mut library, &definitions, &mut later);
            check::check(&library, &definitions, &mut later);
            if let Some(users) = users
                && !incomplete
                && later.iter().all(|it| it.severity() == Severity::Warning)
            {
                lint::lint(&library, &definitions, users, &mut later);
            }
            library
        });
        found.extend(later.into_iter().filter(|it| !(incomplete && it.is_unknown_name())));
        let diagnostics = capped(found);
        let sound = diagnostics.errors().next().is_none();
        Checked { library: library.filter(|_| sound).map(Arc::new), diagnostics }
    }

    fn parse_inputs(&self) -> Vec<Result<Node, Diagnostic>> {
        let mut parsed = Vec::new();
        let mut seen = std::collections::HashSet::new();
        for input in &self.inputs {
            match input {
                Input::Node(node) => parsed.push(Ok(node.clone())),
                Input::Source(source) => parsed.push(source.parse()),
                Input::Path(path) => match content_files(path) {
                    Err(error) => parsed.push(Err(error)),
                    Ok(files) => {
                        // Folders that overlap give each file once.
                        let fresh = files.into_iter().filter(|file| {
                            seen.insert(file.canonicalize().unwrap_or(file.clone()))
                        });
                        parsed.extend(fresh.map(|file| Source::read(file)?.parse()));
                    }
                },
            }
        }
        parsed
    }
}

fn content_files(path: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let content = path.join("content");
    let files = ron_files(if content.is_dir() { &content } else { path })?;
    if files.is_empty() {
        return Err(Diagnostic::unplaced(format!("there are no .ron files in {}", path.display())));
    }
    Ok(files)
}

fn capped(found: Vec<Diagnostic>) -> Diagnostics {
    let all: Diagnostics = found.into_iter().collect();
    let limit = limits::DIAGNOSTICS;
    let more = all
        .errors()
        .nth(limit)
        .map(|_| Diagnostic::unplaced(format!("stopped after {limit} errors")));
    all.errors().take(limit).chain(all.warnings().take(limit)).cloned().chain(more).collect()
}
