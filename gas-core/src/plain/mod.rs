//! Values with names in place of ids, which mean the same to every library.
//!
//! Saves and recordings are made of these, so they outlast changes to content.

mod append;
mod binary;
mod write;

use std::fmt::{self, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use append::Append;
pub use binary::{Decoder, Encoder, Undecodable};
pub(crate) use write::Writer;

use crate::read::Session;
use crate::text::{Arguments, Value};
use crate::{Diagnostic, Diagnostics, Library, Node, Source};

/// Any value that holds ids, such as a [`Command`](crate::Command) or an [`Event`](crate::Event), by names.
///
/// It prints as one line of RON, or with `{:#}` as several.
///
/// ```
/// # use gas_core::{EffectId, Loader, plain::Plain};
/// let old = Loader::new().text("", r#"(effects: { "Burn": () })"#).load()?;
/// let new = Loader::new().text("", r#"(effects: { "Acid": (), "Burn": () })"#).load()?;
///
/// let plain = Plain::of(&old, &[old.id::<EffectId>("Burn")?].to_vec());
/// assert_eq!(plain.to_string(), r#"["Burn"]"#);
/// assert_eq!(plain.read::<Vec<EffectId>>(&new)?, [new.id("Burn")?]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Plain(Vec<Token<Word>>);

/// Nearly all are short enough to need no memory of their own.
type Word = compact_str::CompactString;

/// A flat list needs no recursion to read, so no file can nest it deeply enough to do harm.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, serde::Deserialize)]
enum Token<W> {
    Natural(u64),
    Negative(i64),
    /// The bits of a number that is not whole.
    Real([u8; 8]),
    Text(W),
    /// A name with nothing in brackets.
    Bare(W),
    Field(W),
    /// `Name(`.
    Call(W),
    Round,
    Square,
    Curly,
    Close,
}

impl<W> Token<W> {
    fn number(value: f64) -> Self {
        const EXACT: f64 = (1u64 << 53) as f64;
        match value {
            _ if value.fract() != 0.0
                || value.abs() >= EXACT
                || value.to_bits() == (-0f64).to_bits() =>
            {
                Self::Real(if value.is_nan() { f64::NAN } else { value }.to_le_bytes())
            }
            0.0.. => Self::Natural(value as u64),
            _ => Self::Negative(value as i64),
        }
    }

    fn try_map<'a, V, E>(
        &'a self,
        convert: impl FnOnce(&'a W) -> Result<V, E>,
    ) -> Result<Token<V>, E> {
        Ok(match self {
            Self::Natural(value) => Token::Natural(*value),
            Self::Negative(value) => Token::Negative(*value),
            Self::Real(bits) => Token::Real(*bits),
            Self::Text(word) => Token::Text(convert(word)?),
            Self::Bare(word) => Token::Bare(convert(word)?),
            Self::Field(word) => Token::Field(convert(word)?),
            Self::Call(word) => Token::Call(convert(word)?),
            Self::Round => Token::Round,
            Self::Square => Token::Square,
            Self::Curly => Token::Curly,
            Self::Close => Token::Close,
        })
    }
}

impl Plain {
    /// A value by its library's names. An id that the library does not have becomes `"?"`.
    pub fn of(library: &Library, value: &(impl Serialize + ?Sized)) -> Self {
        Writer::new(library).write(value)
    }

    /// The value as a file spells it.
    pub fn from_node(node: &Node) -> Self {
        let mut plain = Self::default();
        plain.push_node(node);
        plain
    }

    /// The value with a library's ids, or an error for each name that it does not have.
    pub fn read<T: DeserializeOwned>(&self, library: &Library) -> Result<T, Diagnostics> {
        let mut session = Session::over(library);
        session.restoring = Some(Default::default());
        session.finish(&self.to_node("<value>")?)
    }

    /// The value as RON that knows its places, with the name that messages show for it.
    pub fn to_node(&self, name: &str) -> Result<Node, Diagnostic> {
        Source::new(name, format!("{self:#}")).parse_any_size()
    }

    /// With names in place of the actors' handles that `name` knows, as a scenario spells them.
    #[must_use]
    pub fn naming_actors(mut self, name: impl Fn(crate::ActorId) -> Option<String>) -> Self {
        for token in &mut self.0 {
            if let Token::Text(text) = token
                && let Some(named) = crate::ActorId::parse(text).and_then(&name)
            {
                *text = named.into();
            }
        }
        self
    }

    /// Only its names and texts, for telling what a value is whatever its amounts.
    pub(crate) fn without_numbers(mut self) -> Self {
        self.0.retain(|token| match token {
            Token::Call(name) => name != "Units",
            _ => matches!(token, Token::Text(_) | Token::Bare(_)),
        });
        self
    }

    /// The value of a struct's field, if that is a whole number.
    pub(crate) fn count(&self, field: &str) -> Option<u64> {
        self.0.windows(2).find_map(|pair| match pair {
            [Token::Field(name), Token::Natural(count)] if name == field => Some(*count),
            _ => None,
        })
    }

    fn push_node(&mut self, node: &Node) {
        let text = node.span.text();
        let opening = match (&node.value, node.name()) {
            (Value::Text(_), _) => {
                return self.0.push(Token::Text(Word::new(node.as_str().unwrap_or_default())));
            }
            (Value::Literal, _) | (_, Some("NaN" | "inf")) => {
                let number = text
                    .parse()
                    .map(Token::Natural)
                    .or_else(|_| text.parse::<f64>().map(Token::number));
                let exact = text.parse().ok().filter(|&it: &i64| it < 0).map(Token::Negative);
                return self
                    .0
                    .push(exact.or(number.ok()).unwrap_or_else(|| Token::Bare(Word::new(text))));
            }
            (_, Some(name)) if node.is_struct() && node.fields().is_empty() => {
                return self.0.push(Token::Bare(Word::new(name)));
            }
            (Value::Call(..), name) => {
                name.map_or(Token::Round, |name| Token::Call(Word::new(name)))
            }
            (Value::List(_), _) => Token::Square,
            (Value::Map(_), _) => Token::Curly,
        };
        self.0.push(opening);
        match &node.value {
            Value::Call(_, Arguments::Positional(items)) | Value::List(items) => {
                items.iter().for_each(|it| self.push_node(it))
            }
            Value::Map(entries) => entries
                .iter()
                .flat_map(|(key, value)| [key, value])
                .for_each(|it| self.push_node(it)),
            _ => node.fields().iter().for_each(|(name, value)| {
                self.0.push(Token::Field(Word::new(name.as_str())));
                self.push_node(value);
            }),
        }
        self.0.push(Token::Close);
    }
}

impl fmt::Display for Plain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // With `{:#}`, values this deep or less get a line each.
        let levels = if f.alternate() { 3 } else { 0 };
        let new_line =
            |f: &mut fmt::Formatter<'_>, depth: usize| write!(f, "\n{:1$}", "", 4 * depth);
        // For each open bracket: what closes it, and how many values it has so far.
        let mut open: Vec<(char, usize)> = Vec::new();
        let mut after_field = false;
        for token in &self.0 {
            let depth = open.len();
            if let Token::Close = token {
                let Some((closing, values)) = open.pop() else { continue };
                if values > 0 && depth <= levels {
                    new_line(f, depth - 1)?;
                }
                f.write_char(closing)?;
                continue;
            }
            if let Some((closing, values)) = open.last_mut().filter(|_| !after_field) {
                match (*closing, *values) {
                    ('}', values) if values % 2 == 1 => f.write_str(": ")?,
                    (_, 0) if depth <= levels => new_line(f, depth)?,
                    (_, 0) => {}
                    _ if depth <= levels => f.write_str(",").and_then(|()| new_line(f, depth))?,
                    _ => f.write_str(", ")?,
                }
                *values += 1;
            }
            after_field = matches!(token, Token::Field(_));
            let mut word = |name: &str, after| {
                if name.bytes().any(|it| matches!(it, b'-' | b'.' | b'+')) {
                    f.write_str("r#")?;
                }
                f.write_str(name).and_then(|()| f.write_str(after))
            };
            match token {
                Token::Natural(value) => write!(f, "{value}"),
                Token::Negative(value) => write!(f, "{value}"),
                Token::Real(bits) => write!(f, "{:?}", f64::from_le_bytes(*bits)),
                Token::Text(text) => write!(f, "{text:?}"),
                Token::Bare(name) => word(name, ""),
                Token::Field(name) => word(name, ": "),
                Token::Call(name) => word(name, "("),
                Token::Round => f.write_str("("),
                Token::Square => f.write_str("["),
                Token::Curly | Token::Close => f.write_str("{"),
            }?;
            open.extend(match token {
                Token::Call(_) | Token::Round => Some((')', 0)),
                Token::Square => Some((']', 0)),
                Token::Curly => Some(('}', 0)),
                _ => None,
            });
        }
        Ok(())
    }
}

impl fmt::Debug for Plain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
