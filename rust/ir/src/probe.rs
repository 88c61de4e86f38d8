//! The calls from compiled code to the runtime, among them the probes of `-clove-check`.

use crate::{FormatId, Location};
use strum::{Display, EnumString, FromRepr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HostFunction {
    Print(FormatId),
    Probe(Probe),
}

/// Reports a work-item's next operation to the checker, and ends the launch if that is an error.
///
/// Instrumentation puts two operands before those listed: the work-item's local linear id, and a
/// [packed](pack_location) location. The *shadow* of a value is 0 if the value is initialized. Otherwise it is a
/// pointer to the uninitialized variable that the value derives from, with [`COPY_FLAG`] if it is only a copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, FromRepr)]
#[strum(serialize_all = "snake_case")]
#[repr(u32)]
pub enum Probe {
    /// `(pointer, size)`: returns the shadow.
    Load,
    /// `(pointer, size, bits, shadow, escaping shadow)`. The last is an error in global memory.
    Store,
    /// `(pointer, size, `[`AtomicKind`]`)`: returns the shadow of the old value.
    BeginAtomic,
    /// `(pointer)`: follows the operation.
    EndAtomic,
    /// `(shadow, `[`Use`]`)`: is reached only if the value is uninitialized.
    Use,
    /// `(`[`AtomicKind`]`, memory_order, memory_scope)`: describes the next atomic operation. The built-in library has
    /// this probe and the following ones.
    DescribeAtomic,
    /// `(cl_mem_fence_flags, memory_order, memory_scope)`
    Fence,
    /// `(cl_mem_fence_flags)`
    EnterBarrier,
    LeaveBarrier,
    /// `(cl_mem_fence_flags)`
    SubGroupBarrier,
    /// `(ballot)`: the active work-items of a sub-group operation that needs them all.
    SubGroupCollective,
}

/// The most operands that a probe has after instrumentation.
pub const MAX_PROBE_OPERANDS: usize = 7;
pub const COPY_FLAG: u64 = 1 << 63;

#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
#[repr(u64)]
pub enum AtomicKind {
    Load,
    Store,
    Exchange,
    /// The new value depends on the old one.
    Update,
}

/// What an uninitialized value must not be.
#[derive(Clone, Copy, Debug, Display, FromRepr)]
#[repr(u64)]
pub enum Use {
    #[strum(to_string = "in a condition")]
    Condition,
    #[strum(to_string = "in an address")]
    Address,
    #[strum(to_string = "in an atomic operation")]
    Atomic,
    #[strum(to_string = "in a call of printf")]
    Print,
    #[strum(to_string = "in a value that it stored to global memory")]
    Output,
}

pub fn pack_location(location: Location) -> u64 {
    u64::from(location.file) << 32 | u64::from(location.line)
}

pub fn unpack_location(bits: u64) -> Location {
    Location { file: (bits >> 32) as u32, line: bits as u32 }
}
