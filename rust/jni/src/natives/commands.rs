//! Enqueues the commands other than kernels.

use super::natives;
use crate::bridge::handles::{self, Handle};
use crate::bridge::records::Mapping;
use crate::bridge::{Bits, NativeMethod, Request};
use clove::{Area, Event, HostMemory, MapFlags, Memory, MigrateFlags, Pitches, Queue, Rect, Result, ensure};
use std::ptr;

pub fn list_methods() -> Vec<NativeMethod> {
    natives![
        transfer,
        transfer_rect,
        transfer_image,
        copy,
        copy_rect,
        copy_image,
        copy_image_to_buffer,
        copy_buffer_to_image,
        fill,
        fill_image,
        map,
        map_image,
        discard_mapping,
        unmap,
        migrate,
        enqueue_marker,
        enqueue_barrier
    ]
}

fn to_rect([x, y, z, row_pitch, slice_pitch]: [usize; 5]) -> Rect {
    Rect { origin: [x, y, z], row_pitch, slice_pitch }
}

fn to_area([x, y, z, width, height, depth]: [usize; 6]) -> Area {
    Area { origin: [x, y, z], region: [width, height, depth] }
}

fn transfer(
    queue: Queue,
    is_write: bool,
    buffer: Memory,
    offset: usize,
    host: HostMemory,
    wait_list: Vec<Event>,
    request: Request,
) -> Result<Handle> {
    let command = if is_write { Queue::write } else { Queue::read };
    request.enqueue(|| command(&queue, &buffer, offset, host.clone(), &wait_list))
}

fn transfer_rect(
    queue: Queue,
    is_write: bool,
    buffer: Memory,
    device_rect: [usize; 5],
    host_rect: [usize; 5],
    size: [usize; 3],
    host: HostMemory,
    wait_list: Vec<Event>,
    request: Request,
) -> Result<Handle> {
    let command = if is_write { Queue::write_rect } else { Queue::read_rect };

    request
        .enqueue(|| command(&queue, &buffer, to_rect(device_rect), host.clone(), to_rect(host_rect), size, &wait_list))
}

fn transfer_image(
    queue: Queue,
    is_write: bool,
    image: Memory,
    area: [usize; 6],
    row_pitch: usize,
    slice_pitch: usize,
    host: HostMemory,
    wait_list: Vec<Event>,
    request: Request,
) -> Result<Handle> {
    let command = if is_write { Queue::write_image } else { Queue::read_image };

    request.enqueue(|| {
        command(&queue, &image, to_area(area), host.clone(), Pitches { row: row_pitch, slice: slice_pitch }, &wait_list)
    })
}

fn copy(
    queue: Queue,
    source: Memory,
    source_offset: usize,
    target: Memory,
    target_offset: usize,
    size: usize,
    wait_list: Vec<Event>,
    request: Request,
) -> Result<Handle> {
    request.enqueue(|| queue.copy(&source, source_offset, &target, target_offset, size, &wait_list))
}

fn copy_rect(
    queue: Queue,
    source: Memory,
    source_rect: [usize; 5],
    target: Memory,
    target_rect: [usize; 5],
    size: [usize; 3],
    wait_list: Vec<Event>,
    request: Request,
) -> Result<Handle> {
    request.enqueue(|| queue.copy_rect(&source, to_rect(source_rect), &target, to_rect(target_rect), size, &wait_list))
}

fn copy_image(
    queue: Queue,
    source: Memory,
    area: [usize; 6],
    target: Memory,
    origin: [usize; 3],
    wait_list: Vec<Event>,
    request: Request,
) -> Result<Handle> {
    request.enqueue(|| queue.copy_image(&source, to_area(area), &target, origin, &wait_list))
}

fn copy_image_to_buffer(
    queue: Queue,
    image: Memory,
    area: [usize; 6],
    buffer: Memory,
    offset: usize,
    wait_list: Vec<Event>,
    request: Request,
) -> Result<Handle> {
    request.enqueue(|| queue.copy_image_to_buffer(&image, to_area(area), &buffer, offset, &wait_list))
}

