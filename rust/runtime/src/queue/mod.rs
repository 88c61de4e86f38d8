//! Command queues. The modules beside this one check each kind of command and pass it to [`Queue::enqueue`].

mod buffers;
mod cancellation;
mod command;
mod completion_tracker;
mod fault_log;
mod finish;
mod images;
mod kernels;
mod maps;
mod residency;
mod scheduler;
mod stream;
mod tracing;

pub use cancellation::{WeakQueue, shutdown};
pub(crate) use command::{CapturedArg, Command, PendingCommand};
pub use finish::Finish;
pub use kernels::NdRange;
pub use maps::Mapping;

use crate::context::{ContextRef, ObjectKind, check_fork};
use crate::event::Events;
use crate::failure::{Failure, Submission};
use crate::handle::handle;
use crate::memory::{Location, WeakMemory};
use crate::sync::{self, Mutex};
use crate::{Caller, Context, Device, Error, Event, Memory, Profile, Result, cl, ensure};
use completion_tracker::CompletionTracker;
use scheduler::{Dependencies, Scheduler};
use std::sync::Arc;
use std::time::Duration;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct QueueFlags: u64 {
        /// Only wait lists and barriers order the commands.
        const OUT_OF_ORDER = cl::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
        const PROFILING = cl::CL_QUEUE_PROFILING_ENABLE;
    }
}

handle! {
    /// Sends commands to one device. Each starts by itself once the events in its `wait` list have completed.
    ///
    /// When a command fails, so do those that wait for it. In an in-order queue, those behind it fail too, until a
    /// blocking call has reported the fault. After that the queue works again. A thread whose command has failed is
    /// always notified, even if another thread was notified first.
    Queue(QueueInner)
}

struct QueueInner {
    /// Identifies it in a trace.
    number: u64,
    device: Device,
    location: Location,
    flags: QueueFlags,
    /// `None` unless the device has streams.
    tracker: Option<Arc<CompletionTracker>>,
    scheduler: Mutex<Scheduler>,
    context_ref: ContextRef,
}

impl Queue {
    pub fn new(context: &Context, device: &Device, flags: QueueFlags) -> Result<Self> {
        context.check_device(device)?;
        ensure!(QueueFlags::all().contains(flags), INVALID_VALUE, "{flags:?} are not all queue properties");
        let queue = Self(Arc::new(QueueInner {
            number: tracing::allocate_queue_number(),
            device: device.clone(),
            location: context.get_location(device),
            flags,
            tracker: device.backend().stream(flags.contains(QueueFlags::PROFILING))?.map(CompletionTracker::new),
            scheduler: Mutex::default(),
            context_ref: context.context_ref(ObjectKind::Queue),
        }));
        queue.register();
        Ok(queue)
    }

    pub fn context(&self) -> &Context {
        &self.0.context_ref.context
    }

    pub fn device(&self) -> &Device {
        &self.0.device
    }

    pub fn flags(&self) -> QueueFlags {
        self.0.flags
    }

    /// A command that does nothing. With an empty list, it waits for every earlier command.
    pub fn marker(&self, wait: &[Event]) -> Result<Event> {
        let dependencies = Dependencies { waits_for_all: wait.is_empty(), is_barrier: false };
        self.enqueue_with(cl::CL_COMMAND_MARKER, Command::Nothing, dependencies, wait)
    }

    /// A marker that every later command waits for.
    pub fn barrier(&self, wait: &[Event]) -> Result<Event> {
        let dependencies = Dependencies { waits_for_all: wait.is_empty(), is_barrier: true };
        self.enqueue_with(cl::CL_COMMAND_BARRIER, Command::Nothing, dependencies, wait)
    }

    /// Spins until `is_done`, for a short time, to avoid sleeping.
    pub(crate) fn spin_wait(&self, timeout: Duration, is_done: impl Fn() -> bool) {
        if let Some(tracker) = self.tracker() {
            tracker.poll_until(timeout, &is_done);
        }
        sync::spin_until(timeout, is_done);
    }

    pub(crate) fn tracker(&self) -> Option<&Arc<CompletionTracker>> {
        self.0.tracker.as_ref()
    }

    fn enqueue(&self, command_type: u32, command: Command, wait: &[Event]) -> Result<Event> {
        self.enqueue_with(command_type, command, Dependencies::default(), wait)
    }

