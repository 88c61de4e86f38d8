//! Creates and queries buffers, images and samplers.

use super::natives;
use crate::bridge::handles::{self, Handle};
use crate::bridge::records::{self, ImageLayout};
use crate::bridge::upcalls::{Listener, NO_ARGUMENT, retry_allocation};
use crate::bridge::{Bits, NativeMethod};
use clove::{
    Context, HostMemory, ImageFormat, ImageKind, ImageShape, MemFlags, Memory, Result, Sampler, SamplerState, cl, error,
};

pub fn list_methods() -> Vec<NativeMethod> {
    natives![
        create_buffer,
        create_sub_buffer,
        create_image,
        create_image_of_buffer,
        create_sampler,
        get_image_formats,
        get_image_layout,
        get_memory_size,
        get_map_count,
        add_destructor_callback,
    ]
}

fn to_mem_flags(bits: Bits) -> MemFlags {
    MemFlags::from_bits_retain(bits.0)
}

fn to_image_kind(kind: u32) -> Result<ImageKind> {
    ImageKind::from_cl(kind).ok_or_else(|| error!(INVALID_VALUE, "{kind:#x} is not a kind of image"))
}

fn create_buffer(context: Context, flags: Bits, size: usize, host: Option<HostMemory>) -> Result<Handle> {
    let flags = to_mem_flags(flags);
    retry_allocation(|| Memory::buffer(&context, flags, size, host.clone())).map(handles::insert)
}

fn create_sub_buffer(parent: Memory, flags: Bits, offset: usize, size: usize) -> Result<Handle> {
    parent.sub_buffer(to_mem_flags(flags), offset, size).map(handles::insert)
}

fn create_image(
    context: Context,
    flags: Bits,
    order: u32,
    channel_type: u32,
    kind: u32,
    [width, height, depth, row_pitch, slice_pitch]: [usize; 5],
    host: Option<HostMemory>,
) -> Result<Handle> {
    let format = ImageFormat::from_cl(order, channel_type)?;
    let shape = ImageShape { kind: to_image_kind(kind)?, extent: [width, height, depth], row_pitch, slice_pitch };
    let flags = to_mem_flags(flags);
    retry_allocation(|| Memory::image(&context, flags, format, &shape, host.clone())).map(handles::insert)
}

fn create_image_of_buffer(buffer: Memory, flags: Bits, order: u32, channel_type: u32, width: usize) -> Result<Handle> {
    buffer.image_of_buffer(to_mem_flags(flags), ImageFormat::from_cl(order, channel_type)?, width).map(handles::insert)
}

fn create_sampler(context: Context, is_normalized: bool, addressing: u32, filter: u32) -> Result<Handle> {
    Sampler::new(&context, SamplerState::from_cl(is_normalized, addressing, filter)?).map(handles::insert)
}

fn get_image_formats(context: Context, flags: Bits, kind: u32) -> Result<Vec<records::ImageFormat>> {
    let formats = context.image_formats(to_mem_flags(flags), to_image_kind(kind)?)?;
    let convert = |format: &ImageFormat| records::ImageFormat {
        channel_order: format.order as u32,
        channel_type: format.channel_type as u32,
    };
    Ok(formats.iter().map(convert).collect())
}

fn get_image_layout(image: Memory) -> Result<ImageLayout> {
    let layout = image.layout().ok_or_else(|| error!(INVALID_MEM_OBJECT, "the memory object is not an image"))?;
    let get_size = |key| layout.info(key).map(|info| info.number().unwrap_or(0) as usize);
    Ok(ImageLayout {
        pixel_size: get_size(cl::CL_IMAGE_ELEMENT_SIZE)?,
        row_pitch: get_size(cl::CL_IMAGE_ROW_PITCH)?,
        slice_pitch: get_size(cl::CL_IMAGE_SLICE_PITCH)?,
    })
}

fn get_memory_size(memory: Handle) -> Result<usize> {
    Ok(handles::get::<Memory>(memory)?.size())
}

fn get_map_count(memory: Memory) -> Result<u32> {
    Ok(memory.map_count() as u32)
}

fn add_destructor_callback(memory: Memory, listener: Listener) -> Result<()> {
    memory.on_destroy(move || listener.notify(NO_ARGUMENT));
    Ok(())
}
