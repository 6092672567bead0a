//! Finds where each value of a RON text starts and ends.
//!
//! `ron` judges the syntax and decodes the literals. Its untyped reading keeps neither positions
//! nor variant names, so a second pass over the accepted text collects those.

use std::sync::Arc;

use serde::de::IgnoredAny;

use super::{Arguments, Diagnostic, Name, Node, Source, Value};
use crate::limits;

pub(super) fn parse(source: &Source) -> Result<Node, Diagnostic> {
    // ron counts up to two levels for each bracket.
    let options = ron::Options::default().with_recursion_limit(2 * limits::NESTING + 2);
    options.from_str::<IgnoredAny>(source.text()).map_err(|error| syntax_error(source, &error))?;
    let mut outliner = Outliner { source, at: 0 };
    outliner.skip_attributes();
    outliner.node(0)
}

fn too_deep() -> String {
    format!("values are nested deeper than the limit of {}", limits::NESTING)
}

fn syntax_error(source: &Source, error: &ron::error::SpannedError) -> Diagnostic {
    let ron::error::Position { line, col } = error.span.end;
    let before = source.text().split_inclusive('\n').take(line.saturating_sub(1));
    let line_start: usize = before.map(str::len).sum();
    let columns = source.text()[line_start..].chars().take(col.saturating_sub(1));
    let at = line_start + columns.map(char::len_utf8).sum::<usize>();
    let message = match &error.code {
        ron::Error::ExceededRecursionLimit => too_deep(),
        ron::Error::Eof => "the file ends before its value is complete".to_owned(),
        code => format!("invalid RON: {code}"),
    };
    Diagnostic::error(&source.span(at..at), message)
}

struct Outliner<'a> {
    source: &'a Source,
    at: usize,
}

impl<'a> Outliner<'a> {
    fn rest(&self) -> &'a str {
        self.source.text().get(self.at..).unwrap_or_default()
    }

    fn skip_blank(&mut self) {
        loop {
            let blank = |c: char| c.is_whitespace() || matches!(c, '\u{200e}' | '\u{200f}');
            self.skip_while(blank);
            if self.rest().starts_with("//") {
                self.skip_while(|c| c != '\n');
            } else if self.rest().starts_with("/*") {
                self.skip_block_comment();
            } else {
                return;
            }
        }
    }

    fn skip_block_comment(&mut self) {
        let mut open = 0;
        loop {
            let (length, change) = match self.source.text().as_bytes()[self.at..] {
                [b'/', b'*', ..] => (2, 1),
                [b'*', b'/', ..] => (2, -1),
                [] => return,
                _ => (1, 0),
            };
            self.at += length;
            open += change;
            if open == 0 {
                return;
            }
        }
    }

    fn skip_while(&mut self, wanted: impl Fn(char) -> bool) {
        self.at += self.rest().find(|c| !wanted(c)).unwrap_or(self.rest().len());
    }

    /// Skips `#![enable(..)]` and the like.
    fn skip_attributes(&mut self) {
        while self.eat('#') {
            while !self.eat(']') && !self.rest().is_empty() {
                match self.rest().chars().next() {
                    Some('"') => self.skip_quoted('"'),
                    other => self.at += other.map_or(0, char::len_utf8),
                }
            }
        }
    }

    fn skip_quoted(&mut self, quote: char) {
        let mut escaped = false;
        let closes = |c| {
            let closes = c == quote && !escaped;
            escaped = c == '\\' && !escaped;
            closes
        };
        self.at += self.rest()[1..].find(closes).map_or(self.rest().len(), |at| at + 2);
    }

    fn eat(&mut self, token: char) -> bool {
        self.skip_blank();
        let found = self.rest().starts_with(token);
        self.at += usize::from(found);
        found
    }

    fn fail(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(&self.source.span(self.at..self.at), message)
    }

    fn node(&mut self, depth: usize) -> Result<Node, Diagnostic> {
        self.skip_blank();
        if depth > limits::NESTING {
            return Err(self.fail(too_deep()));
        }
        let (start, rest) = (self.at, self.rest());
        let value = if self.eat('[') {
            Value::List(self.until(']', |this| this.node(depth + 1))?)
        } else if self.eat('{') {
            Value::Map(self.until('}', |this| {
                let key = this.node(depth + 1)?;
                this.eat(':');
                Ok((key, this.node(depth + 1)?))
            })?)
        } else if self.eat('(') {
            Value::Call(None, self.arguments(depth)?)
        } else if rest.starts_with('"') {
            self.string()?
        } else if rest.starts_with('r') && rest[1..].trim_start_matches('#').starts_with('"') {
            self.raw_string()
        } else if rest.starts_with('\'') {
            self.skip_quoted('\'');
            Value::Literal
        } else {
            self.word(depth)?
        };
        Ok(Node { span: self.source.span(start..self.at), value })
    }

    fn string(&mut self) -> Result<Value, Diagnostic> {
        let start = self.at;
        self.skip_quoted('"');
        let written = &self.source.text()[start..self.at];
        let unescaped = written.contains('\\').then(|| ron::from_str::<String>(written));
        let unescaped = unescaped.transpose().map_err(|error| self.fail(error.code.to_string()))?;
        Ok(Value::Text(unescaped.map(Arc::from)))
    }

    fn raw_string(&mut self) -> Value {
        let hashes = self.rest()[1..].find('"').unwrap_or_default();
        let closing = format!("\"{}", "#".repeat(hashes));
        self.at += hashes + 2;
        self.at += self.rest().find(&closing).map_or(self.rest().len(), |at| at + closing.len());
        Value::Text(None)
    }

    fn token(&mut self) -> Name {
        let start = self.at;
        self.skip_while(|c| {
            !c.is_whitespace()
                && !matches!(
                    c,
                    ',' | ':'
                        | '('
                        | ')'
                        | '['
                        | ']'
                        | '{'
                        | '}'
                        | '/'
                        | '"'
                        | '\''
                        | '\u{200e}'
                        | '\u{200f}'
                )
        });
        Name(self.source.span(start..self.at))
    }

    fn word(&mut self, depth: usize) -> Result<Value, Diagnostic> {
        let token = self.token();
        let end = self.at;
        match token.as_str().chars().next() {
            None => Err(self.fail("this kind of RON value is not used here")),
            Some('0'..='9' | '+' | '-' | '.') => Ok(Value::Literal),
            Some(_) if self.eat('(') => Ok(Value::Call(Some(token), self.arguments(depth)?)),
            Some(_) => {
                self.at = end;
                Ok(Value::Call(Some(token), Arguments::Named(Arc::default())))
            }
        }
    }

    fn arguments(&mut self, depth: usize) -> Result<Arguments, Diagnostic> {
        self.skip_blank();
        let start = self.at;
        let named =
            self.rest().starts_with(')') || (!self.token().as_str().is_empty() && self.eat(':'));
        self.at = start;
        if !named {
            return self.until(')', |this| this.node(depth + 1)).map(Arguments::Positional);
        }
        let field = |this: &mut Self| {
            let name = this.token();
            this.eat(':');
            Ok((name, this.node(depth + 1)?))
        };
        self.until(')', field).map(Arguments::Named)
    }

    fn until<T>(
        &mut self,
        close: char,
        item: impl Fn(&mut Self) -> Result<T, Diagnostic>,
    ) -> Result<Arc<[T]>, Diagnostic> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            self.eat(',');
        }
        Ok(items.into())
    }
}
