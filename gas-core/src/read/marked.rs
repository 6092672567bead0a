//! The newtypes that files spell in a way of their own: names, formulas, steps, seconds.

use std::fmt;
use std::marker::PhantomData;

use gas_tags::Tag;
use serde::de::value::SeqDeserializer;
use serde::de::{DeserializeOwned, Deserializer, Error, IgnoredAny, IntoDeserializer, Visitor};
use serde::{Deserialize, Serialize};

use super::deserializer::{Failure, NodeDeserializer};
use super::{Session, UNKNOWN};
use crate::formula::{Bindings, Env, Expr, Flavour, Parser};
use crate::library::{BlockId, Kind, TypeSlot};
use crate::module::Packed;
use crate::script::Step;
use crate::text::Node;
use crate::{ActorId, Duration, Time};

#[derive(Clone, Copy)]
pub(crate) enum Marker {
    Id(Kind),
    Tag,
    Actor,
    Duration,
    Time,
    Formula(Flavour),
    Steps,
    Opaque,
    Packed,
    /// An effect's `duration`.
    Lasts,
}

impl Marker {
    pub fn of(serde_name: &str) -> Option<Self> {
        Some(match serde_name.strip_prefix("Gas")? {
            "Tag" => Self::Tag,
            "Actor" => Self::Actor,
            "Duration" => Self::Duration,
            "Time" => Self::Time,
            "Steps" => Self::Steps,
            "Opaque" => Self::Opaque,
            "Packed" => Self::Packed,
            "Lasts" => Self::Lasts,
            _ => Kind::from_marker(serde_name)
                .map(Self::Id)
                .or(Flavour::from_marker(serde_name).map(Self::Formula))?,
        })
    }
}

/// Passes a compiled value through a visitor, which can take only plain data. See [`receive`].
pub(super) fn hand_over<'de, V: Visitor<'de>>(
    value: &impl Serialize,
    visitor: V,
) -> Result<V::Value, Failure> {
    visitor.visit_bytes(&postcard::to_stdvec(value).map_err(Failure::custom)?)
}

/// Asks the loader for the value that it compiles for `marker`.
pub(crate) fn receive<'de, T: DeserializeOwned, D: Deserializer<'de>>(
    deserializer: D,
    marker: &'static str,
) -> Result<T, D::Error> {
    struct Receiver<T>(PhantomData<T>);

    impl<T: DeserializeOwned> Visitor<'_> for Receiver<T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("content read by the gas loader")
        }

        fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<T, E> {
            postcard::from_bytes(bytes).map_err(E::custom)
        }
    }

    deserializer.deserialize_newtype_struct(marker, Receiver(PhantomData))
}

pub(super) fn visit_id<'de, V: Visitor<'de>>(id: u32, visitor: V) -> Result<V::Value, Failure> {
    visitor.visit_newtype_struct(id.into_deserializer())
}

/// Gives a newtype around a newtype around a number.
fn hand_over_newtype<'de, V: Visitor<'de>>(number: u64, visitor: V) -> Result<V::Value, Failure> {
    visitor.visit_seq(SeqDeserializer::new([vec![number]].into_iter()))
}

fn visit_pair<'de, V: Visitor<'de>>(pair: [u32; 2], visitor: V) -> Result<V::Value, Failure> {
    visitor.visit_newtype_struct(SeqDeserializer::new(pair.into_iter()))
}

pub(super) fn visit_tag<'de, V: Visitor<'de>>(tag: Tag, visitor: V) -> Result<V::Value, Failure> {
    visit_pair([tag.index(), tag.descendants()], visitor)
}

