//! The shared libraries of the process.

use libloading::os::unix::Library;
use std::ffi::{CStr, OsStr, c_int, c_void};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

/// A reference to a loaded library.
pub struct LoadedLibrary(Library);

impl LoadedLibrary {
    /// Returns the library that has this path or SONAME, if it is loaded.
    pub fn find(name: impl AsRef<OsStr>) -> Option<Self> {
        Self::find_with_flags(name.as_ref(), 0)
    }

    fn find_with_flags(name: &OsStr, flags: c_int) -> Option<Self> {
        // SAFETY: with `RTLD_NOLOAD`, no library's code runs.
        unsafe { Library::open(Some(name), libc::RTLD_LAZY | libc::RTLD_NOLOAD | flags) }.ok().map(Self)
    }

    /// Returns the path of the library that defines `symbol`: this one, or one that it refers to.
    pub fn find_defining_path(&self, symbol: &CStr) -> Option<PathBuf> {
        find_containing_path(self.find_symbol(symbol)?)
    }

    pub fn find_symbol(&self, symbol: &CStr) -> Option<*mut c_void> {
        // SAFETY: any symbol has an address.
        unsafe { self.0.get::<*mut c_void>(symbol) }.ok().map(|address| *address)
    }
}

fn find_containing_path(address: *const c_void) -> Option<PathBuf> {
    let mut info = MaybeUninit::uninit();
    // SAFETY: `dladdr` accepts any address, and fills `info` if it succeeds.
    let name = unsafe {
        (libc::dladdr(address, info.as_mut_ptr()) != 0).then(|| CStr::from_ptr(info.assume_init().dli_fname))
    };
    Some(OsStr::from_bytes(name?.to_bytes()).into())
}

/// Returns the path by which this library was loaded.
pub fn get_own_path() -> PathBuf {
    find_containing_path(get_own_path as *const c_void).unwrap_or_default()
}

/// Keeps this library mapped until the process exits, whoever closes it.
pub fn pin_library() {
    LoadedLibrary::find_with_flags(get_own_path().as_os_str(), libc::RTLD_NODELETE);
}

/// # Safety
/// The library's initializers are sound.
pub unsafe fn open_driver_library(name: &OsStr) -> Result<libloading::Library, libloading::Error> {
    // SAFETY: the caller guarantees it.
    unsafe { libloading::Library::new(name) }
}
