//! The DLLs of the process.

use libloading::os::windows::{LOAD_LIBRARY_SEARCH_DEFAULT_DIRS, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR, Library};
use std::ffi::{CStr, OsStr, OsString, c_void};
use std::os::windows::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT, GetModuleFileNameW,
    GetModuleHandleExW,
};

const MAX_PATH_LENGTH: usize = 1 << 15;

/// A reference to a loaded library.
pub struct LoadedLibrary(Library);

impl LoadedLibrary {
    /// Returns the library that has this path or file name, if it is loaded.
    pub fn find(name: impl AsRef<OsStr>) -> Option<Self> {
        Library::open_already_loaded(name.as_ref()).ok().map(Self)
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
    let (mut module, mut path) = (null_mut(), vec![0; MAX_PATH_LENGTH]);
    let flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    // SAFETY: the first call accepts any address, and the second writes no more than the given length.
    let length = unsafe {
        super::check_success(GetModuleHandleExW(flags, address.cast(), &mut module)).ok()?;
        GetModuleFileNameW(module, path.as_mut_ptr(), path.len() as u32)
    };
    Some(OsString::from_wide(&path[..length as usize]).into())
}

pub fn get_own_path() -> PathBuf {
    find_containing_path(get_own_path as *const c_void).unwrap_or_default()
}

pub fn pin_library() {
    _ = LoadedLibrary::find(get_own_path()).map(|library| library.0.pin());
}

/// Searches for the library and its dependencies in its own, the program's and the system's directories. The default
/// search would take a DLL from the working directory.
///
/// # Safety
/// The library's initializers are sound.
pub unsafe fn open_driver_library(name: &OsStr) -> Result<libloading::Library, libloading::Error> {
    let (name, own_directory) = match std::path::absolute(name) {
        Ok(path) if Path::new(name).components().count() > 1 => (path, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR),
        _ => (name.into(), 0),
    };
    // SAFETY: the caller guarantees it.
    unsafe { Library::load_with_flags(&name, own_directory | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS) }.map(Into::into)
}
