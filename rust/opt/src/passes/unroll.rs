//! Completely unrolls short innermost loops with a constant trip count, and loops that the ranges show to end soon,
//! such as one from the local id to a little more than the local size.

use super::Context;
use crate::analysis::{Interval, ValueRanges};
use crate::rewrite::{FoldingBuilder, Rewriter, Transform, rewrite_function};
use crate::{Objects, Tier};
use clove_ir::{Block, Function, Label, Op, Stmt, Value, Values};
use rustc_hash::FxHashMap;

/// The statements that an unrolled loop may have in the baseline tier.
const BASELINE_BUDGET: usize = 320;
/// With its bounds check and its fallback, an access takes as long to compile as this many statements.
const BASELINE_ACCESS_WEIGHT: usize = 10;
const OPTIMIZED_BUDGET: usize = 800;
/// The budget of a loop that indexes a private array, which constant indices let `sroa` promote.
const ARRAY_BUDGET: usize = 2400;
const MAX_COPY_COUNT: usize = 65;
/// The same for copies that keep their exit tests.
const MAX_GUARDED_COPY_COUNT: usize = 4;
/// No loop is unrolled that would make the function larger than this.
const MAX_FUNCTION_SIZE: usize = 50_000;

pub fn unroll_loops(function: &mut Function, context: &mut Context) -> bool {
    if !function.body.any(&|stmt| stmt.head().is_some()) {
        return false;
    }
    let (mut plans, mut size) = (FxHashMap::default(), function.body.size());
    let mut ranges = ValueRanges::compute(function, context.objects.specialization);
    function.body.walk(&mut |stmt| {
        if let Stmt::Loop { head, args, body, .. } = stmt
            && let Some(plan) = plan_loop(function, &context.objects, &mut ranges, *head, args, body)
            && let growth = plan.copy_count.saturating_sub(1) * body.size()
            && (growth == 0 || size + growth <= MAX_FUNCTION_SIZE)
        {
            size += growth;
            plans.insert(*head, plan);
        }
    });
    let has_loops = !plans.is_empty();
    if has_loops {
        rewrite_function(function, &context.objects, Unroller { plans });
    }
    has_loops
}

#[derive(Clone, Copy)]
struct Plan {
    /// The whole copies of the body.
    copy_count: usize,
    /// The index of the statement at which the copy after those is certain to leave the loop. `None` if there is no
    /// back edge.
    exit_index: Option<usize>,
}

struct Unroller {
    /// By loop head.
    plans: FxHashMap<Label, Plan>,
}

impl Transform for Unroller {
    fn rewrite_statement(rewriter: &mut Rewriter<Self>, builder: &mut FoldingBuilder, stmt: &Stmt) -> Option<Values> {
        let Stmt::Loop { head, args, body, exit } = stmt else { return None };
        let (source, Plan { copy_count, exit_index }) = (rewriter.source, *rewriter.transform.plans.get(head)?);
        let mut args = rewriter.map_values(builder, args);
        let types = source.types(&source.labels[*exit]);
        let new_exit = builder.begin_scope(&types);
        rewriter.map_label(*exit, new_exit);
        for _ in 0..copy_count {
            rewriter.define(&source.labels[*head], &args);
            rewriter.copy_statements(builder, &body.stmts);
            let Some(back_edge) = body.end.as_ref().filter(|_| builder.is_reachable()) else {
                return Some(builder.end());
            };
            args = rewriter.map_values(builder, &back_edge.args);
        }
        rewriter.define(&source.labels[*head], &args);
        match exit_index {
            None => rewriter.copy_block(builder, body),
            Some(index) => {
                rewriter.copy_statements(builder, &body.stmts[..=index]); // The builder may not see that nothing gets past that statement.
                let zeros: Values = types.iter().map(|&ty| builder.constant(ty, 0)).collect();
                builder.jump_if_reachable(new_exit, &zeros);
            }
        }
        Some(builder.end())
    }
}

