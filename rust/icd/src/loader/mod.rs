//! The exported `cl*` functions, which make the library an ICD loader as well as a driver.
//!
//! `platforms` lists the installed drivers' platforms and Clove's. `forward` exports the functions that only call
//! through the dispatch table of their first handle, and `exports` the rest. [`install`] gives the library the names
//! of the system's loader.

mod exports;
mod forward;
mod platforms;

use clove::{Drivers, Result, ensure, error};
pub use clove_sys::pin_library;
use clove_sys::{LOADER_NAMES, LoadedLibrary};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// Distinguishes any copy of this library from another loader.
#[unsafe(no_mangle)]
static CLOVE_LOADER: u8 = 0;

static IS_INSTALLED: AtomicBool = AtomicBool::new(false);

/// Returns whether [`install`] has been called in this copy of the library, so that others may depend on it.
pub fn is_installed() -> bool {
    IS_INSTALLED.load(SeqCst)
}

/// Makes every later request for the system's loader by name, and every dependency on it, resolve to this library.
///
/// `drivers` selects the installed drivers to list; with `None`, `CLOVE_DRIVERS` does. A library that already has the
/// loader's names keeps them, so call [`find_installed_path`] first.
pub fn install(drivers: Option<Drivers>) -> Result<()> {
    platforms::select_drivers(drivers);
    pin_library();
    IS_INSTALLED.store(true, SeqCst);
    clove_sys::load_aliases()
        .map_err(|cause| error!(OUT_OF_RESOURCES, "cannot create the libraries {LOADER_NAMES:?}: {cause}"))
}

/// Returns the path of the copy of this library that has the loader's names, or an error if another library has one.
pub fn find_installed_path() -> Result<Option<PathBuf>> {
    let mut installed_path = is_installed().then(clove_sys::get_own_path);
    for (name, loader) in LOADER_NAMES.iter().filter_map(|name| Some((name, LoadedLibrary::find(name)?))) {
        installed_path = loader.find_defining_path(c"CLOVE_LOADER");
        ensure!(
            installed_path.is_some(),
            INVALID_OPERATION,
            "this process has already loaded another OpenCL loader, {:?}",
            loader.find_defining_path(c"clGetPlatformIDs").unwrap_or(name.into())
        );
    }
    Ok(installed_path)
}
