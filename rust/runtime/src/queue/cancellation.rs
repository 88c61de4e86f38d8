//! Cancels commands, even those of a queue whose handles have all been dropped.

use super::{Queue, QueueInner};
use crate::{Caller, Context, Device, Error};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

/// Every queue, by its address.
static QUEUES: Mutex<BTreeMap<usize, WeakQueue>> = Mutex::new(BTreeMap::new());

/// A reference that does not keep a queue alive. A queue's pending commands do.
#[derive(Clone, Debug)]
pub struct WeakQueue(Weak<QueueInner>);

impl WeakQueue {
    pub fn upgrade(&self) -> Option<Queue> {
        self.0.upgrade().map(Queue)
    }
}

impl Queue {
    pub fn downgrade(&self) -> WeakQueue {
        WeakQueue(Arc::downgrade(&self.0))
    }

    pub(super) fn register(&self) {
        QUEUES.lock().insert(Arc::as_ptr(&self.0).addr(), self.downgrade());
    }

    /// [Cancels](crate::Event::cancel) every pending command. The next blocking call reports that.
    pub fn cancel(&self) {
        self.cancel_commands(None);
    }

    /// As [`Self::cancel`], but this call counts as the report to the calling thread, and later commands run however
    /// long the others take to stop. Other threads whose commands it cancels are notified by their next blocking call.
    pub fn abandon(&self) {
        self.cancel_commands(Some(Caller::current()));
    }

    fn cancel_commands(&self, informed_caller: Option<Caller>) {
        let (error, mut scheduler) = (Error::cancelled(), self.0.scheduler.lock());
        if let Some(caller) = informed_caller {
            scheduler.report_in_advance(&error, caller);
        }
        let events = scheduler.events();
        drop(scheduler);
        // Newest first, so that the completion of one starts no other.
        events.iter().rev().for_each(|event| event.cancel_with(&error));
    }
}

impl Drop for QueueInner {
    fn drop(&mut self) {
        QUEUES.lock().remove(&std::ptr::from_mut(self).addr());
    }
}

fn cancel_queues(is_selected: impl Fn(&Queue) -> bool) {
    let queues: Vec<_> = QUEUES.lock().values().cloned().collect();
    queues.iter().filter_map(WeakQueue::upgrade).filter(is_selected).for_each(|queue| queue.cancel());
}

impl Context {
    /// [Cancels](Queue::cancel) all queues of this context, including those that have been dropped.
    pub fn cancel(&self) {
        cancel_queues(|queue| queue.context() == self);
    }
}

impl Device {
    /// [Cancels](Queue::cancel) all queues of this device and its sub-devices, including those that have been dropped.
    pub fn cancel(&self) {
        cancel_queues(|queue| std::iter::successors(Some(queue.device().clone()), Self::parent).any(|it| it == *self));
    }
}

/// Cancels every command, and then stops and joins all of Clove's threads, so that its library can be unloaded.
///
/// Returns `false` if a thread is still busy after `timeout`, as with a native kernel or a callback that blocks.
/// Threads start again if Clove is used afterwards.
pub fn shutdown(timeout: Duration) -> bool {
    cancel_queues(|_| true);
    let has_stopped = clove_sys::stop_threads(timeout);
    crate::page_pool::release_pooled_pages();
    has_stopped
}
