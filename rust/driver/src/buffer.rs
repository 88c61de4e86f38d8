//! A memory object's copy on a device. It is always a plain buffer, so that one kind of transfer serves for all.
//! The sub-buffers and images that kernels need are made from it when they are launched.

use crate::api::{Object, ObjectKind};
use crate::device_context::DeviceContext;
use crate::view::View;
use crate::view_cache::ViewCache;
use crate::{image_staging, transfer};
use clove_runtime::backend::DeviceBuffer;
use clove_runtime::cl::*;
use clove_runtime::{HostMemory, ImageKind, ImageLayout, MemFlags, ParameterKind, Result, error};
use parking_lot::Mutex;
use std::any::Any;
use std::ffi::c_void;
use std::ops::Range;
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub struct Buffer {
    views: Mutex<ViewCache>,
    /// For an image: the queue that last brought it up to date, and the event of that.
    refreshed: Mutex<Option<(usize, Object)>>,
    /// Whether the bytes have changed since.
    has_changed: AtomicBool,
    bytes: Arc<Object>,
    size: usize,
    flags: MemFlags,
    device_context: Arc<DeviceContext>,
}

impl DeviceBuffer for Buffer {
    fn host(&self) -> Option<&HostMemory> {
        None
    }
}

impl Buffer {
    /// Drivers allocate at first use, so the fill also detects a lack of memory.
    pub fn zeroed(device_context: Arc<DeviceContext>, size: usize, flags: MemFlags) -> Result<Self> {
        let bytes = Arc::new(device_context.create_buffer(CL_MEM_READ_WRITE, size)?);
        let zeros = &[0; 4][..if size.is_multiple_of(4) { 4 } else { 1 }];
        device_context.run_blocking(|queue| transfer::fill_range(queue, &bytes, 0, size, zeros))?;
        Ok(Self {
            views: Mutex::default(),
            refreshed: Mutex::default(),
            has_changed: true.into(),
            bytes,
            size,
            flags,
            device_context,
        })
    }

