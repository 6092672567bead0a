use serde::{Deserialize, Serialize};

/// A declared tag. It has meaning only with the [`TagRegistry`](crate::TagRegistry) it came from.
///
/// Tags are numbered in sorted order, so a tag's descendants directly follow it. Carrying their
/// number makes a parent test one subtraction and one comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename = "GasTag")]
pub struct Tag((u32, u32));

impl Tag {
    /// A tag that no registry has. Nothing holds it, and no declared tag matches it.
    pub const UNDECLARED: Self = Self((u32::MAX, 0));

    pub(crate) fn new(index: u32, descendants: u32) -> Self {
        Self((index, descendants))
    }

    /// The tag's place among the registry's sorted names.
    #[inline]
    pub fn index(self) -> u32 {
        self.0.0
    }

    /// How many tags are declared below this one, at any depth.
    #[inline]
    pub fn descendants(self) -> u32 {
        self.0.1
    }

    /// Whether this is `ancestor` or lies below it: `A.B` matches `A`, never the reverse.
    #[inline]
    pub fn matches(self, ancestor: Tag) -> bool {
        self.index().wrapping_sub(ancestor.index()) <= ancestor.descendants()
    }
}
