//! Waits for the commands that a queue has at one moment, however many are enqueued afterwards.

use super::Queue;
use super::fault_log::Fault;
use crate::context::check_may_block;
use crate::failure::advance_clock;
use crate::{Caller, Context, Result, Stage, UserEvent};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// A [`Queue::finish`] in steps, for a thread that must not block in the runtime.
#[derive(Clone)]
pub struct Finish {
    queue: Queue,
    /// The commands with lower sequence numbers are awaited.
    goal: u64,
    /// The signal, and the logical time of the start. `None` if no command was pending.
    pending: Option<(Arc<FinishSignal>, u64)>,
}

/// Shared by the finishes that have the same goal.
pub(super) struct FinishSignal {
    event: UserEvent,
    /// The queue's faults when the goal was reached. It forgets one that another thread has been notified of.
    pub faults: OnceLock<Vec<Fault>>,
}

impl FinishSignal {
    pub fn new(context: &Context) -> Self {
        Self { event: UserEvent::new(context), faults: OnceLock::new() }
    }

    pub fn notify(&self) {
        self.event.set_status(0).expect("a goal is reached once");
    }
}

impl Queue {
    /// Blocks until every command enqueued so far has completed. Reports a failure among them that this thread owns,
    /// that it was waiting for, or that no thread has been notified of.
    pub fn finish(&self) -> Result<()> {
        self.finish_for(Duration::MAX).map(drop)
    }

    /// As [`Self::finish`], but returns `false` if `timeout` passes first.
    pub fn finish_for(&self, timeout: Duration) -> Result<bool> {
        check_may_block()?;
        let mut scheduler = self.0.scheduler.lock();
        if scheduler.oldest() == scheduler.next() {
            let goal = scheduler.next();
            return scheduler.report_finish(goal, 0, &[], Caller::current()).map_or(Ok(true), Err);
        }
        drop(scheduler);
        self.start_finish().wait_for(timeout)
    }

    /// Fixes the commands that a finish waits for: those enqueued so far.
    pub fn start_finish(&self) -> Finish {
        let mut scheduler = self.0.scheduler.lock();
        let pending = scheduler.signal_finish(self.context()).map(|signal| (signal, advance_clock()));
        Finish { queue: self.clone(), goal: scheduler.next(), pending }
    }
}

impl Finish {
    /// As [`Queue::finish_for`].
    pub fn wait_for(&self, timeout: Duration) -> Result<bool> {
        self.wait(timeout, timeout)
    }

    /// As [`Self::wait_for`], but it only spins briefly and never sleeps.
    pub fn poll(&self) -> Result<bool> {
        self.wait(Duration::MAX, Duration::ZERO)
    }

    /// Calls `callback` once a wait would return at once: on one of the runtime's threads, or on this one if that is
    /// true already. It reports nothing.
    pub fn on_ready(&self, callback: impl FnOnce() + Send + 'static) {
        match &self.pending {
            Some((signal, _)) => signal.event.event().on_status(Stage::Ended, |_| callback()),
            None => callback(),
        }
    }

    fn wait(&self, spin_timeout: Duration, sleep_timeout: Duration) -> Result<bool> {
        check_may_block()?;
        let (faults, start_time) = match &self.pending {
            Some((signal, start_time)) => {
                if !signal.event.event().block(Some(&self.queue), spin_timeout, sleep_timeout) {
                    return Ok(false);
                }
                (signal.faults.get().map_or(&[][..], Vec::as_slice), *start_time)
            }
            None => (&[][..], 0),
        };
        let error = self.queue.0.scheduler.lock().report_finish(self.goal, start_time, faults, Caller::current());
        error.map_or(Ok(true), Err)
    }
}
