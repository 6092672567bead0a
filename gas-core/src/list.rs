//! What the hot paths ask of the short lists in an actor.

use smallvec::{Array, SmallVec};

use crate::Serial;

/// As `binary_search_by_key`, for a list in which no key comes twice.
///
/// A short list is read from the front, as the processor can then fetch all of it at once.
#[inline]
pub(crate) fn search<T, K: Ord>(
    sorted: &[T],
    wanted: K,
    key: impl Fn(&T) -> K,
) -> Result<usize, usize> {
    const SHORT: usize = 12;
    if sorted.last().is_none_or(|last| key(last) < wanted) {
        return Err(sorted.len());
    } else if sorted.len() > SHORT {
        return sorted.binary_search_by_key(&wanted, key);
    }
    match sorted.iter().position(|it| key(it) >= wanted) {
        Some(at) if key(&sorted[at]) == wanted => Ok(at),
        after => Err(after.unwrap_or(sorted.len())),
    }
}

/// As [`search`], but it first tries the place where the key usually is.
#[inline(always)]
pub(crate) fn search_at<T, K: Ord>(
    sorted: &[T],
    usual: usize,
    wanted: K,
    key: impl Fn(&T) -> K,
) -> Result<usize, usize> {
    match sorted.get(usual) {
        Some(found) if key(found) == wanted => Ok(usual),
        _ => search(sorted, wanted, key),
    }
}

/// The place of a serial in a list that is sorted by them.
#[inline(always)]
pub(crate) fn find_serial<T>(
    sorted: &[T],
    wanted: Serial,
    serial: impl Fn(&T) -> Serial,
) -> Option<usize> {
    // Where it is unless one between it and the first has ended.
    let usual = wanted.0.wrapping_sub(serial(sorted.first()?).0) as usize;
    search_at(sorted, usual, wanted, serial).ok()
}

/// The memory of lists that have run empty, for whichever actor needs one next.
///
/// Most activations end at once. Passing their memory on keeps it in the processor's cache, and
/// leaves an actor at rest with none.
#[derive(Debug)]
pub(crate) struct Spares<T>(Vec<Vec<T>>);

impl<T> Spares<T> {
    /// As `push`, but a large value is written in place and not copied there.
    #[inline(always)]
    pub fn push_with(&mut self, list: &mut Vec<T>, make: impl FnOnce() -> T) {
        if list.capacity() == 0 {
            *list = self.0.pop().unwrap_or_else(|| Vec::with_capacity(1));
        }
        list.extend(std::iter::once_with(make));
    }

    /// As `remove`, but the value is dropped where it is.
    #[inline(always)]
    pub fn remove(&mut self, list: &mut Vec<T>, at: usize) {
        // Past this many, a list keeps its memory. Rollbacks would otherwise pile them up.
        const KEPT: usize = 64;
        if list.len() > 1 {
            list.drain(at..=at);
        } else if self.0.len() < KEPT {
            list.clear();
            self.0.push(std::mem::take(list));
        } else {
            list.clear();
        }
    }
}

impl<T> Default for Spares<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// They are no part of the state: each world keeps its own.
impl<T> Clone for Spares<T> {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}

/// As `clone_from`, but in one piece. Between two states of a world, a length seldom differs.
#[inline(always)]
pub(crate) fn copy_over<A: Array<Item: Copy>>(list: &mut SmallVec<A>, source: &[A::Item]) {
    #[inline(never)]
    fn replace<A: Array<Item: Copy>>(list: &mut SmallVec<A>, source: &[A::Item]) {
        list.clear();
        list.extend_from_slice(source);
    }
    if list.len() != source.len() {
        replace(list, source);
    } else if !source.is_empty() {
        list.copy_from_slice(source);
    }
}
