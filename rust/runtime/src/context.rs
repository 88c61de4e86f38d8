//! A context: the devices that share memory objects, programs and events, and the handlers of their faults.

use crate::backend::MAX_MEMORY_SIZE;
use crate::cl::*;
use crate::handle::handle;
use crate::memory::Location;
use crate::{Device, Error, ImageFormat, ImageKind, MemFlags, Platform, Result, ensure, error};
use parking_lot::Mutex;
use std::cell::Cell;
use std::io::Write;
use std::mem::discriminant;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

handle! {
    /// Devices that share memory objects, programs and events. They may be of different platforms.
    Context(ContextInner)
}

type Handler = Arc<dyn Fn(&Error) + Send + Sync>;
type Sink = Arc<dyn Fn(&[u8]) -> Result<()> + Send + Sync>;

struct ContextInner {
    devices: Vec<Device>,
    /// The devices with memory of their own.
    discrete_devices: Vec<Device>,
    properties: Vec<ContextProperty>,
    max_allocation_size: usize,
    capacity: usize,
    allocated_bytes: AtomicUsize,
    /// The bytes of memory objects that use the application's memory, and so take none of the capacity.
    zero_copy_bytes: AtomicUsize,
    /// Until a command has failed, no other needs to check its memory objects for lost writes.
    has_lost_writes: AtomicBool,
    counts: [AtomicUsize; 6],
    handlers: Mutex<Vec<(HandlerId, Handler)>>,
    printf_sink: Mutex<Sink>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ContextProperty {
    /// Every device must be of this platform.
    Platform(Platform),
    InteropUserSync(bool),
}

/// Identifies an error handler, in order to remove it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HandlerId(u64);

/// What a context holds now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The sizes of the buffers and images, with no count for views of them such as sub-buffers.
    pub bytes: usize,
    pub memories: usize,
    pub samplers: usize,
    pub programs: usize,
    pub kernels: usize,
    pub queues: usize,
    pub events: usize,
}

thread_local! {
    static IN_HANDLER: Cell<bool> = const { Cell::new(false) };
}

impl Context {
    pub fn new(devices: &[Device]) -> Result<Self> {
        Self::with_properties(devices, &[])
    }

