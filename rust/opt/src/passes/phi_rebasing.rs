//! Replaces label parameters by their distance from a base value.
//!
//! A pointer that is carried as an offset keeps its object known. A counter that is carried as the distance from its
//! start is uniform even if the start is not.

use super::Context;
use crate::analysis::{
    Across, Induction, Interval, Uniformity, ValueRanges, find_sources, solve_dataflow, split_constant,
};
use crate::rewrite::{FoldingBuilder, Rewriter, Transform, rewrite_function};
use clove_ir::{Binary, Compare, Function, Op, Stmt, Value, Values};
use rustc_hash::FxHashMap;

#[derive(Default)]
struct Rebaser {
    /// By parameter: the operation that applies the distance, and the base.
    bases: FxHashMap<Value, (Binary, Value)>,
    /// By the condition that ends a loop.
    exit_tests: FxHashMap<Value, ExitTest>,
}

/// The same condition on the counter's distance, for a loop such as one from `x - 2` to `x + 2`.
#[derive(Clone, Copy)]
struct ExitTest {
    compare: Compare,
    length: i64,
    counter: Value,
    base: Value,
}

/// The object that a value points into.
#[derive(Clone, Copy, PartialEq)]
enum Root {
    Unvisited,
    Known(Value),
    Unknown,
}

impl Root {
    fn merge(self, other: Root) -> Root {
        match (self, other) {
            (Root::Unvisited, root) | (root, Root::Unvisited) => root,
            _ if self == other => self,
            _ => Root::Unknown,
        }
    }
}

pub fn rebase_pointers(function: &mut Function, context: &mut Context) -> bool {
    let roots = solve_dataflow(function, Root::Unvisited, |value, sources, roots| match function.op(value) {
        _ if context.objects.find_object(function, value).is_some() => Root::Known(value),
        Op::Binary(Binary::Offset, pointer, _) => roots[pointer],
        Op::Select(_, a, b) => roots[a].merge(roots[b]),
        _ => sources.iter().map(|&source| roots[source]).reduce(Root::merge).unwrap_or(Root::Unknown),
    });
    let mut rebaser = Rebaser::default();
    for &param in function.labels.iter().filter(|(label, _)| *label != function.exit).flat_map(|(_, params)| params) {
        if let Root::Known(root) = roots[param] {
            rebaser.bases.insert(param, (Binary::Offset, root));
        }
    }
    rebaser.apply(function, context)
}

pub fn rebase_counters(function: &mut Function, context: &mut Context) -> bool {
    if !function.body.any(&|stmt| stmt.head().is_some()) {
        return false;
    }
    let ranges = ValueRanges::compute(function, context.objects.specialization);
    let uniformity = Uniformity::compute(function, &context.objects, &ranges, Across::WorkGroup);
    let sources = find_sources(function);
    let has_uniform_step = |param, mut next| loop {
        match function.op(next) {
            _ if next == param => return true,
            Op::Binary(Binary::Add | Binary::Sub, rest, step) | Op::Binary(Binary::Add, step, rest)
                if uniformity.is_uniform(step) =>
            {
                next = rest;
            }
            _ => return false,
        }
    };
    let mut rebaser = Rebaser::default();
    function.body.walk(&mut |stmt| {
        let Stmt::Loop { head, args, body, .. } = stmt else { return };
        for (&param, &start) in function.labels[*head].iter().zip(args) {
            let updates = &sources[param][1..];
            let is_counter =
                updates.iter().any(|&next| next != param) && updates.iter().all(|&next| has_uniform_step(param, next));
            if is_counter && !uniformity.is_uniform(start) && !uniformity.is_divergent(*head) {
                let induction = Induction::compute(function, *head, body);
                rebaser.bases.insert(param, (Binary::Add, start));
                rebaser.exit_tests.extend(rebase_exit_test(function, &ranges, &induction, param, start));
            }
        }
    });
    rebaser.apply(function, context)
}

