//! Bytes in the host's memory, with whatever keeps them alive.

use crate::memory_budget::Room;
use crate::page_pool::Pages;
use crate::{Result, ensure, error};
use bytemuck::Pod;
use std::alloc::{self, Layout};
use std::any::Any;
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The alignment of the widest OpenCL type, `long16`.
const ALIGNMENT: usize = 128;
const HUGE_PAGE_SIZE: usize = 2 << 20;

/// Keeps host memory valid until it is dropped. See [`HostMemory::with_guard`].
pub type HostGuard = Box<dyn Send + Sync>;

/// A shared run of host bytes: the source or target of a transfer, a buffer's own storage, or a mapping.
///
/// Clones share the bytes and keep them alive. Commands may change them at any time, so they are copied in
/// and out and never borrowed. What is read while a command writes it is some mix of old and new bytes.
#[derive(Clone)]
pub struct HostMemory {
    start: *mut u8,
    len: usize,
    is_writable: bool,
    _owner: Option<Arc<dyn Any + Send + Sync>>,
    acquire_guard: Option<Arc<dyn Fn() -> Result<HostGuard> + Send + Sync>>,
}

impl std::fmt::Debug for HostMemory {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let access = if self.is_writable { "writable" } else { "read-only" };
        write!(formatter, "HostMemory({} {access} bytes at {:p})", self.len, self.start)
    }
}

// SAFETY: the bytes stay valid on any thread while a clone lives, and no reference to them is returned.
unsafe impl Send for HostMemory {}
// SAFETY: as for `Send`.
unsafe impl Sync for HostMemory {}

impl HostMemory {
    /// Wraps bytes that `owner`, or else the caller, keeps alive.
    ///
    /// # Safety
    /// Each byte that is used through this value, its clones, or the commands and memory objects that are given
    /// them, must be valid at that time, writable unless [`Self::read_only`] was called, and not borrowed elsewhere.
    pub unsafe fn from_raw(start: *mut u8, len: usize, owner: Option<Arc<dyn Any + Send + Sync>>) -> Self {
        Self { start, len, is_writable: true, _owner: owner, acquire_guard: None }
    }

    /// Takes over the vector's storage, without a copy.
    pub fn from_vec<T: Pod + Send + Sync>(mut values: Vec<T>) -> Self {
        let (start, len) = (values.as_mut_ptr().cast(), size_of_val(&*values));
        // SAFETY: moving a vector leaves its elements in place, and the owner is only ever dropped.
        unsafe { Self::from_raw(start, len, Some(Arc::new(values))) }
    }

    /// Allocates `len` zeros, aligned to 128 bytes and on huge pages if they fill one.
    pub fn zeroed(len: usize) -> Result<Self> {
        let create_error =
            || error!(MEM_OBJECT_ALLOCATION_FAILURE, "cannot allocate {len} bytes: the system is out of memory");
        let reservation = Room::take(len)?;
        if len >= HUGE_PAGE_SIZE {
            let pages = Pages::map(get_mapping_size(len)).map_err(|_| create_error())?;
            return Ok(Self::from_pages(pages, len, reservation));
        }
        let color_offset = if len >= 0x1_0000 { next_cache_color() * 256 } else { 0 };
        // The system clears pages only when they are touched, but not if the allocator must also align them.
        let block = HeapBlock::zeroed(len + ALIGNMENT + color_offset).ok_or_else(create_error)?;
        let start = block.start.as_ptr().map_addr(|address| address.next_multiple_of(ALIGNMENT) + color_offset);
        // SAFETY: the padding leaves `len` bytes after `start`, and only the block frees them.
        Ok(unsafe { Self::from_raw(start, len, Some(Arc::new((block, reservation)))) })
    }

    /// Returns `len` bytes that hold the contents of a freed buffer, if there are any. The caller must overwrite them.
    pub(crate) fn reuse(len: usize) -> Option<Self> {
        let pages = Pages::reuse(get_mapping_size(Some(len).filter(|&len| len >= HUGE_PAGE_SIZE)?))?;
        Some(Self::from_pages(pages, len, Room::take(len).ok()?))
    }

