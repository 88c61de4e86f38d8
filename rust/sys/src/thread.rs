//! Starts and stops Clove's threads. Each has a name, a large stack and the default floating-point environment.

use crate::float_environment::reset_float_environment;
use crate::system::LiveThread;
use crate::thread_resources::ThreadResourceGuard;
use std::collections::HashMap;
use std::sync::{Arc, Condvar, LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Builder, JoinHandle, ThreadId};
use std::time::{Duration, Instant};
use std::{io, panic};

/// The stack size of a thread that may run a kernel or a driver. Only the pages that it uses cost memory.
pub const STACK_SIZE: usize = 64 << 20;
/// How often [`stop_threads`] repeats its requests, for threads that were busy or have started since.
const REQUEST_INTERVAL: Duration = Duration::from_millis(1);

static REGISTRY: LazyLock<Mutex<Registry>> = LazyLock::new(Mutex::default);
static THREAD_EXITED: Condvar = Condvar::new();

type ExitRequest = Arc<dyn Fn() + Send + Sync>;

#[derive(Default)]
struct Registry {
    running: HashMap<ThreadId, (JoinHandle<()>, ExitRequest)>,
    /// Each exiting thread joins the one before it, so joining this one joins them all.
    last_exited: Option<JoinHandle<()>>,
}

fn lock_registry() -> MutexGuard<'static, Registry> {
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

fn create_builder(name: &str, stack_size: usize) -> Builder {
    Builder::new().name(name.into()).stack_size(stack_size)
}

/// Runs `work` on a new thread, and returns at once.
///
/// [`stop_threads`] calls `request_exit`, possibly many times, to make `work` return if it is idle or optional. It may
/// wait for work that is certain to end. The thread's owner must start another thread when there is work again.
pub fn spawn_thread(
    name: &str,
    stack_size: usize,
    request_exit: impl Fn() + Send + Sync + 'static,
    work: impl FnOnce() + Send + 'static,
) -> io::Result<()> {
    let live_thread = LiveThread::register()?;
    // The lock keeps the thread from unregistering before it is registered.
    let mut registry = lock_registry();
    let handle = create_builder(name, stack_size).spawn(|| {
        let _guards = (Registration, ThreadResourceGuard, live_thread);
        reset_float_environment();
        work();
    })?;
    registry.running.insert(handle.thread().id(), (handle, Arc::new(request_exit)));
    Ok(())
}

/// Unregisters the current thread when it is dropped.
struct Registration;

impl Drop for Registration {
    fn drop(&mut self) {
        let mut registry = lock_registry();
        let Some((handle, _request_exit)) = registry.running.remove(&thread::current().id()) else { return };
        let previous = registry.last_exited.replace(handle);
        drop(registry);
        THREAD_EXITED.notify_all();
        join_thread(previous);
    }
}

fn join_thread(handle: Option<JoinHandle<()>>) {
    // The panic hook has printed any panic.
    let _ = handle.map(JoinHandle::join);
}

/// Runs `work` on a new thread and waits for it, for code that needs more stack than the caller may have. A panic in
/// `work` resumes on the caller.
pub fn run_on_thread<T: Send>(name: &str, stack_size: usize, work: impl FnOnce() -> T + Send) -> io::Result<T> {
    let _live_thread = LiveThread::register()?;
    thread::scope(|scope| {
        let handle = create_builder(name, stack_size).spawn_scoped(scope, || {
            let _guard = ThreadResourceGuard;
            reset_float_environment();
            work()
        })?;
        Ok(handle.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
    })
}

/// Asks every thread of [`spawn_thread`] to exit, and joins it. Returns `false` if one is still busy `timeout`
/// after the first requests have returned.
pub fn stop_threads(timeout: Duration) -> bool {
    let (mut start, mut registry) = (None::<Instant>, lock_registry());
    while !registry.running.is_empty() {
        if start.is_some_and(|start| start.elapsed() >= timeout) {
            return false;
        }
        let requests: Vec<_> = registry.running.values().map(|(_, request_exit)| request_exit.clone()).collect();
        drop(registry);
        requests.into_iter().for_each(|request_exit| request_exit());
        start.get_or_insert_with(Instant::now);
        let waited = THREAD_EXITED.wait_timeout_while(lock_registry(), REQUEST_INTERVAL, |it| !it.running.is_empty());
        registry = waited.unwrap_or_else(PoisonError::into_inner).0;
    }
    let last_exited = registry.last_exited.take();
    drop(registry);
    join_thread(last_exited);
    true
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::mpsc;

    #[test]
    fn stop_threads_joins_idle_threads_and_reports_busy_ones() {
        let (sentinel, (busy_sender, busy_receiver)) = (Arc::new(()), mpsc::channel::<()>());
        for _ in 0..4 {
            let (sentinel, (sender, receiver)) = (sentinel.clone(), mpsc::channel());
            spawn_thread("idle", STACK_SIZE, move || _ = sender.send(()), move || drop((receiver.recv(), sentinel)))
                .unwrap();
        }
        spawn_thread("busy", STACK_SIZE, || (), move || _ = busy_receiver.recv()).unwrap();
        assert!(!stop_threads(REQUEST_INTERVAL));
        drop(busy_sender);
        assert!(stop_threads(Duration::MAX));
        assert_eq!(Arc::strong_count(&sentinel), 1);
    }
}
