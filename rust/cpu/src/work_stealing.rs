//! Distributes the chunks of a parallel for. Each thread starts on a queue of its own, so that in a repeated loop it
//! finds its data in its own cache, and then steals from the next queues.

use clove_runtime::{Error, Result};
use parking_lot::Mutex;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub struct WorkQueues {
    queues: Vec<WorkQueue>,
    /// The fewest chunks that a thread takes at once.
    min_batch_size: usize,
    /// The first chunk of the earliest batch that has failed. Only chunks before it still run, so the reported failure
    /// is deterministic.
    first_failed_chunk: AtomicUsize,
    failure: Mutex<Option<Error>>,
}

/// On cache lines of its own.
#[repr(align(128))]
struct WorkQueue {
    next: AtomicUsize,
    end: usize,
}

impl WorkQueues {
    pub fn new(chunks: Range<usize>, thread_count: usize) -> Self {
        let (size, remainder) = (chunks.len() / thread_count, chunks.len() % thread_count);
        let start = |thread: usize| chunks.start + thread * size + thread.min(remainder);
        let queues =
            (0..thread_count).map(|thread| WorkQueue { next: start(thread).into(), end: start(thread + 1) }).collect();
        Self {
            queues,
            min_batch_size: size.div_ceil(64),
            first_failed_chunk: usize::MAX.into(),
            failure: Mutex::default(),
        }
    }

    /// Runs batches until all queues are empty, and returns the number of chunks. Thread 0 runs them in ascending
    /// order, so a chunk may wait for an earlier one.
    pub fn run_until_empty(&self, thread: usize, work: impl Fn(Range<usize>) -> Result<()>) -> usize {
        let (before, after) = self.queues.split_at(thread % self.queues.len());
        let mut taken_count = 0;
        for queue in after.iter().chain(before) {
            while let Some(batch) = self.take_batch(queue) {
                taken_count += batch.len();
                let start = batch.start;
                if let Err(error) = work(batch) {
                    let mut failure = self.failure.lock();
                    if start < self.first_failed_chunk.fetch_min(start, Relaxed) {
                        *failure = Some(error);
                    }
                }
            }
        }
        taken_count
    }

    /// Batches shrink as a queue empties, so that threads finish together even if chunks are uneven.
    fn take_batch(&self, queue: &WorkQueue) -> Option<Range<usize>> {
        let get_batch_end = |start: usize| queue.end.min(start + ((queue.end - start) / 4).max(self.min_batch_size));
        let limit = queue.end.min(self.first_failed_chunk.load(Relaxed));
        let start = queue.next.try_update(Relaxed, Relaxed, |next| (next < limit).then(|| get_batch_end(next))).ok()?;
        Some(start..get_batch_end(start))
    }

    pub fn into_result(self) -> Result<()> {
        self.failure.into_inner().map_or(Ok(()), Err)
    }
}
