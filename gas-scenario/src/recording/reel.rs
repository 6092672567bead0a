//! A stretch of a match as the world gave it. Names are looked up later, off the game's time.

use std::sync::Arc;

use gas_core::plain::Plain;
use gas_core::{Command, Duration, Event, Library, World};

use super::entry::{Content, Entry, Form, Move, Sink};

#[derive(Default)]
pub(super) struct Reel {
    /// The world before the first note.
    pub opening: Option<Opening>,
    notes: Vec<Note>,
    commands: Vec<Command>,
    events: Vec<Event>,
}

pub(super) struct Opening {
    pub world: World,
    /// Whether the commands before it have led there.
    pub follows: bool,
}

enum Note {
    Advance(Duration),
    Move(Move),
    /// The next of `commands`.
    Command,
    /// So many of `events`.
    Events(usize),
}

impl Reel {
    #[inline]
    pub fn note(&mut self, command: Command, events: &[Event]) {
        match command {
            Command::Advance(duration) => self.notes.push(Note::Advance(duration)),
            Command::Move { who, to, facing } => {
                self.notes.push(Note::Move(Move { who, to, facing }))
            }
            command => {
                self.notes.push(Note::Command);
                self.commands.push(command);
            }
        }
        if !events.is_empty() {
            self.notes.push(Note::Events(events.len()));
            self.events.extend_from_slice(events);
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.notes.len() + self.events.len()
    }

    /// Keeps its memory for the next stretch.
    pub fn clear(&mut self) {
        self.opening = None;
        self.notes.clear();
        self.commands.clear();
        self.events.clear();
    }
}

/// Turns reels into a recording's bytes.
pub(super) struct Transcriber {
    pub sink: Sink,
    library: Option<Arc<Library>>,
}

impl Transcriber {
    pub fn new(form: Form) -> Self {
        Self { sink: Sink::new(form), library: None }
    }

    pub fn open(&mut self, world: &World, follows: bool) {
        if follows && self.library.is_some() {
            return self.sink.put(&Entry::Digest(world.view().digest()));
        }
        let earlier = self.library.replace(world.library().clone());
        if earlier.is_none_or(|it| it.fingerprint() != world.library().fingerprint()) {
            self.sink.put(&Entry::Content(Content::of(world.library())));
        }
        self.sink.put(&Entry::Start(world.view().save()));
    }

    pub fn put(&mut self, reel: &Reel) {
        if let Some(Opening { world, follows }) = &reel.opening {
            self.open(world, *follows);
        }
        let (Some(library), sink) = (&self.library, &mut self.sink) else { return };
        let (mut commands, mut events) = (reel.commands.iter(), &reel.events[..]);
        for note in &reel.notes {
            match *note {
                Note::Advance(duration) => sink.put(&Entry::Advance(duration)),
                Note::Move(moved) => sink.put(&Entry::Move(moved)),
                Note::Command => commands
                    .by_ref()
                    .take(1)
                    .for_each(|it| sink.put(&Entry::Command(Plain::of(library, it)))),
                Note::Events(count) => {
                    sink.put_events(library, events.split_off(..count).unwrap_or_default())
                }
            }
        }
    }
}
