//! The scalar passes, one to a file.

mod argument_promotion;
mod condition_ranges;
mod counter_ranges;
mod dce;
mod flatten_groups;
mod global_ids;
mod inline;
mod instrumentation;
mod jump_threading;
mod licm;
mod local_forwarding;
mod merge_groups;
mod phi_rebasing;
mod simplify;
mod specialize;
mod sroa;
mod unroll;

pub use dce::eliminate_dead_code;
pub use merge_groups::observes_groups;

use crate::{Objects, Pass};
use clove_ir::{Function, FunctionId};
use rustc_hash::FxHashMap;

pub struct Context<'a> {
    pub objects: Objects<'a>,
    /// The optimized bodies of the functions that are to be inlined.
    pub inlined: FxHashMap<FunctionId, Function>,
    /// For each parameter of the callee that is being specialized, the constant that all its calls pass.
    pub(crate) common_arguments: Vec<Option<u64>>,
}

impl<'a> Context<'a> {
    pub fn new(objects: Objects<'a>) -> Self {
        Self { objects, inlined: FxHashMap::default(), common_arguments: Vec::new() }
    }
}

impl<'a> AsRef<Objects<'a>> for Context<'a> {
    fn as_ref(&self) -> &Objects<'a> {
        &self.objects
    }
}

pub type ScalarPass = Pass<fn(&mut Function, &mut Context) -> bool>;

/// Disabling this name keeps every call that can stay a call, unless the callee is smaller than the call.
pub const INLINE_NAME: &str = "inline";

pub const SPECIALIZE: ScalarPass = Pass::optional("specialize", specialize::specialize_arguments);
pub const MERGE_GROUPS: ScalarPass = Pass::required("merge-groups", merge_groups::merge_groups);
pub const FLATTEN_GROUPS: ScalarPass = Pass::required("flatten-groups", flatten_groups::flatten_groups);
pub const SROA: ScalarPass = Pass::optional("sroa", sroa::promote_variables);
pub const INLINE: ScalarPass = Pass::required(INLINE_NAME, inline::inline_calls);
pub const UNROLL: ScalarPass = Pass::optional("unroll", unroll::unroll_loops);
pub const SIMPLIFY: ScalarPass = Pass::optional("simplify", simplify::simplify);
pub const DCE: ScalarPass = Pass::optional("dce", |function, _| eliminate_dead_code(function));
pub const THREAD_JUMPS: ScalarPass = Pass::optional("thread-jumps", jump_threading::thread_jumps);
pub const INSTRUMENT: ScalarPass = Pass::required("instrument", instrumentation::instrument);
pub const PROMOTE_ARGUMENTS: ScalarPass =
    Pass::optional("promote-arguments", argument_promotion::promote_argument_fields);
pub const REBASE_POINTERS: ScalarPass = Pass::optional("rebase-pointers", phi_rebasing::rebase_pointers);
pub const REBASE_COUNTERS: ScalarPass = Pass::optional("rebase-counters", phi_rebasing::rebase_counters);
pub const LICM: ScalarPass = Pass::optional("licm", licm::hoist_invariant_loads);

pub const BOUND_COUNTERS: ScalarPass = Pass::optional("bound-counters", counter_ranges::bound_counters);

pub const ASSUME_CONDITIONS: ScalarPass = Pass::optional("assume-conditions", condition_ranges::assume_conditions);
pub const FORWARD_LOCAL: ScalarPass = Pass::optional("forward-local", local_forwarding::forward_local_arrays);
pub const RECOVER_GLOBAL_IDS: ScalarPass = Pass::optional("recover-global-ids", global_ids::recover_global_ids);

/// In pipeline order.
pub const PASSES: [ScalarPass; 18] = [
    SPECIALIZE,
    MERGE_GROUPS,
    FLATTEN_GROUPS,
    SROA,
    INLINE,
    UNROLL,
    SIMPLIFY,
    DCE,
    THREAD_JUMPS,
    INSTRUMENT,
    PROMOTE_ARGUMENTS,
    REBASE_POINTERS,
    REBASE_COUNTERS,
    LICM,
    BOUND_COUNTERS,
    ASSUME_CONDITIONS,
    FORWARD_LOCAL,
    RECOVER_GLOBAL_IDS,
];
