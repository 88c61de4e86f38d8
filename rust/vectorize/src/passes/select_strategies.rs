//! Gives each load and store the cheapest strategy for the addresses that its lanes are likely to have.

use crate::analysis::{AccessPattern, Strides};
use crate::builder::update_accesses;
use crate::{Context, Remark};
use clove_ir::{AccessStrategy, Function};
use clove_opt::analysis::ValueRanges;

pub fn select_strategies(function: &mut Function, context: &mut Context) -> bool {
    let (strides, ranges) =
        (Strides::from_shapes(function), ValueRanges::compute(function, context.objects.specialization));
    update_accesses(function, context, |access| {
        let pattern =
            AccessPattern::new(access.builder.source, context, &strides, &ranges, &access.as_memory_access()?);
        let strategy = pattern.select_strategy(context);
        if matches!(strategy, AccessStrategy::GatherScatter | AccessStrategy::Window) {
            for part in context.get_parts(&access.at, access.size()) {
                context.add_remark(part.location, if access.is_write { Remark::Scatter } else { Remark::Gather });
            }
        }
        let mut at = access.with_strategy(strategy).at;
        if strategy == AccessStrategy::Table {
            at.vector.table_size = pattern.get_table_size()? as u32;
        }
        Some(at)
    })
}
