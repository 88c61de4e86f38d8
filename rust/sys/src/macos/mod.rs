//! macOS on Apple silicon.

mod executable_memory;
mod resources;

pub use crate::unix::*;
pub use executable_memory::ExecutableMemory;
pub use resources::*;
use std::ffi::OsString;
use std::io;

pub const HAS_PERF: bool = false;
pub const ICD_VENDORS_DIRECTORY: Option<&str> = None;
/// Programs load Apple's framework by its path. No other library can take that over and still reach the framework,
/// because the dynamic linker reduces every path of a system library to one.
pub const LOADER_NAMES: &[&str] = &[];

pub fn list_system_drivers() -> Vec<OsString> {
    vec!["/System/Library/Frameworks/OpenCL.framework/OpenCL".into()]
}

/// Does nothing, as there are no [`LOADER_NAMES`].
pub fn load_aliases() -> io::Result<()> {
    Ok(())
}

/// Fails, because the system cannot filter a thread's system calls.
pub fn lock_signal_handlers() -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
