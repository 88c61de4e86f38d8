//! Enqueues launches.

use crate::api::{Object, ObjectKind, query_list};
use crate::buffer::{Buffer, get_staged_layout};
use crate::device_context::DeviceContext;
use crate::read_only::ReadOnlyParameters;
use crate::signature;
use clove_runtime::backend::{Argument, Control, DeviceKernel, Grid};
use clove_runtime::cl::cl_event;
use clove_runtime::{Error, GroupInfo, Result, Signature};
use parking_lot::Mutex;
use smallvec::SmallVec;
use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::Arc;

pub struct DriverKernel {
    /// Locked from the first argument to the launch.
    kernel: Mutex<Object>,
    signature: Signature,
    group_info: GroupInfo,
    allows_non_uniform_groups: bool,
    /// Empty if no parameter is proved to be read-only.
    read_only_parameters: Vec<bool>,
    device_context: Arc<DeviceContext>,
}

pub fn create_kernels(
    device_context: &Arc<DeviceContext>,
    program: &Object,
    read_only: &ReadOnlyParameters,
    allows_non_uniform_groups: bool,
) -> Result<Vec<Arc<dyn DeviceKernel>>> {
    // SAFETY: the driver writes no more than the given capacity.
    let kernels = query_list(null_mut(), |capacity, out, count| unsafe {
        call!(program, clCreateKernelsInProgram(program.raw(), capacity, out, count))
    })?;
    // SAFETY: this function owns each of them.
    let kernels: Vec<_> =
        kernels.into_iter().map(|kernel| unsafe { program.adopt(kernel, ObjectKind::Kernel) }).collect();
    let describe = |kernel: Result<Object>| {
        let kernel = kernel?;
        let (signature, group_info) =
            (signature::query_signature(&kernel)?, signature::query_group_info(&kernel, &device_context.device)?);
        let read_only_parameters = read_only.get(&signature.name).cloned().unwrap_or_default();
        let kernel = DriverKernel {
            kernel: Mutex::new(kernel),
            signature,
            group_info,
            allows_non_uniform_groups,
            read_only_parameters,
            device_context: device_context.clone(),
        };
        Ok(Arc::new(kernel) as Arc<dyn DeviceKernel>)
    };
    kernels.into_iter().map(describe).collect()
}

impl DriverKernel {
    /// Enqueues a launch, and returns its event if `is_timed`.
    pub fn enqueue(
        &self,
        queue: &Object,
        grid: &Grid,
        arguments: &[Argument],
        is_timed: bool,
    ) -> Result<Option<Object>> {
        let (kernel, mut memories) = (self.kernel.lock(), SmallVec::<_, 8>::new());
        for (index, (argument, parameter)) in arguments.iter().zip(&self.signature.parameters).enumerate() {
            // SAFETY: `value` is null or has `size` bytes, which the driver copies.
            let set = |size, value: *const c_void| unsafe {
                call!(kernel, clSetKernelArg(kernel.raw(), index as u32, size, value))
            };
            let set_object = |raw: *mut c_void| set(size_of_val(&raw), (&raw const raw).cast());
            let result = match *argument {
                Argument::Bytes(bytes) => set(bytes.len(), bytes.as_ptr().cast()),
                Argument::Null => set_object(null_mut()),
                Argument::Local(size) => set(size, null()),
                Argument::Sampler(state) => self.device_context.get_sampler(state).and_then(set_object),
                Argument::Memory { buffer, offset, size, image, .. } => {
                    let buffer = Buffer::downcast(&self.device_context, buffer)?;
                    buffer.prepare_argument(queue, offset..offset + size, image, parameter.kind).and_then(|object| {
                        let written = get_staged_layout(image).filter(|_| self.may_write(index));
                        let result = set_object(object.raw());
                        memories.push((buffer, object, written));
                        result
                    })
                }
            };
            result.map_err(|cause| {
                self.create_rejection_error(&format!("argument {index} ({})", parameter.name), &cause)
            })?;
        }
        let (dimensions, local) = (grid.dimensions as u32, grid.local.as_ref().map_or(null(), |local| local.as_ptr()));
        let (offset, global) =
            (if grid.offset == [0; 3] { null() } else { grid.offset.as_ptr() }, grid.global.as_ptr());
        let mut event: cl_event = null_mut();
        let event_pointer = if is_timed { &raw mut event } else { null_mut() };
        // SAFETY: every argument is set and alive, the arrays have three elements, and the caller owns the event. Clove
        // cannot check the kernel's own accesses.
        let event = unsafe {
            call!(
                queue,
                clEnqueueNDRangeKernel(
                    queue.raw(),
                    kernel.raw(),
                    dimensions,
                    offset,
                    global,
                    local,
                    0,
                    null(),
                    event_pointer
                )
            )
            .map_err(|cause| self.create_rejection_error("the launch", &cause))?;
            is_timed.then(|| queue.adopt(event, ObjectKind::Event)).transpose()?
        };
        for (buffer, image, written) in memories {
            written.map_or(Ok(()), |layout| buffer.copy_image_back(queue, &image, layout))?;
        }
        Ok(event)
    }

    fn create_rejection_error(&self, subject: &str, cause: &Error) -> Error {
        Error::new(cause.code(), format!("{subject} of kernel '{}' was rejected: {cause}", self.signature.name))
    }
}

impl DeviceKernel for DriverKernel {
    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn group_info(&self) -> GroupInfo {
        self.group_info
    }

    fn allows_non_uniform_groups(&self) -> bool {
        self.allows_non_uniform_groups
    }

    fn may_write(&self, index: usize) -> bool {
        self.read_only_parameters.get(index) != Some(&true) && self.signature.parameters[index].may_write()
    }

    fn run(&self, grid: &Grid, arguments: &[Argument], _: Control) -> Result<()> {
        self.device_context.run_blocking(|queue| self.enqueue(queue, grid, arguments, false).map(drop))
    }

    fn run_if_small(&self, _: &Grid, _: &[Argument], _: Control) -> Option<Result<()>> {
        None
    }
}
