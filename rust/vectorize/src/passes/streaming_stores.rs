//! Lets stores bypass the cache if their buffer is too large for it and is written only once. That saves reading each
//! cache line before it is overwritten.

use crate::Context;
use crate::builder::update_accesses;
use clove_ir::{AccessStrategy, Function};

pub fn mark_streaming_stores(function: &mut Function, context: &mut Context) -> bool {
    let uncached_parameters = context.objects.specialization.uncached_parameters;
    uncached_parameters != 0
        && update_accesses(function, context, |access| {
            let mut at = access.at;
            at.vector.is_streaming = access.is_write
                && at.vector.strategy == AccessStrategy::Interleaved
                && uncached_parameters.unbounded_shr(access.find_parameter()? as u32) & 1 == 1
                && [None, access.object].iter().all(|object| !context.summary.reused.contains(object));
            Some(at)
        })
}
