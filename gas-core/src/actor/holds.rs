use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Serialize, Serializer};

use super::{Hold, Owner};
use crate::world::clone_in_place;

/// An actor's holds, oldest first.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "Vec<Hold>")]
pub(crate) struct Holds {
    list: Vec<Hold>,
    /// Whether an activation or an effect has ever had one. If not, their ends need not read the list.
    has_passing: bool,
}

clone_in_place!(Holds { list, has_passing });

fn is_passing(owner: Owner) -> bool {
    matches!(owner, Owner::Activation(_) | Owner::Effect(_))
}

impl Holds {
    #[inline(always)]
    pub fn any_of(&self, owner: Owner) -> bool {
        (self.has_passing || !is_passing(owner)) && self.list.iter().any(|it| it.owner == owner)
    }

    pub fn push(&mut self, hold: Hold) {
        self.has_passing |= is_passing(hold.owner);
        self.list.push(hold);
    }

    pub fn remove(&mut self, at: usize) -> Hold {
        self.list.remove(at)
    }

    pub fn retain_mut(&mut self, keep: impl FnMut(&mut Hold) -> bool) {
        self.list.retain_mut(keep);
    }
}

impl From<Vec<Hold>> for Holds {
    fn from(list: Vec<Hold>) -> Self {
        Self { has_passing: list.iter().any(|it| is_passing(it.owner)), list }
    }
}

impl Serialize for Holds {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.list.serialize(serializer)
    }
}

impl PartialEq for Holds {
    fn eq(&self, other: &Self) -> bool {
        self.list == other.list
    }
}

impl Deref for Holds {
    type Target = [Hold];

    #[inline]
    fn deref(&self) -> &[Hold] {
        &self.list
    }
}

/// For changing what is held. A hold keeps its owner.
impl DerefMut for Holds {
    fn deref_mut(&mut self) -> &mut [Hold] {
        &mut self.list
    }
}
