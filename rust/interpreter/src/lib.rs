//! The oracle: a plain interpreter of the IR, with which all compiled code must agree.
//!
//! Work-groups run one after another. So do the work-items of a group, each up to its next barrier or its end.
//! Those of a sub-group also wait for one another at its operations.
#![forbid(unsafe_code)]

mod code;
mod memory;
mod sub_group;
#[cfg(test)]
mod tests;
mod work_item;

use clove_ir::{Argument, Fault, Kernel, Module, Query, Range};
use code::Code;
use memory::Memory;
use work_item::{Stop, WorkItem};

/// Steps that take the interpreter some tens of seconds: more than any test needs.
pub const DEFAULT_STEPS: u64 = 2_000_000_000;

/// One run of a kernel.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    pub module: &'a Module,
    /// An index into [`Module::kernels`].
    pub kernel: usize,
    /// With no local size, it is the kernel's required one, or else a single item.
    pub range: Range,
    pub arguments: &'a [Argument<'a>],
    /// After this many statements and jumps in all, the launch fails with [`Fault::Cancelled`].
    pub steps: u64,
}

/// What the work-items of a launch share.
struct LaunchState<'a> {
    launch: Launch<'a>,
    kernel: &'a Kernel,
    memory: Memory<'a>,
    printed: &'a mut Vec<u8>,
    remaining_steps: u64,
}

impl Launch<'_> {
    /// Stops at the first fault. What `printf` wrote until then is appended to `printed`.
    pub fn run(self, memories: &mut [Vec<u8>], printed: &mut Vec<u8>) -> Result<(), Fault> {
        let kernel = &self.module.kernels[self.kernel];
        let code = Code::new(self.module, kernel.function);
        let scalars = kernel.scalars(self.arguments, |memory| memory as u32);
        let memory = Memory::new(self.module, kernel, &code.variables, self.arguments, &scalars, memories)?;
        let local_size = self.range.local.or(kernel.required_local_size).unwrap_or([1; 3]);
        let mut state = LaunchState { launch: self, kernel, memory, printed, remaining_steps: self.steps };
        let mut finished = Vec::new();
        // Without sub-group operations, each work-item runs alone.
        let lockstep_size = if code.has_sub_groups { kernel.get_sub_group_size() as usize } else { 1 };
        let launch = Range { local: Some(local_size), ..self.range };
        for group in launch.split().flat_map(|range| list_groups(kernel, launch, range)) {
            let mut waiting = Vec::new();
            for locals in Vec::from_iter(list_points(group.local_size)).chunks(lockstep_size) {
                let start_item = |&local| {
                    let create_item = || WorkItem::new(&code, state.memory.create_private_memory());
                    let mut item = finished.pop().unwrap_or_else(create_item);
                    item.start(Position { local, ..group }, &scalars);
                    item
                };
                let items = locals.iter().map(start_item).collect();
                resume_work_items(items, &mut state, &mut waiting, &mut finished)?;
            }
            while !waiting.is_empty() {
                for items in std::mem::take(&mut waiting) {
                    resume_work_items(items, &mut state, &mut waiting, &mut finished)?;
                }
            }
        }
        Ok(())
    }
}

fn resume_work_items<'a>(
    mut items: Vec<WorkItem<'a>>,
    state: &mut LaunchState,
    waiting: &mut Vec<Vec<WorkItem<'a>>>,
    finished: &mut Vec<WorkItem<'a>>,
) -> Result<(), Fault> {
    sub_group::run_sub_group(&mut items, state)?;
    if items.iter().all(|item| item.stop == Stop::Finished) {
        finished.extend(items)
    } else {
        waiting.push(items)
    }
    Ok(())
}

/// Returns every point of a box, with dimension 0 changing fastest.
fn list_points([width, height, depth]: [u64; 3]) -> impl Iterator<Item = [u64; 3]> {
    (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
}

/// Returns the first work-item of each work-group in `range`, which is a part of `launch`. Both have a local size.
fn list_groups(kernel: &Kernel, launch: Range, range: Range) -> impl Iterator<Item = Position<'_>> {
    let [enqueued_size, local_size] = [launch, range].map(|it| it.local.unwrap_or([1; 3]));
    list_points([0, 1, 2].map(|dimension| range.global[dimension] / local_size[dimension])).map(move |group| Position {
        kernel,
        launch,
        enqueued_size,
        range,
        local_size,
        group,
        local: [0; 3],
    })
}

/// Where a work-item is in its launch.
#[derive(Clone, Copy)]
struct Position<'a> {
    kernel: &'a Kernel,
    launch: Range,
    enqueued_size: [u64; 3],
    /// The part of the launch.
    range: Range,
    local_size: [u64; 3],
    group: [u64; 3],
    local: [u64; 3],
}

impl Position<'_> {
    fn evaluate_query(&self, query: Query, dimension: usize) -> u64 {
        match query {
            Query::GlobalId => {
                self.range.offset[dimension]
                    + self.group[dimension] * self.local_size[dimension]
                    + self.local[dimension]
            }
            Query::LocalId => self.local[dimension],
            Query::GroupId => self.group[dimension],
            Query::GlobalSize => self.range.global[dimension],
            Query::LocalSize => self.local_size[dimension],
            Query::NumGroups => self.range.global[dimension] / self.local_size[dimension],
            Query::GlobalOffset => self.range.offset[dimension],
            Query::WorkDim => self.range.dimensions.into(),
            Query::SubGroupSize => self.kernel.get_sub_group_size().into(),
            Query::LaunchSize => self.launch.global[dimension],
            Query::LaunchOffset => self.launch.offset[dimension],
            Query::LaunchGroups => self.launch.global[dimension].div_ceil(self.enqueued_size[dimension]),
            Query::EnqueuedLocalSize => self.enqueued_size[dimension],
            Query::FirstGroup => {
                (self.range.offset[dimension] - self.launch.offset[dimension]) / self.enqueued_size[dimension]
            }
        }
    }
}
