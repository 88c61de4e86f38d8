//! Values that a thread owns until it exits, and whose destructors may block.
//!
//! A system may run thread-local destructors under a lock that starting threads need, as Wine does. A destructor that
//! waits for such a thread, as detaching from a JVM can, would deadlock there. So Clove's threads drop these values
//! before their functions return.

use std::any::Any;
use std::cell::RefCell;

thread_local! {
    static RESOURCES: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
}

/// Keeps the result of `create` until the thread drops its [`ThreadResourceGuard`], or exits if it has none. Does
/// nothing on a thread that is already exiting.
pub fn retain_thread_resource<T: 'static>(create: impl FnOnce() -> T) {
    let _ = RESOURCES.try_with(|resources| {
        let resource = Box::new(create());
        resources.borrow_mut().push(resource);
    });
}

/// Drops the current thread's resources when it is dropped.
pub struct ThreadResourceGuard;

impl Drop for ThreadResourceGuard {
    fn drop(&mut self) {
        drop(RESOURCES.take());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::Arc;

    #[test]
    fn resource_is_dropped_by_the_guard_or_at_exit() {
        let sentinel = Arc::new(());
        let shared = sentinel.clone();
        let thread = std::thread::spawn(move || {
            retain_thread_resource(|| shared.clone());
            assert_eq!(Arc::strong_count(&shared), 3);
            drop(ThreadResourceGuard);
            assert_eq!(Arc::strong_count(&shared), 2);
            retain_thread_resource(|| shared);
        });
        thread.join().unwrap();
        assert_eq!(Arc::strong_count(&sentinel), 1);
    }
}
