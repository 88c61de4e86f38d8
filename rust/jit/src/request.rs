//! The range and the arguments of one launch.

use clove_check::Permission;
use clove_ir::{Argument, Range, Scalars};
use clove_opt::{Constants, LaunchParameter};
use smallvec::SmallVec;

/// Bytes that a kernel may access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    pub address: *mut u8,
    pub size: u64,
    /// If false, a store to it is a fault.
    pub is_writable: bool,
    /// What its flags allow a kernel. Only the checker enforces it.
    pub permission: Permission,
    /// See [`clove_ir::pointer::to_buffer`].
    pub id: u32,
}

impl Memory {
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let [start, other_start] = [self, other].map(|memory| memory.address.addr() as u64);
        start < other_start + other.size && other_start < start + self.size
    }
}

pub struct Request<'a> {
    /// What the code runs: a part of the launch, which may be flattened.
    pub range: Range,
    /// The launch as it was enqueued, with the local size that was chosen if it had none.
    pub launch: Range,
    pub first_group: [u64; 3],
    /// The local size of the part, if `range` has each of its work-groups as one row.
    pub unflattened_size: Option<[u64; 3]>,
    /// The range's, or else the one that was chosen for it.
    pub local_size: [u64; 3],
    pub arguments: &'a [Argument<'a>],
    pub memories: &'a [Memory],
    pub scalars: Scalars,
}

impl Request<'_> {
    /// Returns `None` unless the argument is a buffer or an image.
    pub fn get_memory(&self, parameter: usize) -> Option<Memory> {
        let (Argument::Buffer(index) | Argument::Image(index, _)) = *self.arguments.get(parameter)? else {
            return None;
        };
        Some(self.memories[index])
    }

    pub fn find_read_only_parameters(&self) -> SmallVec<usize, 2> {
        (0..self.arguments.len()).filter(|&index| self.get_memory(index).is_some_and(|it| !it.is_writable)).collect()
    }

    pub fn has_overlapping_arguments(&self) -> bool {
        let list_memories = |first| (first..self.arguments.len()).filter_map(|parameter| self.get_memory(parameter));
        let overlaps_later =
            |index| self.get_memory(index).is_some_and(|it| list_memories(index + 1).any(|later| it.overlaps(&later)));
        (0..self.arguments.len()).any(overlaps_later)
    }

    pub fn get_value(&self, parameter: LaunchParameter) -> u64 {
        match parameter {
            LaunchParameter::Scalar(index) => self.scalars[index],
            LaunchParameter::MemorySize(index) if let Argument::Local(size) = self.arguments[index] => size,
            LaunchParameter::MemorySize(index) => self.get_memory(index).map_or(0, |memory| memory.size),
            LaunchParameter::Misalignment(index) => self.get_memory(index).map_or(0, |it| it.address.addr() as u64 % 8),
            LaunchParameter::GlobalSize(dimension) => self.range.global[dimension],
            LaunchParameter::GlobalOffset(dimension) => self.range.offset[dimension],
        }
    }

    pub fn get_constants(&self, parameters: &[LaunchParameter]) -> Constants {
        parameters.iter().map(|&parameter| (parameter, self.get_value(parameter))).collect()
    }
}
