//! The threads that compile. They have large stacks, hold no lock while they work, and exit when they are idle.
//!
//! A job that a launch waits for starts at once. Background jobs run one at a time, in order.

use clove_ir::Fault;
use parking_lot::{Condvar, Mutex};
use std::collections::VecDeque;
use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Duration;

/// The passes recurse as deeply as the code nests. Only the pages that they use cost memory.
pub const STACK_SIZE: usize = 128 << 20;
const THREAD_NAME: &str = "clove-compiler";
const CANCELLATION_POLL_INTERVAL: Duration = Duration::from_millis(2);

type Job = Box<dyn FnOnce() + Send>;

struct BackgroundQueue {
    jobs: VecDeque<Job>,
    has_worker: bool,
    is_exit_requested: bool,
}

static QUEUE: Mutex<BackgroundQueue> =
    Mutex::new(BackgroundQueue { jobs: VecDeque::new(), has_worker: false, is_exit_requested: false });
static WORKER_EXITED: Condvar = Condvar::new();
/// Each running urgent job holds a clone.
static URGENT_JOB: LazyLock<Arc<()>> = LazyLock::new(Arc::default);

/// The result of a job, once it has one.
pub struct Future<T> {
    result: OnceLock<Result<T, Fault>>,
    mutex: Mutex<()>,
    completed: Condvar,
}

impl<T> Future<T> {
    fn new() -> Arc<Self> {
        Arc::new(Self { result: OnceLock::new(), mutex: Mutex::new(()), completed: Condvar::new() })
    }

    fn complete(&self, work: impl FnOnce() -> Result<T, Fault>) {
        self.result.get_or_init(|| catch_panic(work));
        let _guard = self.mutex.lock();
        self.completed.notify_all();
    }

    pub fn poll(&self) -> Option<&Result<T, Fault>> {
        self.result.get()
    }

    /// If the wait is cancelled, the job goes on, since LLVM cannot be interrupted.
    pub fn wait(&self, is_cancelled: &AtomicBool) -> Result<&T, Fault> {
        loop {
            if let Some(result) = self.poll() {
                return result.as_ref().map_err(Fault::clone);
            } else if is_cancelled.load(Relaxed) {
                return Err(Fault::Cancelled);
            }
            let mut guard = self.mutex.lock();
            if self.poll().is_none() {
                self.completed.wait_for(&mut guard, CANCELLATION_POLL_INTERVAL);
            }
        }
    }
}

pub fn catch_panic<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str).or_else(|| payload.downcast_ref().copied());
        Err(Fault::OutOfResources(format!("internal compiler error: {}", message.unwrap_or("no message"))))
    })
}

pub fn describe_spawn_error(error: io::Error) -> Fault {
    Fault::OutOfResources(format!("failed to spawn the compiler's thread: {error}"))
}

pub fn submit_urgent<T: Send + Sync + 'static>(
    work: impl FnOnce() -> Result<T, Fault> + Send + 'static,
) -> Result<Arc<Future<T>>, Fault> {
    let future = Future::new();
    let (promise, token) = (future.clone(), URGENT_JOB.clone());
    let run = move || {
        promise.complete(work);
        drop(token);
    };
    clove_sys::spawn_thread(THREAD_NAME, STACK_SIZE, || (), run).map_err(describe_spawn_error)?;
    Ok(future)
}

pub fn count_urgent_jobs() -> usize {
    Arc::strong_count(&URGENT_JOB) - 1
}

/// The job is skipped if its future is dropped before its turn.
pub fn submit_background<T: Send + Sync + 'static>(
    work: impl FnOnce() -> Result<T, Fault> + Send + 'static,
) -> Arc<Future<T>> {
    let future = Future::new();
    let promise = Arc::downgrade(&future);
    run_in_background(move || {
        if let Some(promise) = promise.upgrade() {
            promise.complete(work);
        }
    });
    future
}

pub fn run_in_background(job: impl FnOnce() + Send + 'static) {
    QUEUE.lock().jobs.push_back(Box::new(job));
    resume_background_jobs();
}

/// Starts the background worker if it has jobs and is not running, as after a fork.
pub fn resume_background_jobs() {
    let mut queue = QUEUE.lock();
    if !queue.has_worker && !queue.jobs.is_empty() {
        queue.is_exit_requested = false;
        queue.has_worker = clove_sys::spawn_thread(THREAD_NAME, STACK_SIZE, stop_worker, run_worker).is_ok();
    }
}

fn run_worker() {
    let mut queue = QUEUE.lock();
    while !queue.is_exit_requested
        && let Some(job) = queue.jobs.pop_front()
    {
        parking_lot::MutexGuard::unlocked(&mut queue, job);
    }
    queue.has_worker = false;
    WORKER_EXITED.notify_all();
}

/// Waits for the current job, because a program that has finished its commands may fork or unload at any time.
fn stop_worker() {
    let mut queue = QUEUE.lock();
    queue.is_exit_requested = true;
    WORKER_EXITED.wait_while(&mut queue, |queue| queue.has_worker && queue.is_exit_requested);
}
