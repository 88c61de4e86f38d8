//! Classifies the loops whose exit depends on memory that other work-items write.

use super::{Induction, find_escaping_jumps};
use crate::Objects;
use clove_ir::{Access, AtomicOp, Block, Cast, Compare, Function, Label, Op, Stmt, Value};
use rustc_hash::FxHashSet;

/// A polling loop with no more statements than this does no other work.
const MAX_SPIN_LOOP_SIZE: usize = 24;

/// Returns whether `stmt` can observe another work-item's store without a barrier.
pub fn is_synchronizing(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Atomic { .. } | Stmt::Fence) || matches!(stmt, Stmt::Load { at, .. } if at.volatile)
}

pub fn has_wait_loop(function: &Function, objects: &Objects, calls_synchronize: bool) -> bool {
    function.body.any(&|stmt| may_wait(function, objects, stmt, calls_synchronize))
}

/// Returns whether `stmt` is a loop that may not end until another work-item has run. This is conservative.
/// `calls_synchronize` says whether any callee has a [synchronizing](is_synchronizing) statement.
pub fn may_wait(function: &Function, objects: &Objects, stmt: &Stmt, calls_synchronize: bool) -> bool {
    let Stmt::Loop { head, body, .. } = stmt else { return false };
    let is_call = |stmt: &Stmt| calls_synchronize && matches!(stmt, Stmt::Call { .. });
    if !body.any(&|stmt| is_synchronizing(stmt) || is_call(stmt)) || body.any(&|stmt| matches!(stmt, Stmt::Barrier)) {
        return false;
    }
    let induction = Induction::compute(function, *head, body);
    let is_counted = |condition| !induction.is_data_dependent(condition) && !induction.is_invariant(condition);
    if induction.guard().is_some_and(|guard| is_counted(guard.condition)) {
        return false;
    }
    let has_fence = body.any(&|stmt| matches!(stmt, Stmt::Fence));
    let is_private = |pointer| objects.find_object(function, pointer).is_some_and(|object| objects.is_private(object));
    let tainted = find_dependent_values(function, objects, body, |stmt| match stmt {
        Stmt::Load { at, .. } => (at.volatile || has_fence) && !is_private(at.pointer),
        _ => is_synchronizing(stmt) || is_call(stmt),
    });
    body.any(&|stmt| {
        matches!(stmt, Stmt::If { condition, .. } if tainted.contains(condition))
            && !find_escaping_jumps(std::slice::from_ref(stmt)).is_empty()
            && !exits_on_successful_exchange(function, *head, body, stmt)
    })
}

/// Returns the values in `body` that depend on a result of a statement that satisfies `is_source`.
fn find_dependent_values(
    function: &Function,
    objects: &Objects,
    body: &Block,
    is_source: impl Fn(&Stmt) -> bool,
) -> FxHashSet<Value> {
    // The pointers through which such values may be stored. `None` stands for any, as in a callee.
    let (mut dependent, mut stored) = (FxHashSet::default(), FxHashSet::<Option<Value>>::default());
    let record_stores = |stored: &mut FxHashSet<_>, stmt: &Stmt| match stmt {
        Stmt::Store { at, .. } | Stmt::Atomic { at, .. } => _ = stored.insert(Some(at.pointer)),
        Stmt::Call { .. } => _ = stored.insert(None),
        _ => {}
    };
    loop {
        let previous = (dependent.len(), stored.len());
        let pass_arguments = |dependent: &mut FxHashSet<Value>, target: Label, args: &[Value]| {
            for (&param, arg) in function.labels[target].iter().zip(args) {
                if dependent.contains(arg) {
                    dependent.insert(param);
                }
            }
        };
        body.walk(&mut |stmt| match stmt {
            Stmt::Loop { head, args, .. } => pass_arguments(&mut dependent, *head, args),
            _ => {
                let may_read = |at: &Access, pointer: &Option<Value>| {
                    pointer.is_none_or(|it| objects.may_alias(function, it, at.pointer))
                };
                let reads_stored = match stmt {
                    Stmt::Load { at, .. } => stored.iter().any(|it| may_read(at, it)),
                    _ => matches!(stmt, Stmt::Call { .. }) && !stored.is_empty(),
                };
                if reads_stored
                    || is_source(stmt)
                    || function.operands(stmt).iter().any(|value| dependent.contains(value))
                {
                    dependent.extend(function.results(stmt));
                    // What a branch stores depends on its condition.
                    stmt.walk(&mut |inner| record_stores(&mut stored, inner));
                }
            }
        });
        body.walk_jumps(&mut |jump| pass_arguments(&mut dependent, jump.target, &jump.args));
        if (dependent.len(), stored.len()) == previous {
            return dependent;
        }
    }
}

