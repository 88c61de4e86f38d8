//! Computes the shadow of each value that may be uninitialized, and checks it where the value is used.

use super::Instrumenter;
use crate::analysis::solve_dataflow;
use clove_ir::probe::{COPY_FLAG, Use};
use clove_ir::{Binary, Block, Cast, Compare, Jump, Op, Probe, Stmt, SubGroupOp, Type, Value, Values};
use rustc_hash::FxHashSet;

impl Instrumenter<'_> {
    /// Gives each label a parameter for the shadow of each parameter that needs one.
    pub(super) fn declare_label_shadows(&mut self) {
        let source = self.source;
        let mut roots = FxHashSet::<Value>::default();
        if !source.is_entry {
            roots.extend(source.params.iter().chain(&source.labels[source.exit]));
        }
        source.body.walk(&mut |stmt| {
            let is_root = matches!(stmt, Stmt::Call { .. } | Stmt::SubGroup { .. })
                || stmt.access().is_some_and(|at| self.may_be_in_scratch(at));
            roots.extend(if is_root { source.results(stmt) } else { &[] });
        });
        let has_shadow = solve_dataflow(source, false, |value, sources, has_shadow| {
            let op = source.op(value);
            roots.contains(&value)
                || matches!(op, Op::Cast(Cast::Uninitialized, _))
                || op.operands().iter().chain(sources).any(|&input| has_shadow[input])
        });
        for (label, params) in &source.labels {
            let shadows = self.declare_shadows(&Values::from_iter(params.iter().copied().filter(|&it| has_shadow[it])));
            self.function.labels[label].extend(shadows);
        }
    }

    pub(super) fn declare_shadows(&mut self, values: &[Value]) -> Values {
        let declare = |&value: &Value| {
            let shadow = self.emit(Type::I64, Op::Bound);
            *self.shadows[value].insert(shadow)
        };
        values.iter().map(declare).collect()
    }

    pub(super) fn get_shadow(&mut self, value: Value) -> Value {
        self.shadows[value].unwrap_or_else(|| self.constant(0))
    }

    pub(super) fn propagate_shadow(&mut self, value: Value) -> Option<Value> {
        match self.source.op(value) {
            Op::Cast(Cast::Uninitialized, pointer) => {
                let flag = self.constant(COPY_FLAG);
                Some(self.binary(Binary::Or, pointer, flag))
            }
            Op::Cast(Cast::Reinterpret | Cast::Truncate | Cast::ZeroExtend | Cast::SignExtend, a) => self.shadows[a],
            op if op.operands().iter().all(|&operand| self.shadows[operand].is_none()) => None,
            Op::Select(condition, a, b) => {
                let [a, b] = [a, b].map(|arm| self.get_shadow(arm));
                let chosen = self.emit(Type::I64, Op::Select(condition, a, b));
                let Some(undecided) = self.combine_shadows(&[condition]) else { return Some(chosen) };
                let is_decided = self.compare_with(undecided, 0);
                Some(self.emit(Type::I64, Op::Select(is_decided, chosen, undecided)))
            }
            // One operand can decide the result. That is also how `&&` and `||` are computed without a branch.
            Op::Binary(op @ (Binary::And | Binary::Or), a, b) => {
                let shadow = self.combine_shadows(&[a, b])?;
                Some([a, b].into_iter().fold(shadow, |shadow, operand| {
                    let absorbs = self.compare_with(operand, if op == Binary::And { 0 } else { u64::MAX });
                    let own_shadow = self.get_shadow(operand);
                    let is_initialized = self.compare_with(own_shadow, 0);
                    let decides = self.binary(Binary::And, absorbs, is_initialized);
                    self.clear_if(decides, shadow)
                }))
            }
            op => self.combine_shadows(&op.operands()),
        }
    }

    pub(super) fn propagate_across_sub_group(&mut self, op: SubGroupOp, args: &[Value], results: &[Value]) {
        let shadow_op = match op {
            SubGroupOp::Barrier => return,
            SubGroupOp::Ballot => return self.check_use(args, Use::Condition),
            SubGroupOp::Shuffle => op,
            SubGroupOp::Reduce(_) => SubGroupOp::Reduce(Binary::UMax),
            SubGroupOp::InclusiveScan(_) => SubGroupOp::InclusiveScan(Binary::UMax),
            SubGroupOp::ExclusiveScan(_) => SubGroupOp::ExclusiveScan(Binary::UMax),
        };
        self.check_use(&args[1..], Use::Address);
        let shadow = if op == SubGroupOp::Shuffle { self.shadows[args[0]] } else { self.combine_shadows(&args[..1]) };
        if let Some(shadow) = shadow {
            let (results, args) = (self.declare_shadows(results), [&[shadow], &args[1..]].concat());
            self.stmts.push(Stmt::SubGroup { results, op: shadow_op, args: args[..].into() });
        }
    }

    /// Ends the launch if any of `values` is uninitialized.
    pub(super) fn check_use(&mut self, values: &[Value], kind: Use) {
        let Some(shadow) = self.combine_shadows(values) else { return };
        let (condition, kind) = (self.compare_with(shadow, 0), self.constant(kind as u64));
        let exit = self.function.labels.push(Values::new());
        let end = Some(Jump { target: exit, args: Values::new() });
        self.emit_probe(Probe::Use, &[shadow, kind], &[]);
        let otherwise = Block { stmts: Vec::from_iter(self.stmts.pop()), end: end.clone() };
        self.stmts.push(Stmt::If { condition, then: Block { stmts: Vec::new(), end }, otherwise, exit });
    }

    /// Returns the shadow of a value that is computed from `values`.
    fn combine_shadows(&mut self, values: &[Value]) -> Option<Value> {
        let shadows: Values = values.iter().filter_map(|&value| self.shadows[value]).collect();
        let (combined, mask) = (self.reduce(Binary::UMax, &shadows)?, self.constant(!COPY_FLAG));
        Some(self.binary(Binary::And, combined, mask))
    }

    pub(super) fn reduce(&mut self, op: Binary, values: &[Value]) -> Option<Value> {
        values.iter().copied().reduce(|a, b| self.binary(op, a, b))
    }

    pub(super) fn clear_if(&mut self, condition: Value, shadow: Value) -> Value {
        let zero = self.constant(0);
        self.emit(Type::I64, Op::Select(condition, zero, shadow))
    }

    /// Returns whether an integer or a `Bool` has the low bits of `bits`.
    pub(super) fn compare_with(&mut self, value: Value, bits: u64) -> Value {
        let ty = self.function.ty(value);
        if ty == Type::Bool {
            let flip = self.emit(ty, Op::Const(ty.truncate(!bits)));
            return self.binary(Binary::Xor, value, flip);
        }
        let expected = self.emit(ty, Op::Const(ty.truncate(bits)));
        self.emit(Type::Bool, Op::Compare(Compare::Eq, value, expected))
    }
}
