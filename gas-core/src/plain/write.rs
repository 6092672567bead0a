//! The serializer behind [`Plain::of`]. It spells each marked newtype as the reader expects it.

use std::fmt;

use compact_str::format_compact;
use serde::Serialize;
use serde::ser;

use super::{Plain, Token, Word};
use crate::library::{Kind, TypeSlot};
use crate::list::gather;
use crate::read::Marker;
use crate::{ActorId, Duration, Library, Packed};

type Written = Result<(), fmt::Error>;

pub(crate) struct Writer<'a> {
    library: &'a Library,
    tokens: Vec<Token<Word>>,
    /// What the innermost struct may leave out.
    brevity: Vec<Brevity>,
    in_module_type: bool,
    /// Leaves out the hash in a step list's name, so that a harmless edit does not show.
    for_digest: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Brevity {
    /// A module's type may have defaults of its own.
    Nothing,
    NoneValues,
    /// Commands are read by people, and all that can be empty in them has that default.
    EmptyValues,
}

impl<'a> Writer<'a> {
    pub fn new(library: &'a Library) -> Self {
        Self {
            library,
            tokens: Vec::with_capacity(32),
            brevity: Vec::new(),
            in_module_type: false,
            for_digest: false,
        }
    }

    pub fn for_digest(self) -> Self {
        Self { for_digest: true, ..self }
    }

    pub fn write(mut self, value: &(impl Serialize + ?Sized)) -> Plain {
        match value.serialize(&mut self) {
            Ok(()) => Plain(self.tokens),
            Err(fmt::Error) => Plain(vec![Token::Bare("Unwritable".into())]),
        }
    }

    fn push(&mut self, token: Token<Word>) -> Written {
        self.tokens.push(token);
        Ok(())
    }

    fn name(&mut self, name: Option<&str>) -> Written {
        self.push(Token::Text(name.unwrap_or("?").into()))
    }

    fn open(&mut self, token: Token<Word>, brevity: Brevity) -> Result<&mut Self, fmt::Error> {
        self.brevity.push(if self.in_module_type { Brevity::Nothing } else { brevity });
        self.push(token).map(|()| self)
    }

    fn close(&mut self) -> Written {
        self.brevity.pop();
        match self.tokens.pop_if(|last| matches!(last, Token::Call(_))) {
            Some(Token::Call(name)) => self.push(Token::Bare(name)),
            _ => self.push(Token::Close),
        }
    }

    fn field(&mut self, name: &'static str, value: &(impl Serialize + ?Sized)) -> Written {
        let start = self.tokens.len();
        self.push(Token::Field(Word::const_new(name)))?;
        value.serialize(&mut *self)?;
        let left_out = match (self.brevity.last(), &self.tokens[start + 1..]) {
            (Some(Brevity::NoneValues | Brevity::EmptyValues), [Token::Bare(word)])
                if word == "None" =>
            {
                true
            }
            (Some(Brevity::EmptyValues), [Token::Square | Token::Curly, Token::Close]) => true,
            (Some(Brevity::EmptyValues), [Token::Bare(word)]) => word == "false",
            _ => false,
        };
        self.tokens.truncate(if left_out { start } else { self.tokens.len() });
        Ok(())
    }

    /// Writes `Name(value)`, or for a struct `Name(field: ..)`.
    fn named(&mut self, name: Word, value: impl FnOnce(&mut Self) -> Written) -> Written {
        let start = self.tokens.len();
        value(self)?;
        if let [Token::Round, Token::Field(_) | Token::Close, ..] = self.tokens[start..] {
            self.tokens[start] = Token::Call(name);
            self.tokens.pop();
        } else {
            self.tokens.insert(start, Token::Call(name));
        }
        self.brevity.push(Brevity::Nothing);
        self.close()
    }

    /// Replaces the numbers that a marked newtype was written as, from `start` on.
    fn respell(&mut self, marker: Marker, start: usize) -> Written {
        let numbers = self.tokens[start..].iter().filter_map(|token| {
            if let &Token::Natural(number) = token { Some(number) } else { None }
        });
        let (numbers, library) = (gather::<_, 64>(numbers), self.library);
        self.tokens.truncate(start);
        match (marker, numbers.as_slice()) {
            (Marker::Id(Kind::Block), &[id]) if self.for_digest => self.name(
                library
                    .names
                    .table(Kind::Block)
                    .name(id as u32)
                    .and_then(|name| Some(name.rsplit_once(' ')?.0)),
            ),
            (Marker::Id(kind), &[id]) => self.name(library.names.table(kind).name(id as u32)),
            (Marker::Tag, &[index, _]) => self.name(
                library.tags().by_index(index as u32).and_then(|tag| library.tags().name(tag)),
            ),
            (Marker::Actor, &[index, generation]) => self.push(Token::Text(format_compact!(
                "{}",
                ActorId::from_parts([index as u32, generation as u32])
            ))),
            (Marker::Duration, &[units]) => match Duration::from_units(units) {
                _ if units == u64::MAX => self.push(Token::Bare("Never".into())),
                duration if Duration::from_secs(duration.as_secs()) == duration => {
                    self.push(Token::number(duration.as_secs()))
                }
                _ => self.named("Units".into(), |this| this.push(Token::Natural(units))),
            },
            (Marker::Packed, [slot, bytes @ ..]) => {
                let packed = Packed {
                    slot: TypeSlot(*slot as u32),
                    bytes: bytes.iter().map(|&byte| byte as u8).collect(),
                };
                let entry =
                    library.registry.types.get(usize::from(packed.slot)).ok_or(fmt::Error)?;
                let outer = std::mem::replace(&mut self.in_module_type, true);
                self.named(Word::new(&entry.name), |this| (entry.write)(&packed, this))?;
                self.in_module_type = outer;
                Ok(())
            }
            _ => Err(fmt::Error),
        }
    }
}

