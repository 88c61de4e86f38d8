//! A checked command, with everything that it touches, and how it runs.

use super::Queue;
use crate::backend::{Argument, Control, DeviceKernel, Grid, Place, Ticket, Window};
use crate::failure::Submission;
use crate::memory::{Location, OpenMapping};
use crate::{Error, HostGuard, HostMemory, Memory, Result, SamplerState};
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

/// Moving this many bytes takes only a few times as long as waking a worker and being woken by it.
const MAX_SMALL_TRANSFER_SIZE: usize = 2 << 20;
/// A shorter row takes as long as one of this many bytes.
const MIN_ROW_COST: usize = 128;

pub(crate) type NativeKernel = Box<dyn FnOnce(&[HostMemory]) -> Result<()> + Send>;

pub(crate) enum Command {
    Nothing,
    /// It failed on the caller, and a worker will report that like any other fault.
    Failed(Error, Box<Command>),
    /// It is in its queue's stream, and holds its memory objects until its completion has been waited for. Each comes
    /// with whether the command writes it.
    Issued(Ticket, SmallVec<(Memory, bool), 8>),
    Copy {
        from: Operand,
        to: Operand,
        region: [usize; 3],
    },
    Fill {
        to: Memory,
        window: Window,
        region: [usize; 3],
        pattern: SmallVec<u8, 16>,
    },
    Map {
        memory: Memory,
        range: Range<usize>,
        access: Access,
        /// Shared with the [`OpenMapping`].
        has_succeeded: Arc<AtomicBool>,
    },
    Unmap {
        memory: Memory,
        mapping: OpenMapping,
    },
    Migrate {
        location: Location,
        memories: Vec<Memory>,
        access: Access,
    },
    Launch {
        kernel: Arc<dyn DeviceKernel>,
        grid: Grid,
        arguments: SmallVec<CapturedArg, 8>,
    },
    Native {
        function: Option<NativeKernel>,
        memories: Vec<Memory>,
    },
}

/// A command that did not complete during its enqueue.
pub(crate) struct PendingCommand {
    pub command: Command,
    pub _guards: Vec<HostGuard>,
}

pub(crate) enum Operand {
    Host(HostMemory, Window),
    Memory(Memory, Window),
}

/// A kernel's argument as it was at enqueue.
#[derive(Clone)]
pub(crate) enum CapturedArg<M = Memory> {
    Bytes(SmallVec<u8, 16>),
    Null,
    Local(usize),
    Sampler(SamplerState),
    Memory(M),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    /// Neither needs the bytes nor changes them.
    Hold,
    Read,
    Update,
    /// Replaces every byte, so the old ones need not be fetched.
    Overwrite,
    /// The host has changed some bytes through a mapping, and its copy becomes the current one.
    WriteBack,
}

impl Command {
    pub(super) fn run_if_small(&mut self, queue: &Queue, submission: Submission) -> Option<Result<()>> {
        let control = Control { cancelled: &AtomicBool::new(false), print: &|_| () };
        if !self.are_inputs_resident(queue) || self.find_lost_input(queue, submission).is_some() {
            return None;
        }
        let span = self.begin_span(queue);
        let result = match self {
            Self::Nothing | Self::Map { .. } | Self::Unmap { .. } | Self::Migrate { .. } => {
                Some(self.execute(queue, control))
            }
            _ if queue.0.location != Location::Host => None,
            Self::Copy { region, .. } | Self::Fill { region, .. } => {
                let [width, height, depth] = *region;
                (width.max(MIN_ROW_COST) * height * depth <= MAX_SMALL_TRANSFER_SIZE)
                    .then(|| self.execute(queue, control))
            }
            Self::Launch { kernel, grid, arguments } => match bind_arguments(arguments, Location::Host) {
                Ok(arguments) => kernel.run_if_small(grid, &arguments, control),
                Err(error) => Some(Err(error)),
            },
            Self::Failed(..) | Self::Issued(..) | Self::Native { .. } => None,
        };
        result.inspect(|result| {
            span.end(result);
            self.publish(queue, submission, result.is_ok())
        })
    }

