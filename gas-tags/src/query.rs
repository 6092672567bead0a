use serde::{Deserialize, Serialize};

use crate::{Tag, TagSet};

/// Anything that holds tags.
pub trait HasTags {
    /// Whether the tag, or one below it, is held.
    fn has(&self, tag: Tag) -> bool;

    /// Whether the tag itself is held. Parents of held tags do not count.
    fn has_exact(&self, tag: Tag) -> bool;

    /// Whether any of the tags is held. False for none at all.
    #[inline]
    fn has_any(&self, tags: &TagSet) -> bool {
        tags.iter().any(|tag| self.has(tag))
    }

    /// Whether all of the tags are held. True for none at all.
    #[inline]
    fn has_all(&self, tags: &TagSet) -> bool {
        tags.iter().all(|tag| self.has(tag))
    }
}

/// A nested test on held tags.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TagQuery {
    /// The tag, or one below it, is held.
    Has(Tag),
    /// The tag itself is held.
    HasExact(Tag),
    /// At least one part matches. False when empty.
    Any(Vec<TagQuery>),
    /// Every part matches. True when empty.
    All(Vec<TagQuery>),
    /// No part matches. True when empty.
    None(Vec<TagQuery>),
}

impl TagQuery {
    /// Matches when any of the tags is held.
    pub fn any(tags: impl IntoIterator<Item = Tag>) -> Self {
        Self::Any(tags.into_iter().map(Self::Has).collect())
    }

    /// Matches when all of the tags are held.
    pub fn all(tags: impl IntoIterator<Item = Tag>) -> Self {
        Self::All(tags.into_iter().map(Self::Has).collect())
    }

    /// Matches when none of the tags is held.
    pub fn none(tags: impl IntoIterator<Item = Tag>) -> Self {
        Self::None(tags.into_iter().map(Self::Has).collect())
    }

    /// Runs the test.
    pub fn matches(&self, held: &impl HasTags) -> bool {
        self.test(held, |part| match part {
            Self::Has(tag) => held.has(*tag),
            // Most parts are lists of leaves, and testing those here saves a call each.
            nested => nested.test(held, |part| match part {
                Self::Has(tag) => held.has(*tag),
                deeper => deeper.matches(held),
            }),
        })
    }

    #[inline(always)]
    fn test(&self, held: &impl HasTags, part: impl Fn(&Self) -> bool) -> bool {
        match self {
            Self::Has(tag) => held.has(*tag),
            Self::HasExact(tag) => held.has_exact(*tag),
            Self::Any(parts) => parts.iter().any(part),
            Self::All(parts) => parts.iter().all(part),
            Self::None(parts) => !parts.iter().any(part),
        }
    }
}
