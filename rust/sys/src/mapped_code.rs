//! Executable memory that is never writable and executable at the same time.

use crate::system::flush_instruction_cache;
use memmap2::{Mmap, MmapMut, MmapOptions};
use std::fs::File;
use std::io;

/// Starts at a page boundary.
pub struct ExecutableMemory(Mmap);

impl ExecutableMemory {
    pub fn new(code: &[u8]) -> io::Result<Self> {
        Self::fill(MmapMut::map_anon(code.len())?, code)
    }

    /// Makes the code appear to `perf` as the part of `file` at `offset`, if the system [has it](crate::HAS_PERF).
    ///
    /// # Safety
    /// Nothing changes the file while the result lives.
    pub unsafe fn with_file(code: &[u8], file: &File, offset: u64) -> io::Result<Self> {
        // SAFETY: the caller guarantees it.
        Self::fill(unsafe { MmapOptions::new().offset(offset).len(code.len()).map_copy(file) }?, code)
    }

    fn fill(mut pages: MmapMut, code: &[u8]) -> io::Result<Self> {
        pages.copy_from_slice(code);
        let pages = pages.make_exec()?;
        flush_instruction_cache(&pages);
        Ok(Self(pages))
    }

    pub fn as_ptr(&self) -> *const u8 {
        self.0.as_ptr()
    }
}
