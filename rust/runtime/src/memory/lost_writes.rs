//! The bytes of a memory object that failed commands should have written. A command that reads them is skipped, on any
//! queue, until the failure has been reported to its owner or to the failed command's.

use crate::failure::{Failure, FailureMap, Submission};
use crate::{Caller, Error};
use parking_lot::Mutex;
use rangemap::RangeSet;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

#[derive(Default)]
pub(crate) struct LostWrites {
    /// Lets commands skip the lock. Whatever orders a command after a failed one also orders it after the store here.
    has_entries: AtomicBool,
    entries: Mutex<FailureMap<LostWrite>>,
}

struct LostWrite {
    ranges: RangeSet<usize>,
    /// Only commands that were enqueued after this time expect the write.
    expected_after: u64,
}

impl LostWrites {
    pub fn record(&self, range: Range<usize>, failure: &Failure, expected_after: u64) {
        if range.is_empty() || failure.is_reported_to_owner() {
            return;
        }
        let mut entries = self.entries.lock();
        let evicted = entries.evict();
        if let Some((oldest, _)) = evicted.first() {
            // One entry with no owner stands for them all, so every caller is notified.
            let merged = Failure { error: oldest.error.clone(), submission: Submission::record(Caller::NOBODY) };
            let lost = entries.insert(&merged, LostWrite { ranges: RangeSet::new(), expected_after: 0 });
            lost.ranges.extend(evicted.into_iter().flat_map(|(_, lost)| lost.ranges));
        }
        let lost = entries.insert(failure, LostWrite { ranges: RangeSet::new(), expected_after });
        lost.ranges.insert(range);
        lost.expected_after = lost.expected_after.min(expected_after);
        self.has_entries.store(true, Relaxed);
    }

    /// Returns the error that keeps `reader` from reading `range`.
    pub fn find_error(&self, range: Range<usize>, reader: Submission) -> Option<Error> {
        if range.is_empty() || !self.has_entries.load(Relaxed) {
            return None;
        }
        let mut entries = self.entries.lock();
        let blocks_reader = |(failure, lost): &&(Failure, LostWrite)| {
            lost.expected_after < reader.time && lost.ranges.overlaps(&range) && failure.is_owed_to(reader.owner)
        };
        let error = entries.iter().find(blocks_reader).map(|(failure, _)| failure.error.derive_unreported());
        if error.is_none() {
            entries.retain(|_, _| true);
            self.has_entries.store(!entries.is_empty(), Relaxed);
        }
        error
    }

    /// Records that `writer` has replaced every byte of `range`.
    pub fn overwrite(&self, range: Range<usize>, writer: Submission) {
        if range.is_empty() || !self.has_entries.load(Relaxed) {
            return;
        }
        let mut entries = self.entries.lock();
        entries.retain(|failure, lost| {
            if failure.submission.time < writer.time {
                lost.ranges.remove(range.clone());
            }
            !lost.ranges.is_empty()
        });
        self.has_entries.store(!entries.is_empty(), Relaxed);
    }
}
