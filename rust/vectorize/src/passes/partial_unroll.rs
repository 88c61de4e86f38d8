//! Unrolls the loops in which each work-item traverses a row of its own, so that `group-accesses` can merge the
//! accesses of several iterations. The original loop follows, for the remaining iterations.

use crate::Context;
use crate::analysis::{RowTraversal, Strides};
use clove_ir::{Binary, Block, Compare, Function, Label, Stmt, Type, Value, Values};
use clove_opt::analysis::{Guard, Induction, Uniformity, ValueRanges};
use clove_opt::rewrite::{FoldingBuilder, Rewriter, Transform, rewrite_function};
use rustc_hash::FxHashMap;

/// A 32-bit counter up to this cannot wrap within the unrolled body.
const MAX_COUNTER: u64 = (1 << 31) - (1 << 20);

pub fn unroll_loops_partially(function: &mut Function, context: &mut Context) -> bool {
    if !context.is_optimized_tier() {
        return false;
    }
    let objects = &context.objects;
    let ranges = ValueRanges::compute(function, objects.specialization);
    let uniformity = Uniformity::compute(function, objects, &ranges, context.factor.across());
    let strides = &Strides::compute(function, |value| uniformity.get_stride(value));
    let mut plans = FxHashMap::default();
    function.body.walk(&mut |stmt| {
        let Stmt::Loop { head, body, .. } = stmt else { return };
        let induction = &Induction::compute(function, *head, body);
        let factor = RowTraversal { function, objects, strides, induction }.get_unroll_factor(*head, body);
        if let Some((factor, guard)) = factor.zip(induction.guard()) {
            let params = function.labels[*head].iter().enumerate();
            let counters = params.filter_map(|(index, &param)| Some((index, induction.get_step(param)?))).collect();
            plans.insert(*head, Plan { factor, guard, counters });
        }
    });
    if !plans.is_empty() {
        rewrite_function(function, objects, Unroller(&plans));
    }
    !plans.is_empty()
}

struct Plan {
    factor: usize,
    guard: Guard,
    /// The index and the step of each parameter that is a counter.
    counters: Vec<(usize, i64)>,
}

/// The plans by loop head.
struct Unroller<'a>(&'a FxHashMap<Label, Plan>);

impl Transform for Unroller<'_> {
    fn rewrite_statement(rewriter: &mut Rewriter<Self>, builder: &mut FoldingBuilder, stmt: &Stmt) -> Option<Values> {
        let Stmt::Loop { head, args, body, .. } = stmt else { return None };
        let plan = rewriter.transform.0.get(head)?;
        let args = rewriter.map_values(builder, args);
        let remainder_args = build_unrolled_loop(rewriter, builder, *head, body, &args, plan);
        Some(if builder.is_reachable() { rewriter.copy_loop(builder, stmt, &remainder_args) } else { Values::new() })
    }
}

/// Returns the arguments for the remainder loop.
fn build_unrolled_loop(
    rewriter: &mut Rewriter<Unroller>,
    builder: &mut FoldingBuilder,
    source_head: Label,
    body: &Block,
    args: &[Value],
    &Plan { factor, guard, ref counters }: &Plan,
) -> Values {
    let (head, exit) = builder.begin_loop(args, &builder.function().types(args));
    let (params, source_params) = (builder.function().labels[head].clone(), &rewriter.source.labels[source_head]);
    let (before, after) = (&body.stmts[..guard.index], &body.stmts[guard.index + 1..]);
    let advance_counters = |builder: &mut FoldingBuilder, mut state: Values, iteration_count: usize| {
        for &(index, step) in counters {
            let distance = step.wrapping_mul(iteration_count as i64) as u64;
            state[index] = builder.binary_with_constant(Binary::Add, params[index], distance);
        }
        state
    };
    let (mut state, mut exits) = (params.clone(), builder.constant(Type::Bool, 0));
    for iteration in 0..factor {
        rewriter.define(source_params, &advance_counters(builder, params.clone(), iteration));
        rewriter.copy_statements(builder, before);
        let condition = rewriter.map_value(builder, guard.condition);
        exits = builder.binary(Binary::Or, exits, condition);
    }
    // The minimum changes nothing, but shows the range analysis that the indices cannot wrap.
    for &(index, step) in counters {
        let starts_non_negative = builder.function().signed_constant(args[index]) >= Some(0);
        if builder.ty(args[index]) == Type::I32 && starts_non_negative && (1..=64).contains(&step) {
            let limit = builder.constant(Type::I32, MAX_COUNTER);
            let exceeds_limit = builder.compare(Compare::ULt, limit, params[index]);
            exits = builder.binary(Binary::Or, exits, exceeds_limit);
            state[index] = builder.binary(Binary::UMin, params[index], limit);
        }
    }
    builder.build_if(exits, |builder| builder.jump(exit, &params));
    let back_edge = body.end.as_ref().expect("the body ends with a jump to its head");
    for _ in 0..factor {
        rewriter.define(source_params, &state);
        rewriter.copy_statements(builder, before);
        rewriter.copy_statements(builder, after);
        state = rewriter.map_values(builder, &back_edge.args);
    }
    let next = advance_counters(builder, state, factor);
    builder.jump(head, &next);
    builder.end()
}
