use std::fmt;

use serde::de::{self, Deserializer, Visitor};

use super::Session;
use super::access::{Fields, Items, Pairs, Variant};
use super::blank::Blank;
use crate::text::{Arguments, Diagnostic, Node, Span, Value};

/// A mistake that stopped the reading of a value.
#[derive(Debug)]
pub(crate) struct Failure {
    /// The innermost value that could not be read, once that is known.
    pub place: Option<Span>,
    pub diagnostic: Diagnostic,
    /// Whether the mistake is a field that was left out.
    pub omission: bool,
}

impl Failure {
    pub fn new(node: &Node, diagnostic: Diagnostic) -> Self {
        Self { place: Some(node.span.clone()), diagnostic, omission: false }
    }

    pub fn with_help(self, help: Option<impl Into<String>>) -> Self {
        Self { diagnostic: self.diagnostic.with_any_help(help), ..self }
    }

    pub fn at(self, node: &Node) -> Self {
        match self.place {
            Some(_) => self,
            None => Self {
                omission: self.omission,
                ..Self::new(node, Diagnostic::error(&node.span, self.diagnostic.message()))
            },
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.diagnostic.message())
    }
}

impl std::error::Error for Failure {}

impl de::Error for Failure {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self { place: None, diagnostic: Diagnostic::unplaced(message.to_string()), omission: false }
    }

    fn invalid_value(found: de::Unexpected<'_>, wanted: &dyn de::Expected) -> Self {
        let wanted = wanted.to_string();
        let bits = wanted
            .get(1..)
            .and_then(|bits| bits.parse::<u32>().ok())
            .filter(|&it| (8..=64).contains(&it));
        let (least, most): (i128, i128) = match (wanted.chars().next(), bits) {
            (Some('u'), Some(bits)) => (0, (1 << bits) - 1),
            (Some('i'), Some(bits)) => (-(1 << (bits - 1)), (1 << (bits - 1)) - 1),
            _ => return Self::custom(format!("{found} is out of range: expected {wanted}")),
        };
        Self::custom(format!(
            "this is out of range: expected a whole number from {least} to {most}"
        ))
    }

    fn missing_field(field: &'static str) -> Self {
        Self { omission: true, ..Self::custom(format!("the field `{field}` is missing")) }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct NodeDeserializer<'a> {
    pub session: &'a Session<'a>,
    pub node: &'a Node,
    /// The node's name has chosen a variant or a registered type, and its arguments are the value.
    pub past_name: bool,
}

impl<'a> NodeDeserializer<'a> {
    pub fn new(session: &'a Session<'a>, node: &'a Node) -> Self {
        Self { session, node, past_name: false }
    }

    pub(super) fn inner(self, node: &'a Node) -> Self {
        Self::new(self.session, node)
    }

    pub(super) fn expected(self, wanted: &str) -> Failure {
        Failure::new(self.node, self.node.expected(wanted))
    }

    pub(super) fn fail(self, message: impl Into<String>) -> Failure {
        Failure::new(self.node, Diagnostic::error(&self.node.span, message))
    }

    /// The value itself: `x` in `Name(x)` once the name has been used.
    fn payload(self) -> Self {
        match self.node.positional() {
            [only] if self.past_name => self.inner(only),
            _ => self,
        }
    }

    pub(super) fn text(self, wanted: &str) -> Result<&'a str, Failure> {
        self.node.as_str().ok_or_else(|| {
            self.expected(wanted)
                .with_help(self.node.name().map(|name| format!("names go in quotes: \"{name}\"")))
        })
    }

    pub(super) fn number(self) -> Result<f64, Failure> {
        if self.node.as_str().is_some() {
            return self.formula_value();
        }
        let text = self.node.span.text();
        match self.node.as_number() {
            Some(number) if number.is_finite() || self.session.restoring.is_some() => Ok(number),
            Some(_) => Err(self.fail(format!("`{text}` is not a finite number"))),
            None => {
                let formula = matches!(self.node.value, Value::Call(Some(_), _));
                Err(self
                    .expected("a number")
                    .with_help(formula.then_some("a formula goes in quotes")))
            }
        }
    }

    fn integer<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Failure> {
        if let Ok(exact) = self.node.span.text().parse() {
            return visitor.visit_u64(exact);
        } else if let Ok(exact) = self.node.span.text().parse() {
            return visitor.visit_i64(exact);
        }
        match self.number()? {
            number if number.fract() != 0.0 => Err(self.expected("a whole number")),
            number if number.abs() >= i64::MAX as f64 => {
                Err(self.fail("this number is out of range"))
            }
            number => visitor.visit_i64(number as i64),
        }
    }

    /// A save has these in quotes, as no number in a file is that wide.
    fn wide_integer<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Failure> {
        match self.node.as_str().map(|text| (text.parse(), text.parse())) {
            Some((Ok(natural), _)) => visitor.visit_u128(natural),
            Some((_, Ok(negative))) => visitor.visit_i128(negative),
            _ => self.integer(visitor),
        }
    }

    fn tuple<V: Visitor<'a>>(self, length: usize, visitor: V) -> Result<V::Value, Failure> {
        let items = match &self.node.value {
            Value::List(items) | Value::Call(_, Arguments::Positional(items)) => items,
            _ => return Err(self.expected(&format!("{length} values in brackets"))),
        };
        if items.len() != length {
            return Err(self.fail(format!("expected {length} values, found {}", items.len())));
        }
        visitor.visit_seq(Items::new(self.session, items))
    }
}

