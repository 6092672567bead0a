//! RON text as a tree that remembers where everything was written, and messages that point there.

mod diagnostic;
mod node;
mod outline;
mod source;

pub(crate) use diagnostic::closest;
pub use diagnostic::{Diagnostic, Diagnostics, Location, Severity};
pub use node::Node;
pub(crate) use node::{Arguments, Name, Value};
pub use source::{Source, Span, ron_files};
