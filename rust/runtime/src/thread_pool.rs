//! The runtime's threads. They start when there is work, sleep when there is none, and exit after an idle timeout.

use crate::sync::{self, Condvar, Mutex, MutexGuard};
use std::cell::Cell;
use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

sync::statics! {
    /// Runs commands. A device may use the thread as one of its own.
    COMMANDS: ThreadPool = ThreadPool::new("clove-command", 32);
    /// Runs the application's code, which may block: callbacks and native kernels.
    CALLBACKS: ThreadPool = ThreadPool::new("clove-callback", 256);
}

const IDLE_TIMEOUT: Duration = Duration::from_secs(10);

thread_local! {
    static IS_WORKER: Cell<bool> = const { Cell::new(false) };
}

pub(crate) fn is_worker_thread() -> bool {
    IS_WORKER.get()
}

/// Lets an application thread complete a command that has run elsewhere. `action` must not panic.
pub(crate) fn run_as_worker(action: impl FnOnce()) {
    let was_worker = IS_WORKER.replace(true);
    action();
    IS_WORKER.set(was_worker);
}

/// Runs a callback. If it panics, the panic hook has printed that, and nothing waits for its result.
pub(crate) fn call_ignoring_panic(callback: impl FnOnce()) {
    let _ = panic::catch_unwind(AssertUnwindSafe(callback));
}

pub(crate) struct ThreadPool {
    name: &'static str,
    max_thread_count: usize,
    state: Mutex<State>,
    wake: Condvar,
    /// Counts the submitted tasks, so that a spinning thread needs no lock.
    task_count: AtomicUsize,
}

struct State {
    tasks: VecDeque<Box<dyn FnOnce() + Send>>,
    thread_count: usize,
    idle_count: usize,
    /// One of the idle threads is awake, and will take a task without being woken.
    has_spinner: bool,
    /// Threads start one at a time, so that a burst of short tasks does not start one each.
    is_starting: bool,
    /// Until the next task arrives, a thread exits as soon as it is idle.
    is_exit_requested: bool,
}

impl ThreadPool {
    const fn new(name: &'static str, max_thread_count: usize) -> Self {
        let state = State {
            tasks: VecDeque::new(),
            thread_count: 0,
            idle_count: 0,
            has_spinner: false,
            is_starting: false,
            is_exit_requested: false,
        };
        Self { name, max_thread_count, state: Mutex::new(state), wake: Condvar::new(), task_count: AtomicUsize::new(0) }
    }

    /// Submits `task`. If the pool has no thread and cannot spawn one, it runs on the caller, which must hold no lock.
    pub fn spawn(&'static self, task: impl FnOnce() + Send + 'static) {
        let task = Box::new(task);
        let mut state = self.state.lock();
        state.tasks.push_back(task);
        state.is_exit_requested = false;
        self.grow(&mut state);
        while state.thread_count == 0
            && let Some(task) = state.tasks.pop_front()
        {
            MutexGuard::unlocked(&mut state, || call_ignoring_panic(task));
        }
        let needs_wakeup = state.tasks.len() > usize::from(state.has_spinner);
        drop(state);
        self.task_count.fetch_add(1, Relaxed);
        if needs_wakeup {
            self.wake.notify_one();
        }
    }

    fn grow(&'static self, state: &mut State) {
        if state.tasks.len() > state.idle_count && !state.is_starting && state.thread_count < self.max_thread_count {
            state.is_starting = sync::spawn_thread(self.name, || self.request_exit(), || self.run_worker()).is_ok();
            state.thread_count += usize::from(state.is_starting);
        }
    }

    fn run_worker(&'static self) {
        IS_WORKER.set(true);
        let mut state = self.state.lock();
        state.is_starting = false;
        loop {
            while let Some(task) = state.tasks.pop_front() {
                self.grow(&mut state);
                MutexGuard::unlocked(&mut state, || call_ignoring_panic(task));
            }
            state.idle_count += 1;
            self.spin(&mut state);
            self.wake.wait_while_for(
                &mut state,
                |state| state.tasks.is_empty() && !state.is_exit_requested,
                IDLE_TIMEOUT,
            );
            state.idle_count -= 1;
            if state.tasks.is_empty() {
                state.thread_count -= 1;
                return;
            }
        }
    }

    fn request_exit(&self) {
        self.state.lock().is_exit_requested = true;
        self.wake.notify_all();
    }

    fn spin(&self, state: &mut MutexGuard<State>) {
        if !std::mem::replace(&mut state.has_spinner, true) {
            let initial_count = self.task_count.load(Relaxed);
            MutexGuard::unlocked(state, || {
                sync::spin_until(Duration::MAX, || self.task_count.load(Relaxed) != initial_count)
            });
            state.has_spinner = false;
        }
    }

    /// Lets the idle threads' time run out, now and from now on.
    #[cfg(test)]
    pub fn expire(&self) {
        let _state = self.state.lock();
        self.wake.expire();
    }
}
