//! Estimates the cycles that one work-item takes with a given vectorization factor.

use crate::Context;
use crate::analysis::{
    ASSUMED_TRIP_COUNT, AccessPattern, Arrangement, GroupFinder, RowTraversal, Strides, TRANSPOSED_SIZE,
};
use clove_ir::{AccessStrategy, Binary, Block, Cast, Function, Label, Op, Stmt, Type, Value};
use clove_opt::analysis::{Induction, MemoryAccess, Uniformity, ValueRanges, get_operation_cost, is_retry_loop};
use rustc_hash::FxHashMap;
use std::iter::Sum;

#[derive(Clone, Copy, Default)]
pub struct Cycles {
    pub total: f32,
    /// The part that is spent on transposed accesses, for which each lane keeps a cache line in use.
    pub transposed: f32,
}

impl Cycles {
    fn new(total: f32) -> Self {
        Self { total, transposed: 0.0 }
    }

    fn of_transposed(total: f32) -> Self {
        Self { total, transposed: total }
    }

    fn scale(self, factor: f32) -> Self {
        Self { total: (self.total * factor).min(1e30), transposed: (self.transposed * factor).min(1e30) }
    }
}

impl Sum for Cycles {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::default(), |a, b| Self { total: a.total + b.total, transposed: a.transposed + b.transposed })
    }
}

/// The analyses that depend on the vectorized dimension but not on the width.
pub struct Analyses {
    pub uniformity: Uniformity,
    pub strides: Strides,
}

pub struct CostModel<'a> {
    pub function: &'a Function,
    pub context: &'a Context<'a>,
    pub ranges: &'a ValueRanges,
    pub analyses: &'a Analyses,
}

