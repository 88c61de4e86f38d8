//! Detects the host's features.

pub use detection::*;

#[cfg(target_arch = "x86_64")]
mod detection {
    use crate::Target;
    use std::arch::is_x86_feature_detected;

    /// Returns whether the host multiplies and adds with one rounding in one instruction.
    pub fn has_fused_multiply_add() -> bool {
        is_x86_feature_detected!("fma")
    }

    impl Target {
        /// The level that every processor of the host's architecture supports.
        pub const BASELINE: Self = Self::SSE2;

        /// Returns the highest level that the host supports.
        pub fn detect_host() -> Self {
            // A gather takes 20 cycles or more before Zen 3, and before Alder Lake with the microcode against Downfall.
            let has_fast_gather = is_x86_feature_detected!("avxvnni")
                || is_x86_feature_detected!("sse4a") && is_x86_feature_detected!("vaes");
            let level = if is_x86_feature_detected!("avx512f")
                && is_x86_feature_detected!("avx512bw")
                && is_x86_feature_detected!("avx512dq")
                && is_x86_feature_detected!("avx512vl")
            {
                Self { has_dot_product: is_x86_feature_detected!("avx512vnni"), ..Self::AVX512 }
            } else if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("f16c") {
                Self::AVX2
            } else {
                Self::SSE2
            };
            Self { max_slow_gather_length: if has_fast_gather { 0 } else { 8 }, ..level }
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod detection {
    use crate::Target;
    use std::arch::is_aarch64_feature_detected;

    pub fn has_fused_multiply_add() -> bool {
        true
    }

    impl Target {
        pub const BASELINE: Self = Self::ARMV8_0;

        pub fn detect_host() -> Self {
            let has_extensions = is_aarch64_feature_detected!("dotprod") && is_aarch64_feature_detected!("lse");
            if has_extensions { Self::ARMV8_2 } else { Self::ARMV8_0 }
        }
    }
}
