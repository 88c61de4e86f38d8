//! The driver's context for one device. Every Clove context with that device shares it, as creating one is slow.

use crate::api::{Object, ObjectKind, run_on_driver_thread};
use clove_runtime::cl::*;
use clove_runtime::{Result, SamplerState};
use parking_lot::Mutex;
use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::Arc;

pub struct DeviceContext {
    /// Empty queues, for the calls that block.
    idle_queues: Mutex<Vec<Object>>,
    /// There are 20 states, so none is ever released.
    samplers: Mutex<Vec<(SamplerState, Object)>>,
    pub context: Object,
    pub device: Arc<Object>,
}

impl DeviceContext {
    pub fn new(device: Arc<Object>) -> Result<Self> {
        // SAFETY: the list has one live device, and the caller owns the new context.
        let context = run_on_driver_thread(|| unsafe {
            device.adopt(
                create!(device, clCreateContext(null(), 1, &device.raw(), None, null_mut()))?,
                ObjectKind::Context,
            )
        })?;
        Ok(Self { idle_queues: Mutex::default(), samplers: Mutex::default(), context, device })
    }

    /// Creates an in-order queue.
    pub fn create_queue(&self, properties: cl_command_queue_properties) -> Result<Object> {
        let Self { context, device, .. } = self;
        // SAFETY: both objects are alive, and the caller owns the new queue.
        unsafe {
            context.adopt(
                create!(context, clCreateCommandQueue(context.raw(), device.raw(), properties))?,
                ObjectKind::Queue,
            )
        }
    }

    /// Calls `action` with an idle queue, so that calls from several threads overlap, and waits for what it enqueued.
    pub fn run_blocking<T>(&self, action: impl FnOnce(&Object) -> Result<T>) -> Result<T> {
        let idle_queues = self.idle_queues.lock().pop();
        let queue = idle_queues.map_or_else(|| self.create_queue(0), Ok)?;
        let (result, finished) = (action(&queue), queue.finish());
        self.idle_queues.lock().push(queue);
        result.and_then(|value| finished.map(|()| value))
    }

    /// A new buffer with undefined contents.
    pub fn create_buffer(&self, flags: cl_mem_flags, size: usize) -> Result<Object> {
        let context = &self.context;
        // SAFETY: no host pointer is given, and the caller owns the new buffer.
        unsafe {
            context.adopt(create!(context, clCreateBuffer(context.raw(), flags, size, null_mut()))?, ObjectKind::Memory)
        }
    }

    /// Returns a sampler that lives as long as this context.
    pub fn get_sampler(&self, state: SamplerState) -> Result<*mut c_void> {
        let (context, mut samplers) = (&self.context, self.samplers.lock());
        if let Some((_, sampler)) = samplers.iter().find(|(known, _)| *known == state) {
            return Ok(sampler.raw());
        }
        let (normalized, addressing, filter) = (state.normalized.into(), state.addressing as u32, state.filter as u32);
        // SAFETY: the context is alive, and the caller owns the new sampler.
        let sampler = unsafe {
            context.adopt(
                create!(context, clCreateSampler(context.raw(), normalized, addressing, filter))?,
                ObjectKind::Sampler,
            )
        }?;
        Ok(samplers.push_mut((state, sampler)).1.raw())
    }
}
