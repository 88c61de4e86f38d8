//! Creates and cancels queues. A queue can be cancelled after its release, because its commands keep running.

use super::natives;
use crate::bridge::handles::{self, Handle};
use crate::bridge::{Bits, NativeMethod};
use clove::{Context, Device, Queue, QueueFlags, Result, WeakQueue};
use parking_lot::Mutex;

pub fn list_methods() -> Vec<NativeMethod> {
    natives![create_queue, flush, cancel]
}

struct QueueEntry {
    queue_handle: Handle,
    context_handle: Handle,
    queue: WeakQueue,
}

/// Every queue that has a handle or a pending command.
static QUEUES: Mutex<Vec<QueueEntry>> = Mutex::new(Vec::new());

fn create_queue(context_handle: Handle, device: Device, modes: Bits) -> Result<Handle> {
    let queue = Queue::new(&handles::get::<Context>(context_handle)?, &device, QueueFlags::from_bits_retain(modes.0))?;
    let entry = QueueEntry { queue: queue.downgrade(), queue_handle: handles::insert(queue), context_handle };
    let queue_handle = entry.queue_handle;
    // Declared before the lock, because dropping the last reference to a queue may call Java.
    let mut live_queues = Vec::new();
    let mut entries = QUEUES.lock();
    if entries.len() == entries.capacity() {
        entries.retain(|entry| entry.queue.upgrade().map(|queue| live_queues.push(queue)).is_some());
        entries.reserve(live_queues.len());
    }
    entries.push(entry);
    Ok(queue_handle)
}

/// Commands start without a flush, so this only rejects a released queue.
fn flush(_: Queue) -> Result<()> {
    Ok(())
}

/// Cancels the queue with this handle, or all queues of the context with this handle.
fn cancel(handle: Handle) -> Result<()> {
    let is_selected = |entry: &&QueueEntry| entry.queue_handle == handle || entry.context_handle == handle;
    let queues: Vec<_> = QUEUES.lock().iter().filter(is_selected).filter_map(|entry| entry.queue.upgrade()).collect();
    queues.iter().for_each(Queue::cancel);
    Ok(())
}
