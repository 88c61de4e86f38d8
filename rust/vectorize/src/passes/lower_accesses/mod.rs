//! Replaces each load and store, which is in bounds by now, with the instructions of its strategy.

mod gather_scatter;
mod interleaved;
mod permuted;
mod strided;
mod transposed;

pub use gather_scatter::has_gather_or_scatter;

use crate::Context;
use crate::builder::{AccessBuilder, rewrite_accesses};
use clove_ir::{AccessStrategy, Function, InBounds, Opcode, Unary, Value, Values};

pub fn lower_accesses(function: &mut Function, context: &mut Context) -> bool {
    rewrite_accesses(function, context, |access| access.as_memory_access().map(|_| lower_access(access)))
}

fn lower_access(access: &AccessBuilder) -> Values {
    let builder = access.builder;
    if access.at.volatile {
        builder.execute(Opcode::CompilerFence, &[], None);
    }
    let is_span_in_bounds = access.at.vector.in_bounds == InBounds::Span;
    let can_mask = builder.context.target.has_masked_access(access.ty.bytes());
    if let Some(span) = access.get_span().filter(|span| is_span_in_bounds || span.interleaving.is_some() && can_mask) {
        let lowest = access.build_lowest_address(span);
        return match span.interleaving {
            Some(interleaving) if access.is_write => interleaved::lower_store(access, interleaving, lowest),
            Some(interleaving) => interleaved::lower_load(access, interleaving, lowest),
            None if span.stride == 0 => lower_uniform(access, lowest),
            None if access.at.vector.strategy == AccessStrategy::Strided => {
                strided::lower_each_lane(access, span, lowest, strided::transfer_words)
            }
            None => strided::lower_each_lane(access, span, lowest, transposed::transfer),
        };
    }
    let offsets = access.build_lane_offsets();
    match access.at.vector.strategy {
        AccessStrategy::Select => permuted::lower_select(access),
        AccessStrategy::Table => permuted::lower_table(access, offsets),
        AccessStrategy::Window => permuted::lower_window(access, offsets),
        AccessStrategy::Transposed => transposed::lower_irregular(access, offsets),
        _ => gather_scatter::lower(access, offsets),
    }
}

fn lower_uniform(access: &AccessBuilder, address: Value) -> Values {
    let (builder, length) = (access.builder, access.get_copy_count());
    let step = access.element_size() * i64::from(length);
    let addresses = (0..access.count.into()).map(|index: i64| builder.displace_constant(address, index * step));
    if !access.is_write {
        return addresses.map(|address| builder.read(access.ty, length, address)).collect();
    }
    for (address, &value) in addresses.zip(access.values()) {
        let value = match access.mask() {
            mask if length == 1 => {
                builder.extract(value, builder.unary(Unary::TrailingZeros, builder.get_mask_bits(mask)))
            }
            Some(mask) => builder.select(mask, value, builder.read(access.ty, length, address)),
            None => builder.broadcast(value),
        };
        builder.write(address, value);
    }
    Values::new()
}