/// Returns the loop's exit condition and its replacement, if the loop ends a constant distance from where the counter
/// starts and nothing wraps on the way.
fn rebase_exit_test(
    function: &Function,
    ranges: &ValueRanges,
    induction: &Induction,
    counter: Value,
    base: Value,
) -> Option<(Value, ExitTest)> {
    let condition = induction.guard()?.condition;
    let Op::Compare(compare, bound, tested) = function.op(condition) else { return None };
    let split = |value| split_constant(function, value, Binary::Add).unwrap_or((value, 0));
    let ((root, first), (bound_root, last)) = (split(base), split(bound));
    let step = induction.get_step(counter).filter(|&step| step > 0 && tested == counter && root == bound_root)?;
    let full_range = Interval::signed(function.ty(counter));
    let (compare, valid_range) = match compare {
        Compare::SLe | Compare::SLt => (compare, full_range),
        Compare::ULe => (Compare::SLe, Interval::new(0, full_range.high)),
        Compare::ULt => (Compare::SLt, Interval::new(0, full_range.high)),
        _ => return None,
    };
    let length = last.checked_sub(first).filter(|&length| length >= 0)?;
    let end = last.checked_add(step)?;
    let reached = ranges[root].apply_monotonic(Interval::new(first, end), i64::checked_add)?;
    (reached.is_within(valid_range) && end.checked_sub(first)? <= full_range.high)
        .then_some((condition, ExitTest { compare, length, counter, base }))
}

impl Rebaser {
    fn apply(self, function: &mut Function, context: &Context) -> bool {
        let has_bases = !self.bases.is_empty();
        if has_bases {
            rewrite_function(function, &context.objects, self);
        }
        has_bases
    }
}

impl Transform for Rebaser {
    fn rewrite_statement(rewriter: &mut Rewriter<Self>, builder: &mut FoldingBuilder, stmt: &Stmt) -> Option<Values> {
        let Stmt::Let(condition) = stmt else { return None };
        let test = *rewriter.transform.exit_tests.get(condition)?;
        let [counter, base] = [test.counter, test.base].map(|value| rewriter.map_value(builder, value));
        let length = builder.constant(builder.ty(counter), test.length as u64);
        let distance = build_distance(builder, counter, base);
        Some([builder.compare(test.compare, length, distance)].into())
    }

    fn encode_argument(rewriter: &Rewriter<Self>, builder: &mut FoldingBuilder, param: Value, arg: Value) -> Value {
        let Some(&(_, base)) = rewriter.transform.bases.get(&param) else { return arg };
        let base = rewriter.map_value(builder, base);
        build_distance(builder, arg, base)
    }

    fn decode_argument(rewriter: &Rewriter<Self>, builder: &mut FoldingBuilder, param: Value, arg: Value) -> Value {
        let Some(&(op, base)) = rewriter.transform.bases.get(&param) else { return arg };
        let base = rewriter.map_value(builder, base);
        builder.binary(op, base, arg)
    }
}

/// Returns `value - base`, with `base` canceled out of a sum that contains it.
fn build_distance(builder: &mut FoldingBuilder, value: Value, base: Value) -> Value {
    const MAX_TERMS: usize = 64;
    let mut terms = Vec::new();
    let mut worklist = vec![(value, Binary::Add), (base, Binary::Sub)];
    let negate = |sign| if sign == Binary::Add { Binary::Sub } else { Binary::Add };
    let mut split_count = 0;
    while let Some((term, sign)) = worklist.pop() {
        match builder.function().op(term) {
            Op::Binary(op @ (Binary::Add | Binary::Sub), a, b) if split_count < MAX_TERMS => {
                split_count += 1;
                worklist.extend([(a, sign), (b, if op == Binary::Add { sign } else { negate(sign) })]);
            }
            _ => match terms.iter().position(|&other| other == (term, negate(sign))) {
                Some(index) => _ = terms.remove(index),
                None => terms.push((term, sign)),
            },
        }
    }
    let zero = builder.constant(builder.ty(value), 0);
    terms.into_iter().rev().fold(zero, |sum, (term, sign)| builder.binary(sign, sum, term))
}
