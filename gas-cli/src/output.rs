//! Printing: colour only on a terminal, and no panic when the reader has gone.

use std::fmt::Display;
use std::io::Write;

use gas_core::Diagnostic;

use crate::Verdict;

pub(crate) fn say(text: impl Display) {
    let _ = writeln!(anstream::stdout(), "{text}");
}

pub(crate) fn warn(text: impl Display) {
    let _ = writeln!(anstream::stderr(), "{text}");
}

/// Shows mistakes in the input.
pub(crate) fn reject(mistakes: impl IntoIterator<Item = Diagnostic>) -> Verdict {
    mistakes.into_iter().for_each(|mistake| warn(mistake.styled() + "\n"));
    Verdict::BadInput
}

/// "1 error", "2 errors".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
