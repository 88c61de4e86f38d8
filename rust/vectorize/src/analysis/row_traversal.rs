//! Recognizes loops in which each work-item traverses a row of its own, which takes a gather in every iteration unless
//! several iterations run at once.

use super::{Strides, TRANSPOSED_SIZE};
use clove_ir::{Block, Function, Label, Stmt};
use clove_opt::Objects;
use clove_opt::analysis::{Induction, MemoryAccess, find_escaping_jumps};

/// The statements that a loop may have after partial unrolling.
const UNROLL_BUDGET: usize = 800;

pub struct RowTraversal<'a> {
    pub function: &'a Function,
    pub objects: &'a Objects<'a>,
    pub strides: &'a Strides,
    pub induction: &'a Induction,
}

impl RowTraversal<'_> {
    /// Returns the bytes by which `access` advances in each iteration, if it traverses a row for each work-item.
    pub fn get_row_step(&self, access: &MemoryAccess) -> Option<u64> {
        let object = self.objects.find_object(self.function, access.at.pointer)?;
        let step = self.induction.get_step(access.at.offset)?.unsigned_abs();
        let is_row = !self.objects.is_private(object) && self.strides.is_non_contiguous(access) && !access.at.volatile;
        (is_row && (1..TRANSPOSED_SIZE.into()).contains(&step)).then_some(step)
    }

    /// Returns how many iterations to run at once, so that the row accesses form [groups](super::AccessGroup).
    pub fn get_unroll_factor(&self, head: Label, body: &Block) -> Option<usize> {
        let guard = self.induction.guard().filter(|guard| !self.induction.is_data_dependent(guard.condition))?;
        let (before, after) = (&body.stmts[..guard.index], &body.stmts[guard.index + 1..]);
        let is_complex = |stmt: &Stmt| {
            !matches!(
                stmt,
                Stmt::Let(_) | Stmt::Load { .. } | Stmt::Store { .. } | Stmt::If { .. } | Stmt::Scope { .. }
            )
        };
        let is_simple = before.iter().all(|stmt| matches!(stmt, Stmt::Let(_)))
            && body.end.as_ref()?.target == head
            && !body.any(&is_complex)
            && find_escaping_jumps(after).is_empty();
        if !is_simple {
            return None;
        }
        let step = after.iter().filter_map(|stmt| self.get_row_step(&MemoryAccess::new(self.function, stmt)?)).min()?;
        let max_factor = ((u64::from(TRANSPOSED_SIZE) / step) as usize).next_power_of_two().max(4);
        [16, 8, 4, 2].into_iter().find(|&factor| factor <= max_factor && factor * body.size() <= UNROLL_BUDGET)
    }
}
