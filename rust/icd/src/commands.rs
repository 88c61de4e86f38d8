//! Commands that run code or order other commands.

use crate::event::{Event, check_awaited_events, return_event};
use crate::kernel::Kernel;
use crate::memory::{Memory, to_runtime_objects};
use crate::object::Object;
use crate::params::{Callback, Host, Out, borrow_list};
use crate::queue::Queue;
use clove::cl::*;
use clove::{HostMemory, NdRange, Result, ensure, error};
use std::ffi::c_void;

/// Copies a native kernel's argument block, and finds where in it each memory object's address belongs.
fn copy_argument_block(
    block: Host,
    size: usize,
    pointers: &[*const c_void],
) -> Result<(Option<HostMemory>, Vec<usize>)> {
    let Some(block) = block.0 else {
        ensure!(
            size == 0 && pointers.is_empty(),
            INVALID_VALUE,
            "args is NULL, but cb_args or num_mem_objects is not 0"
        );
        return Ok((None, Vec::new()));
    };
    ensure!(size > 0, INVALID_VALUE, "args is not NULL, but cb_args is 0");
    let offsets: Vec<_> = pointers.iter().map(|pointer| pointer.addr().wrapping_sub(block.as_ptr().addr())).collect();
    let are_in_bounds = offsets.iter().all(|offset| offset.saturating_add(size_of::<usize>()) <= size);
    ensure!(are_in_bounds, INVALID_VALUE, "an entry of args_mem_loc is outside the {size} bytes of args");
    let copy = HostMemory::zeroed(size).map_err(|cause| error!(OUT_OF_HOST_MEMORY, "{cause}"))?;
    copy.write(0, &block.slice(0, size)?.to_vec::<u8>())?;
    Ok((Some(copy), offsets))
}

entries! {
    command(queue, wait) fn enqueue_nd_range_kernel(
        kernel: Object<Kernel>,
        dimensions: u32,
        offset: *const usize,
        global: *const usize,
        local: *const usize,
    ) {
        NdRange::check_dimensions(dimensions as usize)?;
        // SAFETY: OpenCL's contract: each is null, or has an entry for each dimension.
        let [offset, global, local] = [offset, global, local].map(|sizes| unsafe { sizes.as_ref().map(|_| borrow_list(dimensions, sizes)) });
        let mut range = NdRange::new(global.unwrap_or(Ok(&[0; 3][..dimensions as usize]))?);
        if let Some(offset) = offset {
            range = range.with_offset(offset?);
        }
        if let Some(local) = local {
            range = range.with_local(local?);
        }
        queue.core.launch(&kernel.core, &range, &wait)?
    }

    command(queue, wait) fn enqueue_task(kernel: Object<Kernel>,) {
        queue.core.task(&kernel.core, &wait)?
    }

    command(queue, wait) fn enqueue_native_kernel(
        function: Callback<unsafe extern "C" fn(*mut c_void)>,
        block: Host,
        size: usize,
        memories[count]: Vec<Object<Memory>>,
        pointers: *mut *const c_void,
    ) {
        let function = function.required()?;
        // SAFETY: OpenCL's contract: each memory object has an entry in `args_mem_loc`.
        let (block, offsets) = copy_argument_block(block, size, unsafe { borrow_list(memories.len() as u32, pointers) }?)?;
        let run = move |views: &[HostMemory]| {
            if let Some(block) = &block {
                for (view, offset) in views.iter().zip(offsets) {
                    block.write(offset, &[view.as_ptr().expose_provenance()])?;
                }
            }
            // SAFETY: the caller enqueued the function for this.
            unsafe { function(block.as_ref().map_or(std::ptr::null_mut(), |block| block.as_ptr().cast())) };
            Ok(())
        };
        queue.core.native(&to_runtime_objects(&memories), run, &wait)?
    }

    command(queue, wait) fn enqueue_marker_with_wait_list() {
        queue.core.marker(&wait)?
    }

    command(queue, wait) fn enqueue_barrier_with_wait_list() {
        queue.core.barrier(&wait)?
    }

    plain fn enqueue_marker(queue: Object<Queue>, out: Out<cl_event>) {
        ensure!(out.is_present(), INVALID_VALUE, "event is NULL");
        return_event(&queue, queue.core.marker(&[])?, out)
    }

    plain fn enqueue_barrier(queue: Object<Queue>) {
        queue.core.barrier(&[])?;
    }

    plain fn enqueue_wait_for_events(queue: Object<Queue>, events[count]: Vec<Object<Event>>) {
        queue.core.barrier(&check_awaited_events(&events)?)?;
    }
}
