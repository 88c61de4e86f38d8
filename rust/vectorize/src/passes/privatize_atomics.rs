//! Redirects the atomic operations of a [reduction](crate::Reduction) to a copy of its buffer for each thread. The
//! runtime allocates the copies and combines them.

use crate::Context;
use crate::builder::update_accesses;
use clove_ir::Function;
use clove_opt::LaunchParameter;

pub fn privatize_atomics(function: &mut Function, context: &mut Context) -> bool {
    !context.summary.reductions.is_empty()
        && update_accesses(function, context, |access| {
            let (reduction, parameter) = (context.summary.reductions.get(&access.object?)?, access.find_parameter()?);
            let is_suitable = !access.is_in_scratch()
                && (1..=context.max_reduction_size).contains(&(access.get_static_size()? as u64))
                && context.objects.specialization.get_constant(LaunchParameter::Misalignment(parameter)) == Some(0);
            let mut at = access.at;
            at.vector.is_privatized = is_suitable;
            context.metadata.borrow_mut().reductions.extend(is_suitable.then_some((parameter, *reduction)));
            Some(at)
        })
}
