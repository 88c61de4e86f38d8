//! The text form of scalar and vector IR.
//!
//! ```text
//! @0 = argument a, element 4
//! kernel k = f0(a: global @0)
//!
//! f0 = entry k(v0: i64) -> L0() {
//!   v1: i64x8+4 = mul globalid.0:x8+1, 4:i64
//!   v2: i32x8 = load [v0 + v1] {strategy interleaved, at 0.3}
//!   jump L0()
//! }
//! ```
//!
//! A type may end in a lane count and a stride. Leaves are written where they are used. Values and labels are numbered
//! in order of appearance, and `;` starts a comment. The text omits what only queries and messages need, such as
//! type names and file names, and the strings that `printf` formats refer to.

mod parser;
mod printer;

pub(crate) use printer::Printer;

use crate::Opcode;

/// The opcodes that have no immediate operand.
const OPCODE_NAMES: [(Opcode, &str); 11] = [
    (Opcode::Copy, "copy"),
    (Opcode::Read, "read"),
    (Opcode::Write, "write"),
    (Opcode::StreamingWrite, "streaming_write"),
    (Opcode::Gather, "gather"),
    (Opcode::Scatter, "scatter"),
    (Opcode::Prefetch, "prefetch"),
    (Opcode::PrefetchForWrite, "prefetch_for_write"),
    (Opcode::Permute, "permute"),
    (Opcode::CompilerFence, "compiler_fence"),
    (Opcode::PollCancellation, "poll_cancellation"),
];
