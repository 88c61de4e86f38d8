//! Where values and labels are defined and used, and a data-flow solver over those edges.

use clove_ir::{Binary, Function, Label, Op, Stmt, Value};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

/// Returns the operands of `value` if it is `x op constant`.
pub fn split_constant(function: &Function, value: Value, op: Binary) -> Option<(Value, i64)> {
    match function.op(value) {
        Op::Binary(actual, x, constant) if actual == op => Some((x, function.signed_constant(constant)?)),
        _ => None,
    }
}

/// Returns the labels outside `stmts` that they jump to.
pub fn find_escaping_jumps(stmts: &[Stmt]) -> Vec<Label> {
    let (mut visited, mut targets) = (FxHashSet::default(), Vec::new());
    for stmt in stmts {
        stmt.walk(&mut |inner| visited.extend(inner.exit().into_iter().chain(inner.head())));
        for block in stmt.blocks() {
            block.walk_jumps(&mut |jump| targets.extend(visited.insert(jump.target).then_some(jump.target)));
        }
    }
    targets
}

/// Returns the arguments that each label parameter can receive, with a loop's initial value first.
pub fn find_sources(function: &Function) -> SecondaryMap<Value, Vec<Value>> {
    let mut sources = SecondaryMap::<Value, Vec<Value>>::new();
    let mut record = |target: Label, args: &[Value]| {
        function.labels[target].iter().zip(args).for_each(|(&param, &arg)| sources[param].push(arg));
    };
    function.body.walk(&mut |stmt| {
        if let Stmt::Loop { head, args, .. } = stmt {
            record(*head, args);
        }
    });
    function.body.walk_jumps(&mut |jump| record(jump.target, &jump.args));
    sources
}

pub fn count_uses(function: &Function) -> SecondaryMap<Value, u32> {
    let mut use_counts = SecondaryMap::new();
    function.body.walk(&mut |stmt| function.operands(stmt).into_iter().for_each(|value| use_counts[value] += 1));
    function.body.walk_jumps(&mut |jump| jump.args.iter().for_each(|&value| use_counts[value] += 1));
    use_counts
}

/// Visits each use of a value by `stmt` or by anything inside it.
pub fn for_each_use(function: &Function, stmt: &Stmt, mut visit: impl FnMut(Value)) {
    stmt.walk(&mut |inner| function.operands(inner).into_iter().for_each(&mut visit));
    for block in stmt.blocks() {
        block.walk_jumps(&mut |jump| jump.args.iter().copied().for_each(&mut visit));
    }
}

/// Returns the fixpoint of a monotonic `transfer` function, starting from `initial` for every value. `transfer` takes a
/// value, its [sources](find_sources) and the current solution, in which it may read the value's operands and sources.
pub fn solve_dataflow<T: Copy + PartialEq>(
    function: &Function,
    initial: T,
    transfer: impl Fn(Value, &[Value], &SecondaryMap<Value, T>) -> T,
) -> SecondaryMap<Value, T> {
    let sources = find_sources(function);
    let mut users = SecondaryMap::<Value, Vec<Value>>::new();
    for (value, (_, op)) in &function.values {
        op.operands().iter().chain(&sources[value]).for_each(|&input| users[input].push(value));
    }
    let mut solution = SecondaryMap::with_default(initial);
    let mut worklist: VecDeque<Value> = function.values.keys().collect();
    while let Some(value) = worklist.pop_front() {
        let result = transfer(value, &sources[value], &solution);
        if std::mem::replace(&mut solution[value], result) != result {
            worklist.extend(&users[value]);
        }
    }
    solution
}
