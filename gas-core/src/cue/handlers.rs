use std::collections::BTreeMap;

use gas_tags::Tag;

use crate::Library;

/// An engine's cue handlers, of any type. A cue goes to the most specific one.
///
/// ```
/// # use gas_core::{CueHandlers, Loader};
/// let library = Loader::new().text("", r#"(tags: ["Cue.Hit.Fire", "Cue.Hit.Ice"])"#).load()?;
/// let mut sounds = CueHandlers::default();
/// sounds.insert(library.id("Cue.Hit")?, "thud.ogg");
/// sounds.insert(library.id("Cue.Hit.Fire")?, "sizzle.ogg");
/// assert_eq!(sounds.find(&library, library.id("Cue.Hit.Fire")?), Some(&"sizzle.ogg"));
/// assert_eq!(sounds.find(&library, library.id("Cue.Hit.Ice")?), Some(&"thud.ogg"));
/// assert_eq!(sounds.find(&library, library.id("Cue")?), None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct CueHandlers<H>(BTreeMap<Tag, H>);

impl<H> Default for CueHandlers<H> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<H> CueHandlers<H> {
    /// Sets the handler for a tag and those below it, and returns the one that it replaces.
    pub fn insert(&mut self, tag: Tag, handler: H) -> Option<H> {
        self.0.insert(tag, handler)
    }

    /// The handler for this tag, or else its nearest parent's.
    pub fn find(&self, library: &Library, cue: Tag) -> Option<&H> {
        library.tags().lineage(cue).find_map(|tag| self.0.get(&tag))
    }
}
