//! Commands that read, write, copy, fill, map and migrate memory.

use crate::event::{WaitList, return_event, wait_all};
use crate::memory::{Memory, to_runtime_objects};
use crate::object::Object;
use crate::params::{Host, Out, Source};
use crate::queue::Queue;
use clove::cl::*;
use clove::{Area, Event, MapFlags, Mapping, MigrateFlags, Pitches, Rect, Result, ensure};
use std::ffi::c_void;

fn wait_if_blocking(is_blocking: bool, event: Event) -> Result<Event> {
    if is_blocking {
        wait_all(std::slice::from_ref(&event))?;
    }
    Ok(event)
}

fn create_rect(origin: [usize; 3], row_pitch: usize, slice_pitch: usize) -> Rect {
    Rect { origin, row_pitch, slice_pitch }
}

fn complete_map(
    queue: &Object<Queue>,
    memory: &Memory,
    is_blocking: bool,
    Mapping { bytes, event, .. }: Mapping,
    out: Out<cl_event>,
) -> Result<*mut c_void> {
    match wait_if_blocking(is_blocking, event) {
        Ok(event) => return_event(queue, event, out),
        // The caller gets no address to unmap.
        Err(error) => return memory.core.discard_mapping(bytes.as_ptr()).and(Err(error)),
    }
    Ok(bytes.as_ptr().cast())
}

