//! "Did you mean".

use std::cell::Cell;

use super::Diagnostic;

/// Suggests names for many errors. Each searches every name, so past a budget they go without.
#[derive(Default)]
pub(crate) struct Suggester {
    compared: Cell<usize>,
}

impl Suggester {
    pub fn advise<'a>(
        &self,
        error: Diagnostic,
        written: &str,
        known: impl Iterator<Item = &'a str>,
    ) -> Diagnostic {
        const COMPARISONS: usize = 500_000;
        if self.compared.get() >= COMPARISONS {
            return error;
        }
        error.suggesting(written, known.inspect(|_| self.compared.update(|count| count + 1)))
    }
}

/// The known name that `written` is most likely a slip for.
pub(crate) fn closest<'a>(
    written: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    const LONGEST_COMPARED: usize = 200;
    if written.len() > LONGEST_COMPARED {
        return None;
    }
    let folded = written.to_lowercase();
    known
        .into_iter()
        .filter(|&name| name != written && name.len() <= LONGEST_COMPARED)
        .filter_map(|name| Some((slips(&folded, &name.to_lowercase())?, name)))
        .min()
        .map(|(_, name)| name)
}

/// How many slips turn one into the other, when they are few for their length.
fn slips(written: &str, name: &str) -> Option<usize> {
    if name.strip_suffix(written).is_some_and(|parents| parents.ends_with('.')) {
        return Some(1);
    }
    // Shared parents say nothing: `Input.Jump` is no slip for `Input.Dash`.
    let same = |(a, b): &(&str, &str)| a == b && a.ends_with('.');
    let segments = written.split_inclusive('.').zip(name.split_inclusive('.'));
    let shared: usize = segments.take_while(same).map(|(segment, _)| segment.len()).sum();
    let (written, name) = (&written[shared..], &name[shared..]);
    let length = written.chars().count();
    let allowed = ((length + 1) / 3).min(4);
    let near = length.abs_diff(name.chars().count()) <= allowed;
    near.then(|| strsim::osa_distance(written, name)).filter(|&slips| slips <= allowed)
}
