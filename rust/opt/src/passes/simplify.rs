//! Constant folding, algebraic identities, common subexpression elimination and load forwarding: a plain copy through
//! the [`FoldingBuilder`](crate::rewrite::FoldingBuilder).

use super::Context;
use crate::rewrite::rewrite_function;
use clove_ir::Function;

pub fn simplify(function: &mut Function, context: &mut Context) -> bool {
    let original_size = function.body.size();
    rewrite_function(function, &context.objects, ());
    super::eliminate_dead_code(function);
    function.body.size() < original_size
}
