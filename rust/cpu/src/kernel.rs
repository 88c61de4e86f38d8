//! Launches a kernel's compiled code: on the caller if it is short, and on every core if that pays off.

use crate::parallel_for::ThreadTeam;
use crate::transfer::get_host_memory;
use crate::{device_info, signature};
use clove_ir as ir;
use clove_jit::{JitModule, Launch, Permission};
use clove_runtime::backend::{Argument, Control, DeviceKernel, Grid, Room};
use clove_runtime::{Error, GroupInfo, MemFlags, Result, ScalarType, Signature, SubGroupInfo, error};
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

/// A launch that should take one thread no longer than this runs on the caller.
const MAX_INLINE_DURATION: Duration = Duration::from_micros(200);
/// The caller cannot be interrupted, so that launch must also provably have no more simple operations than this.
const MAX_INLINE_WORK: u64 = 16 << 20;
/// Work-groups that need more local and private memory than this must reserve it in the memory budget.
const MAX_UNRESERVED_SCRATCH_SIZE: u64 = 1 << 20;

pub struct CpuKernel {
    team: Arc<ThreadTeam>,
    code: clove_jit::Kernel,
    signature: Signature,
    group_info: GroupInfo,
    sub_group_info: SubGroupInfo,
    allows_non_uniform_groups: bool,
    /// Whether the kernel may store through each parameter.
    written_parameters: Vec<bool>,
    scalar_types: Vec<Option<ScalarType>>,
    /// The bits of an `f32`: the time of the latest launch, on one thread.
    seconds_per_work_item: AtomicU32,
}

impl CpuKernel {
    pub fn new(team: Arc<ThreadTeam>, module: Arc<JitModule>, index: usize) -> Self {
        let (kernel, is_written) = (&module.ir.kernels[index], |object| module.written_objects.contains(&object));
        Self {
            team,
            signature: signature::convert_signature(kernel),
            group_info: GroupInfo {
                max_size: device_info::MAX_GROUP_SIZE,
                required_size: kernel.required_local_size.map(|size| size.map(|extent| extent as usize)),
                preferred_multiple: device_info::get_preferred_multiple(),
                local_bytes: kernel.local_size as usize,
                // OpenCL asks for a minimum, and the optimizer may keep every variable in registers.
                private_bytes: 0,
            },
            sub_group_info: SubGroupInfo {
                size: kernel.get_sub_group_size() as usize,
                is_size_required: kernel.required_sub_group_size.is_some(),
            },
            allows_non_uniform_groups: module.ir.allows_non_uniform_groups,
            written_parameters: kernel.parameters.iter().map(|it| it.kind.object().is_some_and(is_written)).collect(),
            scalar_types: kernel.parameters.iter().map(signature::get_scalar_type).collect(),
            seconds_per_work_item: f32::INFINITY.to_bits().into(),
            code: clove_jit::Kernel::new(module, index),
        }
    }

    /// Returns the report that the build options ask for, which may be empty.
    pub fn create_report(&self) -> Result<String> {
        self.code.create_report().map_err(convert_fault)
    }

    fn estimate_duration(&self, grid: &Grid) -> Duration {
        let seconds = f32::from_bits(self.seconds_per_work_item.load(Relaxed)) * count_work_items(grid);
        Duration::try_from_secs_f32(seconds).unwrap_or(Duration::MAX)
    }

    fn execute(&self, launch: &BoundLaunch, grid: &Grid, control: Control) -> Result<()> {
        if launch.inner.is_small() {
            return launch.run(0..launch.chunk_count(), control);
        }
        let duration =
            self.team.parallel_for(launch.chunk_count(), self.estimate_duration(grid), |it| launch.run(it, control))?;
        self.seconds_per_work_item.store((duration.as_secs_f32() / count_work_items(grid)).to_bits(), Relaxed);
        Ok(())
    }

    fn reserve_scratch(&self, launch: &BoundLaunch) -> Result<Option<Room>> {
        let (size, thread_count) =
            (launch.inner.scratch_size() as usize, self.team.thread_count().min(launch.chunk_count()));
        launch.needs_reservation().then(|| Room::take_or_reclaim(size * thread_count)).transpose().map_err(|cause| {
            let need = format!("{size} bytes of local and private memory on each of {thread_count} threads");
            error!(OUT_OF_RESOURCES, "kernel '{}' needs {need}: {cause}", self.signature.name)
        })
    }
}

impl DeviceKernel for CpuKernel {
    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn group_info(&self) -> GroupInfo {
        self.group_info
    }

    fn sub_group_info(&self) -> Option<SubGroupInfo> {
        Some(self.sub_group_info)
    }

    fn allows_non_uniform_groups(&self) -> bool {
        self.allows_non_uniform_groups
    }

