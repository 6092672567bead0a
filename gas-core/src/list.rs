//! What the hot paths ask of the short lists in an actor.

use smallvec::{Array, SmallVec};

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
    if sorted.len() > SHORT {
        return sorted.binary_search_by_key(&wanted, key);
    }
    match sorted.iter().position(|it| key(it) >= wanted) {
        Some(at) if key(&sorted[at]) == wanted => Ok(at),
        after => Err(after.unwrap_or(sorted.len())),
    }
}

/// As `push`, but room is made first, so that a large value is written in place and not copied there.
///
/// A list's first value gets room for itself alone, as most of these lists never hold a second.
#[inline(always)]
pub(crate) fn push_with<T>(list: &mut Vec<T>, make: impl FnOnce() -> T) {
    #[cold]
    fn grow_and_push<T>(list: &mut Vec<T>, value: T) {
        list.reserve_exact(list.len().max(1));
        list.push(value);
    }
    if list.len() < list.capacity() { list.push(make()) } else { grow_and_push(list, make()) }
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
