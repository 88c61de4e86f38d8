//! The exported functions that have no handle as their first parameter, or may have a null platform.
//!
//! Each is unsafe in the way that OpenCL specifies.

use super::forward::find_function;

use super::platforms::{list_open_driver_platforms, list_platforms, resolve_platform};
use crate::device::PLATFORM;
use clove::cl::*;
use clove_sys::{LoadedLibrary, get_own_path, pin_library};
use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null_mut, with_exposed_provenance_mut};

type Notify = Option<unsafe extern "C" fn(*const c_char, *const c_void, usize, *mut c_void)>;

/// Returns the first handle of a list, or null if the list is empty.
///
/// # Safety
/// `handles` is null, or points to `count` handles.
unsafe fn get_first_handle(count: cl_uint, handles: *const *mut c_void) -> *mut c_void {
    // SAFETY: the caller guarantees it.
    if count == 0 || handles.is_null() { null_mut() } else { unsafe { handles.read_unaligned() } }
}

/// Returns the value of `CL_CONTEXT_PLATFORM`. A value that is not a listed platform gives Clove's, which rejects it.
///
/// # Safety
/// `properties` is null, or points to pairs that a zero terminates.
unsafe fn find_platform_property(properties: *const cl_context_properties) -> Option<cl_platform_id> {
    if properties.is_null() {
        return None;
    }
    // SAFETY: the caller guarantees it, and the iteration stops at the zero.
    let read = |index: usize| unsafe { properties.add(index).read_unaligned() };
    let mut keys = (0..).step_by(2).take_while(|&index| read(index) != 0);
    let index = keys.find(|&index| read(index) == CL_CONTEXT_PLATFORM)?;
    let requested = with_exposed_provenance_mut(read(index + 1) as usize);
    Some(list_open_driver_platforms().find(|&platform| platform == requested).unwrap_or(PLATFORM.handle()))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetPlatformIDs(capacity: cl_uint, out: *mut cl_platform_id, count: *mut cl_uint) -> cl_int {
    let is_valid = if out.is_null() { !count.is_null() } else { capacity > 0 };
    if !is_valid {
        return CL_INVALID_VALUE;
    }
    let platforms = list_platforms();
    // SAFETY: OpenCL's contract for `platforms` and `num_platforms`.
    unsafe {
        if !out.is_null() {
            let length = platforms.len().min(capacity as usize);
            out.cast::<u8>().copy_from(platforms.as_ptr().cast(), size_of_val(&platforms[..length]));
        }
        if !count.is_null() {
            count.write_unaligned(platforms.len() as cl_uint);
        }
    }
    CL_SUCCESS
}

/// Returns whether `name` ends with the suffix that `platform` has for its extension functions.
///
/// # Safety
/// `platform` is valid.
unsafe fn has_vendor_suffix(name: &CStr, platform: cl_platform_id) -> bool {
    let mut buffer = [0u8; 64];
    let (key, out) = (CL_PLATFORM_ICD_SUFFIX_KHR, buffer.as_mut_ptr().cast());
    // SAFETY: the caller guarantees the platform, and the driver writes no more than the given capacity.
    unsafe { find_function!(clGetPlatformInfo, platform)(platform, key, buffer.len(), out, null_mut()) };
    CStr::from_bytes_until_nul(&buffer)
        .is_ok_and(|suffix| !suffix.is_empty() && name.to_bytes().ends_with(suffix.to_bytes()))
}

/// Returns a driver's function by its vendor suffix, an exported extension function, or one of Clove's.
///
/// Another loader gets `clIcdGetPlatformIDsKHR` only from here. If it were exported, JavaCL would call it instead of
/// `clGetPlatformIDs` and list no driver, and it could interpose a driver's function of that name.
#[unsafe(no_mangle)]
unsafe extern "C" fn clGetExtensionFunctionAddress(name: *const c_char) -> *mut c_void {
    pin_library();
    if name.is_null() {
        return null_mut();
    }
    // SAFETY: OpenCL's contract for the name. The listed platforms are valid.
    unsafe {
        let text = CStr::from_ptr(name);
        let is_shared_extension = [b"KHR", b"EXT"].iter().any(|suffix| text.to_bytes().ends_with(*suffix));
        if is_shared_extension
            && let Some(function) = LoadedLibrary::find(get_own_path()).and_then(|own| own.find_symbol(text))
        {
            return function;
        }
        let vendor = list_open_driver_platforms().find(|&platform| has_vendor_suffix(text, platform));
        find_function!(clGetExtensionFunctionAddress, vendor.unwrap_or_default())(name)
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetPlatformInfo(
    platform: cl_platform_id,
    key: cl_platform_info,
    capacity: usize,
    out: *mut c_void,
    size: *mut usize,
) -> cl_int {
    let platform = resolve_platform(platform);
    // SAFETY: OpenCL's contract for each parameter.
    unsafe { find_function!(clGetPlatformInfo, platform)(platform, key, capacity, out, size) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetDeviceIDs(
    platform: cl_platform_id,
    device_type: cl_device_type,
    capacity: cl_uint,
    out: *mut cl_device_id,
    count: *mut cl_uint,
) -> cl_int {
    let platform = resolve_platform(platform);
    // SAFETY: OpenCL's contract for each parameter.
    unsafe { find_function!(clGetDeviceIDs, platform)(platform, device_type, capacity, out, count) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clCreateContext(
    properties: *const cl_context_properties,
    device_count: cl_uint,
    devices: *const cl_device_id,
    notify: Notify,
    data: *mut c_void,
    code: *mut cl_int,
) -> cl_context {
    // SAFETY: OpenCL's contract for each parameter.
    unsafe {
        let create = find_function!(clCreateContext, get_first_handle(device_count, devices));
        create(properties, device_count, devices, notify, data, code)
    }
}

/// With no platform in `properties`, it uses the first that has a device of `device_type`.
#[unsafe(no_mangle)]
unsafe extern "C" fn clCreateContextFromType(
    properties: *const cl_context_properties,
    device_type: cl_device_type,
    notify: Notify,
    data: *mut c_void,
    code: *mut cl_int,
) -> cl_context {
    // SAFETY: OpenCL's contract for each parameter. The listed platforms are valid.
    unsafe {
        let has_device = |&platform: &cl_platform_id| {
            find_function!(clGetDeviceIDs, platform)(platform, device_type, 0, null_mut(), &mut 0) == CL_SUCCESS
        };
        let platform = find_platform_property(properties).or_else(|| list_platforms().into_iter().find(has_device));
        let create = find_function!(clCreateContextFromType, platform.unwrap_or_default());
        create(properties, device_type, notify, data, code)
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetGLContextInfoKHR(
    properties: *const cl_context_properties,
    key: cl_uint,
    capacity: usize,
    out: *mut c_void,
    size: *mut usize,
) -> cl_int {
    // SAFETY: OpenCL's contract for each parameter.
    unsafe {
        let platform = resolve_platform(find_platform_property(properties).unwrap_or_default());
        find_function!(clGetGLContextInfoKHR, platform)(properties, key, capacity, out, size)
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clWaitForEvents(count: cl_uint, events: *const cl_event) -> cl_int {
    // SAFETY: OpenCL's contract for each parameter.
    unsafe { find_function!(clWaitForEvents, get_first_handle(count, events))(count, events) }
}

/// Ignores the hint, as it names no platform.
#[unsafe(no_mangle)]
extern "C" fn clUnloadCompiler() -> cl_int {
    CL_SUCCESS
}
