//! Tracks which copies of a memory object are current for each range of bytes, so that two devices can each write a
//! sub-buffer of their own.

use rangemap::RangeMap;
use std::ops::Range;

/// A set of copies, with one bit for each.
pub(super) type CopySet = u64;

/// Covers every byte. The ranges that its methods take must not be empty.
pub(super) struct CoherenceMap(RangeMap<usize, CopySet>);

impl CoherenceMap {
    /// Returns a map in which every copy is current.
    pub fn new() -> Self {
        Self(RangeMap::from([(0..usize::MAX, CopySet::MAX)]))
    }

    /// Splits `range` into subranges that each have one set of current copies.
    pub fn split(&self, range: Range<usize>) -> impl Iterator<Item = (Range<usize>, CopySet)> {
        let clip = move |known: &Range<usize>| known.start.max(range.start)..known.end.min(range.end);
        self.0.overlapping(range.clone()).map(move |(known, &copies)| (clip(known), copies))
    }

    pub fn set(&mut self, range: Range<usize>, copies: CopySet) {
        // Repeated launches change nothing, and a lookup costs less than an insertion.
        if self.split(range.clone()).any(|(_, current)| current != copies) {
            self.0.insert(range, copies);
        }
    }
}
