//! How serde walks the parts of a node: items, fields, map entries and variants.

use std::collections::HashMap;

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor,
};

use super::Session;
use super::deserializer::{Failure, NodeDeserializer};
use crate::text::{Arguments, Diagnostic, Name, Node, Value, closest};

fn read<'a, S: DeserializeSeed<'a>>(
    seed: S,
    from: NodeDeserializer<'a>,
) -> Result<S::Value, Failure> {
    seed.deserialize(from).map_err(|failure| failure.at(from.node))
}

pub(super) struct Items<'a> {
    session: &'a Session<'a>,
    rest: std::slice::Iter<'a, Node>,
}

impl<'a> Items<'a> {
    pub fn new(session: &'a Session<'a>, items: &'a [Node]) -> Self {
        Self { session, rest: items.iter() }
    }
}

impl<'a> SeqAccess<'a> for Items<'a> {
    type Error = Failure;

    fn next_element_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Failure> {
        self.rest
            .next()
            .map(|node| read(seed, NodeDeserializer::new(self.session, node)))
            .transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.rest.len())
    }
}

pub(super) struct Fields<'a> {
    session: &'a Session<'a>,
    rest: std::vec::IntoIter<(&'a str, &'a Node)>,
    value: Option<&'a Node>,
}

impl<'a> Fields<'a> {
    fn new(session: &'a Session<'a>, fields: Vec<(&'a str, &'a Node)>) -> Self {
        Self { session, rest: fields.into_iter(), value: None }
    }

    pub fn all(from: NodeDeserializer<'a>) -> Self {
        Self::new(
            from.session,
            from.node.fields().iter().map(|(name, value)| (name.as_str(), value)).collect(),
        )
    }

    /// The fields of a struct, given by name or in order. Unknown and repeated ones are reported.
    ///
    /// A struct whose serde name ends in `Shorthand` can also be written as its first field alone.
    pub fn of(
        from: NodeDeserializer<'a>,
        name: &str,
        known: &'static [&'static str],
    ) -> Result<Self, Failure> {
        let node = from.node;
        let named = from.past_name || node.name().is_none() || !node.fields().is_empty();
        let fields = match &node.value {
            Value::Call(_, Arguments::Named(written)) if named => {
                Self::check(from.session, written, known)
            }
            Value::Call(_, Arguments::Positional(written)) if written.len() > known.len() => {
                let message = format!(
                    "found {} values, but this takes only {}",
                    written.len(),
                    if known.is_empty() { "its name".into() } else { listed(known) }
                );
                return Err(from.fail(message));
            }
            Value::Call(_, Arguments::Positional(written)) => {
                known.iter().copied().zip(written.iter()).collect()
            }
            _ if name.ends_with("Shorthand") => known.iter().copied().zip([node]).collect(),
            _ => {
                return Err(from
                    .expected("`(field: value, ..)`")
                    .with_help(Some(fields_help(known))));
            }
        };
        Ok(Self::new(from.session, fields))
    }

    /// The written fields in the order of `known`, so that ids never depend on the order in a file.
    fn check(
        session: &Session<'_>,
        written: &'a [(Name, Node)],
        known: &[&'a str],
    ) -> Vec<(&'a str, &'a Node)> {
        // Saves, and most files, have them in that order already.
        let (mut in_order, mut rest) = (Vec::with_capacity(written.len()), known.iter());
        in_order.extend(written.iter().map_while(|(name, value)| {
            let name = name.as_str();
            Some((*rest.find(|&&it| it == name)?, value))
        }));
        if in_order.len() == written.len() {
            return in_order;
        }
        let mut accepted: Vec<(usize, &(Name, Node))> = Vec::with_capacity(written.len());
        let exactly = |name: &str| known.iter().position(|&it| it == name);
        let position = |name: &str| {
            exactly(name).or_else(|| exactly(SYNONYMS.iter().find(|it| it.0 == name)?.1))
        };
        let mut unknown = Vec::new();
        for field @ (name, _) in written {
            match position(name.as_str()).map(|at| (at, accepted.iter().find(|it| it.0 == at))) {
                None => unknown.push(field),
                Some((at, None)) => accepted.push((at, field)),
                Some((_, Some((_, (first, _))))) => {
                    session.report(Diagnostic::repeated(name.as_str(), &name.0, &first.0));
                }
            }
        }
        for field @ (name, _) in unknown {
            let (text, all) = (name.as_str(), known.iter().chain(session.other_names).copied());
            let meant = closest(text, all);
            let help = match meant {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => fields_help(known),
            };
            let error = Diagnostic::error(&name.0, format!("unknown field `{text}`"));
            session.report_gap(error.with_help(help));
            // Reading it as what was meant finds the mistakes inside, and it is not missed as well.
            let free = meant.and_then(position).filter(|&at| accepted.iter().all(|it| it.0 != at));
            accepted.extend(free.map(|at| (at, field)));
        }
        accepted.sort_unstable_by_key(|it| it.0);
        accepted.into_iter().map(|(at, (_, value))| (known[at], value)).collect()
    }
}

/// Field names that follow from the spelling of other steps, each with the one that it stands for.
const SYNONYMS: [(&str, &str); 6] = [
    ("to", "on"),
    ("who", "on"),
    ("cue", "tag"),
    ("attitude", "attitudes"),
    ("where", "when"),
    ("otherwise", "else"),
];

