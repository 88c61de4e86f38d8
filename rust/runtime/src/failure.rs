//! Tracks which threads have been notified of a failed command.
//!
//! No call returns data that a failed, cancelled or skipped command should have produced, unless the failure has been
//! reported to the caller or to the command's owner, the thread that enqueued it. Queues (`queue/fault_log.rs`) and
//! memory objects (`memory/lost_writes.rs`) enforce that with the types here.
//!
//! One error may fail many commands. Reporting it covers those that were enqueued before the report, so enqueues and
//! reports take their times from one logical clock.

use crate::{Caller, Error};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Bounds each table of failures or reports. It is reached only if this many threads fail together, or if this many
/// failures go unreported.
const MAX_RECORD_COUNT: usize = 1 << 16;

/// Returns a time that is later than all that were returned before.
pub(crate) fn advance_clock() -> u64 {
    static CLOCK: AtomicU64 = AtomicU64::new(1);
    CLOCK.fetch_add(1, Relaxed)
}

/// Who enqueued a command, and when.
#[derive(Clone, Copy)]
pub(crate) struct Submission {
    pub owner: Caller,
    pub time: u64,
}

impl Submission {
    /// The submission of a user event, or of a command that completed during its enqueue.
    pub const NONE: Self = Self { owner: Caller::NOBODY, time: 0 };

    pub fn record(owner: Caller) -> Self {
        Self { owner, time: advance_clock() }
    }

    /// Describes a command that is being enqueued, and so follows all others, without touching the shared clock.
    pub fn latest(owner: Caller) -> Self {
        Self { owner, time: u64::MAX }
    }
}

/// The time at which an error was last reported to each caller.
#[derive(Default)]
pub(crate) struct Reports(Mutex<BTreeMap<Caller, u64>>);

impl Reports {
    pub fn add(&self, caller: Caller) {
        let mut times = self.0.lock();
        if times.len() == MAX_RECORD_COUNT {
            // At worst the error is reported again.
            times.pop_first();
        }
        times.insert(caller, advance_clock());
    }
}

/// A copy of an error is a new error, which no thread has been notified of.
impl Clone for Reports {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// A command that failed, was cancelled or was skipped.
#[derive(Clone)]
pub(crate) struct Failure {
    pub error: Error,
    pub submission: Submission,
}

impl Failure {
    pub fn is_reported_to(&self, caller: Caller) -> bool {
        self.error.reports().0.lock().get(&caller).is_some_and(|&time| time > self.submission.time)
    }

    pub fn is_reported_to_owner(&self) -> bool {
        self.is_reported_to(self.submission.owner)
    }

    /// Whether `caller` must be notified of this before it gets the command's output.
    pub fn is_owed_to(&self, caller: Caller) -> bool {
        !self.is_reported_to_owner() && !self.is_reported_to(caller)
    }
}

/// Failures that have not been reported to their owners, with a value for each. Commands that have the same owner and
/// failed for the same cause share an entry.
pub(crate) struct FailureMap<T>(BTreeMap<(Caller, usize), (Failure, T)>);

impl<T> Default for FailureMap<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> FailureMap<T> {
    /// Returns the value for `failure`, which is `initial` if it has none yet.
    pub fn insert(&mut self, failure: &Failure, initial: T) -> &mut T {
        let key = (failure.submission.owner, failure.error.origin_id());
        if self.0.get(&key).is_some_and(|(known, _)| known.is_reported_to_owner()) {
            self.0.remove(&key);
        }
        let (known, value) = self.0.entry(key).or_insert_with(|| (failure.clone(), initial));
        known.submission.time = known.submission.time.max(failure.submission.time);
        value
    }

    /// If the map is full, removes and returns entries until it is half full.
    pub fn evict(&mut self) -> Vec<(Failure, T)> {
        if self.0.len() < MAX_RECORD_COUNT {
            return Vec::new();
        }
        self.retain(|_, _| true);
        let excess = self.0.len().saturating_sub(MAX_RECORD_COUNT / 2);
        std::iter::from_fn(|| self.0.pop_first()).take(excess).map(|(_, entry)| entry).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// May include failures that have been reported since they were inserted.
    pub fn iter(&self) -> impl Iterator<Item = &(Failure, T)> {
        self.0.values()
    }

    pub fn iter_owned_by(&self, owner: Caller) -> impl Iterator<Item = &(Failure, T)> {
        self.0.range((owner, 0)..=(owner, usize::MAX)).map(|(_, entry)| entry)
    }

    /// Removes the failures that have been reported to their owners, and those that `keep` rejects.
    pub fn retain(&mut self, mut keep: impl FnMut(&Failure, &mut T) -> bool) {
        self.0.retain(|_, (failure, value)| !failure.is_reported_to_owner() && keep(failure, value));
    }

    /// Removes the entry of `owner` for the cause of `error`.
    pub fn remove(&mut self, owner: Caller, error: &Error) -> Option<Failure> {
        self.0.remove(&(owner, error.origin_id())).map(|(failure, _)| failure)
    }
}
