//! The constraints on the vectorization factor that affect results. Neither cost nor a build option overrides them.
//!
//! Loops that wait for other work-items are no constraint: `lower-waits` makes them end at any width.

use crate::VectorizationFactor;
use clove_ir::{Function, Stmt};
use clove_opt::{Grouping, MAX_WIDTH, Objects, Program};

/// Returns the only factor with which the program is correct, if it has such a constraint.
pub fn get_required_factor(program: &Program, objects: &Objects) -> Option<VectorizationFactor> {
    if program.functions().any(Function::has_sub_group_operation) {
        return Some(VectorizationFactor::new(0, objects.specialization.sub_group_size));
    }
    let row_length = match objects.specialization.grouping {
        Grouping::Fixed(local_size) => local_size[0],
        Grouping::Dynamic => MAX_WIDTH.into(),
        Grouping::Free { .. } => return None,
    };
    if is_warp_synchronous(program, objects) {
        return Some(VectorizationFactor::new(0, row_length.min(MAX_WIDTH.into()).next_power_of_two() as u32));
    }
    // To the checker, the lanes of an atomic operation would all synchronize with one another.
    let has_atomic = |function: &Function| function.body.any(&|stmt| matches!(stmt, Stmt::Atomic { .. }));
    (objects.specialization.is_checked() && program.functions().any(has_atomic)).then_some(VectorizationFactor::SCALAR)
}

/// Code for GPUs omits the barriers among the work-items of a warp, and declares its local memory `volatile` instead.
/// That works here if those work-items share a vector.
fn is_warp_synchronous(program: &Program, objects: &Objects) -> bool {
    let is_local = |object| objects.is_local(object);
    let mut local_parameters = objects.kernel.parameters.iter().filter_map(|parameter| parameter.kind.object());
    let has_local_memory = objects.kernel.local_size > 0 || local_parameters.any(is_local);
    program.functions().any(|function| {
        function.body.any(&|stmt| {
            matches!(stmt, Stmt::Load { at, .. } | Stmt::Store { at, .. }
                if at.volatile && objects.find_object(function, at.pointer).map_or(has_local_memory, is_local))
        })
    })
}
