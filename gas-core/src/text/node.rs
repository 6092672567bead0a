use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::{Diagnostic, Span};

/// A RON value that knows where it was written. Cloning is cheap.
///
/// [`Reader`](crate::Reader) turns one into a typed value.
#[derive(Clone, Debug)]
pub struct Node {
    pub(crate) span: Span,
    pub(crate) value: Value,
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    /// A number or a character, as its span spells it.
    Literal,
    /// A string. It has its own copy only when escapes make it differ from its span.
    Text(Option<Arc<str>>),
    /// `Name`, `Name(..)` or `(..)`.
    Call(Option<Name>, Arguments),
    List(Arc<[Node]>),
    Map(Arc<[(Node, Node)]>),
}

#[derive(Clone, Debug)]
pub(crate) enum Arguments {
    /// Also no arguments at all.
    Named(Arc<[(Name, Node)]>),
    Positional(Arc<[Node]>),
}

/// An identifier.
#[derive(Clone, Debug)]
pub(crate) struct Name(pub Span);

impl Name {
    #[inline]
    pub fn as_str(&self) -> &str {
        let written = self.0.text();
        written.strip_prefix("r#").unwrap_or(written)
    }
}

impl Node {
    /// Where the value was written.
    pub fn span(&self) -> &Span {
        &self.span
    }

    /// The content of a string.
    pub fn as_str(&self) -> Option<&str> {
        match &self.value {
            Value::Text(Some(unescaped)) => Some(unescaped),
            Value::Text(None) => Some(&self.span.text()[self.quoted_range()]),
            _ => None,
        }
    }

    /// `Name` in `Name` or `Name(..)`.
    pub fn name(&self) -> Option<&str> {
        self.name_token().map(Name::as_str)
    }

    /// The value of a named field.
    pub fn field(&self, name: &str) -> Option<&Node> {
        self.fields().iter().find(|(field, _)| field.as_str() == name).map(|(_, value)| value)
    }

    /// The items of a list. Any other value counts as a list of one.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// The keys and values of a map.
    pub fn entries(&self) -> Option<&[(Node, Node)]> {
        match &self.value {
            Value::Map(entries) => Some(entries),
            _ => None,
        }
    }

    /// The entries of a map, or of a list of pairs.
    pub(crate) fn pairs(&self) -> Option<Vec<(&Node, &Node)>> {
        match &self.value {
            Value::Map(entries) => Some(entries.iter().map(|(key, value)| (key, value)).collect()),
            Value::List(items) => items
                .iter()
                .map(|item| item.positional().as_array().map(|[key, value]| (key, value)))
                .collect(),
            _ => None,
        }
    }

    pub(crate) fn name_token(&self) -> Option<&Name> {
        match &self.value {
            Value::Call(name, _) => name.as_ref(),
            _ => None,
        }
    }

    pub(crate) fn fields(&self) -> &[(Name, Node)] {
        match &self.value {
            Value::Call(_, Arguments::Named(fields)) => fields,
            _ => &[],
        }
    }

    pub(crate) fn positional(&self) -> &[Node] {
        match &self.value {
            Value::Call(_, Arguments::Positional(arguments)) => arguments,
            _ => &[],
        }
    }

    /// Whether this is written `(field: ..)`, with or without a name or any fields.
    pub(crate) fn is_struct(&self) -> bool {
        matches!(self.value, Value::Call(_, Arguments::Named(_)))
    }

    /// The argument with this name, or at this position.
    pub fn argument(&self, name: &str, position: usize) -> Option<&Node> {
        self.field(name).or(self.positional().get(position))
    }

    /// The deepest node along a path of field names.
    pub(crate) fn nearest(&self, path: &[&str]) -> &Node {
        match path.split_first().and_then(|(first, rest)| Some((self.field(first)?, rest))) {
            Some((inner, rest)) => inner.nearest(rest),
            None => self,
        }
    }

    /// Every string in this value, at any depth.
    pub(crate) fn strings(&self) -> Vec<&str> {
        match &self.value {
            Value::Literal | Value::Text(_) => Vec::from_iter(self.as_str()),
            Value::Call(_, Arguments::Named(fields)) => {
                fields.iter().flat_map(|it| it.1.strings()).collect()
            }
            Value::Call(_, Arguments::Positional(items)) | Value::List(items) => {
                items.iter().flat_map(Node::strings).collect()
            }
            Value::Map(entries) => entries.iter().flat_map(|it| it.1.strings()).collect(),
        }
    }

    /// This struct without one of its fields.
    #[must_use]
    pub fn without(&self, name: &str) -> Node {
        match self.field(name) {
            None => self.clone(),
            Some(_) => {
                let others = self.fields().iter().filter(|(field, _)| field.as_str() != name);
                self.with_fields(self.name_token(), others.cloned().collect())
            }
        }
    }

    /// Lays this over `base`: structs merge field by field, and anything else replaces.
    pub(crate) fn over(&self, base: &Node) -> Node {
        let (this, base) = (self.without_some(), base.without_some());
        let merges = match (this.name(), base.name()) {
            (Some(own), Some(other)) => own == other,
            // A word such as `None` is no struct.
            (Some(_), None) => !this.fields().is_empty(),
            (None, other) => other != Some("None"),
        };
        if this.is_struct() && base.is_struct() && merges {
            this.merged(base)
        } else {
            self.clone()
        }
    }

