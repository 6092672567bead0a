//! Recordings: a starting state, then commands with their events, all by names.

mod binary;
mod cue;
mod difference;
mod entry;
mod recorder;
mod reel;
mod replay;
mod stream;
mod text;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use gas_core::{Library, SaveError, World};

pub(crate) use cue::Cue;
pub use difference::{Change, Difference, Mismatch};
use entry::{Form, Sink};
pub use recorder::{Record, Recorder};
pub use replay::{Replay, ReplayError, Totals, assert_replays};

/// The version of the format that this build writes, and the newest that it reads.
const FORMAT: u32 = 1;

/// A match that can be played again. [`Record`] makes one, and [`Replay`] plays it.
///
/// ```
/// use gas_core::{Duration, Loader, Spawn, World};
/// use gas_scenario::{Record, Recording, Replay};
///
/// let library = Loader::new().text("game.ron", r#"(archetypes: { "Mage": () })"#).load()?;
/// let mut world = World::new(library.clone(), 1);
/// world.record();
/// world.spawn(Spawn::new(library.id("Mage")?))?;
/// world.advance(Duration::SECOND);
/// let text = world.recording().unwrap().to_ron()?;
///
/// let recording = Recording::from_bytes(text.as_bytes())?;
/// assert_eq!(Replay::new(library, &recording)?.finish()?.commands, 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Recording {
    /// In the binary form, which is decoded as it is played.
    bytes: Vec<u8>,
    whole: bool,
}

/// Why a recording cannot be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RecordingError {
    /// It is some other file.
    #[error("this is not a recording")]
    NotARecording,
    /// A later version of gas wrote it.
    #[error(
        "the recording is in format {0}, and this version of gas reads only up to format {FORMAT}"
    )]
    Newer(u32),
    /// It is not as it was written.
    #[error("the recording is damaged: {0}")]
    Damaged(String),
    /// It is over [`Recording::BYTES`].
    #[error("the recording is over the limit of {} GiB", Recording::BYTES >> 30)]
    TooLarge,
    /// Its starting state cannot be loaded.
    #[error("the recording's starting state cannot be loaded: {0}")]
    Start(#[from] SaveError),
    /// The file cannot be read or written.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Recording {
    /// The size of the largest file that is read.
    pub const BYTES: u64 = 2 << 30;

    /// Reads a file of either form. One that was cut short is read up to its last whole entry.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, RecordingError> {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        // A device has no length, so its start must show that it is worth reading on.
        (&mut file).take(1 << 16).read_to_end(&mut bytes)?;
        if !bytes.starts_with(binary::MAGIC) && !text::begins(&bytes) {
            return Err(RecordingError::NotARecording);
        } else if file.metadata()?.len() > Self::BYTES {
            return Err(RecordingError::TooLarge);
        }
        file.take(Self::BYTES).read_to_end(&mut bytes)?;
        Self::from_bytes(bytes)
    }

    /// The same for a file's bytes.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self, RecordingError> {
        let bytes = bytes.into();
        if bytes.len() as u64 > Self::BYTES {
            Err(RecordingError::TooLarge)
        } else if bytes.starts_with(binary::MAGIC) {
            Ok(Self { whole: binary::check(&bytes)?, bytes })
        } else {
            let mut sink = Sink::new(Form::Binary);
            let whole = text::read(&bytes, |entry| sink.put(&entry))?;
            Ok(Self { bytes: sink.bytes, whole })
        }
    }

    /// Writes a file, whole or not at all: RON if its name ends in `.ron`, and else the binary form.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), RecordingError> {
        let path = path.as_ref();
        Ok(match Form::of(path) {
            Form::Text => gas_core::write_atomically(path, self.to_ron()?.as_bytes()),
            Form::Binary => gas_core::write_atomically(path, &self.bytes),
        }?)
    }

    /// The form for reading and committing, with a line for each command and event.
    pub fn to_ron(&self) -> Result<String, RecordingError> {
        let (mut entries, mut sink) = (self.entries(), Sink::new(Form::Text));
        while let Some(entry) = entries.next_entry()? {
            sink.put(&entry);
        }
        Ok(String::from_utf8_lossy(&sink.bytes).into_owned())
    }

    /// The form for long matches.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// False when it was cut short, as by a crash.
    pub fn is_whole(&self) -> bool {
        self.whole
    }

    /// The same commands, with the events and digests that this content gives them.
    ///
    /// A command that names something which the content no longer has is left out.
    pub fn updated(&self, library: &Arc<Library>) -> Result<Self, RecordingError> {
        let (mut cues, mut world) =
            (self.cues(library.clone()).without_events(), World::new(library.clone(), 0));
        while let Some(cue) = cues.next_cue()? {
            world.drain_events(|_, _| {});
            match cue {
                Cue::Start(start, _) if world.journal::<Recorder>().is_some() => {
                    world.clone_from(&start)
                }
                Cue::Start(start, _) => {
                    world = *start;
                    world.record();
                }
                Cue::Command(command) => drop(world.execute(&command)),
                _ => {}
            }
        }
        world.recording().ok_or_else(cue::no_start)
    }

    fn entries(&self) -> binary::Reader<'_> {
        binary::Reader::new(&self.bytes, self.whole)
    }
}

impl std::fmt::Debug for Recording {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Recording of {} bytes", self.bytes.len())
    }
}
