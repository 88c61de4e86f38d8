//! Gives a counted innermost loop a fast version, which runs many iterations with no exit test, no cancellation poll
//! and no bounds check of the accesses that advance by a constant. One test before it replaces all those. If that
//! fails, the loop runs one ordinary iteration.

use super::prefetch::MIN_PREFETCHED_SIZE;
use crate::Context;
use crate::analysis::{find_operations, is_innermost_loop};
use crate::builder::{AccessBuilder, Builder, Cloner, Span, jump, rewrite_statements};
use clove_ir::{Binary, Block, Cast, Compare, Function, InBounds, Label, Op, Opcode, Shape, Stmt, Type, Value, Values};
use clove_opt::analysis::{Guard, Induction, get_operation_cost, match_exit_test};
use rustc_hash::FxHashMap;

/// The statements that may run between two cancellation polls.
const MAX_STATEMENTS_BETWEEN_POLLS: usize = 1 << 17;
/// A longer body gains little, and takes long to compile.
const MAX_BODY_SIZE: usize = 300;
/// How far past its start a row is prefetched, since the processor does not predict short rows.
const ROW_PREFETCH_DISTANCE: i64 = 1024;

pub fn version_loops(function: &mut Function, context: &mut Context) -> bool {
    context.is_optimized_tier()
        && rewrite_statements(function, context, |builder, stmt| {
            let counted_loop = CountedLoop::analyze(builder, stmt);
            counted_loop.inspect(|it| builder.push(stmt.map_blocks(|_| it.build_versioned_body()))).is_some()
        })
}

/// A loop whose guard compares a uniform counter with an invariant bound.
struct CountedLoop<'a> {
    builder: &'a Builder<'a>,
    head: Label,
    body: &'a Block,
    induction: Induction,
    guard: Guard,
    /// That of the guard, and then any later ones among the body's own statements.
    exits: Vec<CountedExit<'a>>,
}

/// A branch that leaves the loop once `upper` is less than `lower`, or equal to it unless `is_strict`.
struct CountedExit<'a> {
    stmt: &'a Stmt,
    condition: Value,
    upper: Value,
    lower: Value,
    is_strict: bool,
    /// By how much each iteration narrows the gap between the two.
    step: i64,
}

impl<'a> CountedExit<'a> {
    fn analyze(source: &Function, induction: &Induction, head: Label, stmt: &'a Stmt) -> Option<Self> {
        let condition = match_exit_test(source, head, stmt)?;
        let Op::Compare(op, left, right) = source.op(condition) else { return None };
        let (upper, lower, step) = match (op, [left, right].map(|side| induction.get_exact_step(side))) {
            (Compare::Ne, _) => return None,
            (_, [Some(0), Some(step @ 1..)]) => (left, right, step),
            (_, [Some(step @ -1024..=-1), Some(0)]) => (left, right, -step),
            (Compare::Eq, [Some(step @ 1..), Some(0)]) => (right, left, step),
            (Compare::Eq, [Some(0), Some(step @ -1024..=-1)]) => (right, left, -step),
            _ => return None,
        };
        Some(Self { stmt, condition, upper, lower, is_strict: matches!(op, Compare::SLt | Compare::ULt), step })
    }
}

/// An access whose index advances by a constant.
struct AffineAccess<'a> {
    access: AccessBuilder<'a>,
    span: Span,
    /// The lowest lane's index in the first iteration, as an `I64`.
    lowest_index: Value,
    step: i64,
}

impl<'a> CountedLoop<'a> {
    fn analyze(builder: &'a Builder<'a>, stmt: &'a Stmt) -> Option<Self> {
        let (source, Stmt::Loop { head, body, .. }) = (builder.source, stmt) else { return None };
        let is_slow = |stmt: &Stmt| match stmt {
            Stmt::Let(value) => get_operation_cost(source, *value) > 20,
            Stmt::Instruction(it) => matches!(it.opcode, Opcode::MaskedLibcall(_) | Opcode::MaskedHostCall(_)),
            _ => matches!(stmt, Stmt::Call { .. } | Stmt::Atomic { .. }),
        };
        if !is_innermost_loop(stmt) || body.any(&is_slow) || body.size() > MAX_BODY_SIZE {
            return None;
        }
        let induction = Induction::compute(source, *head, body);
        let guard =
            induction.guard().filter(|guard| body.stmts[..guard.index].iter().all(|it| it.access().is_none()))?;
        let analyze_exit = |stmt| CountedExit::analyze(source, &induction, *head, stmt);
        let first = analyze_exit(&body.stmts[guard.index])?;
        let exits =
            std::iter::once(first).chain(body.stmts[guard.index + 1..].iter().filter_map(analyze_exit)).collect();
        Some(Self { builder, head: *head, body, induction, guard, exits })
    }

    fn build_versioned_body(&self) -> Block {
        let builder = self.builder;
        let (header, rest) = self.body.stmts.split_at(self.guard.index + 1);
        builder.build_block(|| {
            header.iter().for_each(|stmt| builder.push(stmt.clone()));
            let ((last_iteration, mut is_in_bounds), accesses) =
                (self.build_last_iteration(rest), self.find_affine_accesses(rest));
            for AffineAccess { access, span, lowest_index, step } in accesses.values() {
                for index in [*lowest_index, builder.add(*lowest_index, builder.mul_constant(last_iteration, *step))] {
                    is_in_bounds = builder.and(is_in_bounds, access.test_bounds(index, span.size));
                }
            }
            let then = builder.build_block(|| {
                builder.push(self.build_fast_loop(&accesses, last_iteration));
                None
            });
            let otherwise = Block { stmts: rest.to_vec(), end: self.body.end.clone() };
            builder.push(Stmt::If {
                condition: builder.likely(is_in_bounds),
                then,
                otherwise,
                exit: builder.add_label(&[]),
            });
            None
        })
    }

