use std::collections::{BTreeMap, HashMap};

use crate::Tag;

/// Joins folded segments. It sorts before every allowed character, which keeps subtrees together.
const SEPARATOR: char = '\0';

/// Why a tag or a redirect was not accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TagError {
    /// The name is empty, or has nothing before, between or after its dots.
    #[error("a tag needs a name on each side of every dot")]
    EmptySegment,
    /// The name holds a quote, a comma or a control character.
    #[error("a tag cannot contain {0:?}")]
    Character(char),
    /// The name has more than [`TagRegistry::MAX_DEPTH`] segments.
    #[error("a tag can have at most {} segments", TagRegistry::MAX_DEPTH)]
    TooDeep,
    /// A redirect starts at a name that is declared or already redirected.
    #[error("the old name of a redirect must not be in use")]
    StillInUse,
    /// A redirect leads to no declared tag, or in a circle.
    #[error("the redirect does not lead to a declared tag")]
    Dangling,
}

/// Collects declarations for a [`TagRegistry`]. Their order does not matter.
#[derive(Clone, Debug, Default)]
pub struct TagRegistryBuilder {
    /// The spelling of each tag's last segment, by folded path.
    declared: BTreeMap<String, String>,
}

impl TagRegistryBuilder {
    /// Declares a tag and its parents. Letter case and spaces around dots do not matter.
    pub fn declare(&mut self, name: &str) -> Result<(), TagError> {
        validate(name)?;
        let mut path = String::new();
        for segment in segments(name) {
            push_folded(&mut path, segment);
            match self.declared.get_mut(&path) {
                // Of several spellings the smallest is shown, whichever came first.
                Some(spelling) if segment < spelling.as_str() => *spelling = segment.to_owned(),
                Some(_) => {}
                None => drop(self.declared.insert(path.clone(), segment.to_owned())),
            }
        }
        Ok(())
    }

    /// Numbers the tags in sorted order.
    pub fn build(self) -> TagRegistry {
        let mut registry = TagRegistry::default();
        let mut ancestors: Vec<usize> = Vec::new();
        for (index, (path, segment)) in self.declared.into_iter().enumerate() {
            ancestors.truncate(path.matches(SEPARATOR).count());
            for &ancestor in &ancestors {
                let tag = &mut registry.entries[ancestor].tag;
                *tag = Tag::new(tag.index(), tag.descendants() + 1);
            }
            let parent = ancestors.last().copied();
            let name = match parent {
                Some(parent) => format!("{}.{segment}", registry.entries[parent].name),
                None => segment,
            };
            registry.entries.push(Entry { tag: Tag::new(index as u32, 0), parent, name });
            registry.by_path.insert(path, index);
            ancestors.push(index);
        }
        registry
    }
}

/// Every declared tag, with its name and its parent.
#[derive(Clone, Debug, Default)]
pub struct TagRegistry {
    entries: Vec<Entry>,
    by_path: HashMap<String, usize>,
}

#[derive(Clone, Debug)]
struct Entry {
    tag: Tag,
    parent: Option<usize>,
    name: String,
}

impl TagRegistry {
    /// The most segments that a tag can have.
    pub const MAX_DEPTH: usize = 32;

    /// Starts a registry.
    pub fn builder() -> TagRegistryBuilder {
        TagRegistryBuilder::default()
    }

    /// Makes each old name stand for its new one. A new name may itself be redirected, in any order.
    ///
    /// Returns the position and the fault of each pair that was left out.
    ///
    /// ```
    /// let mut builder = gas_tags::TagRegistry::builder();
    /// builder.declare("State.Idle")?;
    /// let mut tags = builder.build();
    /// assert!(tags.redirect(&[("Rest", "Idle"), ("Idle", "State.Idle")]).is_empty());
    /// assert_eq!(tags.get("Rest"), tags.get("State.Idle"));
    /// # Ok::<(), gas_tags::TagError>(())
    /// ```
    pub fn redirect(&mut self, pairs: &[(&str, &str)]) -> Vec<(usize, TagError)> {
        let mut faults = vec![Some(TagError::Dangling); pairs.len()];
        let mut waiting_for: HashMap<String, Vec<usize>> = HashMap::new();
        let mut ready = Vec::new();
        for (position, (_, new)) in pairs.iter().enumerate().rev() {
            match self.by_path.get(&fold(new)) {
                Some(&entry) => ready.push((position, entry)),
                None => waiting_for.entry(fold(new)).or_default().push(position),
            }
        }
        while let Some((position, entry)) = ready.pop() {
            let old = fold(pairs[position].0);
            if self.by_path.contains_key(&old) {
                faults[position] = Some(TagError::StillInUse);
                continue;
            }
            faults[position] = None;
            let unblocked = waiting_for.remove(&old).unwrap_or_default();
            ready.extend(unblocked.into_iter().map(|position| (position, entry)));
            self.by_path.insert(old, entry);
        }
        faults.into_iter().enumerate().filter_map(|(at, fault)| Some((at, fault?))).collect()
    }

    /// The tag with this name, in any letter case, following redirects.
    pub fn get(&self, name: &str) -> Option<Tag> {
        self.by_path.get(&fold(name)).map(|&entry| self.entries[entry].tag)
    }

    /// The tag whose [`Tag::index`] this is.
    pub fn by_index(&self, index: u32) -> Option<Tag> {
        self.entries.get(index as usize).map(|entry| entry.tag)
    }

    /// The tag's dotted name, or `None` for a tag that this registry does not have.
    pub fn name(&self, tag: Tag) -> Option<&str> {
        let entry = self.entries.get(tag.index() as usize)?;
        (entry.tag == tag).then_some(entry.name.as_str())
    }

    /// The tag one level up.
    #[inline]
    pub fn parent(&self, tag: Tag) -> Option<Tag> {
        let parent = self.entries.get(tag.index() as usize)?.parent?;
        Some(self.entries[parent].tag)
    }

    /// The tag itself, then each parent up to the root.
    #[inline]
    pub fn lineage(&self, tag: Tag) -> impl Iterator<Item = Tag> + '_ {
        std::iter::successors(Some(tag), |&tag| self.parent(tag))
    }

    /// Every tag with its name, sorted, parents first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Tag, &str)> {
        self.entries.iter().map(|entry| (entry.tag, entry.name.as_str()))
    }
}

fn segments(name: &str) -> impl Iterator<Item = &str> {
    name.split('.').map(str::trim)
}

fn validate(name: &str) -> Result<(), TagError> {
    let forbidden = |c: &char| c.is_control() || matches!(c, '"' | '\'' | ',');
    if let Some(character) = segments(name).flat_map(str::chars).find(forbidden) {
        Err(TagError::Character(character))
    } else if segments(name).any(str::is_empty) {
        Err(TagError::EmptySegment)
    } else if segments(name).count() > TagRegistry::MAX_DEPTH {
        Err(TagError::TooDeep)
    } else {
        Ok(())
    }
}

fn push_folded(path: &mut String, segment: &str) {
    if !path.is_empty() {
        path.push(SEPARATOR);
    }
    // Through upper case, so that letters with two lower-case forms (σ and ς) fold alike.
    path.extend(segment.chars().flat_map(char::to_uppercase).flat_map(char::to_lowercase));
}

fn fold(name: &str) -> String {
    let mut path = String::with_capacity(name.len());
    if segments(name).all(|segment| !segment.is_empty()) {
        segments(name).for_each(|segment| push_folded(&mut path, segment));
    }
    path
}
