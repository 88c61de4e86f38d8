//! The platforms that the loader lists, and the dispatch table that serves a handle.

use super::pin_library;
use crate::device::PLATFORM;
use crate::dispatch::DISPATCH;
use crate::handle_table::is_own_handle;
use clove::cl::cl_icd::cl_icd_dispatch;
use clove::cl::cl_platform_id;
use clove::{Drivers, Error, PlatformHandle};
use std::ffi::c_void;
use std::ptr::with_exposed_provenance_mut;
use std::sync::OnceLock;

static SELECTION: OnceLock<Drivers> = OnceLock::new();
/// The installed drivers' platforms, those with a GPU first.
static DRIVER_PLATFORMS: OnceLock<Vec<PlatformHandle>> = OnceLock::new();

/// Overrides `CLOVE_DRIVERS`, unless `drivers` is `None` or the platforms have been listed.
pub fn select_drivers(drivers: Option<Drivers>) {
    if let Some(drivers) = drivers {
        SELECTION.get_or_init(|| drivers);
    }
}

fn open_drivers() -> Vec<PlatformHandle> {
    // A C program does not notify the library before it unloads it, and the library's threads outlive every call.
    pin_library();
    let mut platforms = Error::catch(|| Ok(clove::find_platform_handles(SELECTION.get().copied()))).unwrap_or_default();
    platforms.sort_by_key(|platform| !platform.has_gpu);
    // Without `cl_khr_icd`, a driver's objects look like any other driver's, so it is listed alone or not at all.
    let first = platforms.first().and_then(|platform| platform.direct_table).map(std::ptr::from_ref);
    platforms.retain(|platform| platform.direct_table.map(std::ptr::from_ref) == first);
    platforms
}

/// Returns the installed drivers' platforms and then Clove's. The first call opens the drivers.
pub fn list_platforms() -> Vec<cl_platform_id> {
    DRIVER_PLATFORMS.get_or_init(open_drivers);
    list_open_driver_platforms().chain([PLATFORM.handle()]).collect()
}

/// Returns the platforms of the drivers that are open, and opens none.
pub fn list_open_driver_platforms() -> impl Iterator<Item = cl_platform_id> {
    DRIVER_PLATFORMS.get().into_iter().flatten().map(|platform| with_exposed_provenance_mut(platform.address))
}

/// Returns `platform`, or the first platform if it is null.
pub fn resolve_platform(platform: cl_platform_id) -> cl_platform_id {
    if platform.is_null() { list_platforms()[0] } else { platform }
}

/// Returns the dispatch table of the driver that owns `handle`. Clove's table, whose functions validate their handles,
/// serves every value that cannot be a driver's.
///
/// An older driver's table is shorter, so the result is not a reference.
///
/// # Safety
/// If a driver is open, `handle` is null, Clove's, or a valid object of a driver.
#[inline]
pub unsafe fn find_dispatch_table(handle: *mut c_void) -> *const cl_icd_dispatch {
    let table = handle.cast::<*const cl_icd_dispatch>();
    match DRIVER_PLATFORMS.get().and_then(|platforms| platforms.first()).map(|platform| platform.direct_table) {
        Some(Some(direct_table)) if !handle.is_null() && !is_own_handle(handle) => direct_table,
        // SAFETY: `cl_khr_icd` puts the table's address at the start of every object. Clove's stale handles keep it.
        Some(None) if !table.is_null() && table.is_aligned() => unsafe { table.read() },
        _ => &DISPATCH,
    }
}
