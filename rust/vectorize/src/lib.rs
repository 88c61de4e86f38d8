//! Turns scalar IR into vector IR in which each lane is a work-item.
//!
//! `legality` and `cost` choose the vectorization factor, and `passes` does the rest. The result has only operations
//! that map directly to LLVM's.
#![forbid(unsafe_code)]

pub mod abi;
mod analysis;
mod builder;
mod context;
mod cost;
mod layout;
mod legality;
mod passes;
mod pipeline;

pub use analysis::Reduction;
pub use context::{Context, Metadata, Remark, VectorizationFactor};
pub use layout::{Layout, get_padded_size};
pub use passes::{PASSES, VectorPass};
pub use pipeline::{Options, Vectorized, run_on_program, vectorize};
