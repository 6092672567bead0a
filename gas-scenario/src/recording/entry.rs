//! What both forms of a recording hold.

use std::collections::BTreeMap;
use std::path::Path;

use gas_core::plain::Plain;
use gas_core::{ActorId, Duration, Library, Save, Vec3};
use serde::{Deserialize, Serialize};

use super::{binary, text};

pub(super) enum Entry {
    /// Comes before the first `Start`, and again after a reload.
    Content(Content),
    Start(Save),
    /// These two commands are most of a match, and name no content.
    Advance(Duration),
    Move(Move),
    Command(Plain),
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

    pub fn put(&mut self, entry: &Entry) {
        match &mut self.binary {
            Some(writer) => writer.put(entry, &mut self.bytes),
            None => text::put(entry, &mut self.bytes),
        }
    }
}
