//! Replaces parameters by constants: the kernel's by those of the specialization, and a callee's by those that all its
//! calls pass. Image functions shrink tenfold once their format is known, and can then be inlined.

use super::Context;
use crate::LaunchParameter;
use crate::rewrite::{FoldingBuilder, Rewriter};
use clove_ir::Function;

pub fn specialize_arguments(function: &mut Function, context: &mut Context) -> bool {
    let get_constant = |index: usize| match function.is_entry {
        true => context.objects.specialization.get_constant(LaunchParameter::Scalar(index)),
        false => *context.common_arguments.get(index)?,
    };
    if (0..function.params.len()).all(|index| get_constant(index).is_none()) {
        return false;
    }
    let mut builder = FoldingBuilder::new(function, &context.objects);
    let mut params = builder.function().params.clone();
    for (index, param) in params.iter_mut().enumerate() {
        if let Some(bits) = get_constant(index) {
            *param = builder.constant(builder.ty(*param), bits);
        }
    }
    Rewriter::new(function, &params, builder.function().exit, ()).copy_block(&mut builder, &function.body);
    *function = builder.finish();
    true
}