    /// Returns the number of the last iteration that takes no exit, and whether this one, number 0, takes none of those
    /// in `rest`.
    fn build_last_iteration(&self, rest: &[Stmt]) -> (Value, Value) {
        let (builder, operations, mut cloner) = (self.builder, find_operations(rest), Cloner::new(self.builder));
        let mut last_iteration = builder.i64((MAX_STATEMENTS_BETWEEN_POLLS / self.body.size()) as i64);
        let mut continues = builder.constant(Type::Bool, 1);
        for (index, exit) in self.exits.iter().enumerate() {
            let [upper, lower, condition] =
                [exit.upper, exit.lower, exit.condition].map(|it| cloner.rematerialize(it, &operations));
            let gap = builder
                .add_constant(builder.extract_constant(builder.sub(upper, lower), 0), -i64::from(!exit.is_strict));
            let count =
                builder.binary_constant(Binary::UDiv, builder.cast(Cast::ZeroExtend, gap, Type::I64), exit.step);
            last_iteration = builder.binary(Binary::UMin, count, last_iteration);
            if index > 0 {
                continues = builder.and(continues, builder.not(condition));
            }
        }
        (last_iteration, continues)
    }

    /// Returns the accesses by their position among all those of `stmts`.
    fn find_affine_accesses(&self, stmts: &'a [Stmt]) -> FxHashMap<usize, AffineAccess<'a>> {
        let (builder, operations) = (self.builder, find_operations(stmts));
        let (mut cloner, mut accesses) = (Cloner::new(builder), Vec::new());
        stmts.iter().for_each(|stmt| stmt.walk(&mut |inner| accesses.extend(AccessBuilder::new(builder, inner))));
        let analyze = |(position, access): (usize, AccessBuilder<'a>)| {
            let span = access.get_span().filter(|_| access.object.is_some())?;
            let step = self.induction.get_exact_step(access.at.offset).filter(|step| step.unsigned_abs() < 1 << 31)?;
            let access = access.with_offset(cloner.rematerialize(access.at.offset, &operations));
            let lowest_index = builder.cast(Cast::ZeroExtend, access.build_lowest_index(span), Type::I64);
            if builder.width() == 1 && step > 0 && access.get_static_size() >= Some(MIN_PREFETCHED_SIZE) {
                let address = builder.displace_constant(access.build_lowest_address(span), ROW_PREFETCH_DISTANCE);
                builder.execute(Opcode::Prefetch, &[address], None);
            }
            Some((position, AffineAccess { access, span, lowest_index, step }))
        };
        accesses.into_iter().enumerate().filter_map(analyze).collect()
    }

    /// Returns a loop that runs the iterations up to `last_iteration`, and then jumps to the head of the original.
    fn build_fast_loop(&self, accesses: &FxHashMap<usize, AffineAccess>, last_iteration: Value) -> Stmt {
        let (builder, source_params) = (self.builder, &self.builder.source.labels[self.head]);
        let (mut cloner, iteration) = (Cloner::new(builder), builder.declare(Type::I64, Shape::Scalar));
        let append = |values: &[Value], last| values.iter().copied().chain([last]).collect::<Values>();
        let next_values = builder.declare_like(source_params);
        let (head, latch) =
            (builder.add_label(&append(&cloner.redeclare(source_params), iteration)), builder.add_label(&next_values));
        cloner.map_label(self.head, latch);
        let mut positions = 0..;
        let body = builder.build_block(|| {
            let body = cloner.clone_block(self.body, &mut |cloner, stmt| match stmt {
                Stmt::Instruction(instruction) => instruction.opcode == Opcode::PollCancellation,
                _ if stmt.access().is_some() => {
                    let mut clone = cloner.remap(stmt.clone());
                    if let (Some(at), Some(affine)) =
                        (clone.access_mut(), positions.next().and_then(|it| accesses.get(&it)))
                    {
                        at.offset = affine.build_offset(iteration);
                        at.vector.in_bounds = InBounds::Span;
                    }
                    builder.push(clone);
                    true
                }
                _ => self.exits.iter().any(|exit| std::ptr::eq(stmt, exit.stmt)),
            });
            builder.push(Stmt::Scope { body, exit: latch });
            // With nothing after this test, LLVM does not rotate the loop to a bounds check.
            let next = builder.add_constant(iteration, 1);
            builder.jump_if(builder.compare(Compare::ULt, last_iteration, next), self.head, &next_values);
            jump(head, &append(&next_values, next))
        });
        Stmt::Loop { head, args: append(source_params, builder.i64(0)), body, exit: builder.add_label(&[]) }
    }
}

impl AffineAccess<'_> {
    fn build_offset(&self, iteration: Value) -> Value {
        let builder = self.access.builder;
        let lowest_index = builder.add(self.lowest_index, builder.mul_constant(iteration, self.step));
        builder.step(builder.add_constant(lowest_index, -self.access.get_lowest_distance(self.span)), self.span.stride)
    }
}
