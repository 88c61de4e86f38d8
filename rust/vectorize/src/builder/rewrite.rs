//! Drivers for passes that replace some statements. The statements that stay keep their values and labels.

use super::{AccessBuilder, Builder};
use crate::Context;
use clove_ir::{Access, Block, Function, Stmt, Values};

/// Replaces the body of `function` with the one that `build` returns, if any.
pub fn rewrite_body(function: &mut Function, context: &Context, build: impl FnOnce(&Builder) -> Option<Block>) -> bool {
    let builder = Builder::new(context, function, function.clone_without_body());
    let Some(body) = build(&builder) else { return false };
    *function = builder.finish(body);
    true
}

/// Calls `replace` for each statement. If it returns false, the statement follows whatever it added, and its blocks
/// are visited.
pub fn rewrite_statements(
    function: &mut Function,
    context: &Context,
    mut replace: impl FnMut(&Builder, &Stmt) -> bool,
) -> bool {
    rewrite_body(function, context, |builder| {
        let mut has_changed = false;
        let body = builder.rewrite_block(&builder.source.body, &mut |stmt| {
            let is_replaced = replace(builder, stmt);
            has_changed |= is_replaced;
            is_replaced
        });
        has_changed.then_some(body)
    })
}

/// Replaces each load, store and atomic operation for which `replace` returns results.
pub fn rewrite_accesses(
    function: &mut Function,
    context: &Context,
    mut replace: impl FnMut(&AccessBuilder) -> Option<Values>,
) -> bool {
    rewrite_statements(function, context, |builder, stmt| {
        let results = AccessBuilder::new(builder, stmt).and_then(|access| replace(&access));
        results.inspect(|results| builder.define(&builder.source.results(stmt)[..results.len()], results)).is_some()
    })
}

/// Gives each load, store and atomic operation the address and attributes that `update` returns, if any.
pub fn update_accesses(
    function: &mut Function,
    context: &Context,
    mut update: impl FnMut(&AccessBuilder) -> Option<Access>,
) -> bool {
    rewrite_statements(function, context, |builder, stmt| {
        let at = AccessBuilder::new(builder, stmt).and_then(|access| update(&access).filter(|at| *at != access.at));
        at.inspect(|&at| builder.push(stmt.clone().with_access(at))).is_some()
    })
}

impl Builder<'_> {
    /// Like [`rewrite_statements`], for one block.
    pub fn rewrite_block(&self, block: &Block, replace: &mut dyn FnMut(&Stmt) -> bool) -> Block {
        self.build_block(|| {
            for stmt in &block.stmts {
                self.inherit_location(stmt);
                if !replace(stmt) {
                    self.push(stmt.map_blocks(|inner| self.rewrite_block(inner, replace)));
                }
            }
            block.end.clone()
        })
    }
}
