//! What Linux and macOS have in common.

mod fork;
mod library;
mod private_files;
pub(crate) mod signals;

pub use fork::{LiveThread, check_fork, get_fork_depth};
pub use library::{LoadedLibrary, get_own_path, open_driver_library, pin_library};
pub use private_files::{create_private_directory, open_private_file};
pub use signals::SignalHandlerGuard;

/// Makes every access to `pages` fault.
///
/// # Safety
/// They are whole pages of a mapping, which nothing accesses from now on.
pub unsafe fn forbid_access(pages: &mut [u8]) -> std::io::Result<()> {
    // SAFETY: the caller guarantees it.
    let status = unsafe { libc::mprotect(pages.as_mut_ptr().cast(), pages.len(), libc::PROT_NONE) };
    if status == 0 { Ok(()) } else { Err(std::io::Error::last_os_error()) }
}
