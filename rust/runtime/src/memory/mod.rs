//! Memory objects: buffers, images, and views of buffers.

mod buffer_id;
mod coherence;
mod flags;
mod format;
mod image;
mod lost_writes;
mod mappings;
mod region;
mod storage;

pub use flags::{MapFlags, MemFlags, MigrateFlags};
pub use format::{ChannelOrder, ChannelType, ImageFormat};
pub use image::{ImageKind, ImageLayout, ImageShape};
pub(crate) use mappings::OpenMapping;
pub(crate) use region::check_range;
pub use region::{Area, Pitches, Rect, Window};
pub(crate) use storage::Location;

use crate::backend::{Control, Place};
use crate::context::{ContextRef, ObjectKind};
use crate::failure::{Failure, Submission};
use crate::handle::handle;
use crate::{Context, Device, Error, HostGuard, HostMemory, Result, cl, ensure, thread_pool};
use buffer_id::BufferId;
use mappings::Mappings;
use parking_lot::Mutex;
use std::ops::Range;
use std::sync::{Arc, OnceLock, Weak};
use storage::{InitialContent, Storage};

handle! {
    /// A buffer, a sub-buffer or an image. New memory reads as zeros.
    Memory(MemoryInner)
}

struct MemoryInner {
    backing: Backing,
    flags: MemFlags,
    size: usize,
    image: Option<Box<ImageLayout>>,
    /// Allocated when it is first a kernel argument.
    id: OnceLock<BufferId>,
    mapped: Mutex<Mappings>,
    destructors: Mutex<Vec<Box<dyn FnOnce() + Send>>>,
    context_ref: ContextRef,
}

enum Backing {
    Own(Storage),
    View { parent: Memory, offset: usize },
}

impl Memory {
    /// Creates a buffer. `host` is required with [`MemFlags::USE_HOST_PTR`] or [`MemFlags::COPY_HOST_PTR`], and has at
    /// least `size` bytes. Read-only host memory can be used with [`MemFlags::READ_ONLY`].
    pub fn buffer(context: &Context, flags: MemFlags, size: usize, host: Option<HostMemory>) -> Result<Self> {
        flags.check_with_host(host.is_some())?;
        let max_size = context.get_max_memory_size(flags);
        ensure!((1..=max_size).contains(&size), INVALID_BUFFER_SIZE, "a buffer has 1 to {max_size} bytes, not {size}");
        let context_ref = context.reserve(flags, size)?;
        let content = host.map(|host| InitialContent { host, windows: [Window::at(0); 2], region: [size, 1, 1] });
        let storage = Storage::new(context, flags, size, content)?;
        Ok(Self::new(Backing::Own(storage), flags, size, None, context_ref))
    }

