//! How far the tiering of one specialization has got. The disk cache remembers it.

use crate::compile_queue::{self, Future};
use crate::pipeline::{Compilation, CompiledKernel};
use borsh::{BorshDeserialize, BorshSerialize};
use clove_opt::{LaunchParameter, Tier};
use clove_vectorize::VectorizationFactor;
use std::hash::Hash;
use std::sync::Arc;

const MAX_REDUCTION_SIZE: u64 = 4 << 20;

#[derive(Clone, Default, BorshSerialize, BorshDeserialize)]
pub struct Progress {
    /// The parameters that have had the same value in every launch. They only get fewer, which bounds recompilation.
    pub constants: Vec<(LaunchParameter, u64)>,
    max_reduction_size: u64,
    /// The factors of the candidates after the first.
    pub alternatives: Vec<VectorizationFactor>,
    pub tried_count: usize,
    /// The index of the candidate that is the current code, if one is.
    pub winner: Option<usize>,
}

impl Progress {
    pub fn new(constants: Vec<(LaunchParameter, u64)>) -> Self {
        Self { constants, ..Self::default() }
    }

    /// Returns what an earlier process stored, if that applies to a launch with `constants`, with the code that won.
    pub fn load(
        baseline: &Compilation,
        constants: &[(LaunchParameter, u64)],
    ) -> Option<(Self, Option<CompiledKernel>)> {
        let progress: Self = baseline.module.get_disk_cache()?.load(&get_key(baseline))?;
        let winner = match progress.winner {
            _ if !progress.constants.iter().all(|constant| constants.contains(constant)) => return None,
            Some(index) => Some(progress.get_candidate(baseline, index).load_cached()?),
            None => None,
        };
        Some((progress, winner))
    }

    pub fn store_in_background(&self, baseline: &Compilation) {
        if baseline.module.get_disk_cache().is_some() {
            let (progress, baseline) = (self.clone(), baseline.clone());
            compile_queue::run_in_background(move || {
                baseline.module.get_disk_cache().inspect(|cache| cache.store(&get_key(&baseline), &progress));
            });
        }
    }

    /// `seconds_per_launch` is summed over the threads.
    pub fn compile_next_candidate(
        &mut self,
        baseline: &Compilation,
        seconds_per_launch: f64,
    ) -> Arc<Future<Arc<CompiledKernel>>> {
        if self.tried_count == 0 {
            // One thread combines all the copies of this many bytes in a fifth of a launch, at a byte a nanosecond.
            let size = seconds_per_launch * 1e9 / (5 * baseline.module.settings.thread_count.pow(2)) as f64;
            self.max_reduction_size = 1 << (size as u64).clamp(1, MAX_REDUCTION_SIZE).ilog2();
        }
        let candidate = self.get_candidate(baseline, self.tried_count);
        compile_queue::submit_background(move || candidate.load_or_compile().map(Arc::new))
    }

    fn get_candidate(&self, baseline: &Compilation, index: usize) -> Compilation {
        let mut compilation = baseline.clone();
        compilation.specialization.constants.extend(self.constants.iter().copied());
        compilation.specialization.tier = Tier::Optimized;
        compilation.factor = index.checked_sub(1).map(|index| self.alternatives[index]);
        compilation.max_reduction_size = self.max_reduction_size;
        compilation
    }
}

fn get_key(baseline: &Compilation) -> impl Hash {
    ("progress", baseline.module.settings.thread_count, baseline.get_key())
}
