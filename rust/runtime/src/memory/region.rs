//! Three-dimensional regions of linear memory, and the overflow-free arithmetic that checks them.

use crate::{Result, ensure, error};
use std::ops::Range;

/// The position of a region in a buffer or in host memory. A pitch of 0 means contiguous rows or slices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    /// Bytes, rows and slices.
    pub origin: [usize; 3],
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

/// A region of pixels. An array's layers are its last dimension in use, and unused dimensions have origin 0 and region
/// 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Area {
    pub origin: [usize; 3],
    pub region: [usize; 3],
}

/// The bytes from one row, and from one slice or layer, to the next. 0 means no gaps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pitches {
    pub row: usize,
    pub slice: usize,
}

/// The offset of a region, and the distances between its rows and between its slices, all in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Window {
    pub offset: usize,
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

/// Returns the range of `len` bytes at `offset`, if it is within the object called `name`, which has `size` bytes.
pub(crate) fn check_range(offset: usize, len: usize, size: usize, name: &str) -> Result<Range<usize>> {
    let end = offset.checked_add(len).filter(|end| *end <= size);
    end.map(|end| offset..end)
        .ok_or_else(|| error!(INVALID_VALUE, "{len} bytes at offset {offset} do not fit in {name}, which has {size}"))
}

impl Rect {
    /// Checks that `region` at this position is within the object called `name`, which has `size` bytes.
    pub(crate) fn locate_rect(self, region: [usize; 3], size: usize, name: &str) -> Result<Window> {
        let [width, height, depth] = region;
        ensure!(!region.contains(&0), INVALID_VALUE, "the region {region:?} is empty");
        let row_pitch = resolve_pitch(self.row_pitch, width, "row")?;
        let slice_pitch = resolve_pitch(self.slice_pitch, row_pitch.saturating_mul(height), "slice")?;
        let get_offset = |[x, y, z]: [usize; 3]| {
            x.saturating_add(y.saturating_mul(row_pitch)).saturating_add(z.saturating_mul(slice_pitch))
        };
        let bytes = check_range(get_offset(self.origin), get_offset([width, height - 1, depth - 1]), size, name)?;
        Ok(Window { offset: bytes.start, row_pitch, slice_pitch })
    }
}

pub(super) fn resolve_pitch(given: usize, dense_pitch: usize, unit: &str) -> Result<usize> {
    ensure!(
        given == 0 || given >= dense_pitch,
        INVALID_VALUE,
        "the {unit} pitch {given} is less than a {unit}'s {dense_pitch} bytes"
    );
    Ok(given.max(dense_pitch))
}

impl Window {
    /// Returns the window for a region of one row.
    pub fn at(offset: usize) -> Self {
        Self { offset, row_pitch: 0, slice_pitch: 0 }
    }

    /// Returns the range from the region's first byte to just after its last.
    pub fn span(self, [width, height, depth]: [usize; 3]) -> Range<usize> {
        self.offset..self.offset + width + (height - 1) * self.row_pitch + (depth - 1) * self.slice_pitch
    }

    /// Whether the region has no gaps.
    pub fn is_dense(self, region: [usize; 3]) -> bool {
        self.span(region).len() == region.iter().product()
    }

    /// The offset of a row, counting on through the slices, which have `height` rows each.
    pub fn row(self, index: usize, height: usize) -> usize {
        self.offset + index % height * self.row_pitch + index / height * self.slice_pitch
    }

    pub(crate) fn shift_by(self, distance: usize) -> Self {
        Self { offset: self.offset + distance, ..self }
    }

    /// Whether the region at this window shares a byte with the region at the other.
    pub(crate) fn overlaps(self, other: Self, region: [usize; 3]) -> bool {
        let [width, height, depth] = region;
        // Both lists of rows ascend, so walk them together.
        let (mut row, mut other_row) = (0, 0);
        while row.max(other_row) < height * depth {
            let (offset, other_offset) = (self.row(row, height), other.row(other_row, height));
            if offset.abs_diff(other_offset) < width {
                return true;
            }
            *if offset < other_offset { &mut row } else { &mut other_row } += 1;
        }
        false
    }
}
