//! Seeded random play of a game's own content, checked as it goes.

mod dice;
mod finding;
mod networked;
mod play;
mod player;
mod script;
mod trial;

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use gas_core::{Library, View};

use crate::{Record, Scenario};
pub use finding::{Broken, Finding};
use trial::{Care, Trial};

/// Commands in one match. Many short matches find more than a long one, and shrink faster.
const MATCH_LENGTH: u64 = 1000;
const NETWORKED_MATCH_LENGTH: u64 = 200;

type Invariant = Box<dyn Fn(View<'_>) -> Result<(), String> + Send + Sync>;

/// Plays content with random commands, a module's own too, and looks for what must never happen:
/// a panic, a broken invariant, a second world that differs, or a save that continues differently.
///
/// ```
/// use gas_core::Loader;
/// use gas_scenario::Soak;
///
/// let library = Loader::new().text("game.ron", r#"(
///     attribute_sets: { "Stats": { "Speed": (base: 6, min: 0) } },
///     effects: { "Slow": (duration: 2, modifiers: [Add("Speed", -4)]) },
///     archetypes: { "Runner": (attribute_sets: ["Stats"]) },
/// )"#).load()?;
/// Soak::new(library).commands(2_000).run()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Soak {
    library: Arc<Library>,
    commands: u64,
    seed: u64,
    threads: NonZeroUsize,
    strict: bool,
    clients: u8,
    invariants: Vec<Invariant>,
}

/// What a soak that found nothing has done.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// Each command by name.
    pub commands: BTreeMap<String, Tally>,
    /// How many events they made.
    pub events: u64,
    /// The content's run-time faults, each with how often it came up.
    pub faults: BTreeMap<String, u64>,
}

/// How often a command was given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// In all.
    pub given: u64,
    /// And not refused.
    pub accepted: u64,
}

/// What a soak found, with the fewest steps that it could find for it.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{finding}\n\n{}", self.to_scenario(&["../content"]))]
pub struct Failure {
    /// What went wrong.
    pub finding: Finding,
    /// The world's seed.
    pub seed: u64,
    /// The steps that lead there, as a scenario spells them.
    pub steps: Vec<String>,
}

impl Soak {
    /// 100,000 commands from seed 1, on all cores.
    pub fn new(library: Arc<Library>) -> Self {
        let threads = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        Self {
            library,
            commands: 100_000,
            seed: 1,
            threads,
            strict: false,
            clients: 0,
            invariants: Vec::new(),
        }
    }

    /// How many commands to give.
    #[must_use]
    pub fn commands(self, commands: u64) -> Self {
        Self { commands, ..self }
    }

    /// The same seed gives the same result, on any number of threads.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// How many matches to play at once.
    #[must_use]
    pub fn threads(self, threads: NonZeroUsize) -> Self {
        Self { threads, ..self }
    }

    /// Whether a run-time fault of the content is a failure. By default it is only counted, as
    /// random play also does what the game never would.
    #[must_use]
    pub fn strict(self, strict: bool) -> Self {
        Self { strict, ..self }
    }

    /// Plays on a server with this many clients over a bad link, and checks that they come to agree
    /// with it. That takes the place of the second world, the saves and the counting of faults.
    #[must_use]
    pub fn clients(self, clients: u8) -> Self {
        Self { clients, ..self }
    }

