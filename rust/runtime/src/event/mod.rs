//! Events, and the states of a command: blocked, dispatched to a worker, running, completed.
//!
//! An event counts its unmet dependencies: its wait list, its queue's ordering, and its own construction. The thread
//! that meets the last one dispatches it. Completing an event returns those that it unblocked, so no chain is followed
//! by recursion. A queue's lock is taken before an event's, and the application's code runs with neither.

mod status;
mod user;

pub use status::{Profile, Stage, Status};
pub use user::UserEvent;

use crate::backend::Ticket;
use crate::context::{ContextRef, ObjectKind, check_may_block};
use crate::failure::{Failure, Submission};
use crate::handle::handle;
use crate::memory::WeakMemory;
use crate::queue::{Command, PendingCommand};
use crate::sync::{self, Condvar, Mutex};
use crate::thread_pool::{self, CALLBACKS, COMMANDS, ThreadPool};
use crate::{Caller, Context, Error, Queue, Result, cl, ensure, error};
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Acquire, Ordering::Relaxed, Ordering::Release};
use std::time::Duration;

handle! {
    /// The progress of one command.
    Event(EventInner)
}

struct EventInner {
    command_type: u32,
    queue: Option<Queue>,
    /// The command's sequence number in its queue.
    sequence: u64,
    submission: Submission,
    state: Mutex<State>,
    completion: Condvar,
    /// Mirrors the status, so that a spinning waiter needs no lock.
    is_completed: AtomicBool,
    cancelled: AtomicBool,
    context_ref: ContextRef,
}

type Callback = Box<dyn FnOnce(Status) + Send>;
pub(crate) type Events = SmallVec<Event, 2>;

struct State {
    status: Status,
    /// The thread that takes this completes the event.
    command: Option<Box<PendingCommand>>,
    dependency_count: usize,
    /// Why the command must not run, or run on.
    abort_error: Option<Error>,
    dependents: Vec<Event>,
    callbacks: Vec<(Stage, Callback)>,
    profile: Profile,
    /// When the command ran according to its device, which may be before the scheduler unblocked it.
    measured: Option<Range<u64>>,
}

impl Event {
    pub fn status(&self) -> Status {
        self.0.state.lock().status.clone()
    }

    /// A `CL_COMMAND_*` constant.
    pub fn command_type(&self) -> u32 {
        self.0.command_type
    }

    pub fn context(&self) -> &Context {
        &self.0.context_ref.context
    }

    /// Returns `None` for a user event.
    pub fn queue(&self) -> Option<&Queue> {
        self.0.queue.as_ref()
    }

    /// Blocks until the command has completed. If it failed, the error is that of the first command at fault, and this
    /// call is the one that reports it: the queue runs new commands again.
    pub fn wait(&self) -> Result<()> {
        self.wait_for(Duration::MAX).map(drop)
    }

    /// As [`Self::wait`], but returns `false` if `timeout` passes first.
    pub fn wait_for(&self, timeout: Duration) -> Result<bool> {
        self.wait_and_report(timeout, timeout)
    }

    /// As [`Self::wait_for`], but it only spins briefly and never sleeps.
    pub fn poll(&self) -> Result<bool> {
        self.wait_and_report(Duration::MAX, Duration::ZERO)
    }

    fn wait_and_report(&self, spin_timeout: Duration, sleep_timeout: Duration) -> Result<bool> {
        check_may_block()?;
        if !self.block(self.queue(), spin_timeout, sleep_timeout) {
            return Ok(false);
        }
        self.report_to(Caller::current()).map(|()| true)
    }

    /// Spins and then sleeps until the event has completed, and returns whether it has. It helps `queue` meanwhile.
    pub(crate) fn block(&self, queue: Option<&Queue>, spin_timeout: Duration, sleep_timeout: Duration) -> bool {
        let is_completed = || self.0.is_completed.load(Acquire);
        if !is_completed() {
            match queue {
                Some(queue) => queue.spin_wait(spin_timeout, is_completed),
                None => sync::spin_until(spin_timeout, is_completed),
            }
        }
        if is_completed() {
            return true;
        }
        let mut state = self.0.state.lock();
        if !sleep_timeout.is_zero() {
            self.0.completion.wait_while_for(
                &mut state,
                |state| !state.status.has_reached(Stage::Ended),
                sleep_timeout,
            );
        }
        state.status.has_reached(Stage::Ended)
    }

