//! Translates between the runtime's terms for a kernel and the compiler's.

use clove_ir as ir;
use clove_runtime::backend::Grid;
use clove_runtime::{
    Addressing, Filter, ImageAccess, ImageKind, ImageLayout, Parameter, ParameterKind, SamplerState, ScalarType,
    Signature,
};

pub fn convert_signature(kernel: &ir::Kernel) -> Signature {
    let parameters = kernel.parameters.iter().map(|parameter| Parameter {
        name: parameter.name.clone(),
        type_name: parameter.type_name.clone(),
        kind: convert_parameter_kind(parameter.kind),
        is_const: parameter.is_const,
        is_restrict: parameter.is_restrict,
        is_volatile: parameter.is_volatile,
    });
    Signature { name: kernel.name.clone(), parameters: parameters.collect(), attributes: kernel.attributes.clone() }
}

/// Returns the scalar type of a scalar or vector parameter, with typedefs resolved.
pub fn get_scalar_type(parameter: &ir::Parameter) -> Option<ScalarType> {
    let ir::ParameterKind::Value { ty, count, size } = parameter.kind else { return None };
    let size = size as usize / count.next_power_of_two() as usize;
    Some(ScalarType { size, is_float: parameter.is_half || matches!(ty, ir::Type::F32 | ir::Type::F64) })
}

fn convert_parameter_kind(kind: ir::ParameterKind) -> ParameterKind {
    use ir::ParameterKind::*;
    match kind {
        Value { size, .. } | Struct { size, .. } => ParameterKind::Value { size: Some(size as usize) },
        Pointer { space: ir::Space::Local, .. } => ParameterKind::Local,
        Pointer { space: ir::Space::Constant, .. } => ParameterKind::Constant,
        Pointer { .. } => ParameterKind::Global,
        Sampler => ParameterKind::Sampler,
        Image { kind, access, .. } => ParameterKind::Image {
            kind: match kind {
                ir::ImageKind::Image1d => ImageKind::Image1d,
                ir::ImageKind::Image1dBuffer => ImageKind::Image1dBuffer,
                ir::ImageKind::Image1dArray => ImageKind::Image1dArray,
                ir::ImageKind::Image2d => ImageKind::Image2d,
                ir::ImageKind::Image2dArray => ImageKind::Image2dArray,
                ir::ImageKind::Image3d => ImageKind::Image3d,
            },
            access: match access {
                ir::ImageAccess::ReadOnly => ImageAccess::ReadOnly,
                ir::ImageAccess::WriteOnly => ImageAccess::WriteOnly,
                ir::ImageAccess::ReadWrite => ImageAccess::ReadWrite,
            },
        },
    }
}

pub fn convert_range(grid: &Grid) -> ir::Range {
    let widen = |sizes: [usize; 3]| sizes.map(|size| size as u64);
    let dimensions = grid.dimensions as u32;
    ir::Range { dimensions, offset: widen(grid.offset), global: widen(grid.global), local: grid.local.map(widen) }
}

pub fn convert_image_layout(layout: &ImageLayout) -> ir::ImageLayout {
    let [width, height, depth, layers] = layout.sizes().map(|size| size as u32);
    let (row_pitch, slice_pitch) = (layout.row_pitch as u64, layout.slice_pitch as u64);
    let (channel_order, channel_type) = (layout.format.order as u32, layout.format.channel_type as u32);
    ir::ImageLayout { width, height, depth, layers, row_pitch, slice_pitch, channel_order, channel_type }
}

/// Returns the bytes of the equivalent `CLK_` constants. They come from a table, so that they can be borrowed.
pub fn encode_sampler(state: SamplerState) -> &'static [u8] {
    static BYTES: [[u8; 4]; 64] = {
        let (mut bytes, mut bits) = ([[0; 4]; 64], 0);
        while bits < bytes.len() {
            bytes[bits][0] = bits as u8;
            bits += 1;
        }
        bytes
    };
    let addressing = match state.addressing {
        Addressing::None => 0,
        Addressing::ClampToEdge => 2,
        Addressing::Clamp => 4,
        Addressing::Repeat => 6,
        Addressing::MirroredRepeat => 8,
    };
    let filter = if state.filter == Filter::Linear { 0x20 } else { 0x10 };
    &BYTES[usize::from(state.normalized) | addressing | filter]
}
