//! Windows 10 and later.

mod alias;
mod drivers;
mod library;
mod private_files;
mod resources;

pub use crate::mapped_code::ExecutableMemory;
pub use alias::load_aliases;
pub use drivers::list_system_drivers;
pub use library::{LoadedLibrary, get_own_path, open_driver_library, pin_library};
pub use private_files::{create_private_directory, open_private_file};
pub use resources::*;
use std::io;

pub const HAS_PERF: bool = false;
pub const ICD_VENDORS_DIRECTORY: Option<&str> = None;
pub const LOADER_NAMES: &[&str] = &["OpenCL.dll"];

/// Converts the result of a function that returns zero on failure.
fn check_success(result: windows_sys::core::BOOL) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

// Windows has no `fork`, and a JVM handles its faults without signals. So the rest has nothing to do.

pub fn check_fork() -> io::Result<()> {
    Ok(())
}

pub fn get_fork_depth() -> usize {
    0
}

pub struct LiveThread;

impl LiveThread {
    pub fn register() -> io::Result<Self> {
        Ok(Self)
    }
}

pub fn lock_signal_handlers() -> io::Result<()> {
    Ok(())
}

pub struct SignalHandlerGuard;

impl SignalHandlerGuard {
    pub fn save() -> Self {
        Self
    }
}