entries! {
    command(queue, wait) fn enqueue_read_buffer(buffer: Object<Memory>, is_blocking: bool, offset: usize, size: usize, to: Host,) {
        wait_if_blocking(is_blocking, queue.core.read(&buffer.core, offset, to.get()?.slice(0, size)?, &wait)?)?
    }

    command(queue, wait) fn enqueue_write_buffer(
        buffer: Object<Memory>,
        is_blocking: bool,
        offset: usize,
        size: usize,
        from: Source,
    ) {
        wait_if_blocking(is_blocking, queue.core.write(&buffer.core, offset, from.get()?.slice(0, size)?, &wait)?)?
    }

    command(queue, wait) fn enqueue_copy_buffer(
        from: Object<Memory>,
        to: Object<Memory>,
        from_offset: usize,
        to_offset: usize,
        size: usize,
    ) {
        queue.core.copy(&from.core, from_offset, &to.core, to_offset, size, &wait)?
    }

    command(queue, wait) fn enqueue_fill_buffer(
        buffer: Object<Memory>,
        pattern: Source,
        pattern_size: usize,
        offset: usize,
        size: usize,
    ) {
        let mut bytes = [0u8; 128];
        ensure!(pattern_size <= bytes.len(), INVALID_VALUE, "pattern_size is {pattern_size}, but must be at most 128");
        pattern.get()?.read(0, &mut bytes[..pattern_size])?;
        queue.core.fill(&buffer.core, &bytes[..pattern_size], offset, size, &wait)?
    }

    command(queue, wait) fn enqueue_read_buffer_rect(
        buffer: Object<Memory>,
        is_blocking: bool,
        origin: [usize; 3], host_origin: [usize; 3], region: [usize; 3],
        row: usize, slice: usize, host_row: usize, host_slice: usize,
        to: Host,
    ) {
        let (source, target) = (create_rect(origin, row, slice), create_rect(host_origin, host_row, host_slice));
        wait_if_blocking(is_blocking, queue.core.read_rect(&buffer.core, source, to.get()?, target, region, &wait)?)?
    }

    command(queue, wait) fn enqueue_write_buffer_rect(
        buffer: Object<Memory>,
        is_blocking: bool,
        origin: [usize; 3], host_origin: [usize; 3], region: [usize; 3],
        row: usize, slice: usize, host_row: usize, host_slice: usize,
        from: Source,
    ) {
        let (target, source) = (create_rect(origin, row, slice), create_rect(host_origin, host_row, host_slice));
        wait_if_blocking(is_blocking, queue.core.write_rect(&buffer.core, target, from.get()?, source, region, &wait)?)?
    }

    command(queue, wait) fn enqueue_copy_buffer_rect(
        from: Object<Memory>,
        to: Object<Memory>,
        from_origin: [usize; 3], to_origin: [usize; 3], region: [usize; 3],
        from_row: usize, from_slice: usize, to_row: usize, to_slice: usize,
    ) {
        let (source, target) = (create_rect(from_origin, from_row, from_slice), create_rect(to_origin, to_row, to_slice));
        queue.core.copy_rect(&from.core, source, &to.core, target, region, &wait)?
    }

    command(queue, wait) fn enqueue_read_image(
        image: Object<Memory>,
        is_blocking: bool,
        origin: [usize; 3], region: [usize; 3], row: usize, slice: usize,
        to: Host,
    ) {
        let (area, pitches) = (Area { origin, region }, Pitches { row, slice });
        wait_if_blocking(is_blocking, queue.core.read_image(&image.core, area, to.get()?, pitches, &wait)?)?
    }

    command(queue, wait) fn enqueue_write_image(
        image: Object<Memory>,
        is_blocking: bool,
        origin: [usize; 3], region: [usize; 3], row: usize, slice: usize,
        from: Source,
    ) {
        let (area, pitches) = (Area { origin, region }, Pitches { row, slice });
        wait_if_blocking(is_blocking, queue.core.write_image(&image.core, area, from.get()?, pitches, &wait)?)?
    }

    command(queue, wait) fn enqueue_fill_image(image: Object<Memory>, color: Source, origin: [usize; 3], region: [usize; 3],) {
        let mut components = [0; 4];
        color.get()?.read(0, &mut components)?;
        queue.core.fill_image(&image.core, components, Area { origin, region }, &wait)?
    }

    command(queue, wait) fn enqueue_copy_image(
        from: Object<Memory>,
        to: Object<Memory>,
        origin: [usize; 3], to_origin: [usize; 3], region: [usize; 3],
    ) {
        queue.core.copy_image(&from.core, Area { origin, region }, &to.core, to_origin, &wait)?
    }

    command(queue, wait) fn enqueue_copy_image_to_buffer(
        image: Object<Memory>,
        buffer: Object<Memory>,
        origin: [usize; 3], region: [usize; 3], offset: usize,
    ) {
        queue.core.copy_image_to_buffer(&image.core, Area { origin, region }, &buffer.core, offset, &wait)?
    }

    command(queue, wait) fn enqueue_copy_buffer_to_image(
        buffer: Object<Memory>,
        image: Object<Memory>,
        offset: usize, origin: [usize; 3], region: [usize; 3],
    ) {
        queue.core.copy_buffer_to_image(&buffer.core, offset, &image.core, Area { origin, region }, &wait)?
    }

    create fn enqueue_map_buffer(
        queue: Object<Queue>,
        buffer: Object<Memory>,
        is_blocking: bool,
        bits: u64,
        offset: usize,
        size: usize,
        wait[count]: WaitList,
        out: Out<cl_event>,
    ) {
        let mapping = queue.core.map(&buffer.core, MapFlags::from_bits_retain(bits), offset, size, &wait)?;
        complete_map(&queue, &buffer, is_blocking, mapping, out)?
    }

    create fn enqueue_map_image(
        queue: Object<Queue>,
        image: Object<Memory>,
        is_blocking: bool,
        bits: u64,
        origin: [usize; 3], region: [usize; 3], row: Out<usize>, slice: Out<usize>,
        wait[count]: WaitList,
        out: Out<cl_event>,
    ) {
        let is_sliced = image.core.image_layout()?.kind.is_sliced();
        ensure!(row.is_present() && (slice.is_present() || !is_sliced), INVALID_VALUE, "image_row_pitch or image_slice_pitch is NULL");
        let mapping = queue.core.map_image(&image.core, MapFlags::from_bits_retain(bits), Area { origin, region }, &wait)?;
        row.set(mapping.row_pitch);
        slice.set(mapping.slice_pitch);
        complete_map(&queue, &image, is_blocking, mapping, out)?
    }

    command(queue, wait) fn enqueue_unmap_mem_object(memory: Object<Memory>, address: *mut c_void,) {
        queue.core.unmap(&memory.core, address.cast(), &wait)?
    }

    command(queue, wait) fn enqueue_migrate_mem_objects(memories[count]: Vec<Object<Memory>>, bits: u64,) {
        queue.core.migrate(&to_runtime_objects(&memories), MigrateFlags::from_bits_retain(bits), &wait)?
    }
}
