//! Keeps the pages of a few large buffers that have been freed. Libraries create and release their temporary buffers in
//! every call, and new pages take longer to fault in than those take to clear.

use crate::memory_budget::Room;
use memmap2::MmapMut;
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::io;

const MAX_POOL_SIZE: usize = 128 << 20;
/// A larger buffer would leave the cache while it is cleared. The system clears each page just before its first use.
const MAX_MAPPING_SIZE: usize = 24 << 20;
/// The pool takes no more of the memory limit than the margin that the budget leaves.
const MIN_CAPACITY_RATIO: usize = 64;

/// The oldest first.
static POOL: Mutex<VecDeque<MmapMut>> = Mutex::new(VecDeque::new());

/// A mapping that returns to the pool when it is dropped.
pub(crate) struct Pages(Option<MmapMut>);

impl Pages {
    /// Maps at least `size` zeros.
    pub fn map(size: usize) -> io::Result<Self> {
        clove_sys::map_huge_pages(size).map(Some).map(Self)
    }

    /// Returns a mapping of `size` bytes with its old contents, if the pool has one.
    pub fn reuse(size: usize) -> Option<Self> {
        let mut pool = POOL.lock();
        let index = pool.iter().rposition(|pages| pages.len() == size)?;
        Some(Self(pool.remove(index)))
    }

    pub fn as_mut_ptr(&mut self) -> *mut u8 {
        self.0.as_mut().expect("only `drop` takes the mapping").as_mut_ptr()
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        let max_size = MAX_POOL_SIZE.min(Room::capacity() / MIN_CAPACITY_RATIO);
        let mut pool = POOL.lock();
        pool.extend(self.0.take().filter(|pages| pages.len() <= MAX_MAPPING_SIZE));
        while pool.iter().map(|pages| pages.len()).sum::<usize>() > max_size {
            pool.pop_front();
        }
    }
}

/// Returns the pool's pages to the system.
pub(crate) fn release_pooled_pages() {
    POOL.lock().clear();
}
