//! The binary form: a header, entries that each begin with a kind, and a checksum of it all.

use std::hash::Hasher;

use gas_core::plain::{Decoder, Encoder, Plain, Undecodable};
use gas_core::{Event, Library, Save, Vec3};
use serde::Serialize;
use serde::de::DeserializeOwned;
use twox_hash::XxHash3_64;

use super::entry::{Entry, Move, Shortcut};
use super::{FORMAT, RecordingError};

/// The first byte is no text's, and the line ends show a file that was converted as text.
pub(super) const MAGIC: &[u8] = b"\x89gasrec\r\n";
const HEADER: usize = MAGIC.len() + 4;
/// Follows the checksum, so that a whole file is known by its end.
const SEAL: &[u8] = b"\x89gasend\n";

/// A file that was being written at a power cut may end in zeros, so no kind is zero.
mod kind {
    pub const CONTENT: u8 = 1;
    pub const START: u8 = 2;
    pub const ADVANCE: u8 = 3;
    pub const COMMAND: u8 = 4;
    pub const EVENT: u8 = 5;
    pub const DIGEST: u8 = 6;
    pub const END: u8 = 7;
    /// With these flags added.
    pub const MOVE: u8 = 8;
    pub const FACING: u8 = 1;
    /// Every coordinate is exactly an `f32`, as an engine's are.
    pub const NARROW: u8 = 2;
    pub const LAST_MOVE: u8 = MOVE | FACING | NARROW;
    pub const SHORTCUT: u8 = 12;
}

pub(super) struct Writer {
    encoder: Encoder,
    checksum: XxHash3_64,
    scratch: Vec<u8>,
}

impl Writer {
    pub fn begin(out: &mut Vec<u8>) -> Self {
        out.extend(MAGIC.iter().chain(&FORMAT.to_le_bytes()));
        Self { encoder: Encoder::default(), checksum: XxHash3_64::new(), scratch: Vec::new() }
    }

    pub fn put_events(&mut self, library: &Library, events: &[Event], out: &mut Vec<u8>) {
        let (hash, words) =
            (Shortcut::hash(library, events, &mut self.scratch), self.encoder.words());
        self.scratch.clear();
        for event in events {
            self.scratch.push(kind::EVENT);
            self.encoder.encode(&Plain::of(library, event), &mut self.scratch);
        }
        // Events that spell a new word cannot be skipped, as later ones refer to it.
        if self.encoder.words() == words {
            self.put(&Entry::Shortcut(Shortcut { hash, length: self.scratch.len() }), out);
        }
        self.checksum.write(&self.scratch);
        out.extend_from_slice(&self.scratch);
    }

    pub fn put(&mut self, entry: &Entry, out: &mut Vec<u8>) {
        let start = out.len();
        let mut plain = |kind, plain| {
            out.push(kind);
            self.encoder.encode(plain, out);
        };
        match entry {
            Entry::Start(save) => plain(kind::START, save.as_plain()),
            Entry::Command(command) => plain(kind::COMMAND, command),
            Entry::Event(event) => plain(kind::EVENT, event),
            Entry::Content(content) => append(&(kind::CONTENT, content), out),
            Entry::Advance(duration) => append(&(kind::ADVANCE, duration), out),
            Entry::Digest(digest) => append(&(kind::DIGEST, digest), out),
            Entry::Shortcut(shortcut) => append(&(kind::SHORTCUT, shortcut), out),
            Entry::Move(moved) => put_move(moved, out),
            Entry::End => out.push(kind::END),
        }
        self.checksum.write(&out[start..]);
        if let Entry::End = entry {
            out.extend(self.checksum.finish().to_le_bytes().iter().chain(SEAL));
        }
    }
}

fn append(value: &impl Serialize, out: &mut Vec<u8>) {
    // Writing these types to memory cannot fail.
    let _ = postcard::to_io(value, out);
}

fn put_move(&Move { who, to, facing }: &Move, out: &mut Vec<u8>) {
    let numbers = || [to].into_iter().chain(facing).flat_map(|it| [it.x, it.y, it.z]);
    let narrow = numbers().all(|it| f64::from(it as f32) == it);
    let flags = u8::from(facing.is_some()) * kind::FACING + u8::from(narrow) * kind::NARROW;
    append(&(kind::MOVE | flags, who), out);
    for number in numbers() {
        if narrow {
            out.extend((number as f32).to_le_bytes())
        } else {
            out.extend(number.to_le_bytes())
        }
    }
}