    /// A device that is listed twice counts once.
    pub fn with_properties(requested: &[Device], properties: &[ContextProperty]) -> Result<Self> {
        check_fork()?;
        clove_trace::open_timeline().map_err(|cause| crate::Error::new(crate::Code::INVALID_VALUE, cause))?;
        ensure!(!requested.is_empty(), INVALID_VALUE, "a context needs at least one device");
        for (index, property) in properties.iter().enumerate() {
            let is_duplicate = properties[..index].iter().any(|other| discriminant(other) == discriminant(property));
            ensure!(!is_duplicate, INVALID_PROPERTY, "the context property {property:?} is given twice");
            if let ContextProperty::Platform(platform) = property {
                let all_match = requested.iter().all(|device| device.platform() == *platform);
                ensure!(all_match, INVALID_DEVICE, "a device does not belong to the platform in the properties");
            }
        }
        let mut devices = Vec::new();
        for device in requested {
            ensure!(
                device.get_number(CL_DEVICE_AVAILABLE) != 0,
                DEVICE_NOT_AVAILABLE,
                "{} is not available",
                device.name()
            );
            if !devices.contains(device) {
                devices.push(device.clone());
            }
        }
        let discrete_devices: Vec<_> =
            devices.iter().filter(|it| it.backend().own_memory().is_some()).cloned().collect();
        let max_count = Location::MAX_DEVICE_COUNT;
        ensure!(
            discrete_devices.len() <= max_count,
            OUT_OF_RESOURCES,
            "a context has at most {max_count} devices with their own memory"
        );
        let get_max = |key| devices.iter().map(|device| device.get_number(key)).max().unwrap_or(0);
        let discrete_capacity: usize =
            discrete_devices.iter().map(|device| device.get_number(CL_DEVICE_GLOBAL_MEM_SIZE)).sum();
        Ok(Self(Arc::new(ContextInner {
            max_allocation_size: get_max(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
            capacity: get_max(CL_DEVICE_GLOBAL_MEM_SIZE) + discrete_capacity,
            devices,
            discrete_devices,
            properties: properties.to_vec(),
            allocated_bytes: AtomicUsize::new(0),
            zero_copy_bytes: AtomicUsize::new(0),
            has_lost_writes: AtomicBool::new(false),
            counts: Default::default(),
            handlers: Mutex::default(),
            printf_sink: Mutex::new(Arc::new(print_to_stdout)),
        })))
    }

    pub fn devices(&self) -> &[Device] {
        &self.0.devices
    }

    pub fn has_device(&self, device: &Device) -> bool {
        self.0.devices.contains(device)
    }

    pub fn properties(&self) -> &[ContextProperty] {
        &self.0.properties
    }

    pub fn usage(&self) -> Usage {
        let [memories, samplers, programs, kernels, queues, events] =
            self.0.counts.each_ref().map(|count| count.load(Relaxed));
        let bytes = self.0.allocated_bytes.load(Relaxed) + self.0.zero_copy_bytes.load(Relaxed);
        Usage { bytes, memories, samplers, programs, kernels, queues, events }
    }

    /// The formats that at least one device supports for such an image.
    pub fn image_formats(&self, flags: MemFlags, kind: ImageKind) -> Result<Vec<ImageFormat>> {
        flags.difference(MemFlags::KERNEL_READ_AND_WRITE).check()?;
        let mut formats = Vec::new();
        for device in self.devices() {
            let mut supported = device.backend().image_formats(flags, kind);
            supported.retain(|format| format.has_portable_size() && !formats.contains(format));
            formats.append(&mut supported);
        }
        Ok(formats)
    }

    /// Registers `handler`, which is notified of each command that fails while it runs, before the command's event
    /// completes. It therefore cannot wait for commands: its blocking calls are rejected.
    pub fn add_error_handler(&self, handler: impl Fn(&Error) + Send + Sync + 'static) -> HandlerId {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let id = HandlerId(NEXT.fetch_add(1, Relaxed));
        self.0.handlers.lock().push((id, Arc::new(handler)));
        id
    }

    pub fn remove_error_handler(&self, id: HandlerId) {
        let _dropped_unlocked: Vec<_> = self.0.handlers.lock().extract_if(.., |(other, _)| *other == id).collect();
    }

    /// Sends what kernels print to `sink` instead of the standard output.
    pub fn set_printf_sink(&self, sink: impl Fn(&[u8]) + Send + Sync + 'static) {
        self.set_fallible_printf_sink(move |text| {
            sink(text);
            Ok(())
        });
    }

    /// As [`Self::set_printf_sink`], but an error of `sink` fails the command that printed.
    pub fn set_fallible_printf_sink(&self, sink: impl Fn(&[u8]) -> Result<()> + Send + Sync + 'static) {
        let _dropped_unlocked = std::mem::replace(&mut *self.0.printf_sink.lock(), Arc::new(sink));
    }

    pub(crate) fn print(&self, text: &[u8]) -> Result<()> {
        let sink = self.0.printf_sink.lock().clone();
        sink(text)
    }

    pub(crate) fn notify_handlers(&self, error: &Error) {
        let handlers = self.0.handlers.lock().clone();
        IN_HANDLER.set(true);
        for (_, handler) in handlers {
            crate::thread_pool::call_ignoring_panic(|| handler(error));
        }
        IN_HANDLER.set(false);
    }

    pub(crate) fn check_device(&self, device: &Device) -> Result<()> {
        ensure!(self.has_device(device), INVALID_DEVICE, "the device {} is not in the context", device.name());
        Ok(())
    }

    pub(crate) fn discrete_devices(&self) -> &[Device] {
        &self.0.discrete_devices
    }

    pub(crate) fn get_location(&self, device: &Device) -> Location {
        self.discrete_devices().iter().position(|discrete| discrete == device).map_or(Location::Host, Location::Device)
    }

    pub(crate) fn has_lost_writes(&self) -> bool {
        self.0.has_lost_writes.load(Relaxed)
    }

    pub(crate) fn note_lost_write(&self) {
        self.0.has_lost_writes.store(true, Relaxed);
    }

    /// Whether some device can use a memory object with `flags` and allocate nothing.
    fn is_zero_copy(&self, flags: MemFlags) -> bool {
        flags.contains(MemFlags::USE_HOST_PTR) && self.discrete_devices().len() < self.devices().len()
    }

    pub(crate) fn get_max_memory_size(&self, flags: MemFlags) -> usize {
        if self.is_zero_copy(flags) { MAX_MEMORY_SIZE } else { self.0.max_allocation_size }
    }

    fn get_byte_counter(&self, is_zero_copy: bool) -> &AtomicUsize {
        if is_zero_copy { &self.0.zero_copy_bytes } else { &self.0.allocated_bytes }
    }

    /// Counts a new memory object. The system overcommits memory and kills the process that uses it, so one that does
    /// not fit is rejected here.
    pub(crate) fn reserve(&self, flags: MemFlags, size: usize) -> Result<ContextRef> {
        let mut context_ref = self.context_ref(ObjectKind::Memory);
        context_ref.bytes = size;
        context_ref.is_zero_copy = self.is_zero_copy(flags);
        let allocated = self.get_byte_counter(context_ref.is_zero_copy).fetch_add(size, Relaxed);
        let capacity = self.0.capacity;
        ensure!(
            context_ref.is_zero_copy || allocated + size <= capacity,
            MEM_OBJECT_ALLOCATION_FAILURE,
            "cannot allocate {size} bytes: {allocated} of the {capacity} bytes of the context's devices are in use"
        );
        Ok(context_ref)
    }

    pub(crate) fn context_ref(&self, kind: ObjectKind) -> ContextRef {
        self.0.counts[kind as usize].fetch_add(1, Relaxed);
        ContextRef { context: self.clone(), kind, bytes: 0, is_zero_copy: false }
    }
}

/// Rejects a blocking call that could only deadlock.
pub(crate) fn check_may_block() -> Result<()> {
    ensure!(!IN_HANDLER.get(), INVALID_OPERATION, "an error handler cannot wait for commands");
    check_fork()
}

/// Rejects a call in a forked process that lacks the threads to serve it.
pub(crate) fn check_fork() -> Result<()> {
    clove_sys::check_fork().map_err(|cause| error!(INVALID_OPERATION, "{cause}"))
}

fn print_to_stdout(text: &[u8]) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    let written = stdout.write_all(text).and_then(|()| stdout.flush());
    written.map_err(|cause| error!(OUT_OF_RESOURCES, "failed to write printf output to standard output: {cause}"))
}

#[derive(Clone, Copy)]
pub(crate) enum ObjectKind {
    Memory,
    Sampler,
    Program,
    Kernel,
    Queue,
    Event,
}

/// An object's hold on its context, which counts it in the context's [`Usage`].
pub(crate) struct ContextRef {
    pub context: Context,
    kind: ObjectKind,
    bytes: usize,
    is_zero_copy: bool,
}

impl Drop for ContextInner {
    fn drop(&mut self) {
        crate::page_pool::release_pooled_pages();
    }
}

impl Drop for ContextRef {
    fn drop(&mut self) {
        self.context.0.counts[self.kind as usize].fetch_sub(1, Relaxed);
        if self.bytes != 0 {
            self.context.get_byte_counter(self.is_zero_copy).fetch_sub(self.bytes, Relaxed);
        }
    }
}