    /// Returns the result of a completed command, and records that `caller` has been notified of a failure.
    fn report_to(&self, caller: Caller) -> Result<()> {
        let Some(error) = self.0.state.lock().failure() else { return Ok(()) };
        let Some(queue) = self.queue() else {
            error.reports().add(caller);
            return Err(error);
        };
        Err(queue.report(&error, caller).unwrap_or(error))
    }

    /// Blocks until all have completed, and returns the first error.
    pub fn wait_all(events: &[Event]) -> Result<()> {
        let is_same_context = events.iter().all(|event| event.context() == events[0].context());
        ensure!(is_same_context, INVALID_CONTEXT, "the events belong to different contexts");
        events.iter().map(Self::wait).fold(Ok(()), Result::and)
    }

    /// Needs a complete command of a queue with [`crate::QueueFlags::PROFILING`].
    pub fn profile(&self) -> Result<Profile> {
        let is_timed = self.queue().is_some_and(Queue::is_profiling);
        ensure!(is_timed, PROFILING_INFO_NOT_AVAILABLE, "the event's queue does not have profiling enabled");
        let state = self.0.state.lock();
        ensure!(matches!(state.status, Status::Complete), PROFILING_INFO_NOT_AVAILABLE, "the command is not complete");
        let Range { start, end } = state.measured.clone().unwrap_or(state.profile.started..state.profile.ended);
        let submitted = state.profile.submitted.min(start);
        Ok(Profile {
            queued: state.profile.queued.min(submitted),
            submitted,
            started: start,
            ended: end.max(start + 1),
        })
    }

    /// Calls `callback` once, when `stage` is reached or passed: on a thread of the runtime's, or here and now
    /// if that has happened.
    pub fn on_status(&self, stage: Stage, callback: impl FnOnce(Status) + Send + 'static) {
        let mut state = self.0.state.lock();
        if state.status.has_reached(stage) {
            let status = state.status.clone();
            drop(state);
            callback(status);
        } else {
            state.callbacks.push((stage, Box::new(callback)));
        }
    }

    /// Calls `callback` once with the command's result, like [`Self::on_status`] with [`Stage::Ended`]. Unlike that, it
    /// reports a failure to the thread that calls this, as [`Self::wait`] does, so that the queue works again.
    pub fn on_result(&self, callback: impl FnOnce(Result<()>) + Send + 'static) {
        let (event, caller) = (self.clone(), Caller::current());
        self.on_status(Stage::Ended, move |_| callback(event.report_to(caller)));
    }

    /// Fails the command at once if it has not started, and otherwise signals its device to stop it. A native kernel
    /// that has started runs to completion, as does a command that a driver has been given.
    pub fn cancel(&self) {
        self.cancel_with(&Error::cancelled());
    }

    pub(crate) fn cancel_with(&self, error: &Error) {
        let command = {
            let mut state = self.0.state.lock();
            if state.ticket().is_some() {
                return;
            }
            state.abort_error = Some(error.clone());
            self.0.cancelled.store(true, Relaxed);
            state.command.take()
        };
        if let Some(command) = command {
            // Commands that were enqueued before this one may still be pending, and do not expect its output.
            self.fail(command, error.clone(), self.0.submission.time).into_iter().for_each(Self::dispatch);
        }
    }

    fn new(
        context: &Context,
        queue: Option<Queue>,
        command_type: u32,
        sequence: u64,
        submission: Submission,
        state: State,
    ) -> Self {
        let is_completed = AtomicBool::new(state.status.has_reached(Stage::Ended));
        let (state, completion, cancelled) = (Mutex::new(state), Condvar::new(), AtomicBool::new(false));
        let context_ref = context.context_ref(ObjectKind::Event);
        Self(Arc::new(EventInner {
            command_type,
            queue,
            sequence,
            submission,
            state,
            completion,
            is_completed,
            cancelled,
            context_ref,
        }))
    }

    /// The event of a command that has just run on the caller.
    pub(crate) fn completed(queue: &Queue, command_type: u32, queued: u64) -> Self {
        let profile = Profile { queued, submitted: queued, started: queued, ended: queue.now() };
        let state = State::new(Status::Complete, profile);
        Self::new(queue.context(), Some(queue.clone()), command_type, 0, Submission::NONE, state)
    }

