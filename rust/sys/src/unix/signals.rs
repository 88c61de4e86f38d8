//! Keeps the process's signal handlers from foreign code. Drivers that contain LLVM replace them, and a JVM, whose
//! threads raise `SIGSEGV` routinely, aborts if its own handler is missing even for a moment.

use libc::{c_int, sigaction};

use std::ptr::{null, null_mut};
use std::sync::{Mutex, PoisonError};

/// The last signal that is not a real-time one.
const LAST_SIGNAL: c_int = 31;

/// The number of guards, and the handlers from before the first. A later guard might see a driver's.
static SAVED: Mutex<(usize, Vec<(c_int, sigaction)>)> = Mutex::new((0, Vec::new()));

/// Restores the signal handlers when it is dropped, for code that [`crate::lock_signal_handlers`] does not cover.
pub struct SignalHandlerGuard(());

impl SignalHandlerGuard {
    pub fn save() -> Self {
        let (guard_count, saved) = &mut *SAVED.lock().unwrap_or_else(PoisonError::into_inner);
        if *guard_count == 0 {
            *saved = (1..=LAST_SIGNAL).map(|signal| (signal, get_action(signal))).collect();
        }
        *guard_count += 1;
        Self(())
    }
}

impl Drop for SignalHandlerGuard {
    fn drop(&mut self) {
        let (guard_count, saved) = &mut *SAVED.lock().unwrap_or_else(PoisonError::into_inner);
        for (signal, action) in saved.iter().filter(|(signal, it)| get_action(*signal).sa_sigaction != it.sa_sigaction)
        {
            // SAFETY: this very action was installed before.
            unsafe { sigaction(*signal, action, null_mut()) };
        }
        *guard_count -= 1;
    }
}

pub fn get_action(signal: c_int) -> sigaction {
    // SAFETY: zeros make a valid action, and the call only reads the handler.
    unsafe {
        let mut action = std::mem::zeroed();
        sigaction(signal, null(), &mut action);
        action
    }
}
