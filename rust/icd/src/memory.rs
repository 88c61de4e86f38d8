//! Buffers, images and samplers.

use crate::context::Context;
use crate::info_value::InfoValue;
use crate::object::{Object, object_kind};
use crate::params::{Callback, Host, Notify, Out, OutList, Properties, Source, UserData, bind_callback};
use clove::cl::*;
use clove::{Code, ImageFormat, ImageKind, ImageShape, MemFlags, Result, SamplerState, ensure, error};

pub struct Memory {
    pub core: clove::Memory,
    context: Object<Context>,
    parent: Option<Object<Memory>>,
    properties: Vec<cl_mem_properties>,
}

object_kind!(Memory, INVALID_MEM_OBJECT);

pub fn to_runtime_objects(memories: &[Object<Memory>]) -> Vec<clove::Memory> {
    memories.iter().map(|memory| memory.core.clone()).collect()
}

fn create_handle(
    core: clove::Memory,
    context: &Object<Context>,
    parent: Option<&Object<Memory>>,
    properties: Properties<u64>,
) -> Result<cl_mem> {
    ensure!(properties.pairs.is_empty(), INVALID_PROPERTY, "a memory object has no properties");
    let (context, parent) = (context.clone(), parent.cloned());
    Ok(Object::create(Memory { core, context, parent, properties: properties.to_vec() }))
}

fn build_buffer(
    context: &Object<Context>,
    properties: Properties<u64>,
    bits: u64,
    size: usize,
    host: Host,
) -> Result<cl_mem> {
    let core = clove::Memory::buffer(&context.core, MemFlags::from_bits_retain(bits), size, host.0)?;
    // The runtime exempts CL_MEM_USE_HOST_PTR from this limit, and OpenCL does not.
    let max_size = context.core.devices()[0].info(CL_DEVICE_MAX_MEM_ALLOC_SIZE)?.number().unwrap_or(0);
    ensure!(
        size as u64 <= max_size,
        INVALID_BUFFER_SIZE,
        "size is {size}, but CL_DEVICE_MAX_MEM_ALLOC_SIZE is {max_size}"
    );
    create_handle(core, context, None, properties)
}

/// A `cl_image_desc`.
pub struct ImageDescriptor {
    shape: ImageShape,
    buffer: Option<Object<Memory>>,
}

crate::params::params! {
    [] ImageDescriptor = |_: (), raw: *const cl_image_desc| {
        let create_error = |problem| error!(INVALID_IMAGE_DESCRIPTOR, "image_desc {problem}");
        let given = raw.as_ref().ok_or_else(|| create_error("is NULL"))?;
        let kind = ImageKind::from_cl(given.image_type).ok_or_else(|| create_error("has an unknown type"))?;
        if given.num_mip_levels != 0 || given.num_samples != 0 {
            return Err(create_error("has mip levels or samples"));
        }
        let buffer = match kind {
            ImageKind::Image1dBuffer => Some(Object::from_handle(given.buffer).map_err(|_| create_error("has no buffer"))?),
            _ if given.buffer.is_null() => None,
            _ => return Err(error!(INVALID_OPERATION, "only a 1D buffer image is made from another memory object")),
        };
        let [height, depth] = match kind {
            ImageKind::Image1d | ImageKind::Image1dBuffer => [1, 1],
            ImageKind::Image1dArray => [given.image_array_size, 1],
            ImageKind::Image2d => [given.image_height, 1],
            ImageKind::Image2dArray => [given.image_height, given.image_array_size],
            ImageKind::Image3d => [given.image_height, given.image_depth],
        };
        let (extent, row_pitch, slice_pitch) = ([given.image_width, height, depth], given.image_row_pitch, given.image_slice_pitch);
        Ok(ImageDescriptor { shape: ImageShape { kind, extent, row_pitch, slice_pitch }, buffer })
    };
    [] ImageFormat = |_: (), raw: *const cl_image_format| {
        let format = raw.as_ref().ok_or_else(|| error!(INVALID_IMAGE_FORMAT_DESCRIPTOR, "image_format is NULL"))?;
        ImageFormat::from_cl(format.image_channel_order, format.image_channel_data_type)
    };
}

