//! The shadow memory for races: the accesses to each byte that a later access could race with.
//!
//! Barriers nest: work-item, sub-group, work-group, launch. So of any number of unordered accesses of one kind, the two
//! with the greatest distance represent all of them, in any order of arrival.

use crate::finding::{Finding, Result};
use crate::ordering::{Scope, Space, Viewpoint, WorkItem};
use parking_lot::Mutex;
use smallvec::SmallVec;
use std::ops::Range;

/// The bytes whose history is allocated and locked together.
const BLOCK_SIZE: u64 = 4096;
const WORD_SIZE: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AccessKind {
    Read,
    Write,
    AtomicRead,
    AtomicWrite,
}

impl AccessKind {
    pub fn is_atomic(self) -> bool {
        matches!(self, Self::AtomicRead | Self::AtomicWrite)
    }

    pub fn is_write(self) -> bool {
        matches!(self, Self::Write | Self::AtomicWrite)
    }
}

#[derive(Clone, Copy)]
pub struct Access {
    pub location: u64,
    pub group: u32,
    pub index: u16,
    /// By the clock of its work-group.
    pub time: u32,
    /// What a plain write stored in the cell.
    pub bits: u32,
    pub kind: AccessKind,
    /// For an atomic operation, its memory scope. For a plain write, the work-items that are ordered after all that it
    /// has replaced, and so may write the same bits.
    pub scope: Scope,
}

impl Access {
    pub fn work_item(&self) -> WorkItem {
        WorkItem { group: self.group, index: self.index }
    }

    fn is_same_write(&self, other: &Self) -> bool {
        self.kind == AccessKind::Write && other.kind == AccessKind::Write && self.bits == other.bits
    }

    /// Returns whether the two race unless they are ordered. `distance` is the smallest scope that has both.
    fn conflicts_with(&self, earlier: &Self, distance: Scope) -> bool {
        match self.kind.is_atomic() && earlier.kind.is_atomic() || self.is_same_write(earlier) {
            _ if !self.kind.is_write() && !earlier.kind.is_write() => false,
            true => distance > earlier.scope || self.kind.is_atomic() && distance > self.scope,
            false => true,
        }
    }

    fn is_same_kind(&self, other: &Self) -> bool {
        self.kind == other.kind && (!self.kind.is_atomic() || self.scope == other.scope)
    }
}

pub type History = Vec<Mutex<Block>>;

pub fn create_history(size: u64) -> History {
    (0..size.div_ceil(BLOCK_SIZE)).map(|_| Mutex::default()).collect()
}

pub fn get_empty_history_size(size: u64) -> usize {
    size.div_ceil(BLOCK_SIZE) as usize * size_of::<Mutex<Block>>()
}

/// Returns the index of the block that has the first of `bytes`, and the range of them in it.
pub fn find_first_block(bytes: Range<u64>) -> (usize, Range<usize>) {
    let (index, start) = (bytes.start / BLOCK_SIZE, bytes.start % BLOCK_SIZE);
    (index as usize, start as usize..BLOCK_SIZE.min(start + bytes.end - bytes.start) as usize)
}

/// It has no cells at first, then one for each word, and one for each byte once an access has split a word.
#[derive(Default)]
pub struct Block {
    cells: Vec<Cell>,
}

type Cell = SmallVec<Access, 1>;

/// An access to some bytes of a block.
pub struct Request<'a> {
    pub access: Access,
    /// These are the pointer to the first byte, and what is written from there on.
    pub pointer: u64,
    pub bits: u64,
    pub viewpoint: &'a Viewpoint<'a>,
}