fn plan_loop(
    function: &Function,
    objects: &Objects,
    ranges: &mut ValueRanges,
    head: Label,
    args: &[Value],
    body: &Block,
) -> Option<Plan> {
    let mut back_edge_count = 0;
    body.walk_jumps(&mut |jump| back_edge_count += usize::from(jump.target == head));
    if back_edge_count == 0 {
        return Some(Plan { copy_count: 0, exit_index: None });
    }
    let back_edge = body.end.as_ref().filter(|jump| back_edge_count == 1 && jump.target == head)?;
    let operations = body.stmts.iter().filter_map(|stmt| if let Stmt::Let(value) = stmt { Some(value) } else { None });
    let saved: Vec<_> = function.labels[head].iter().chain(operations).map(|&value| (value, ranges[value])).collect();
    let mut iteration = Iteration { function, objects, ranges, known: FxHashMap::default() };
    let (max_count, mut args) = (get_max_copy_count(function, body, objects), args);
    let plan = (0..max_count).find_map(|copy_count| {
        let exit = iteration.run(
            head,
            std::mem::replace(&mut args, &back_edge.args),
            body,
            copy_count < MAX_GUARDED_COPY_COUNT,
        );
        let has_cheap_tail =
            |&index: &usize| copy_count == 0 || !body.stmts[..=index].iter().any(|stmt| stmt.any(&is_costly_to_copy));
        Some(Plan { copy_count, exit_index: Some(exit.filter(has_cheap_tail)?) })
    });
    saved.into_iter().for_each(|(value, range)| ranges[value] = range);
    plan
}

/// What is known in one iteration of a loop.
struct Iteration<'a> {
    function: &'a Function,
    objects: &'a Objects<'a>,
    ranges: &'a mut ValueRanges,
    known: FxHashMap<Value, Option<u64>>,
}

impl Iteration<'_> {
    fn get_bits(&self, value: Value) -> Option<u64> {
        self.function.constant(value).or_else(|| *self.known.get(&value)?)
    }

    /// Advances to the iteration with these arguments, and returns the index of a statement that is certain to leave
    /// the loop.
    fn run(&mut self, head: Label, args: &[Value], body: &Block, uses_ranges: bool) -> Option<usize> {
        let function = self.function;
        let states: Vec<_> = args.iter().map(|&arg| (self.get_bits(arg), self.ranges[arg])).collect();
        for (&param, (bits, range)) in function.labels[head].iter().zip(states) {
            self.known.insert(param, bits);
            self.ranges[param] = range;
        }
        body.stmts.iter().position(|stmt| match *stmt {
            Stmt::Let(value) if !matches!(function.op(value), Op::Libcall(..)) => {
                let (ty, op) = function.values[value];
                self.ranges[value] = self.ranges.evaluate(function, self.objects.specialization, ty, op);
                let Interval { low, high } = self.ranges[value];
                let bits = op.eval(ty, |operand| Some((function.ty(operand), self.get_bits(operand)?)));
                self.known.insert(value, bits.or((uses_ranges && low == high).then_some(ty.truncate(low as u64))));
                false
            }
            Stmt::If { condition, ref then, ref otherwise, exit } if let Some(bit) = self.get_bits(condition) => {
                let mut continues = false;
                (if bit == 1 { then } else { otherwise }).walk_jumps(&mut |jump| continues |= jump.target == exit);
                !continues
            }
            _ => false,
        })
    }
}

fn is_costly_to_copy(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Loop { .. } | Stmt::Barrier | Stmt::Call { .. })
}

/// Counts the last, partial copy too.
fn get_max_copy_count(function: &Function, body: &Block, objects: &Objects) -> usize {
    // Each step of a tree reduction or a scan then has a constant distance.
    let is_optimized = objects.specialization.tier == Tier::Optimized;
    if body.any(&|stmt| is_costly_to_copy(stmt) && !(is_optimized && matches!(stmt, Stmt::Barrier))) {
        return 2;
    }
    let is_private = |pointer| matches!(function.op(pointer), Op::Address(object) if objects.is_private(object));
    let indexes_array =
        |stmt: &Stmt| stmt.access().is_some_and(|at| is_private(at.pointer) && function.constant(at.offset).is_none());
    let (budget, access_weight) = match objects.specialization.tier {
        _ if body.any(&indexes_array) => (ARRAY_BUDGET, 0),
        Tier::Optimized => (OPTIMIZED_BUDGET, 0),
        Tier::Baseline => (BASELINE_BUDGET, BASELINE_ACCESS_WEIGHT),
    };
    let mut weight = 0;
    body.walk(&mut |stmt| weight += 1 + access_weight * usize::from(stmt.access().is_some()));
    (1 + budget / weight.max(1)).clamp(2, MAX_COPY_COUNT)
}