    pub fn downcast<'a>(device_context: &DeviceContext, buffer: &'a dyn DeviceBuffer) -> Result<&'a Self> {
        let own_buffer =
            (buffer as &dyn Any).downcast_ref::<Self>().filter(|it| std::ptr::eq(&*it.device_context, device_context));
        own_buffer.ok_or_else(|| error!(INVALID_MEM_OBJECT, "a device cannot access another device's memory"))
    }

    pub fn for_reading(&self) -> &Object {
        &self.bytes
    }

    pub fn for_writing(&self) -> &Object {
        self.has_changed.store(true, Relaxed);
        &self.bytes
    }

    /// Returns the object to pass to a kernel that is about to be enqueued on `queue`.
    pub fn prepare_argument(
        &self,
        queue: &Object,
        range: Range<usize>,
        image: Option<&ImageLayout>,
        parameter: ParameterKind,
    ) -> Result<Arc<Object>> {
        let view = View::select(self.size, self.flags, range, image, parameter);
        if view == View::Whole {
            return Ok(self.bytes.clone());
        }
        let object = {
            let views = &mut *self.views.lock();
            views.prepare_for_launch(queue)?;
            self.get_view(views, view)?
        };
        if let Some(layout) = get_staged_layout(image) {
            self.refresh(queue, &object, layout)?;
        }
        Ok(object)
    }

    fn get_view(&self, views: &mut ViewCache, view: View) -> Result<Arc<Object>> {
        if let Some(object) = views.get(&view) {
            return Ok(object);
        }
        let object = match &view {
            View::Whole => return Ok(self.bytes.clone()),
            View::SubBuffer(range) => self.create_sub_buffer(range.start, range.len())?,
            View::StagedImage(layout, access) => self.create_image(layout, *access, null_mut())?,
            View::BufferImage(range, layout, access) => {
                let buffer = if range.start == 0 { View::Whole } else { View::SubBuffer(range.clone()) };
                self.create_image(layout, *access, self.get_view(views, buffer)?.raw())?
            }
        };
        Ok(views.insert(view, object))
    }

    fn create_sub_buffer(&self, origin: usize, size: usize) -> Result<Object> {
        let (bytes, region) = (&self.bytes, cl_buffer_region { origin, size });
        let (kind, region) = (CL_BUFFER_CREATE_TYPE_REGION, (&raw const region).cast());
        // SAFETY: the region is of the type that is named, and the caller owns the new buffer.
        unsafe { bytes.adopt(create!(bytes, clCreateSubBuffer(bytes.raw(), 0, kind, region))?, ObjectKind::Memory) }
    }

    fn create_image(&self, layout: &ImageLayout, access: MemFlags, buffer: *mut c_void) -> Result<Object> {
        let format = cl_image_format {
            image_channel_order: layout.format.order as u32,
            image_channel_data_type: layout.format.channel_type as u32,
        };
        let [image_width, image_height, image_depth, image_array_size] = layout.sizes();
        let shape = cl_image_desc {
            image_type: layout.kind as u32,
            image_width,
            image_height,
            image_depth,
            image_array_size,
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer,
        };
        let context = &self.device_context.context;
        // SAFETY: `buffer` is null or alive, no host pointer is given, and the caller owns the new image.
        unsafe {
            let image = create!(context, clCreateImage(context.raw(), access.bits(), &format, &shape, null_mut()))?;
            context.adopt(image, ObjectKind::Memory)
        }
    }

    /// Makes `image` equal to the bytes, for whatever is next on `queue`.
    fn refresh(&self, queue: &Object, image: &Object, layout: &ImageLayout) -> Result<()> {
        let mut refreshed = self.refreshed.lock();
        if self.has_changed.load(Relaxed) {
            let (window, region) = layout.locate(layout.area())?;
            let packed = transfer::copy_to_dense(&self.device_context, queue, &self.bytes, window, region)?;
            image_staging::store(queue, packed.as_ref().unwrap_or(&self.bytes), image, layout)?;
            *refreshed = Some((queue.raw().addr(), queue.enqueue_marker()?));
            self.has_changed.store(false, Relaxed);
        } else if let Some((_, event)) = refreshed.as_ref().filter(|(last_queue, _)| *last_queue != queue.raw().addr())
        {
            // SAFETY: the list has one live event.
            unsafe { call!(queue, clEnqueueBarrierWithWaitList(queue.raw(), 1, &event.raw(), null_mut())) }?;
        }
        Ok(())
    }

    /// Brings back what the kernel just enqueued on `queue` writes to `image`.
    pub fn copy_image_back(&self, queue: &Object, image: &Object, layout: &ImageLayout) -> Result<()> {
        let (window, region) = layout.locate(layout.area())?;
        transfer::write_through_staging(&self.device_context, queue, &self.bytes, window, region, |to, offset| {
            image_staging::load(queue, image, to, offset, layout)
        })
    }
}

/// Returns the layout if such an image stores its pixels separately from the buffer's bytes.
pub fn get_staged_layout(image: Option<&ImageLayout>) -> Option<&ImageLayout> {
    image.filter(|layout| layout.kind != ImageKind::Image1dBuffer)
}

/// Allocates zeroed, page-locked host memory. OpenCL offers that only as a mapped buffer.
pub fn allocate_pinned(device_context: Arc<DeviceContext>, size: usize) -> Result<HostMemory> {
    let buffer = device_context.create_buffer(CL_MEM_ALLOC_HOST_PTR, size)?;
    let access = CL_MAP_READ | CL_MAP_WRITE;
    // SAFETY: the objects are alive.
    let start = device_context.run_blocking(|queue| unsafe {
        create!(queue, clEnqueueMapBuffer(queue.raw(), buffer.raw(), CL_TRUE, access, 0, size, 0, null(), null_mut()))
    })?;
    let owner = Arc::new(PinnedMemory { address: start.expose_provenance(), buffer, device_context });
    // SAFETY: the driver has mapped `size` bytes, and only the owner unmaps them.
    unsafe {
        start.write_bytes(0, size);
        Ok(HostMemory::from_raw(start.cast(), size, Some(owner)))
    }
}

struct PinnedMemory {
    address: usize,
    buffer: Object,
    device_context: Arc<DeviceContext>,
}

impl Drop for PinnedMemory {
    fn drop(&mut self) {
        let start = std::ptr::with_exposed_provenance_mut(self.address);
        // SAFETY: this buffer was mapped there, and the last user of the bytes is gone.
        let _ = self.device_context.run_blocking(|queue| unsafe {
            call!(queue, clEnqueueUnmapMemObject(queue.raw(), self.buffer.raw(), start, 0, null(), null_mut()))
        });
    }
}