/// Defines methods that read the payload, or give a blank for a value already found to be wrong.
macro_rules! reads {
    ($(fn [$($method:ident)+] $arguments:tt |$this:ident, $visitor:ident| $body:expr;)*) => {
        $($(reads!(@one $method $arguments $this $visitor $body);)+)*
    };
    (@one $method:ident ($($argument:ident: $type:ty),*) $this:ident $visitor:ident $body:expr) => {
        fn $method<V: Visitor<'a>>(self, $($argument: $type,)* $visitor: V) -> Result<V::Value, Failure> {
            let $this = self.payload();
            if $this.session.is_spoiled($this.node) {
                return Blank::default().$method($($argument,)* $visitor).map_err(|it| it.at($this.node));
            }
            let read = move || $body;
            read().map_err(|failure: Failure| failure.at($this.node))
        }
    };
}

impl<'a> Deserializer<'a> for NodeDeserializer<'a> {
    type Error = Failure;

    reads! {
        fn [deserialize_any]() |this, visitor| match &this.node.value {
            Value::Text(_) => this.deserialize_str(visitor),
            Value::Literal if this.number()?.fract() == 0.0 => this.integer(visitor),
            Value::Literal => this.deserialize_f64(visitor),
            Value::List(items) | Value::Call(_, Arguments::Positional(items)) => {
                visitor.visit_seq(Items::new(this.session, items))
            }
            Value::Map(_) => this.deserialize_map(visitor),
            Value::Call(_, Arguments::Named(fields)) => match this.node.name() {
                Some("true" | "false") => this.deserialize_bool(visitor),
                Some("None") => visitor.visit_none(),
                Some(name) if fields.is_empty() => visitor.visit_borrowed_str(name),
                _ => visitor.visit_map(Fields::all(this)),
            },
        };
        fn [deserialize_bool]() |this, visitor| match this.node.name().map(str::parse) {
            Some(Ok(truth)) => visitor.visit_bool(truth),
            _ => Err(this.expected("`true` or `false`")),
        };
        fn [deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64
            deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64]() |this, visitor| this.integer(visitor);
        fn [deserialize_i128 deserialize_u128]() |this, visitor| this.wide_integer(visitor);
        fn [deserialize_f64]() |this, visitor| visitor.visit_f64(this.number()?);
        fn [deserialize_f32]() |this, visitor| match this.number()? {
            number if (number as f32).is_finite() == number.is_finite() => visitor.visit_f64(number),
            _ => Err(this.fail("this number is out of range")),
        };
        fn [deserialize_char]() |this, visitor| match this.node.as_str().and_then(|it| it.parse().ok()).map_or_else(|| ron::from_str(this.node.span.text()), Ok) {
            Ok(character) => visitor.visit_char(character),
            Err(_) => Err(this.expected("a character")),
        };
        fn [deserialize_str deserialize_string deserialize_identifier]() |this, visitor| {
            visitor.visit_borrowed_str(this.text("a string")?)
        };
        // A single value counts as a list of one.
        fn [deserialize_seq deserialize_bytes deserialize_byte_buf]() |this, visitor| match &this.node.value {
            Value::Map(_) => Err(this.expected("a list")),
            // `Race([..], [..])` needs no further brackets.
            Value::Call(_, Arguments::Positional(items)) if this.past_name => {
                visitor.visit_seq(Items::new(this.session, items))
            }
            _ if this.past_name => Err(this.fail(format!("{} takes a list, as in `([.., ..])`", this.node.describe()))),
            _ => visitor.visit_seq(Items::new(this.session, this.node.items())),
        };
        fn [deserialize_map]() |this, visitor| visitor.visit_map(Pairs::of(this)?);
        fn [deserialize_option]() |this, visitor| match (this.node.name(), this.node.positional()) {
            (Some("None"), []) => visitor.visit_none(),
            (Some("Some"), [inner]) => visitor.visit_some(this.inner(inner)),
            _ => visitor.visit_some(this),
        };
        fn [deserialize_unit]() |this, visitor| match this.node.is_struct() && this.node.fields().is_empty() {
            true => visitor.visit_unit(),
            false => Err(this.fail(format!("{} takes no values", this.node.describe()))),
        };
        fn [deserialize_unit_struct](_name: &'static str) |this, visitor| this.deserialize_unit(visitor);
        fn [deserialize_tuple](length: usize) |this, visitor| this.tuple(length, visitor);
        fn [deserialize_tuple_struct](_name: &'static str, length: usize) |this, visitor| this.tuple(length, visitor);
        fn [deserialize_newtype_struct](name: &'static str) |this, visitor| this.marked(name, visitor);
        fn [deserialize_enum](name: &'static str, variants: &'static [&'static str]) |this, visitor| {
            visitor.visit_enum(Variant::choose(this, name, variants)?)
        };
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Failure> {
        // `Name((a: 1))` holds a struct, while in `Name(1)` the struct's first field is 1.
        let wrapped = self.payload();
        let this =
            if wrapped.node.is_struct() && wrapped.node.name().is_none() { wrapped } else { self };
        if this.session.is_spoiled(this.node) {
            return Blank::default()
                .deserialize_struct(name, fields, visitor)
                .map_err(|it| it.at(this.node));
        }
        visitor.visit_map(Fields::of(this, name, fields)?).map_err(|failure| failure.at(this.node))
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Failure> {
        visitor.visit_unit()
    }
}