impl CostModel<'_> {
    fn width(&self) -> u32 {
        self.context.factor.width
    }

    fn get_scalar_cost(&self) -> f32 {
        self.context.target.costs.scalar_operation / self.width() as f32
    }

    fn get_vector_cost(&self, ty: Type) -> f32 {
        let target = self.context.target;
        // A mask usually has the size of the 32-bit values that were compared.
        let size = if ty == Type::Bool { 4 } else { ty.bytes() };
        target.costs.vector_operation * (size * self.width()).div_ceil(target.register_size) as f32
            / self.width() as f32
    }

    pub fn estimate_block(&self, block: &Block) -> Cycles {
        self.estimate_statements(&block.stmts, |_| None)
    }

    /// `estimate_row` overrides the cost of some accesses.
    fn estimate_statements(&self, stmts: &[Stmt], estimate_row: impl Fn(&MemoryAccess) -> Option<Cycles>) -> Cycles {
        let (function, ranges, strides) = (self.function, self.ranges, &self.analyses.strides);
        // A group's first member has the size of the whole group, and the others have none.
        let mut group_sizes = FxHashMap::default();
        for group in (GroupFinder { function, objects: &self.context.objects, ranges, strides }).find_groups(stmts) {
            group_sizes.extend(group.members.iter().map(|member| (member.0, 0)));
            group_sizes.insert(group.members[0].0, group.bytes.end - group.bytes.start);
        }
        let estimate = |(index, stmt)| match MemoryAccess::new(function, stmt) {
            Some(access) => estimate_row(&access)
                .unwrap_or_else(|| self.estimate_access(&access, *group_sizes.get(&index).unwrap_or(&access.size()))),
            None => self.estimate_statement(stmt),
        };
        stmts.iter().enumerate().map(estimate).sum()
    }

    fn estimate_statement(&self, stmt: &Stmt) -> Cycles {
        let costs = &self.context.target.costs;
        let estimate_blocks = || stmt.blocks().into_iter().map(|block| self.estimate_block(block)).sum::<Cycles>();
        match stmt {
            Stmt::Let(value) => Cycles::new(self.estimate_operation(*value)),
            Stmt::Atomic { .. } => Cycles::new(costs.atomic),
            // Each lane's operands pass through memory.
            Stmt::HostCall { args, .. } if self.width() > 1 => Cycles::new(args.len() as f32),
            Stmt::Loop { .. } if is_retry_loop(self.function, stmt) => {
                Cycles::new(20.0 + estimate_blocks().total * self.width() as f32)
            }
            Stmt::Loop { head, body, exit, .. } => {
                self.estimate_iteration(*head, body, *exit).scale(ASSUMED_TRIP_COUNT)
            }
            // One work-item takes one arm, and the branch is assumed to be unpredictable.
            Stmt::If { then, otherwise, .. }
                if self.width() == 1 && !then.stmts.is_empty() && !otherwise.stmts.is_empty() =>
            {
                [estimate_blocks(), Cycles::new(costs.branch_misprediction)].into_iter().sum::<Cycles>().scale(0.5)
            }
            _ => [estimate_blocks(), Cycles::new(2.0 * self.get_scalar_cost())].into_iter().sum(),
        }
    }

    /// Returns whether `value` needs a vector, which it does not if a scalar and a stride stand for it.
    pub fn needs_vector(&self, value: Value) -> bool {
        self.analyses.strides.get_likely(value).is_none() && self.analyses.uniformity.get_stride(value).is_none()
    }

    fn estimate_operation(&self, value: Value) -> f32 {
        let (ty, op) = self.function.values[value];
        match op {
            Op::Libcall(libcall, ..) if libcall.is_rare() => 0.0,
            Op::Libcall(..) => 50.0,
            // These nearly always become part of an address.
            Op::Cast(Cast::SignExtend | Cast::ZeroExtend, _) if ty == Type::I64 => 0.0,
            Op::Binary(Binary::Mul, _, b) if ty == Type::I64 && matches!(self.function.constant(b), Some(..=16)) => 0.0,
            _ => {
                let unit = if self.needs_vector(value) { self.get_vector_cost(ty) } else { self.get_scalar_cost() };
                get_operation_cost(self.function, value) as f32 * unit
            }
        }
    }

    /// Prices the strategy that `select-strategies` will choose for `access`, when it covers `size` bytes.
    fn estimate_access(&self, access: &MemoryAccess, size: i64) -> Cycles {
        if size == 0 {
            return Cycles::default();
        }
        let mut pattern = AccessPattern::new(self.function, self.context, &self.analyses.strides, self.ranges, access);
        pattern.count = (size / access.element_size()) as u32;
        let pattern = pattern.pack();
        let (costs, count) = (&self.context.target.costs, pattern.count as f32);
        let (scalar, vector) = (self.get_scalar_cost(), self.get_vector_cost(pattern.ty));
        let is_interleaved = pattern.arrangement == Arrangement::Interleaved;
        Cycles::new(match pattern.select_strategy(self.context) {
            AccessStrategy::Uniform if is_interleaved => count * 2.0 * vector,
            AccessStrategy::Uniform => (0.6 + count) * scalar,
            AccessStrategy::Interleaved => {
                2.0 * (scalar + pattern.get_interleave_factor().unwrap_or(1) as f32 * count * vector)
            }
            AccessStrategy::Table | AccessStrategy::Select => 12.0 * count * vector,
            AccessStrategy::Window => costs.gather / 2.0,
            AccessStrategy::Strided => costs.strided_access * count,
            AccessStrategy::Transposed => {
                let address_cost = if pattern.stride.is_some() { 0.0 } else { costs.gather / 2.0 };
                let chunk_count = pattern.size().div_ceil(TRANSPOSED_SIZE) as f32;
                return Cycles::of_transposed(chunk_count * (costs.transposed_access + address_cost));
            }
            AccessStrategy::GatherScatter if pattern.is_write => costs.scatter * (2.0 + count) / 3.0,
            AccessStrategy::GatherScatter if is_interleaved => costs.gather * count,
            AccessStrategy::GatherScatter => costs.gather * pattern.size().div_ceil(8) as f32,
        })
    }

    fn estimate_iteration(&self, head: Label, body: &Block, exit: Label) -> Cycles {
        let (function, is_optimized) = (self.function, self.context.is_optimized_tier());
        let (induction, is_divergent) =
            (&Induction::compute(function, head, body), self.analyses.uniformity.is_divergent(exit));
        let rows =
            RowTraversal { function, objects: &self.context.objects, strides: &self.analyses.strides, induction };
        let is_unrolled = is_optimized && rows.get_unroll_factor(head, body).is_some();
        let cycles = self.estimate_statements(&body.stmts, |access| {
            // Rows of different lengths leave more iterations to the remainder loop.
            let cycles = access.size() as f32 / TRANSPOSED_SIZE as f32 + if is_divergent { 0.7 } else { 0.0 };
            (is_unrolled && rows.get_row_step(access).is_some()).then_some(Cycles::of_transposed(cycles))
        });
        if self.width() > 1 {
            // A vector runs until its last lane is done.
            cycles.scale(if is_divergent { 2.0 } else { 1.0 })
        } else if is_optimized && self.is_loop_vectorizable(induction, head, body) {
            cycles.scale(0.25)
        } else {
            // The processor starts on the next work-item early, if it can predict when this one's loop ends.
            let is_predictable = induction.guard().is_some_and(|guard| !induction.is_data_dependent(guard.condition));
            let latency = self.get_carried_latency(induction, head, body);
            Cycles::new(cycles.total.max(latency * if is_predictable { 0.7 } else { 1.2 }))
        }
    }

    /// Returns whether LLVM can vectorize across the iterations: they access consecutive elements, and carry only
    /// integer reductions.
    fn is_loop_vectorizable(&self, induction: &Induction, head: Label, body: &Block) -> bool {
        use Binary::{Add, And, Or, SMax, SMin, UMax, UMin, Xor};
        let (Some(guard), Some(back_edge)) = (induction.guard(), &body.end) else { return false };
        let is_vectorizable = |stmt: &Stmt| match MemoryAccess::new(self.function, stmt) {
            Some(access) => induction.get_step(access.at.offset).is_some_and(|step| step == 0 || step == access.size()),
            None => matches!(stmt, Stmt::Let(_)),
        };
        let is_reduction = |(&param, &next): (&Value, &Value)| match self.function.op(next) {
            Op::Binary(Add | And | Or | Xor | SMin | SMax | UMin | UMax, a, b) => a == param || b == param,
            _ => false,
        };
        body.stmts[guard.index + 1..].iter().all(is_vectorizable)
            && self.function.labels[head].iter().zip(&back_edge.args).all(is_reduction)
    }

    /// Returns the length of the longest dependency chain from one iteration to the next.
    fn get_carried_latency(&self, induction: &Induction, head: Label, body: &Block) -> f32 {
        let function = self.function;
        let carried = function.labels[head].iter().filter(|&&param| induction.is_data_dependent(param));
        let mut ready_times: FxHashMap<Value, f32> = carried.map(|&param| (param, 0.0)).collect();
        body.walk(&mut |stmt| {
            let latency = match stmt {
                Stmt::Let(value) if function.ty(*value).is_float() => 2.5 + get_operation_cost(function, *value) as f32,
                Stmt::Let(value) => get_operation_cost(function, *value) as f32,
                _ => 5.0,
            };
            let start = function.operands(stmt).iter().filter_map(|it| ready_times.get(it).copied()).reduce(f32::max);
            ready_times.extend(function.results(stmt).iter().filter_map(|&result| Some((result, start? + latency))));
        });
        body.end.iter().flat_map(|jump| &jump.args).filter_map(|arg| ready_times.get(arg).copied()).fold(0.0, f32::max)
    }
}
