//! One launch of compiled code, divided into chunks that any thread can run.

mod argument_frame;
mod fault;
mod partition;
mod reduction_buffers;
mod scratch;

pub use scratch::ScratchPool;

use crate::request::Request;
use crate::tiering::TieredCode;
use clove_check::Checker;
use clove_ir::Fault;
use clove_llvm::{Status, Task};
use partition::Partition;

use reduction_buffers::ReductionBuffers;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Instant;

/// A launch of no more simple operations than this takes less time than waking another thread.
const SMALL_WORK: u64 = 200_000;
/// Code that uses no more stack than this may run on any thread.
const SMALL_STACK_SIZE: u64 = 32 << 10;
/// The local and private memory of one work-group.
const MAX_SCRATCH_SIZE: u64 = 1 << 30;

#[derive(Clone, Copy)]
pub struct Control<'a> {
    /// Setting it ends the launch soon.
    pub is_cancelled: &'a AtomicBool,
    /// Receives the text of whole `printf` calls.
    pub print: &'a (dyn Fn(&[u8]) + Sync),
}

pub struct Launch {
    variant: Arc<TieredCode>,
    main: Partition,
    /// The work-groups that `main` leaves out. Its chunks come first.
    border: Option<Box<Partition>>,
    /// The other parts of a launch with non-uniform work-groups. Their chunks come first.
    previous: Option<Box<Launch>>,
    /// All parts of a launch share it.
    checker: Option<Arc<Checker>>,
    scratch_size: u64,
    work_item_count: u64,
    reduction_buffers: ReductionBuffers,
    finished_chunk_count: AtomicU64,
    has_failed: AtomicBool,
    /// Summed over the threads.
    nanoseconds: AtomicU64,
}

impl Launch {
    pub(crate) fn new(
        variant: Arc<TieredCode>,
        request: &Request,
        checker: Option<Arc<Checker>>,
    ) -> Result<Self, Fault> {
        let (compilation, global_size) = (&variant.compilation, request.range.global);
        let (kernel, main) = (compilation.kernel(), Partition::new(compilation, variant.select_code(request), request));
        let border = main.compiled.info.interior.as_ref().map(|interior| {
            let mut border = Box::new(Partition::new(compilation, variant.baseline.clone(), request));
            border.excluded = interior.ranges.clone();
            border
        });
        let scratch_size = main.frame.scratch_size.max(border.as_ref().map_or(0, |border| border.frame.scratch_size));
        if scratch_size > MAX_SCRATCH_SIZE {
            let need = format!("{scratch_size} bytes of local and private memory for each group");
            return Err(Fault::OutOfResources(format!(
                "kernel '{}' needs {need}; the limit is {MAX_SCRATCH_SIZE}",
                kernel.name
            )));
        }
        let Some(work_item_count) = global_size.into_iter().try_fold(1, u64::checked_mul) else {
            return Err(Fault::OutOfResources(format!(
                "kernel '{}' was launched with over 2^64 work-items",
                kernel.name
            )));
        };
        let (reduction_buffers, finished_chunk_count, has_failed, nanoseconds) = Default::default();
        Ok(Self {
            previous: None,
            checker,
            variant,
            main,
            border,
            scratch_size,
            work_item_count,
            reduction_buffers,
            finished_chunk_count,
            has_failed,
            nanoseconds,
        })
    }

    pub(crate) fn chain(self, previous: Self) -> Self {
        Self { previous: Some(Box::new(previous)), ..self }
    }

    fn count_own_chunks(&self) -> u64 {
        self.partitions().map(Partition::chunk_count).sum()
    }

    fn partitions(&self) -> impl Iterator<Item = &Partition> {
        self.border.as_deref().into_iter().chain([&self.main])
    }

    /// Returns the number of independent pieces of work. Neighbors are best run together, by one call.
    pub fn chunk_count(&self) -> u64 {
        self.count_own_chunks() + self.previous.as_ref().map_or(0, |previous| previous.chunk_count())
    }

    /// Returns whether the launch is certain to take only microseconds, and little stack.
    pub fn is_small(&self) -> bool {
        self.get_work_bound().is_some_and(|work| work <= SMALL_WORK)
    }

    /// Returns a bound on the launch's simple operations, if it has one and needs little stack. Without one, it must
    /// run on threads that have [`clove_sys::STACK_SIZE`].
    pub fn get_work_bound(&self) -> Option<u64> {
        let mut infos = self.partitions().map(|partition| &partition.compiled.info);
        let work = infos
            .try_fold(0, |work, info| Some(info.work_bound.filter(|_| info.stack_size <= SMALL_STACK_SIZE)?.max(work)));
        let previous = self.previous.as_ref().map_or(Some(0), |previous| previous.get_work_bound());
        Some(work?.saturating_mul(self.work_item_count).saturating_add(previous?))
    }

    /// Returns the bytes of local and private memory that each thread needs.
    pub fn scratch_size(&self) -> u64 {
        self.scratch_size.max(self.previous.as_ref().map_or(0, |previous| previous.scratch_size()))
    }

