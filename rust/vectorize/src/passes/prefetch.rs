//! Prefetches where the processor would not.

use crate::Context;
use crate::builder::{AccessBuilder, Builder, rewrite_body};
use clove_ir::{AccessStrategy, Block, Function, Opcode, Stmt};
use clove_opt::analysis::Induction;

/// How many iterations ahead a loop prefetches.
const PREFETCH_DISTANCE: i64 = 6;
/// The processor predicts shorter steps by itself.
const MIN_PREFETCHED_STEP: u64 = 1024;
/// Smaller objects stay in the cache.
pub const MIN_PREFETCHED_SIZE: i64 = 2 << 20;

pub fn insert_prefetches(function: &mut Function, context: &mut Context) -> bool {
    rewrite_body(function, context, |builder| {
        let mut has_changed = false;
        let body = rewrite_block(builder, &builder.source.body, None, &mut has_changed);
        has_changed.then_some(body)
    })
}

/// `induction` is that of the innermost loop around `block`.
fn rewrite_block(builder: &Builder, block: &Block, induction: Option<&Induction>, has_changed: &mut bool) -> Block {
    builder.rewrite_block(block, &mut |stmt| match stmt {
        Stmt::Loop { head, body, .. } if builder.context.is_optimized_tier() => {
            let induction = Induction::compute(builder.source, *head, body);
            builder.push(stmt.map_blocks(|body| rewrite_block(builder, body, Some(&induction), has_changed)));
            true
        }
        _ => {
            if let Some(access) = AccessBuilder::new(builder, stmt).filter(|access| !access.is_write) {
                *has_changed |=
                    prefetch_for_exchange(&access) || induction.and_then(|it| prefetch_ahead(&access, it)).is_some();
            }
            false
        }
    })
}

/// A compare-and-exchange nearly always follows such a load, and would fetch the cache line again to own it.
fn prefetch_for_exchange(access: &AccessBuilder) -> bool {
    let is_exchanged = access.at.volatile && access.builder.context.summary.exchanged.contains(&access.object);
    let span = access.get_span().filter(|span| is_exchanged && span.stride == 0);
    let address = span.map(|span| access.build_lowest_address(span));
    address.inspect(|&address| access.builder.execute(Opcode::PrefetchForWrite, &[address], None)).is_some()
}

fn prefetch_ahead(access: &AccessBuilder, induction: &Induction) -> Option<()> {
    let builder = access.builder;
    let span = access.get_span().filter(|_| access.at.vector.strategy == AccessStrategy::Interleaved)?;
    let step = induction.get_step(access.at.offset)?.wrapping_mul(access.scale());
    (access.get_static_size()? >= MIN_PREFETCHED_SIZE && step.unsigned_abs() >= MIN_PREFETCHED_STEP).then(|| {
        let address = access.build_lowest_address(span);
        for line in (0..span.size).step_by(builder.context.target.cache_line_size as usize) {
            let distance = step.wrapping_mul(PREFETCH_DISTANCE).wrapping_add(line);
            builder.execute(Opcode::Prefetch, &[builder.displace_constant(address, distance)], None);
        }
    })
}