fn listed(names: &[&str]) -> String {
    format!("`{}`", names.join("`, `"))
}

impl<'a> MapAccess<'a> for Fields<'a> {
    type Error = Failure;

    fn next_key_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Failure> {
        let Some((name, value)) = self.rest.next() else { return Ok(None) };
        self.value = Some(value);
        seed.deserialize(BorrowedStrDeserializer::new(name)).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value, Failure> {
        read(seed, NodeDeserializer::new(self.session, pending(&mut self.value)?))
    }
}

fn pending<'a>(value: &mut Option<&'a Node>) -> Result<&'a Node, Failure> {
    value.take().ok_or_else(|| serde::de::Error::custom("a value was asked for before its key"))
}

pub(super) struct Pairs<'a> {
    session: &'a Session<'a>,
    rest: std::vec::IntoIter<(&'a Node, &'a Node)>,
    value: Option<&'a Node>,
}

impl<'a> Pairs<'a> {
    /// The entries of a map, where a repeated key is a mistake, or of a list of pairs.
    pub fn of(from: NodeDeserializer<'a>) -> Result<Self, Failure> {
        let pairs = from.node.pairs().ok_or_else(|| from.expected("`{ key: value, .. }`"))?;
        let mut seen = HashMap::new();
        for (key, _) in from.node.entries().filter(|entries| entries.len() > 1).unwrap_or_default()
        {
            if let Some(first) = seen.insert(key.as_str().unwrap_or(key.span.text()), key) {
                let name = key.as_str().unwrap_or(key.span.text());
                from.session.report(Diagnostic::repeated(name, &key.span, &first.span));
            }
        }
        Ok(Self { session: from.session, rest: pairs.into_iter(), value: None })
    }
}

impl<'a> MapAccess<'a> for Pairs<'a> {
    type Error = Failure;

    fn next_key_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Failure> {
        let Some((key, value)) = self.rest.next() else { return Ok(None) };
        self.value = Some(value);
        read(seed, NodeDeserializer::new(self.session, key)).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value, Failure> {
        read(seed, NodeDeserializer::new(self.session, pending(&mut self.value)?))
    }
}

pub(super) struct Variant<'a> {
    name: &'a str,
    payload: NodeDeserializer<'a>,
}

impl<'a> Variant<'a> {
    pub fn choose(
        from: NodeDeserializer<'a>,
        of: &str,
        variants: &'static [&'static str],
    ) -> Result<Self, Failure> {
        let registry = from.session.registry;
        let written = from.node.name_token();
        if let Some(name) = written.map(Name::as_str).filter(|name| variants.contains(name)) {
            return Ok(Self { name, payload: NodeDeserializer { past_name: true, ..from } });
        }
        // Commands and steps that modules register are spelled like the built-in ones.
        let (noun, registered) = match of {
            "Command" => ("command", registry.command_names().collect()),
            "Step" => ("step", registry.steps.iter().map(|step| step.name).collect()),
            _ => ("choice", Vec::new()),
        };
        if of == "Command" && written.is_some_and(|name| registered.contains(&name.as_str())) {
            return Ok(Self { name: "Module", payload: from });
        }
        let own = variants.iter().copied().filter(|&name| (of, name) != ("Command", "Module"));
        // A scenario's own steps stand where its commands do.
        let beside =
            from.session.other_names.iter().filter(|it| of == "Command" && !variants.contains(it));
        let known: Vec<&str> = beside.copied().chain(own).chain(registered).collect();
        let Some(written) = written else {
            let unquoted = from.node.as_str().filter(|text| known.contains(text));
            let help = unquoted.map(|name| format!("write `{name}` without quotes"));
            return Err(match noun {
                "choice" => from.expected(&format!("one of {}", listed(&known))).with_help(help),
                _ => from.expected(&format!("a {noun}")).with_help(help),
            });
        };
        let error = Diagnostic::error(&written.0, format!("unknown {noun} `{}`", written.as_str()))
            .with_help(format!("expected one of {}", listed(&known)))
            .suggesting(written.as_str(), known.iter().chain(from.session.other_names).copied());
        Err(Failure::new(from.node, error))
    }
}

impl<'a> EnumAccess<'a> for Variant<'a> {
    type Error = Failure;
    type Variant = NodeDeserializer<'a>;

    fn variant_seed<S: DeserializeSeed<'a>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), Failure> {
        Ok((seed.deserialize(BorrowedStrDeserializer::<Failure>::new(self.name))?, self.payload))
    }
}

impl<'a> VariantAccess<'a> for NodeDeserializer<'a> {
    type Error = Failure;

    fn unit_variant(self) -> Result<(), Failure> {
        serde::Deserialize::deserialize(Self { past_name: false, ..self })
    }

    fn newtype_variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value, Failure> {
        read(seed, self)
    }

    fn tuple_variant<V: Visitor<'a>>(self, length: usize, visitor: V) -> Result<V::Value, Failure> {
        self.deserialize_tuple(length, visitor)
    }

    fn struct_variant<V: Visitor<'a>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Failure> {
        self.deserialize_struct("", fields, visitor)
    }
}

fn fields_help(known: &[&str]) -> String {
    match known {
        [] => "this takes no fields".to_owned(),
        _ => format!("the fields are {}", listed(known)),
    }
}