    pub(super) fn compile_ahead(&self, queue: &Queue) {
        if let Self::Launch { kernel, grid, arguments } = self
            && kernel.needs_compilation()
            && let Ok(arguments) = bind_arguments(arguments, queue.0.location)
        {
            kernel.compile_ahead(grid, &arguments);
        }
    }

    /// Runs the command, and returns when it ran if its device has measured that.
    pub fn run(&mut self, queue: &Queue, submission: Submission, cancelled: &AtomicBool) -> Result<Option<Range<u64>>> {
        let span = self.begin_span(queue);
        let result = self.fetch_and_execute(queue, submission, cancelled);
        span.end(&result);
        result
    }

    fn fetch_and_execute(
        &mut self,
        queue: &Queue,
        submission: Submission,
        cancelled: &AtomicBool,
    ) -> Result<Option<Range<u64>>> {
        let print_error = OnceLock::new();
        let print = |text: &[u8]| {
            if let Err(error) = queue.context().print(text) {
                print_error.get_or_init(|| error);
            }
        };
        let control = Control { cancelled, print: &print };
        self.fetch(queue, control)?;
        self.run_on_stream(queue, submission).unwrap_or_else(|| {
            let result = self.execute(queue, control);
            self.publish(queue, submission, result.is_ok());
            result.and(print_error.get().cloned().map_or(Ok(None), Err))
        })
    }

    fn execute(&mut self, queue: &Queue, control: Control) -> Result<()> {
        let (device, location) = (queue.device().backend(), queue.0.location);
        match self {
            Self::Nothing | Self::Unmap { .. } | Self::Migrate { .. } | Self::Issued(..) => Ok(()),
            Self::Map { has_succeeded, .. } => {
                has_succeeded.store(true, Relaxed);
                Ok(())
            }
            Self::Failed(error, _) => Err(error.clone()),
            Self::Copy { from, to, region } => {
                let from = from.get_endpoint(location)?;
                let copy = |to: Place| device.copy(from, to, *region, control);
                match to {
                    Operand::Memory(memory, window) => memory.write_region(location, *window, *region, copy),
                    Operand::Host(..) => copy(to.get_endpoint(location)?),
                }
            }
            Self::Fill { to, window, region, pattern } => {
                to.write_region(location, *window, *region, |to| device.fill(to, *region, pattern, control))
            }
            Self::Launch { kernel, grid, arguments } => {
                kernel.run(grid, &bind_arguments(arguments, location)?, control)
            }
            Self::Native { function, memories } => {
                let views: Vec<_> =
                    memories.iter().map(|memory| memory.host(0..memory.size())).collect::<Result<_>>()?;
                function.take().expect("a command runs once")(&views)
            }
        }
    }
}

impl Operand {
    pub(super) fn get_endpoint(&self, location: Location) -> Result<Place<'_>> {
        match self {
            Self::Host(host, window) => Ok(Place { buffer: host, window: *window }),
            Self::Memory(memory, window) => memory.get_endpoint(location, *window),
        }
    }
}

pub(super) fn bind_arguments(arguments: &[CapturedArg], location: Location) -> Result<SmallVec<Argument<'_>, 8>> {
    let mut bound = SmallVec::new();
    for argument in arguments {
        bound.push(match argument {
            CapturedArg::Bytes(bytes) => Argument::Bytes(bytes),
            CapturedArg::Null => Argument::Null,
            CapturedArg::Local(size) => Argument::Local(*size),
            CapturedArg::Sampler(state) => Argument::Sampler(*state),
            CapturedArg::Memory(memory) => {
                let Place { buffer, window } = memory.get_endpoint(location, Window::default())?;
                Argument::Memory {
                    buffer,
                    offset: window.offset,
                    size: memory.size(),
                    image: memory.layout(),
                    flags: memory.flags(),
                    id: memory.get_id()?,
                }
            }
        });
    }
    Ok(bound)
}
