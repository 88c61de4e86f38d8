//! Proves accesses in bounds where value ranges allow it, and checks the others at run time.

use crate::abi::SCRATCH_MARGIN;
use crate::analysis::is_innermost_loop;
use crate::builder::{AccessBuilder, Span, rewrite_accesses, update_accesses};
use crate::{Context, Remark};
use clove_ir::{AccessStrategy, Binary, Block, Compare, Function, InBounds, Stmt, Type, Value, Values};
use clove_opt::analysis::{Interval, ValueRanges};

pub fn eliminate_bounds_checks(function: &mut Function, context: &mut Context) -> bool {
    let [ranges, lane_ranges] = [ValueRanges::compute, ValueRanges::compute_for_all_lanes]
        .map(|compute| compute(function, context.objects.specialization));
    update_accesses(function, context, |access| {
        let bias = i64::from(access.at.vector.bias);
        let allowed = Interval::new(-bias, access.get_static_size()? - access.size() - bias);
        let covers = |span: Span| {
            is_exact(access, span)
                || span.is_dense() && !context.has_partial_vectors() && lane_ranges[access.at.offset].is_within(allowed)
        };
        let in_bounds = if access.get_span().is_some_and(covers) { InBounds::Span } else { InBounds::ActiveLanes };
        ranges[access.at.offset].is_within(allowed).then(|| access.with_in_bounds(in_bounds).at)
    })
}

pub fn insert_bounds_checks(function: &mut Function, context: &mut Context) -> bool {
    add_remarks(function, &function.body, false, context);
    rewrite_accesses(function, context, |access| match (access.at.vector.in_bounds, access.get_span()) {
        _ if matches!(access.stmt, Stmt::Atomic { .. }) => Some(check_atomic(access).emit()),
        (InBounds::Span, _) | (InBounds::ActiveLanes, None) => None,
        (InBounds::ActiveLanes, Some(span)) if fits_margin(access, span) => {
            Some(access.with_in_bounds(InBounds::Span).emit())
        }
        (_, Some(span)) => Some(check_span(access, span)),
        (InBounds::Unknown, None) => Some(check_lanes(access).emit()),
    })
}

/// Records the checks that the usual path through an innermost loop makes.
fn add_remarks(function: &Function, block: &Block, is_in_inner_loop: bool, context: &Context) {
    for stmt in &block.stmts {
        if let Some(at) = stmt.access().filter(|at| is_in_inner_loop && at.vector.in_bounds == InBounds::Unknown) {
            let object = context.objects.find_object(function, at.pointer);
            context
                .get_parts(at, 0)
                .iter()
                .for_each(|part| context.add_remark(part.location, Remark::BoundsCheck(object)));
        }
        let is_likely = matches!(stmt, Stmt::If { condition, .. } if function.is_likely(*condition));
        for inner in stmt.blocks().into_iter().take(if is_likely { 1 } else { 2 }) {
            add_remarks(function, inner, is_in_inner_loop || is_innermost_loop(stmt), context);
        }
    }
}

/// Returns whether the span is out of bounds only if an active lane is.
fn is_exact(access: &AccessBuilder, span: Span) -> bool {
    span.stride == 0 || access.mask().is_none() && span.is_dense()
}

/// Returns whether the span is in the thread's own memory if any lane is in bounds. Its inactive lanes then need no
/// mask, which would stall a load that follows a store.
fn fits_margin(access: &AccessBuilder, span: Span) -> bool {
    access.is_in_scratch() && span.size <= SCRATCH_MARGIN as i64 && !access.builder.context.zeroes_out_of_bounds()
}

/// Tests the whole span at once. If that is too strict, the lanes are checked when it fails.
fn check_span(access: &AccessBuilder, span: Span) -> Values {
    let (builder, is_in_bounds) = (access.builder, access.test_span_bounds(span));
    let emit_unchecked = || access.with_in_bounds(InBounds::Span).emit();
    if is_exact(access, span) && !builder.context.zeroes_out_of_bounds() {
        access.check(is_in_bounds, span.stride);
        return emit_unchecked();
    }
    builder.if_else(builder.likely(is_in_bounds), emit_unchecked, || match span.interleaving {
        _ if fits_margin(access, span) => check_lanes(access).with_in_bounds(InBounds::Span).emit(),
        Some(_) => check_lanes(access).emit(),
        None if span.stride != 0 => check_lanes(&access.with_strategy(AccessStrategy::GatherScatter)).emit(),
        None => builder.source.results(access.stmt).iter().map(|_| builder.constant(access.ty, 0)).collect(),
    })
}

/// Checks each lane by itself, and returns the access that may follow.
pub fn check_lanes<'a>(access: &AccessBuilder<'a>) -> AccessBuilder<'a> {
    if access.at.vector.in_bounds == InBounds::Unknown { enforce(access, access.test_lane_bounds()) } else { *access }
}

fn check_atomic<'a>(access: &AccessBuilder<'a>) -> AccessBuilder<'a> {
    let builder = access.builder;
    let mut address = builder.narrow(access.build_lane_offsets());
    if !access.is_in_scratch() && !access.at.vector.is_privatized {
        let base = builder.cast(clove_ir::Cast::Reinterpret, access.build_base(), Type::I64);
        address = builder.add(address, builder.narrow(base));
    }
    let is_aligned =
        builder.compare_constant(Compare::Eq, builder.binary_constant(Binary::And, address, access.size() - 1), 0);
    let is_in_bounds = (access.at.vector.in_bounds == InBounds::Unknown).then(|| access.test_lane_bounds());
    enforce(access, builder.and_mask(is_in_bounds, is_aligned))
}

/// Faults unless every active lane is allowed or, if faults are off, masks off the lanes that are not.
fn enforce<'a>(access: &AccessBuilder<'a>, is_allowed: Value) -> AccessBuilder<'a> {
    let (builder, checked) = (access.builder, access.with_in_bounds(InBounds::ActiveLanes));
    if !builder.context.zeroes_out_of_bounds() {
        access.check(is_allowed, 0);
        return checked;
    }
    let masked = checked.with_mask(Some(builder.and_mask(access.mask(), builder.broadcast(is_allowed))));
    // The other strategies need an active lane, or do not zero the inactive ones.
    match access.at.vector.strategy {
        AccessStrategy::Interleaved | AccessStrategy::Select => masked,
        _ => masked.with_strategy(AccessStrategy::GatherScatter),
    }
}
