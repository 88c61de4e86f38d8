//! Finds the memory that a whole column of work-groups reads, as in a matrix product.

use clove_ir::{Function, Op, Query, Stmt};
use clove_opt::Objects;
use clove_opt::analysis::solve_dataflow;

/// Returns the size in bytes of the largest buffer that a loop reads at offsets which depend on the position of the
/// work-group in the dimension `inner`, but not in `middle`.
pub fn find_column_reuse(function: &Function, objects: &Objects, [inner, middle]: [usize; 2]) -> Option<u64> {
    let dimensions = solve_dataflow(function, 0u8, |value, sources, dimensions| match function.op(value) {
        Op::Query(Query::GlobalId | Query::GroupId, dimension) => 1 << dimension,
        op => op.operands().iter().chain(sources).fold(0, |bits, &input| bits | dimensions[input]),
    });
    let mut size = None;
    for_each_statement_in_loops(&function.body.stmts, false, &mut |stmt| {
        if let Stmt::Load { at, .. } = stmt
            && dimensions[at.offset] & (1 << inner | 1 << middle) == 1 << inner
            && let Some(object) = objects.find_object(function, at.pointer).filter(|&it| !objects.is_in_scratch(it))
        {
            size = size.max(objects.get_size(object));
        }
    });
    size
}

fn for_each_statement_in_loops(stmts: &[Stmt], is_in_loop: bool, visit: &mut impl FnMut(&Stmt)) {
    for stmt in stmts {
        if is_in_loop {
            visit(stmt);
        }
        for block in stmt.blocks() {
            for_each_statement_in_loops(&block.stmts, is_in_loop || stmt.head().is_some(), visit);
        }
    }
}
