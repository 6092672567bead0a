use smallvec::SmallVec;

use crate::{HasTags, Tag, TagRegistry};

/// Tags with a count of their grants. Each grant counts toward the tag and its parents.
#[derive(Debug, Default)]
pub struct TagCounts {
    /// One bit for every held tag and each of its parents.
    present: SmallVec<[u64; 2]>,
    /// Direct grants, sorted by tag. No count is zero.
    grants: SmallVec<[(Tag, u32); 2]>,
}

impl TagCounts {
    /// Adds one grant. `gained` hears of each tag that was not held before, most specific first.
    #[inline]
    pub fn add(&mut self, tag: Tag, registry: &TagRegistry, mut gained: impl FnMut(Tag)) {
        match self.position(tag) {
            Ok(at) => return self.grants[at].1 = self.grants[at].1.saturating_add(1),
            Err(_) if registry.name(tag).is_none() => return,
            Err(at) => self.grants.insert(at, (tag, 1)),
        }
        let words = locate(tag).0 + 1;
        if self.present.len() < words {
            self.present.resize(words, 0);
        }
        for tag in registry.lineage(tag) {
            if self.has(tag) {
                break;
            }
            let (word, bit) = locate(tag);
            self.present[word] |= bit;
            gained(tag);
        }
    }

    /// Takes back one grant of exactly this tag, and says whether there was one.
    /// `lost` hears of each tag that is no longer held, most specific first.
    #[inline]
    pub fn remove(&mut self, tag: Tag, registry: &TagRegistry, mut lost: impl FnMut(Tag)) -> bool {
        let Ok(at) = self.position(tag) else { return false };
        self.grants[at].1 -= 1;
        if self.grants[at].1 == 0 {
            self.grants.remove(at);
            for tag in registry.lineage(tag) {
                if self.below(tag).next().is_some() {
                    break;
                }
                let (word, bit) = locate(tag);
                self.present[word] &= !bit;
                lost(tag);
            }
        }
        true
    }

    /// The grants of this tag and of every tag below it.
    pub fn count(&self, tag: Tag) -> u32 {
        self.below(tag).fold(0, u32::saturating_add)
    }

    /// The grants of exactly this tag.
    pub fn count_exact(&self, tag: Tag) -> u32 {
        self.position(tag).map_or(0, |at| self.grants[at].1)
    }

    /// Each directly granted tag with its count, sorted.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Tag, u32)> + '_ {
        self.grants.iter().copied()
    }

    #[inline]
    fn position(&self, tag: Tag) -> Result<usize, usize> {
        self.grants.binary_search_by_key(&tag, |&(held, _)| held)
    }

    fn below(&self, tag: Tag) -> impl Iterator<Item = u32> + '_ {
        let (Ok(first) | Err(first)) = self.position(tag);
        self.grants[first..].iter().take_while(move |(held, _)| held.matches(tag)).map(|&(_, n)| n)
    }
}

#[inline]
fn locate(tag: Tag) -> (usize, u64) {
    (tag.index() as usize / 64, 1 << (tag.index() % 64))
}

impl Clone for TagCounts {
    fn clone(&self) -> Self {
        Self {
            present: SmallVec::from_slice(&self.present),
            grants: SmallVec::from_slice(&self.grants),
        }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        // Between two states of an actor, tags seldom differ.
        if (&self.grants, &self.present) != (&source.grants, &source.present) {
            self.present.clear();
            self.present.extend_from_slice(&source.present);
            self.grants.clear();
            self.grants.extend_from_slice(&source.grants);
        }
    }
}

impl PartialEq for TagCounts {
    fn eq(&self, other: &Self) -> bool {
        self.grants == other.grants
    }
}

impl Eq for TagCounts {}

impl HasTags for TagCounts {
    #[inline]
    fn has(&self, tag: Tag) -> bool {
        let (word, bit) = locate(tag);
        self.present.get(word).is_some_and(|word| word & bit != 0)
    }

    #[inline]
    fn has_exact(&self, tag: Tag) -> bool {
        self.position(tag).is_ok()
    }
}