    /// A view of `size` of this buffer's bytes. `offset` is a multiple of a device's `CL_DEVICE_MEM_BASE_ADDR_ALIGN`.
    pub fn sub_buffer(&self, flags: MemFlags, offset: usize, size: usize) -> Result<Self> {
        self.check_is_buffer()?;
        ensure!(self.parent().is_none(), INVALID_MEM_OBJECT, "a sub-buffer cannot have sub-buffers");
        let flags = flags.inherit(self.flags())?;
        ensure!(size > 0, INVALID_BUFFER_SIZE, "a sub-buffer cannot be empty");
        check_range(offset, size, self.size(), "the buffer")?;
        let alignments = self.context().devices().iter().map(|it| it.get_number(cl::CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8);
        let alignment = alignments.min().unwrap_or(1);
        ensure!(
            offset.is_multiple_of(alignment),
            MISALIGNED_SUB_BUFFER_OFFSET,
            "a sub-buffer starts at a multiple of {alignment} bytes, not at {offset}"
        );
        Ok(self.view(flags, offset, size, None))
    }

    fn view(&self, flags: MemFlags, offset: usize, size: usize, image: Option<ImageLayout>) -> Self {
        let context_ref = self.context().context_ref(ObjectKind::Memory);
        Self::new(Backing::View { parent: self.clone(), offset }, flags, size, image, context_ref)
    }

    fn new(
        backing: Backing,
        flags: MemFlags,
        size: usize,
        image: Option<ImageLayout>,
        context_ref: ContextRef,
    ) -> Self {
        let (image, mapped, destructors) = (image.map(Box::new), Mutex::default(), Mutex::default());
        Self(Arc::new(MemoryInner {
            backing,
            flags,
            size,
            image,
            id: OnceLock::new(),
            mapped,
            destructors,
            context_ref,
        }))
    }

    pub fn context(&self) -> &Context {
        &self.0.context_ref.context
    }

    /// Returns the size in bytes.
    pub fn size(&self) -> usize {
        self.0.size
    }

    /// Returns the flags that it was created with, and for a view those that it inherits.
    pub fn flags(&self) -> MemFlags {
        self.0.flags
    }

    /// The buffer that this is a view of.
    pub fn parent(&self) -> Option<&Memory> {
        match &self.0.backing {
            Backing::Own(_) => None,
            Backing::View { parent, .. } => Some(parent),
        }
    }

    /// Where this starts in its parent, in bytes.
    pub fn offset(&self) -> usize {
        match self.0.backing {
            Backing::Own(_) => 0,
            Backing::View { offset, .. } => offset,
        }
    }

    /// Returns `None` for a buffer.
    pub fn layout(&self) -> Option<&ImageLayout> {
        self.0.image.as_deref()
    }

    /// How many mappings have not been unmapped.
    pub fn map_count(&self) -> usize {
        self.0.mapped.lock().len()
    }

    /// Closes a mapping at `address` whose bytes the application never saw, as after a blocking map that failed. It
    /// enqueues nothing and changes no byte.
    pub fn discard_mapping(&self, address: *const u8) -> Result<()> {
        let mapping = self.0.mapped.lock().remove(address.addr(), |mapping| !mapping.has_succeeded());
        mapping.map(drop)
    }

    /// Whether `device` has storage for this yet. In a context with several kinds of memory, that comes at first use.
    pub fn is_allocated_on(&self, device: &Device) -> bool {
        self.context().has_device(device) && self.storage().0.is_allocated(self.context().get_location(device))
    }

    /// Runs `callback` once the last handle, view and command has released it. The newest callback runs first.
    pub fn on_destroy(&self, callback: impl FnOnce() + Send + 'static) {
        self.0.destructors.lock().push(Box::new(callback));
    }

    /// The storage, and where this starts in it.
    fn storage(&self) -> (&Storage, usize) {
        match &self.0.backing {
            Backing::Own(storage) => (storage, 0),
            Backing::View { parent, offset } => {
                let (storage, base) = parent.storage();
                (storage, base + offset)
            }
        }
    }

    pub(crate) fn get_id(&self) -> Result<u32> {
        storage::get_or_try_init(&self.0.id, BufferId::allocate).map(|id| id.0)
    }

    pub(crate) fn allocate(&self, location: Location) -> Result<()> {
        self.storage().0.allocate(location)
    }

    /// Calls `write` with the endpoint, of which it replaces `region` unless it fails.
    pub(crate) fn write_region(
        &self,
        location: Location,
        window: Window,
        region: [usize; 3],
        write: impl Fn(Place) -> Result<()>,
    ) -> Result<()> {
        match &self.0.backing {
            Backing::Own(storage) if window.is_dense(region) && window.span(region) == (0..self.size()) => {
                storage.overwrite(location, |buffer| write(Place { buffer, window }))
            }
            _ => write(self.get_endpoint(location, window)?),
        }
    }

    /// Returns `window` of the copy at `location`, which is allocated if need be.
    pub(crate) fn get_endpoint(&self, location: Location, window: Window) -> Result<Place<'_>> {
        let (storage, base) = self.storage();
        Ok(Place { buffer: storage.buffer(location)?, window: window.shift_by(base) })
    }

    /// `range` of the copy in the host's memory.
    pub(crate) fn host(&self, range: Range<usize>) -> Result<HostMemory> {
        let (storage, base) = self.storage();
        storage.host()?.slice(base + range.start, range.len())
    }

