//! What both forms of a recording hold.

use std::collections::BTreeMap;
use std::path::Path;

use gas_core::plain::Plain;
use gas_core::{ActorId, Duration, Event, Library, Save, Vec3};
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::{binary, text};

pub(super) enum Entry {
    /// Comes before the first `Start`, and again after a reload.
    Content(Content),
    Start(Save),
    /// These two commands are most of a match, and name no content.
    Advance(Duration),
    Move(Move),
    Command(Plain),
    /// Only in the binary form, before a command's events.
    Shortcut(Shortcut),
    /// Follows the command that made it.
    Event(Plain),
    Digest(u64),
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub who: ActorId,
    pub to: Vec3,
    pub facing: Option<Vec3>,
}

/// Lets the very same content check a command's events without going through their names.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Shortcut {
    pub hash: [u8; 8],
    /// How many bytes the events take.
    pub length: usize,
}

impl Shortcut {
    /// By ids, so it is another one for any other content. `scratch` is only memory to work in.
    pub fn hash(library: &Library, events: &[Event], scratch: &mut Vec<u8>) -> [u8; 8] {
        scratch.clear();
        let _ = postcard::to_io(events, &mut *scratch);
        XxHash3_64::oneshot_with_seed(library.fingerprint(), scratch).to_le_bytes()
    }
}

/// Enough of the content to tell what has changed since.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Content {
    pub fingerprint: u64,
    /// Keys are such as `effect Burn`.
    pub definitions: BTreeMap<String, u64>,
}

impl Content {
    pub fn of(library: &Library) -> Self {
        let definitions =
            library.definition_hashes().map(|(kind, name, hash)| (format!("{kind} {name}"), hash));
        Self { fingerprint: library.fingerprint(), definitions: definitions.collect() }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Form {
    Text,
    Binary,
}

impl Form {
    pub fn of(path: &Path) -> Self {
        if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("ron")) {
            Self::Text
        } else {
            Self::Binary
        }
    }
}

/// Turns entries into bytes, which may be taken away between entries.
pub(super) struct Sink {
    pub bytes: Vec<u8>,
    binary: Option<binary::Writer>,
}

impl Sink {
    pub fn new(form: Form) -> Self {
        let mut bytes = Vec::new();
        let binary = match form {
            Form::Binary => Some(binary::Writer::begin(&mut bytes)),
            Form::Text => {
                text::begin(&mut bytes);
                None
            }
        };
        Self { bytes, binary }
    }

    /// All the events of one command.
    pub fn put_events(&mut self, library: &Library, events: &[Event]) {
        match &mut self.binary {
            Some(writer) => writer.put_events(library, events, &mut self.bytes),
            None => events.iter().for_each(|it| self.put(&Entry::Event(Plain::of(library, it)))),
        }
    }

    pub fn put(&mut self, entry: &Entry) {
        match &mut self.binary {
            Some(writer) => writer.put(entry, &mut self.bytes),
            None => text::put(entry, &mut self.bytes),
        }
    }
}
