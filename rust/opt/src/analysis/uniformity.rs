//! Uniformity analysis: how each value differs between work-items that run together, and where they diverge.
//!
//! A jump is *masked* if other work-items may be waiting in a construct that it leaves or ends: for the other arm of
//! an `if`, or at a label. Its target is then *divergent*, so work-items wait there too.

use super::{Interval, ValueRanges, count_trailing_zeros};
use crate::{MAX_WIDTH, Objects};
use clove_ir::{
    Binary, Block, Cast, Compare, CrossLane, Function, Jump, Label, ObjectId, Op, Query, Stmt, SubGroupOp, Value,
};
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashSet;

/// The work-items that are compared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Across {
    OneWorkItem,
    /// The lanes of one vector.
    Lanes {
        dimension: usize,
        width: u32,
    },
    WorkGroup,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Variation {
    #[default]
    Unvisited,
    /// Each lane has its neighbor's value plus this stride, wrapping.
    Linear(i64),
    Varying,
}

#[derive(Default)]
pub struct Uniformity {
    values: SecondaryMap<Value, Variation>,
    divergent: EntitySet<Label>,
    leaky: EntitySet<Label>,
    /// Whether a wider vector may lose some of the strides.
    pub depends_on_width: bool,
}

impl Uniformity {
    pub fn compute(function: &Function, objects: &Objects, ranges: &ValueRanges, across: Across) -> Self {
        if across == Across::OneWorkItem {
            return Self::default();
        }
        let racy_loads =
            if across == Across::WorkGroup { find_racy_loads(function, objects) } else { Default::default() };
        let (result, enclosing, depths) = Default::default();
        let first_lane_zeros = match across {
            Across::Lanes { dimension, width } => count_trailing_zeros(function, |query, queried| {
                if queried == dimension {
                    objects.specialization.get_vector_alignment(query, dimension, width).ilog2()
                } else {
                    0
                }
            }),
            _ => SecondaryMap::new(),
        };
        let mut solver =
            Solver { function, objects, ranges, across, racy_loads, first_lane_zeros, result, enclosing, depths };
        for (value, _) in function.values.iter().filter(|(_, (_, op))| op.is_leaf()) {
            solver.merge(value, solver.evaluate(value));
        }
        function.params.iter().for_each(|&param| solver.merge(param, function.is_entry.then_some(0)));
        solver.visit_construct(function.exit, None, false, &[&function.body]);
        solver.result
    }

    /// Returns the difference between neighboring lanes, or `None` if `value` is varying.
    pub fn get_stride(&self, value: Value) -> Option<i64> {
        match self.values[value] {
            Variation::Unvisited => Some(0),
            Variation::Linear(stride) => Some(stride),
            Variation::Varying => None,
        }
    }

    pub fn is_uniform(&self, value: Value) -> bool {
        self.get_stride(value) == Some(0)
    }

    pub fn is_divergent(&self, label: Label) -> bool {
        self.divergent.contains(label)
    }

    /// Returns whether only some of the work-items that enter the construct with this exit may reach the exit.
    pub fn is_leaky(&self, exit: Label) -> bool {
        self.leaky.contains(exit)
    }
}

struct Solver<'a> {
    function: &'a Function,
    objects: &'a Objects<'a>,
    ranges: &'a ValueRanges,
    across: Across,
    racy_loads: FxHashSet<Value>,
    first_lane_zeros: SecondaryMap<Value, u32>,
    result: Uniformity,
    enclosing: Vec<Construct>,
    depths: SecondaryMap<Label, usize>,
}

struct Construct {
    exit: Label,
    /// Work-items wait for the other arm, or for the next iteration.
    waits_inside: bool,
    /// The depth of the innermost construct, this one included, in which any work-items wait.
    innermost_wait: Option<usize>,
}

