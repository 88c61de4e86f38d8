//! A parallel for over a device's threads. The calling thread is one of them and starts at once, so a short loop never
//! waits for a sleeping thread to wake.

use crate::work_stealing::WorkQueues;
use clove_runtime::{Error, Result};
use parking_lot::{Mutex, RwLock};
use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuilder};
use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// Less work than this is done before another thread could be of use.
const MIN_PARALLEL_TIME: Duration = Duration::from_micros(6);

pub struct ThreadTeam {
    thread_count: usize,
    /// The threads other than the caller's, started on demand. They exit when the pool is dropped.
    pool: Arc<Mutex<Option<Arc<ThreadPool>>>>,
}

/// Takes a thread's number, which is 0 for the caller.
type Task<'a> = &'a (dyn Fn(usize) + Sync);

impl ThreadTeam {
    pub fn new(thread_count: usize) -> Self {
        Self { thread_count, pool: Arc::default() }
    }

    pub fn thread_count(&self) -> usize {
        self.thread_count
    }

    /// Calls `work` on ranges that together cover `0..chunk_count` once, or returns the error of the earliest failed
    /// chunk. `estimated_time` is the expected time on one thread, and the result is a better estimate.
    pub fn parallel_for(
        &self,
        chunk_count: usize,
        estimated_time: Duration,
        work: impl Fn(Range<usize>) -> Result<()> + Sync,
    ) -> Result<Duration> {
        let start = Instant::now();
        let completed =
            if estimated_time < MIN_PARALLEL_TIME { self.run_serially(chunk_count, start, &work)? } else { 0 };
        if completed == chunk_count {
            return Ok(start.elapsed());
        }
        let participant_count = self.thread_count.min(chunk_count - completed);
        let (queues, time_per_chunk) = (WorkQueues::new(completed..chunk_count, participant_count), OnceLock::new());
        self.run_in_parallel(participant_count, &|thread| {
            let start = Instant::now();
            let completed_count = queues.run_until_empty(thread, |chunks| Error::catch(|| work(chunks)));
            if completed_count > 0 {
                time_per_chunk.get_or_init(|| start.elapsed().as_secs_f64() / completed_count as f64);
            }
        });
        queues.into_result()?;
        Ok(Duration::try_from_secs_f64(time_per_chunk.into_inner().unwrap_or(0.0) * chunk_count as f64)
            .unwrap_or(Duration::MAX))
    }

    /// Runs ever larger batches of chunks until [`MIN_PARALLEL_TIME`] has passed, and returns how many chunks it has
    /// run.
    fn run_serially(
        &self,
        chunk_count: usize,
        start: Instant,
        work: impl Fn(Range<usize>) -> Result<()>,
    ) -> Result<usize> {
        let (mut completed, mut end) = (0, chunk_count.div_ceil(4 * self.thread_count));
        while completed < chunk_count && start.elapsed() < MIN_PARALLEL_TIME {
            work(completed..end)?;
            (completed, end) = (end, chunk_count.min(end.saturating_mul(4)));
        }
        Ok(completed)
    }

    /// Runs `task` here, and on those of `participant_count - 1` helpers that wake before it returns.
    fn run_in_parallel(&self, participant_count: usize, task: Task) {
        let Some(pool) = (participant_count > 1).then(|| self.get_pool()).flatten() else { return task(0) };
        // SAFETY: helpers use the task only under the read lock, and `ScopedTask` takes it away under the write lock
        // before this function returns or unwinds.
        let scoped_task =
            ScopedTask(Arc::new(RwLock::new(Some(unsafe { std::mem::transmute::<Task, Task<'static>>(task) }))));
        for slot_count in split_in_two(participant_count - 1) {
            let shared = scoped_task.0.clone();
            pool.spawn(move || join_task(&shared, slot_count));
        }
        task(0);
    }

    /// Returns `None` if the threads cannot be spawned.
    fn get_pool(&self) -> Option<Arc<ThreadPool>> {
        let spawn_thread = |thread: ThreadBuilder| {
            let (name, pool) = (format!("clove-core-{}", thread.index()), Arc::downgrade(&self.pool));
            let request_exit = move || drop(pool.upgrade().and_then(|pool| pool.lock().take()));
            clove_sys::spawn_thread(&name, clove_sys::STACK_SIZE, request_exit, || thread.run())
        };
        let mut pool = self.pool.lock();
        if pool.is_none() {
            let builder = ThreadPoolBuilder::new().num_threads(self.thread_count - 1).spawn_handler(spawn_thread);
            *pool = builder.build().ok().map(Arc::new);
        }
        pool.clone()
    }
}

/// Runs the task in one of `slot_count` slots, and delegates the others. Waking a thread takes microseconds, so each
/// thread wakes only two.
fn join_task(shared: &Arc<RwLock<Option<Task<'static>>>>, slot_count: usize) {
    if let Some(guard) = shared.try_read()
        && let Some(task) = *guard
    {
        for slot_count in split_in_two(slot_count - 1) {
            let shared = shared.clone();
            rayon::spawn(move || join_task(&shared, slot_count));
        }
        task(rayon::current_thread_index().map_or(0, |index| index + 1));
    }
}

fn split_in_two(count: usize) -> impl Iterator<Item = usize> {
    [count.div_ceil(2), count / 2].into_iter().filter(|&half| half > 0)
}

/// A task that helpers may join. Dropping it waits for those that have.
struct ScopedTask(Arc<RwLock<Option<Task<'static>>>>);

impl Drop for ScopedTask {
    fn drop(&mut self) {
        *self.0.write() = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clove_runtime::error;
    use std::sync::Barrier;
    use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

    const ESTIMATES: [Duration; 2] = [Duration::ZERO, Duration::MAX];

    #[test]
    fn every_chunk_runs_once() {
        for team in [1, 2, 7].map(ThreadTeam::new) {
            for (chunk_count, estimate) in
                [1, 2, 6, 8, 1000, 100_003].into_iter().flat_map(|n| ESTIMATES.map(|it| (n, it)))
            {
                let counts: Vec<_> = (0..chunk_count).map(|_| AtomicU8::new(0)).collect();
                let count = |chunks: Range<usize>| {
                    counts[chunks].iter().for_each(|count| _ = count.fetch_add(1, Relaxed));
                    Ok(())
                };
                team.parallel_for(chunk_count, estimate, count).unwrap();
                assert!(counts.into_iter().all(|count| count.into_inner() == 1));
            }
        }
    }

    #[test]
    fn every_thread_takes_part() {
        let barrier = Barrier::new(13);
        let wait_at_barrier = |_| {
            barrier.wait();
            Ok(())
        };
        ThreadTeam::new(13).parallel_for(13, Duration::MAX, wait_at_barrier).unwrap();
    }

    #[test]
    fn earliest_failure_is_reported() {
        let team = ThreadTeam::new(4);
        let fail = |mut chunks: Range<usize>| match chunks.find(|&chunk| chunk >= 249) {
            Some(chunk) => Err(error!(INVALID_VALUE, "{chunk}")),
            None => Ok(()),
        };
        for estimate in ESTIMATES.repeat(100) {
            assert_eq!(team.parallel_for(1000, estimate, fail).unwrap_err().message(), "249");
        }
    }
}