fn build_image(
    context: &Object<Context>,
    properties: Properties<u64>,
    bits: u64,
    format: ImageFormat,
    ImageDescriptor { shape, buffer }: ImageDescriptor,
    host: Host,
) -> Result<cl_mem> {
    let flags = MemFlags::from_bits_retain(bits);
    let core = match &buffer {
        None => clove::Memory::image(&context.core, flags, format, &shape, host.0)?,
        Some(buffer) => {
            ensure!(
                *buffer.core.context() == context.core,
                INVALID_IMAGE_DESCRIPTOR,
                "the buffer belongs to another context"
            );
            let image = buffer.core.image_of_buffer(flags, format, shape.extent[0])?;
            ensure!(host.0.is_none(), INVALID_HOST_PTR, "a 1D buffer image takes no host memory");
            image
        }
    };
    create_handle(core, context, buffer.as_ref(), properties)
}

/// The functions of OpenCL 1.1 have one code for a bad size and a bad pitch.
fn build_legacy_image(
    context: &Object<Context>,
    bits: u64,
    format: ImageFormat,
    shape: ImageShape,
    host: Host,
) -> Result<cl_mem> {
    build_image(context, Properties::none(), bits, format, ImageDescriptor { shape, buffer: None }, host).map_err(
        |error| {
            if error.code() == Code::INVALID_IMAGE_DESCRIPTOR { error!(INVALID_IMAGE_SIZE, "{error}") } else { error }
        },
    )
}

pub struct Sampler {
    pub core: clove::Sampler,
    context: Object<Context>,
    properties: Vec<cl_sampler_properties>,
}

object_kind!(Sampler, INVALID_SAMPLER);

fn build_sampler(context: &Object<Context>, state: SamplerState, properties: Vec<u64>) -> Result<cl_sampler> {
    Ok(Object::create(Sampler {
        core: clove::Sampler::new(&context.core, state)?,
        context: context.clone(),
        properties,
    }))
}

