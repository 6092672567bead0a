//! The RON form: a list, whose entries are read one by one so that the last may be unfinished.

use std::io::Write;

use gas_core::plain::Plain;
use gas_core::{Duration, Save, Source, Vec3};
use serde::Deserialize;

use super::entry::{Entry, Move};
use super::{FORMAT, RecordingError};

pub(super) fn begin(out: &mut Vec<u8>) {
    let _ = writeln!(out, "[\nRecording(format: {FORMAT}),");
}

pub(super) fn put(entry: &Entry, out: &mut Vec<u8>) {
    // As `Plain` spells numbers, so that converting a file back and forth changes no line.
    let number = |value: f64| match format!("{value:?}") {
        text if text != "-0.0" && value.abs() <= Vec3::LIMIT => {
            text.trim_end_matches(".0").to_owned()
        }
        text => text,
    };
    let vector = |Vec3 { x, y, z }| format!("({}, {}, {})", number(x), number(y), number(z));
    // Writing to memory cannot fail.
    let _ = match entry {
        Entry::Content(content) => {
            let lines: String = content
                .definitions
                .iter()
                .map(|(name, hash)| format!("    {name:?}: {hash:#018x},\n"))
                .collect();
            writeln!(
                out,
                "Content(fingerprint: {:#018x}, definitions: {{\n{lines}}}),",
                content.fingerprint
            )
        }
        Entry::Start(save) => writeln!(out, "Start{:#},", save.as_plain()),
        Entry::Advance(time) if Duration::from_secs(time.as_secs()) == *time => {
            writeln!(out, "Do(Advance({})),", time.as_secs())
        }
        Entry::Advance(time) => writeln!(out, "Do(Advance(Units({}))),", time.units()),
        Entry::Move(Move { who, to, facing }) => {
            let facing = facing.map(|it| format!(", facing: {}", vector(it))).unwrap_or_default();
            writeln!(out, "Do(Move(who: \"{who}\", to: {}{facing})),", vector(*to))
        }
        Entry::Command(command) => writeln!(out, "Do({command}),"),
        Entry::Event(event) => writeln!(out, "    Event{event},"),
        Entry::Shortcut(_) => Ok(()),
        Entry::Digest(digest) => writeln!(out, "Digest({digest:#018x}),"),
        Entry::End => writeln!(out, "]"),
    };
}

#[derive(Deserialize)]
struct Header {
    format: u32,
}

/// Whether a file that begins with these bytes is a recording.
pub(super) fn begins(bytes: &[u8]) -> bool {
    Splitter::open(&encoding_rs::UTF_8.decode(bytes).0).is_some()
}

/// Says whether the file is whole.
pub(super) fn read(bytes: &[u8], mut each: impl FnMut(Entry)) -> Result<bool, RecordingError> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    let mut splitter = Splitter::open(&text).ok_or(RecordingError::NotARecording)?;
    let damaged = |at: usize, why: &str| {
        RecordingError::Damaged(format!(
            "in the entry at line {}: {why}",
            1 + text[..at].matches('\n').count()
        ))
    };
    while let Some((at, written)) =
        splitter.next_entry().map_err(|at| damaged(at, "its brackets or quotes do not pair up"))?
    {
        if malformed && written.contains(char::REPLACEMENT_CHARACTER) {
            return Err(damaged(at, "this is not valid UTF-8 text"));
        }
        match written.strip_prefix("Recording").map(ron::from_str::<Header>) {
            Some(Ok(Header { format })) if format > FORMAT => {
                return Err(RecordingError::Newer(format));
            }
            Some(Ok(_)) => {}
            Some(Err(error)) => return Err(damaged(at, &error.code.to_string())),
            None => each(parse(written).map_err(|why| damaged(at, &why))?),
        }
    }
    let whole = splitter.eat("]");
    if whole {
        splitter.skip_blank();
        if splitter.at < text.len() {
            return Err(damaged(splitter.at, "it follows the end of the recording"));
        }
        each(Entry::End);
    }
    Ok(whole)
}

fn parse(written: &str) -> Result<Entry, String> {
    let (name, value) = written.split_at(written.find('(').unwrap_or(written.len()));
    let node = || Source::new("", value).parse().map_err(|error| error.message().to_owned());
    let told = |error: ron::error::SpannedError| error.code.to_string();
    match name.trim_end() {
        "Content" => ron::from_str(value).map(Entry::Content).map_err(told),
        "Start" => Save::from_ron(value).map(Entry::Start).map_err(|error| error.to_string()),
        "Do" => Ok(Entry::Command(Plain::from_node(
            node()?.argument("", 0).ok_or("`Do` takes a command")?,
        ))),
        "Event" => Ok(Entry::Event(Plain::from_node(&node()?))),
        "Digest" => ron::from_str(value).map(|(digest,)| Entry::Digest(digest)).map_err(told),
        _ => Err("expected `Content`, `Start`, `Do`, `Event` or `Digest`".into()),
    }
}

/// Finds the entries by their brackets.
struct Splitter<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Splitter<'a> {
    fn open(text: &'a str) -> Option<Self> {
        let mut splitter = Self { text, at: 0 };
        let opened = splitter.eat("[");
        splitter.skip_blank();
        (opened && splitter.rest().starts_with("Recording")).then_some(splitter)
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn skip_blank(&mut self) {
        loop {
            let rest = self.rest().trim_start();
            let comment =
                [("//", "\n"), ("/*", "*/")].into_iter().find(|it| rest.starts_with(it.0));
            let after = comment.map(|(_, close)| rest.split_once(close).map_or("", |it| it.1));
            self.at = self.text.len() - after.unwrap_or(rest).len();
            if after.is_none() {
                return;
            }
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_blank();
        let found = self.rest().starts_with(token);
        self.at += if found { token.len() } else { 0 };
        found
    }

    /// The next whole entry with its place. The error is the place of one that is not closed,
    /// although the file goes on to its end.
    fn next_entry(&mut self) -> Result<Option<(usize, &'a str)>, usize> {
        self.eat(",");
        self.skip_blank();
        let (start, bytes) = (self.at, self.text.as_bytes());
        let (mut at, mut depth, mut quoted) = (start, 0_usize, false);
        while let Some(&byte) = bytes.get(at) {
            match byte {
                b'\n' if quoted => return Err(start),
                b'\\' if quoted => at += 1,
                b'"' => quoted = !quoted,
                _ if quoted => {}
                b'/' if matches!(bytes.get(at + 1), Some(b'/' | b'*')) => {
                    self.at = at;
                    self.skip_blank();
                    at = self.at - 1;
                }
                b']' if at == start => return Ok(None),
                b'(' => depth += 1,
                b')' if depth > 1 => depth -= 1,
                b')' => {
                    self.at = at + 1;
                    return Ok(Some((start, &self.text[start..self.at])));
                }
                _ => {}
            }
            at += 1;
        }
        self.at = self.text.len();
        if self.text.trim_end().ends_with("\n]") { Err(start) } else { Ok(None) }
    }
}
