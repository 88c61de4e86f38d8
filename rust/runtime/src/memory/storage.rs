//! The copies of a memory object's bytes: one in the host's memory, and one for each device that has memory
//! of its own. Each is allocated on first use, and bytes move only to a copy where they are stale.

use super::Window;
use super::coherence::{CoherenceMap, CopySet};
use super::lost_writes::LostWrites;
use crate::Device;
use crate::backend::{Control, DeviceBuffer, Place};
use crate::{Context, HostGuard, HostMemory, MemFlags, Result, ensure};
use parking_lot::Mutex;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

/// The host copy of an object up to this size is allocated at its first use.
const MAX_LAZY_ALLOCATION_BYTES: usize = 16 << 10;

/// Where a copy is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Location {
    Host,
    /// An index into [`Context::discrete_devices`].
    Device(usize),
}

impl Location {
    pub const MAX_DEVICE_COUNT: usize = CopySet::BITS as usize - 1;

    fn bit(self) -> CopySet {
        match self {
            Self::Host => 1 << Self::MAX_DEVICE_COUNT,
            Self::Device(index) => 1 << index,
        }
    }
}

pub(super) struct Storage {
    size: usize,
    host: OnceLock<HostMemory>,
    /// The pages of a freed buffer. They become `host` only once all their bytes have been overwritten or cleared.
    recycled: Option<Box<(HostMemory, Device)>>,
    /// `None` if every device works in the host's memory, as there is then nothing to track.
    device_copies: Option<Box<DeviceCopies>>,
    pub lost_writes: LostWrites,
}

/// Host memory that a new object starts from.
pub(super) struct InitialContent {
    pub host: HostMemory,
    /// The windows of `region` in `host` and in the object.
    pub windows: [Window; 2],
    pub region: [usize; 3],
}

struct DeviceCopies {
    context: Context,
    flags: MemFlags,
    buffers: Vec<OnceLock<Box<dyn DeviceBuffer>>>,
    coherence: Mutex<CoherenceMap>,
}

impl Storage {
    /// Creates storage that is zeroed, unless `flags` specify how to use `content`.
    pub fn new(context: &Context, flags: MemFlags, size: usize, content: Option<InitialContent>) -> Result<Self> {
        let device_copies = (!context.discrete_devices().is_empty()).then(|| {
            let buffers = context.discrete_devices().iter().map(|_| OnceLock::new()).collect();
            Box::new(DeviceCopies {
                context: context.clone(),
                flags,
                buffers,
                coherence: Mutex::new(CoherenceMap::new()),
            })
        });
        let _guard = content.as_ref().map(|content| content.host.acquire_guard()).transpose()?;
        let mut storage =
            Self { size, host: OnceLock::new(), recycled: None, device_copies, lost_writes: LostWrites::default() };
        let device_memory = context.discrete_devices().first().and_then(|device| device.backend().own_memory());
        if let Some(device_memory) = device_memory.filter(|_| flags.contains(MemFlags::ALLOC_HOST_PTR)) {
            storage.host = device_memory.allocate_pinned(size)?.into();
        }
        if storage.device_copies.is_none()
            && !flags.contains(MemFlags::USE_HOST_PTR)
            && let Some(host) = HostMemory::reuse(size)
        {
            if content.as_ref().is_some_and(|content| content.region.iter().product::<usize>() == size) {
                storage.host = host.into();
            } else {
                storage.recycled = Some(Box::new((host, context.devices()[0].clone())));
            }
        }
        match content {
            Some(InitialContent { host, .. }) if flags.contains(MemFlags::USE_HOST_PTR) => {
                ensure!(
                    host.is_writable() || flags.contains(MemFlags::READ_ONLY),
                    INVALID_VALUE,
                    "the host memory is read-only, so USE_HOST_PTR requires READ_ONLY"
                );
                storage.host = host.slice(0, size)?.into();
                storage.publish(Location::Host, 0..size);
            }
            Some(content) => storage.copy_in(context, content)?,
            None if storage.recycled.is_some() => {}
            None if storage.device_copies.is_none() && size <= MAX_LAZY_ALLOCATION_BYTES => {}
            // If only one location is possible, a lack of memory is reported at once.
            None if storage.device_copies.is_none() || context.devices().len() == 1 => {
                storage.buffer(storage.choose_initial_location(context))?;
            }
            None => {}
        }
        Ok(storage)
    }

    /// Returns where the initial bytes are stored: on the device if there is only one and the host has no copy.
    fn choose_initial_location(&self, context: &Context) -> Location {
        match context.devices() {
            [device] if self.host.get().is_none() => context.get_location(device),
            _ => Location::Host,
        }
    }

    fn copy_in(
        &self,
        context: &Context,
        InitialContent { host, windows: [from, to], region }: InitialContent,
    ) -> Result<()> {
        host.locate(0, from.span(region).end)?;
        let (location, control) =
            (self.choose_initial_location(context), Control { cancelled: &AtomicBool::new(false), print: &|_| () });
        if let Some(device) = context.devices().iter().find(|device| context.get_location(device) == location) {
            let (from, to) =
                (Place { buffer: &host, window: from }, Place { buffer: self.buffer(location)?, window: to });
            clove_sys::with_default_float_environment(|| device.backend().copy(from, to, region, control))?;
        } else {
            let [width, height, depth] = region;
            for row in 0..height * depth {
                let (source, target) =
                    (host.locate(from.row(row, height), width)?, self.host()?.locate(to.row(row, height), width)?);
                // SAFETY: `locate` has checked both rows, and the target is new, so writable and disjoint.
                unsafe { source.copy_to_nonoverlapping(target, width) };
            }
        }
        self.publish(location, 0..self.size);
        Ok(())
    }