    /// It stays blocked until [`Self::start_after`], and if it `is_blocked` until its queue unblocks it too.
    pub(crate) fn pending(
        queue: &Queue,
        command_type: u32,
        sequence: u64,
        submission: Submission,
        command: PendingCommand,
        is_blocked: bool,
    ) -> Self {
        let mut state = State::new(Status::Queued, Profile { queued: queue.now(), ..Profile::default() });
        state.command = Some(Box::new(command));
        state.dependency_count = 1 + usize::from(is_blocked);
        Self::new(queue.context(), Some(queue.clone()), command_type, sequence, submission, state)
    }

    pub(crate) fn submission(&self) -> Submission {
        self.0.submission
    }

    pub(crate) fn start_after(&self, wait: &[Event]) {
        self.0.state.lock().dependency_count += wait.len();
        for event in wait {
            let mut state = event.0.state.lock();
            if state.status.has_reached(Stage::Ended) {
                let failure = state.failure();
                drop(state);
                self.unblock(failure.as_ref());
            } else {
                state.dependents.push(self.clone());
            }
        }
        if self.unblock(None) {
            self.clone().dispatch();
        }
    }

    pub(crate) fn is_complete(&self) -> bool {
        matches!(self.0.state.lock().status, Status::Complete)
    }

    /// Whether anything but its queue can observe when this pending event completes.
    pub(crate) fn is_observed(&self) -> bool {
        let state = self.0.state.lock();
        // The scheduler holds a reference, and so does the thread that will run it once it is unblocked.
        let is_held = Arc::strong_count(&self.0) > 1 + usize::from(state.dependency_count == 0);
        is_held || !state.dependents.is_empty() || !state.callbacks.is_empty()
    }

    /// Calls `action` with the command if only its queue's ordering keeps it from running.
    pub(crate) fn with_command_if_next<T>(&self, action: impl FnOnce(&mut Command) -> T) -> Option<T> {
        let state = &mut *self.0.state.lock();
        let pending = state.command.as_deref_mut()?;
        (state.dependency_count == 1 && state.abort_error.is_none()).then(|| action(&mut pending.command))
    }

    /// Marks one dependency as met, and returns whether the command must now be dispatched.
    fn unblock(&self, failure: Option<&Error>) -> bool {
        let mut state = self.0.state.lock();
        if state.abort_error.is_none() {
            state.abort_error = failure.map(Error::derive_skipped);
        }
        state.dependency_count -= 1;
        let is_ready = state.dependency_count == 0 && state.command.is_some();
        if is_ready {
            state.profile.submitted = self.now();
            let (callbacks, ticket) = (state.advance(Status::Submitted), state.ticket());
            drop(state);
            callbacks.call();
            if let Some((ticket, tracker)) = ticket.zip(self.queue().and_then(Queue::tracker)) {
                tracker.add(ticket, self.clone());
                return false;
            }
        }
        is_ready
    }

    fn may_block(&self) -> bool {
        self.0.command_type == cl::CL_COMMAND_NATIVE_KERNEL
    }

    /// Submits the command to a worker, which continues with one of those that it unblocks.
    fn dispatch(self) {
        let pool: &ThreadPool = if self.may_block() { &CALLBACKS } else { &COMMANDS };
        pool.spawn(move || {
            let may_block = self.may_block();
            let mut next = Some(self);
            while let Some(event) = next.take() {
                for ready in event.run() {
                    if next.is_none() && ready.may_block() == may_block { next = Some(ready) } else { ready.dispatch() }
                }
            }
        });
    }

    /// Completes an issued command on this thread, and a small read that waited only for it. It dispatches any other
    /// command that it unblocks.
    pub(crate) fn complete_issued(self) {
        for ready in self.run() {
            let is_here = ready.queue() == self.queue()
                && ready.0.state.lock().command.as_ref().is_some_and(|it| it.command.is_small_read());
            if is_here { ready.run().into_iter().for_each(Self::dispatch) } else { ready.dispatch() }
        }
    }

