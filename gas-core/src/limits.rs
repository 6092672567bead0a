//! What the loader and the runtime refuse to go past. Each limit is far above real use.

use crate::Duration;

/// Bytes in one content or scenario file.
pub const FILE_BYTES: u64 = 64 << 20;

/// Brackets open at once in a file.
pub const NESTING: usize = 48;

/// Fields between one pair of brackets.
pub const FIELDS: usize = 1_000;

/// Definitions in one library, counting tags and attributes.
pub const DEFINITIONS: usize = 1_000_000;

/// Definitions in one chain of `extends`.
pub const EXTENDS_DEPTH: usize = 64;

/// Operators between a formula's root and its deepest operand, named formulas included.
pub const FORMULA_DEPTH: u32 = 128;

/// Operations in one formula, counting named formulas at each use.
pub const FORMULA_SIZE: u32 = 10_000;

/// Arguments of a named formula.
pub const FORMULA_ARGUMENTS: usize = 16;

/// Errors, and warnings, that one load lists.
pub const DIAGNOSTICS: usize = 1_000;

/// Links in a chain of things that set each other off at one instant.
pub const CHAIN_DEPTH: u32 = 256;

/// Attribute hooks running inside one another.
pub const HOOK_DEPTH: u32 = 32;

/// Steps and reactions that one command or one timer may lead to.
pub const CHAIN_WORK: u32 = 1_000_000;

/// How long a request stays open when its step gives no `timeout`.
pub const REQUEST_WAIT: Duration = Duration::from_millis(60_000);

/// How long a step waits for a client's input when it gives no `timeout`.
pub const CLIENT_WAIT: Duration = Duration::from_millis(300_000);

/// Bytes in one save, in either form.
pub const SAVE_BYTES: u64 = 1 << 30;
