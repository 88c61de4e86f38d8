//! Derives a simpler kernel for the [interior](find_interior) work-groups of a launch whose sizes are constants. It is
//! launched over just those, and other code runs the border.
//!
//! That is worthwhile if the interior needs no work-groups, so that vectors can span them, or if its work-items no
//! longer diverge around a barrier.

use crate::analysis::{
    Across, Axis, Interval, Uniformity, ValueRanges, find_escaping_jumps, find_interior, has_wait_loop,
};
use crate::passes::{BOUND_COUNTERS, DCE, FORWARD_LOCAL, RECOVER_GLOBAL_IDS, SIMPLIFY};
use crate::pipeline::run_to_fixpoint;
use crate::rewrite::{FoldingBuilder, Rewriter};
use crate::{Context, Grouping, LaunchParameter, MAX_WIDTH, Objects, PassManager, Program, Specialization, Tier};
use borsh::{BorshDeserialize, BorshSerialize};
use clove_ir::{Binary, Function, Op, Query, Stmt, Type};
use std::ops::Range;

const MAX_FUNCTION_SIZE: usize = 10_000;
/// Rows of a multiple of this many work-items fill their vectors.
const ROW_ALIGNMENT: u64 = 32;

/// The work-groups that the code for an interior runs.
#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub struct InteriorGroups {
    /// The ids in each dimension.
    pub ranges: [Range<u64>; 3],
    /// Whether the code's grouping is free.
    pub are_merged: bool,
}

pub struct InteriorKernel {
    pub groups: InteriorGroups,
    /// Its global sizes and offsets are those of the interior.
    pub specialization: Specialization,
    pub program: Program,
}

/// `program` is the result of [`crate::optimize`].
pub fn derive_interior_kernel(
    program: &Program,
    objects: &Objects,
    manager: &mut PassManager,
) -> Option<InteriorKernel> {
    let (source, specialization) = (&program.entry, objects.specialization);
    let Grouping::Fixed(local_size) = specialization.grouping else { return None };
    let is_suitable = specialization.tier == Tier::Optimized
        && specialization.is_compact
        && specialization.is_whole_launch
        && !source.has_sub_group_operation()
        && program.callees.is_empty()
        && source.body.size() <= MAX_FUNCTION_SIZE
        && !has_wait_loop(source, objects, false);
    let has_barrier = source.body.any(&is_barrier);
    if !is_suitable || !has_barrier && local_size[0].is_multiple_of(ROW_ALIGNMENT) {
        return None;
    }
    let mut ranges = count_groups(specialization, local_size)?.map(|count| 0..count);
    if has_barrier {
        ranges = find_interior_groups(source, objects, local_size, &ranges)?;
    }
    let restricted = restrict_launch(specialization, local_size, &ranges);
    let context = &mut Context::new(objects.with_specialization(&restricted));
    let mut entry = shift_group_ids(source, &context.objects, &ranges);
    run_to_fixpoint(&mut entry, context, manager);
    let converges = has_divergent_barrier(source, objects) && !has_divergent_barrier(&entry, &context.objects);
    if manager.run(&FORWARD_LOCAL, &mut entry, context) || !has_barrier {
        manager.run(&RECOVER_GLOBAL_IDS, &mut entry, context);
    }
    for pass in [&BOUND_COUNTERS, &DCE, &SIMPLIFY] {
        manager.run(pass, &mut entry, context);
    }
    let are_merged = !needs_groups(&entry, &context.objects);
    let is_forwarded = has_barrier && !entry.body.any(&is_barrier);
    if are_merged && has_barrier {
        align_rows(&mut ranges[0], local_size[0]);
    }
    let mut specialization = restrict_launch(specialization, local_size, &ranges);
    if are_merged {
        specialization.grouping = Grouping::Free { is_divisible: [false; 3] };
        specialization.max_widths = std::array::from_fn(|dimension| {
            let size = (ranges[dimension].end - ranges[dimension].start) * local_size[dimension];
            size.min(MAX_WIDTH.into()).next_power_of_two() as u32
        });
    }
    let (groups, program) = (InteriorGroups { ranges, are_merged }, Program { entry, callees: Vec::new() });
    (are_merged || is_forwarded || converges).then_some(InteriorKernel { groups, specialization, program })
}

fn is_barrier(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Barrier)
}

