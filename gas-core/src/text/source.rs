use std::fmt;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::{Diagnostic, Node, parse};
use crate::limits;

/// A text with the name that messages show for it. Cloning is cheap.
#[derive(Clone)]
pub struct Source(Arc<Text>);

struct Text {
    name: String,
    text: String,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    /// A text that is already in memory. Every kind of line break becomes `\n`.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let mut text = text.into();
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        Self(Arc::new(Text { name: name.into(), text, line_starts: OnceLock::new() }))
    }

    /// Decodes UTF-8, or UTF-16 with a byte-order mark.
    pub fn decode(name: impl Into<String>, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let name = name.into();
        refuse_oversized(&name, bytes.len())?;
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        let source = Self::new(name, text);
        let fault = if malformed { char::REPLACEMENT_CHARACTER } else { '\0' };
        match source.text().find(fault) {
            None => Ok(source),
            Some(at) => {
                Err(Diagnostic::error(&source.span(at..at), "this is not valid UTF-8 text")
                    .with_help("save the file as UTF-8, or as UTF-16 with a byte-order mark"))
            }
        }
    }

    /// Reads and decodes a file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let name = path.as_ref().display().to_string();
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| Diagnostic::unplaced(format!("cannot read {name}: {error}")))?;
        Self::decode(name, &bytes)
    }

    /// Parses the text as one RON value, or gives its first mistake.
    pub fn parse(&self) -> Result<Node, Diagnostic> {
        refuse_oversized(self.name(), self.text().len())?;
        self.parse_any_size()
    }

    /// Parses the text as far as its mistakes allow.
    pub(crate) fn parse_reporting(&self, found: &mut Vec<Diagnostic>) -> Option<Node> {
        refuse_oversized(self.name(), self.text().len()).map_err(|error| found.push(error)).ok()?;
        parse::parse(self, found)
    }

    /// For saves, which have a limit of their own.
    pub(crate) fn parse_any_size(&self) -> Result<Node, Diagnostic> {
        let mut found = Vec::new();
        parse::parse(self, &mut found)
            .filter(|_| found.is_empty())
            .ok_or_else(|| found.swap_remove(0))
    }

    /// The name that messages show, usually a path.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The whole text.
    #[inline]
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// Points at a range of bytes in the text.
    pub fn span(&self, range: Range<usize>) -> Span {
        let clamp = |at| self.text().floor_char_boundary(at) as u32;
        Span {
            source: self.clone(),
            start: clamp(range.start),
            end: clamp(range.end.max(range.start)),
        }
    }

    /// The number of the line that holds this byte, from 1, and its range without the line break.
    pub(super) fn line_at(&self, at: usize) -> (usize, Range<usize>) {
        let text = self.text();
        let starts = self.0.line_starts.get_or_init(|| {
            std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect()
        });
        let number = starts.partition_point(|&start| start <= at);
        let start = starts[number - 1];
        let end = starts.get(number).copied().unwrap_or(text.len());
        (number, start..start + text[start..end].trim_end_matches('\n').len())
    }
}

fn refuse_oversized(name: &str, bytes: usize) -> Result<(), Diagnostic> {
    if bytes as u64 > limits::FILE_BYTES {
        let limit = limits::FILE_BYTES >> 20;
        return Err(Diagnostic::unplaced(format!(
            "{name} is over the limit of {limit} MiB a file"
        )));
    }
    Ok(())
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A span's source, start and end. The spans of one source sort together.
pub(crate) type Place = (usize, u32, u32);

/// A stretch of a [`Source`].
#[derive(Clone, Debug)]
pub struct Span {
    source: Source,
    start: u32,
    end: u32,
}

impl Span {
    /// The text that is pointed at.
    pub fn text(&self) -> &str {
        &self.source.text()[self.range()]
    }

    /// The `//` lines right above it, without their slashes, when it is the first thing on its line.
    pub fn comment(&self) -> Vec<&str> {
        let before = self.source.text()[..self.range().start].trim_end_matches([' ', '\t']);
        let above = before.strip_suffix('\n').unwrap_or_default().rsplit('\n');
        let mut lines: Vec<_> =
            above.map_while(|line| Some(line.trim().strip_prefix("//")?.trim_start())).collect();
        lines.reverse();
        lines
    }

    pub(crate) fn source(&self) -> &Source {
        &self.source
    }

    pub(crate) fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Tells places apart, across sources too.
    pub(crate) fn identity(&self) -> Place {
        (Arc::as_ptr(&self.source.0).addr(), self.start, self.end)
    }

    pub(crate) fn contains(&self, inner: &Span) -> bool {
        Arc::ptr_eq(&self.source.0, &inner.source.0)
            && self.start <= inner.start
            && inner.end <= self.end
    }
}

/// The `.ron` files under a folder, sorted, without hidden ones. A file stands for itself.
pub fn ron_files(path: impl AsRef<Path>) -> Result<Vec<PathBuf>, Diagnostic> {
    let path = path.as_ref();
    let walk = walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    let hidden = |entry: &walkdir::DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !hidden(entry)) {
        let entry = entry.map_err(|error| Diagnostic::unplaced(error.to_string()))?;
        let is_ron = entry.path().extension().is_some_and(|end| end.eq_ignore_ascii_case("ron"));
        if entry.file_type().is_file() && (is_ron || entry.depth() == 0) {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}