macro_rules! scalars {
    ($($($method:ident($type:ty))+ => |$value:ident| $token:expr;)*) => {$($(
        fn $method(self, $value: $type) -> Written {
            self.push($token)
        }
    )+)*};
}

impl ser::Serializer for &mut Writer<'_> {
    type Ok = ();
    type Error = fmt::Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    scalars! {
        serialize_bool(bool) => |value| Token::Bare(if value { "true" } else { "false" }.into());
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) => |value| Token::Natural(value.into());
        serialize_u64(u64) => |value| Token::Natural(value);
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) => |value| Token::number(value.into());
        serialize_i64(i64) => |value| u64::try_from(value).map_or(Token::Negative(value), Token::Natural);
        serialize_f32(f32) => |value| Token::number(value.into());
        serialize_f64(f64) => |value| Token::number(value);
        serialize_i128(i128) serialize_u128(u128) serialize_char(char) serialize_str(&str) => |value| Token::Text(value.to_string().into());
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Written {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Written {
        self.push(Token::Bare(Word::const_new("None")))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        let start = self.tokens.len();
        value.serialize(&mut *self)?;
        if matches!(self.tokens.get(start), Some(Token::Bare(name) | Token::Call(name)) if name == "None" || name == "Some")
        {
            self.tokens.insert(start, Token::Call("Some".into()));
            self.tokens.push(Token::Close);
        }
        Ok(())
    }

    fn serialize_unit(self) -> Written {
        self.open(Token::Round, Brevity::Nothing)?.close()
    }

    fn serialize_unit_struct(self, _: &str) -> Written {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &'static str) -> Written {
        self.push(Token::Bare(Word::const_new(variant)))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Written {
        let start = self.tokens.len();
        match Marker::of(name) {
            None => value.serialize(self),
            // A time holds a duration, which is spelled already.
            Some(Marker::Time) => value.serialize(self),
            Some(marker) => value.serialize(&mut *self).and_then(|()| self.respell(marker, start)),
        }
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        of: &str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Written {
        match (of, variant) {
            ("Command", "Module") => value.serialize(self),
            _ => self.named(Word::const_new(variant), |this| value.serialize(this)),
        }
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self, fmt::Error> {
        self.open(Token::Square, Brevity::Nothing)
    }

    fn serialize_tuple(self, _: usize) -> Result<Self, fmt::Error> {
        self.open(Token::Round, Brevity::Nothing)
    }

    fn serialize_tuple_struct(self, _: &str, length: usize) -> Result<Self, fmt::Error> {
        self.serialize_tuple(length)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Self, fmt::Error> {
        self.open(Token::Call(Word::const_new(variant)), Brevity::Nothing)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self, fmt::Error> {
        self.open(Token::Curly, Brevity::Nothing)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Self, fmt::Error> {
        self.open(Token::Round, Brevity::NoneValues)
    }

    fn serialize_struct_variant(
        self,
        of: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Self, fmt::Error> {
        self.open(
            Token::Call(Word::const_new(variant)),
            if of == "Command" { Brevity::EmptyValues } else { Brevity::NoneValues },
        )
    }
}

macro_rules! compounds {
    ($($trait:ident: $($method:ident($($name:ident)?))+;)*) => {$(
        impl ser::$trait for &mut Writer<'_> {
            type Ok = ();
            type Error = fmt::Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Written {
                compounds!(@write self value $($name)?)
            })+

            fn end(self) -> Written {
                self.close()
            }
        }
    )*};
    (@write $this:ident $value:ident) => { $value.serialize(&mut **$this) };
    (@write $this:ident $value:ident $name:ident) => { $this.field($name, $value) };
}

compounds! {
    SerializeSeq: serialize_element();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeMap: serialize_key() serialize_value();
    SerializeStruct: serialize_field(name);
    SerializeStructVariant: serialize_field(name);
}
