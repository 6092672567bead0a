//! From files to a [`Library`]: gather the definitions, compile each, then check them together.

mod catalog;
mod check;
mod compile;
mod digest;
mod formulas;
mod inherit;
mod link;
mod lint;
mod order;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use check::Check;

use crate::text::{Diagnostic, Diagnostics, Node, Severity, Source, Span, ron_files};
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
        let built_in: Vec<Node> =
            registry.content.iter().filter_map(|it| it.parse_reporting(&mut found)).collect();
        let files = self.parse_inputs(&mut found);
        // A file that cannot be parsed hides its definitions, so what is unknown then may be no mistake.
        let incomplete = files.iter().any(Option::is_none);
        let files: Vec<Node> = files.into_iter().flatten().collect();

        let catalog = catalog::gather(&registry, &built_in, &files, &mut found);
        let incomplete = incomplete || catalog.as_ref().is_some_and(|it| it.incomplete);
        let compiled = catalog.and_then(|it| compile::compile(it, Arc::new(registry), &mut found));
        let library = compiled.map(|(mut library, definitions)| {
            let mut later = Vec::new();
            link::link(&mut library, &definitions, &mut later);
            check::check(&library, &definitions, found.is_empty(), &mut later);
            // A value that could not be read has a stand-in, which is not the author's to fix.
            let unread: HashSet<_> = found.iter().map(|it| it.span().map(Span::identity)).collect();
            found.extend(
                later.into_iter().filter(|it| !unread.contains(&it.span().map(Span::identity))),
            );
            if let Some(users) = users
                && found.iter().all(|it| it.severity() == Severity::Warning)
            {
                lint::lint(&library, &definitions, users, &mut found);
            }
            library
        });
        found.retain(|it| !(incomplete && it.is_unknown_name()));
        let diagnostics = capped(found);
        let sound = diagnostics.errors().next().is_none();
        Checked { library: library.filter(|_| sound).map(Arc::new), diagnostics }
    }

    /// `None` stands for each input that could not be parsed.
    fn parse_inputs(&self, found: &mut Vec<Diagnostic>) -> Vec<Option<Node>> {
        let mut parse = |source: Result<Source, Diagnostic>| {
            source.map_err(|error| found.push(error)).ok()?.parse_reporting(found)
        };
        let mut parsed = Vec::new();
        let mut seen = HashSet::new();
        for input in &self.inputs {
            match input {
                Input::Node(node) => parsed.push(Some(node.clone())),
                Input::Source(source) => parsed.push(parse(Ok(source.clone()))),
                Input::Path(path) => match content_files(path) {
                    Err(error) => parsed.push(parse(Err(error))),
                    Ok(files) => {
                        // Folders that overlap give each file once.
                        let fresh = files.into_iter().filter(|file| {
                            seen.insert(file.canonicalize().unwrap_or(file.clone()))
                        });
                        parsed.extend(fresh.map(|file| parse(Source::read(file))));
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
