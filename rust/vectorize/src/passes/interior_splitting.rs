//! Gives a region a second version for the vectors in its [interior](find_interior), where tests for borders are folded
//! away. There the lanes have no masks and exact strides.

use crate::Context;
use clove_ir::{Binary, Block, Compare, CrossLane, Function, Label, Op, Query, Stmt, Type, Value, Values};
use clove_opt::analysis::{Axis, Interval, Uniformity, ValueRanges, find_interior};
use clove_opt::rewrite::{FoldingBuilder, Rewriter, Transform, rewrite_function};
use clove_opt::{COMPACT_LIMIT, LaunchParameter};
use rustc_hash::FxHashMap;

/// Two versions of a larger function take too long to compile.
const MAX_FUNCTION_SIZE: usize = 5000;

pub fn split_interiors(function: &mut Function, context: &mut Context) -> bool {
    let objects = &context.objects;
    if !context.is_optimized_tier() || context.factor.width == 1 || function.body.size() > MAX_FUNCTION_SIZE {
        return false;
    }
    let mut ranges = ValueRanges::compute(function, objects.specialization);
    let uniformity = Uniformity::compute(function, objects, &ranges, context.factor.across());
    let axes: Vec<_> = function.values.keys().filter_map(|id| create_axis(function, context, &ranges, id)).collect();
    let mut interiors = FxHashMap::default();
    function.body.walk(&mut |stmt| {
        if let Stmt::WorkItems { body, exit, .. } = stmt
            && let Some(interior) = find_interior(function, objects, &mut ranges, body, &axes)
            && interior.decided.iter().any(|&value| uniformity.get_stride(value).is_none())
        {
            interiors.insert(*exit, interior.ids);
        }
    });
    if !interiors.is_empty() {
        rewrite_function(function, objects, Splitter(&interiors));
    }
    !interiors.is_empty()
}

/// Returns the axis of `value`, if it is an id whose range is the launch's. A step covers a whole vector.
fn create_axis(function: &Function, context: &Context, ranges: &ValueRanges, value: Value) -> Option<Axis> {
    let Op::Query(query @ (Query::GlobalId | Query::LocalId | Query::GroupId), dimension) = function.op(value) else {
        return None;
    };
    let (dimension, Interval { low, high }) = (usize::from(dimension), ranges[value]);
    let is_linear = query != Query::GroupId && dimension == context.factor.dimension;
    let step_size = if is_linear { context.factor.width.into() } else { 1 };
    let has_size = context.objects.specialization.get_constant(LaunchParameter::GlobalSize(dimension)).is_some();
    ((has_size || query == Query::LocalId) && low >= 0 && high < COMPACT_LIMIT as i64)
        .then(|| Axis { step_count: (high - low) / step_size + 1, ids: vec![(value, step_size)] })
}

/// Has the ranges of the ids in each region's interior, by the region's exit.
struct Splitter<'a>(&'a FxHashMap<Label, Vec<(Value, Interval)>>);

impl Transform for Splitter<'_> {
    fn rewrite_statement(rewriter: &mut Rewriter<Self>, builder: &mut FoldingBuilder, stmt: &Stmt) -> Option<Values> {
        let Stmt::WorkItems { ends, body, exit } = stmt else { return None };
        let (ids, ends) = (rewriter.transform.0.get(exit)?, ends.map(|end| rewriter.map_value(builder, end)));
        rewriter.map_label(*exit, builder.begin_work_items(ends));
        build_versions(rewriter, builder, body, ids);
        builder.end_work_items();
        Some(Values::new())
    }
}

fn build_versions(
    rewriter: &mut Rewriter<Splitter>,
    builder: &mut FoldingBuilder,
    body: &Block,
    ranges: &[(Value, Interval)],
) {
    let source_ids: Values = ranges.iter().map(|range| range.0).collect();
    let (ids, mut is_outside) = (rewriter.map_values(builder, &source_ids), builder.constant(Type::Bool, 0));
    for (&id, (_, range)) in ids.iter().zip(ranges) {
        let [start, end] = [range.low, range.high + 1].map(|bound| builder.constant(Type::I64, bound as u64));
        for test in [builder.compare(Compare::SLt, id, start), builder.compare(Compare::SLe, end, id)] {
            is_outside = builder.binary(Binary::Or, is_outside, test);
        }
    }
    let is_any_outside = builder.op(Type::Bool, Op::CrossLane(CrossLane::Any, is_outside));
    let is_inside = builder.not(is_any_outside);
    builder.build_if(is_inside, |builder| {
        let assumed: Values = ids.iter().zip(ranges).map(|(&id, &(_, range))| builder.assume(id, range)).collect();
        rewriter.define(&source_ids, &assumed);
        rewriter.copy_block(builder, body);
    });
    rewriter.define(&source_ids, &ids);
    rewriter.copy_block(builder, body);
}
