//! RON's brackets and punctuation.
//!
//! `ron` decodes the literals. Its untyped reading keeps neither positions nor variant names, and
//! stops at the first mistake, so the structure is read here.

use std::sync::Arc;

use super::{Arguments, Diagnostic, Name, Node, Source, Span, Value};
use crate::limits;

type Parsed<T> = Result<T, Diagnostic>;

/// What people write by habit from other languages, and what RON wants instead.
const SLIPS: [(&str, &str); 5] = [
    ("=", "write `:` instead of `=`"),
    (";", "write `,` instead of `;`"),
    ("#", "a comment starts with `//`"),
    ("“”„‘’«»", "write plain quotes, `\"`"),
    ("+-*/<>", "a formula goes in quotes"),
];

/// The text's value. Missing commas are reported and read past; any other mistake ends the reading.
pub(super) fn parse(source: &Source, found: &mut Vec<Diagnostic>) -> Option<Node> {
    let mut parser = Parser { source, at: 0, open: Vec::new(), runaway: None, commas: Vec::new() };
    let parsed = parser.whole();
    parser.commas.sort_unstable();
    let missing = |&at: &usize| Diagnostic::error(&source.span(at..at), "a `,` is missing here");
    found.extend(parser.commas.iter().take(limits::DIAGNOSTICS + 1).map(missing));
    parsed.map_err(|error| found.push(error)).ok()
}

struct Parser<'a> {
    source: &'a Source,
    at: usize,
    /// Where the brackets that are still open start.
    open: Vec<usize>,
    /// The latest string of several lines, which may be missing its closing quote.
    runaway: Option<Span>,
    /// Where commas are missing.
    commas: Vec<usize>,
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200e}' | '\u{200f}' | '\u{feff}')
}

