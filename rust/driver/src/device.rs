//! A driver's device, as the runtime sees it.

use crate::api::{Object, ObjectKind, query_list};
use crate::buffer::{self, Buffer};
use crate::device_context::DeviceContext;
use crate::stream::DriverStream;
use crate::{device_info, program, transfer};
use clove_runtime::backend::{Control, Device, DeviceBuffer, DeviceMemory, DeviceProgram, Facts, Job, Place, Stream};
use clove_runtime::cl::*;
use clove_runtime::{Error, HostMemory, ImageFormat, ImageKind, MemFlags, Result};
use parking_lot::Mutex;
use std::ptr::null_mut;
use std::sync::Arc;

pub struct DriverDevice {
    device: Arc<Object>,
    /// Started at first use.
    device_context: Mutex<Option<Arc<DeviceContext>>>,
}

impl DriverDevice {
    pub fn new(device: Object) -> Self {
        Self { device: Arc::new(device), device_context: Mutex::default() }
    }

    fn get_context(&self) -> Result<Arc<DeviceContext>> {
        Ok(match &mut *self.device_context.lock() {
            Some(device_context) => device_context.clone(),
            absent => absent.insert(Arc::new(DeviceContext::new(self.device.clone())?)).clone(),
        })
    }
}

impl Device for DriverDevice {
    fn facts(&self) -> Facts {
        device_info::get_device_info(&self.device)
    }

    fn image_formats(&self, flags: MemFlags, kind: ImageKind) -> Vec<ImageFormat> {
        let Ok(device_context) = self.get_context() else { return Vec::new() };
        let access = flags & (MemFlags::READ_ONLY | MemFlags::WRITE_ONLY | MemFlags::KERNEL_READ_AND_WRITE);
        let (context, access) =
            (&device_context.context, if access.is_empty() { CL_MEM_READ_WRITE } else { access.bits() });
        // SAFETY: the driver writes no more than the given capacity, and a format is two numbers.
        let formats = query_list([0u32; 2], |capacity, out, count| unsafe {
            call!(context, clGetSupportedImageFormats(context.raw(), access, kind as u32, capacity, out.cast(), count))
        });
        let known = formats.into_iter().flatten().filter_map(|[order, ty]| ImageFormat::from_cl(order, ty).ok());
        known.filter(|format| format.is_valid()).collect()
    }

    fn own_memory(&self) -> Option<&dyn DeviceMemory> {
        Some(self)
    }

    fn stream(&self, is_timed: bool) -> Result<Option<Box<dyn Stream>>> {
        Ok(Some(Box::new(DriverStream::new(self.get_context()?, is_timed)?)))
    }

    fn partition(&self, counts: &[u32]) -> Result<Vec<Box<dyn Device>>> {
        let units = counts.iter().map(|&count| count as cl_device_partition_property);
        let properties: Vec<_> = [CL_DEVICE_PARTITION_BY_COUNTS].into_iter().chain(units).chain([0, 0]).collect();
        let device = &self.device;
        // SAFETY: the properties are terminated, and the driver writes no more than the given capacity.
        let parts = query_list(null_mut(), |capacity, out, count| unsafe {
            call!(device, clCreateSubDevices(device.raw(), properties.as_ptr(), capacity, out, count))
        })?;
        // SAFETY: this function owns each of them.
        let parts = parts.into_iter().map(|part| unsafe { device.adopt(part, ObjectKind::SubDevice) });
        parts.map(|part| Ok(Box::new(Self::new(part?)) as Box<dyn Device>)).collect()
    }

    fn copy(&self, from: Place, to: Place, region: [usize; 3], _: Control) -> Result<()> {
        let device_context = self.get_context()?;
        device_context.run_blocking(|queue| transfer::copy(&device_context, queue, from, to, region))
    }

    fn fill(&self, to: Place, region: [usize; 3], pattern: &[u8], _: Control) -> Result<()> {
        let device_context = self.get_context()?;
        device_context.run_blocking(|queue| transfer::fill(&device_context, queue, to, region, pattern))
    }

    fn load(&self, binary: &[u8]) -> Result<Arc<dyn DeviceProgram>> {
        Ok(Arc::new(program::load(&*self.get_context()?, binary)?))
    }

    fn build(&self, job: Job, log: &mut String) -> Result<Arc<dyn DeviceProgram>> {
        Ok(Arc::new(program::build(&self.get_context()?, job, log)?))
    }
}

impl DeviceMemory for DriverDevice {
    fn allocate(&self, size: usize) -> Result<Box<dyn DeviceBuffer>> {
        self.allocate_with_flags(size, MemFlags::READ_WRITE)
    }

    fn allocate_with_flags(&self, size: usize, flags: MemFlags) -> Result<Box<dyn DeviceBuffer>> {
        let buffer = Buffer::zeroed(self.get_context()?, size, flags);
        Ok(Box::new(buffer.map_err(|cause| create_allocation_error(size, &cause))?))
    }

    fn allocate_pinned(&self, size: usize) -> Result<HostMemory> {
        buffer::allocate_pinned(self.get_context()?, size).map_err(|cause| create_allocation_error(size, &cause))
    }
}

fn create_allocation_error(size: usize, cause: &Error) -> Error {
    Error::new(cause.code(), format!("the device cannot allocate {size} bytes: {cause}"))
}
