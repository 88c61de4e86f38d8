//! Replaces the calls to the functions that the pipeline has chosen by their bodies.

use super::Context;
use crate::rewrite::{FoldingBuilder, Rewriter, Transform, rewrite_function};
use clove_ir::{Function, FunctionId, Stmt, Values};
use rustc_hash::FxHashMap;

pub fn inline_calls(function: &mut Function, context: &mut Context) -> bool {
    let is_inlined =
        |stmt: &Stmt| matches!(stmt, Stmt::Call { function, .. } if context.inlined.contains_key(function));
    let has_calls = function.body.any(&is_inlined);
    if has_calls {
        rewrite_function(function, &context.objects, Inliner(&context.inlined));
    }
    has_calls
}

struct Inliner<'a>(&'a FxHashMap<FunctionId, Function>);

impl Transform for Inliner<'_> {
    fn rewrite_statement(rewriter: &mut Rewriter<Self>, builder: &mut FoldingBuilder, stmt: &Stmt) -> Option<Values> {
        let Stmt::Call { results, function, args, location } = stmt else { return None };
        let callee = rewriter.transform.0.get(function)?;
        let args = rewriter.map_values(builder, args);
        let exit = builder.begin_scope(&rewriter.source.types(results));
        let mut callee_rewriter = Rewriter::new(callee, &args, exit, ());
        callee_rewriter.call_site = *location;
        callee_rewriter.copy_block(builder, &callee.body);
        Some(builder.end())
    }
}