/// Refuses what is newer or not as it was written, and says whether the file is whole.
pub(super) fn check(bytes: &[u8]) -> Result<bool, RecordingError> {
    let (format, body) =
        bytes[MAGIC.len()..].split_first_chunk().ok_or_else(super::cue::no_start)?;
    match (u32::from_le_bytes(*format), body.strip_suffix(SEAL).and_then(<[u8]>::split_last_chunk))
    {
        (format, _) if format > FORMAT => Err(RecordingError::Newer(format)),
        (_, Some((entries, sum))) if XxHash3_64::oneshot(entries) != u64::from_le_bytes(*sum) => {
            Err(RecordingError::Damaged("its checksum is wrong".into()))
        }
        (_, sealed) => Ok(sealed.is_some()),
    }
}

pub(super) struct Reader<'a> {
    rest: &'a [u8],
    length: usize,
    whole: bool,
    decoder: Decoder,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8], whole: bool) -> Self {
        // Nothing tells a value that ends in zeros from one that zeros have replaced.
        let length = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        let length = if bytes.len() - length >= 64 { length } else { bytes.len() };
        Self {
            rest: bytes.get(HEADER..length).unwrap_or_default(),
            length,
            whole,
            decoder: Decoder::default(),
        }
    }

    pub fn next_entry(&mut self) -> Result<Option<Entry>, RecordingError> {
        let at = self.length - self.rest.len();
        match self.entry() {
            Ok(Some(Entry::End)) => {
                (self.rest, self.whole) = (&[], false);
                Ok(Some(Entry::End))
            }
            Ok(Some(entry)) => Ok(Some(entry)),
            Ok(None) => {
                Err(RecordingError::Damaged(format!("the state at byte {at} is not a save")))
            }
            Err(Undecodable::CutShort) if !self.whole => {
                self.rest = &[];
                Ok(None)
            }
            Err(_) => {
                Err(RecordingError::Damaged(format!("the entry at byte {at} cannot be read")))
            }
        }
    }

    /// Goes past the events behind a shortcut, unless they are not all there.
    pub fn skip(&mut self, shortcut: Shortcut) -> bool {
        self.rest.split_off(..shortcut.length).is_some()
    }

    fn entry(&mut self) -> Result<Option<Entry>, Undecodable> {
        Ok(Some(match u8::from_le_bytes(self.chunk()?) {
            kind @ kind::MOVE..=kind::LAST_MOVE => {
                let (who, narrow) = (self.value()?, kind & kind::NARROW != 0);
                let to = self.vector(narrow)?;
                let facing = (kind & kind::FACING != 0).then(|| self.vector(narrow)).transpose()?;
                Entry::Move(Move { who, to, facing })
            }
            kind::CONTENT => Entry::Content(self.value()?),
            kind::START => {
                return Ok(Save::from_plain(self.decoder.decode(&mut self.rest)?)
                    .ok()
                    .map(Entry::Start));
            }
            kind::ADVANCE => Entry::Advance(self.value()?),
            kind::COMMAND => Entry::Command(self.decoder.decode(&mut self.rest)?),
            kind::EVENT => Entry::Event(self.decoder.decode(&mut self.rest)?),
            kind::SHORTCUT => Entry::Shortcut(self.value()?),
            kind::DIGEST => Entry::Digest(self.value()?),
            kind::END => Entry::End,
            0 if self.rest.iter().all(|&byte| byte == 0) => return Err(Undecodable::CutShort),
            _ => return Err(Undecodable::Damaged),
        }))
    }

    fn chunk<const N: usize>(&mut self) -> Result<[u8; N], Undecodable> {
        let (chunk, rest) = self.rest.split_first_chunk().ok_or(Undecodable::CutShort)?;
        self.rest = rest;
        Ok(*chunk)
    }

    fn vector(&mut self, narrow: bool) -> Result<Vec3, Undecodable> {
        let mut number = || match narrow {
            true => self.chunk().map(|it| f32::from_le_bytes(it).into()),
            false => self.chunk().map(f64::from_le_bytes),
        };
        Ok(Vec3::new(number()?, number()?, number()?))
    }

    fn value<T: DeserializeOwned>(&mut self) -> Result<T, Undecodable> {
        let (value, rest) = postcard::take_from_bytes(self.rest).map_err(|error| match error {
            postcard::Error::DeserializeUnexpectedEnd => Undecodable::CutShort,
            _ => Undecodable::Damaged,
        })?;
        self.rest = rest;
        Ok(value)
    }
}
