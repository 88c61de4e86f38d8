//! Enqueues copies and fills. The runtime allows regions that OpenCL's functions do not, so some take several calls.

use crate::api::Object;
use crate::buffer::Buffer;
use crate::device_context::DeviceContext;
use clove_runtime::backend::{Place, Window};
use clove_runtime::cl::*;
use clove_runtime::{HostMemory, Result, ensure};
use std::ffi::c_void;
use std::ptr::{null, null_mut};

type Region = [usize; 3];

/// Returns when it has finished with the host's memory.
pub fn copy(device_context: &DeviceContext, queue: &Object, from: Place, to: Place, region: Region) -> Result<()> {
    if region.contains(&0) {
        return Ok(());
    }
    let windows = [from.window, to.window];
    if let Some(host) = from.buffer.host() {
        let target = Buffer::downcast(device_context, to.buffer)?.for_writing();
        // SAFETY: `host` outlives the call, which blocks.
        return unsafe { write(queue, host, target, windows, region, CL_TRUE) };
    }
    let source = Buffer::downcast(device_context, from.buffer)?.for_reading();
    if let Some(host) = to.buffer.host() {
        return read(queue, source, host, windows, region);
    }
    let target = Buffer::downcast(device_context, to.buffer)?.for_writing();
    // Within one buffer, drivers reject regions that differ in pitch, and some that only interleave.
    if source.raw() == target.raw() && !windows.iter().all(|window| window.is_dense(region)) {
        return write_through_staging(device_context, queue, target, to.window, region, |packed, offset| {
            copy_on_device(queue, source, packed, [from.window, create_dense_window(offset, region)], region)
        });
    }
    copy_on_device(queue, source, target, windows, region)
}

pub fn fill(device_context: &DeviceContext, queue: &Object, to: Place, region: Region, pattern: &[u8]) -> Result<()> {
    if region.contains(&0) {
        return Ok(());
    }
    write_through_staging(
        device_context,
        queue,
        Buffer::downcast(device_context, to.buffer)?.for_writing(),
        to.window,
        region,
        |packed, offset| fill_range(queue, packed, offset, region.iter().product(), pattern),
    )
}

pub fn fill_range(queue: &Object, to: &Object, offset: usize, size: usize, pattern: &[u8]) -> Result<()> {
    let (pattern, len) = (pattern.as_ptr().cast(), pattern.len());
    // SAFETY: the objects are alive, and the driver copies the pattern.
    unsafe {
        call!(queue, clEnqueueFillBuffer(queue.raw(), to.raw(), pattern, len, offset, size, 0, null(), null_mut()))
    }
}

/// A new buffer with the region's bytes and no gaps, unless `buffer` itself begins so.
pub fn copy_to_dense(
    device_context: &DeviceContext,
    queue: &Object,
    buffer: &Object,
    window: Window,
    region: Region,
) -> Result<Option<Object>> {
    if window.offset == 0 && window.is_dense(region) {
        return Ok(None);
    }
    let packed = device_context.create_buffer(CL_MEM_READ_WRITE, region.iter().product())?;
    copy_on_device(queue, buffer, &packed, [window, create_dense_window(0, region)], region).map(|()| Some(packed))
}

/// Writes a region of `buffer` through `produce`, which is given a buffer and an offset to fill with no gaps.
pub fn write_through_staging(
    device_context: &DeviceContext,
    queue: &Object,
    buffer: &Object,
    window: Window,
    region: Region,
    produce: impl FnOnce(&Object, usize) -> Result<()>,
) -> Result<()> {
    if window.is_dense(region) {
        return produce(buffer, window.offset);
    }
    let packed = device_context.create_buffer(CL_MEM_READ_WRITE, region.iter().product())?;
    produce(&packed, 0)?;
    copy_on_device(queue, &packed, buffer, [create_dense_window(0, region), window], region)
}

pub fn create_dense_window(offset: usize, [width, height, _]: Region) -> Window {
    Window { offset, row_pitch: width, slice_pitch: width * height }
}

