//! Giving a recording's commands again, and comparing what comes of them.

use std::collections::VecDeque;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use gas_core::plain::Plain;
use gas_core::{Command, Duration, Event, Library, Loader, Time, World};

use super::cue::{Cue, Cues};
use super::difference::{Difference, Mismatch, changes};
use super::entry::Shortcut;
use super::{Recording, RecordingError};

/// Commands and events that a difference shows before itself.
const CONTEXT: usize = 12;

/// A recording being played on some content. It stops at the first difference.
pub struct Replay<'a> {
    recording: &'a Recording,
    cues: Cues<'a>,
    /// The next command, read while looking for the last one's events.
    ahead: Option<Cue>,
    /// What a seek has left of an `Advance`.
    unfinished: Option<Duration>,
    world: World,
    recent: VecDeque<Past>,
    lost: Vec<String>,
    totals: Totals,
    scratch: Vec<u8>,
}

enum Past {
    Command(Time, Command),
    Event(Event),
}

/// How much has been replayed and found as recorded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Totals {
    pub commands: u64,
    pub events: u64,
    pub digests: u64,
}

/// Why a replay has stopped.
#[derive(Debug, thiserror::Error)]
pub enum ReplayError {
    /// The content gives another result.
    #[error(transparent)]
    Differs(#[from] Box<Difference>),
    /// The recording cannot be read.
    #[error(transparent)]
    Recording(#[from] RecordingError),
}

impl<'a> Replay<'a> {
    /// Stands at the recording's starting state.
    pub fn new(library: Arc<Library>, recording: &'a Recording) -> Result<Self, RecordingError> {
        let mut cues = recording.cues(library);
        let Some(Cue::Start(world, dropped)) = cues.next_cue()? else {
            return Err(super::cue::no_start());
        };
        let lost = dropped.iter().map(ToString::to_string).collect();
        let (ahead, unfinished, recent, totals, scratch) = Default::default();
        Ok(Self {
            recording,
            cues,
            ahead,
            unfinished,
            world: *world,
            recent,
            lost,
            totals,
            scratch,
        })
    }

    /// The world. Its [`events`](World::events) are those of the latest command.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Gives the next command, and returns it. `None` at the end.
    pub fn step(&mut self) -> Result<Option<Command>, ReplayError> {
        self.step_until(Time::NEVER)
    }

    /// Goes forwards or back to an instant, past the commands given at it, or as near as the recording allows.
    pub fn seek(&mut self, time: Time) -> Result<(), ReplayError> {
        if time < self.world.now() {
            *self = Self::new(self.world.library().clone(), self.recording)?;
        }
        while self.world.now() <= time && self.step_until(time)?.is_some() {}
        Ok(())
    }

    /// Plays to the end.
    pub fn finish(&mut self) -> Result<Totals, ReplayError> {
        while self.step()?.is_some() {}
        Ok(self.totals)
    }

    /// `None` also when time would pass `limit`.
    fn step_until(&mut self, limit: Time) -> Result<Option<Command>, ReplayError> {
        let command = match self.unfinished.take() {
            Some(rest) => Command::Advance(rest),
            None => match self.next_command()? {
                Some(command) => command,
                None => return Ok(None),
            },
        };
        let allowed = limit - self.world.now();
        match command {
            Command::Advance(duration) if duration > allowed && limit != Time::NEVER => {
                self.advance(allowed);
                self.unfinished = Some(duration - allowed);
                return Ok(None);
            }
            Command::Advance(_) | Command::Move { .. } => {}
            _ => remember(&mut self.recent, Past::Command(self.world.now(), command.clone())),
        }
        match command {
            Command::Advance(duration) => self.advance(duration),
            // A refusal is part of the match, and shows in the events that follow or do not.
            _ => drop(self.world.execute(&command)),
        }
        self.totals.commands += 1;
        self.compare_events()?;
        Ok(Some(command))
    }

    /// Gives up once there are more events than the file has bytes, so that a long step on changed
    /// content ends in a difference, and does not fill the memory first.
    fn advance(&mut self, mut left: Duration) {
        const SLICE: Duration = Duration::from_millis(10_000);
        while left > SLICE {
            let slice = if self.world.is_in_batch() {
                SLICE
            } else {
                left.min(SLICE.max(self.world.view().next_deadline() - self.world.now()))
            };
            self.world.advance(slice);
            left = left - slice;
            if self.world.events().len() > self.recording.bytes.len() {
                return;
            }
        }
        self.world.advance(left);
    }

    fn next_command(&mut self) -> Result<Option<Command>, ReplayError> {
        loop {
            let cue =
                self.ahead.take().map_or_else(|| self.cues.next_cue(), |cue| Ok(Some(cue)))?;
            if cue.is_some()
                && !matches!(cue, Some(Cue::Digest(_)))
                && !self.world.events().is_empty()
            {
                self.world.drain_events(|_, event| remember(&mut self.recent, Past::Event(event)));
            }
            match cue {
                None => return Ok(None),
                Some(Cue::Command(command)) => return Ok(Some(command)),
                Some(Cue::Start(world, dropped)) => {
                    self.world = *world;
                    dropped.iter().for_each(|loss| self.lose(loss.to_string()));
                }
                Some(Cue::Shortcut(_)) => {}
                Some(Cue::Lost(why)) => self.lose(why),
                Some(Cue::Event(expected)) => return Err(self.event_differs(Some(&expected), 0)),
                Some(Cue::Digest(digest)) if digest == self.world.view().digest() => {
                    self.totals.digests += 1
                }
                Some(Cue::Digest(_)) => {
                    return Err(self.differs(self.world.now(), Mismatch::State, usize::MAX));
                }
            }
        }
    }

    fn lose(&mut self, why: String) {
        if self.lost.len() < 100 && !self.lost.contains(&why) {
            self.lost.push(why);
        }
    }

    fn compare_events(&mut self) -> Result<(), ReplayError> {
        let (library, events) = (self.world.library(), self.world.events());
        let mut index = 0;
        loop {
            match (self.cues.next_cue()?, events.get(index)) {
                (Some(Cue::Shortcut(shortcut)), _) => {
                    let same = shortcut.hash == Shortcut::hash(library, events, &mut self.scratch);
                    if same && self.cues.entries.skip(shortcut) {
                        index = events.len();
                    }
                }
                // The second test is for an event that was renamed by a redirect, or spelled by hand.
                (Some(Cue::Event(expected)), Some(actual))
                    if Plain::of(library, actual) == expected
                        || expected.read::<Event>(library).is_ok_and(|it| it == *actual) =>
                {
                    index += 1;
                }
                (Some(Cue::Event(expected)), _) => {
                    return Err(self.event_differs(Some(&expected), index));
                }
                // The crash may have come between two of a command's events.
                (None, _) if !self.recording.whole => break,
                (_, Some(_)) => return Err(self.event_differs(None, index)),
                (next, None) => {
                    self.ahead = next;
                    break;
                }
            }
        }
        self.totals.events += index as u64;
        Ok(())
    }

    /// `index` is the place of the actual event among those of the latest command.
    #[cold]
    fn event_differs(&self, expected: Option<&Plain>, index: usize) -> ReplayError {
        let (view, library) = (self.world.view(), self.world.library());
        let (read, actual) = (
            expected.and_then(|it| it.read::<Event>(library).ok()),
            self.world.events().get(index),
        );
        let told = |event: &Event| format!("{} at {}", view.narrate(event), event.at - Time::START);
        let mismatch = Mismatch::Event {
            expected: expected.map(|it| {
                [
                    read.as_ref().map_or("an event that this content cannot make".into(), told),
                    it.to_string(),
                ]
            }),
            actual: actual.map(|it| [told(it), Plain::of(library, it).to_string()]),
        };
        let at = read.iter().chain(actual).map(|it| it.at).min();
        self.differs(at.unwrap_or(view.now()), mismatch, index)
    }

    #[cold]
    fn differs(&self, at: Time, mismatch: Mismatch, matched: usize) -> ReplayError {
        let (view, library) = (self.world.view(), self.world.library());
        let event =
            |event: &Event| format!("{:>9.3}      {}", event.at.as_secs(), view.narrate(event));
        let earlier = self.recent.iter().map(|past| match past {
            Past::Event(past) => event(past),
            Past::Command(at, command) => {
                let named = Plain::of(library, command)
                    .naming_actors(|it| Some(view.actor(it).ok()?.to_string()));
                format!("{:>9.3}  > {named}", at.as_secs())
            }
        });
        let mut before: Vec<_> =
            earlier.chain(self.world.events().iter().take(matched).map(event)).collect();
        before.drain(..before.len().saturating_sub(CONTEXT));
        let changes = changes(&self.cues.content, library);
        Box::new(Difference { at, mismatch, before, lost: self.lost.clone(), changes }).into()
    }
}

fn remember(recent: &mut VecDeque<Past>, past: Past) {
    if recent.len() == CONTEXT {
        recent.pop_front();
    }
    recent.push_back(past);
}

impl fmt::Debug for Replay<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Replay of a {:?}", self.world)
    }
}

/// Fails a test unless the content that `loader` loads gives just what a file has recorded.
///
/// ```no_run
/// gas_scenario::assert_replays(&gas_core::Loader::new().path("game"), "game/recordings/boss.ron");
/// ```
///
/// # Panics
///
/// With the first difference, or with why the content or the file cannot be read.
#[track_caller]
pub fn assert_replays(loader: &Loader, recording: impl AsRef<Path>) {
    let path = recording.as_ref();
    let replay = || -> Result<Totals, Box<dyn std::error::Error>> {
        Ok(Replay::new(loader.load()?, &Recording::read(path)?)?.finish()?)
    };
    if let Err(why) = replay() {
        panic!("{}: {why}", path.display());
    }
}
