//! The difference between two byte strings. State changes a few bytes at a time, and is mostly zeros.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Patch<'a> {
    /// How much longer the new string is.
    growth: i32,
    /// How many bytes to keep, and then the ones to put in. What the old string lacks counts as zero.
    #[serde(borrow)]
    runs: SmallVec<[(u32, &'a [u8]); 8]>,
}

impl<'a> Patch<'a> {
    pub fn between(old: &[u8], new: &'a [u8]) -> Self {
        let differs = |at: usize| new.get(at).is_some_and(|byte| byte != old.get(at).unwrap_or(&0));
        let (mut runs, mut done) = (SmallVec::new(), 0);
        while let Some(start) = (done..new.len()).find(|&at| differs(at)) {
            // A new run costs two bytes, so a shorter gap is not worth one.
            let end =
                (start..new.len()).find(|&at| !(at..at + 3).any(differs)).unwrap_or(new.len());
            runs.push(((start - done) as u32, &new[start..end]));
            done = end;
        }
        Self { growth: (new.len() as i32).wrapping_sub(old.len() as i32), runs }
    }

    /// The new string's length, given the old one's.
    pub fn length(&self, old: usize) -> Option<usize> {
        old.checked_add_signed(self.growth as isize)
    }

    /// `None` for a patch that does not fit its own length.
    pub fn apply(&self, bytes: &mut Vec<u8>) -> Option<()> {
        bytes.resize(self.length(bytes.len())?, 0);
        let mut rest = bytes.as_mut_slice();
        for &(kept, run) in &self.runs {
            let (changed, later) =
                rest.get_mut(kept as usize..)?.split_at_mut_checked(run.len())?;
            changed.copy_from_slice(run);
            rest = later;
        }
        Some(())
    }
}
