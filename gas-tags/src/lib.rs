//! Hierarchical gameplay tags, such as `State.Debuff.Stunned`.
//!
//! Names are resolved once, by a [`TagRegistry`]. After that a test is a bit lookup or a range
//! check: no strings, hashing or allocation.
//!
//! ```
//! use gas_tags::{HasTags, TagCounts, TagQuery, TagRegistry};
//!
//! let mut builder = TagRegistry::builder();
//! builder.declare("State.Debuff.Stunned")?;
//! builder.declare("State.Shielded")?;
//! let tags = builder.build();
//! let tag = |name| tags.get(name).expect("declared above");
//!
//! let mut held = TagCounts::default();
//! held.add(tag("state.debuff.stunned"), &tags, |_gained| {});
//! assert!(held.has(tag("State.Debuff")));
//! assert!(!held.has_exact(tag("State.Debuff")));
//!
//! let helpless = TagQuery::All(vec![
//!     TagQuery::Has(tag("State.Debuff")),
//!     TagQuery::none([tag("State.Shielded")]),
//! ]);
//! assert!(helpless.matches(&held));
//! # Ok::<(), gas_tags::TagError>(())
//! ```

mod counts;
mod query;
mod registry;
mod set;
mod tag;

pub use counts::TagCounts;
pub use query::{HasTags, TagQuery};
pub use registry::{TagError, TagRegistry, TagRegistryBuilder};
pub use set::TagSet;
pub use tag::Tag;
