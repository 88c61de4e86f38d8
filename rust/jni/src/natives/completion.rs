//! Completes calls as their [`Request`] asks.
//!
//! The JVM can neither interrupt a thread in native code nor unmount a virtual one. So a call waits only briefly, and
//! then returns the handle of a [`Wait`], which `dev.clove.Waits` continues. It returns 0 if there is nothing to await.

use super::natives;
use crate::bridge::handles::{self, Handle};
use crate::bridge::upcalls::{self, NO_ARGUMENT, Upcall};
use crate::bridge::{Completion, NativeMethod, Request};
use clove::{Error, Event, Finish, Queue, Result, Stage};
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

/// The value of `Waits.SLEEP_NANOS`.
const SLEEP_TIMEOUT: Duration = Duration::from_millis(20);

pub fn list_methods() -> Vec<NativeMethod> {
    natives![start_finish, start_event_wait, continue_wait, add_wait_callback, abandon_wait]
}

pub enum Wait {
    /// Reports the first failure once all the events have completed.
    Events {
        pending: VecDeque<Event>,
        first_error: Option<Error>,
    },
    Finish(Queue, Finish),
    /// Waits for abandoned commands to stop. Their failure has been reported already.
    Cancellation(Vec<Finish>),
}

impl Wait {
    fn from_events(events: impl Into<VecDeque<Event>>) -> Self {
        Self::Events { pending: events.into(), first_error: None }
    }

    /// Returns whether the wait is over. It sleeps at most `timeout` for each event, and with `None` only spins.
    fn advance(&mut self, timeout: Option<Duration>) -> Result<bool> {
        let wait_for_finish = |finish: &Finish| timeout.map_or_else(|| finish.poll(), |it| finish.wait_for(it));
        match self {
            Self::Events { pending, first_error } => {
                while let Some(event) = pending.front() {
                    match wait_for_event(event, timeout) {
                        Ok(false) => return Ok(false),
                        Ok(true) => {}
                        Err(error) => _ = first_error.get_or_insert(error),
                    }
                    pending.pop_front();
                }
                first_error.take().map_or(Ok(true), Err)
            }
            Self::Finish(_, finish) => wait_for_finish(finish),
            Self::Cancellation(finishes) => Ok(finishes.iter().all(|finish| wait_for_finish(finish).unwrap_or(true))),
        }
    }

    fn into_handle(self) -> Handle {
        handles::insert(Arc::new(Mutex::new(self)))
    }
}

fn wait_for_event(event: &Event, timeout: Option<Duration>) -> Result<bool> {
    timeout.map_or_else(|| event.poll(), |timeout| event.wait_for(timeout))
}

impl Request {
    /// Enqueues a command on behalf of the Java thread, and completes the call.
    pub fn enqueue(self, enqueue: impl FnMut() -> Result<Event>) -> Result<Handle> {
        self.complete(self.run(enqueue)?)
    }

    /// Runs `enqueue` on behalf of the Java thread.
    pub fn run<T>(self, enqueue: impl FnMut() -> Result<T>) -> Result<T> {
        self.caller.run(|| upcalls::retry_allocation(enqueue))
    }

    /// Returns the handle of the event, the handle of a wait for it, or 0.
    pub fn complete(self, event: Event) -> Result<Handle> {
        Ok(match self.completion {
            Completion::Ignore => 0,
            Completion::ReturnEvent => handles::insert(event),
            Completion::Wait if self.caller.run(|| wait_for_event(&event, self.get_timeout()))? => 0,
            Completion::Wait => Wait::from_events([event]).into_handle(),
        })
    }

    pub fn wait_for_events(self, events: Vec<Event>) -> Result<Handle> {
        self.start_wait(Wait::from_events(events))
    }

    fn start_wait(self, mut wait: Wait) -> Result<Handle> {
        let is_over = self.caller.run(|| wait.advance(self.get_timeout()))?;
        Ok(if is_over { 0 } else { wait.into_handle() })
    }

    fn get_timeout(self) -> Option<Duration> {
        self.may_sleep.then_some(SLEEP_TIMEOUT)
    }
}

fn get_wait(handle: Handle) -> Result<Arc<Mutex<Wait>>> {
    handles::get(handle)
}

fn start_finish(queue: Queue, request: Request) -> Result<Handle> {
    let finish = queue.start_finish();
    request.start_wait(Wait::Finish(queue, finish))
}

fn start_event_wait(events: Vec<Event>, request: Request) -> Result<Handle> {
    request.wait_for_events(events)
}

fn continue_wait(wait: Handle, timeout_nanos: usize, request: Request) -> Result<bool> {
    request.caller.run(|| get_wait(wait)?.lock().advance(Some(Duration::from_nanos(timeout_nanos as u64))))
}

/// Calls `callback` once, when the wait is over.
fn add_wait_callback(wait: Handle, callback: Upcall) -> Result<()> {
    let callback = Arc::new(callback);
    let create_notifier = || {
        let callback = callback.clone();
        move || notify_if_last(callback)
    };
    match &*get_wait(wait)?.lock() {
        Wait::Events { pending, .. } => {
            for event in pending {
                let notify = create_notifier();
                event.on_status(Stage::Ended, |_| notify());
            }
        }
        Wait::Finish(_, finish) => finish.on_ready(create_notifier()),
        Wait::Cancellation(finishes) => finishes.iter().for_each(|finish| finish.on_ready(create_notifier())),
    }
    notify_if_last(callback);
    Ok(())
}

fn notify_if_last(callback: Arc<Upcall>) {
    if let Some(callback) = Arc::into_inner(callback) {
        callback.notify(NO_ARGUMENT);
    }
}

/// Cancels the commands of the awaited queues, and turns the wait into one for those commands to stop.
fn abandon_wait(wait: Handle, request: Request) -> Result<()> {
    let wait = get_wait(wait)?;
    let mut wait = wait.lock();
    let mut queues = match &*wait {
        Wait::Events { pending, .. } => {
            let incomplete = pending.iter().filter(|event| event.status().code() > 0);
            incomplete.filter_map(Event::queue).cloned().collect()
        }
        Wait::Finish(queue, _) => vec![queue.clone()],
        Wait::Cancellation(_) => Vec::new(),
    };
    queues.dedup();
    request.caller.run(|| queues.iter().for_each(Queue::abandon));
    *wait = Wait::Cancellation(queues.iter().map(Queue::start_finish).collect());
    Ok(())
}
