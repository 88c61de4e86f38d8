//! Removes what depends on work-groups from a kernel whose grouping is free. Such a kernel observes its work-groups
//! only if each has one work-item, so lanes can then span work-groups.

use super::Context;
use crate::Grouping;
use crate::rewrite::{FoldingBuilder, Rewriter, Transform};
use clove_ir::{Binary, Function, Op, Query, Stmt, Type, Values};

pub fn merge_groups(function: &mut Function, context: &mut Context) -> bool {
    if !matches!(context.objects.specialization.grouping, Grouping::Free { .. }) || !observes_groups(function) {
        return false;
    }
    let mut builder = FoldingBuilder::new(function, &context.objects);
    let mut rewriter = Rewriter::new(function, &builder.function().params, builder.function().exit, BarrierRemover);
    for (value, &(_, op)) in &function.values {
        let replacement = match op {
            Op::Query(Query::LocalId, _) => builder.constant(Type::I64, 0),
            Op::Query(Query::GroupId, dimension) => {
                let [id, offset] = [Query::GlobalId, Query::GlobalOffset]
                    .map(|query| builder.op(Type::I64, Op::Query(query, dimension)));
                builder.binary(Binary::Sub, id, offset)
            }
            _ => continue,
        };
        rewriter.define(&[value], &[replacement]);
    }
    rewriter.copy_block(&mut builder, &function.body);
    *function = builder.finish();
    true
}

/// Returns whether `function` has a barrier or a sub-group operation, or queries a local id or a group id.
pub fn observes_groups(function: &Function) -> bool {
    function.values.values().any(|(_, op)| matches!(op, Op::Query(Query::LocalId | Query::GroupId, _)))
        || function.body.any(&|stmt| matches!(stmt, Stmt::Barrier | Stmt::SubGroup { .. }))
}

struct BarrierRemover;

impl Transform for BarrierRemover {
    fn rewrite_statement(_: &mut Rewriter<Self>, _: &mut FoldingBuilder, stmt: &Stmt) -> Option<Values> {
        matches!(stmt, Stmt::Barrier).then(Values::new)
    }
}
