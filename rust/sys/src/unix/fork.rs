//! Keeps Clove usable in the child of a `fork`, which has none of the parent's other threads.
//!
//! Idle threads are stopped before the fork, so the child starts its own. A thread that is busy may hold any lock, so a
//! child that was forked then is marked as unusable.

use crate::stop_threads;
use std::io;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed, Ordering::SeqCst};
use std::time::Duration;

/// The longest that a fork waits for threads to exit.
const STOP_TIMEOUT: Duration = Duration::from_millis(250);

static THREAD_COUNT: AtomicUsize = AtomicUsize::new(0);
static FORK_DEPTH: AtomicUsize = AtomicUsize::new(0);
static HAS_LOST_THREADS: AtomicBool = AtomicBool::new(false);

/// Fails in a process that was forked while one of Clove's threads was busy.
#[inline]
pub fn check_fork() -> io::Result<()> {
    if HAS_LOST_THREADS.load(Relaxed) { Err(create_error()) } else { Ok(()) }
}

/// Returns a number that is greater in a forked child than in its parent, once Clove has started a thread.
#[inline]
pub fn get_fork_depth() -> usize {
    FORK_DEPTH.load(Relaxed)
}

#[cold]
fn create_error() -> io::Error {
    io::Error::other(
        "this process was forked while Clove was running a command, a build or a callback, so it cannot use Clove: \
         finish all queues before the fork, or spawn the process instead",
    )
}

/// Counts a thread from before it is spawned until it has stopped using Clove.
pub struct LiveThread(());

impl LiveThread {
    pub fn register() -> io::Result<Self> {
        static INSTALL_HANDLERS: Once = Once::new();
        check_fork()?;
        // SAFETY: the C library removes the handlers if this library is unloaded.
        INSTALL_HANDLERS.call_once(|| _ = unsafe { libc::pthread_atfork(Some(prepare_fork), None, Some(start_child)) });
        THREAD_COUNT.fetch_add(1, SeqCst);
        Ok(Self(()))
    }
}

impl Drop for LiveThread {
    fn drop(&mut self) {
        THREAD_COUNT.fetch_sub(1, SeqCst);
    }
}

extern "C" fn prepare_fork() {
    if check_fork().is_ok() {
        stop_threads(STOP_TIMEOUT);
    }
}

extern "C" fn start_child() {
    FORK_DEPTH.fetch_add(1, Relaxed);
    HAS_LOST_THREADS.store(THREAD_COUNT.load(SeqCst) != 0, Relaxed);
}
