//! Copies all of an image's pixels to and from a buffer in which they are contiguous.
//!
//! NVIDIA's driver rejects such copies for a 1D array, so its pixels are staged on the host, and the calls block.

use crate::api::Object;
use clove_runtime::cl::CL_TRUE;
use clove_runtime::{ImageKind, ImageLayout, Result};
use std::ptr::{null, null_mut};

const ORIGIN: &[usize; 3] = &[0; 3];

pub fn store(queue: &Object, buffer: &Object, image: &Object, layout: &ImageLayout) -> Result<()> {
    let (raw_queue, from, to, no_event) = (queue.raw(), buffer.raw(), image.raw(), null_mut());
    let (origin, extent) = (ORIGIN.as_ptr(), layout.extent.as_ptr());
    // SAFETY: the objects are alive, the arrays have three elements, and the staging vector holds every pixel.
    unsafe {
        let Some(mut staging) = allocate_host_staging(layout) else {
            return call!(
                queue,
                clEnqueueCopyBufferToImage(raw_queue, from, to, 0, origin, extent, 0, null(), no_event)
            );
        };
        let (size, host) = (staging.len(), staging.as_mut_ptr().cast());
        call!(queue, clEnqueueReadBuffer(raw_queue, from, CL_TRUE, 0, size, host, 0, null(), no_event))?;
        call!(queue, clEnqueueWriteImage(raw_queue, to, CL_TRUE, origin, extent, 0, 0, host, 0, null(), no_event))
    }
}

pub fn load(queue: &Object, image: &Object, buffer: &Object, offset: usize, layout: &ImageLayout) -> Result<()> {
    let (raw_queue, from, to, no_event) = (queue.raw(), image.raw(), buffer.raw(), null_mut());
    let (origin, extent) = (ORIGIN.as_ptr(), layout.extent.as_ptr());
    // SAFETY: as in `store`.
    unsafe {
        let Some(mut staging) = allocate_host_staging(layout) else {
            return call!(
                queue,
                clEnqueueCopyImageToBuffer(raw_queue, from, to, origin, extent, offset, 0, null(), no_event)
            );
        };
        let (size, host) = (staging.len(), staging.as_mut_ptr().cast());
        call!(queue, clEnqueueReadImage(raw_queue, from, CL_TRUE, origin, extent, 0, 0, host, 0, null(), no_event))?;
        call!(queue, clEnqueueWriteBuffer(raw_queue, to, CL_TRUE, offset, size, host, 0, null(), no_event))
    }
}

fn allocate_host_staging(layout: &ImageLayout) -> Option<Vec<u8>> {
    let size = layout.extent.iter().product::<usize>() * layout.format.pixel_size();
    (layout.kind == ImageKind::Image1dArray).then(|| vec![0; size])
}
