//! Scenario files: reading, checking and running them.

mod cast;
pub mod limits;
mod run;
mod stage;
mod step;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gas_core::{
    Cast, Diagnostic, Diagnostics, Entries, Journal, Library, Loader, Node, Reader, Source, World,
};
use gas_net::{Carrier, EffectReplication, Link};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::Timeline;
use cast::Member;
pub(crate) use run::Run;

/// A scenario with its content, checked and ready to run.
#[derive(Debug)]
pub struct Scenario {
    library: Arc<Library>,
    content: Vec<PathBuf>,
    seed: u64,
    link: Link,
    server: ServerSettings,
    members: Vec<(String, Member)>,
    steps: Vec<Node>,
}

/// How to run a scenario.
#[derive(Default)]
#[non_exhaustive]
pub struct Options {
    /// Replaces the scenario's own seed.
    pub seed: Option<u64>,
    /// Is attached to the server's world before the cast is spawned, and stays in [`Outcome::world`].
    pub journal: Option<Box<dyn Journal>>,
    /// Carries each packet after the simulated link, as over real sockets.
    pub carrier: Option<Box<dyn Carrier>>,
    /// Is shown what each client's machine sees, and comes back as [`Outcome::report`].
    pub report: Option<crate::Report>,
}

/// What came of a run.
#[derive(Debug)]
pub struct Outcome {
    /// What happened.
    pub timeline: Timeline,
    /// The expectations that failed, each with its place and the values on both sides.
    pub failures: Diagnostics,
    /// How many expectations were tested.
    pub expectations: u64,
    /// The server's world, as the run left it.
    pub world: World,
    /// The actors, by name.
    pub cast: Cast,
    /// The report of the options, which still has to [`play`](crate::Report::play) the server's side.
    pub report: Option<crate::Report>,
}

impl Outcome {
    /// Whether every expectation held.
    pub fn passed(&self) -> bool {
        self.failures.errors().next().is_none()
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default)]
struct ServerSettings {
    cheats: bool,
    effects: EffectReplication,
}

#[derive(Deserialize)]
struct Written {
    #[serde(default, rename = "content")]
    _content: IgnoredAny,
    #[serde(default, rename = "define")]
    _define: IgnoredAny,
    seed: Option<u64>,
    #[serde(default)]
    link: Link,
    #[serde(default)]
    server: ServerSettings,
    #[serde(default)]
    actors: Entries<String, Member>,
    #[serde(rename = "steps")]
    _steps: IgnoredAny,
}

impl Scenario {
    /// Reads a scenario file and the content that it names. `loader` brings the game's modules.
    pub fn load(loader: &Loader, path: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        Self::parse(loader, &Source::read(path)?)
    }

    /// The same for a text. Its `content` folders are relative to its name.
    pub fn parse(loader: &Loader, source: &Source) -> Result<Self, Diagnostics> {
        let file = source.parse()?;
        let Some(steps) = file.field("steps") else {
            let error = Diagnostic::error(file.span(), "this is not a scenario: it has no `steps`");
            return Err(error
                .with_help("keep content in `content/` and scenarios in `scenarios/`")
                .into());
        };
        let content = content_folders(&file, Path::new(source.name()))?;
        let loader = content.iter().fold(loader.clone(), Loader::path);
        let library =
            file.field("define").into_iter().cloned().fold(loader, Loader::node).load()?;

        let written = Reader::new(&library).read::<Written>(&file);
        let names = file
            .field("actors")
            .and_then(Node::entries)
            .unwrap_or_default()
            .iter()
            .filter_map(|(name, _)| name.as_str());
        let mut mistakes = step::check(&library, names, steps.items());
        match written {
            Ok(Written { seed, link, server, actors, .. }) if mistakes.is_empty() => Ok(Self {
                library,
                content,
                seed: seed.unwrap_or(1),
                link,
                server,
                members: actors.0,
                steps: steps.items().to_vec(),
            }),
            written => {
                mistakes.extend(written.err().into_iter().flatten());
                Err(mistakes.into_iter().collect())
            }
        }
    }

    /// Its content.
    pub fn library(&self) -> &Arc<Library> {
        &self.library
    }

    /// The folders and files that its content came from.
    pub fn content(&self) -> &[PathBuf] {
        &self.content
    }

    /// The same for a file that need not load: as much as can be told.
    pub fn content_of(path: impl AsRef<Path>) -> Vec<PathBuf> {
        let file = Source::read(&path).and_then(|source| source.parse());
        file.and_then(|file| content_folders(&file, path.as_ref())).unwrap_or_default()
    }

    /// Runs it to its end, also past a failed expectation.
    pub fn run(&self) -> Outcome {
        self.run_with(Options::default())
    }

    /// The same, with options.
    pub fn run_with(&self, options: Options) -> Outcome {
        run::run(self, options)
    }
}

fn content_folders(file: &Node, path: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let folder = |written: &Node| {
        let name = written
            .as_str()
            .ok_or_else(|| Diagnostic::error(written.span(), "expected a folder in quotes"))?;
        // Scenarios written on Windows must run elsewhere too.
        let folder = path.parent().unwrap_or(Path::new("")).join(name.replace('\\', "/"));
        if folder.exists() {
            return Ok(folder);
        }
        Err(Diagnostic::error(written.span(), format!("{} does not exist", folder.display()))
            .with_help("content is relative to the scenario's file"))
    };
    file.field("content").map(Node::items).unwrap_or_default().iter().map(folder).collect()
}