/// Returns whether `branch` leaves the loop when a compare-and-exchange finds the value that was last read. Such a
/// loop is lock-free: it repeats only because another work-item has made progress.
fn exits_on_successful_exchange(function: &Function, head: Label, body: &Block, branch: &Stmt) -> bool {
    let Stmt::If { condition, then, otherwise, exit } = branch else { return false };
    let Op::Compare(op @ (Compare::Eq | Compare::Ne), a, b) = function.op(*condition) else { return false };
    let on_success = if op == Compare::Eq { then } else { otherwise };
    let is_read = |value| {
        let value = strip_reinterpret(function, value);
        body.any(&|stmt| stmt.access().is_some() && function.results(stmt).contains(&value))
    };
    let is_last_read =
        |value| match function.labels[head].iter().position(|&it| it == strip_reinterpret(function, value)) {
            Some(index) => {
                let mut are_all_read = true;
                body.walk_jumps(&mut |jump| are_all_read &= jump.target != head || is_read(jump.args[index]));
                are_all_read
            }
            None => is_read(value),
        };
    on_success.end.as_ref().is_some_and(|jump| ![head, *exit].contains(&jump.target))
        && body.any(&|stmt| {
            matches!(stmt, Stmt::Atomic { op: AtomicOp::CompareExchange, result, values, .. }
                if [[a, b], [b, a]].contains(&[*result, values[0]]) && is_last_read(values[0]))
        })
}

fn strip_reinterpret(function: &Function, value: Value) -> Value {
    if let Op::Cast(Cast::Reinterpret, bits) = function.op(value) { bits } else { value }
}

/// Returns whether `stmt` is a loop that retries an exchange at one address with a new value, as an atomic sum of
/// floats does. Lanes with the same address would make one another fail.
pub fn is_retry_loop(function: &Function, stmt: &Stmt) -> bool {
    let Stmt::Loop { head, body, .. } = stmt else { return false };
    let is_exchange = |stmt: &&Stmt| matches!(stmt, Stmt::Atomic { op, .. } if op.binary().is_none());
    let exchanges: Vec<_> = list_own_statements(body).into_iter().filter(is_exchange).collect();
    if exchanges.is_empty() || body.any(&|stmt| matches!(stmt, Stmt::Barrier | Stmt::WorkItems { .. })) {
        return false;
    }
    let induction = Induction::compute(function, *head, body);
    let has_new_value = |stmt: &&Stmt| {
        matches!(stmt, Stmt::Atomic { op, values, .. } if !induction.is_invariant(values[0])
            && (*op == AtomicOp::Exchange || function.op(strip_reinterpret(function, values[0])) == Op::Bound))
    };
    exchanges.iter().filter_map(|stmt| stmt.access()).any(|at| induction.is_invariant(at.offset))
        && exchanges.iter().any(has_new_value)
}

/// Returns whether `stmt` is a loop that probably waits, because it polls one address and does little else. This is a
/// heuristic for the cost model.
pub fn is_spin_loop(function: &Function, objects: &Objects, stmt: &Stmt) -> bool {
    let Stmt::Loop { head, body, .. } = stmt else { return false };
    if !may_wait(function, objects, stmt, false) || is_retry_loop(function, stmt) {
        return false;
    }
    let (induction, is_short) = (Induction::compute(function, *head, body), body.size() <= MAX_SPIN_LOOP_SIZE);
    list_own_statements(body).into_iter().any(|stmt| match stmt {
        Stmt::Atomic { op, at, .. } if op.binary().is_none() => induction.is_invariant(at.offset),
        _ => is_short && is_synchronizing(stmt) && stmt.access().is_some_and(|at| induction.is_invariant(at.offset)),
    })
}

/// Returns the statements of a loop body that are not in an inner loop.
fn list_own_statements(block: &Block) -> Vec<&Stmt> {
    let (mut stmts, mut worklist) = (Vec::new(), vec![block]);
    while let Some(block) = worklist.pop() {
        stmts.extend(&block.stmts);
        worklist.extend(block.stmts.iter().filter(|stmt| stmt.head().is_none()).flat_map(Stmt::blocks));
    }
    stmts
}