    /// `pages` has the [mapping size](get_mapping_size) of `len`.
    fn from_pages(mut pages: Pages, len: usize, reservation: Room) -> Self {
        let color_offset = next_cache_color() * (4096 + 256);
        let start = pages.as_mut_ptr().map_addr(|address| address.next_multiple_of(HUGE_PAGE_SIZE) + color_offset);
        // SAFETY: the padding leaves `len` bytes after `start`, and only the owner frees them.
        unsafe { Self::from_raw(start, len, Some(Arc::new((pages, reservation)))) }
    }

    /// Returns the same bytes, which are rejected as the target of any write.
    pub fn read_only(self) -> Self {
        Self { is_writable: false, ..self }
    }

    /// The same bytes, for memory that its owner may free whenever no guard is held.
    ///
    /// Each command that uses them calls `acquire` on the thread that enqueues it, and is rejected with its error. It
    /// drops the guard before its event completes. A mapping holds a guard until it is unmapped. [`Self::read`] and
    /// [`Self::write`] acquire none.
    pub fn with_guard(self, acquire: impl Fn() -> Result<HostGuard> + Send + Sync + 'static) -> Self {
        Self { acquire_guard: Some(Arc::new(acquire)), ..self }
    }

    pub(crate) fn acquire_guard(&self) -> Result<Option<HostGuard>> {
        self.acquire_guard.as_ref().map(|acquire| acquire()).transpose()
    }

    pub fn is_writable(&self) -> bool {
        self.is_writable
    }

    pub fn as_ptr(&self) -> *mut u8 {
        self.start
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// A view of `len` of the bytes.
    pub fn slice(&self, offset: usize, len: usize) -> Result<Self> {
        Ok(Self { start: self.locate(offset, len)?, len, ..self.clone() })
    }

    /// Fills `values` from the bytes at `offset`.
    pub fn read<T: Pod>(&self, offset: usize, values: &mut [T]) -> Result<()> {
        let len = size_of_val(values);
        // SAFETY: `locate` has checked the source, and any bytes make a `Pod`.
        unsafe { ptr::copy(self.locate(offset, len)?, values.as_mut_ptr().cast(), len) };
        Ok(())
    }

    /// Stores `values` in the bytes at `offset`.
    pub fn write<T: Pod>(&self, offset: usize, values: &[T]) -> Result<()> {
        self.check_writable()?;
        let len = size_of_val(values);
        // SAFETY: `locate` has checked the target, which is writable, and a `Pod` has no padding.
        unsafe { ptr::copy(values.as_ptr().cast(), self.locate(offset, len)?, len) };
        Ok(())
    }

    /// A copy of as many whole values as the bytes hold.
    pub fn to_vec<T: Pod>(&self) -> Vec<T> {
        let mut values = vec![T::zeroed(); self.len.checked_div(size_of::<T>()).unwrap_or(0)];
        self.read(0, &mut values).expect("the values fit");
        values
    }

    pub(crate) fn check_writable(&self) -> Result<()> {
        ensure!(self.is_writable, INVALID_VALUE, "the host memory is read-only");
        Ok(())
    }

    /// The address of `len` bytes at `offset`, if they are all inside.
    pub fn locate(&self, offset: usize, len: usize) -> Result<*mut u8> {
        crate::memory::check_range(offset, len, self.len, "the host memory")?;
        Ok(self.start.wrapping_add(offset))
    }
}

/// Leaves room for an alignment to a huge page and for a color.
fn get_mapping_size(len: usize) -> usize {
    (len.div_ceil(HUGE_PAGE_SIZE) + 2).saturating_mul(HUGE_PAGE_SIZE)
}

/// Large arrays that all began at the start of a page would compete for the same sets of the cache.
fn next_cache_color() -> usize {
    static COUNTER: AtomicUsize = AtomicUsize::new(0);
    COUNTER.fetch_add(1, Relaxed) % 16
}

/// An allocation that, unlike a vector of zeros, can fail without ending the process.
struct HeapBlock {
    start: NonNull<u8>,
    layout: Layout,
}

// SAFETY: a block only frees its bytes, which any thread may do.
unsafe impl Send for HeapBlock {}
// SAFETY: a shared block does nothing.
unsafe impl Sync for HeapBlock {}

impl HeapBlock {
    fn zeroed(len: usize) -> Option<Self> {
        let layout = Layout::array::<u8>(len.max(1)).ok()?;
        // SAFETY: the layout is not empty.
        Some(Self { start: NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?, layout })
    }
}

impl Drop for HeapBlock {
    fn drop(&mut self) {
        // SAFETY: `zeroed` allocated this with the same layout.
        unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) }
    }
}
