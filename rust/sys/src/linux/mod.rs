//! Linux with glibc.

mod alias;
mod cpu;
mod memory;
mod procfs;
mod seccomp;

pub use crate::mapped_code::ExecutableMemory;
pub use crate::unix::*;
pub use alias::load_aliases;
pub use cpu::{flush_instruction_cache, get_cache_size, get_cpu_megahertz, get_cpu_name};
pub use memory::{get_memory_limit, get_resident_memory, map_huge_pages, trim_heap};
pub use seccomp::lock_signal_handlers;

/// Whether the system has the `perf` profiler.
pub const HAS_PERF: bool = true;
/// The directory of the `.icd` files that register drivers, if the system has one.
pub const ICD_VENDORS_DIRECTORY: Option<&str> = Some("/etc/OpenCL/vendors");
/// The names by which programs load the system's OpenCL loader, and which [`load_aliases`] takes over.
pub const LOADER_NAMES: &[&str] = &["libOpenCL.so.1", "libOpenCL.so"];

/// Returns the libraries of the drivers that are registered otherwise than by a file.
pub fn list_system_drivers() -> Vec<std::ffi::OsString> {
    Vec::new()
}
