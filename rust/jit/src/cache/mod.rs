//! The caches of compiled code: one in memory for each kernel, and one on disk for all processes.

mod disk;
mod memory;

pub use disk::{DiskCache, Key};
pub use memory::MemoryCache;
