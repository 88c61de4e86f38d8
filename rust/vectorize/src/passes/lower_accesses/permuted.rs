//! Accesses to memory that fits in a few registers, from which lanes select much faster than they gather.

use super::gather_scatter;
use crate::builder::{AccessBuilder, Builder};
use clove_ir::{Binary, Cast, Compare, CrossLane, Opcode, Type, Value, Values};

pub fn lower_table(access: &AccessBuilder, offsets: Value) -> Values {
    permute(
        access,
        &load_registers(access.builder, access.build_base(), access.at.vector.table_size),
        access.builder.broadcast(offsets),
    )
}

/// Tests whether the lanes of each register lie in a window that starts at the first or the last of them.
pub fn lower_window(access: &AccessBuilder, offsets: Value) -> Values {
    let (builder, target) = (access.builder, access.builder.context.target);
    let (offsets, length) = (builder.broadcast(offsets), target.native_width().min(builder.width()));
    let window_size = i64::from(target.window_size());
    let last_start = access.get_static_size().expect("a windowed object has a static size") - window_size;
    let locate_window = |first: u32| {
        let [a, b] = [first, first + length - 1].map(|lane| builder.extract_constant(offsets, lane));
        let start = builder.binary_constant(Binary::UMin, builder.binary(Binary::UMin, a, b), last_start);
        (start, builder.sub(builder.slice(offsets, first, length), start))
    };
    let (starts, distances): (Vec<_>, Vec<_>) =
        (0..builder.width()).step_by(length as usize).map(locate_window).unzip();
    let all_distances = builder.concatenate(distances.clone());
    let is_outside =
        builder.compare(Compare::ULt, builder.constant_like(offsets, window_size - access.size()), all_distances);
    let misalignment = builder.binary_constant(Binary::And, all_distances, access.element_size() - 1);
    let is_unsuitable = builder.binary(Binary::Or, is_outside, builder.compare_constant(Compare::Ne, misalignment, 0));
    let load_from_windows = || {
        let load = |(&start, &distances)| {
            let address = builder.displace(access.build_base(), builder.cast(Cast::ZeroExtend, start, Type::I64));
            permute(access, &load_registers(builder, address, window_size as u32), distances)
        };
        let parts: Vec<Values> = starts.iter().zip(&distances).map(load).collect();
        (0..access.count as usize)
            .map(|index| builder.concatenate(parts.iter().map(|part| part[index]).collect()))
            .collect()
    };
    let must_gather = builder.any(builder.and_mask(access.mask(), is_unsuitable));
    builder.if_else(builder.not(must_gather), load_from_windows, || gather_scatter::lower(access, offsets))
}

/// Visits every element of a small private array, under the mask of the lanes whose index it is.
pub fn lower_select(access: &AccessBuilder) -> Values {
    let (builder, at) = (access.builder, access.at);
    let offsets =
        builder.add_constant(builder.mul_constant(builder.broadcast(at.offset), access.scale()), at.vector.bias.into());
    let (base, size) = (access.build_base(), access.get_static_size().expect("an array has a static size"));
    let mut result = builder.constant(access.ty, 0);
    for offset in (0..=size - access.element_size()).step_by(access.element_size() as usize) {
        let address = builder.displace_constant(base, offset * i64::from(builder.width()));
        let is_selected = builder.and_mask(access.mask(), builder.compare_constant(Compare::Eq, offsets, offset));
        let element = builder.read(access.ty, builder.width(), address);
        match access.values() {
            &[value] => builder.write(address, builder.select(is_selected, value, element)),
            _ => result = builder.select(is_selected, element, result),
        }
    }
    (!access.is_write).then_some(result).into_iter().collect()
}

/// Loads exactly `size` bytes, as registers of `I32` lanes.
fn load_registers(builder: &Builder, address: Value, size: u32) -> Values {
    let register_size = builder.context.target.register_size;
    let load = |start: u32| {
        let length = register_size.min(size - start);
        let bytes = builder.read(Type::I8, length, builder.displace_constant(address, start.into()));
        let padded = match length {
            1 => builder.cross_lane(CrossLane::Broadcast, bytes, Type::I8, register_size),
            _ => builder.shuffle(bytes, bytes, (0..register_size).map(|byte| byte % length)),
        };
        builder.cross_lane(CrossLane::Bitcast, padded, Type::I32, register_size / 4)
    };
    (0..size).step_by(register_size as usize).map(load).collect()
}

/// Selects the elements at `offsets`, which are multiples of the element size.
fn permute(access: &AccessBuilder, registers: &[Value], offsets: Value) -> Values {
    let builder = access.builder;
    let select_component = |index: u32| {
        let offsets = builder.add_constant(offsets, i64::from(index) * access.element_size());
        let operands = [&[builder.binary_constant(Binary::LShr, offsets, 2)], registers].concat();
        let mut words = builder.evaluate(Opcode::Permute, &operands, None, Type::I32, builder.length(offsets));
        if access.element_size() < 4 {
            words = builder.binary(Binary::LShr, words, builder.mul_constant(offsets, 8));
        }
        builder.unpack(&[words], 0, access.ty)
    };
    (0..access.count).map(select_component).collect()
}
