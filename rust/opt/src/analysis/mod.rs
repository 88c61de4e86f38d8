//! Analyses of one function. Except for uniformity and spin loops, they apply to vector IR too.

mod affine_offset;
mod alias;
mod alignment;
mod def_use;
mod induction;
mod interior;
mod linear_form;
mod operation_cost;
mod spin_loops;
mod uniformity;
mod value_ranges;
mod work_bound;

pub use affine_offset::AffineOffset;
pub use alias::{MemoryAccess, may_overlap};
pub use alignment::count_trailing_zeros;
pub use def_use::{count_uses, find_escaping_jumps, find_sources, for_each_use, solve_dataflow, split_constant};
pub use induction::{Guard, Induction, match_exit_test};
pub use interior::{Axis, InteriorBox, find_interior};
pub use linear_form::LinearForm;
pub use operation_cost::get_operation_cost;
pub use spin_loops::{has_wait_loop, is_retry_loop, is_spin_loop, is_synchronizing, may_wait};
pub use uniformity::{Across, Uniformity};
pub use value_ranges::{Interval, ValueRanges};
pub use work_bound::get_work_bound;
