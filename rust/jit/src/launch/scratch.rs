//! A thread's memory for the work-group that it is running. Local and private variables are here, never on its stack.

use clove_ir::Fault;
use clove_vectorize::abi::SCRATCH_MARGIN;
use memmap2::MmapMut;
use parking_lot::Mutex;
use std::sync::{Arc, Weak};

const MIN_SIZE: usize = 64 << 10;
/// A larger one is unmapped after use.
const MAX_POOLED_SIZE: usize = 8 << 20;

thread_local! {
    /// Its address identifies the thread. Unlike `thread::current`, it needs no destructor on a thread of the JVM.
    static THREAD_MARKER: u8 = const { 0 };
}

/// Has each idle memory with the thread that used it last, whose cache may still hold it.
#[derive(Default)]
pub struct ScratchPool(Mutex<Vec<(usize, MmapMut)>>);

impl ScratchPool {
    /// Returns the pool that all programs share. It is freed with the last of them.
    pub fn get_shared() -> Arc<Self> {
        static SHARED: Mutex<Weak<ScratchPool>> = Mutex::new(Weak::new());
        let mut shared = SHARED.lock();
        let pool = shared.upgrade().unwrap_or_default();
        *shared = Arc::downgrade(&pool);
        pool
    }

    /// Calls `work` with page-aligned memory of at least `size` bytes, which has a [margin](SCRATCH_MARGIN) on each
    /// side.
    pub fn with_scratch<T>(&self, size: usize, work: impl FnOnce(*mut u8) -> T) -> Result<T, Fault> {
        if size == 0 {
            return Ok(work(std::ptr::null_mut()));
        }
        let thread_id = THREAD_MARKER.with(|marker| std::ptr::from_ref(marker).addr());
        let mut memory = match self.take_memory(thread_id) {
            Some(memory) if memory.len() >= size + 2 * SCRATCH_MARGIN => memory,
            _ => MmapMut::map_anon(size.max(MIN_SIZE) + 2 * SCRATCH_MARGIN).map_err(|error| {
                Fault::OutOfResources(format!("a work-group needs {size} bytes of local and private memory: {error}"))
            })?,
        };
        let result = work(memory.as_mut_ptr().wrapping_add(SCRATCH_MARGIN));
        if memory.len() <= MAX_POOLED_SIZE {
            self.0.lock().push((thread_id, memory));
        }
        Ok(result)
    }

    fn take_memory(&self, thread_id: usize) -> Option<MmapMut> {
        let mut idle = self.0.lock();
        let index = idle.iter().rposition(|entry| entry.0 == thread_id).or(idle.len().checked_sub(1))?;
        Some(idle.swap_remove(index).1)
    }
}