/// # Safety
/// Unless `is_blocking`, `from` must stay valid until the command has completed.
pub unsafe fn write(
    queue: &Object,
    from: &HostMemory,
    to: &Object,
    windows: [Window; 2],
    region: Region,
    is_blocking: cl_bool,
) -> Result<()> {
    let (raw_queue, to, no_event) = (queue.raw(), to.raw(), null_mut());
    split_transfer(windows, region, |[source, target], region| {
        let host = get_host_address(from, source, region)?;
        // SAFETY: the objects are alive, `get_host_address` has checked the host's side, and the arrays have three
        // elements.
        unsafe {
            if let [size, 1, 1] = region {
                return call!(
                    queue,
                    clEnqueueWriteBuffer(raw_queue, to, is_blocking, target.offset, size, host, 0, null(), no_event)
                );
            }
            call!(
                queue,
                clEnqueueWriteBufferRect(
                    raw_queue,
                    to,
                    is_blocking,
                    get_origin(target).as_ptr(),
                    [0; 3].as_ptr(),
                    region.as_ptr(),
                    target.row_pitch,
                    target.slice_pitch,
                    source.row_pitch,
                    source.slice_pitch,
                    host,
                    0,
                    null(),
                    no_event
                )
            )
        }
    })
}

fn read(queue: &Object, from: &Object, to: &HostMemory, windows: [Window; 2], region: Region) -> Result<()> {
    ensure!(to.is_writable(), INVALID_VALUE, "the target is read-only");
    let (raw_queue, from, no_event) = (queue.raw(), from.raw(), null_mut());
    split_transfer(windows, region, |[source, target], region| {
        let host = get_host_address(to, target, region)?;
        // SAFETY: as in `write`, and the calls block.
        unsafe {
            if let [size, 1, 1] = region {
                return call!(
                    queue,
                    clEnqueueReadBuffer(raw_queue, from, CL_TRUE, source.offset, size, host, 0, null(), no_event)
                );
            }
            call!(
                queue,
                clEnqueueReadBufferRect(
                    raw_queue,
                    from,
                    CL_TRUE,
                    get_origin(source).as_ptr(),
                    [0; 3].as_ptr(),
                    region.as_ptr(),
                    source.row_pitch,
                    source.slice_pitch,
                    target.row_pitch,
                    target.slice_pitch,
                    host,
                    0,
                    null(),
                    no_event
                )
            )
        }
    })
}

fn copy_on_device(queue: &Object, from: &Object, to: &Object, windows: [Window; 2], region: Region) -> Result<()> {
    let (raw_queue, from, to, no_event) = (queue.raw(), from.raw(), to.raw(), null_mut());
    // SAFETY: the objects are alive, and the arrays have three elements.
    split_transfer(windows, region, |[source, target], region| unsafe {
        if let [size, 1, 1] = region {
            return call!(
                queue,
                clEnqueueCopyBuffer(raw_queue, from, to, source.offset, target.offset, size, 0, null(), no_event)
            );
        }
        call!(
            queue,
            clEnqueueCopyBufferRect(
                raw_queue,
                from,
                to,
                get_origin(source).as_ptr(),
                get_origin(target).as_ptr(),
                region.as_ptr(),
                source.row_pitch,
                source.slice_pitch,
                target.row_pitch,
                target.slice_pitch,
                0,
                null(),
                no_event
            )
        )
    })
}

/// Splits a transfer into contiguous ranges, and regions whose slice pitch is a multiple of their row pitch.
fn split_transfer(
    windows: [Window; 2],
    region @ [width, height, depth]: Region,
    mut transfer: impl FnMut([Window; 2], Region) -> Result<()>,
) -> Result<()> {
    if windows.iter().all(|window| window.is_dense(region)) {
        return transfer(windows, [width * height * depth, 1, 1]);
    }
    if depth > 1 && windows.iter().all(|window| window.slice_pitch.is_multiple_of(window.row_pitch)) {
        return transfer(windows, region);
    }
    (0..depth).try_for_each(|z| {
        let slice = |it: Window| Window { offset: it.offset + z * it.slice_pitch, slice_pitch: 0, ..it };
        transfer(windows.map(slice), [width, height, 1])
    })
}

fn get_origin(window: Window) -> [usize; 3] {
    let (slice, rest) = match window.slice_pitch {
        0 => (0, window.offset),
        pitch => (window.offset / pitch, window.offset % pitch),
    };
    [rest % window.row_pitch, rest / window.row_pitch, slice]
}

fn get_host_address(host: &HostMemory, window: Window, region: Region) -> Result<*mut c_void> {
    Ok(host.locate(window.offset, window.span(region).len())?.cast())
}
