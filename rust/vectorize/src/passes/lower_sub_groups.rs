//! Replaces each sub-group operation with operations across the lanes of the vector, which is the sub-group.

use crate::Context;
use crate::builder::{Builder, rewrite_statements};
use clove_ir::{Binary, Cast, Compare, Function, Instruction, Opcode, Stmt, SubGroupOp, Type, Unary, Value};

pub fn lower_sub_groups(function: &mut Function, context: &mut Context) -> bool {
    let is_sub_group = |stmt: &Stmt| matches!(stmt, Stmt::Instruction(Instruction { opcode: Opcode::SubGroup(_), .. }));
    function.body.any(&is_sub_group)
        && rewrite_statements(function, context, |builder, stmt| {
            let Stmt::Instruction(Instruction { opcode: Opcode::SubGroup(op), operands, results, mask }) = stmt else {
                return false;
            };
            let &[result] = &results[..] else { return true };
            let fill = |bits: u64| {
                let inactive = builder.constant_like(operands[0], bits as i64);
                builder.broadcast(mask.map_or(operands[0], |mask| builder.select(mask, operands[0], inactive)))
            };
            let fill_with_identity = |op: Binary| fill(op.get_identity(builder.ty(result)));
            let lanes = match *op {
                SubGroupOp::Barrier | SubGroupOp::Ballot => builder.get_mask_bits(Some(fill(0))),
                SubGroupOp::Shuffle => shuffle(builder, fill(0), operands[1]),
                SubGroupOp::Reduce(op) => {
                    let first_active = builder.unary(Unary::TrailingZeros, builder.get_mask_bits(*mask));
                    reduce(builder, op, fill_with_identity(op), builder.extract(operands[1], first_active))
                }
                SubGroupOp::InclusiveScan(op) => builder.scan(op, fill_with_identity(op)),
                SubGroupOp::ExclusiveScan(op) => builder.shift_lanes(op, builder.scan(op, fill_with_identity(op)), 1),
            };
            builder.define(
                results,
                &[if builder.length(result) == 1 { builder.extract_constant(lanes, 0) } else { lanes }],
            );
            true
        })
}

fn reduce(builder: &Builder, op: Binary, lanes: Value, cluster_size: Value) -> Value {
    (0..builder.width().ilog2()).fold(lanes, |lanes, level| {
        let (distance, indices) = (1 << level, 0..builder.width());
        let permute = |map: &dyn Fn(u32) -> u32| builder.shuffle(lanes, lanes, indices.clone().map(map));
        // Which of two zeros is the minimum depends on their order.
        let combined = if matches!(op, Binary::FMin | Binary::FMax) {
            builder.binary(op, permute(&|lane| lane & !distance), permute(&|lane| lane | distance))
        } else {
            builder.binary(op, lanes, permute(&|lane| lane ^ distance))
        };
        builder.select(builder.compare_constant(Compare::ULe, cluster_size, distance.into()), lanes, combined)
    })
}

fn shuffle(builder: &Builder, lanes: Value, index: Value) -> Value {
    let (ty, target) = (builder.ty(lanes), builder.context.target);
    let index = builder.binary_constant(Binary::And, index, (builder.width() - 1).into());
    if builder.length(index) == 1 {
        return builder.extract(lanes, builder.cast(Cast::ZeroExtend, index, Type::I64));
    } else if target.permute_source_count == 0 {
        let buffer = builder.get_lane_buffer(0);
        builder.write(buffer, lanes);
        let offsets = builder.mul_constant(index, ty.bytes().into());
        let read = |lane| builder.read(ty, 1, builder.displace(buffer, builder.extract_constant(offsets, lane)));
        return builder.build_vector((0..builder.width()).map(read));
    }
    let permute = |words: Value| {
        let length = target.native_width();
        let get_register =
            |first| builder.shuffle(words, words, (first..first + length).map(|it| it % builder.width()));
        let operands: Vec<_> =
            [index].into_iter().chain((0..builder.width()).step_by(length as usize).map(get_register)).collect();
        builder.evaluate(Opcode::Permute, &operands, None, Type::I32, builder.width())
    };
    let bits = builder.cast(Cast::Reinterpret, lanes, Type::integer(ty.bytes()));
    let shuffled = if ty.bytes() == 8 {
        let halves = [bits, builder.binary_constant(Binary::LShr, bits, 32)].map(|half| {
            builder.cast(Cast::ZeroExtend, permute(builder.cast(Cast::Truncate, half, Type::I32)), Type::I64)
        });
        builder.binary(Binary::Or, halves[0], builder.binary_constant(Binary::Shl, halves[1], 32))
    } else {
        builder.cast(Cast::Truncate, permute(builder.cast(Cast::ZeroExtend, bits, Type::I32)), builder.ty(bits))
    };
    builder.cast(Cast::Reinterpret, shuffled, ty)
}
