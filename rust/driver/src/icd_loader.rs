//! Finds the installed drivers and opens them one by one. The system's loader would initialize them all, selected or
//! not.

use crate::api::{Object, ObjectKind, check_status, query_list, run_on_driver_thread, run_with_restored_handlers};
use crate::device::DriverDevice;
use crate::device_info;
use crate::direct_table::build_direct_table;
use crate::icd_registry::list_registered_libraries;
use clove_runtime::cl::cl_icd::cl_icd_dispatch;
use clove_runtime::cl::*;
use clove_runtime::{Code, Error, Info, Platform, Result, backend, ensure, error};
use std::ffi::{OsStr, c_char};
use std::path::Path;
use std::ptr::null_mut;
use std::str::FromStr;

/// How the names of the drivers for CPUs begin. They are slow to start, so they are known without opening them.
const CPU_DRIVER_PREFIXES: [&str; 4] = ["libpocl", "libintelocl", "pocl", "intelocl"];

/// Which installed drivers to use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Drivers {
    /// Those with a GPU or an accelerator.
    #[default]
    Gpu,
    All,
    None,
}

impl FromStr for Drivers {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "gpu" => Ok(Self::Gpu),
            "all" => Ok(Self::All),
            "none" => Ok(Self::None),
            _ => Err(error!(INVALID_VALUE, "the drivers to use are gpu, all or none, not '{text}'")),
        }
    }
}

/// The outcome of a search for platforms.
#[derive(Debug, Default)]
pub struct Found {
    pub platforms: Vec<Platform>,
    /// A line for each driver that is not used, saying why.
    pub notes: Vec<String>,
}

/// An installed driver's own `cl_platform_id`, for code that calls the driver directly.
#[derive(Clone, Copy, Debug)]
pub struct PlatformHandle {
    /// Its provenance is exposed, and it is valid until the process ends.
    pub address: usize,
    pub has_gpu: bool,
    /// The driver's functions, unless its objects lead to them as `cl_khr_icd` specifies.
    pub direct_table: Option<&'static cl_icd_dispatch>,
}

/// Opens the registered drivers that `selection` includes.
pub fn find(selection: Drivers) -> Found {
    let (platforms, notes) = open_drivers(selection, create_platform);
    Found { platforms, notes }
}

/// Searches as [`find`] does, but accepts any version of OpenCL and returns the drivers' own handles.
pub fn find_platform_handles(selection: Drivers) -> Vec<PlatformHandle> {
    let create_handle = |platform: &Object| {
        let has_gpu = has_device(platform, CL_DEVICE_TYPE_GPU);
        if has_gpu {
            clove_runtime::note_gpu();
        }
        Ok(PlatformHandle { address: platform.raw().expose_provenance(), has_gpu, direct_table: platform.direct_table })
    };
    open_drivers(selection, create_handle).0
}

/// Returns the result of `adapt` for each selected platform, and a note for each driver that is not used.
fn open_drivers<T: Send>(selection: Drivers, adapt: fn(&Object) -> Result<T>) -> (Vec<T>, Vec<String>) {
    if selection == Drivers::None {
        return (Vec::new(), vec!["the drivers to use are set to none".into()]);
    }
    let (libraries, mut notes) = list_registered_libraries(|name| std::env::var_os(name));
    let (mut platforms, mut known_addresses) = (Vec::new(), Vec::new());
    for library in libraries {
        let results = open_driver(&library, selection, adapt, &mut known_addresses);
        for result in results.unwrap_or_else(|cause| vec![Err(cause)]) {
            match result {
                Ok(platform) => platforms.push(platform),
                Err(cause) => notes.push(format!("{} is not used: {cause}", library.display())),
            }
        }
    }
    (platforms, notes)
}

