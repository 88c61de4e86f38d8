//! Stands in for `sync.rs` in tests: the same names, over the threads and locks of the model checker.
//!
//! No time passes in the model, so a wake-up that is lost is a deadlock and not a delay.

use shuttle::sync as model;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

pub use shuttle::thread_local;

/// Each run of the model has its own.
macro_rules! statics {
    ($($(#[$doc:meta])* $name:ident: $type:ty = $value:expr;)+) => {
        shuttle::lazy_static! { $(pub(crate) static ref $name: $type = $value;)+ }
    };
}
pub(crate) use statics;

pub fn spawn_thread(
    _name: &str,
    _request_exit: impl Fn(),
    work: impl FnOnce() + Send + 'static,
) -> std::io::Result<()> {
    shuttle::thread::spawn(work);
    Ok(())
}

pub fn spin_until(_timeout: Duration, is_ready: impl Fn() -> bool) {
    if !is_ready() {
        shuttle::thread::sleep(Duration::ZERO);
    }
}

#[derive(Default)]
pub struct Mutex<T>(model::Mutex<T>);

/// The inner guard is `None` only while the mutex is temporarily unlocked.
pub struct MutexGuard<'a, T>(&'a Mutex<T>, Option<model::MutexGuard<'a, T>>);

impl<T> Mutex<T> {
    pub const fn new(value: T) -> Self {
        Self(model::Mutex::new(value))
    }

    pub fn lock(&self) -> MutexGuard<'_, T> {
        MutexGuard(self, Some(self.0.lock().unwrap()))
    }
}

impl<T> MutexGuard<'_, T> {
    pub fn unlocked<R>(guard: &mut Self, action: impl FnOnce() -> R) -> R {
        guard.1 = None;
        let result = action();
        *guard = guard.0.lock();
        result
    }
}

impl<T> Deref for MutexGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.1.as_ref().unwrap()
    }
}

impl<T> DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.1.as_mut().unwrap()
    }
}

pub struct Condvar {
    inner: model::Condvar,
    has_expired: AtomicBool,
}

impl Condvar {
    pub const fn new() -> Self {
        Self { inner: model::Condvar::new(), has_expired: AtomicBool::new(false) }
    }

    pub fn notify_one(&self) {
        self.inner.notify_one();
    }

    pub fn notify_all(&self) {
        self.inner.notify_all();
    }

    /// Makes every wait time out. The caller holds the waiters' mutex.
    pub fn expire(&self) {
        self.has_expired.store(true, Relaxed);
        self.notify_all();
    }

    pub fn wait_while_for<T>(
        &self,
        guard: &mut MutexGuard<T>,
        mut should_wait: impl FnMut(&mut T) -> bool,
        timeout: Duration,
    ) {
        while should_wait(guard) {
            if timeout.is_zero() || self.has_expired.load(Relaxed) {
                return;
            }
            guard.1 = guard.1.take().map(|held| self.inner.wait(held).unwrap());
        }
    }
}
