//! `DefaultGameplayTags.ini`, and the lists under `Config/Tags`.
//!
//! These are not plain INI: keys repeat, carry an operator, and hold structs.

use std::collections::{BTreeSet, HashMap};

use gas_core::{Diagnostic, Source, Span};

use super::content::{Content, Redirect, Tag, Text};
use super::{place, table};

/// One line's `(Field="value",..)`.
struct Fields<'a> {
    whole: Span,
    given: Vec<(&'a str, Text)>,
}

/// The entries of one key, which later lines can take back.
struct List<T> {
    added: Vec<(String, T)>,
    /// For each name that was removed, how many entries had been added by then.
    removed: HashMap<String, usize>,
}

pub(super) fn read(source: &Source, content: &mut Content) -> Result<(), Diagnostic> {
    let (mut tags, mut restricted, mut redirects) = (List::new(), List::new(), List::new());
    let mut ignored = Vec::new();
    for line in source.text().lines().map(str::trim) {
        if line.is_empty() || line.starts_with([';', '#', '[']) || line.starts_with("//") {
            continue;
        }
        let here = place(source, line);
        let Some((key, value)) = line.split_once('=') else {
            content.report(Diagnostic::error(&here, "expected `Key=Value`"));
            continue;
        };
        let (name, value) = (key.trim_start_matches(['+', '-', '.', '!']).trim(), value.trim());
        let mut tag = || {
            let mut fields = Fields::read(source, value)?;
            let name = fields.need("Tag")?;
            let comment = fields.take("DevComment").map(|it| it.text).unwrap_or_default();
            ignored.extend(fields.given.iter().map(|it| it.0));
            Ok((name.text.to_lowercase(), Tag { name, comment }))
        };
        let outcome = match name.to_lowercase().as_str() {
            "gameplaytaglist" => tags.change(key, &mut tag),
            "restrictedgameplaytaglist" => restricted.change(key, &mut tag),
            "gameplaytagredirects" => redirects.change(key, || {
                let mut fields = Fields::read(source, value)?;
                let (old, new) = (fields.need("OldTagName")?, fields.need("NewTagName")?);
                ignored.extend(fields.given.iter().map(|it| it.0));
                Ok((old.text.to_lowercase(), Redirect { old, new }))
            }),
            "gameplaytagtablelist" => {
                let message = "the tags of this table are left out: it is a binary asset";
                Err(Diagnostic::warning(&place(source, value), message).with_help(table::EXPORT))
            }
            "restrictedconfigfiles" => {
                let message = "the tags of this other file are left out, unless it is imported too";
                Err(Diagnostic::warning(&place(source, value), message))
            }
            _ if name.contains('(') => Err(Diagnostic::error(&here, "expected `Key=Value`")),
            _ => {
                ignored.push(name);
                Ok(())
            }
        };
        outcome.unwrap_or_else(|diagnostic| content.report(diagnostic));
    }
    let before = content.entries_met();
    tags.remaining().chain(restricted.remaining()).for_each(|tag| content.add_tag(tag));
    redirects.remaining().for_each(|redirect| content.add_redirect(redirect));
    if let Some(first) = ignored.first().filter(|_| content.entries_met() > before) {
        let names = Vec::from_iter(BTreeSet::from_iter(ignored.iter().copied())).join(", ");
        let message = format!("settings that have no counterpart are left out: {names}");
        content.report(Diagnostic::warning(&place(source, first), message));
    }
    Ok(())
}

impl<T> List<T> {
    fn new() -> Self {
        Self { added: Vec::new(), removed: HashMap::new() }
    }

    fn remaining(self) -> impl Iterator<Item = T> {
        let stays = move |at, name: &str| self.removed.get(name).is_none_or(|&before| at >= before);
        self.added
            .into_iter()
            .enumerate()
            .filter_map(move |(at, (name, it))| stays(at, &name).then_some(it))
    }

    /// `!Key` clears the list, `-Key` removes an entry, and anything else adds one.
    fn change(
        &mut self,
        key: &str,
        entry: impl FnOnce() -> Result<(String, T), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        match key.chars().next() {
            Some('!') => *self = Self::new(),
            Some('-') => drop(self.removed.insert(entry()?.0, self.added.len())),
            _ => self.added.push(entry()?),
        }
        Ok(())
    }
}

impl<'a> Fields<'a> {
    fn read(source: &Source, value: &'a str) -> Result<Self, Diagnostic> {
        let expected = |wanted, rest: &str| {
            Diagnostic::error(&place(source, &rest[..0]), format!("expected {wanted}"))
        };
        let mut given = Vec::new();
        let mut rest = value.strip_prefix('(').ok_or_else(|| expected("`(`", value))?.trim_start();
        while !rest.starts_with(')') {
            let (name, after) = rest.split_once('=').ok_or_else(|| expected("a field", rest))?;
            let written = after.trim_start();
            let (text, length) = match written.strip_prefix('"') {
                Some(inside) => {
                    unquote(inside).ok_or_else(|| expected("a closed quote", written))?
                }
                None => {
                    let length = written.find([',', ')']).unwrap_or(written.len());
                    (written[..length].to_owned(), length)
                }
            };
            let span = place(source, &written[..length]);
            given.push((name.trim(), Text { text: text.trim().to_owned(), span }));
            rest = written[length..].trim_start();
            if !rest.starts_with(')') {
                rest = rest.strip_prefix(',').ok_or_else(|| expected("`,` or `)`", rest))?;
                rest = rest.trim_start();
            }
        }
        let after = rest[1..].trim_start();
        if !(after.is_empty() || after.starts_with([';', '#']) || after.starts_with("//")) {
            return Err(expected("the end of the line", after));
        }
        Ok(Self { whole: place(source, value), given })
    }

    fn take(&mut self, name: &str) -> Option<Text> {
        let at = self.given.iter().position(|it| it.0.eq_ignore_ascii_case(name))?;
        Some(self.given.remove(at).1)
    }

    fn need(&mut self, name: &str) -> Result<Text, Diagnostic> {
        self.take(name)
            .ok_or_else(|| Diagnostic::error(&self.whole, format!("`{name}` is missing")))
    }
}

/// The text up to the closing quote, and how long it was written with both quotes.
fn unquote(inside: &str) -> Option<(String, usize)> {
    let (mut text, mut characters) = (String::new(), inside.char_indices());
    loop {
        match characters.next()? {
            (at, '"') => return Some((text, at + 2)),
            (_, '\\') => match characters.next()?.1 {
                'n' | 'r' | 't' => text.push(' '),
                escaped => text.push(escaped),
            },
            (_, character) => text.push(character),
        }
    }
}
