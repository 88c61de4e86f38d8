//! Accesses several bytes or shorts of each lane as one wider integer.

use crate::Context;
use crate::analysis::{AccessPattern, Strides};
use crate::builder::rewrite_accesses;
use clove_ir::{Function, Shape, Stmt, Values};
use clove_opt::analysis::ValueRanges;

pub fn pack_accesses(function: &mut Function, context: &mut Context) -> bool {
    let (strides, ranges) =
        (Strides::from_shapes(function), ValueRanges::compute(function, context.objects.specialization));
    rewrite_accesses(function, context, |access| {
        let (builder, at) = (access.builder, access.at);
        let packed = AccessPattern::new(builder.source, context, &strides, &ranges, &access.as_memory_access()?).pack();
        if packed.ty == access.ty {
            return None;
        } else if access.is_write {
            builder.push(Stmt::Store { at, values: builder.pack(access.values(), packed.ty) });
            return Some(Values::new());
        }
        let words: Values =
            (0..packed.count).map(|_| builder.declare(packed.ty, Shape::Vector(builder.width()))).collect();
        builder.push(Stmt::Load { results: words.clone(), at });
        Some((0..access.count).map(|index| builder.unpack(&words, index * access.ty.bytes(), access.ty)).collect())
    })
}
