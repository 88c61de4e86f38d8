//! Computes the ids of a kernel whose work-groups are [flattened](crate::Specialization::unflattened_size) into one
//! row, so that its sub-groups, which span rows, are vectors.

use super::Context;
use crate::rewrite::{FoldingBuilder, Rewriter};
use clove_ir::{Binary, Function, Op, Query, Type};

pub fn flatten_groups(function: &mut Function, context: &mut Context) -> bool {
    let Some(size) = context.objects.specialization.unflattened_size else { return false };
    let mut builder = FoldingBuilder::new(function, &context.objects);
    let mut rewriter = Rewriter::new(function, &builder.function().params, builder.function().exit, ());
    for (value, &(_, op)) in &function.values {
        let Op::Query(query @ (Query::LocalId | Query::GlobalId | Query::LocalSize), dimension) = op else { continue };
        let (extent, stride) = (size[usize::from(dimension)], size[..dimension.into()].iter().product());
        let flat_id = builder.op(Type::I64, Op::Query(Query::LocalId, 0));
        let quotient = builder.binary_with_constant(Binary::UDiv, flat_id, stride);
        let local_id = builder.binary_with_constant(Binary::URem, quotient, extent);
        let replacement = match query {
            Query::LocalSize => builder.constant(Type::I64, extent),
            Query::LocalId => local_id,
            _ => {
                let [group, first_group, enqueued_size, offset] =
                    [Query::GroupId, Query::FirstGroup, Query::EnqueuedLocalSize, Query::LaunchOffset]
                        .map(|query| builder.op(Type::I64, Op::Query(query, dimension)));
                let group = builder.binary(Binary::Add, group, first_group);
                let start = builder.binary(Binary::Mul, group, enqueued_size);
                let start = builder.binary(Binary::Add, start, offset);
                builder.binary(Binary::Add, start, local_id)
            }
        };
        rewriter.define(&[value], &[replacement]);
    }
    rewriter.copy_block(&mut builder, &function.body);
    *function = builder.finish();
    true
}
