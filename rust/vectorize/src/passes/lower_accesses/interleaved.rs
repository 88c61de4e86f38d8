//! Accesses whose lanes are a short, constant distance apart: contiguous vectors in memory, and shuffles.

use super::gather_scatter::lower_to_lane_loop;
use crate::builder::{AccessBuilder, Interleaving};
use clove_ir::{Binary, Cast, Compare, InBounds, Opcode, Type, Value, Values};

pub fn lower_load(access: &AccessBuilder, interleaving: Interleaving, lowest: Value) -> Values {
    let (builder, Interleaving { width, factor, count, element_size, .. }) = (access.builder, interleaving);
    let mut results = Values::new();
    for first in (0..count).step_by(factor as usize) {
        let (address, column_count) =
            (builder.displace_constant(lowest, (first * element_size).into()), factor.min(count - first));
        let mask =
            if is_span_in_bounds(access) { None } else { build_element_mask(access, interleaving, column_count) };
        let rows = builder.evaluate(Opcode::Read, &[address], mask, access.ty, width * factor);
        let extract_column =
            |column| builder.shuffle(rows, rows, (0..width).map(|lane| interleaving.get_row(lane) * factor + column));
        results.extend((0..column_count).map(extract_column));
    }
    results
}

pub fn lower_store(access: &AccessBuilder, interleaving: Interleaving, lowest: Value) -> Values {
    let (builder, target) = (access.builder, access.builder.context.target);
    let columns = builder.concatenate(access.values().iter().map(|&column| builder.broadcast(column)).collect());
    let indices =
        interleaving.list_elements().map(|(lane, column)| column.min(access.count - 1) * interleaving.width + lane);
    let rows = builder.shuffle(columns, columns, indices);
    let store_masked = || store_masked(access, interleaving, lowest, rows);

    let line_size = i64::from(target.cache_line_size);
    let is_streaming = access.at.vector.is_streaming && interleaving.size() % line_size == 0;
    let is_mask_slow = access.mask().is_some() && !target.has_mask_registers && !access.is_in_scratch();
    if is_span_in_bounds(access) && interleaving.is_dense() && (is_streaming || is_mask_slow) {
        let mut is_whole =
            builder.and_mask(access.mask().map(|mask| builder.all(mask)), builder.constant(Type::Bool, 1));
        if is_streaming {
            let misalignment =
                builder.binary_constant(Binary::And, builder.cast(Cast::Reinterpret, lowest, Type::I64), line_size - 1);
            is_whole = builder.and(is_whole, builder.compare_constant(Compare::Eq, misalignment, 0));
        }
        let opcode = if is_streaming { Opcode::StreamingWrite } else { Opcode::Write };
        builder.branch(is_whole, || builder.execute(opcode, &[lowest, rows], None), store_masked);
    } else {
        store_masked();
    }
    Values::new()
}

fn is_span_in_bounds(access: &AccessBuilder) -> bool {
    access.at.vector.in_bounds == InBounds::Span
}

/// Returns the mask of the first `column_count` elements of each active lane's row, or `None` if that is all of them.
fn build_element_mask(access: &AccessBuilder, interleaving: Interleaving, column_count: u32) -> Option<Value> {
    let builder = access.builder;
    if interleaving.factor == 1 && !interleaving.is_reversed {
        return access.mask();
    }
    (access.mask().is_some() || column_count < interleaving.factor).then(|| {
        let indices = interleaving
            .list_elements()
            .map(|(lane, column)| if column < column_count { lane } else { interleaving.width });
        builder.shuffle(
            builder.get_active_lanes(access.mask()),
            builder.broadcast(builder.constant(Type::Bool, 0)),
            indices,
        )
    })
}

fn store_masked(access: &AccessBuilder, interleaving: Interleaving, lowest: Value, rows: Value) {
    let (builder, target, length) = (access.builder, access.builder.context.target, access.builder.length(rows));
    let Some(mask) = build_element_mask(access, interleaving, access.count) else { return builder.write(lowest, rows) };
    let per_register = target.register_size / interleaving.element_size;
    if is_span_in_bounds(access) && access.is_in_scratch() {
        builder.write(lowest, builder.select(mask, rows, builder.read(access.ty, length, lowest)));
    } else if !target.has_masked_access(interleaving.element_size) {
        let row_size = i64::from(interleaving.factor * interleaving.element_size);
        let first = builder.constant(Type::I32, i64::from(interleaving.get_row(0)) * row_size);
        lower_to_lane_loop(
            access,
            lowest,
            builder.step(first, if interleaving.is_reversed { -row_size } else { row_size }),
        );
    } else if !target.has_mask_registers
        && is_span_in_bounds(access)
        && builder.context.is_optimized_tier()
        && length > per_register
        && length.is_multiple_of(per_register)
    {
        // Without mask registers a masked store can be very slow, so only the registers that need one get one.
        for first in (0..length).step_by(per_register as usize) {
            let [part, mask] = [rows, mask].map(|vector| builder.slice(vector, first, per_register));
            let address = builder.displace_constant(lowest, (first * interleaving.element_size).into());
            let store = |mask| builder.execute(Opcode::Write, &[address, part], mask);
            builder.branch(
                builder.any(mask),
                || builder.branch(builder.all(mask), || store(None), || store(Some(mask))),
                || (),
            );
        }
    } else {
        builder.execute(Opcode::Write, &[lowest, rows], Some(mask));
    }
}
