//! Induction analysis: how each value changes from one iteration of a loop to the next.

use super::split_constant;
use crate::Objects;
use clove_ir::{Binary, Block, Cast, Function, Label, Op, Opcode, Stmt, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    /// By a constant, wrapping as its type does.
    Step(i64),
    /// By a constant in its low 32 bits, and in the others unless those wrap.
    NarrowStep(i64),
    /// It is a function of the counters and of invariants.
    FromCounters,
    DataDependent,
}

pub struct Induction {
    /// A value that is not here is invariant.
    changes: FxHashMap<Value, Change>,
    /// The pointers that the loop stores through. `None` if other work-items' stores may become visible.
    written_pointers: Option<FxHashSet<Value>>,
    guard: Option<Guard>,
}

/// The exit test at the start of a loop.
#[derive(Clone, Copy)]
pub struct Guard {
    /// Among the body's statements. Only operations, loads and cancellation polls come before it.
    pub index: usize,
    /// The loop ends if it is true.
    pub condition: Value,
}

impl Induction {
    pub fn compute(function: &Function, head: Label, body: &Block) -> Self {
        let (written_pointers, guard) = (find_written_pointers(body), find_guard(function, head, body));
        let mut induction = Self { changes: FxHashMap::default(), written_pointers, guard };
        let mut back_edges = Vec::new();
        body.walk_jumps(&mut |jump| back_edges.extend((jump.target == head).then_some(&jump.args)));
        for (index, &param) in function.labels[head].iter().enumerate() {
            let get_step = |next| {
                split_constant(function, next, Binary::Add)
                    .filter(|it| strip_assumptions(function, it.0) == param)
                    .map(|it| it.1)
            };
            let step = back_edges.iter().map(|args| get_step(args[index])).reduce(|a, b| a.filter(|_| a == b));
            induction.changes.insert(param, step.flatten().map_or(Change::DataDependent, Change::Step));
        }
        body.walk(&mut |stmt| match stmt {
            Stmt::Let(value) => induction.changes.extend(induction.get_change(function, *value).map(|it| (*value, it))),
            _ => {
                let params = stmt.head().into_iter().flat_map(|head| &function.labels[head]);
                let defined = function.results(stmt).iter().chain(params);
                induction.changes.extend(defined.map(|&value| (value, Change::DataDependent)));
            }
        });
        induction
    }

    fn get_change(&self, function: &Function, value: Value) -> Option<Change> {
        let (ty, op) = function.values[value];
        let changes: Vec<Change> = op.operands().iter().filter_map(|it| self.changes.get(it).copied()).collect();
        if changes.is_empty() || changes.contains(&Change::DataDependent) {
            return (!changes.is_empty()).then_some(Change::DataDependent);
        }
        let is_narrow = ty == Type::I64 && changes.iter().any(|change| matches!(change, Change::NarrowStep(_)));
        let change = match op {
            Op::Cast(Cast::SignExtend | Cast::ZeroExtend, narrow) if function.ty(narrow) == Type::I32 => {
                self.get_step(narrow).map(Change::NarrowStep)
            }
            _ => {
                let step = function.propagate_stride(ty, op, |operand| self.get_step(operand));
                step.map(if is_narrow { Change::NarrowStep } else { Change::Step })
            }
        };
        Some(change.unwrap_or(Change::FromCounters))
    }

    /// Returns the constant that each iteration adds to `value`. Only the low 32 bits are certain to follow it.
    pub fn get_step(&self, value: Value) -> Option<i64> {
        match self.changes.get(&value) {
            None => Some(0),
            Some(Change::Step(step) | Change::NarrowStep(step)) => Some(*step),
            Some(_) => None,
        }
    }

    pub fn get_exact_step(&self, value: Value) -> Option<i64> {
        self.get_step(value).filter(|_| !matches!(self.changes.get(&value), Some(Change::NarrowStep(_))))
    }

    pub fn is_invariant(&self, value: Value) -> bool {
        !self.changes.contains_key(&value)
    }

    /// Returns whether `value` depends on anything but the counters and invariants.
    pub fn is_data_dependent(&self, value: Value) -> bool {
        self.changes.get(&value) == Some(&Change::DataDependent)
    }

    /// Returns whether the memory behind `pointer` stays the same throughout the loop.
    pub fn preserves_memory(&self, function: &Function, objects: &Objects, pointer: Value) -> bool {
        let is_disjoint = |&other: &Value| !objects.may_alias(function, pointer, other);
        self.written_pointers.as_ref().is_some_and(|written| written.iter().all(is_disjoint))
    }

    pub fn guard(&self) -> Option<Guard> {
        self.guard
    }
}

fn strip_assumptions(function: &Function, value: Value) -> Value {
    if let Op::Assume(operand, ..) = function.op(value) { strip_assumptions(function, operand) } else { value }
}

fn has_opcode(stmt: &Stmt, predicate: impl Fn(Opcode) -> bool) -> bool {
    matches!(stmt, Stmt::Instruction(instruction) if predicate(instruction.opcode))
}

fn find_guard(function: &Function, head: Label, body: &Block) -> Option<Guard> {
    let precedes_guard = |stmt: &Stmt| {
        matches!(stmt, Stmt::Let(_) | Stmt::Load { .. }) || has_opcode(stmt, |it| it == Opcode::PollCancellation)
    };
    let index = body.stmts.iter().position(|stmt| !precedes_guard(stmt))?;
    Some(Guard { index, condition: match_exit_test(function, head, &body.stmts[index])? })
}

/// Returns the condition of an `if` that does nothing but leave the loop with this head when it is true.
pub fn match_exit_test(function: &Function, head: Label, stmt: &Stmt) -> Option<Value> {
    let Stmt::If { condition, then, otherwise, exit } = stmt else { return None };
    let computes_results = |stmt: &Stmt| {
        matches!(stmt, Stmt::Let(_)) || has_opcode(stmt, |it| matches!(it, Opcode::Get(_) | Opcode::Set(_)))
    };
    let exits = then.stmts.iter().all(computes_results) && ![*exit, head].contains(&then.end.as_ref()?.target);
    let continues = otherwise.stmts.is_empty() && otherwise.end.as_ref()?.target == *exit;
    (exits && continues && function.labels[*exit].is_empty()).then_some(*condition)
}

fn find_written_pointers(body: &Block) -> Option<FxHashSet<Value>> {
    let mut pointers = Some(FxHashSet::default());
    body.walk(&mut |stmt| match stmt {
        Stmt::Atomic { .. } | Stmt::Call { .. } | Stmt::Barrier | Stmt::Fence => pointers = None,
        _ if stmt.access().is_some_and(|at| at.volatile) => pointers = None,
        Stmt::Store { at, .. } => pointers.iter_mut().for_each(|pointers| _ = pointers.insert(at.pointer)),
        _ => {}
    });
    pointers
}
