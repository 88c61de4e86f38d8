//! Dead code elimination for pure operations and label parameters. Loads stay, because they may fault.

use crate::analysis::find_sources;
use clove_ir::{Block, Function, Label, Stmt, Value, Values};
use cranelift_entity::{EntitySet, PrimaryMap};

/// Returns whether anything was removed.
pub fn eliminate_dead_code(function: &mut Function) -> bool {
    let sources = find_sources(function);
    let mut worklist = function.labels[function.exit].to_vec();
    function.body.walk(&mut |stmt| {
        if !matches!(stmt, Stmt::Let(_) | Stmt::Loop { .. }) {
            worklist.extend(function.operands(stmt));
        }
    });
    let mut live = EntitySet::new();
    while let Some(value) = worklist.pop() {
        if live.insert(value) {
            worklist.extend(function.op(value).operands());
            worklist.extend(&sources[value]);
        }
    }
    let has_changed = sweep_block(&mut function.body, &function.labels, &live);
    function.labels.values_mut().for_each(|params| params.retain(|param| live.contains(*param)));
    has_changed
}

fn sweep_block(block: &mut Block, labels: &PrimaryMap<Label, Values>, live: &EntitySet<Value>) -> bool {
    let remove_dead_arguments = |target: Label, args: &mut Values| {
        let mut params = labels[target].iter();
        args.retain(|_| params.next().is_some_and(|&param| live.contains(param)));
        args.len() < labels[target].len()
    };
    let original_length = block.stmts.len();
    block.stmts.retain(|stmt| !matches!(stmt, Stmt::Let(value) if !live.contains(*value)));
    let mut has_changed = block.stmts.len() < original_length;
    for stmt in &mut block.stmts {
        if let Stmt::Loop { head, args, .. } = stmt {
            has_changed |= remove_dead_arguments(*head, args);
        }
        stmt.blocks_mut().into_iter().for_each(|inner| has_changed |= sweep_block(inner, labels, live));
    }
    if let Some(jump) = &mut block.end {
        has_changed |= remove_dead_arguments(jump.target, &mut jump.args);
    }
    has_changed
}