    /// Returns how many work-items share a vector.
    pub fn width(&self) -> u32 {
        self.main.compiled.info.factor.width
    }

    /// Runs some of the chunks, and stops at the first fault.
    ///
    /// # Safety
    /// The memories that the launch was prepared with are still valid, and no Rust reference to them is live. The
    /// thread has [enough stack](Self::get_work_bound).
    pub unsafe fn run(&self, mut chunks: Range<u64>, control: Control) -> Result<(), Fault> {
        assert!(chunks.end <= self.chunk_count(), "the chunks belong to this launch");
        if let Some(previous) = &self.previous {
            let count = previous.chunk_count();
            // SAFETY: the caller guarantees the same for every part.
            unsafe { previous.run(chunks.start.min(count)..chunks.end.min(count), control) }?;
            chunks = chunks.start.saturating_sub(count)..chunks.end.saturating_sub(count);
        }
        if chunks.is_empty() {
            return Ok(());
        }
        let (start, reductions) = ((!self.is_small()).then(Instant::now), &self.main.compiled.info.reductions);
        let run_with_frame = |frame: &[u64]| {
            // SAFETY: the caller guarantees the memories, and the copy of a reduction's buffer has the same size.
            let run = |scratch| unsafe { self.run_chunks(chunks.clone(), frame, scratch, control) };
            self.variant.compilation.module.scratch_pool.with_scratch(self.scratch_size as usize, run)?
        };
        let result = if reductions.is_empty() {
            run_with_frame(&self.main.frame.words)
        } else {
            let mut frame = self.main.frame.words.clone();
            let copies = self.reduction_buffers.acquire(reductions, &mut frame);
            let result = run_with_frame(&frame);
            self.reduction_buffers.release(copies);
            result
        };
        if start.is_some() || !reductions.is_empty() {
            // SAFETY: the caller guarantees the memories.
            unsafe { self.finish_chunks(chunks.end - chunks.start, start, result.is_ok()) };
        }
        result
    }

    /// # Safety
    /// The launch's memories are valid.
    unsafe fn finish_chunks(&self, count: u64, start: Option<Instant>, has_succeeded: bool) {
        let measure = |start: Option<Instant>| start.map_or(0, |start| start.elapsed().as_nanos() as u64);
        self.nanoseconds.fetch_add(measure(start), Ordering::Relaxed);
        let has_failed = self.has_failed.fetch_or(!has_succeeded, Ordering::AcqRel) || !has_succeeded;
        let is_last = self.finished_chunk_count.fetch_add(count, Ordering::AcqRel) + count == self.count_own_chunks();
        // After a failure the remaining chunks may never run, so every thread combines what has been released.
        if is_last || has_failed {
            let combine_start = start.map(|_| Instant::now());
            // SAFETY: the caller guarantees the memories, and only aligned ones become reductions.
            unsafe { self.reduction_buffers.combine(&self.main.compiled.info.reductions, &self.main.frame.words) };
            if start.is_some() && !has_failed {
                let seconds = (self.nanoseconds.load(Ordering::Relaxed) + measure(combine_start)) as f64 * 1e-9;
                self.variant.record_launch(&self.main.compiled, seconds, self.work_item_count as f64);
            }
        }
    }

    /// # Safety
    /// `frame` is the main partition's, except for memories that are replaced by others of their size, and all are
    /// valid. `scratch` has [`Self::scratch_size`] bytes.
    unsafe fn run_chunks(
        &self,
        chunks: Range<u64>,
        frame: &[u64],
        scratch: *mut u8,
        control: Control,
    ) -> Result<(), Fault> {
        let mut task = Task::new(&self.variant.compilation.module.ir, control.is_cancelled, control.print);
        task.checker = self.checker.as_deref().map(Checker::create_group_checker);
        let border_count = self.border.as_ref().map_or(0, |border| border.chunk_count());
        let mut run = |partition: &Partition, chunks, frame| {
            // SAFETY: the caller guarantees the memories and the scratch memory.
            let run_partition = || unsafe { partition.run(chunks, frame, scratch, &mut task, control.is_cancelled) };
            let status = if self.variant.compilation.module.ir.flushes_denormals {
                clove_sys::with_denormals_flushed(run_partition)
            } else {
                run_partition()
            };
            clove_sys::non_temporal::fence();
            match status {
                Status::Done => Ok(()),
                Status::Cancelled => Err(Fault::Cancelled),
                Status::Faulted if let Some(fault) = task.checker.as_mut().and_then(|it| it.take_fault()) => Err(fault),
                Status::Faulted => Err(self.describe_fault(&partition.compiled.info, task.fault)),
            }
        };
        if let Some(border) = &self.border {
            run(border, chunks.start..chunks.end.min(border_count), &border.frame.words[..])?;
        }
        run(&self.main, chunks.start.saturating_sub(border_count)..chunks.end.saturating_sub(border_count), frame)
    }
}
