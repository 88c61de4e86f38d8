//! Chooses how much LLVM optimizes, so that its time stays within a budget.

use clove_opt::Tier;

/// With more instructions than this, scalar code is not vectorized by LLVM.
const MAX_AUTO_VECTORIZED_INSTRUCTIONS: u64 = 4000;
/// With more instructions than this, code is not optimized.
const MAX_OPTIMIZED_INSTRUCTIONS: u64 = 60_000;
/// The limits for code that is not optimized. LLVM's fast instruction selector handles only scalars.
const MAX_SCALAR_INSTRUCTIONS: u64 = 750_000;
const MAX_VECTOR_INSTRUCTIONS: u64 = 240_000;

/// `native/optimizer.cpp` has the passes of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Effort {
    Minimal,
    /// Few passes, since they are most of the wait for a first result, and the IR is already inlined and unrolled.
    Default,
    /// For a hot kernel of width 1, whose loops and vector types LLVM may be able to vectorize.
    AutoVectorize,
}

impl Effort {
    pub fn choose(instruction_count: u64, is_scalar: bool, tier: Tier) -> Result<Self, String> {
        let limit = if is_scalar { MAX_SCALAR_INSTRUCTIONS } else { MAX_VECTOR_INSTRUCTIONS };
        match instruction_count {
            count if count > limit => Err(format!("it needs about {count} machine instructions; the limit is {limit}")),
            count if count > MAX_OPTIMIZED_INSTRUCTIONS * tier.get_budget_factor() => Ok(Self::Minimal),
            ..=MAX_AUTO_VECTORIZED_INSTRUCTIONS if is_scalar && tier == Tier::Optimized => Ok(Self::AutoVectorize),
            _ => Ok(Self::Default),
        }
    }
}