    fn without_some(&self) -> &Node {
        match (self.name(), self.positional()) {
            (Some("Some"), [inner]) => inner,
            _ => self,
        }
    }

    fn merged(&self, base: &Node) -> Node {
        let own = self.fields().iter().map(|(name, value)| {
            let merged =
                base.field(name.as_str()).map_or_else(|| value.clone(), |it| value.over(it));
            (name.clone(), merged)
        });
        let inherited =
            base.fields().iter().filter(|(name, _)| self.field(name.as_str()).is_none());
        self.with_fields(
            self.name_token().or(base.name_token()),
            own.chain(inherited.cloned()).collect(),
        )
    }

    pub(crate) fn with_fields(&self, name: Option<&Name>, fields: Arc<[(Name, Node)]>) -> Node {
        Node {
            span: self.span.clone(),
            value: Value::Call(name.cloned(), Arguments::Named(fields)),
        }
    }

    /// Where a range of bytes in this string's content was written.
    pub(crate) fn span_within(&self, range: Range<usize>) -> Span {
        let Value::Text(unescaped) = &self.value else { return self.span.clone() };
        let quoted = self.quoted_range();
        let start = self.span.range().start + quoted.start;
        let written = |at| match unescaped {
            None => start + at,
            Some(unescaped) => {
                start + written_length(&self.span.text()[quoted.clone()], unescaped, at)
            }
        };
        self.span.source().span(written(range.start)..written(range.end))
    }

    fn quoted_range(&self) -> Range<usize> {
        let text = self.span.text();
        if text.starts_with('"') {
            return 1..text.len() - 1;
        }
        text.find('"').map_or(0, |at| at + 1)..text.rfind('"').unwrap_or(text.len())
    }

    /// The number that this spells, which may not be finite.
    pub(crate) fn as_number(&self) -> Option<f64> {
        let text = self.span.text();
        let whole = || ron::from_str::<i64>(text).map(|it| it as f64);
        text.parse().or_else(|_| ron::from_str(text)).or_else(|_| whole()).ok()
    }

    /// The error for a value of the wrong sort.
    pub(crate) fn expected(&self, wanted: &str) -> Diagnostic {
        let error =
            Diagnostic::error(&self.span, format!("expected {wanted}, found {}", self.describe()));
        error.with_any_help(
            self.span.text().starts_with('\'').then_some("text goes in double quotes"),
        )
    }

    /// What sort of value this is, for "expected .., found ..".
    pub(crate) fn describe(&self) -> String {
        match &self.value {
            Value::Literal => format!("`{}`", self.span.text()),
            Value::Text(_) => "a string".into(),
            Value::Call(Some(name), _) => format!("`{}`", name.as_str()),
            Value::Call(None, _) => "`(..)`".into(),
            Value::List(_) => "a list".into(),
            Value::Map(_) => "a map".into(),
        }
    }
}

/// How many bytes of `written` it takes to spell the first `length` bytes of `unescaped`.
fn written_length(written: &str, unescaped: &str, length: usize) -> usize {
    // A backslash at the end of a line joins it to the next.
    fn joined(mut rest: &str) -> &str {
        while let Some(next_line) = rest.strip_prefix("\\\n") {
            rest = next_line.trim_start_matches([' ', '\t', '\n']);
        }
        rest
    }
    let before = unescaped.char_indices().take_while(|&(at, _)| at < length);
    let rest = before.fold(joined(written), |rest, (_, character)| {
        let spelling = match rest.as_bytes() {
            [b'\\', b'u', ..] => rest.find('}').map_or(2, |at| at + 1),
            [b'\\', b'x', ..] => 4 * character.len_utf8(),
            [b'\\', ..] => 2,
            _ => character.len_utf8(),
        };
        joined(rest.get(spelling..).unwrap_or_default())
    });
    written.len() - rest.len()
}

/// RON without comments or layout, and with fields sorted, so that equal values print alike.
impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn each<T>(
            f: &mut fmt::Formatter<'_>,
            [open, close]: [&str; 2],
            items: &[T],
            write: impl Fn(&mut fmt::Formatter<'_>, &T) -> fmt::Result,
        ) -> fmt::Result {
            f.write_str(open)?;
            for (index, item) in items.iter().enumerate() {
                f.write_str(if index == 0 { "" } else { ", " })?;
                write(f, item)?;
            }
            f.write_str(close)
        }
        f.write_str(self.name().unwrap_or_default())?;
        match &self.value {
            Value::Literal => {
                f.write_str(self.span.text().strip_suffix(".0").unwrap_or(self.span.text()))
            }
            Value::Text(_) => write!(f, "{:?}", self.as_str().unwrap_or_default()),
            Value::Call(Some(_), Arguments::Named(fields)) if fields.is_empty() => Ok(()),
            Value::Call(_, Arguments::Named(fields)) => {
                let mut sorted = Vec::from_iter(fields.iter());
                sorted.sort_by_key(|(name, _)| name.as_str());
                each(f, ["(", ")"], &sorted, |f, (name, value)| {
                    write!(f, "{}: {value}", name.0.text())
                })
            }
            Value::Call(_, Arguments::Positional(items)) => {
                each(f, ["(", ")"], items, |f, it| it.fmt(f))
            }
            Value::List(items) => each(f, ["[", "]"], items, |f, it| it.fmt(f)),
            Value::Map(entries) => {
                each(f, ["{", "}"], entries, |f, (key, it)| write!(f, "{key}: {it}"))
            }
        }
    }
}
