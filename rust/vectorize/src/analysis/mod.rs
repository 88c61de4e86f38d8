//! Analyses of memory accesses. The cost model applies them to scalar IR, and the passes to vector IR.

mod access_groups;
mod access_pattern;
mod access_summary;
mod atomic_reductions;
mod column_reuse;
mod locality;
mod loops;
mod row_traversal;
mod strides;

pub use access_groups::{AccessGroup, GroupFinder};
pub use access_pattern::{AccessPattern, Arrangement, TRANSPOSED_SIZE, split_offset};
pub use access_summary::AccessSummary;
pub use atomic_reductions::{Reduction, get_combining_operation};
pub use column_reuse::find_column_reuse;
pub use loops::{ASSUMED_TRIP_COUNT, find_operations, is_innermost_loop, visit_with_frequency};
pub use row_traversal::RowTraversal;
pub use strides::{MAX_STRIDE, Strides};
