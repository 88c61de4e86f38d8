//! Replaces each atomic operation, which is in bounds and aligned by now, with scalar updates. Memory that only one
//! thread accesses needs no atomic instruction.

use crate::analysis::{Arrangement, get_combining_operation};
use crate::builder::{AccessBuilder, rewrite_accesses};
use crate::{Context, Remark};
use clove_ir::{AtomicOp, Binary, Compare, Function, Opcode, Stmt, Value, Values};
use clove_opt::analysis::count_uses;

pub fn lower_atomics(function: &mut Function, context: &mut Context) -> bool {
    if !function.body.any(&|stmt| matches!(stmt, Stmt::Atomic { .. })) {
        return false;
    }
    let use_counts = count_uses(function);
    rewrite_accesses(function, context, |access| {
        let (builder, &Stmt::Atomic { result, op, .. }) = (access.builder, access.stmt) else { return None };
        let (base, offsets) = (access.build_base(), access.build_lane_offsets());
        let has_one_address = builder.length(offsets) == 1 && access.arrangement == Arrangement::Shared;
        if let Some(binary) =
            op.binary().filter(|_| has_one_address && builder.width() > 1 && !context.zeroes_out_of_bounds())
        {
            return Some(Values::from([update_once(access, op, binary, builder.displace(base, offsets))]));
        }
        context.add_remark(access.at.location, Remark::Atomic);
        let (inputs, outputs) =
            ([&[base, offsets], access.values()].concat(), &[access.ty][..usize::from(use_counts[result] > 0)]);
        let update_lane =
            |inputs: &[Value]| Values::from([update(access, op, builder.displace(inputs[0], inputs[1]), &inputs[2..])]);
        Some(if is_thread_private(access) && context.is_optimized_tier() {
            builder.map_lanes_unrolled(access.mask(), &inputs, outputs, update_lane)
        } else {
            builder.map_lanes(access.mask(), &inputs, outputs, update_lane)
        })
    })
}

fn is_thread_private(access: &AccessBuilder) -> bool {
    access.is_in_scratch() || access.at.vector.is_privatized
}

/// Performs one update for the whole vector. A prefix scan gives each lane the value that it would have seen.
fn update_once(access: &AccessBuilder, op: AtomicOp, binary: Binary, address: Value) -> Value {
    let (builder, combine, width) = (access.builder, get_combining_operation(binary), access.builder.width());
    let identity = builder.constant(access.ty, combine.get_identity(access.ty) as i64);
    let prefix =
        builder.scan(combine, builder.select(builder.get_active_lanes(access.mask()), access.values()[0], identity));
    let old = update(access, op, address, &[builder.extract_constant(prefix, width - 1)]);
    builder.binary(binary, old, builder.shift_lanes(combine, prefix, 1))
}

/// Returns the old value.
fn update(access: &AccessBuilder, op: AtomicOp, address: Value, operands: &[Value]) -> Value {
    let builder = access.builder;
    if !is_thread_private(access) {
        return builder.evaluate(Opcode::AtomicUpdate(op), &[&[address], operands].concat(), None, access.ty, 1);
    }
    let old = builder.read(access.ty, 1, address);
    let new = match (op.binary(), operands) {
        (Some(binary), _) => builder.binary(binary, old, operands[0]),
        (None, &[expected, new]) => builder.select(builder.compare(Compare::Eq, old, expected), new, old),
        (None, _) => operands[0],
    };
    builder.write(address, new);
    old
}