fn in_token(c: char) -> bool {
    match c {
        'a'..='z' | 'A'..='Z' | '0'..='9' | '_' | '.' | '+' | '-' | '#' | '%' => true,
        _ => !c.is_ascii() && !is_blank(c) && !SLIPS[3].0.contains(c),
    }
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.source.text()[self.at..]
    }

    fn whole(&mut self) -> Parsed<Node> {
        self.skip_blank()?;
        // Attributes such as `#![enable(implicit_some)]` ask for what is always allowed here.
        while let Some(length) = self.rest().strip_prefix("#!").and_then(|rest| rest.find(']')) {
            self.at += length + 3;
            self.skip_blank()?;
        }
        if self.rest().is_empty() {
            return Err(self
                .fail(0, "the file is empty")
                .with_help("the least it can hold is `()`"));
        }
        let node = self.node()?;
        self.skip_blank()?;
        match self.rest().chars().next() {
            None => Ok(node),
            Some(':') => Err(self
                .unexpected("the end of the file")
                .with_help("put `(` and `)` around the whole file")),
            Some(_) => {
                let end = node.span.range().end;
                let last = self.source.span(end - 1..end);
                Err(self
                    .unexpected("the end of the file")
                    .with_related(&last, "its value ends here"))
            }
        }
    }

    #[inline(always)]
    fn skip_blank(&mut self) -> Parsed<()> {
        match self.source.text().as_bytes()[self.at..] {
            [next, ..] if next.is_ascii_graphic() && next != b'/' => {}
            [b' ', next, ..] if next.is_ascii_graphic() && next != b'/' => self.at += 1,
            _ => return self.skip_any_blank(),
        }
        Ok(())
    }

    fn skip_any_blank(&mut self) -> Parsed<()> {
        loop {
            self.skip_while(is_blank);
            match self.rest().as_bytes() {
                [b'/', b'/', ..] => self.skip_while(|c| c != '\n'),
                [b'/', b'*', ..] => self.skip_block_comment()?,
                _ => return Ok(()),
            }
        }
    }

    fn skip_block_comment(&mut self) -> Parsed<()> {
        let (bytes, mut length, mut open) = (self.rest().as_bytes(), 2, 1);
        while open > 0 {
            (length, open) = match bytes[length..] {
                [b'/', b'*', ..] => (length + 2, open + 1),
                [b'*', b'/', ..] => (length + 2, open - 1),
                [] => return Err(self.fail(2, "this comment is never closed")),
                _ => (length + 1, open),
            };
        }
        self.at += length;
        Ok(())
    }

    #[inline(always)]
    fn skip_while(&mut self, wanted: impl Fn(char) -> bool) {
        // Nearly all of a file is ASCII, which needs no decoding.
        let bytes = &self.source.text().as_bytes()[self.at..];
        let plain = bytes.iter().take_while(|it| it.is_ascii() && wanted(char::from(**it))).count();
        self.at += plain;
        if bytes.get(plain).is_some_and(|it| !it.is_ascii()) {
            self.at += self.rest().find(|c| !wanted(c)).unwrap_or(self.rest().len());
        }
    }

    #[inline(always)]
    fn eat(&mut self, token: char) -> Parsed<bool> {
        self.skip_blank()?;
        let found = self.rest().starts_with(token);
        self.at += usize::from(found);
        Ok(found)
    }

    fn colon(&mut self) -> Parsed<()> {
        if self.eat(':')? { Ok(()) } else { Err(self.unexpected("`:`")) }
    }

    fn fail(&self, length: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(&self.source.span(self.at..self.at + length), message)
    }

    fn unexpected(&self, wanted: &str) -> Diagnostic {
        let rest = self.rest();
        let open = self.open.last().map(|&at| self.source.span(at..at + 1));
        let Some(next) = rest.chars().next() else {
            return match open {
                Some(open) => {
                    Diagnostic::error(&open, format!("this `{}` is never closed", open.text()))
                }
                None => self.fail(0, format!("expected {wanted}, found the end of the file")),
            };
        };
        let length = rest.find(|c| !in_token(c)).unwrap_or(rest.len()).max(next.len_utf8());
        let found = if next == '"' { "a string".into() } else { format!("`{}`", &rest[..length]) };
        let error = self.fail(length, format!("expected {wanted}, found {found}"));
        let runaway = self.runaway.as_ref().filter(|string| string.range().end == self.at);
        let before = &self.source.text().as_bytes()[..self.at];
        if let Some(string) = runaway {
            error.with_related(string, "this string may be missing its closing quote")
        } else if let Some((_, help)) = SLIPS.into_iter().find(|slip| slip.0.contains(next)) {
            error.with_help(help)
        } else if next.is_ascii_digit() && matches!(before, [.., b'0'..=b'9', b',']) {
            error.with_help("write decimals with a point, as in `1.5`")
        } else if let Some(open) = open.filter(|_| matches!(next, ')' | ']' | '}' | ':' | '"')) {
            error.with_related(&open, "this is still open")
        } else {
            error
        }
    }

    fn node(&mut self) -> Parsed<Node> {
        self.skip_blank()?;
        let (start, rest) = (self.at, self.rest());
        let value = match rest.as_bytes() {
            [b'[', ..] => Value::List(self.bracketed(']', Self::node)?),
            [b'{', ..] => Value::Map(self.bracketed('}', |this| {
                let key = this.node()?;
                this.colon()?;
                Ok((key, this.node()?))
            })?),
            [b'(', ..] => Value::Call(None, self.arguments()?),
            [b'"', ..] => self.string()?,
            [b'r', ..] if rest[1..].trim_start_matches('#').starts_with('"') => {
                self.raw_string()?
            }
            [b'\'', ..] => self.quoted('\'').map(|_| Value::Literal)?,
            _ => self.word()?,
        };
        Ok(Node { span: self.source.span(start..self.at), value })
    }

    fn quoted(&mut self, quote: char) -> Parsed<&'a str> {
        let (rest, mut escaped) = (self.rest(), false);
        let closes = |c| {
            let closes = c == quote && !escaped;
            escaped = c == '\\' && !escaped;
            closes
        };
        let inside = rest[1..].find(closes).ok_or_else(|| self.unclosed_quote())?;
        self.at += inside + 2;
        Ok(&rest[..inside + 2])
    }

    fn unclosed_quote(&self) -> Diagnostic {
        self.fail(1, "this quote is never closed")
    }

    fn string(&mut self) -> Parsed<Value> {
        let start = self.at;
        let written = self.quoted('"')?;
        let span = || self.source.span(start..self.at);
        if written.contains('\n') {
            self.runaway = Some(span());
        }
        let unescaped = written.contains('\\').then(|| ron::from_str::<String>(written));
        let unescaped = unescaped.transpose().map_err(|_| {
            Diagnostic::error(&span(), "this string has a `\\` that starts no valid escape")
                .with_help("write `\\\\` for a backslash")
        })?;
        Ok(Value::Text(unescaped.map(Arc::from)))
    }

    fn raw_string(&mut self) -> Parsed<Value> {
        let hashes = self.rest()[1..].find('"').unwrap_or_default();
        let closing = format!("\"{}", "#".repeat(hashes));
        let inside =
            self.rest()[hashes + 2..].find(&closing).ok_or_else(|| self.unclosed_quote())?;
        self.at += hashes + 2 + inside + closing.len();
        Ok(Value::Text(None))
    }

    fn name(&mut self, wanted: &str) -> Parsed<Name> {
        if !self.rest().starts_with(|c: char| c == '_' || (c.is_alphabetic() && in_token(c))) {
            return Err(self.unexpected(wanted));
        }
        let start = self.at;
        self.skip_while(in_token);
        Ok(Name(self.source.span(start..self.at)))
    }

    fn word(&mut self) -> Parsed<Value> {
        if matches!(self.rest().as_bytes(), [b'0'..=b'9' | b'+' | b'-' | b'.', ..]) {
            self.skip_while(in_token);
            return Ok(Value::Literal);
        }
        let (name, end) = (self.name("a value")?, self.at);
        self.skip_blank()?;
        if self.rest().starts_with('(') {
            return Ok(Value::Call(Some(name), self.arguments()?));
        }
        self.at = end;
        Ok(Value::Call(Some(name), Arguments::Named(Arc::default())))
    }

    fn arguments(&mut self) -> Parsed<Arguments> {
        let start = self.at;
        self.at += 1;
        let named = self.eat(')')? || self.field_follows()?;
        self.at = start;
        if !named {
            let value = |this: &mut Self| match this.field_follows()? {
                false => this.node(),
                true => Err(this
                    .fail(1, "a named field follows values without names")
                    .with_help("name all of them or none, or close the bracket before this")),
            };
            return self.bracketed(')', value).map(Arguments::Positional);
        }
        let fields = self.bracketed(')', |this| {
            let name = this.name("a field's name")?;
            this.colon()?;
            Ok((name, this.node()?))
        })?;
        if let Some((extra, _)) = fields.get(limits::FIELDS) {
            let message = format!("there are more fields than the limit of {}", limits::FIELDS);
            return Err(Diagnostic::error(&extra.0, message));
        }
        Ok(Arguments::Named(fields))
    }

    fn field_follows(&mut self) -> Parsed<bool> {
        let start = self.at;
        self.skip_while(in_token);
        let follows = self.at > start && (self.eat(':')? || self.eat('=')?);
        self.at = start;
        Ok(follows)
    }

    /// The items from the bracket at hand to `close`.
    fn bracketed<T>(
        &mut self,
        close: char,
        item: impl Fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<Arc<[T]>> {
        if self.open.len() == limits::NESTING {
            let limit = limits::NESTING;
            return Err(self.fail(1, format!("values are nested deeper than the limit of {limit}")));
        }
        self.open.push(self.at);
        self.at += 1;
        let mut items = Vec::new();
        let mut gap = None;
        while !self.eat(close)? {
            items.push(item(self)?);
            // Only an item that reads well shows that the comma was all that was missing.
            self.commas.extend(gap.take());
            let end = self.at;
            if !self.eat(',')? && !self.rest().starts_with(close) {
                let new_line = self.source.text()[end..self.at].contains('\n');
                let starts_item = self.rest().starts_with(|c| in_token(c) || "\"([{".contains(c));
                if !(new_line && starts_item || end < self.at && self.field_follows()?) {
                    return Err(self.unexpected(&format!("`,` or `{close}`")));
                }
                gap = Some(end);
            }
        }
        self.open.pop();
        Ok(items.into())
    }
}