impl Block {
    /// Checks and records an access. `charge` is told of each allocation first.
    #[inline(always)]
    pub fn record(
        &mut self,
        bytes: Range<usize>,
        request: &Request,
        charge: &mut impl FnMut(usize) -> Result<()>,
    ) -> Result<()> {
        let is_aligned = (bytes.start | bytes.end).is_multiple_of(WORD_SIZE);
        let cell_size = if is_aligned && self.cells.len() < BLOCK_SIZE as usize { WORD_SIZE } else { 1 };
        if self.cells.len() * cell_size != BLOCK_SIZE as usize {
            self.resize_cells(cell_size, charge)?;
        }
        let shift = cell_size.ilog2();
        for (index, cell) in self.cells[bytes.start >> shift..bytes.end >> shift].iter_mut().enumerate() {
            let (distance, mask) = (index << shift, u32::MAX >> (32 - 8 * cell_size));
            let access =
                Access { bits: request.bits.unbounded_shr(8 * distance as u32) as u32 & mask, ..request.access };
            let (capacity, viewpoint) = (cell.capacity(), request.viewpoint);
            if let Err(earlier) = update_cell(cell, access, viewpoint) {
                let pointer = request.pointer + distance as u64;
                return Err(Finding::Race { pointer, space: viewpoint.space, access, earlier }.into());
            } else if cell.capacity() > capacity {
                charge(cell.capacity() * size_of::<Access>())?;
            }
        }
        Ok(())
    }

    #[cold]
    fn resize_cells(&mut self, cell_size: usize, charge: &mut impl FnMut(usize) -> Result<()>) -> Result<()> {
        let count = BLOCK_SIZE as usize / cell_size;
        let spilled_count: usize = self.cells.iter().filter(|cell| cell.len() > 1).map(|cell| cell.len()).sum();
        charge((count - self.cells.len()) * size_of::<Cell>() + spilled_count * WORD_SIZE * size_of::<Access>())?;
        let (words, split) =
            (std::mem::take(&mut self.cells), |access: &Access, byte| access.bits >> (8 * byte) & 0xff);
        self.cells.resize_with(count, Cell::new);
        for (index, cell) in self.cells.iter_mut().enumerate().take(words.len() * WORD_SIZE) {
            cell.extend(words[index / WORD_SIZE].iter().map(|it| Access { bits: split(it, index % WORD_SIZE), ..*it }));
        }
        Ok(())
    }
}

/// The error is an earlier access that `access` races with.
#[inline(always)]
fn update_cell(cell: &mut Cell, mut access: Access, viewpoint: &Viewpoint) -> std::result::Result<(), Access> {
    // Each work-group has local memory of its own.
    if viewpoint.space == Space::Local && cell.first().is_some_and(|first| first.group != access.group) {
        cell.clear();
    }
    // This is the usual case of a tile. Two reads in different sub-groups already represent any other.
    if let [write, first, second] = &cell[..]
        && [first.kind, second.kind, access.kind] == [AccessKind::Read; 3]
        && viewpoint.space == Space::Local
        && viewpoint.find_ordered_scope(write, Scope::WorkGroup).is_some()
        && [first.time, second.time] == [access.time; 2]
        && viewpoint.get_distance(first.work_item(), second.work_item()) == Scope::WorkGroup
    {
        return Ok(());
    }
    let (mut position, mut peers) = (0, [None; 2]);
    while let Some(&earlier) = cell.get(position) {
        let distance = viewpoint.get_distance(earlier.work_item(), access.work_item());
        let mut ordered_scope = viewpoint.find_ordered_scope(&earlier, distance);
        if ordered_scope.is_none() && access.conflicts_with(&earlier, distance) {
            // Atomic operations may have ordered what the earlier write replaced, which is no longer known.
            if !(viewpoint.has_acquired(&earlier) || access.is_same_write(&earlier) && viewpoint.has_acquired_any()) {
                return Err(earlier);
            }
            ordered_scope = Some(Scope::Device);
        }
        match ordered_scope {
            Some(scope) if access.kind == AccessKind::Write => {
                access.scope =
                    access.scope.min(if access.is_same_write(&earlier) { scope.max(earlier.scope) } else { scope });
                cell.remove(position);
            }
            Some(_) if access.is_same_kind(&earlier) => _ = cell.remove(position),
            _ => {
                if access.is_same_kind(&earlier) {
                    peers[usize::from(peers[0].is_some())] = Some((position, distance));
                }
                position += 1;
            }
        }
    }
    match peers {
        [Some((first, distance)), Some((second, _))] => {
            if distance > viewpoint.get_distance(cell[first].work_item(), cell[second].work_item()) {
                cell[second] = access;
            }
        }
        _ => cell.push(access),
    }
    Ok(())
}