fn count_groups(specialization: &Specialization, local_size: [u64; 3]) -> Option<[u64; 3]> {
    let [x, y, z] = [0, 1, 2].map(|dimension| {
        specialization.get_constant(LaunchParameter::GlobalOffset(dimension))?;
        Some(specialization.get_constant(LaunchParameter::GlobalSize(dimension))? / local_size[dimension])
    });
    Some([x?, y?, z?])
}

fn find_interior_groups(
    function: &Function,
    objects: &Objects,
    local_size: [u64; 3],
    all: &[Range<u64>; 3],
) -> Option<[Range<u64>; 3]> {
    let axes = [0, 1, 2].map(|dimension: usize| {
        let get_id = |value| match function.op(value) {
            op if op == Op::Query(Query::GroupId, dimension as u8) => Some((value, 1)),
            op if op == Op::Query(Query::GlobalId, dimension as u8) => Some((value, local_size[dimension] as i64)),
            _ => None,
        };
        Axis { step_count: all[dimension].end as i64, ids: function.values.keys().filter_map(get_id).collect() }
    });
    let ranges = &mut ValueRanges::compute(function, objects.specialization);
    let steps = find_interior(function, objects, ranges, &function.body, &axes)?.steps;
    Some([0, 1, 2].map(|dimension| steps[dimension]).map(|Interval { low, high }| low as u64..high as u64 + 1))
}

/// Returns the specialization of a launch of only the work-groups in `ranges`.
fn restrict_launch(whole: &Specialization, local_size: [u64; 3], ranges: &[Range<u64>; 3]) -> Specialization {
    let mut specialization = whole.clone();
    for (parameter, value) in &mut specialization.constants {
        match *parameter {
            LaunchParameter::GlobalOffset(it) => *value += ranges[it].start * local_size[it],
            LaunchParameter::GlobalSize(it) => *value = (ranges[it].end - ranges[it].start) * local_size[it],
            _ => {}
        }
    }
    specialization
}

/// Returns a copy that adds the first id of each range to the group ids. The other queries about the launch are
/// constants in `source`, so they keep their values.
fn shift_group_ids(source: &Function, objects: &Objects, ranges: &[Range<u64>; 3]) -> Function {
    let mut builder = FoldingBuilder::new(source, objects);
    let mut rewriter = Rewriter::new(source, &builder.function().params, builder.function().exit, ());
    for (value, &(_, op)) in &source.values {
        if let Op::Query(Query::GroupId, dimension) = op {
            let id = builder.op(Type::I64, op);
            rewriter.define(
                &[value],
                &[builder.binary_with_constant(Binary::Add, id, ranges[usize::from(dimension)].start)],
            );
        }
    }
    rewriter.copy_block(&mut builder, &source.body);
    builder.finish()
}

/// Returns whether some work-items of a work-group may skip a barrier that others reach.
fn has_divergent_barrier(function: &Function, objects: &Objects) -> bool {
    let ranges = ValueRanges::compute(function, objects.specialization);
    let uniformity = Uniformity::compute(function, objects, &ranges, Across::WorkGroup);
    let end = function.body.stmts.iter().rposition(|stmt| stmt.any(&is_barrier)).map_or(0, |index| index + 1);
    let diverges = |stmt: &Stmt| stmt.exit().into_iter().chain(stmt.head()).any(|label| uniformity.is_divergent(label));
    find_escaping_jumps(&function.body.stmts[..end]).into_iter().any(|label| uniformity.is_divergent(label))
        || function.body.any(&|stmt| diverges(stmt) && stmt.any(&is_barrier))
}

fn needs_groups(function: &Function, objects: &Objects) -> bool {
    let may_be_local = |pointer| objects.find_object(function, pointer).is_none_or(|object| objects.is_local(object));
    crate::observes_groups(function)
        || function.body.any(&|stmt| stmt.access().is_some_and(|at| may_be_local(at.pointer)))
}

/// Gives the last few work-groups of each row to the border, if the rest then fill their vectors.
fn align_rows(groups: &mut Range<u64>, local_size: u64) {
    let count = groups.end - groups.start;
    let aligned = (count - count / 16..=count).rfind(|count| (count * local_size).is_multiple_of(ROW_ALIGNMENT));
    groups.end = groups.start + aligned.unwrap_or(count);
}
