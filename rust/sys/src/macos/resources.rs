//! The host's processor and memory.

use memmap2::MmapMut;
use std::ffi::{CStr, c_void};
use std::io;
use std::ptr::null_mut;

unsafe extern "C" {
    fn malloc_zone_pressure_relief(zone: *mut c_void, goal: usize) -> usize;
}

/// Returns the value of a `sysctl` key, padded with zeros.
fn read_key<const SIZE: usize>(key: &CStr) -> Option<[u8; SIZE]> {
    let (mut value, mut size) = ([0; SIZE], SIZE);
    // SAFETY: the call writes no more than `size` bytes.
    let status = unsafe { libc::sysctlbyname(key.as_ptr(), value.as_mut_ptr().cast(), &mut size, null_mut(), 0) };
    (status == 0).then_some(value)
}

pub fn get_cache_size() -> usize {
    read_key(c"hw.perflevel0.l2cachesize").map_or(0, usize::from_le_bytes)
}

pub fn get_cpu_name() -> Option<String> {
    let name = read_key::<256>(c"machdep.cpu.brand_string")?;
    Some(CStr::from_bytes_until_nul(&name).ok()?.to_string_lossy().into_owned())
}

/// Apple silicon does not report it.
pub fn get_cpu_megahertz() -> Option<u32> {
    None
}

pub fn get_memory_limit() -> usize {
    read_key(c"hw.memsize").map_or(usize::MAX, usize::from_le_bytes)
}

pub fn get_resident_memory() -> usize {
    // SAFETY: zeros make a valid structure, of the version that is requested.
    unsafe {
        let mut usage: libc::rusage_info_v2 = std::mem::zeroed();
        libc::proc_pid_rusage(libc::getpid(), libc::RUSAGE_INFO_V2, (&raw mut usage).cast());
        usage.ri_phys_footprint as usize
    }
}

pub fn trim_heap() {
    // SAFETY: with these arguments it returns the free memory of every zone.
    unsafe { malloc_zone_pressure_relief(null_mut(), 0) };
}

/// The system has no huge pages for applications.
pub fn map_huge_pages(size: usize) -> io::Result<MmapMut> {
    MmapMut::map_anon(size)
}
