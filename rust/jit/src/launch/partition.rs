//! The work-groups that one compiled function runs in a launch: all of them, the interior or the border.

use super::argument_frame::ArgumentFrame;
use crate::pipeline::{Compilation, CompiledKernel};
use crate::request::Request;
use clove_llvm::{Status, Task};
use clove_opt::Grouping;
use clove_vectorize::abi::frame;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Code without loops never polls for cancellation, so one call runs no more work-groups than this.
const MAX_GROUPS_PER_CALL: u64 = 4096;

/// The reused bytes of a strip of columns, which then stay in the second-level cache.
const STRIP_SIZE: u64 = 256 << 10;

pub struct Partition {
    pub compiled: Arc<CompiledKernel>,
    pub frame: ArgumentFrame,
    /// The number of chunks in each dimension.
    grid: [u64; 3],
    /// Chunks are numbered row by row within strips of this many columns. The last strip may be narrower.
    strip_width: u64,
    /// The chunks that another partition runs.
    pub excluded: [Range<u64>; 3],
}

impl Partition {
    pub fn new(compilation: &Compilation, compiled: Arc<CompiledKernel>, request: &Request) -> Self {
        let (extents, mut range) = (compiled.info.factor.get_extents(), request.range);
        let (mut chunk_size, interior) = (request.local_size, compiled.info.interior.as_ref());
        for (dimension, groups) in interior.into_iter().flat_map(|interior| interior.ranges.iter().enumerate()) {
            range.offset[dimension] += groups.start * chunk_size[dimension];
            range.global[dimension] = (groups.end - groups.start) * chunk_size[dimension];
        }
        if matches!(compilation.specialization.grouping, Grouping::Free { .. })
            || interior.is_some_and(|it| it.are_merged)
        {
            chunk_size = extents;
        }
        let grid: [u64; 3] = std::array::from_fn(|dimension| range.global[dimension].div_ceil(chunk_size[dimension]));
        let vector_count = chunk_size.into_iter().zip(extents).map(|(size, extent)| size.div_ceil(extent)).product();
        let frame = ArgumentFrame::new(compilation, &compiled.info.layout, request, range, vector_count);
        let column_count = grid[compiled.info.factor.dimension];
        let strip_count = compiled.info.reused_size.map_or(1, |size| size.div_ceil(STRIP_SIZE).max(1));
        Self { compiled, frame, grid, strip_width: column_count.div_ceil(strip_count), excluded: Default::default() }
    }

    pub fn chunk_count(&self) -> u64 {
        self.grid.iter().product()
    }

    /// # Safety
    /// `frame` is this partition's, except for memories that are replaced by others of their size, and all are valid.
    /// `scratch` has the frame's scratch size.
    pub unsafe fn run(
        &self,
        chunks: Range<u64>,
        frame: &[u64],
        scratch: *mut u8,
        task: &mut Task,
        is_cancelled: &AtomicBool,
    ) -> Status {
        let [inner, middle, outer] = self.compiled.info.factor.get_loop_order();
        let (mut next, mut status, row_count) = (chunks.start, Status::Done, self.grid[middle] * self.grid[outer]);
        while next < chunks.end && status == Status::Done {
            let strip_start = next / (self.strip_width * row_count) * self.strip_width;
            let (index, width) = (next - strip_start * row_count, self.strip_width.min(self.grid[inner] - strip_start));
            let (row, column) = (index / width, strip_start + index % width);
            task.first_group[inner] = column;
            task.first_group[middle] = row % self.grid[middle];
            task.first_group[outer] = row / self.grid[middle];
            let mut end = (strip_start + width).min(column + MAX_GROUPS_PER_CALL).min(column + (chunks.end - next));
            if [middle, outer].iter().all(|&it| self.excluded[it].contains(&task.first_group[it])) {
                let gap = &self.excluded[inner];
                if gap.contains(&column) {
                    next += gap.end.min(strip_start + width) - column;
                    continue;
                } else if column < gap.start {
                    end = end.min(gap.start);
                }
            }
            if let Some(checker) = &mut task.checker {
                checker.begin_group(std::array::from_fn(|it| frame[frame::FIRST_GROUP + it] + task.first_group[it]));
                end = column + 1;
            }
            task.end_group = end;
            next += end - column;
            status = if is_cancelled.load(Relaxed) {
                Status::Cancelled
            } else {
                // SAFETY: the code was selected for this launch's specialization, and the caller guarantees the rest.
                unsafe { self.compiled.code.run(frame, scratch, task) }
            };
            if task.checker.as_ref().is_some_and(|checker| !checker.has_succeeded()) {
                status = Status::Faulted;
            }
        }
        status
    }
}
