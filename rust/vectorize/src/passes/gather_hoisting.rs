//! Gathers before an innermost loop what all its iterations would, even behind a branch. The hoisted gather skips the
//! lanes that are out of bounds, and the bounds check stays in the loop.

use super::bounds_checks::check_lanes;
use super::lower_accesses::has_gather_or_scatter;
use crate::Context;
use crate::analysis::{find_operations, is_innermost_loop};
use crate::builder::{AccessBuilder, Cloner, rewrite_statements};
use clove_ir::{AccessStrategy, Function, InBounds, Stmt, Value};
use clove_opt::analysis::Induction;
use rustc_hash::FxHashMap;

pub fn hoist_gathers(function: &mut Function, context: &mut Context) -> bool {
    context.is_optimized_tier()
        && rewrite_statements(function, context, |builder, stmt| {
            let (Stmt::Loop { head, body, .. }, true) = (stmt, is_innermost_loop(stmt)) else { return false };
            let (induction, operations) =
                (Induction::compute(builder.source, *head, body), find_operations(&body.stmts));
            let (mut cloner, mut hoisted) = (Cloner::new(builder), FxHashMap::<Value, Value>::default());
            body.walk(&mut |inner| {
                let Some(access) = AccessBuilder::new(builder, inner).filter(|it| can_hoist(it, &induction)) else {
                    return;
                };
                let access = access.with_offset(cloner.rematerialize(access.at.offset, &operations));
                let access = access.with_mask(Some(access.test_lane_bounds())).with_in_bounds(InBounds::ActiveLanes);
                hoisted.insert(
                    builder.source.results(inner)[0],
                    access.with_strategy(AccessStrategy::GatherScatter).emit()[0],
                );
            });
            if hoisted.is_empty() {
                return false;
            }
            let mut replace_load = |inner: &Stmt| {
                let results = builder.source.results(inner);
                let Some(&value) = results.first().and_then(|result| hoisted.get(result)) else { return false };
                AccessBuilder::new(builder, inner).inspect(|access| _ = check_lanes(access));
                builder.define(results, &[value]);
                true
            };
            builder.push(stmt.map_blocks(|body| builder.rewrite_block(body, &mut replace_load)));
            true
        })
}

fn can_hoist(access: &AccessBuilder, induction: &Induction) -> bool {
    let (builder, at) = (access.builder, access.at);
    !access.is_write
        && access.count == 1
        && access.object.is_some()
        && matches!(at.vector.strategy, AccessStrategy::GatherScatter | AccessStrategy::Window)
        && builder.length(at.offset) > 1
        && induction.is_invariant(at.offset)
        && induction.preserves_memory(builder.source, &builder.context.objects, at.pointer)
        && has_gather_or_scatter(access)
}