    /// Adds something that must hold after every command.
    #[must_use]
    pub fn invariant(
        mut self,
        holds: impl Fn(View<'_>) -> Result<(), String> + Send + Sync + 'static,
    ) -> Self {
        self.invariants.push(Box::new(holds));
        self
    }

    /// Plays until the commands are used up or something is found.
    pub fn run(&self) -> Result<Summary, Failure> {
        self.run_with_progress(|_| {})
    }

    /// The same, and tells `played` of each batch of commands.
    pub fn run_with_progress(&self, played: impl Fn(u64) + Sync) -> Result<Summary, Failure> {
        let most = if self.clients == 0 { MATCH_LENGTH } else { NETWORKED_MATCH_LENGTH };
        let (next, stop) = (AtomicU64::new(0), AtomicBool::new(false));
        let results = Mutex::new((Summary::default(), BTreeMap::new()));
        let work = || {
            while !stop.load(Relaxed) {
                let number = next.fetch_add(1, Relaxed);
                let length = self.commands.saturating_sub(number * most).min(most);
                if length == 0 {
                    break;
                }
                let outcome = play::play(self, number, length);
                let (summary, failed) =
                    &mut *results.lock().unwrap_or_else(PoisonError::into_inner);
                match outcome {
                    Ok(part) => summary.add(part),
                    Err(failure) => {
                        stop.store(true, Relaxed);
                        failed.insert(number, failure);
                    }
                }
                played(length);
            }
        };
        let matches = usize::try_from(self.commands.div_ceil(most)).unwrap_or(usize::MAX);
        std::thread::scope(|scope| {
            for _ in 1..self.threads.get().min(matches).min(1024) {
                // Where no thread can be had, this one does all the work.
                let _ = std::thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        // Every match before a failed one has been finished, so the first is the same each time.
        let (summary, mut failed) = results.into_inner().unwrap_or_else(PoisonError::into_inner);
        failed.pop_first().map_or(Ok(summary), |(_, found)| Err(found.0.shrunk(self, found.1)))
    }

    /// Makes every check after each of a scenario's commands. This confirms a [`Failure`], or its fix.
    pub fn recheck(&self, scenario: &Scenario) -> Result<(), Finding> {
        let options = crate::Options {
            journal: Some(Box::new(crate::Recorder::in_memory())),
            ..Default::default()
        };
        let crate::Outcome { world, failures, .. } =
            finding::catching(|| Ok(scenario.run_with(options)))?;
        if let Some(failure) =
            failures.iter().find(|it| it.help().is_some_and(|it| it.contains("'s machine, ")))
        {
            return Err(Finding::new(Broken::Clients, failure.help().unwrap_or_default()));
        }
        let unreadable =
            |error: crate::RecordingError| Finding::new(Broken::Save, error.to_string());
        let Some(recording) = world.recording() else { return Ok(()) };
        let (mut cues, mut trial) = (recording.cues(self.library.clone()).without_events(), None);
        while let Some(cue) = cues.next_cue().map_err(unreadable)? {
            match (cue, &mut trial) {
                (crate::recording::Cue::Start(world, _), _) => {
                    trial = Some(Trial::new(self, *world, Care::Every))
                }
                (crate::recording::Cue::Command(command), Some(trial)) => {
                    trial.give(&command)?;
                    trial.reload()?;
                }
                _ => {}
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Soak {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Soak of {} commands from seed {}", self.commands, self.seed)
    }
}

impl Summary {
    fn add(&mut self, part: Self) {
        for (name, more) in part.commands {
            let tally = self.commands.entry(name).or_default();
            *tally =
                Tally { given: tally.given + more.given, accepted: tally.accepted + more.accepted };
        }
        self.events += part.events;
        part.faults
            .into_iter()
            .for_each(|(fault, count)| *self.faults.entry(fault).or_default() += count);
    }
}

impl Failure {
    /// A scenario file with these `content` folders, which are relative to where it will be.
    pub fn to_scenario(&self, content: &[&str]) -> String {
        let why: String =
            self.finding.to_string().lines().map(|line| format!("// {line}\n")).collect();
        let steps: String = self.steps.iter().map(|step| format!("        {step},\n")).collect();
        format!(
            "{why}(\n    content: {content:?},\n    seed: {},\n    steps: [\n{steps}    ],\n)\n",
            self.seed
        )
    }
}

/// As `Display`, so that `unwrap` and `?` in a test show the scenario.
impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
