//! The host's processor.

use super::procfs::read_field;

/// Returns the size in bytes of the last-level cache, or 0 if the system does not report it.
pub fn get_cache_size() -> usize {
    let read_kibibytes = |index| {
        let text = std::fs::read_to_string(format!("/sys/devices/system/cpu/cpu0/cache/index{index}/size")).ok()?;
        text.trim().strip_suffix('K')?.parse::<usize>().ok()
    };
    (0..).map_while(read_kibibytes).max().unwrap_or(0) << 10
}

pub fn get_cpu_name() -> Option<String> {
    read_field("/proc/cpuinfo", "model name")
}

pub fn get_cpu_megahertz() -> Option<u32> {
    read_field("/proc/cpuinfo", "cpu MHz")?.split('.').next()?.parse().ok()
}

pub fn flush_instruction_cache(code: &[u8]) {
    unsafe extern "C" {
        /// From libgcc. It does nothing on x86-64.
        fn __clear_cache(start: *const u8, end: *const u8);
    }
    // SAFETY: the range is mapped.
    unsafe { __clear_cache(code.as_ptr(), code.as_ptr_range().end) }
}
