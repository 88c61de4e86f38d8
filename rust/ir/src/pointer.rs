//! A pointer is an object's number in the top 24 bits, plus a signed 40-bit offset in bytes.
//!
//! Null is offset 0 of number 0, which no object has. So any integer is a pointer that can be checked,
//! and pointers into one object compare, subtract and test their alignment as addresses do.

use crate::ObjectId;

pub const OFFSET_BITS: u32 = 40;
/// Offsets lie in `-OFFSET_LIMIT..OFFSET_LIMIT`.
pub const OFFSET_LIMIT: i64 = 1 << (OFFSET_BITS - 1);
/// How many objects a module may have.
pub const MAX_OBJECTS: usize = (1 << 22) - 1;

pub fn to(object: ObjectId) -> u64 {
    (u64::from(object.as_u32()) + 1) << OFFSET_BITS
}

/// Returns a pointer to the buffer whose id, below 2^22, is the same in every launch. The launch's arguments
/// [map](crate::Kernel::find_buffer_object) it to an object.
pub fn to_buffer(id: u32) -> u64 {
    (MAX_OBJECTS as u64 + 1 + u64::from(id)) << OFFSET_BITS
}

/// The object may be one that does not exist.
pub fn unpack(pointer: u64) -> (Option<ObjectId>, i64) {
    let number = pointer.wrapping_add(OFFSET_LIMIT as u64) >> OFFSET_BITS;
    let offset = pointer.wrapping_sub(number << OFFSET_BITS) as i64;
    ((number as u32).checked_sub(1).map(ObjectId::from_u32), offset)
}

/// An offset too large to pack becomes the largest that fits, which is outside every object.
pub fn offset(pointer: u64, bytes: i64) -> u64 {
    let before = unpack(pointer).1;
    let after = before.wrapping_add(bytes).clamp(-OFFSET_LIMIT, OFFSET_LIMIT - 1);
    pointer.wrapping_add((after - before) as u64)
}
