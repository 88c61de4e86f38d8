//! A buffer that detects out-of-bounds accesses by compiled code: a guard page follows it, and a canary pattern
//! precedes it.

use clove_jit::Memory;
use memmap2::MmapMut;
use std::ops::Range;

/// A multiple of every system's page size.
const PAGE_SIZE: usize = 64 << 10;
const CANARY: u8 = 0x5c;

pub struct GuardedBuffer {
    pages: MmapMut,
    data_range: Range<usize>,
}

impl GuardedBuffer {
    pub fn new(bytes: &[u8]) -> Self {
        let end = bytes.len().next_multiple_of(PAGE_SIZE) + PAGE_SIZE;
        let (mut pages, data_range) = (MmapMut::map_anon(end + PAGE_SIZE).unwrap(), end - bytes.len()..end);
        pages[..data_range.start].fill(CANARY);
        pages[data_range.clone()].copy_from_slice(bytes);
        // SAFETY: the page is the mapping's last, which no method reads or writes.
        unsafe { clove_sys::forbid_access(&mut pages[end..]) }.unwrap();
        Self { pages, data_range }
    }

    pub fn memory(&mut self, id: u32) -> Memory {
        Memory {
            address: self.pages[self.data_range.clone()].as_mut_ptr(),
            size: self.data_range.len() as u64,
            is_writable: true,
            permission: clove_jit::Permission::ReadWrite,
            id,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        assert!(
            self.pages[..self.data_range.start].iter().all(|&byte| byte == CANARY),
            "a write underflowed the buffer"
        );
        &self.pages[self.data_range.clone()]
    }
}