    pub fn host(&self) -> Result<&HostMemory> {
        match self.recycled.as_deref() {
            Some(recycled) => Ok(self.host.get_or_init(|| clear_pages(recycled))),
            None => get_or_try_init(&self.host, || HostMemory::zeroed(self.size)),
        }
    }

    /// Makes sure that [`Self::buffer`] will not fail.
    pub fn allocate(&self, location: Location) -> Result<()> {
        if self.recycled.is_some() { Ok(()) } else { self.buffer(location).map(drop) }
    }

    /// Calls `write`, which replaces every byte unless it fails. Recycled pages then need not be cleared first.
    pub fn overwrite(&self, location: Location, write: impl Fn(&dyn DeviceBuffer) -> Result<()>) -> Result<()> {
        let mut result = None;
        if let Some(recycled @ (pages, _)) = self.recycled.as_deref() {
            self.host.get_or_init(|| {
                if result.insert(write(pages)).is_ok() { pages.clone() } else { clear_pages(recycled) }
            });
        }
        result.unwrap_or_else(|| write(self.buffer(location)?))
    }

    pub fn is_writable(&self) -> bool {
        self.host.get().is_none_or(HostMemory::is_writable)
    }

    pub fn acquire_guard(&self) -> Result<Option<HostGuard>> {
        self.host.get().map_or(Ok(None), HostMemory::acquire_guard)
    }

    pub fn buffer(&self, location: Location) -> Result<&dyn DeviceBuffer> {
        let (Location::Device(index), Some(device_copies)) = (location, &self.device_copies) else {
            return Ok(self.host()?);
        };
        let memory = device_copies.context.discrete_devices()[index]
            .backend()
            .own_memory()
            .expect("a discrete device has memory");
        let allocate = || memory.allocate_with_flags(self.size, device_copies.flags);
        Ok(&**get_or_try_init(&device_copies.buffers[index], allocate)?)
    }

    pub fn is_allocated(&self, location: Location) -> bool {
        match (location, &self.device_copies) {
            (Location::Device(index), Some(device_copies)) => device_copies.buffers[index].get().is_some(),
            _ => self.host.get().is_some() || self.recycled.is_some(),
        }
    }

    /// Whether a command can use `range` at `location` with no transfer, and without waiting for another's.
    pub fn is_resident(&self, location: Location, range: Range<usize>, reads: bool) -> bool {
        let Some(device_copies) = self.device_copies.as_ref().filter(|_| !range.is_empty()) else { return true };
        device_copies
            .coherence
            .try_lock()
            .is_some_and(|coherence| !reads || coherence.split(range).all(|(_, copies)| copies & location.bit() != 0))
    }

    /// Makes `range` current at `location`. Bytes travel between devices by way of the host.
    pub fn fetch(&self, location: Location, range: Range<usize>, control: Control) -> Result<()> {
        let Some(device_copies) = self.device_copies.as_ref().filter(|_| !range.is_empty()) else { return Ok(()) };
        let mut coherence = device_copies.coherence.lock();
        for (subrange, mut current) in coherence.split(range).collect::<Vec<_>>() {
            while current & location.bit() == 0 {
                let (index, from, to) = match location {
                    Location::Device(index) if current & Location::Host.bit() != 0 => (index, Location::Host, location),
                    _ => {
                        let index = current.trailing_zeros() as usize;
                        (index, Location::Device(index), Location::Host)
                    }
                };
                let get_endpoint =
                    |location| self.buffer(location).map(|buffer| Place { buffer, window: Window::at(subrange.start) });
                let device = device_copies.context.discrete_devices()[index].backend();
                device.copy(get_endpoint(from)?, get_endpoint(to)?, [subrange.len(), 1, 1], control)?;
                current |= to.bit();
                coherence.set(subrange.clone(), current);
            }
        }
        Ok(())
    }

    /// Records that `range` was written at `location`, which makes it stale everywhere else. Read-only host memory is
    /// never written back, so there a device's modified copy is discarded instead.
    pub fn publish(&self, location: Location, range: Range<usize>) {
        if let Some(device_copies) = self.device_copies.as_ref().filter(|_| !range.is_empty()) {
            let current = if self.is_writable() { location } else { Location::Host };
            device_copies.coherence.lock().set(range, current.bit());
        }
    }
}

fn clear_pages((pages, device): &(HostMemory, Device)) -> HostMemory {
    let (to, control) = (
        Place { buffer: pages, window: Window::at(0) },
        Control { cancelled: &AtomicBool::new(false), print: &|_| () },
    );
    device
        .backend()
        .fill(to, [pages.len(), 1, 1], &[0], control)
        .expect("the pages are writable, and nothing cancels the fill");
    pages.clone()
}

pub(super) fn get_or_try_init<T>(cell: &OnceLock<T>, create: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => create().map(|value| cell.get_or_init(|| value)),
    }
}