    pub(crate) fn fetch(&self, location: Location, range: Range<usize>, control: Control) -> Result<()> {
        let (storage, base) = self.storage();
        storage.fetch(location, base + range.start..base + range.end, control)
    }

    pub(crate) fn is_resident(&self, location: Location, range: Range<usize>, reads: bool) -> bool {
        let (storage, base) = self.storage();
        storage.is_resident(location, base + range.start..base + range.end, reads)
    }

    pub(crate) fn publish(&self, location: Location, range: Range<usize>) {
        let (storage, base) = self.storage();
        storage.publish(location, base + range.start..base + range.end);
    }

    pub(crate) fn record_lost_write(&self, range: Range<usize>, failure: &Failure, expected_after: u64) {
        let (storage, base) = self.storage();
        if storage.is_writable() {
            self.context().note_lost_write();
            storage.lost_writes.record(base + range.start..base + range.end, failure, expected_after);
        }
    }

    pub(crate) fn find_lost_write(&self, range: Range<usize>, reader: Submission) -> Option<Error> {
        let (storage, base) = self.storage();
        storage.lost_writes.find_error(base + range.start..base + range.end, reader)
    }

    pub(crate) fn clear_lost_writes(&self, range: Range<usize>, writer: Submission) {
        let (storage, base) = self.storage();
        storage.lost_writes.overwrite(base + range.start..base + range.end, writer);
    }

    /// Acquires the guard of the application's memory, if this uses such memory and it has one.
    pub(crate) fn acquire_guard(&self) -> Result<Option<HostGuard>> {
        self.storage().0.acquire_guard()
    }

    pub(crate) fn check_writable(&self) -> Result<()> {
        let is_writable = self.storage().0.is_writable();
        ensure!(is_writable, INVALID_OPERATION, "the memory object cannot be written: its host memory is read-only");
        Ok(())
    }

    /// Whether `region` at `window` of this shares a byte with `region` at `other_window` of `other`.
    pub(crate) fn overlaps(&self, window: Window, other: &Self, other_window: Window, region: [usize; 3]) -> bool {
        let ((storage, base), (other_storage, other_base)) = (self.storage(), other.storage());
        std::ptr::eq(storage, other_storage)
            && window.shift_by(base).overlaps(other_window.shift_by(other_base), region)
    }

    pub(crate) fn check_is_buffer(&self) -> Result<()> {
        ensure!(self.layout().is_none(), INVALID_MEM_OBJECT, "an image is given where a buffer is needed");
        Ok(())
    }

    pub(crate) fn add_mapping(&self, address: usize, mapping: OpenMapping) {
        self.0.mapped.lock().insert(address, mapping);
    }

    pub(crate) fn take_mapping(&self, address: usize) -> Result<OpenMapping> {
        self.0.mapped.lock().remove(address, |_| true)
    }

    pub(crate) fn downgrade(&self) -> WeakMemory {
        WeakMemory(Arc::downgrade(&self.0))
    }
}

impl Drop for MemoryInner {
    fn drop(&mut self) {
        let destructors = std::mem::take(self.destructors.get_mut());
        if destructors.is_empty() {
            return;
        }
        let parent = match &self.backing {
            Backing::Own(_) => None,
            Backing::View { parent, .. } => Some(parent.clone()),
        };
        let run = move || {
            destructors.into_iter().rev().for_each(thread_pool::call_ignoring_panic);
            drop(parent);
        };
        // A worker releases its memory objects just before it completes a command, which a callback might wait for.
        if thread_pool::is_worker_thread() { thread_pool::CALLBACKS.spawn(run) } else { run() }
    }
}

/// Does not delay the memory's release.
#[derive(Clone)]
pub(crate) struct WeakMemory(Weak<MemoryInner>);

impl WeakMemory {
    pub fn upgrade(&self) -> Option<Memory> {
        self.0.upgrade().map(Memory)
    }

    pub fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }
}
