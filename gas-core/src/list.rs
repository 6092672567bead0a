//! What the hot paths ask of the short lists in an actor.

use smallvec::{Array, SmallVec};

use crate::Serial;

/// The place of the first item whose key is not below the one wanted.
///
/// A short list is read from the front, as the processor can then fetch all of it at once.
#[inline(always)]
pub(crate) fn first_from<T, K: Ord>(sorted: &[T], wanted: K, key: impl Fn(&T) -> K) -> usize {
    const SHORT: usize = 12;
    #[inline(never)]
    fn bisect<T>(sorted: &[T], is_below: impl Fn(&T) -> bool) -> usize {
        sorted.partition_point(is_below)
    }
    if sorted.last().is_none_or(|last| key(last) < wanted) {
        sorted.len()
    } else if sorted.len() > SHORT {
        bisect(sorted, move |it| key(it) < wanted)
    } else {
        sorted.iter().take_while(|it| key(it) < wanted).count()
    }
}

/// As `binary_search_by_key`, for a list in which no key comes twice.
#[inline]
pub(crate) fn search<T, K: Ord + Copy>(
    sorted: &[T],
    wanted: K,
    key: impl Fn(&T) -> K,
) -> Result<usize, usize> {
    let at = first_from(sorted, wanted, &key);
    if sorted.get(at).is_some_and(|it| key(it) == wanted) { Ok(at) } else { Err(at) }
}

/// As [`search`], but it first tries the place where the key usually is.
#[inline(always)]
pub(crate) fn search_at<T, K: Ord + Copy>(
    sorted: &[T],
    usual: usize,
    wanted: K,
    key: impl Fn(&T) -> K,
) -> Option<usize> {
    #[inline(never)]
    fn look_further<T, K: Ord + Copy>(
        sorted: &[T],
        wanted: K,
        key: impl Fn(&T) -> K,
    ) -> Option<usize> {
        search(sorted, wanted, key).ok()
    }
    match sorted.get(usual) {
        Some(found) if branches::likely(key(found) == wanted) => Some(usual),
        // The second test only spares callers a check of their own.
        _ => look_further(sorted, wanted, key).filter(|&at| at < sorted.len()),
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
    search_at(sorted, usual, wanted, serial)
}

/// As `push`, but a large value is written in place and not copied there.
#[inline(always)]
pub(crate) fn push_with<T>(list: &mut Vec<T>, make: impl FnOnce() -> T) {
    #[cold]
    #[inline(never)]
    fn grow<T>(list: &mut Vec<T>) {
        list.reserve(1);
    }
    while list.len() == list.capacity() {
        grow(list);
    }
    list.push(make());
}

/// As `push`, but a short list grows by just one. It is for lists that soon reach their length.
#[inline(never)]
pub(crate) fn push_sparingly<T>(list: &mut Vec<T>, item: T) {
    make_room(list);
    list.push(item);
}

/// Makes room for one more in such a list.
pub(crate) fn make_room<T>(list: &mut Vec<T>) {
    if list.len() == list.capacity() {
        list.reserve_exact(1 + list.len() / 4);
    }
}

/// As `collect`, which takes several times as long for a handful.
#[inline(always)]
pub(crate) fn gather<T, const N: usize>(items: impl Iterator<Item = T>) -> SmallVec<[T; N]> {
    let mut list = SmallVec::new();
    for item in items {
        list.push(item);
    }
    list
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
