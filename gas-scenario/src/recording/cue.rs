//! A recording's entries, with the ids of the content that it is played on.

use std::collections::HashMap;
use std::sync::Arc;

use gas_core::plain::Plain;
use gas_core::{Command, Dropped, Library, World};

use super::entry::{Content, Entry, Move, Shortcut};
use super::{Recording, RecordingError, binary};

/// Commands that are remembered once read. A match repeats itself.
const REMEMBERED: usize = 50_000;

pub(crate) enum Cue {
    Start(Box<World>, Dropped),
    Command(Command),
    /// A command that this content cannot take, and why. It counts as refused.
    Lost(String),
    Shortcut(Shortcut),
    Event(Plain),
    Digest(u64),
}

pub(crate) struct Cues<'a> {
    library: Arc<Library>,
    pub(super) entries: binary::Reader<'a>,
    known: HashMap<Plain, Command>,
    started: bool,
    events: bool,
    pub(super) content: Content,
}

pub(super) fn no_start() -> RecordingError {
    RecordingError::Damaged("it has no starting state".into())
}

impl Recording {
    pub(crate) fn cues(&self, library: Arc<Library>) -> Cues<'_> {
        Cues {
            library,
            entries: self.entries(),
            known: HashMap::new(),
            started: false,
            events: true,
            content: Content::default(),
        }
    }
}

impl Cues<'_> {
    /// Leaves out the events that it can skip.
    pub fn without_events(self) -> Self {
        Self { events: false, ..self }
    }

    /// The first is a `Start`.
    pub fn next_cue(&mut self) -> Result<Option<Cue>, RecordingError> {
        loop {
            return Ok(Some(match self.entries.next_entry()? {
                Some(Entry::Content(content)) => {
                    self.content = content;
                    continue;
                }
                Some(Entry::Start(save)) => {
                    let (world, dropped) = World::load(self.library.clone(), &save)?;
                    self.started = true;
                    Cue::Start(Box::new(world), dropped)
                }
                _ if !self.started => return Err(no_start()),
                Some(Entry::Advance(duration)) => Cue::Command(Command::Advance(duration)),
                Some(Entry::Move(Move { who, to, facing })) => {
                    Cue::Command(Command::Move { who, to, facing })
                }
                Some(Entry::Command(plain)) => self.command(plain),
                Some(Entry::Shortcut(shortcut)) if !self.events && self.entries.skip(shortcut) => {
                    continue;
                }
                Some(Entry::Shortcut(shortcut)) => Cue::Shortcut(shortcut),
                Some(Entry::Event(event)) => Cue::Event(event),
                Some(Entry::Digest(digest)) => Cue::Digest(digest),
                Some(Entry::End) | None => return Ok(None),
            }));
        }
    }

    fn command(&mut self, plain: Plain) -> Cue {
        if let Some(command) = self.known.get(&plain) {
            return Cue::Command(command.clone());
        }
        match plain.read::<Command>(&self.library) {
            Ok(command) => {
                if self.known.len() == REMEMBERED {
                    self.known.clear();
                }
                self.known.insert(plain, command.clone());
                Cue::Command(command)
            }
            Err(mistakes) => {
                let why = mistakes.iter().next().map_or("", |it| it.message());
                Cue::Lost(format!("{plain} can no longer be given: {why}"))
            }
        }
    }
}