entries! {
    create fn create_buffer(context: Object<Context>, bits: u64, size: usize, host: Host) {
        build_buffer(&context, Properties::none(), bits, size, host)?
    }

    create fn create_buffer_with_properties(
        context: Object<Context>,
        properties: Properties<u64>,
        bits: u64,
        size: usize,
        host: Host,
    ) {
        build_buffer(&context, properties, bits, size, host)?
    }

    create fn create_sub_buffer(parent: Object<Memory>, bits: u64, create_type: u32, region: Source) {
        ensure!(create_type == CL_BUFFER_CREATE_TYPE_REGION, INVALID_VALUE, "buffer_create_type is {create_type:#x}, but must be CL_BUFFER_CREATE_TYPE_REGION");
        let mut origin_and_size = [0; 2];
        region.get()?.read(0, &mut origin_and_size)?;
        let core = parent.core.sub_buffer(MemFlags::from_bits_retain(bits), origin_and_size[0], origin_and_size[1])?;
        create_handle(core, &parent.context, Some(&parent), Properties::none())?
    }

    create fn create_image(context: Object<Context>, bits: u64, format: ImageFormat, descriptor: ImageDescriptor, host: Host) {
        build_image(&context, Properties::none(), bits, format, descriptor, host)?
    }

    create fn create_image_with_properties(
        context: Object<Context>,
        properties: Properties<u64>,
        bits: u64,
        format: ImageFormat,
        descriptor: ImageDescriptor,
        host: Host,
    ) {
        build_image(&context, properties, bits, format, descriptor, host)?
    }

    create fn create_image_2d(
        context: Object<Context>,
        bits: u64,
        format: ImageFormat,
        width: usize,
        height: usize,
        row_pitch: usize,
        host: Host,
    ) {
        let shape = ImageShape { kind: ImageKind::Image2d, extent: [width, height, 1], row_pitch, slice_pitch: 0 };
        build_legacy_image(&context, bits, format, shape, host)?
    }

    create fn create_image_3d(
        context: Object<Context>,
        bits: u64,
        format: ImageFormat,
        width: usize,
        height: usize,
        depth: usize,
        row_pitch: usize,
        slice_pitch: usize,
        host: Host,
    ) {
        let shape = ImageShape { kind: ImageKind::Image3d, extent: [width, height, depth], row_pitch, slice_pitch };
        build_legacy_image(&context, bits, format, shape, host)?
    }

    plain fn get_supported_image_formats(
        context: Object<Context>,
        bits: u64,
        kind: u32,
        out[capacity]: OutList<cl_image_format>,
        count: Out<cl_uint>,
    ) {
        let kind = ImageKind::from_cl(kind).ok_or_else(|| error!(INVALID_VALUE, "{kind:#x} is not a type of image"))?;
        let formats = context.core.image_formats(MemFlags::from_bits_retain(bits), kind)?.into_iter().map(|format| {
            cl_image_format { image_channel_order: format.order as u32, image_channel_data_type: format.channel_type as u32 }
        });
        out.write_truncated(formats, count)?
    }

    query fn get_mem_object_info(memory: Object<Memory>, key: u32) {
        match key {
            CL_MEM_REFERENCE_COUNT => memory.reference_count(),
            CL_MEM_CONTEXT => InfoValue::from_handles([&memory.context]),
            CL_MEM_ASSOCIATED_MEMOBJECT => InfoValue::from_handle(memory.parent.as_ref()),
            CL_MEM_PROPERTIES => InfoValue::from_slice(&memory.properties),
            _ => memory.core.info(key)?.into(),
        }
    }

    query fn get_image_info(image: Object<Memory>, key: u32) {
        let layout = image.core.image_layout()?;
        match key {
            CL_IMAGE_FORMAT => InfoValue::from_slice(&[layout.format.order as u32, layout.format.channel_type as u32]),
            CL_IMAGE_BUFFER => InfoValue::from_handle(image.parent.as_ref()),
            _ => layout.info(key)?.into(),
        }
    }

    plain fn set_mem_object_destructor_callback(memory: Object<Memory>, callback: Callback<Notify>, data: UserData) {
        memory.core.on_destroy(bind_callback(callback.required()?, memory.handle(), data));
    }

    create fn create_sampler(context: Object<Context>, normalized: bool, addressing: u32, filter: u32) {
        build_sampler(&context, SamplerState::from_cl(normalized, addressing, filter)?, Vec::new())?
    }

    create fn create_sampler_with_properties(context: Object<Context>, properties: Properties<u64>) {
        let keys = [CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE].map(u64::from);
        let values = properties.values(keys).ok_or_else(|| error!(INVALID_VALUE, "a sampler property is unknown or repeated"))?;
        let [normalized, addressing, filter] = values.map(|value| value.map(|value| value as u32));
        let (addressing, filter) = (addressing.unwrap_or(CL_ADDRESS_CLAMP), filter.unwrap_or(CL_FILTER_NEAREST));
        build_sampler(&context, SamplerState::from_cl(normalized != Some(CL_FALSE), addressing, filter)?, properties.to_vec())?
    }

    query fn get_sampler_info(sampler: Object<Sampler>, key: u32) {
        match key {
            CL_SAMPLER_REFERENCE_COUNT => sampler.reference_count(),
            CL_SAMPLER_CONTEXT => InfoValue::from_handles([&sampler.context]),
            CL_SAMPLER_PROPERTIES => InfoValue::from_slice(&sampler.properties),
            _ => sampler.core.info(key)?.into(),
        }
    }
}
