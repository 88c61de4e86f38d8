//! Commands that run code: OpenCL C kernels and native kernels.

use super::Queue;
use super::command::Command;
use crate::backend::Grid;
use crate::cl::*;
use crate::program::sum_local_bytes;
use crate::{Event, HostMemory, Kernel, Memory, Result, ensure};
use smallvec::SmallVec;

type Sizes = SmallVec<usize, 3>;

/// The work-items of a launch, in one to three dimensions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NdRange {
    global: Sizes,
    offset: Option<Sizes>,
    local: Option<Sizes>,
}

impl NdRange {
    /// Ids start at 0, and the device chooses the size of a work-group.
    pub fn new(global: &[usize]) -> Self {
        Self { global: Sizes::from(global), offset: None, local: None }
    }

    /// Sets the first global id.
    pub fn with_offset(self, offset: &[usize]) -> Self {
        Self { offset: Some(Sizes::from(offset)), ..self }
    }

    /// Sets the size of a work-group, which must divide the global size unless the program is OpenCL C 2.0 or later.
    pub fn with_local(self, local: &[usize]) -> Self {
        Self { local: Some(Sizes::from(local)), ..self }
    }

    /// Returns `dimensions` if a range can have that many.
    pub fn check_dimensions(dimensions: usize) -> Result<usize> {
        ensure!(
            (1..=3).contains(&dimensions),
            INVALID_WORK_DIMENSION,
            "a range has 1 to 3 dimensions, not {dimensions}"
        );
        Ok(dimensions)
    }

    fn validate(
        &self,
        item_sizes: [usize; 3],
        group_size: usize,
        required: Option<[usize; 3]>,
        allows_non_uniform: bool,
    ) -> Result<Grid> {
        let dimensions = Self::check_dimensions(self.global.len())?;
        let dimensions_match = [&self.offset, &self.local].into_iter().flatten().all(|sizes| sizes.len() == dimensions);
        ensure!(
            dimensions_match,
            INVALID_WORK_DIMENSION,
            "the offset and local size must have {dimensions} dimensions too"
        );
        let pad = |sizes: &[usize], default| {
            std::array::from_fn(|dimension| sizes.get(dimension).copied().unwrap_or(default))
        };
        let global: [usize; 3] = pad(&self.global, 1);
        let offset = pad(self.offset.as_deref().unwrap_or_default(), 0);
        let work_item_count = global.into_iter().try_fold(1, usize::checked_mul);
        ensure!(
            work_item_count.is_some_and(|work_item_count| isize::try_from(work_item_count).is_ok()),
            INVALID_GLOBAL_WORK_SIZE,
            "the global size {global:?} has too many work-items"
        );
        let ids_fit = (0..3).all(|dimension| offset[dimension].checked_add(global[dimension]).is_some());
        ensure!(ids_fit, INVALID_GLOBAL_OFFSET, "the global ids overflow with the offset {offset:?}");
        let local = self.local.as_ref().map(|local| pad(local, 1)).or(required);
        if let Some(local) = local {
            if let Some(required) = required {
                ensure!(
                    local == required,
                    INVALID_WORK_GROUP_SIZE,
                    "the kernel requires work-groups of {required:?}, not {local:?}"
                );
            }
            ensure!(
                (1..=group_size).contains(&local.into_iter().fold(1, usize::saturating_mul)),
                INVALID_WORK_GROUP_SIZE,
                "a work-group has 1 to {group_size} work-items, not {local:?}"
            );
            let fits = (0..3).all(|dimension| local[dimension] <= item_sizes[dimension]);
            ensure!(fits, INVALID_WORK_ITEM_SIZE, "the local size {local:?} exceeds the device's {item_sizes:?}");
            let divides = (0..3).all(|dimension| global[dimension].is_multiple_of(local[dimension]));
            ensure!(
                divides || allows_non_uniform,
                INVALID_WORK_GROUP_SIZE,
                "the local size {local:?} does not divide the global size {global:?}"
            );
        }
        Ok(Grid { dimensions, offset, global, local })
    }
}

impl Queue {
    /// Runs the kernel over `range`, with the arguments that it has now.
    pub fn launch(&self, kernel: &Kernel, range: &NdRange, wait: &[Event]) -> Result<Event> {
        self.launch_as(CL_COMMAND_NDRANGE_KERNEL, kernel, range, wait)
    }

    /// Runs the kernel as a single work-item.
    pub fn task(&self, kernel: &Kernel, wait: &[Event]) -> Result<Event> {
        self.launch_as(CL_COMMAND_TASK, kernel, &NdRange::new(&[1]).with_local(&[1]), wait)
    }

    fn launch_as(&self, command_type: u32, kernel: &Kernel, range: &NdRange, wait: &[Event]) -> Result<Event> {
        let is_same_context = kernel.program().context() == self.context();
        ensure!(is_same_context, INVALID_CONTEXT, "the kernel and the queue belong to different contexts");
        let code = kernel.get_device_kernel(self.device())?;
        let arguments = kernel.capture_arguments()?;
        let (limits, info) = (self.device().limits(), code.group_info());
        // NVIDIA's driver runs larger work-groups than it reports as a kernel's limit, so that limit is left to the
        // device.
        let grid = range.validate(
            limits.item_sizes,
            limits.group_size,
            info.required_size,
            code.allows_non_uniform_groups(),
        )?;
        let required_bytes = sum_local_bytes(&info, &arguments);
        ensure!(
            required_bytes <= limits.local_bytes,
            OUT_OF_RESOURCES,
            "kernel '{}' needs {required_bytes} bytes of local memory, and the device has {}",
            kernel.name(),
            limits.local_bytes
        );
        let command = if grid.global.contains(&0) {
            Command::Nothing
        } else {
            Command::Launch { kernel: code.clone(), grid, arguments }
        };
        self.enqueue(command_type, command, wait)
    }

    /// Runs `function` as a command, on a thread where it may block. It gets the bytes of each of `memories`,
    /// and its error or panic fails the command.
    pub fn native(
        &self,
        memories: &[Memory],
        function: impl FnOnce(&[HostMemory]) -> Result<()> + Send + 'static,
        wait: &[Event],
    ) -> Result<Event> {
        memories.iter().try_for_each(|memory| self.check_memory(memory))?;
        let command = Command::Native { function: Some(Box::new(function)), memories: memories.to_vec() };
        self.enqueue(CL_COMMAND_NATIVE_KERNEL, command, wait)
    }
}