    fn may_write(&self, index: usize) -> bool {
        self.written_parameters[index]
    }

    fn get_scalar_type(&self, index: usize) -> Option<ScalarType> {
        self.scalar_types[index]
    }

    fn run(&self, grid: &Grid, arguments: &[Argument], control: Control) -> Result<()> {
        let prepare = |converted: &[ir::Argument], memories: &_| {
            self.code.prepare(&signature::convert_range(grid), converted, memories, control.cancelled)
        };
        let launch = BoundLaunch {
            inner: with_converted_arguments(arguments, prepare)?.map_err(convert_fault)?,
            _arguments: arguments,
        };
        let _reservation = self.reserve_scratch(&launch)?;
        self.execute(&launch, grid, control)
    }

    fn needs_compilation(&self) -> bool {
        self.code.is_uncompiled()
    }

    fn compile_ahead(&self, grid: &Grid, arguments: &[Argument]) {
        let range = signature::convert_range(grid);
        // The launch itself reports any error.
        _ = with_converted_arguments(arguments, |converted, memories| {
            self.code.compile_ahead(&range, converted, memories)
        });
    }

    fn run_if_small(&self, grid: &Grid, arguments: &[Argument], control: Control) -> Option<Result<()>> {
        let prepare = |converted: &[ir::Argument], memories: &_| {
            self.code.prepare_if_ready(&signature::convert_range(grid), converted, memories)
        };
        let launch = BoundLaunch { inner: with_converted_arguments(arguments, prepare).ok()??, _arguments: arguments };
        let is_short = |work| work <= MAX_INLINE_WORK && self.estimate_duration(grid) <= MAX_INLINE_DURATION;
        let is_small = launch.inner.is_small() || launch.inner.get_work_bound().is_some_and(is_short);
        (is_small && !launch.needs_reservation()).then(|| self.execute(&launch, grid, control))
    }
}

/// Calls `prepare` with the arguments in the compiler's terms.
fn with_converted_arguments<T>(
    arguments: &[Argument],
    prepare: impl FnOnce(&[ir::Argument], &[clove_jit::Memory]) -> T,
) -> Result<T> {
    let mut memories = SmallVec::<clove_jit::Memory, 8>::new();
    let mut converted = SmallVec::<ir::Argument, 8>::new();
    for argument in arguments {
        converted.push(match *argument {
            Argument::Bytes(bytes) => ir::Argument::Bytes(bytes),
            Argument::Null => ir::Argument::Null,
            Argument::Local(size) => ir::Argument::Local(size as u64),
            Argument::Sampler(state) => ir::Argument::Bytes(signature::encode_sampler(state)),
            Argument::Memory { buffer, offset, size, image, flags, id } => {
                let host = get_host_memory(buffer)?;
                let memory = clove_jit::Memory {
                    address: host.locate(offset, size)?,
                    size: size as u64,
                    is_writable: host.is_writable(),
                    permission: match flags {
                        _ if flags.contains(MemFlags::READ_ONLY) => Permission::ReadOnly,
                        _ if flags.contains(MemFlags::WRITE_ONLY) => Permission::WriteOnly,
                        _ => Permission::ReadWrite,
                    },
                    id,
                };
                let index = memories.iter().position(|other| *other == memory).unwrap_or_else(|| {
                    memories.push(memory);
                    memories.len() - 1
                });
                image.map_or(ir::Argument::Buffer(index), |it| {
                    ir::Argument::Image(index, signature::convert_image_layout(it))
                })
            }
        });
    }
    Ok(prepare(&converted, &memories))
}

fn count_work_items(grid: &Grid) -> f32 {
    grid.global.iter().product::<usize>() as f32
}

/// A launch that cannot outlive the memories that it points to.
struct BoundLaunch<'a> {
    inner: Launch,
    _arguments: &'a [Argument<'a>],
}

impl BoundLaunch<'_> {
    fn chunk_count(&self) -> usize {
        self.inner.chunk_count() as usize
    }

    fn needs_reservation(&self) -> bool {
        self.inner.scratch_size() > MAX_UNRESERVED_SCRATCH_SIZE
    }

    fn run(&self, chunks: Range<usize>, Control { cancelled, print }: Control) -> Result<()> {
        let (chunks, control) =
            (chunks.start as u64..chunks.end as u64, clove_jit::Control { is_cancelled: cancelled, print });
        // SAFETY: `_arguments` keeps the memories alive, and host memory is never borrowed. Only a launch with a work
        // bound runs on a thread that is not one of Clove's.
        unsafe { self.inner.run(chunks, control) }.map_err(convert_fault)
    }
}

fn convert_fault(fault: ir::Fault) -> Error {
    match fault {
        ir::Fault::Cancelled => Error::cancelled(),
        fault => error!(OUT_OF_RESOURCES, "{fault}"),
    }
}
