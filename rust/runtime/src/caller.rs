//! Identifies the thread on whose behalf the runtime is called.

use crate::sync;
use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Set in the ids of native threads, and clear in those that a binding chooses.
const NATIVE_BIT: u64 = 1 << 63;

sync::thread_local! {
    static CURRENT: Cell<Option<Caller>> = const { Cell::new(None) };
}

/// A thread that enqueues commands and receives the reports of their failures.
///
/// By default it is the native thread. A scheduler that moves tasks between native threads, as Java's does with virtual
/// threads, gives each task a caller of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Caller(u64);

impl Caller {
    /// No thread has this identity.
    pub(crate) const NOBODY: Self = Self(u64::MAX);

    /// Returns the caller with the low 63 bits of `id`, which differs from every native thread's.
    pub fn from_id(id: u64) -> Self {
        Self(id & !NATIVE_BIT)
    }

    pub fn current() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(NATIVE_BIT);
        CURRENT.with(|current| {
            let caller = current.get().unwrap_or_else(|| Self(NEXT_ID.fetch_add(1, Relaxed)));
            current.set(Some(caller));
            caller
        })
    }

    /// Runs `action` with this as the current caller.
    pub fn run<T>(self, action: impl FnOnce() -> T) -> T {
        struct Restore(Option<Caller>);

        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.with(|current| current.set(self.0));
            }
        }

        let _restore = Restore(CURRENT.with(|current| current.replace(Some(self))));
        action()
    }
}
