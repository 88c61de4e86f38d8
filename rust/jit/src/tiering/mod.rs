//! Tiered compilation of one specialization.
//!
//! A kernel that gets hot is recompiled in the background, with the launch parameters that have never changed as
//! constants. If it stays hot, so are the cost model's alternative factors. Each such *candidate* runs in a *trial* of
//! alternating launches, and replaces the current code only if it is faster.

mod profile;
mod progress;

use crate::compile_queue::{self, Future};
use crate::pipeline::{Compilation, CompiledKernel};
use crate::request::Request;
use clove_ir::Fault;
use clove_opt::{Constants, LaunchParameter, Specialization, Tier};
use clove_vectorize::VectorizationFactor;
use parking_lot::Mutex;
use profile::Profile;
use progress::Progress;
use std::sync::Arc;

/// For how long the current code must run before each candidate is compiled, as a multiple of its compile time.
const HOTNESS_THRESHOLDS: [f64; 3] = [0.25, 0.5, 8.0];
/// A longer compilation takes a core from the kernel for long, so each of its alternatives has the last threshold.
const SHORT_COMPILE_SECONDS: f64 = 0.1;
/// A launch of this many work-items counts as hot at once, so another core compiles a candidate beside the baseline.
const MIN_HOT_WORK_ITEM_COUNT: f64 = 65_536.0;
/// What a work-item with an atomic operation takes at least.
const ASSUMED_SECONDS_PER_WORK_ITEM: f64 = 1e-8;
/// A kernel with longer launches tries another factor, which may be much slower, only after [`MANY_LAUNCHES`].
const SHORT_LAUNCH_SECONDS: f64 = 0.1;
const MANY_LAUNCHES: u32 = 16;

pub struct TieredCode {
    /// That of the baseline.
    pub compilation: Compilation,
    /// It runs every work-group, so also the border of code that runs only an interior.
    pub baseline: Arc<CompiledKernel>,
    state: Mutex<State>,
}

struct State {
    progress: Progress,
    current: Arc<CompiledKernel>,
    /// That of the current code, since the last trial began.
    profile: Profile,
    phase: Phase,
}

enum Phase {
    Profiling,
    Compiling(Arc<Future<Arc<CompiledKernel>>>),
    Trial(Arc<CompiledKernel>, Profile),
}

impl TieredCode {
    /// Compiles or loads the code for a first launch with these constants.
    pub fn new(compilation: Compilation, constants: Constants, work_item_count: f64) -> Result<Arc<Self>, Fault> {
        let (mut progress, winner) =
            Progress::load(&compilation, &constants).unwrap_or((Progress::new(constants.to_vec()), None));
        let is_hot = progress.tried_count == 0
            && compilation.may_tier_up()
            && compilation.module.settings.thread_count > 1
            && work_item_count >= MIN_HOT_WORK_ITEM_COUNT;
        let candidate = is_hot
            .then(|| progress.compile_next_candidate(&compilation, work_item_count * ASSUMED_SECONDS_PER_WORK_ITEM));
        let mut baseline = Arc::new(compilation.load_or_compile()?);
        let current = winner.map_or_else(|| baseline.clone(), Arc::new);
        if baseline.info.interior.is_some() {
            let specialization = Specialization { tier: Tier::Baseline, ..compilation.specialization.clone() };
            baseline = Arc::new(
                Compilation { specialization, max_reduction_size: 0, ..compilation.clone() }.load_or_compile()?,
            );
        }
        let state =
            State { phase: candidate.map_or(Phase::Profiling, Phase::Compiling), ..State::new(progress, current) };
        Ok(Arc::new(Self { compilation, baseline, state: Mutex::new(state) }))
    }

