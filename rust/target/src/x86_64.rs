//! The three levels of x86-64.

use crate::{Costs, InstructionSet, Target};

impl Target {
    pub const SSE2: Self = Self {
        instruction_set: InstructionSet::Sse2,
        register_size: 16,
        register_count: 16,
        has_mask_registers: false,
        needs_explicit_masks: false,
        min_masked_element_size: None,
        has_gather: false,
        max_slow_gather_length: 0,
        has_scatter: false,
        permute_source_count: 0,
        max_permuted_size: 0,
        has_i64_arithmetic: false,
        has_half_conversions: false,
        has_saturating_conversions: false,
        has_dot_product: false,
        cache_line_size: 64,
        costs: Costs {
            scalar_operation: 0.25,
            vector_operation: 0.4,
            gather: 1.4,
            scatter: 1.8,
            atomic: 1.5,
            strided_access: 0.7,
            transposed_access: 0.9,
            branch_misprediction: 16.0,
        },
    };

    pub const AVX2: Self = Self {
        instruction_set: InstructionSet::Avx2,
        register_size: 32,
        min_masked_element_size: Some(4),
        has_gather: true,
        has_half_conversions: true,
        permute_source_count: 1,
        max_permuted_size: 256,
        ..Self::SSE2
    };

    pub const AVX512: Self = Self {
        instruction_set: InstructionSet::Avx512,
        register_size: 64,
        register_count: 32,
        has_mask_registers: true,
        min_masked_element_size: Some(1),
        has_scatter: true,
        permute_source_count: 2,
        max_permuted_size: 1024,
        has_i64_arithmetic: true,
        ..Self::AVX2
    };

    pub fn without_avx512(self) -> Self {
        let level = if self.instruction_set == InstructionSet::Avx512 { Self::AVX2 } else { self };
        Self { max_slow_gather_length: self.max_slow_gather_length, ..level }
    }
}
