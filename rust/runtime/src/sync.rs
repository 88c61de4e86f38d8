//! What events, queues and workers need of threads. Tests swap this module for `checked/sync.rs`.

use crate::Profile;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;
use std::{hint, io, thread};

pub use parking_lot::{Condvar, Mutex, MutexGuard};
pub use std::thread_local;

/// A few times what it costs to sleep and be woken.
const MAX_SPIN_TIME: Duration = Duration::from_micros(50);
/// A thread whose yield takes this long has lost its core to other work.
const PREEMPTION_THRESHOLD_NANOS: u64 = 1_000_000;
const MAX_BACKOFF_NANOS: u64 = 1_000_000_000;

macro_rules! statics {
    ($($(#[$doc:meta])* $name:ident: $type:ty = $value:expr;)+) => {
        $($(#[$doc])* pub static $name: $type = $value;)+
    };
}
pub(crate) use statics;

pub fn spawn_thread(
    name: &str,
    request_exit: impl Fn() + Send + Sync + 'static,
    work: impl FnOnce() + Send + 'static,
) -> io::Result<()> {
    clove_sys::spawn_thread(name, clove_sys::STACK_SIZE, request_exit, work)
}

/// Spins until `is_ready`, for a short time and no longer than `timeout`, to avoid sleeping. The caller must still wait
/// under its lock afterwards.
pub fn spin_until(timeout: Duration, is_ready: impl Fn() -> bool) {
    /// On a busy machine a sleeping thread gets a core back sooner than one that yielded, so spinning backs off.
    static BACKOFF_END: AtomicU64 = AtomicU64::new(0);
    let mut now = Profile::now();
    if now < BACKOFF_END.load(Relaxed) {
        return;
    }
    let end = now + timeout.min(MAX_SPIN_TIME).as_nanos() as u64;
    while now < end {
        for _ in 0..64 {
            if is_ready() {
                return;
            }
            hint::spin_loop();
        }
        // The work that is waited for may need this core.
        thread::yield_now();
        let before = std::mem::replace(&mut now, Profile::now());
        if now - before > PREEMPTION_THRESHOLD_NANOS && is_ready() {
            BACKOFF_END.store(now + MAX_BACKOFF_NANOS.min(16 * (now - before)), Relaxed);
        }
    }
}
