//! RON text as a tree that remembers where everything was written, and messages that point there.

mod diagnostic;
mod node;
mod parse;
mod source;
mod suggest;

pub use diagnostic::{Diagnostic, Diagnostics, Location, Severity};
pub use node::Node;
pub(crate) use node::{Arguments, Name, Value};
pub(crate) use source::Place;
pub use source::{Source, Span, ron_files};
pub(crate) use suggest::{Suggester, closest};
