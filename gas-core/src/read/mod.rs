//! Turns [`Node`]s into typed values, resolving names and compiling formulas on the way.
//!
//! Ids, formulas and step lists are newtypes whose serde names mark them out, so any type with a
//! plain `#[derive(Deserialize)]` can hold them.

mod access;
mod blank;
mod deserializer;
mod entries;
mod facts;
mod invent;
mod marked;
mod relocation;
mod session;

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;

pub(crate) use blank::blank;
pub(crate) use deserializer::{Failure, NodeDeserializer};
pub use entries::Entries;
pub(crate) use facts::{Fact, FactKind, Facts};
pub use invent::Choices;
pub(crate) use invent::Inventor;
pub(crate) use marked::{Marker, receive};
pub(crate) use relocation::Relocation;
pub(crate) use session::{Session, Signature, UNKNOWN, Workbench};

use crate::text::{Diagnostics, Node};
use crate::{ActorId, Library, View};

/// Actors by the names that a file calls them.
pub type Cast = BTreeMap<String, ActorId>;

/// Reads values that refer to a library's content by name: commands, expectations, a tool's own files.
///
/// ```
/// # use gas_core::{EffectId, Loader, Reader, Source};
/// let library = Loader::new().text("content", r#"(effects: { "Burn": () })"#).load()?;
/// let node = Source::new("list", r#"["Burn", "Brun"]"#).parse()?;
/// let errors = Reader::new(&library).read::<Vec<EffectId>>(&node).unwrap_err();
/// assert!(errors.to_string().contains("did you mean `Burn`?"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Reader<'a> {
    library: &'a Library,
    cast: Option<&'a Cast>,
    world: Option<View<'a>>,
    other_names: &'a [&'a str],
}

impl<'a> Reader<'a> {
    /// Reads against this library.
    pub fn new(library: &'a Library) -> Self {
        Self { library, cast: None, world: None, other_names: &[] }
    }

    /// Lets values and formulas name these actors.
    #[must_use]
    pub fn with_cast(self, cast: &'a Cast) -> Self {
        Self { cast: Some(cast), ..self }
    }

    /// Lets a formula over this world stand for a plain number.
    #[must_use]
    pub fn with_world(self, world: View<'a>) -> Self {
        Self { world: Some(world), ..self }
    }

    /// Adds fields and variants that the caller handles itself to "did you mean".
    #[must_use]
    pub fn suggesting(self, other_names: &'a [&'a str]) -> Self {
        Self { other_names, ..self }
    }

    /// The value, or every mistake in it.
    pub fn read<T: DeserializeOwned>(self, node: &Node) -> Result<T, Diagnostics> {
        let mut session = Session::over(self.library);
        session.cast = self.cast;
        session.world = self.world;
        session.other_names = self.other_names;
        session.finish(node)
    }
}