/// `known_addresses` has the addresses of the platforms so far, as one driver may be registered twice.
fn open_driver<T: Send>(
    library: &OsStr,
    selection: Drivers,
    adapt: fn(&Object) -> Result<T>,
    known_addresses: &mut Vec<usize>,
) -> Result<Vec<Result<T>>> {
    let name = Path::new(library).file_name().unwrap_or_default().to_string_lossy();
    ensure!(!name.is_empty(), INVALID_PLATFORM, "its entry names no library");
    let is_selected = selection == Drivers::All || !CPU_DRIVER_PREFIXES.iter().any(|start| name.starts_with(start));
    ensure!(is_selected, DEVICE_NOT_FOUND, "it is a driver for CPUs, and the drivers to use are set to gpu");
    let open_platforms = || {
        let mut platforms = load_platforms(library)?;
        platforms.retain(|platform| !known_addresses.contains(&platform.raw().addr()));
        known_addresses.extend(platforms.iter().map(|platform| platform.raw().addr()));
        Ok(platforms
            .iter()
            .map(|platform| check_platform(platform, selection).and_then(|()| adapt(platform)))
            .collect())
    };
    // NVIDIA's driver may need the set-user-ID `nvidia-modprobe` to create its device files.
    if name.starts_with("libnvidia") {
        run_with_restored_handlers(open_platforms)
    } else {
        run_on_driver_thread(open_platforms)
    }
}

fn load_platforms(library: &OsStr) -> Result<Vec<Object>> {
    type Lookup = unsafe extern "C" fn(*const c_char) -> Option<List>;
    type List = unsafe extern "C" fn(cl_uint, *mut cl_platform_id, *mut cl_uint) -> cl_int;
    let convert_error = |cause: libloading::Error| {
        Error::new(Code::INVALID_PLATFORM, std::error::Error::source(&cause).unwrap_or(&cause).to_string())
    };
    // SAFETY: the library is registered as a driver, so those of these functions that it has have OpenCL's types.
    // It is never closed, as its threads may run to the end of the process.
    unsafe {
        let library = Box::leak(Box::new(clove_sys::open_driver_library(library).map_err(convert_error)?));
        let lookup = library.get::<Lookup>("clGetExtensionFunctionAddress").ok();
        let (list, direct_table) = match lookup.and_then(|lookup| lookup(c"clIcdGetPlatformIDsKHR".as_ptr())) {
            Some(list) => (list, None),
            None => {
                (*library.get::<List>("clGetPlatformIDs").map_err(convert_error)?, Some(build_direct_table(library)))
            }
        };
        let platforms = query_list(null_mut(), |capacity, out, count| {
            check_status(list(capacity, out, count), "search for platforms")
        })?;
        ensure!(!platforms.is_empty(), INVALID_PLATFORM, "it has no platform");
        platforms.into_iter().map(|platform| Object::new(platform, ObjectKind::Permanent, direct_table)).collect()
    }
}

fn list_devices(platform: &Object, bits: u64) -> Result<Vec<cl_device_id>> {
    // SAFETY: the driver writes no more than the given capacity.
    query_list(null_mut(), |capacity, out, count| unsafe {
        call!(platform, clGetDeviceIDs(platform.raw(), bits, capacity, out, count))
    })
}

fn has_device(platform: &Object, bits: u64) -> bool {
    list_devices(platform, bits).is_ok_and(|devices| !devices.is_empty())
}

/// Rejects Clove's own platform, and one that `selection` excludes.
fn check_platform(platform: &Object, selection: Drivers) -> Result<()> {
    let info_values = device_info::get_platform_info(platform);
    let suffix = info_values.get(&CL_PLATFORM_ICD_SUFFIX_KHR).and_then(Info::text);
    ensure!(suffix != Some("CLOVE"), INVALID_PLATFORM, "it is Clove itself");
    let is_selected = selection == Drivers::All
        || has_device(platform, CL_DEVICE_TYPE_GPU)
        || has_device(platform, CL_DEVICE_TYPE_ACCELERATOR);
    ensure!(is_selected, DEVICE_NOT_FOUND, "it has no GPU or accelerator");
    Ok(())
}

fn create_platform(platform: &Object) -> Result<Platform> {
    let info_values = device_info::get_platform_info(platform);
    let version = info_values.get(&CL_PLATFORM_VERSION).and_then(Info::text).unwrap_or_default();
    let is_supported = version.strip_prefix("OpenCL ").is_some_and(|number| number >= "1.2");
    ensure!(is_supported, INVALID_PLATFORM, "its version is '{version}', but Clove requires OpenCL 1.2");
    let mut devices = Vec::<Box<dyn backend::Device>>::new();
    for device in list_devices(platform, CL_DEVICE_TYPE_ALL)? {
        // SAFETY: a platform's own devices are never released.
        devices.push(Box::new(DriverDevice::new(unsafe { platform.adopt(device, ObjectKind::Permanent) }?)));
    }
    ensure!(!devices.is_empty(), DEVICE_NOT_FOUND, "it has no device");
    Ok(Platform::new(info_values, devices))
}
