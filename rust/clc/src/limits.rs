//! The limits above which a program is rejected. docs/language.md lists them.

use crate::source::{Result, Span, fail};

/// Bytes of source with every inclusion of a header, and bytes of preprocessed text.
pub const MAX_SOURCE_BYTES: usize = 64 << 20;
/// Tokens that macros may read and produce in one unit, and tokens of preprocessed text.
pub const MAX_TOKENS: usize = 10_000_000;
pub const MAX_INCLUDE_DEPTH: usize = 200;
/// The nesting depth of expressions, statements, declarators, types or macro arguments.
pub const MAX_NESTING_DEPTH: u32 = 1024;
pub const MAX_CALL_DEPTH: usize = 256;
pub const MAX_TYPE_BYTES: u64 = 1 << 32;
/// Bytes of all of a program's constants and global variables.
pub const MAX_STATIC_BYTES: u64 = 128 << 20;
/// Further warnings are omitted from the log.
pub const MAX_WARNINGS: usize = 100;

/// A build stops after this many errors, or after this many more that follow from them.
pub const MAX_ERRORS: usize = 20;
pub const MAX_DEPENDENT_ERRORS: usize = 200;

/// The stack size, in bytes, that a thread needs to build a program at the nesting limit.
pub const STACK_SIZE: usize = 32 << 20;

/// Fails at `span` if `depth` is above [`MAX_NESTING_DEPTH`].
pub fn check_nesting_depth(depth: u32, span: Span) -> Result<()> {
    if depth > MAX_NESTING_DEPTH {
        fail!(span, "nesting is deeper than the limit of {MAX_NESTING_DEPTH} levels");
    }
    Ok(())
}