fn copy_buffer_to_image(
    queue: Queue,
    buffer: Memory,
    offset: usize,
    image: Memory,
    area: [usize; 6],
    wait_list: Vec<Event>,
    request: Request,
) -> Result<Handle> {
    request.enqueue(|| queue.copy_buffer_to_image(&buffer, offset, &image, to_area(area), &wait_list))
}

fn fill(
    queue: Queue,
    buffer: Memory,
    pattern: Vec<u8>,
    offset: usize,
    size: usize,
    wait_list: Vec<Event>,
    request: Request,
) -> Result<Handle> {
    request.enqueue(|| queue.fill(&buffer, &pattern, offset, size, &wait_list))
}

fn fill_image(
    queue: Queue,
    image: Memory,
    color: [usize; 4],
    area: [usize; 6],
    wait_list: Vec<Event>,
    request: Request,
) -> Result<Handle> {
    request.enqueue(|| queue.fill_image(&image, color.map(|bits| bits as u32), to_area(area), &wait_list))
}

fn map(
    queue: Queue,
    buffer: Memory,
    flags: Bits,
    offset: usize,
    size: usize,
    max_size: usize,
    wait_list: Vec<Event>,
    request: Request,
) -> Result<Mapping> {
    let mapping = request.run(|| queue.map(&buffer, MapFlags::from_bits_retain(flags.0), offset, size, &wait_list))?;
    complete_map(&buffer, mapping, max_size, request)
}

fn map_image(
    queue: Queue,
    image: Memory,
    flags: Bits,
    area: [usize; 6],
    max_size: usize,
    wait_list: Vec<Event>,
    request: Request,
) -> Result<Mapping> {
    let mapping =
        request.run(|| queue.map_image(&image, MapFlags::from_bits_retain(flags.0), to_area(area), &wait_list))?;
    complete_map(&image, mapping, max_size, request)
}

/// If this fails, Java cannot unmap the memory, so the mapping is discarded here.
fn complete_map(memory: &Memory, mapping: clove::Mapping, max_size: usize, request: Request) -> Result<Mapping> {
    let clove::Mapping { bytes, row_pitch, slice_pitch, event } = mapping;
    let result = check_mapping_size(bytes.len(), max_size).and_then(|()| request.complete(event));
    let command_result = result.inspect_err(|_| _ = memory.discard_mapping(bytes.as_ptr()))?;
    Ok(Mapping { row_pitch, slice_pitch, command_result, ..Mapping::new(bytes) })
}

fn check_mapping_size(size: usize, max_size: usize) -> Result<()> {
    ensure!(
        size <= max_size,
        INVALID_VALUE,
        "cannot map {size} bytes as a ByteBuffer, which holds less than 2 GiB: use putMapSegment"
    );
    Ok(())
}

/// Does nothing if the memory object, and so the mapping, has been released.
fn discard_mapping(memory: Handle, address: usize) -> Result<()> {
    if let Ok(memory) = handles::get::<Memory>(memory) {
        _ = memory.discard_mapping(ptr::without_provenance(address));
    }
    Ok(())
}

fn unmap(queue: Queue, memory: Memory, address: usize, wait_list: Vec<Event>, request: Request) -> Result<Handle> {
    request.enqueue(|| queue.unmap(&memory, ptr::without_provenance(address), &wait_list))
}

fn migrate(
    queue: Queue,
    memories: Vec<Memory>,
    flags: Bits,
    wait_list: Vec<Event>,
    request: Request,
) -> Result<Handle> {
    request.enqueue(|| queue.migrate(&memories, MigrateFlags::from_bits_retain(flags.0), &wait_list))
}

fn enqueue_marker(queue: Queue, wait_list: Vec<Event>, request: Request) -> Result<Handle> {
    request.enqueue(|| queue.marker(&wait_list))
}

fn enqueue_barrier(queue: Queue, wait_list: Vec<Event>, request: Request) -> Result<Handle> {
    request.enqueue(|| queue.barrier(&wait_list))
}