impl Solver<'_> {
    fn merge(&mut self, value: Value, stride: Option<i64>) {
        let (old, new) = (self.result.values[value], stride.map_or(Variation::Varying, Variation::Linear));
        self.result.values[value] = if old == Variation::Unvisited || old == new { new } else { Variation::Varying };
    }

    /// Visits the blocks until the construct's own labels are stable, so that a change never restarts the function.
    fn visit_construct(&mut self, exit: Label, head: Option<Label>, has_divergent_arms: bool, blocks: &[&Block]) {
        let depth = self.enclosing.len();
        for label in head.into_iter().chain([exit]) {
            self.depths[label] = depth;
        }
        loop {
            let state = self.get_label_state(exit, head);
            let waits_inside = has_divergent_arms || head.is_some_and(|head| self.result.is_divergent(head));
            let outer_wait = self.enclosing.last().and_then(|outer| outer.innermost_wait);
            let innermost_wait = if waits_inside || self.result.is_divergent(exit) { Some(depth) } else { outer_wait };
            self.enclosing.push(Construct { exit, waits_inside, innermost_wait });
            for block in blocks {
                block.stmts.iter().for_each(|stmt| self.visit_statement(stmt));
                block.end.iter().for_each(|jump| self.visit_jump(jump));
            }
            self.enclosing.pop();
            if self.get_label_state(exit, head) == state {
                return;
            }
        }
    }

    fn get_label_state(&self, exit: Label, head: Option<Label>) -> (bool, bool, Vec<Variation>) {
        let params = head.into_iter().flat_map(|head| &self.function.labels[head]);
        let is_head_divergent = head.is_some_and(|head| self.result.is_divergent(head));
        (self.result.is_divergent(exit), is_head_divergent, params.map(|&param| self.result.values[param]).collect())
    }

    fn visit_jump(&mut self, Jump { target, args }: &Jump) {
        let depth = self.depths[*target];
        let wait = self.enclosing.last().and_then(|construct| construct.innermost_wait).unwrap_or(0);
        for construct in self.enclosing.iter().take(wait + 1).skip(depth + 1) {
            self.result.leaky.insert(construct.exit);
        }
        if wait > depth || self.enclosing[depth].waits_inside {
            self.result.divergent.insert(*target);
        }
        self.pass_arguments(*target, args);
    }

    fn pass_arguments(&mut self, target: Label, args: &[Value]) {
        for (&param, &arg) in self.function.labels[target].iter().zip(args) {
            self.merge(param, if self.result.is_divergent(target) { None } else { self.result.get_stride(arg) });
        }
    }

    fn visit_statement(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Let(value) => {
                let stride = self
                    .evaluate(*value)
                    .or_else(|| self.evaluate_aligned(*value).inspect(|_| self.result.depends_on_width = true));
                self.merge(*value, stride);
            }
            Stmt::Load { results, at } => {
                let is_uniform = self.result.is_uniform(at.pointer)
                    && self.result.is_uniform(at.offset)
                    && !self.objects.may_be_private(self.function, at)
                    && !self.racy_loads.contains(&results[0]);
                results.iter().for_each(|&result| self.merge(result, is_uniform.then_some(0)));
            }
            Stmt::SubGroup { results, op, args } => {
                let is_uniform = match (self.across, op) {
                    (Across::Lanes { .. }, SubGroupOp::Ballot) => true,
                    (Across::Lanes { .. }, SubGroupOp::Shuffle) => self.result.is_uniform(args[1]),
                    (Across::Lanes { width, .. }, SubGroupOp::Reduce(_)) => {
                        self.function.constant(args[1]) >= Some(width.into())
                    }
                    _ => false,
                };
                results.iter().for_each(|&result| self.merge(result, is_uniform.then_some(0)));
            }
            Stmt::If { condition, then, otherwise, exit } => {
                self.visit_construct(*exit, None, !self.result.is_uniform(*condition), &[then, otherwise]);
            }
            Stmt::Loop { head, args, body, exit } => {
                self.pass_arguments(*head, args);
                self.visit_construct(*exit, Some(*head), false, &[body]);
            }
            Stmt::Scope { body, exit } | Stmt::WorkItems { body, exit, .. } => {
                self.visit_construct(*exit, None, false, &[body]);
            }
            _ => self.function.results(stmt).iter().for_each(|&result| self.merge(result, None)),
        }
    }

    /// Returns the stride of an operation's result.
    fn evaluate(&self, value: Value) -> Option<i64> {
        let ((ty, op), get_stride) = (self.function.values[value], |operand| self.result.get_stride(operand));
        match op {
            Op::Query(Query::GlobalId | Query::LocalId, dimension) => match self.across {
                Across::Lanes { dimension: vectorized, .. } => Some((usize::from(dimension) == vectorized).into()),
                _ => (self.objects.specialization.get_range(Query::LocalSize, dimension.into()).high == 1).then_some(0),
            },
            _ if op.operands().iter().all(|&operand| self.result.is_uniform(operand)) => Some(0),
            Op::CrossLane(CrossLane::Any, _) if self.across != Across::WorkGroup => Some(0),
            Op::Cast(cast @ (Cast::SignExtend | Cast::ZeroExtend), a) => {
                get_stride(a).filter(|&stride| self.never_wraps(a, stride, cast))
            }
            Op::Select(condition, a, b) if self.result.is_uniform(condition) && get_stride(a) == get_stride(b) => {
                get_stride(a)
            }
            _ => self.function.propagate_stride(ty, op, get_stride),
        }
    }

    /// Returns the stride of an operation on a linear value whose lanes lie in one aligned block, such as `id % 16`.
    fn evaluate_aligned(&self, value: Value) -> Option<i64> {
        let (function, Across::Lanes { width, .. }) = (self.function, self.across) else { return None };
        let (op, zeros) = (function.op(value), &self.first_lane_zeros);
        let (linear, other) = match op {
            Op::Binary(Binary::Or | Binary::Xor, a, b) | Op::Compare(_, a, b) if self.result.is_uniform(a) => (b, a),
            Op::Binary(_, a, b) | Op::Compare(_, a, b) if self.result.is_uniform(b) => (a, b),
            Op::Cast(Cast::SignExtend | Cast::ZeroExtend, a) => (a, a),
            _ => return None,
        };
        let stride = self.result.get_stride(linear).filter(|stride| (1..1 << 16).contains(stride))?;
        let block = (stride as u64 * u64::from(width)).next_power_of_two();
        let is_aligned = |value| 1 << zeros[value] >= block;
        let constant = function.constant(other);
        let ends_block = constant.is_some_and(|bits| bits.wrapping_add(1).is_multiple_of(block));
        match op {
            _ if !is_aligned(linear) => None,
            Op::Cast(..) => Some(stride),
            Op::Binary(Binary::And, ..) if ends_block => Some(stride),
            Op::Binary(Binary::And, ..) => is_aligned(other).then_some(0),
            Op::Binary(Binary::Or | Binary::Xor, ..) => is_aligned(other).then_some(stride),
            Op::Binary(op @ (Binary::UDiv | Binary::URem), ..) if constant? > 0 && is_aligned(other) => {
                Some(if op == Binary::URem { stride } else { 0 })
            }
            Op::Binary(Binary::LShr | Binary::AShr, ..) => {
                let divisor = 1 << (constant? % u64::from(function.ty(value).bits()));
                (divisor >= block || (stride as u64).is_multiple_of(divisor))
                    .then_some((stride as u64 / divisor) as i64)
            }
            Op::Compare(op @ (Compare::SLt | Compare::ULt | Compare::SLe | Compare::ULe), left, _) => {
                let is_strict = matches!(op, Compare::SLt | Compare::ULt);
                if is_strict == (left == linear) { is_aligned(other) } else { ends_block }.then_some(0)
            }
            _ => None,
        }
    }

    /// Returns whether the first lane, which may be inactive, is never on the other side of a signed wrap from an
    /// active one.
    /// A zero extension then has to be performed as a sign extension.
    fn never_wraps(&self, value: Value, stride: i64, cast: Cast) -> bool {
        let (range, extent) = (self.ranges[value], stride.saturating_mul(MAX_WIDTH.into()));
        let first_lanes = range.apply_monotonic(Interval::new(extent.min(0), extent.max(0)), i64::checked_sub);
        (cast == Cast::SignExtend || range.is_non_negative())
            && first_lanes.is_some_and(|it| it.is_within(Interval::signed(self.function.ty(value))))
    }
}

/// Returns the first result of each load whose memory another work-item of the work-group may change between the same
/// two barriers.
fn find_racy_loads(function: &Function, objects: &Objects) -> FxHashSet<Value> {
    let mut stmts = Vec::new();
    function.body.walk(&mut |stmt| stmts.push(stmt));
    let mut racy_loads = FxHashSet::default();
    for region in stmts.split(|stmt| matches!(stmt, Stmt::Barrier)) {
        let get_written_object = |stmt: &&Stmt| match stmt {
            Stmt::Store { at, .. } | Stmt::Atomic { at, .. } => Some(objects.find_object(function, at.pointer)),
            Stmt::Call { .. } => Some(None),
            _ => None,
        };
        let written: FxHashSet<Option<ObjectId>> = region.iter().filter_map(get_written_object).collect();
        for stmt in region {
            if let Stmt::Load { results, at } = stmt {
                let object = objects.find_object(function, at.pointer);
                let may_be_any = written.contains(&None) || object.is_none() && !written.is_empty();
                if at.volatile || may_be_any || written.contains(&object) {
                    racy_loads.insert(results[0]);
                }
            }
        }
    }
    racy_loads
}
