//! Recording a world. On the game's thread it only copies commands and events.

use std::any::Any;
use std::collections::VecDeque;
use std::path::Path;
use std::{fmt, io, mem};

use gas_core::{Command, Duration, Event, Journal, Time, World};

use super::Recording;
use super::entry::{Entry, Form};
use super::reel::{Opening, Reel, Transcriber};
use super::stream::Stream;

/// Game time between digests of the state.
const DIGEST_TIME: Duration = Duration::from_millis(10_000);

/// Commands between digests, for a game in which no time passes.
const DIGEST_COMMANDS: u32 = 100_000;

/// Commands and events that go to a file's thread at once, and still fit in the processor's cache.
const REEL_LENGTH: usize = 2048;

/// Recording, as methods of [`World`]. Each way to start ends the recording before it.
pub trait Record {
    /// Records from now on, in memory.
    fn record(&mut self);

    /// Keeps at least this much of the recent past, and at most ten seconds more, for a bug report.
    fn record_last(&mut self, length: Duration);

    /// Records from now on to a file: RON if its name ends in `.ron`, and else the binary form.
    ///
    /// A thread writes it as the match goes on. Dropping the world finishes it, also in a panic.
    fn record_to(&mut self, path: impl AsRef<Path>) -> io::Result<()>;

    /// What has been recorded in memory, up to now. The recording goes on.
    fn recording(&self) -> Option<Recording>;

    /// Ends the recording, and tells whether all of its file was written.
    fn stop_recording(&mut self) -> io::Result<()>;
}

/// The [`Journal`] behind [`Record`], for code that attaches journals itself.
pub struct Recorder {
    reel: Reel,
    keeper: Keeper,
    /// The world was replaced inside a batch, where its state cannot be saved.
    waiting: bool,
    opened_at: Time,
    commands: u32,
}

enum Keeper {
    /// Each reel with the time that it spans.
    Memory {
        reels: VecDeque<(Reel, Duration)>,
        spanned: Duration,
        wanted: Option<Duration>,
    },
    File(Stream),
    Finished,
}

impl Recorder {
    /// As [`Record::record`] attaches.
    pub fn in_memory() -> Self {
        Self::keeping(None)
    }

    fn keeping(wanted: Option<Duration>) -> Self {
        Self::new(Keeper::Memory { reels: VecDeque::new(), spanned: Duration::ZERO, wanted })
    }

    fn new(keeper: Keeper) -> Self {
        Self { reel: Reel::default(), keeper, waiting: true, opened_at: Time::START, commands: 0 }
    }

    /// Starts the next reel with a copy of the world, unless that is inside a batch.
    #[cold]
    fn open(&mut self, world: &World) {
        if world.is_in_batch() {
            return;
        }
        let follows = !mem::take(&mut self.waiting);
        match &mut self.keeper {
            Keeper::Memory { reels, spanned, wanted } => {
                let span =
                    if follows { world.now() - self.opened_at } else { Duration::MILLISECOND };
                // Where no time passes, a full reel counts as a second, so that memory stays bounded.
                let span = if self.commands >= DIGEST_COMMANDS && span == Duration::ZERO {
                    Duration::SECOND
                } else {
                    span
                };
                reels.push_back((mem::take(&mut self.reel), span));
                *spanned = *spanned + span;
                while let Some((oldest, span)) =
                    reels.pop_front_if(|it| wanted.is_some_and(|wanted| *spanned - it.1 >= wanted))
                {
                    (self.reel, *spanned) = (oldest, *spanned - span);
                }
                self.reel.clear();
            }
            Keeper::File(stream) => stream.send(&mut self.reel),
            Keeper::Finished => {}
        }
        self.reel.opening = Some(Opening { world: world.clone(), follows });
        (self.opened_at, self.commands) = (world.now(), 0);
    }

    fn finish(&mut self) -> io::Result<()> {
        let Keeper::File(stream) = mem::replace(&mut self.keeper, Keeper::Finished) else {
            return Ok(());
        };
        stream.send(&mut self.reel);
        stream.finish()
    }
}

impl Journal for Recorder {
    fn note(&mut self, world: &World, command: Command, events: &[Event]) {
        if self.waiting {
            return self.open(world);
        }
        self.reel.note(command, events);
        self.commands = self.commands.saturating_add(1);
        if world.now() - self.opened_at >= DIGEST_TIME || self.commands >= DIGEST_COMMANDS {
            self.open(world);
        } else if let Keeper::File(stream) = &self.keeper
            && (self.reel.len() >= REEL_LENGTH || stream.is_idle())
        {
            stream.send(&mut self.reel);
        }
    }

    fn restart(&mut self, world: &World) {
        self.waiting = true;
        self.open(world);
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        if let Err(error) = self.finish() {
            tracing::error!("the recording could not be written: {error}");
        }
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").finish_non_exhaustive()
    }
}

impl Record for World {
    fn record(&mut self) {
        self.set_journal(Some(Box::new(Recorder::in_memory())));
    }

    fn record_last(&mut self, length: Duration) {
        self.set_journal(Some(Box::new(Recorder::keeping(Some(length)))));
    }

    fn record_to(&mut self, path: impl AsRef<Path>) -> io::Result<()> {
        // The earlier one may be writing the same file.
        self.stop_recording()?;
        let stream = Stream::create(path.as_ref())?;
        self.set_journal(Some(Box::new(Recorder::new(Keeper::File(stream)))));
        Ok(())
    }

    fn recording(&self) -> Option<Recording> {
        let recorder = self.journal::<Recorder>()?;
        let Keeper::Memory { reels, .. } = &recorder.keeper else { return None };
        let mut transcriber = Transcriber::new(Form::Binary);
        reels.iter().map(|it| &it.0).chain([&recorder.reel]).for_each(|reel| transcriber.put(reel));
        if !self.is_in_batch() {
            transcriber.open(self, true);
        }
        transcriber.sink.put(&Entry::End);
        Some(Recording { bytes: transcriber.sink.bytes, whole: true })
    }

    fn stop_recording(&mut self) -> io::Result<()> {
        let journal =
            self.journal::<Recorder>().is_some().then(|| self.set_journal(None)).flatten();
        let Some(mut recorder) =
            journal.and_then(|it| (it as Box<dyn Any>).downcast::<Recorder>().ok())
        else {
            return Ok(());
        };
        recorder.open(self);
        recorder.finish()
    }
}
