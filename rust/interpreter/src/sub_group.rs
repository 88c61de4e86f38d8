//! Runs the work-items of one sub-group so that they meet at its operations.

use crate::LaunchState;
use crate::work_item::{Stop, WorkItem};
use clove_ir::Fault;

/// Runs each work-item up to a barrier or to its end. Of those that wait for one another, the earliest in the code go
/// on.
pub fn run_sub_group(items: &mut [WorkItem], state: &mut LaunchState) -> Result<(), Fault> {
    for item in items.iter_mut().filter(|item| item.stop != Stop::Finished) {
        item.run(state)?;
    }
    while let Some(earliest) = items.iter().filter_map(WorkItem::get_waiting_position).min() {
        let is_active: Vec<_> =
            items.iter().map(|item| item.get_waiting_position().as_ref() == Some(&earliest)).collect();
        let (mut operands, mut operation) = (vec![None; state.kernel.get_sub_group_size() as usize], None);
        for (lane, item) in items.iter().enumerate().filter(|&(lane, _)| is_active[lane]) {
            (operation, operands[lane]) = item.get_sub_group_operands().unzip();
        }
        let results = operation.map(|(op, ty)| op.eval(ty, &operands));
        for (lane, item) in items.iter_mut().enumerate().filter(|&(lane, _)| is_active[lane]) {
            results.iter().for_each(|results| item.set_sub_group_result(results[lane]));
            item.run(state)?;
        }
    }
    Ok(())
}
