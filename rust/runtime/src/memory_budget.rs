//! The host memory that the process may still allocate. The system overcommits memory and kills the process that uses
//! it, so an allocation that would not fit is rejected here, while that can still be an error.

use crate::{Result, ensure};
use parking_lot::Mutex;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The system is queried each time that the total passes a multiple of this.
const POLL_INTERVAL_BYTES: usize = 16 << 20;

static BUDGET: MemoryBudget = MemoryBudget::new();
static SYSTEM_LIMIT: LazyLock<usize> = LazyLock::new(clove_sys::get_memory_limit);

static RECLAIMER: Mutex<fn(u32) -> bool> = Mutex::new(|_| false);

/// Sets the function that runs when a launch cannot reserve its local and private memory, for a runtime whose garbage
/// collector may free buffers. It is called on a worker with the attempt's number, from 0, and returns whether to try
/// again. Other allocations fail in the call that needs them, so its caller can retry.
pub fn set_memory_reclaimer(reclaimer: fn(attempt: u32) -> bool) {
    *RECLAIMER.lock() = reclaimer;
}

/// A reservation of host memory, until it is dropped.
pub struct Room {
    budget: &'static MemoryBudget,
    bytes: usize,
}

impl Room {
    pub fn take(bytes: usize) -> Result<Self> {
        BUDGET.take(bytes, || (*SYSTEM_LIMIT, clove_sys::get_resident_memory()))
    }

    /// As [`Self::take`], but it retries for as long as the [reclaimer](set_memory_reclaimer) requests. The caller must
    /// hold no lock.
    pub fn take_or_reclaim(bytes: usize) -> Result<Self> {
        let (reclaimer, mut attempt) = (*RECLAIMER.lock(), 0);
        loop {
            match Self::take(bytes) {
                Err(_) if reclaimer(attempt) => attempt += 1,
                result => return result,
            }
        }
    }

    /// Returns the most that all reservations together can ever be.
    pub fn capacity() -> usize {
        BUDGET.limit.load(Relaxed).min(*SYSTEM_LIMIT)
    }

    pub fn set_limit(bytes: usize) {
        BUDGET.limit.store(bytes, Relaxed);
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        self.budget.allocated.fetch_sub(self.bytes, Relaxed);
    }
}

struct MemoryBudget {
    allocated: AtomicUsize,
    limit: AtomicUsize,
    /// An estimate of what the rest of the process uses, such as a Java heap.
    other_usage: AtomicUsize,
}

impl MemoryBudget {
    const fn new() -> Self {
        Self {
            allocated: AtomicUsize::new(0),
            limit: AtomicUsize::new(isize::MAX as usize),
            other_usage: AtomicUsize::new(0),
        }
    }

    /// Reserves `bytes`. `query_system` returns the process's memory limit and its resident memory.
    fn take(&'static self, bytes: usize, query_system: impl FnOnce() -> (usize, usize)) -> Result<Room> {
        let limit = self.limit.load(Relaxed);
        let add = |allocated: usize| allocated.checked_add(bytes).filter(|&total| total <= limit);
        let allocated = self.allocated.try_update(Relaxed, Relaxed, add);
        let (Ok(previous) | Err(previous)) = allocated;
        ensure!(
            allocated.is_ok(),
            MEM_OBJECT_ALLOCATION_FAILURE,
            "cannot allocate {bytes} bytes: {previous} of {limit} bytes are in use (CLOVE_MEMORY_MIB)"
        );
        let reservation = Room { budget: self, bytes };
        if previous / POLL_INTERVAL_BYTES != (previous + bytes) / POLL_INTERVAL_BYTES {
            let (system_limit, resident) = query_system();
            // The system counts only those of our bytes that have been touched, which is anything up to all.
            let other_usage = self.other_usage.load(Relaxed).clamp(resident.saturating_sub(previous), resident);
            self.other_usage.store(other_usage, Relaxed);
            let margin = POLL_INTERVAL_BYTES + system_limit / 32;
            ensure!(
                previous + bytes + other_usage + margin <= system_limit,
                MEM_OBJECT_ALLOCATION_FAILURE,
                "cannot allocate {bytes} bytes: the process is limited to {system_limit} bytes, of which Clove uses \
                 {previous} and the rest of the process {other_usage}"
            );
        }
        Ok(reservation)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn untouched_reservations_and_other_usage_both_count() {
        static BUDGET: MemoryBudget = MemoryBudget::new();
        let take = |mib: usize, resident: usize| BUDGET.take(mib << 20, || (1000 << 20, resident << 20));
        let first = take(400, 300).unwrap();
        assert!(take(400, 300).is_err(), "the first reservation is untouched");
        assert!(take(400, 700).is_err(), "the first reservation has been touched");
        assert!(take(200, 700).is_ok());
        assert!(take(200, 900).is_err(), "the rest has grown");
        drop(first);
        assert!(take(800, 100).is_ok(), "the rest has shrunk");
        assert!(BUDGET.take(usize::MAX, || (usize::MAX, 0)).is_err());
        assert_eq!(BUDGET.allocated.load(Relaxed), 0);
    }
}
