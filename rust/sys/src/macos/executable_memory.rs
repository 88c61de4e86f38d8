//! Executable memory that the hardened runtime allows. The program needs the entitlement
//! `com.apple.security.cs.allow-jit`, which every JDK has.

use libc::{MAP_ANON, MAP_JIT, MAP_PRIVATE, PROT_EXEC, PROT_READ, PROT_WRITE};
use std::ffi::c_void;
use std::fs::File;
use std::io;

unsafe extern "C" {
    fn sys_icache_invalidate(start: *mut c_void, size: usize);
}

/// Starts at a page boundary. For each thread, all such memory is either writable or executable.
pub struct ExecutableMemory {
    start: *mut c_void,
    size: usize,
}

// SAFETY: the memory does not change after `new`, and any thread may unmap it.
unsafe impl Send for ExecutableMemory {}
// SAFETY: as for `Send`.
unsafe impl Sync for ExecutableMemory {}

impl ExecutableMemory {
    pub fn new(code: &[u8]) -> io::Result<Self> {
        let (size, protection) = (code.len(), PROT_READ | PROT_WRITE | PROT_EXEC);
        // SAFETY: the mapping is new and has `size` bytes. The thread is left able to execute, which is how every
        // thread starts and how a JVM calls native code.
        unsafe {
            let start = libc::mmap(std::ptr::null_mut(), size, protection, MAP_PRIVATE | MAP_ANON | MAP_JIT, -1, 0);
            if start == libc::MAP_FAILED {
                return Err(io::Error::last_os_error());
            }
            libc::pthread_jit_write_protect_np(0);
            start.cast::<u8>().copy_from_nonoverlapping(code.as_ptr(), size);
            libc::pthread_jit_write_protect_np(1);
            sys_icache_invalidate(start, size);
            Ok(Self { start, size })
        }
    }

    /// Ignores the file: the system has no `perf`, and maps only signed files as code.
    ///
    /// # Safety
    /// There is no requirement on this system.
    pub unsafe fn with_file(code: &[u8], _file: &File, _offset: u64) -> io::Result<Self> {
        Self::new(code)
    }

    pub fn as_ptr(&self) -> *const u8 {
        self.start.cast()
    }
}

impl Drop for ExecutableMemory {
    fn drop(&mut self) {
        // SAFETY: this value owns the mapping.
        unsafe { libc::munmap(self.start, self.size) };
    }
}
