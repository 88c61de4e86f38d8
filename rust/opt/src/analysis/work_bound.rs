//! Bounds the work of one work-item, so that a launch that is certain to be short can run on the caller.

use super::{Induction, Interval, ValueRanges, get_operation_cost};
use crate::Specialization;
use clove_ir::{Block, Compare, Function, Label, Op, Stmt, Value};

/// Returns the most simple operations that one work-item performs, or `None` if it calls, prints or may loop forever.
pub fn get_work_bound(function: &Function, specialization: &Specialization) -> Option<u64> {
    get_block_bound(function, &ValueRanges::compute(function, specialization), &function.body)
}

fn get_block_bound(function: &Function, ranges: &ValueRanges, block: &Block) -> Option<u64> {
    block.stmts.iter().try_fold(1u64, |total, stmt| {
        let work = match stmt {
            Stmt::Call { .. } | Stmt::HostCall { .. } => return None,
            Stmt::Let(value) => get_operation_cost(function, *value).into(),
            Stmt::Loop { head, args, body, .. } => {
                let iteration = get_block_bound(function, ranges, body)?;
                iteration.checked_mul(get_max_trip_count(function, ranges, *head, args, body)?)?
            }
            _ => stmt
                .blocks()
                .into_iter()
                .try_fold(4u64, |sum, it| sum.checked_add(get_block_bound(function, ranges, it)?))?,
        };
        total.checked_add(work)
    })
}

/// Bounds a loop whose guard ends it once a counter has risen to an invariant. The last iteration only runs the guard.
fn get_max_trip_count(
    function: &Function,
    ranges: &ValueRanges,
    head: Label,
    args: &[Value],
    body: &Block,
) -> Option<u64> {
    let induction = Induction::compute(function, head, body);
    let Op::Compare(op @ (Compare::SLe | Compare::SLt | Compare::ULe | Compare::ULt), bound, counter) =
        function.op(induction.guard()?.condition)
    else {
        return None;
    };
    let start = ranges[args[function.labels[head].iter().position(|&param| param == counter)?]];
    let step = induction.get_exact_step(counter).filter(|&step| step > 0 && induction.is_invariant(bound))?;
    let mut valid = Interval::signed(function.ty(counter));
    if matches!(op, Compare::ULe | Compare::ULt) {
        valid.low = 0;
    }
    let values = Interval::new(start.low.min(ranges[bound].low), ranges[bound].high.checked_add(step)?);
    values.is_within(valid).then(|| (values.high.abs_diff(start.low) / step as u64).saturating_add(1))
}
