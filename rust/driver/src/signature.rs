//! Queries a driver for a kernel's parameters, so that the runtime can check arguments before the driver sees them.

use crate::api::Object;
use clove_runtime::cl::*;
use clove_runtime::{GroupInfo, ImageAccess, ImageKind, Parameter, ParameterKind, Result, ScalarType, Signature};

pub fn query_signature(kernel: &Object) -> Result<Signature> {
    let query_info = |key| query!(kernel, clGetKernelInfo(key));
    let count = query_info(CL_KERNEL_NUM_ARGS)?.number() as u32;
    Ok(Signature {
        name: query_info(CL_KERNEL_FUNCTION_NAME)?.text(),
        parameters: (0..count).map(|index| query_parameter(kernel, index)).collect(),
        attributes: query_info(CL_KERNEL_ATTRIBUTES).map(|value| value.text()).unwrap_or_default(),
    })
}

pub fn query_group_info(kernel: &Object, device: &Object) -> Result<GroupInfo> {
    let query_info = |key| query!(kernel, clGetKernelWorkGroupInfo(device.raw(), key));
    let size = |key| query_info(key).map(|value| value.number() as usize);
    let required = query_info(CL_KERNEL_COMPILE_WORK_GROUP_SIZE)?.list().first_chunk().copied();
    Ok(GroupInfo {
        max_size: size(CL_KERNEL_WORK_GROUP_SIZE)?,
        required_size: required.filter(|size| !size.contains(&0)),
        preferred_multiple: size(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)?,
        local_bytes: size(CL_KERNEL_LOCAL_MEM_SIZE)?,
        private_bytes: size(CL_KERNEL_PRIVATE_MEM_SIZE)?,
    })
}

/// A driver need not describe the parameters of a program that came from a binary.
fn query_parameter(kernel: &Object, index: u32) -> Parameter {
    let query_info = |key| query!(kernel, clGetKernelArgInfo(index, key));
    let text = |key| query_info(key).map(|value| value.text()).unwrap_or_default();
    let number = |key| query_info(key).map_or(0, |value| value.number() as u32);
    let (type_name, qualifiers) = (text(CL_KERNEL_ARG_TYPE_NAME), number(CL_KERNEL_ARG_TYPE_QUALIFIER));
    let kind = match (ImageAccess::from_cl(number(CL_KERNEL_ARG_ACCESS_QUALIFIER)), parse_image_kind(&type_name)) {
        (Some(access), Some(kind)) => ParameterKind::Image { kind, access },
        (Some(_), None) => ParameterKind::Unknown,
        _ => match number(CL_KERNEL_ARG_ADDRESS_QUALIFIER) {
            _ if type_name == "sampler_t" => ParameterKind::Sampler,
            CL_KERNEL_ARG_ADDRESS_GLOBAL => ParameterKind::Global,
            CL_KERNEL_ARG_ADDRESS_CONSTANT => ParameterKind::Constant,
            CL_KERNEL_ARG_ADDRESS_LOCAL => ParameterKind::Local,
            CL_KERNEL_ARG_ADDRESS_PRIVATE => ParameterKind::Value { size: size_of_type(&type_name) },
            _ => ParameterKind::Unknown,
        },
    };
    Parameter {
        name: text(CL_KERNEL_ARG_NAME),
        type_name,
        kind,
        is_const: qualifiers & CL_KERNEL_ARG_TYPE_CONST != 0,
        is_restrict: qualifiers & CL_KERNEL_ARG_TYPE_RESTRICT != 0,
        is_volatile: qualifiers & CL_KERNEL_ARG_TYPE_VOLATILE != 0,
    }
}

fn parse_image_kind(type_name: &str) -> Option<ImageKind> {
    Some(match type_name.rsplit(' ').next()? {
        "image1d_t" => ImageKind::Image1d,
        "image1d_buffer_t" => ImageKind::Image1dBuffer,
        "image1d_array_t" => ImageKind::Image1dArray,
        "image2d_t" => ImageKind::Image2d,
        "image2d_array_t" => ImageKind::Image2dArray,
        "image3d_t" => ImageKind::Image3d,
        _ => return None,
    })
}

/// Known for the built-in scalars and vectors.
fn size_of_type(name: &str) -> Option<usize> {
    ScalarType::parse(name).map(|(scalar_type, count)| scalar_type.size * count.next_power_of_two())
}
