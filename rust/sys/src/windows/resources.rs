//! The host's processor and memory.

use super::check_success;
use memmap2::MmapMut;
use std::io;
use std::ptr::null_mut;
use windows_registry::LOCAL_MACHINE;
use windows_sys::Win32::System::Diagnostics::Debug::FlushInstructionCache;
use windows_sys::Win32::System::JobObjects::{
    JOB_OBJECT_LIMIT_JOB_MEMORY, JOB_OBJECT_LIMIT_PROCESS_MEMORY, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectExtendedLimitInformation, QueryInformationJobObject,
};
use windows_sys::Win32::System::Memory::{GetProcessHeap, HeapCompact, PAGE_NOACCESS, VirtualProtect};
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::SystemInformation::{
    GetLogicalProcessorInformation, GlobalMemoryStatusEx, MEMORYSTATUSEX, RelationCache,
    SYSTEM_LOGICAL_PROCESSOR_INFORMATION,
};
use windows_sys::Win32::System::Threading::GetCurrentProcess;

const PROCESSOR_KEY: &str = r"HARDWARE\DESCRIPTION\System\CentralProcessor\0";
/// The system describes one group of 64 processors, with a few entries for each.
const MAX_PROCESSOR_ENTRIES: usize = 512;

pub fn get_cache_size() -> usize {
    let mut entries = vec![SYSTEM_LOGICAL_PROCESSOR_INFORMATION::default(); MAX_PROCESSOR_ENTRIES];
    // SAFETY: the call writes no more than the given size. An entry for a cache has that member of the union.
    unsafe {
        GetLogicalProcessorInformation(entries.as_mut_ptr(), &mut (size_of_val(&entries[..]) as u32));
        let caches = entries.iter().filter(|entry| entry.Relationship == RelationCache);
        caches.map(|entry| entry.Anonymous.Cache.Size as usize).max().unwrap_or(0)
    }
}

pub fn get_cpu_name() -> Option<String> {
    Some(LOCAL_MACHINE.open(PROCESSOR_KEY).ok()?.get_string("ProcessorNameString").ok()?.trim().into())
}

pub fn get_cpu_megahertz() -> Option<u32> {
    LOCAL_MACHINE.open(PROCESSOR_KEY).ok()?.get_u32("~MHz").ok()
}

/// A container's limit is that of a job.
pub fn get_memory_limit() -> usize {
    let mut memory = MEMORYSTATUSEX { dwLength: size_of::<MEMORYSTATUSEX>() as u32, ..Default::default() };
    let mut job = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    // SAFETY: each call writes a structure of the given size. Outside a job, the second writes nothing.
    unsafe {
        GlobalMemoryStatusEx(&mut memory);
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&job) as u32);
        QueryInformationJobObject(null_mut(), class, (&raw mut job).cast(), size, null_mut());
    }
    [(JOB_OBJECT_LIMIT_JOB_MEMORY, job.JobMemoryLimit), (JOB_OBJECT_LIMIT_PROCESS_MEMORY, job.ProcessMemoryLimit)]
        .into_iter()
        .filter(|(flag, _)| job.BasicLimitInformation.LimitFlags & flag != 0)
        .fold(memory.ullTotalPhys as usize, |lowest, (_, limit)| lowest.min(limit))
}

pub fn get_resident_memory() -> usize {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    // SAFETY: the call writes a structure of the given size.
    unsafe { K32GetProcessMemoryInfo(GetCurrentProcess(), &mut counters, size_of::<PROCESS_MEMORY_COUNTERS>() as u32) };
    counters.WorkingSetSize
}

pub fn trim_heap() {
    // SAFETY: it touches only memory that is free.
    unsafe { HeapCompact(GetProcessHeap(), 0) };
}

/// Huge pages would need a privilege that users do not have.
pub fn map_huge_pages(size: usize) -> io::Result<MmapMut> {
    MmapMut::map_anon(size)
}

/// # Safety
/// `pages` are whole pages of a mapping, which nothing accesses from now on.
pub unsafe fn forbid_access(pages: &mut [u8]) -> io::Result<()> {
    // SAFETY: the caller guarantees it.
    check_success(unsafe { VirtualProtect(pages.as_mut_ptr().cast(), pages.len(), PAGE_NOACCESS, &mut 0) })
}

pub fn flush_instruction_cache(code: &[u8]) {
    // SAFETY: the range is mapped.
    unsafe { FlushInstructionCache(GetCurrentProcess(), code.as_ptr().cast(), code.len()) };
}
