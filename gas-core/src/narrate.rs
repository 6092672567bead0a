//! Events and errors as sentences, with names in place of ids.

use std::collections::BTreeMap;

use crate::{ActorId, Library, Named, StaleActor, View};

/// Something that can be told to a designer.
pub trait Narrate {
    /// One line, with no full stop.
    fn narrate(&self, names: &Narrator<'_>) -> String;
}

/// Finds the names for [`Narrate`].
#[derive(Clone, Copy, Debug)]
pub struct Narrator<'a> {
    view: View<'a>,
    remembered: Option<&'a BTreeMap<ActorId, String>>,
}

impl<'a> Narrator<'a> {
    /// Takes names from a world.
    pub fn new(view: View<'a>) -> Self {
        Self { view, remembered: None }
    }

    /// Prefers these names, which may include those of despawned actors.
    #[must_use]
    pub fn remembering(self, names: &'a BTreeMap<ActorId, String>) -> Self {
        Self { remembered: Some(names), ..self }
    }

    /// The world's content.
    pub fn library(&self) -> &'a Library {
        self.view.library
    }

    /// The name of a tag or a definition.
    pub fn of<T: Named>(&self, id: T) -> &'a str {
        self.view.library.name(id)
    }

    /// An actor's name, or else its handle.
    pub fn actor(&self, actor: ActorId) -> String {
        match self.remembered.and_then(|names| names.get(&actor)) {
            Some(name) => name.clone(),
            None => self.view.actor(actor).map_or_else(|_| actor.to_string(), |it| it.to_string()),
        }
    }

    /// The actor's name after a prefix such as `" by "`, or nothing for nobody.
    pub fn phrase(&self, prefix: &str, actor: Option<ActorId>) -> String {
        actor.map(|it| format!("{prefix}{}", self.actor(it))).unwrap_or_default()
    }

    /// A number to three places, with no trailing zeros.
    pub fn number(&self, value: f64) -> String {
        number(value)
    }
}

impl Narrate for StaleActor {
    fn narrate(&self, names: &Narrator<'_>) -> String {
        format!("{} does not exist", names.actor(self.0))
    }
}

pub(crate) fn number(value: f64) -> String {
    rounded(value, 3)
}

pub(crate) fn rounded(value: f64, places: usize) -> String {
    match format!("{value:.places$}").trim_end_matches('0').trim_end_matches('.') {
        "-0" => "0".to_owned(),
        text => text.to_owned(),
    }
}
