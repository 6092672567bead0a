//! Makes up commands from their serde shape, so that random play reaches a module's commands too.

use gas_tags::Tag;
use serde::Deserialize;
use serde::de::value::{SeqDeserializer, StrDeserializer};
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, IntoDeserializer, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

use super::deserializer::Failure;
use super::marked::{Marker, visit_id, visit_tag};
use crate::library::{Kind, TypeSlot};
use crate::module::Role;
use crate::{ActorId, Command, Duration, Library};

/// Where [`Library::invent_command`] gets its values.
pub trait Choices {
    /// A number from zero up to `count`, which is at least one, and not including it.
    fn below(&mut self, count: u32) -> u32;
    /// An actor.
    fn actor(&mut self) -> ActorId;
    /// A magnitude, a level or a coordinate.
    fn number(&mut self) -> f64;
    /// A length of time.
    fn duration(&mut self) -> Duration;
}

impl Library {
    /// The names of the commands that modules have registered.
    pub fn module_commands(&self) -> impl Iterator<Item = &str> {
        self.registry.command_names()
    }

    /// Makes up a command of this name, built in or a module's, with ids from this library.
    ///
    /// `None` when there is no such command, or it needs a kind of definition that the content lacks.
    pub fn invent_command(&self, name: &str, choices: &mut dyn Choices) -> Option<Command> {
        let mut inventor = Inventor { library: self, choices, variant: None, budget: VALUES };
        let slot = self.names.find(Kind::Type, name);
        match slot.and_then(|slot| Some((slot, self.registry.types.get(slot as usize)?.role))) {
            Some((slot, Role::Command { invent, .. })) => {
                invent(TypeSlot(slot), &mut inventor).map(Command::Module)
            }
            _ => Command::deserialize(&mut Inventor { variant: Some(name), ..inventor }).ok(),
        }
    }
}

/// Values in one command, which bounds a type that holds itself.
const VALUES: u32 = 200;

pub(crate) struct Inventor<'a> {
    library: &'a Library,
    choices: &'a mut dyn Choices,
    /// What the outermost enum is to be.
    variant: Option<&'a str>,
    budget: u32,
}

impl<'a> Inventor<'a> {
    fn below(&mut self, count: usize) -> Result<u32, Failure> {
        match count {
            0 => Err(Failure::custom("there is nothing to choose from")),
            _ => Ok(self.choices.below(count as u32)),
        }
    }

    fn value<'de, S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Failure> {
        self.budget = self.budget.checked_sub(1).ok_or_else(|| Failure::custom("too large"))?;
        seed.deserialize(self)
    }

    fn several(&mut self, left: usize) -> Several<'_, 'a> {
        Several { inventor: self, left }
    }

    fn tag(&mut self) -> Result<Tag, Failure> {
        let index = self.below(self.library.all::<Tag>().count())?;
        Ok(self.library.all().nth(index as usize).unwrap_or(Tag::UNDECLARED))
    }
}

macro_rules! invents {
    ($($($method:ident)|+ => |$this:pat_param, $visitor:ident| $body:expr;)*) => {$($(
        fn $method<V: Visitor<'de>>(self, $visitor: V) -> Result<V::Value, Failure> {
            let $this = self;
            $body
        }
    )+)*};
}

impl<'de> Deserializer<'de> for &mut Inventor<'_> {
    type Error = Failure;

    invents! {
        deserialize_any | deserialize_unit | deserialize_ignored_any => |_, visitor| visitor.visit_unit();
        deserialize_bool => |this, visitor| visitor.visit_bool(this.below(2)? == 1);
        deserialize_u8 | deserialize_u16 | deserialize_u32 | deserialize_u64 | deserialize_u128
            => |this, visitor| visitor.visit_u32(this.below(4)?);
        deserialize_i8 | deserialize_i16 | deserialize_i32 | deserialize_i64 | deserialize_i128
            => |this, visitor| visitor.visit_i64(i64::from(this.below(7)?) - 3);
        deserialize_f32 | deserialize_f64 => |this, visitor| visitor.visit_f64(this.choices.number());
        deserialize_char | deserialize_str | deserialize_string | deserialize_identifier
            => |this, visitor| visitor.visit_str(["a", "b", "é"][this.choices.below(3) as usize % 3]);
        deserialize_option => |this, visitor| match this.below(2)? {
            0 => visitor.visit_none(),
            _ => visitor.visit_some(this),
        };
        deserialize_seq | deserialize_bytes | deserialize_byte_buf => |this, visitor| {
            let length = this.below(3)?;
            visitor.visit_seq(this.several(length as usize))
        };
        // One entry at most, so that no key comes twice.
        deserialize_map => |this, visitor| {
            let length = this.below(2)?;
            visitor.visit_map(this.several(length as usize))
        };
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Failure> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &str,
        visitor: V,
    ) -> Result<V::Value, Failure> {
        match Marker::of(name) {
            None => visitor.visit_newtype_struct(self),
            Some(Marker::Id(kind)) => {
                visit_id(self.below(self.library.names.table(kind).len() as usize)?, visitor)
            }
            Some(Marker::Tag) => visit_tag(self.tag()?, visitor),
            Some(Marker::Actor) => visitor.visit_newtype_struct(SeqDeserializer::new(
                self.choices.actor().parts().into_iter(),
            )),
            Some(Marker::Duration) => {
                visitor.visit_newtype_struct(self.choices.duration().units().into_deserializer())
            }
            Some(_) => Err(Failure::custom("only content has such a value")),
        }
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Failure> {
        visitor.visit_seq(self.several(length))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Failure> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, Failure> {
        self.deserialize_tuple(fields.len(), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Failure> {
        if self.variant.is_none() {
            self.variant = variants.get(self.below(variants.len())? as usize).copied();
        }
        visitor.visit_enum(self)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

struct Several<'a, 'b> {
    inventor: &'a mut Inventor<'b>,
    left: usize,
}

impl<'de> SeqAccess<'de> for Several<'_, '_> {
    type Error = Failure;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Failure> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        self.inventor.value(seed).map(Some)
    }
}

impl<'de> MapAccess<'de> for Several<'_, '_> {
    type Error = Failure;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Failure> {
        self.next_element_seed(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Failure> {
        self.inventor.value(seed)
    }
}

impl<'de> EnumAccess<'de> for &mut Inventor<'_> {
    type Error = Failure;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Failure> {
        let name = StrDeserializer::<Failure>::new(self.variant.take().unwrap_or_default());
        Ok((seed.deserialize(name)?, self))
    }
}

impl<'de> VariantAccess<'de> for &mut Inventor<'_> {
    type Error = Failure;

    fn unit_variant(self) -> Result<(), Failure> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Failure> {
        self.value(seed)
    }

    fn tuple_variant<V: Visitor<'de>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Failure> {
        self.deserialize_tuple(length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, Failure> {
        self.deserialize_tuple(fields.len(), visitor)
    }
}