impl<'a> NodeDeserializer<'a> {
    pub(super) fn marked<V: Visitor<'a>>(
        self,
        serde_name: &str,
        visitor: V,
    ) -> Result<V::Value, Failure> {
        let (session, node) = (self.session, self.node);
        let Some(marker) = Marker::of(serde_name) else {
            return visitor.visit_newtype_struct(self);
        };
        match marker {
            Marker::Id(kind) => {
                let name = self.text(&format!("the {}'s name", kind.noun()))?;
                visit_id(session.resolve(kind, name, &node.span), visitor)
            }
            Marker::Tag => {
                // `Event("..")` is how triggers spell a tag, so it is accepted for a clock too.
                let inner = node.positional().first().filter(|_| node.name() == Some("Event"));
                let this = inner.map_or(self, |inner| self.inner(inner));
                visit_tag(session.tag(this.text("a tag")?, &this.node.span), visitor)
            }
            Marker::Actor => visit_pair(self.actor()?.parts(), visitor),
            Marker::Duration => {
                visitor.visit_newtype_struct(self.duration()?.units().into_deserializer())
            }
            Marker::Time => {
                let time =
                    session.restoring.unwrap_or_default().time(Time::START + self.duration()?);
                hand_over_newtype((time - Time::START).units(), visitor)
            }
            Marker::Formula(flavour) => hand_over(&self.formula(flavour), visitor),
            Marker::Lasts => match node.name() {
                Some("Infinite" | "Instant") => {
                    hand_over(&(node.name() == Some("Infinite"), None::<Expr>), visitor)
                }
                None if node.as_str() == Some("Infinite") => Err(self
                    .expected("seconds, a formula or `Infinite`")
                    .with_help(Some("write `Infinite` without quotes"))),
                Some(word) if !word.eq_ignore_ascii_case("nan") => {
                    let error = node.expected("seconds, a formula or `Infinite`");
                    Err(Failure::new(node, error.suggesting(word, ["Infinite", "Instant"])))
                }
                _ => hand_over(&(false, Some(self.formula(Flavour::Seconds))), visitor),
            },
            Marker::Steps => hand_over(&self.steps()?, visitor),
            Marker::Opaque => {
                let text = node.to_string();
                ron::from_str::<IgnoredAny>(&text)
                    .map_err(|error| self.fail(format!("this is not valid RON: {}", error.code)))?;
                visitor.visit_newtype_struct(text.into_deserializer())
            }
            Marker::Packed => {
                let Packed { slot, bytes } = self.packed()?;
                let parts = [vec![slot.0], bytes.into_iter().map(u32::from).collect()];
                visitor.visit_newtype_struct(SeqDeserializer::new(parts.into_iter()))
            }
        }
    }

    fn actor(self) -> Result<ActorId, Failure> {
        let name = self.text("an actor's name")?;
        // A handle such as "#7" reaches an actor that has no name, such as a summon.
        let in_cast = self.session.cast.is_some_and(|cast| cast.contains_key(name));
        let written = ActorId::parse(name).filter(|_| !in_cast);
        let written = written.map(|id| self.session.restoring.unwrap_or_default().actor(id));
        Ok(written.unwrap_or_else(|| self.session.actor(name, &self.node.span)))
    }

    fn duration(self) -> Result<Duration, Failure> {
        match self.node.name() {
            Some("Never") => Ok(Time::NEVER - Time::START),
            Some("Units") => {
                u64::deserialize(Self { past_name: true, ..self }).map(Duration::from_units)
            }
            _ => match self.number()? {
                seconds if seconds < 0.0 => Err(self.fail("a time cannot be negative")),
                seconds => Ok(Duration::from_secs(seconds)),
            },
        }
    }

    /// Mistakes are reported on the spot, which saves reading the whole definition again.
    fn formula(self, flavour: Flavour) -> Expr {
        self.try_formula(flavour).unwrap_or_else(|failure| {
            self.session.report(failure.diagnostic);
            Expr::UNREAD
        })
    }

    fn try_formula(self, flavour: Flavour) -> Result<Expr, Failure> {
        let (session, node) = (self.session, self.node);
        let first_fact = session.fact_count();
        let expr = if node.as_str().is_some() {
            let parser = Parser::new(session, node).quoting(flavour == Flavour::Expectation);
            parser.parse().map_err(|error| Failure::new(node, error))?.expr
        } else if matches!(flavour, Flavour::Condition | Flavour::Watched | Flavour::Expectation) {
            Expr::Number(
                bool::deserialize(self).map_err(|_| self.expected("a condition in quotes"))?.into(),
            )
        } else {
            Expr::Number(self.number()?)
        };
        match (flavour, &expr) {
            (Flavour::Seconds, Expr::Number(seconds)) if *seconds < 0.0 => {
                Err(self.fail("a time cannot be negative"))
            }
            (Flavour::Fraction, Expr::Number(share)) if !(0.0..=1.0).contains(share) => {
                Err(self.fail(format!("{share} is out of range: this is a share, from 0 to 1")))
            }
            (Flavour::Watched, _) => {
                session.facts_since(first_fact, |facts| {
                    facts
                        .iter()
                        .filter_map(|fact| fact.unwatchable("a watched condition"))
                        .for_each(|it| session.report(it));
                });
                Ok(expr)
            }
            _ => Ok(expr),
        }
    }

    /// A formula where a plain number is wanted.
    pub(super) fn formula_value(self) -> Result<f64, Failure> {
        let faults = self.session.faults();
        let expr = self.try_formula(Flavour::Number)?;
        match (expr, self.session.world) {
            (Expr::Number(value), _) => Ok(value),
            (_, _) if self.session.faults() > faults => {
                self.session.note_gap();
                Ok(1.0)
            }
            (expr, Some(world)) => {
                let env = Env::new(world, Bindings::of(ActorId::default(), Time::START));
                env.dice.set(world.scope(ActorId::default()).dice);
                env.eval(&expr, &[]).map_err(|error| self.fail(error.to_string()))
            }
            // A scenario is checked before its world exists.
            (_, None) if self.session.cast.is_some() => Ok(1.0),
            (_, None) => {
                Err(self.fail("this value is fixed at load, so its formula can only use numbers"))
            }
        }
    }

    fn steps(self) -> Result<Option<BlockId>, Failure> {
        let workbench =
            self.session.workbench.as_ref().ok_or_else(|| self.fail("steps belong in content"))?;
        // `Script(Commit, Wait(1))` can only mean the list of them.
        let bare = self.past_name && self.node.fields().is_empty();
        let written = if bare { self.node.positional() } else { self.node.items() };
        if self.past_name && !bare {
            return Err(self.fail(format!("{} takes only a list of steps", self.node.describe())));
        } else if written.is_empty() {
            return Ok(None);
        }
        let mut sound = Vec::new();
        let read = |node: &'a Node| {
            let gaps = self.session.gaps();
            let step = self.session.step(node).unwrap_or(Step::End);
            sound.push(self.session.gaps() == gaps);
            step
        };
        let steps: Vec<Step> = written.iter().map(read).collect();
        let workbench = &mut *workbench.borrow_mut();
        let block = BlockId(workbench.blocks.len() as u32);
        workbench.blocks.push(steps);
        let written = written.iter().enumerate();
        workbench
            .steps
            .extend(written.map(|(index, node)| (node.clone(), block, index, sound[index])));
        Ok(Some(block))
    }

    fn packed(self) -> Result<Packed, Failure> {
        let session = self.session;
        let name = self.node.name_token().ok_or_else(|| self.expected("a registered type"))?;
        let missing = || session.missing.as_ref().map_or(0, |missing| missing.borrow().len());
        let before = missing();
        let slot = TypeSlot(session.resolve(Kind::Type, name.as_str(), &name.0));
        let bytes = match session.registry.types.get(usize::from(slot)) {
            Some(entry) => (entry.read)(Self { past_name: true, ..self })?,
            None => Default::default(),
        };
        // A value that names something gone is dropped whole: nobody else knows how to repair it.
        Ok(Packed { slot: if missing() > before { TypeSlot(UNKNOWN) } else { slot }, bytes })
    }
}

impl Session<'_> {
    fn step(&self, node: &Node) -> Option<Step> {
        match self.registry.steps.iter().find(|step| Some(step.name) == node.name()) {
            Some(custom) => (custom.read)(self, node).map(Step::Custom),
            // A blank would be a `Commit`, which has rules of its own.
            None => self.read(node).filter(|_| !self.is_spoiled(node)),
        }
    }
}
