//! A save as text, as bytes, and as a file.

use std::io::{Read, Write};
use std::path::Path;

use twox_hash::XxHash3_64;

use super::{FORMAT, Save, SaveError};
use crate::plain::{Decoder, Encoder, Plain};
use crate::{Diagnostics, Source, limits};

/// Starts the binary form. A checksum of the rest follows it.
const MAGIC: &[u8] = b"\0gas save\n";

impl Save {
    /// As RON, to read, diff and commit.
    pub fn to_ron(&self) -> String {
        format!("{:#}\n", self.0)
    }

    /// Reads what [`to_ron`](Self::to_ron) wrote.
    pub fn from_ron(text: &str) -> Result<Self, SaveError> {
        Self::parse(Source::new("<save>", text))
    }

    fn parse(source: Source) -> Result<Self, SaveError> {
        within_limit(source.text().as_bytes())?;
        Self::from_plain(Plain::from_node(&source.parse_any_size().map_err(Diagnostics::from)?))
    }

    /// The same data, compact and with a checksum.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut body = Vec::new();
        Encoder::default().encode(&self.0, &mut body);
        [MAGIC, &XxHash3_64::oneshot(&body).to_le_bytes(), &body].concat()
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SaveError> {
        let damaged = |why: &str| SaveError::Damaged(why.to_owned());
        let (checksum, mut body) = within_limit(bytes)?
            .strip_prefix(MAGIC)
            .and_then(<[u8]>::split_first_chunk)
            .ok_or_else(|| damaged("it is not a save"))?;
        if XxHash3_64::oneshot(body).to_le_bytes() != *checksum {
            return Err(damaged("it is cut short, or its bytes have changed"));
        }
        Self::from_plain(
            Decoder::default().decode(&mut body).map_err(|error| damaged(&error.to_string()))?,
        )
    }

    /// The value behind both forms, for files that hold a save among other things.
    pub fn as_plain(&self) -> &Plain {
        &self.0
    }

    /// Takes that value back.
    pub fn from_plain(plain: Plain) -> Result<Self, SaveError> {
        match plain.count("format") {
            Some(1..=FORMAT) => Ok(Self(plain)),
            Some(format @ 1..) => Err(SaveError::Newer(format)),
            _ => Err(SaveError::Damaged("it is not a save".to_owned())),
        }
    }

    /// Writes a file: RON if its name ends in `.ron`, and bytes if not.
    ///
    /// The file is replaced in one step, so a crash or a full disk leaves the old one whole.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        let path = path.as_ref();
        let as_text = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("ron"));
        let bytes = if as_text { self.to_ron().into_bytes() } else { self.to_bytes() };
        Ok(write_atomically(path, within_limit(&bytes)?)?)
    }

    /// Reads a file in either form.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, SaveError> {
        let mut bytes = Vec::new();
        std::fs::File::open(&path)?.take(limits::SAVE_BYTES + 1).read_to_end(&mut bytes)?;
        if within_limit(&bytes)?.starts_with(MAGIC) {
            return Self::from_bytes(&bytes);
        }
        match encoding_rs::UTF_8.decode(&bytes) {
            (text, _, false) => Self::parse(Source::new(path.as_ref().display().to_string(), text)),
            _ => Err(SaveError::Damaged("it is neither text nor a binary save".to_owned())),
        }
    }
}

/// Replaces a file in one step, so that a crash or a full disk leaves the old one whole.
///
/// A link is followed, and a device or a pipe is written as it is.
pub fn write_atomically(path: impl AsRef<Path>, bytes: &[u8]) -> std::io::Result<()> {
    let path = path.as_ref();
    if path.metadata().is_ok_and(|it| !it.is_file()) {
        return std::fs::write(path, bytes);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    let mut file =
        tempfile::Builder::new().make_in(folder, |draft| std::fs::File::create_new(draft))?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

fn within_limit(bytes: &[u8]) -> Result<&[u8], SaveError> {
    if bytes.len() as u64 > limits::SAVE_BYTES { Err(SaveError::TooLarge) } else { Ok(bytes) }
}
