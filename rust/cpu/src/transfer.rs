//! Copies and fills. Large ones use every core, and very large ones write past the cache.

use crate::parallel_for::ThreadTeam;
use clove_runtime::backend::{Control, DeviceBuffer, Place, Window};
use clove_runtime::{Error, HostMemory, Result, ensure, error};
use clove_sys::non_temporal;
use std::ops::Range;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// What one thread moves at a time. Every pattern's length divides it.
const CHUNK_SIZE: usize = 64 << 10;
/// A transfer that touches this much would push its first bytes out of the cache before anyone read them.
const CACHE_SIZE: usize = 32 << 20;
/// About what one thread moves within the cache.
const BYTES_PER_NANOSECOND: usize = 32;
/// Every pattern's length divides this too.
const TILE_SIZE: usize = 4096;

pub fn copy(team: &ThreadTeam, from: Place, to: Place, region: [usize; 3], control: Control) -> Result<()> {
    let region = merge_rows(region, &[from.window, to.window]);
    let (source, target) = (Rows::new(from, region)?, Rows::writable(to, region)?);
    if source.start < target.end && target.start < source.end {
        // The host's side may be the buffer's own storage. Then chunks could overwrite each other's source.
        for row in (0..region[1] * region[2]).filter(|&row| source.get_address(row, 0) != target.get_address(row, 0)) {
            // SAFETY: `Rows` has checked both rows.
            unsafe { ptr::copy(source.get_address(row, 0), target.get_address(row, 0), region[0]) };
        }
        return Ok(());
    }
    for_each_segment(team, region, CACHE_SIZE / 2, control, |row, offset, len, is_non_temporal| {
        // SAFETY: `Rows` has checked both rows, which contain the segment and are disjoint.
        unsafe { store(source.get_address(row, offset), target.get_address(row, offset), len, is_non_temporal) }
    })
}

pub fn fill(team: &ThreadTeam, to: Place, region: [usize; 3], pattern: &[u8], control: Control) -> Result<()> {
    let region = merge_rows(region, &[to.window]);
    let target = Rows::writable(to, region)?;
    let is_one_byte = pattern.iter().all(|&byte| byte == pattern[0]);
    let tile = pattern.repeat(2 * TILE_SIZE.min(region[0]).div_ceil(pattern.len()));
    for_each_segment(team, region, CACHE_SIZE, control, |row, offset, len, is_non_temporal| {
        let start = target.get_address(row, offset);
        if is_one_byte && !is_non_temporal {
            // SAFETY: `Rows` has checked the row, which contains the segment.
            return unsafe { start.write_bytes(pattern[0], len) };
        }
        // Tiles end at page boundaries, so that all but the first and last are whole cache lines.
        let mut done = 0;
        while done < len {
            let count = (TILE_SIZE - (start.addr() + done) % TILE_SIZE).min(len - done);
            // A copy takes twice as long if its source lies just before its target, counting within a page.
            let skip =
                ((start.addr() + done).wrapping_sub(tile.as_ptr().addr()) % TILE_SIZE).next_multiple_of(pattern.len());
            let phased = &tile[done % pattern.len()..];
            let source = phased.get(skip..skip + count).unwrap_or(&phased[..count]);
            // SAFETY: `Rows` has checked the row, which contains the segment and is disjoint from `tile`.
            unsafe { store(source.as_ptr(), start.add(done), count, is_non_temporal) };
            done += count;
        }
    })
}

/// One long row, if no window has gaps.
fn merge_rows(region: [usize; 3], windows: &[Window]) -> [usize; 3] {
    if windows.iter().all(|window| window.is_dense(region)) { [region.iter().product(), 1, 1] } else { region }
}

/// Calls `work` with a row, an offset and a length in it, and whether to stream, until the region is covered.
/// A region of fewer than `max_cached_size` bytes is not streamed.
fn for_each_segment(
    team: &ThreadTeam,
    [width, height, depth]: [usize; 3],
    max_cached_size: usize,
    control: Control,
    work: impl Fn(usize, usize, usize, bool) + Sync,
) -> Result<()> {
    let rows = height * depth;
    if width * rows <= CHUNK_SIZE {
        (0..rows).for_each(|row| work(row, 0, width, false));
        return Ok(());
    }
    let is_non_temporal = width * rows >= max_cached_size && width >= TILE_SIZE / 4;
    let (chunks_per_row, rows_per_chunk) = (width.div_ceil(CHUNK_SIZE), (CHUNK_SIZE / width).max(1));
    let estimated_time = Duration::from_nanos((width * rows / BYTES_PER_NANOSECOND) as u64);
    let run_chunks = |chunks: Range<usize>| {
        let is_cancelled = || control.cancelled.load(Relaxed);
        for chunk in chunks.take_while(|_| !is_cancelled()) {
            let (first, offset) = (chunk / chunks_per_row * rows_per_chunk, chunk % chunks_per_row * CHUNK_SIZE);
            for row in first..rows.min(first + rows_per_chunk) {
                work(row, offset, CHUNK_SIZE.min(width - offset), is_non_temporal);
            }
        }
        if is_non_temporal {
            non_temporal::fence();
        }
        if is_cancelled() { Err(Error::cancelled()) } else { Ok(()) }
    };
    team.parallel_for(rows.div_ceil(rows_per_chunk) * chunks_per_row, estimated_time, run_chunks).map(drop)
}

pub fn get_host_memory(buffer: &dyn DeviceBuffer) -> Result<&HostMemory> {
    buffer.host().ok_or_else(|| error!(INVALID_MEM_OBJECT, "the CPU device cannot access another device's memory"))
}

/// The rows of a region that lies wholly inside its host memory.
struct Rows<'a> {
    memory: &'a HostMemory,
    window: Window,
    height: usize,
    /// The addresses of the region's first byte, and of the one after its last.
    start: usize,
    end: usize,
}

impl<'a> Rows<'a> {
    fn new(Place { buffer, window }: Place<'a>, region: [usize; 3]) -> Result<Self> {
        let (memory, len) = (get_host_memory(buffer)?, window.span(region).len());
        let start = memory.locate(window.offset, len)?.addr();
        Ok(Self { memory, window, height: region[1], start, end: start + len })
    }

    fn writable(endpoint: Place<'a>, region: [usize; 3]) -> Result<Self> {
        let rows = Self::new(endpoint, region)?;
        ensure!(rows.memory.is_writable(), INVALID_VALUE, "the target is read-only");
        Ok(rows)
    }

    fn get_address(&self, row: usize, offset: usize) -> *mut u8 {
        self.memory.as_ptr().wrapping_add(self.window.row(row, self.height) + offset)
    }
}

/// # Safety
/// As for [`ptr::copy_nonoverlapping`]. After streaming, the thread must call [`non_temporal::fence`].
unsafe fn store(source: *const u8, target: *mut u8, len: usize, is_non_temporal: bool) {
    // SAFETY: the caller guarantees it.
    unsafe {
        if is_non_temporal {
            non_temporal::copy(source, target, len)
        } else {
            ptr::copy_nonoverlapping(source, target, len)
        }
    }
}
