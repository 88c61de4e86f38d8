//! The passes from scalar IR to vector IR that LLVM can take as it is, one to a file.

mod barrier_lowering;
mod bounds_checks;
mod cancellation_polls;
mod coarsening;
mod component_fusion;
mod gather_hoisting;
mod group_accesses;
mod interior_splitting;
mod local_layout;
mod loop_versioning;
mod lower_accesses;
mod lower_atomics;
mod lower_sub_groups;
mod narrow_indices;
mod outlining;
mod pack_accesses;
mod partial_unroll;
mod prefetch;
mod privatize_atomics;
mod resolve_pointers;
mod scalarize;
mod select_strategies;
mod streaming_stores;
mod stride_speculation;
mod wait_lowering;
mod widen;
mod work_item_loops;

use crate::Context;
use clove_ir::Function;
use clove_opt::{Pass, eliminate_dead_code};
use std::sync::LazyLock;

pub use coarsening::build_coarsened_function;

pub type VectorPass = Pass<fn(&mut Function, &mut Context) -> bool>;

const DCE: VectorPass = Pass::optional("dce", |function, _| eliminate_dead_code(function));

/// This runs on the entry function, in scalar IR, before the factor is chosen.
pub const LAY_OUT_LOCAL: VectorPass = Pass::optional("lay-out-local", local_layout::lay_out_local_arrays);

/// This runs on the entry function once the factor is chosen. The row count becomes 1 if it changes nothing.
pub const COARSEN: VectorPass = Pass::optional("coarsen", coarsening::coarsen);

/// These turn the entry function, in scalar IR, from a function of one work-item into one of a work-group.
pub const REGION_PASSES: [VectorPass; 5] = [
    Pass::optional("partial-unroll", partial_unroll::unroll_loops_partially),
    Pass::required("lower-barriers", barrier_lowering::lower_barriers),
    Pass::optional("split-interior", interior_splitting::split_interiors),
    Pass::required("lower-waits", wait_lowering::lower_waits),
    DCE,
];

/// These run on every function.
pub const VECTOR_PASSES: [VectorPass; 25] = [
    Pass::required("widen", widen::widen),
    Pass::required("insert-cancellation-polls", cancellation_polls::insert_cancellation_polls),
    Pass::optional("group-accesses", group_accesses::group_accesses),
    Pass::optional("pack-accesses", pack_accesses::pack_accesses),
    Pass::optional("select-strategies", select_strategies::select_strategies),
    Pass::optional("stream-stores", streaming_stores::mark_streaming_stores),
    Pass::optional("privatize-atomics", privatize_atomics::privatize_atomics),
    Pass::required("resolve-pointers", resolve_pointers::resolve_pointers),
    Pass::optional("eliminate-bounds-checks", bounds_checks::eliminate_bounds_checks),
    Pass::optional("narrow-indices", narrow_indices::narrow_indices),
    DCE,
    Pass::optional("hoist-gathers", gather_hoisting::hoist_gathers),
    Pass::optional("insert-prefetches", prefetch::insert_prefetches),
    Pass::optional("version-loops", loop_versioning::version_loops),
    Pass::optional("speculate-strides", stride_speculation::speculate_strides),
    Pass::required("insert-bounds-checks", bounds_checks::insert_bounds_checks),
    Pass::required("lower-sub-groups", lower_sub_groups::lower_sub_groups),
    Pass::required("lower-accesses", lower_accesses::lower_accesses),
    Pass::optional("fuse-components", component_fusion::fuse_components),
    Pass::required("lower-atomics", lower_atomics::lower_atomics),
    Pass::required("scalarize", scalarize::scalarize),
    DCE,
    Pass::optional("outline", outlining::outline_large_blocks),
    Pass::required("expand-work-item-loops", work_item_loops::expand_work_item_loops),
    DCE,
];

/// Every pass of this crate, in pipeline order.
pub static PASSES: LazyLock<Vec<VectorPass>> =
    LazyLock::new(|| [&[LAY_OUT_LOCAL, COARSEN], &REGION_PASSES[..], &VECTOR_PASSES].concat());
