//! The geometry of an interleaved access.

/// Memory seen as one row of elements for each lane, of which the lane uses the first `count`.
#[derive(Clone, Copy)]
pub struct Interleaving {
    pub width: u32,
    /// The elements in a row. If they are fewer than `count`, a lane reads on into the next rows.
    pub factor: u32,
    pub count: u32,
    pub element_size: u32,
    /// Whether the last lane has the first row.
    pub is_reversed: bool,
}

impl Interleaving {
    /// Returns the number of bytes that are accessed when nothing is masked.
    pub fn size(self) -> i64 {
        ((self.width + self.count.div_ceil(self.factor) - 1) * self.factor * self.element_size).into()
    }

    /// Returns whether each of those bytes belongs to some lane.
    pub fn is_dense(self) -> bool {
        self.count.is_multiple_of(self.factor)
    }

    /// Returns the row of a lane, or the lane of a row.
    pub fn get_row(self, lane: u32) -> u32 {
        if self.is_reversed { self.width - 1 - lane } else { lane }
    }

    /// Returns the lane and the column of each element, in memory order.
    pub fn list_elements(self) -> impl Iterator<Item = (u32, u32)> {
        (0..self.width * self.factor).map(move |index| (self.get_row(index / self.factor), index % self.factor))
    }
}
