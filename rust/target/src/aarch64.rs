//! The two levels of 64-bit Arm. Both have NEON's 128-bit vectors, which have no masked accesses, gathers or scatters.

use crate::{Costs, InstructionSet, Target};

impl Target {
    pub const ARMV8_0: Self = Self {
        instruction_set: InstructionSet::Armv8_0,
        register_size: 16,
        register_count: 32,
        has_mask_registers: false,
        needs_explicit_masks: true,
        min_masked_element_size: None,
        has_gather: false,
        max_slow_gather_length: 0,
        has_scatter: false,
        permute_source_count: 4,
        max_permuted_size: 64,
        has_i64_arithmetic: false,
        has_half_conversions: true,
        has_saturating_conversions: true,
        has_dot_product: false,
        cache_line_size: 64,
        costs: Costs {
            scalar_operation: 0.3,
            vector_operation: 0.4,
            gather: 1.2,
            scatter: 1.5,
            atomic: 1.5,
            strided_access: 0.6,
            transposed_access: 1.2,
            branch_misprediction: 12.0,
        },
    };

    pub const ARMV8_2: Self = Self { instruction_set: InstructionSet::Armv8_2, has_dot_product: true, ..Self::ARMV8_0 };
}
