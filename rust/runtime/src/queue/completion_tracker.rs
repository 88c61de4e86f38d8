//! Completes the events of commands that are in a [`Stream`].
//!
//! Querying a device for each command, or waking a thread for it, would cost more than the launch. So a thread that
//! waits for the queue completes them itself, and otherwise a worker polls periodically and completes many at once.

use crate::Event;
use crate::backend::{Stream, Ticket};
use crate::sync::{Condvar, Mutex, MutexGuard};
use crate::thread_pool::{self, COMMANDS};
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How long the completion of a command may go unnoticed while nothing waits for it.
const POLL_INTERVAL: Duration = Duration::from_millis(1);
/// About twice a GPU's shortest round trip.
const BUSY_POLL_TIME: Duration = Duration::from_micros(20);
/// A wait that has lasted this long loses little by sleeping.
const MAX_POLL_TIME: Duration = Duration::from_millis(2);

pub(crate) struct CompletionTracker {
    pub(super) stream: Box<dyn Stream>,
    /// Held from a command's issue until it has its sequence number, so that the stream and the queue agree on the
    /// order.
    pub(super) issue_lock: Mutex<()>,
    state: Mutex<State>,
    wake: Condvar,
}

#[derive(Default)]
struct State {
    /// Issued commands that nothing blocks.
    ready: VecDeque<(Ticket, Event)>,
    has_worker: bool,
    is_urgent: bool,
}

impl CompletionTracker {
    pub(super) fn new(stream: Box<dyn Stream>) -> Arc<Self> {
        Arc::new(Self { stream, issue_lock: Mutex::default(), state: Mutex::default(), wake: Condvar::new() })
    }

    /// Starts tracking an issued command that is no longer blocked.
    pub fn add(self: &Arc<Self>, ticket: Ticket, event: Event) {
        let mut state = self.state.lock();
        state.ready.push_back((ticket, event));
        if !std::mem::replace(&mut state.has_worker, true) {
            drop(state);
            let tracker = self.clone();
            COMMANDS.spawn(move || tracker.poll_completions());
        }
    }

    /// Makes the poller run at once, because something waits for an issued command.
    pub(super) fn wake_poller(&self) {
        if !std::mem::replace(&mut self.state.lock().is_urgent, true) {
            self.wake.notify_one();
        }
    }

    fn poll_completions(&self) {
        let mut state = self.state.lock();
        while !state.ready.is_empty() {
            self.wake.wait_while_for(&mut state, |state| !state.is_urgent, POLL_INTERVAL);
            let last = MutexGuard::unlocked(&mut state, || self.stream.mark().unwrap_or(Ticket::MAX));
            while let Some((_, event)) = state.ready.pop_front_if(|(ticket, _)| *ticket <= last) {
                MutexGuard::unlocked(&mut state, || event.complete_issued());
            }
        }
        (state.has_worker, state.is_urgent) = (false, false);
    }

    /// Completes commands as the device does, until `is_done` or for a short time. The caller must still wait
    /// afterwards.
    pub fn poll_until(&self, timeout: Duration, is_done: impl Fn() -> bool) {
        let start = Instant::now();
        while !is_done() {
            let state = self.state.lock();
            let (first, is_idle) = (state.ready.front().map(|(ticket, _)| *ticket), !state.has_worker);
            drop(state);
            if let Some(first) = first.filter(|&ticket| self.stream.has_ended(ticket)) {
                let ready = self.state.lock().ready.pop_front_if(|(ticket, _)| *ticket == first);
                ready.into_iter().for_each(|(_, event)| thread_pool::run_as_worker(|| event.complete_issued()));
            } else if is_idle {
                return;
            } else if start.elapsed() >= timeout.min(MAX_POLL_TIME) {
                return self.wake_poller();
            } else if start.elapsed() >= BUSY_POLL_TIME {
                // A driver for the CPU may need this core.
                std::thread::yield_now();
            }
        }
    }
}