    /// Returns the code for a launch. It never waits.
    pub fn select_code(&self, request: &Request) -> Arc<CompiledKernel> {
        let state = &mut *self.state.lock();
        let is_unchanged = |&(parameter, value): &(LaunchParameter, u64)| request.get_value(parameter) == value;
        if !state.progress.constants.iter().all(is_unchanged) {
            let constants = state.progress.constants.iter().copied().filter(is_unchanged).collect();
            *state = State::new(Progress::new(constants), self.baseline.clone());
        }
        // The first launch pays for page faults, so it is no part of a trial.
        if let Phase::Compiling(future) = &state.phase
            && state.profile.launch_count > 0
        {
            match future.poll().cloned() {
                None => compile_queue::resume_background_jobs(),
                Some(Ok(candidate)) => state.begin_trial(candidate),
                // Constants can unroll a kernel past the compiler's limits.
                Some(Err(_)) => self.end_trial(state, None),
            }
        }
        match &state.phase {
            // The Thue-Morse sequence cancels out both a drift and a periodic workload.
            Phase::Trial(candidate, profile)
                if (profile.launch_count + state.profile.launch_count).count_ones().is_multiple_of(2) =>
            {
                candidate.clone()
            }
            _ => state.current.clone(),
        }
    }

    /// Records a complete launch of `code`. `seconds` is summed over the threads.
    pub fn record_launch(&self, code: &Arc<CompiledKernel>, seconds: f64, work_item_count: f64) {
        let state = &mut *self.state.lock();
        match &mut state.phase {
            Phase::Trial(candidate, profile) if Arc::ptr_eq(code, candidate) => {
                profile.record(seconds, work_item_count)
            }
            _ if Arc::ptr_eq(code, &state.current) => state.profile.record(seconds, work_item_count),
            _ => return,
        }
        match &state.phase {
            Phase::Profiling if state.is_hot() && self.compilation.may_tier_up() => {
                state.phase = Phase::Compiling(
                    state.progress.compile_next_candidate(&self.compilation, state.profile.get_seconds_per_launch()),
                );
            }
            Phase::Trial(candidate, profile) if let Some(is_faster) = profile.is_faster_than(&state.profile) => {
                if self.compilation.module.settings.passes.logs_times {
                    let [old, new] = [(&state.current, &state.profile), (candidate, profile)]
                        .map(|(code, profile)| describe_trial(code, profile));
                    let outcome = if is_faster { "replaces" } else { "does not replace" };
                    self.compilation.write_log(&format!("; a candidate with {new} {outcome} the code with {old}\n"));
                }
                self.end_trial(state, is_faster.then(|| candidate.clone()));
            }
            _ => {}
        }
    }

    fn end_trial(&self, state: &mut State, winner: Option<Arc<CompiledKernel>>) {
        if let Some(winner) = winner {
            state.current = winner;
            state.progress.winner = Some(state.progress.tried_count);
        }
        state.progress.tried_count += 1;
        state.progress.store_in_background(&self.compilation);
        state.phase = Phase::Profiling;
    }
}

fn describe_trial(code: &CompiledKernel, profile: &Profile) -> String {
    let (VectorizationFactor { dimension, width, row_count }, milliseconds) =
        (code.info.factor, profile.get_seconds_per_launch() * 1e3);
    format!(
        "width {width} in dimension {dimension}, row count {row_count} ({} launches of {milliseconds:.3} ms)",
        profile.launch_count
    )
}

impl State {
    fn new(progress: Progress, current: Arc<CompiledKernel>) -> Self {
        Self { progress, current, profile: Profile::default(), phase: Phase::Profiling }
    }

    /// Returns whether there is another candidate, and the kernel has run for long enough to justify it.
    fn is_hot(&self) -> bool {
        let (index, profile) = (self.progress.tried_count, &self.profile);
        let can_afford_trial =
            profile.launch_count >= MANY_LAUNCHES || profile.get_seconds_per_launch() < SHORT_LAUNCH_SECONDS;
        let compile_seconds = self.current.info.compile_seconds;
        HOTNESS_THRESHOLDS
            .get(if index == 1 && compile_seconds > SHORT_COMPILE_SECONDS { 2 } else { index })
            .is_some_and(|threshold| profile.total_seconds >= threshold * compile_seconds)
            && (index == 0 || index <= self.progress.alternatives.len() && can_afford_trial)
    }

    fn begin_trial(&mut self, candidate: Arc<CompiledKernel>) {
        if self.progress.tried_count == 0 {
            self.progress.alternatives.clone_from(&candidate.info.alternatives);
        }
        self.profile = Profile::default();
        self.phase = Phase::Trial(candidate, Profile::default());
    }
}
