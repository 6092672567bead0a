//! Two things that the hot paths ask of the short lists in an actor.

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
#[inline]
pub(crate) fn push_with<T>(list: &mut Vec<T>, make: impl FnOnce() -> T) {
    list.extend(std::iter::once_with(make));
}
