//! Narrows the ranges of the integers that a branch has compared, for the statements that depend on that branch.

use super::Context;
use crate::Tier;
use crate::analysis::{Interval, ValueRanges, split_constant};
use crate::rewrite::{FoldingBuilder, Rewriter, Transform, rewrite_function};
use clove_ir::{Binary, Block, Cast, Compare, Function, Label, Op, Stmt, Type, Value, Values};
use rustc_hash::FxHashMap;

/// How many operations of a condition are looked through.
const MAX_DEPTH: u32 = 8;

pub fn assume_conditions(function: &mut Function, context: &mut Context) -> bool {
    if context.objects.specialization.tier != Tier::Optimized {
        return false;
    }
    let (ranges, mut facts) = (ValueRanges::compute(function, context.objects.specialization), FxHashMap::default());
    function.body.walk(&mut |stmt| {
        let Stmt::If { condition, exit, .. } = *stmt else { return };
        let arms = [true, false].map(|outcome| {
            let mut finder = FactFinder { function, ranges: &ranges, facts: Vec::new() };
            finder.add_condition(condition, outcome, MAX_DEPTH);
            finder.facts
        });
        facts.extend(arms.iter().any(|arm| !arm.is_empty()).then_some((exit, arms)));
    });
    if !facts.is_empty() {
        rewrite_function(
            function,
            &context.objects,
            Refiner { facts: &facts, replaced: Vec::new(), block_starts: Vec::new() },
        );
    }
    !facts.is_empty()
}

type Facts = Vec<(Value, Interval)>;

struct FactFinder<'a> {
    function: &'a Function,
    ranges: &'a ValueRanges,
    facts: Facts,
}

impl FactFinder<'_> {
    fn add_condition(&mut self, condition: Value, outcome: bool, depth: u32) {
        match self.function.op(condition) {
            _ if depth == 0 => {}
            Op::Binary(op @ (Binary::And | Binary::Or), a, b) if outcome == (op == Binary::And) => {
                [a, b].into_iter().for_each(|side| self.add_condition(side, outcome, depth - 1));
            }
            Op::Binary(Binary::Xor, a, b) if self.function.constant(b) == Some(1) => {
                self.add_condition(a, !outcome, depth - 1)
            }
            Op::Compare(op @ (Compare::SLt | Compare::SLe | Compare::ULt | Compare::ULe), a, b) => {
                let (lower, upper) = if outcome { (a, b) } else { (b, a) };
                let gap = i64::from(matches!(op, Compare::SLt | Compare::ULt) == outcome);
                let (mut low, high) = (self.ranges[lower].low, self.ranges[upper].high);
                if matches!(op, Compare::ULt | Compare::ULe) {
                    if !self.ranges[upper].is_non_negative() {
                        return;
                    }
                    low = low.max(0);
                }
                self.add_fact(lower, Interval::new(low, high.saturating_sub(gap)), MAX_DEPTH);
                self.add_fact(upper, Interval::new(low.saturating_add(gap), high), MAX_DEPTH);
            }
            _ => {}
        }
    }

    /// Also narrows the values from which `value` differs by a constant or by its type, since addresses use those.
    fn add_fact(&mut self, value: Value, range: Interval, depth: u32) {
        let (function, range) = (self.function, range.intersect(self.ranges[value]));
        if range == self.ranges[value] || range.low > range.high || depth == 0 {
            return;
        }
        self.facts.push((value, range));
        let (operand, distance) = match function.op(value) {
            Op::Cast(Cast::SignExtend | Cast::ZeroExtend | Cast::Truncate, a) if function.ty(a) != Type::Bool => (a, 0),
            _ if let Some(sum) = split_constant(function, value, Binary::Add) => sum,
            _ => return,
        };
        let shift = |range: Interval, op| range.apply_monotonic(Interval::exact(distance), op);
        if shift(self.ranges[operand], i64::checked_add as fn(_, _) -> _) == Some(self.ranges[value])
            && let Some(range) = shift(range, i64::checked_sub)
        {
            self.add_fact(operand, range, depth - 1);
        }
    }
}

struct Refiner<'a> {
    /// By the exit of an `if`: what holds in each arm.
    facts: &'a FxHashMap<Label, [Facts; 2]>,
    /// The source values that have been narrowed, each with its previous mapping.
    replaced: Vec<(Value, Value)>,
    /// The length of `replaced` at the start of each open block.
    block_starts: Vec<usize>,
}

impl Transform for Refiner<'_> {
    fn enter_block(rewriter: &mut Rewriter<Self>, builder: &mut FoldingBuilder, arm: Option<(Label, usize)>) {
        rewriter.transform.block_starts.push(rewriter.transform.replaced.len());
        if let Some((exit, index)) = arm {
            apply_facts(rewriter, builder, exit, index);
        }
    }

    fn leave_block(rewriter: &mut Rewriter<Self>, _: &Block) {
        let start = rewriter.transform.block_starts.pop().expect("the block has been entered");
        for (value, previous) in rewriter.transform.replaced.split_off(start).into_iter().rev() {
            rewriter.define(&[value], &[previous]);
        }
    }

    /// What follows an `if` that only one arm continues from has that arm's facts.
    fn rewrite_statement(rewriter: &mut Rewriter<Self>, builder: &mut FoldingBuilder, stmt: &Stmt) -> Option<Values> {
        let Stmt::If { then, otherwise, exit, .. } = stmt else { return None };
        rewriter.transform.facts.get(exit)?;
        let leaving_index = [then, otherwise].into_iter().position(|arm| {
            let mut continues = false;
            arm.walk_jumps(&mut |jump| continues |= jump.target == *exit);
            !continues
        })?;
        let results = rewriter.copy_statement(builder, stmt);
        apply_facts(rewriter, builder, *exit, 1 - leaving_index);
        Some(results)
    }
}

fn apply_facts(rewriter: &mut Rewriter<Refiner>, builder: &mut FoldingBuilder, exit: Label, arm_index: usize) {
    let facts = rewriter.transform.facts.get(&exit).filter(|_| builder.is_reachable());
    for &(value, range) in facts.into_iter().flat_map(|arms| &arms[arm_index]) {
        let previous = rewriter.map_value(builder, value);
        rewriter.transform.replaced.push((value, previous));
        let range = range.intersect(builder.compute_range(previous));
        rewriter.define(&[value], &[builder.assume(previous, range)]);
    }
}