    fn run(&self) -> Events {
        let queue = self.queue().expect("only commands are dispatched");
        let blocking_error = queue.find_blocking_error(self.0.sequence);
        let mut state = self.0.state.lock();
        let Some(mut pending) = state.command.take() else { return Events::new() };
        let submission = self.0.submission;
        let lost_input = || pending.command.find_lost_input(queue, submission);
        // The application's thread could not be interrupted, and its stack may be small.
        let spawn_error = || {
            (!thread_pool::is_worker_thread()).then(|| error!(OUT_OF_HOST_MEMORY, "failed to spawn a worker thread"))
        };
        if let Some(error) =
            blocking_error.or_else(|| state.abort_error.clone()).or_else(lost_input).or_else(spawn_error)
        {
            drop(state);
            return self.fail(pending, error, 0);
        }
        state.profile.started = self.now();
        let callbacks = state.advance(Status::Running);
        drop(state);
        callbacks.call();
        match Error::catch(|| pending.command.run(queue, submission, &self.0.cancelled)) {
            Ok(measured) => {
                thread_pool::call_ignoring_panic(|| drop(pending));
                if measured.is_some() {
                    self.0.state.lock().measured = measured;
                }
                self.complete(None, None)
            }
            Err(fault) => {
                let cancellation = self.0.state.lock().abort_error.clone();
                if cancellation.is_none() {
                    self.context().notify_handlers(&fault);
                }
                self.fail(pending, cancellation.unwrap_or(fault), 0)
            }
        }
    }

    /// Marks the command's output as lost for readers that were enqueued after `expected_after`, and fails the event.
    fn fail(&self, pending: Box<PendingCommand>, error: Error, expected_after: u64) -> Events {
        let queue = self.queue().expect("a command has a queue");
        let failure = Failure { error, submission: self.0.submission };
        let undelivered = pending.command.record_failure(queue, &failure, expected_after);
        thread_pool::call_ignoring_panic(|| drop(pending));
        self.complete(Some(failure.error), undelivered)
    }

    /// Returns the events that are now to be run.
    fn complete(&self, failure: Option<Error>, undelivered: Option<WeakMemory>) -> Events {
        let ended = self.now();
        let (mut dependents, mut callbacks) = (Vec::new(), ReadyCallbacks::default());
        let mut update_state = || {
            let mut state = self.0.state.lock();
            state.profile.ended = ended;
            callbacks = state.advance(failure.clone().map_or(Status::Complete, Status::Failed));
            dependents = std::mem::take(&mut state.dependents);
        };
        let mut ready = match self.queue() {
            Some(queue) => {
                let failure = failure.clone().map(|error| Failure { error, submission: self.0.submission });
                queue.retire(self.0.sequence, failure.as_ref(), undelivered, update_state)
            }
            None => {
                update_state();
                Events::new()
            }
        };
        self.0.is_completed.store(true, Release);
        self.0.completion.notify_all();
        callbacks.call();
        ready.retain(|event| event.unblock(None));
        ready.extend(dependents.into_iter().filter(|event| event.unblock(failure.as_ref())));
        ready
    }

    fn now(&self) -> u64 {
        self.queue().map_or(0, Queue::now)
    }
}

impl State {
    fn new(status: Status, profile: Profile) -> Self {
        Self {
            status,
            command: None,
            dependency_count: 0,
            abort_error: None,
            dependents: Vec::new(),
            callbacks: Vec::new(),
            profile,
            measured: None,
        }
    }

    fn ticket(&self) -> Option<Ticket> {
        self.command.as_ref()?.command.ticket()
    }

    fn failure(&self) -> Option<Error> {
        match &self.status {
            Status::Failed(error) => Some(error.clone()),
            _ => None,
        }
    }

    fn advance(&mut self, status: Status) -> ReadyCallbacks {
        let callbacks = self.callbacks.extract_if(.., |(stage, _)| status.has_reached(*stage));
        let callbacks = ReadyCallbacks(callbacks.map(|(_, callback)| (callback, status.clone())).collect());
        self.status = status;
        callbacks
    }
}

/// Callbacks whose stage has come, to be called once no lock is held.
#[derive(Default)]
#[must_use]
struct ReadyCallbacks(Vec<(Callback, Status)>);

impl ReadyCallbacks {
    fn call(self) {
        if !self.0.is_empty() {
            CALLBACKS.spawn(|| {
                self.0.into_iter().for_each(|(call, status)| thread_pool::call_ignoring_panic(|| call(status)))
            });
        }
    }
}
