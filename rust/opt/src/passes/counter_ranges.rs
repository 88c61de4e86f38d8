//! Gives the counters of a counted loop their ranges, for the statements after the loop's guard.

use super::Context;
use crate::analysis::{Induction, Interval};
use crate::rewrite::{FoldingBuilder, Rewriter, Transform, rewrite_function};
use clove_ir::{Binary, Block, Compare, Function, Label, Op, Stmt, Value, Values};
use rustc_hash::FxHashMap;

pub fn bound_counters(function: &mut Function, context: &mut Context) -> bool {
    let has_loops = function.body.any(&|stmt| stmt.head().is_some());
    if has_loops {
        rewrite_function(function, &context.objects, Bounder::default());
    }
    has_loops
}

#[derive(Default)]
struct Bounder {
    /// By the exit of a loop's guard.
    plans: FxHashMap<Label, Plan>,
    /// By source counter: its new parameter and its step. Back edges pass their sum, which keeps the step visible.
    increments: FxHashMap<Value, (Value, i64)>,
}

struct Plan {
    /// The operations before the guard.
    header: Vec<Stmt>,
    /// Each with its step and its range.
    counters: Vec<(Value, i64, Interval)>,
}

impl Transform for Bounder {
    fn rewrite_statement(rewriter: &mut Rewriter<Self>, builder: &mut FoldingBuilder, stmt: &Stmt) -> Option<Values> {
        if let Stmt::Loop { head, args, body, .. } = stmt {
            let (guard_exit, plan) = plan_loop(rewriter, builder, *head, args, body)?;
            rewriter.transform.plans.insert(guard_exit, plan);
            return None;
        }
        let plan = rewriter.transform.plans.remove(&stmt.exit()?)?;
        rewriter.copy_statements(builder, std::slice::from_ref(stmt));
        for &(counter, step, range) in &plan.counters {
            if builder.is_reachable() {
                let param = rewriter.map_value(builder, counter);
                rewriter.transform.increments.insert(counter, (param, step));
                rewriter.define(&[counter], &[builder.assume(param, range)]);
            }
        }
        rewriter.copy_statements(builder, &plan.header);
        Some(Values::new())
    }

    fn encode_argument(rewriter: &Rewriter<Self>, builder: &mut FoldingBuilder, param: Value, arg: Value) -> Value {
        let increment = rewriter.transform.increments.get(&param);
        increment.map_or(arg, |&(counter, step)| builder.binary_with_constant(Binary::Add, counter, step as u64))
    }
}

/// Returns the exit of the loop's guard, and the plan for it.
fn plan_loop(
    rewriter: &mut Rewriter<Bounder>,
    builder: &mut FoldingBuilder,
    head: Label,
    args: &[Value],
    body: &Block,
) -> Option<(Label, Plan)> {
    let (source, induction) = (rewriter.source, Induction::compute(rewriter.source, head, body));
    let guard = induction.guard()?;
    let header = &body.stmts[..guard.index];
    let Op::Compare(op, upper, lower) = source.op(guard.condition) else { return None };
    let steps = (induction.get_exact_step(upper)?, induction.get_exact_step(lower)?);
    if !header.iter().all(|stmt| matches!(stmt, Stmt::Let(_))) {
        return None;
    }
    let (params, starts) = (&source.labels[head], rewriter.map_values(builder, args));
    rewriter.define(params, &starts);
    rewriter.copy_statements(builder, header);
    let [upper_range, lower_range] = [upper, lower].map(|side| {
        let first = rewriter.map_value(builder, side);
        builder.compute_range(first)
    });
    let mut valid = Interval::signed(source.ty(upper));
    if matches!(op, Compare::ULt | Compare::ULe) {
        valid.low = 0;
    }
    // The loop continues while `upper - lower` is at least this.
    let min_gap = match op {
        Compare::SLe | Compare::ULe => 1,
        Compare::SLt | Compare::ULt => 0,
        _ => return None,
    };
    let tested = Interval::new(lower_range.low, upper_range.high);
    let (moving, tested, step) = match steps {
        (0, step @ 1..) => (lower, Interval::new(tested.low, tested.high.checked_sub(min_gap)?), step),
        (step @ ..0, 0) => (upper, Interval::new(tested.low.checked_add(min_gap)?, tested.high), step),
        _ => return None,
    };
    let next = tested.apply_monotonic(Interval::exact(step), i64::checked_add)?;
    if ![upper_range, lower_range, next].iter().all(|range| range.is_within(valid)) || tested.low > tested.high {
        return None;
    }
    let iterations = Interval::new(0, tested.high.checked_sub(tested.low)? / step.checked_abs()?);
    let get_counter = |(&param, &start): (&Value, &Value)| {
        let step = induction.get_exact_step(param)?;
        let distance = iterations.apply_monotonic(Interval::exact(step), i64::checked_mul)?;
        let mut range = builder.compute_range(start).apply_monotonic(distance, i64::checked_add)?;
        if param == moving {
            range = range.intersect(tested);
        }
        range.is_within(Interval::signed(source.ty(param))).then_some((param, step, range))
    };
    let counters = params.iter().zip(&starts).filter_map(get_counter).collect();
    Some((body.stmts[guard.index].exit()?, Plan { header: header.to_vec(), counters }))
}
