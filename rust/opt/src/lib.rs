//! Turns a kernel into the scalar IR that vectorizes best: calls inlined, variables promoted to values, and pointers
//! traced to their objects. What does not affect vectorization is left to LLVM.
#![forbid(unsafe_code)]

pub mod analysis;
mod interior;
mod objects;
mod pass_manager;
mod passes;
mod pipeline;
mod program;
pub mod rewrite;
mod specialization;

pub use interior::{InteriorGroups, InteriorKernel, derive_interior_kernel};
pub use objects::Objects;
pub use pass_manager::{Pass, PassManager, PassOptions};
pub use passes::{Context, INLINE_NAME, PASSES, ScalarPass, eliminate_dead_code, observes_groups};
pub use pipeline::{TooLarge, optimize};
pub use program::{Program, find_reachable_functions};
pub use specialization::{COMPACT_LIMIT, Constants, Grouping, LaunchParameter, Specialization, Tier};

/// The most work-items in one vector.
pub const MAX_WIDTH: u32 = 64;
/// The most work-items in one work-group.
pub const MAX_LOCAL_SIZE: u64 = 4096;
