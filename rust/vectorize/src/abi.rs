//! The data that compiled code shares with the runtime around it.

use borsh::{BorshDeserialize, BorshSerialize};
use clove_ir::{Location, Type};

/// The bytes before and after a thread's scratch memory that code may read, and write back unchanged.
pub const SCRATCH_MARGIN: usize = 4096;

/// The indices of the words in the argument frame, which describes a launch and is never written.
pub mod frame {
    pub const GLOBAL_SIZE: usize = 0;
    pub const LOCAL_SIZE: usize = 3;
    pub const NUM_GROUPS: usize = 6;
    pub const GLOBAL_OFFSET: usize = 9;
    pub const LAUNCH_SIZE: usize = 12;
    pub const ENQUEUED_LOCAL_SIZE: usize = 15;
    pub const LAUNCH_OFFSET: usize = 18;
    pub const FIRST_GROUP: usize = 21;
    /// The address of the program's global variables.
    pub const GLOBAL_VARIABLES: usize = 24;
    /// The address and then the length of the table of [`super::ObjectEntry`].
    pub const OBJECT_TABLE: usize = 25;

    /// Returns the index of the address (for local memory, the offset in the scratch memory) of a parameter's memory.
    /// Its size follows.
    pub fn get_memory_index(parameter: usize) -> usize {
        27 + 2 * parameter
    }

    pub fn get_scalar_index(parameter_count: usize, scalar: usize) -> usize {
        get_memory_index(parameter_count) + scalar
    }
}

/// An object that a pointer finds by its number at run time.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ObjectEntry {
    pub start: u64,
    pub origin: Origin,
    pub readable_size: u64,
    pub writable_size: u64,
}

/// What [`ObjectEntry::start`] is relative to.
#[derive(Clone, Copy, Default)]
#[repr(u64)]
pub enum Origin {
    #[default]
    Zero,
    Scratch,
    /// The vector's private memory, in which the lanes' copies follow one another.
    Private,
}

/// A bounds check. It reports an index, from which the runtime reconstructs the access that failed.
#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub struct FaultSite {
    /// The number of the `ObjectId`, unless only the reported pointer identifies it.
    pub object: Option<u32>,
    /// In source order.
    pub parts: Vec<AccessPart>,
    pub is_write: bool,
    /// The index wraps in this type, also from one lane to the next.
    pub index_type: Type,
    pub is_unsigned: bool,
    pub scale: i32,
    pub bias: i32,
    /// If not zero, the check reports the first lane's index, and this is the difference between lanes.
    pub stride: i64,
}

/// One of the source accesses that are performed as one.
#[derive(Clone, Copy, BorshSerialize, BorshDeserialize)]
pub struct AccessPart {
    /// In bytes from the start of the whole access.
    pub offset: i64,
    pub size: i64,
    pub location: Option<Location>,
    /// See [`clove_ir::Access::row`].
    pub row: u8,
}

impl FaultSite {
    /// Returns the offset in the object of `part`, for the lane that is `lane_distance` after the reported one.
    pub fn get_offset(&self, index: u64, lane_distance: u32, part: &AccessPart) -> i64 {
        let bits = self.index_type.truncate(index.wrapping_add_signed(self.stride * i64::from(lane_distance)));
        let index = if self.is_unsigned { bits as i64 } else { self.index_type.sign_extend(bits) };
        index.wrapping_mul(self.scale.into()).wrapping_add(i64::from(self.bias) + part.offset)
    }
}
