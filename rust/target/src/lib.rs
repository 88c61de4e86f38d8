//! The processors that Clove generates code for, as plain data: their features and the costs of their operations.
#![forbid(unsafe_code)]

mod aarch64;
mod host;
mod x86_64;

pub use host::has_fused_multiply_add;

/// What the vectorizer and the code generator may assume of a processor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    pub instruction_set: InstructionSet,
    /// The size of a vector register in bytes.
    pub register_size: u32,
    pub register_count: u32,
    /// Whether masks have registers of their own, which makes masked stores as fast as unmasked ones.
    pub has_mask_registers: bool,
    /// Whether LLVM computes with masks in the wrong element size unless it is given them as integers.
    pub needs_explicit_masks: bool,
    /// The size in bytes of the smallest element that has masked loads and stores, if any has.
    pub min_masked_element_size: Option<u32>,
    pub has_gather: bool,
    /// The most lanes for which scalar loads are faster than one gather.
    pub max_slow_gather_length: u32,
    pub has_scatter: bool,
    /// How many registers one instruction can permute by variable indices. Zero if there is no such instruction.
    pub permute_source_count: u32,
    /// The size in bytes of the largest table that is faster to permute in registers than to gather from.
    pub max_permuted_size: u64,
    /// Whether vectors of 64-bit integers are multiplied, and converted to and from doubles, in one instruction.
    pub has_i64_arithmetic: bool,
    pub has_half_conversions: bool,
    /// Whether conversions from floats to integers clamp their results.
    pub has_saturating_conversions: bool,
    /// Whether one instruction sums the products of each lane's four bytes.
    pub has_dot_product: bool,
    pub cache_line_size: u32,
    pub costs: Costs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InstructionSet {
    Sse2,
    Avx2,
    Avx512,
    Armv8_0,
    /// With the dot product and atomic instructions.
    Armv8_2,
}

/// Approximate reciprocal throughputs in cycles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Costs {
    pub scalar_operation: f32,
    /// For one register.
    pub vector_operation: f32,
    /// For each lane, whether or not it is active, as are the next three.
    pub gather: f32,
    /// For the first element; each further element costs a third as much.
    pub scatter: f32,
    pub atomic: f32,
    /// For each element that is moved between a lane and a constant displacement.
    pub strided_access: f32,
    /// For 16 bytes of a transposed access with a constant stride.
    pub transposed_access: f32,
    pub branch_misprediction: f32,
}

impl Target {
    /// Returns the number of 32-bit lanes in one register.
    pub fn native_width(&self) -> u32 {
        self.register_size / 4
    }

    /// Returns whether elements of `element_size` bytes can be loaded and stored under a mask.
    pub fn has_masked_access(&self, element_size: u32) -> bool {
        self.min_masked_element_size.is_some_and(|min_size| element_size >= min_size)
    }

    /// Returns the size in bytes of the memory that a windowed load permutes: two registers.
    pub fn window_size(&self) -> u32 {
        2 * self.register_size
    }
}