    fn enqueue_with(
        &self,
        command_type: u32,
        mut command: Command,
        mut dependencies: Dependencies,
        wait: &[Event],
    ) -> Result<Event> {
        self.check_wait_list(wait)?;
        check_fork()?;
        let guards = command.acquire_memory(self)?;
        command.compile_ahead(self);
        let owner = Caller::current();
        if !self.flags().contains(QueueFlags::OUT_OF_ORDER) {
            dependencies = Dependencies { waits_for_all: true, is_barrier: false };
        }
        let queued = self.now();
        let issue_lock = self.tracker().map(|tracker| tracker.issue_lock.lock());
        self.issue_at_once(&mut command, owner, dependencies, wait)?;
        let mut scheduler = self.0.scheduler.lock();
        // The lock keeps other threads' commands behind one that runs here.
        if scheduler.is_ready_for(dependencies, owner) && wait.iter().all(Event::is_complete) {
            match clove_sys::with_default_float_environment(|| command.run_if_small(self, Submission::latest(owner))) {
                Some(Ok(())) => {
                    drop((scheduler, issue_lock));
                    return Ok(Event::completed(self, command_type, queued));
                }
                Some(Err(error)) => command = Command::Failed(error, Box::new(command)),
                None => {}
            }
        }
        let is_issued = command.ticket().is_some();
        if is_issued {
            if guards.is_empty()
                && let Some(event) = self.merge_with_last(&scheduler, command_type, &command, owner, wait)
            {
                return Ok(event);
            }
            scheduler.issued_end = scheduler.next() + 1;
        }
        let is_delayed = !is_issued && !scheduler.is_ready_for(dependencies, owner);
        let (command, submission) = (PendingCommand { command, _guards: guards }, Submission::record(owner));
        let create_event =
            |sequence, is_blocked| Event::pending(self, command_type, sequence, submission, command, is_blocked);
        let event = scheduler.push(dependencies, create_event);
        drop((scheduler, issue_lock));
        event.start_after(wait);
        if !is_issued {
            let awaited = wait.iter().filter(|event| !event.is_complete()).filter_map(Event::queue);
            awaited
                .chain(is_delayed.then_some(self))
                .filter_map(Self::tracker)
                .for_each(|tracker| tracker.wake_poller());
        }
        Ok(event)
    }

    fn check_wait_list(&self, wait: &[Event]) -> Result<()> {
        let is_same_context = wait.iter().all(|event| event.context() == self.context());
        ensure!(
            is_same_context,
            INVALID_CONTEXT,
            "an event in the wait list and the queue belong to different contexts"
        );
        Ok(())
    }

    fn check_memory(&self, memory: &Memory) -> Result<()> {
        ensure!(
            memory.context() == self.context(),
            INVALID_CONTEXT,
            "the memory and the queue belong to different contexts"
        );
        Ok(())
    }

    fn check_buffer(&self, buffer: &Memory) -> Result<()> {
        self.check_memory(buffer)?;
        buffer.check_is_buffer()
    }

    /// Removes a completed command from the scheduler. `complete_event` runs under the same lock, so that a thread that
    /// sees either change sees both.
    pub(crate) fn retire(
        &self,
        sequence: u64,
        failure: Option<&Failure>,
        undelivered: Option<WeakMemory>,
        complete_event: impl FnOnce(),
    ) -> Events {
        let mut scheduler = self.0.scheduler.lock();
        if let Some(failure) = failure {
            scheduler.record_failure(sequence, failure, undelivered);
        }
        let unblocked = scheduler.retire(sequence);
        complete_event();
        let (finishes, take_burst_drained) = (scheduler.take_finishes(), scheduler.take_burst_drained());
        drop(scheduler);
        finishes.iter().for_each(|signal| signal.notify());
        if take_burst_drained {
            clove_sys::trim_heap();
        }
        unblocked
    }

    pub(crate) fn find_blocking_error(&self, sequence: u64) -> Option<Error> {
        self.0.scheduler.lock().find_blocking_error(sequence)
    }

    /// Reports an event's `error` to `caller`. Returns the fault behind it, unless that has been reported before.
    pub(crate) fn report(&self, error: &Error, caller: Caller) -> Option<Error> {
        self.0.scheduler.lock().report_event(error, caller)
    }

    pub(crate) fn is_profiling(&self) -> bool {
        self.flags().contains(QueueFlags::PROFILING)
    }

    /// Returns the time if the queue has profiling, and otherwise 0.
    pub(crate) fn now(&self) -> u64 {
        if self.is_profiling() { Profile::now() } else { 0 }
    }
}
