//! Stands in for a value that was wrong, so that reading can go on to the next mistake.

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, Error, SeqAccess, VariantAccess,
    Visitor,
};

use super::UNKNOWN;
use super::deserializer::Failure;
use super::marked::{Marker, hand_over, visit_id, visit_tag};
use crate::formula::Expr;
use crate::library::BlockId;

/// The emptiest value of a type, unless the type refuses it.
pub(crate) fn blank<T: DeserializeOwned>() -> Option<T> {
    T::deserialize(Blank::default()).ok()
}

#[derive(Clone, Copy, Default)]
pub(super) struct Blank {
    depth: u8,
    /// As a sequence, how many values are left. As an enum, nothing.
    left: usize,
    variant: &'static str,
}

impl Blank {
    fn inside(self) -> Result<Self, Failure> {
        // An enum whose first variant holds the enum has no emptiest value.
        let depth = Some(self.depth + 1).filter(|&depth| depth < 16);
        Ok(Self { depth: depth.ok_or_else(|| Failure::custom("too deep"))?, ..Self::default() })
    }
}

macro_rules! blanks {
    ($($($method:ident)|+ => $visit:ident($($value:expr)?);)*) => {
        $(blanks!(@each $visit ($($value)?) $($method)+);)*
    };
    (@each $visit:ident $value:tt $($method:ident)+) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
            visitor.$visit $value
        }
    )+};
}

impl<'de> Deserializer<'de> for Blank {
    type Error = Failure;

    blanks! {
        deserialize_any | deserialize_unit | deserialize_ignored_any => visit_unit();
        deserialize_bool => visit_bool(false);
        deserialize_i8 | deserialize_i16 | deserialize_i32 | deserialize_i64 | deserialize_i128
            | deserialize_u8 | deserialize_u16 | deserialize_u32 | deserialize_u64 | deserialize_u128
            | deserialize_f32 | deserialize_f64 => visit_u64(1);
        deserialize_char | deserialize_str | deserialize_string | deserialize_identifier => visit_str("?");
        deserialize_bytes | deserialize_byte_buf => visit_bytes(&[]);
        deserialize_option => visit_none();
        deserialize_seq => visit_seq(Blank::default());
        deserialize_map => visit_map(serde::de::value::MapDeserializer::new(std::iter::empty::<((), ())>()));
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
            Some(Marker::Id(_)) => visit_id(UNKNOWN, visitor),
            Some(Marker::Tag) => visit_tag(gas_tags::Tag::UNDECLARED, visitor),
            Some(Marker::Formula(_)) => hand_over(&Expr::UNREAD, visitor),
            Some(Marker::Lasts) => hand_over(&(true, None::<Expr>), visitor),
            Some(Marker::Steps) => hand_over(&None::<BlockId>, visitor),
            _ => visitor.visit_newtype_struct(self.inside()?),
        }
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        left: usize,
        visitor: V,
    ) -> Result<V::Value, Failure> {
        visitor.visit_seq(Self { left, ..self })
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        left: usize,
        visitor: V,
    ) -> Result<V::Value, Failure> {
        self.deserialize_tuple(left, visitor)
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
        visitor.visit_enum(Self { variant: variants.first().copied().unwrap_or_default(), ..self })
    }
}

impl<'de> SeqAccess<'de> for Blank {
    type Error = Failure;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Failure> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        seed.deserialize(self.inside()?).map(Some)
    }
}

impl<'de> EnumAccess<'de> for Blank {
    type Error = Failure;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Failure> {
        Ok((
            seed.deserialize(BorrowedStrDeserializer::<Failure>::new(self.variant))?,
            self.inside()?,
        ))
    }
}

impl<'de> VariantAccess<'de> for Blank {
    type Error = Failure;

    fn unit_variant(self) -> Result<(), Failure> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Failure> {
        seed.deserialize(self)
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
