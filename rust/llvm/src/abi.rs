//! How the runtime calls compiled code, and how that code calls back.

use crate::isa::with_calling_convention;
use clove_check::GroupChecker;
use clove_ir::{FormatId, Module, Probe};
use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::AtomicBool;

pub(crate) const ENTRY_NAME: &str = "run_groups";
/// Output goes to the sink once this many bytes are buffered, so that a loop cannot exhaust memory.
const PRINTF_BUFFER_SIZE: usize = 64 << 10;

/// What a probe returns to end the launch. No shadow has these bits.
pub(crate) const PROBE_FAILURE: u64 = u64::MAX;

with_calling_convention! {
    [pub(crate) type Entry = unsafe] fn(frame: *const u64, scratch: *mut u8, task: *mut Task) -> Status;
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum Status {
    Done,
    Faulted,
    Cancelled,
}

/// The input and output of one call.
#[repr(C)]
pub struct Task<'a> {
    pub first_group: [u64; 3],
    /// Work-groups run from `first_group` up to this id in the vectorized dimension.
    pub end_group: u64,
    /// Valid after [`Status::Faulted`], unless the checker has a finding.
    pub fault: FaultRecord,
    /// Instrumented code needs one.
    pub checker: Option<GroupChecker<'a>>,
    pub(crate) is_cancelled: &'a AtomicBool,
    module: &'a Module,
    output: Vec<u8>,
    sink: &'a (dyn Fn(&[u8]) + Sync),
    /// The first panic of the sink or the checker, which must not unwind through compiled code.
    panic: Option<Box<dyn Any + Send>>,
}

/// The operands of the [bounds check](clove_ir::Opcode::CheckBounds) that failed, in its first lane that did.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct FaultRecord {
    pub site: u64,
    pub index: u64,
    /// Not written if it is the constant 0.
    pub pointer: u64,
    pub lane: u64,
    /// That of lane 0.
    pub global_id: [u64; 3],
}

impl<'a> Task<'a> {
    /// `sink` receives the text of whole `printf` calls.
    pub fn new(module: &'a Module, is_cancelled: &'a AtomicBool, sink: &'a (dyn Fn(&[u8]) + Sync)) -> Self {
        let fault = FaultRecord::default();
        Self {
            first_group: [0; 3],
            end_group: 0,
            fault,
            checker: None,
            is_cancelled,
            module,
            output: Vec::new(),
            sink,
            panic: None,
        }
    }

    fn flush_output(&mut self) {
        if !self.output.is_empty() && self.panic.is_none() {
            self.panic = panic::catch_unwind(AssertUnwindSafe(|| (self.sink)(&self.output))).err();
        }
        self.output.clear();
    }

    /// Delivers the remaining output, and resumes a panic if there was one.
    pub(crate) fn finish_call(&mut self) {
        self.flush_output();
        if let Some(payload) = self.panic.take() {
            panic::resume_unwind(payload);
        }
    }
}

/// # Safety
/// `values` points to `count` words.
pub(crate) unsafe fn print(task: &mut Task, format: u32, values: *const u64, count: usize) {
    // SAFETY: the caller guarantees it.
    let values = unsafe { std::slice::from_raw_parts(values, count) };
    task.module.formats[FormatId::from_u32(format)].render(values, &mut task.output);
    if task.output.len() >= PRINTF_BUFFER_SIZE {
        task.flush_output();
    }
}

#[inline]
pub(crate) fn probe(task: &mut Task, probe: u32, work_item: u64, location: u64, operands: [u64; 5]) -> u64 {
    let run = || {
        let checker = task.checker.as_mut().expect("instrumented code runs with a checker");
        checker.run_probe(Probe::from_repr(probe).expect("the probe is valid"), work_item, location, operands)
    };
    let result = panic::catch_unwind(AssertUnwindSafe(run)).map_err(|payload| task.panic = Some(payload));
    result.ok().flatten().unwrap_or(PROBE_FAILURE)
}
