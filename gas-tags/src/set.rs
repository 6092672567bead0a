use serde::{Deserialize, Deserializer, Serialize};
use smallvec::SmallVec;

use crate::{HasTags, Tag};

/// A small sorted set of tags. Two fit without allocating.
#[derive(Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(transparent)]
pub struct TagSet(SmallVec<[Tag; 2]>);

impl TagSet {
    /// The empty set.
    pub const fn new() -> Self {
        Self(SmallVec::new_const())
    }

    /// Adds a tag, and says whether it was new.
    pub fn insert(&mut self, tag: Tag) -> bool {
        self.0.binary_search(&tag).map_err(|at| self.0.insert(at, tag)).is_err()
    }

    /// Removes exactly this tag, and says whether it was there.
    pub fn remove(&mut self, tag: Tag) -> bool {
        self.0.binary_search(&tag).map(|at| self.0.remove(at)).is_ok()
    }

    /// Whether the set holds nothing.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The tags that were inserted, sorted, without their parents.
    #[inline]
    pub fn iter(&self) -> std::iter::Copied<std::slice::Iter<'_, Tag>> {
        self.0.iter().copied()
    }
}

impl Clone for TagSet {
    #[inline(always)]
    fn clone(&self) -> Self {
        // A plain copy, where the derived clone would go tag by tag.
        if self.is_empty() { Self::new() } else { Self(SmallVec::from_slice(&self.0)) }
    }
}

impl HasTags for TagSet {
    #[inline]
    fn has(&self, tag: Tag) -> bool {
        self.iter().any(|held| held.matches(tag))
    }

    #[inline]
    fn has_exact(&self, tag: Tag) -> bool {
        self.0.binary_search(&tag).is_ok()
    }
}

impl Extend<Tag> for TagSet {
    fn extend<I: IntoIterator<Item = Tag>>(&mut self, tags: I) {
        self.0.extend(tags);
        self.0.sort_unstable();
        self.0.dedup();
    }
}

impl FromIterator<Tag> for TagSet {
    fn from_iter<I: IntoIterator<Item = Tag>>(tags: I) -> Self {
        let mut set = Self::new();
        set.extend(tags);
        set
    }
}

impl<'a> IntoIterator for &'a TagSet {
    type Item = Tag;
    type IntoIter = std::iter::Copied<std::slice::Iter<'a, Tag>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'de> Deserialize<'de> for TagSet {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from_iter)
    }
}
