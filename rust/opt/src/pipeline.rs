//! The order of the scalar passes, and the choice of the functions to inline.

use crate::analysis::{has_wait_loop, is_synchronizing};
use crate::passes::*;
use crate::program::{find_reachable_functions, list_calls};
use crate::{Objects, PassManager, Program};
use clove_ir::{Function, FunctionId, Stmt};
use rustc_hash::FxHashMap;

/// A round can uncover work for the next, as when unrolling makes an array's indices constant.
const MAX_ROUNDS: usize = 10;
/// The most statements that a kernel may have with its callees, after inlining.
const MAX_STATEMENTS: usize = 200_000;
/// The deepest nesting of constructs after inlining, which bounds the stack of every pass.
const MAX_DEPTH: usize = 2000;
/// A function is not even optimized if it would have to shrink by more than this factor to be within its limit.
const MAX_SHRINKAGE: usize = 4;
/// A call takes about as much code as this many statements.
const CALL_SIZE: usize = 16;

#[derive(Debug, thiserror::Error)]
#[error(
    "with its callees it has over {MAX_STATEMENTS} operations, or nests over {MAX_DEPTH} levels deep. \
     A function that contains a barrier or a wait loop counts once for each call"
)]
pub struct TooLarge;

#[derive(Clone, Copy)]
struct Limits {
    /// The statements that inlining one function at all its calls may add.
    growth: usize,
    /// The statements of any function after optimization.
    size: usize,
}

/// Inlines nearly everything, since constant arguments often fold most of it away. If that leaves the kernel too large,
/// it starts again and inlines sparingly.
pub fn optimize(objects: &mut Objects, manager: &mut PassManager) -> Result<Program, TooLarge> {
    let attempts = [Limits { growth: 200_000, size: 12_000 }, Limits { growth: 400, size: MAX_STATEMENTS }];
    let context = &mut Context::new(objects.clone());
    let functions = specialize_top_down(context, manager);
    let mut program =
        attempts.iter().find_map(|&limits| inline_bottom_up(&functions, context, limits, manager)).ok_or(TooLarge)?;
    if objects.module.is_checkable {
        program.functions_mut().for_each(|function| _ = manager.run(&INSTRUMENT, function, context));
    }
    if manager.run(&PROMOTE_ARGUMENTS, &mut program.entry, context) {
        run_to_fixpoint(&mut program.entry, context, manager);
    }
    for function in program.functions_mut() {
        manager.run(&REBASE_POINTERS, function, context);
    }
    if manager.run(&REBASE_COUNTERS, &mut program.entry, context) {
        run_to_fixpoint(&mut program.entry, context, manager);
    }
    manager.run(&LICM, &mut program.entry, context);
    for function in program.functions_mut() {
        manager.run(&BOUND_COUNTERS, function, context);
        manager.run(&ASSUME_CONDITIONS, function, context);
        manager.run(&DCE, function, context);
        objects.record_escapes(function);
    }
    program.remove_unused_callees();
    if program.size() > MAX_STATEMENTS { Err(TooLarge) } else { Ok(program) }
}

/// Returns the functions that are still called once constants have been passed down, with callees before their callers.
fn specialize_top_down(context: &mut Context, manager: &mut PassManager) -> Vec<(FunctionId, Function)> {
    let (module, root) = (context.objects.module, context.objects.kernel.function);
    let (mut common_arguments, mut functions) = (FxHashMap::from_iter([(root, Vec::new())]), Vec::new());
    for id in find_reachable_functions(module, root).into_iter().rev() {
        let Some(arguments) = common_arguments.remove(&id) else { continue };
        let mut function = module.functions[id].clone();
        // First, since any other pass would fold the queries with the flattened sizes.
        manager.run(&FLATTEN_GROUPS, &mut function, context);
        (function.is_entry, context.common_arguments) = (id == root, arguments);
        manager.run(&SPECIALIZE, &mut function, context);
        function.body.walk(&mut |stmt| {
            let Stmt::Call { function: callee, args, .. } = stmt else { return };
            let constants = args.iter().map(|&arg| function.constant(arg));
            let common = common_arguments.entry(*callee).or_insert_with(|| constants.clone().collect());
            common.iter_mut().zip(constants).for_each(|(common, bits)| *common = bits.filter(|_| *common == bits));
        });
        functions.push((id, function));
    }
    functions.reverse();
    functions
}

/// Optimizes each function after its callees. Returns `None` if one exceeds the limits.
fn inline_bottom_up(
    functions: &[(FunctionId, Function)],
    context: &mut Context,
    limits: Limits,
    manager: &mut PassManager,
) -> Option<Program> {
    let mut call_counts = FxHashMap::<FunctionId, usize>::default();
    for callee in functions.iter().flat_map(|(_, function)| list_calls(function)) {
        *call_counts.entry(callee).or_default() += 1;
    }
    context.inlined.clear();
    let (mut callees, mut calls_synchronize) = (Vec::new(), false);
    let mut sizes = FxHashMap::<FunctionId, usize>::default();
    for &(id, ref source) in functions {
        let inlined_size: usize = list_calls(source).iter().filter_map(|callee| sizes.get(callee)).sum();
        if source.body.size() > MAX_SHRINKAGE * limits.size || inlined_size > 2 * MAX_STATEMENTS {
            return None;
        }
        let mut function = source.clone();
        manager.run(&MERGE_GROUPS, &mut function, context);
        run_to_fixpoint(&mut function, context, manager);
        let (size, depth) = (function.body.size(), function.body.depth());
        if size > limits.size || depth > MAX_DEPTH {
            return None;
        } else if function.is_entry {
            return Some(Program { entry: function, callees });
        }
        let is_cheap = size * (call_counts[&id] - 1) < limits.growth && depth < MAX_DEPTH / 4;
        // Only the entry function can suspend a work-item.
        let suspends = function.body.any(&|stmt| matches!(stmt, Stmt::Barrier))
            || has_wait_loop(&function, &context.objects, calls_synchronize);
        if suspends
            || size < CALL_SIZE
            || is_cheap && !manager.options().disabled.iter().any(|name| name == INLINE_NAME)
        {
            sizes.insert(id, size);
            context.inlined.insert(id, function);
        } else {
            calls_synchronize |= function.body.any(&is_synchronizing);
            callees.push((id, function));
        }
    }
    unreachable!("the root is the last function")
}

pub(crate) fn run_to_fixpoint(function: &mut Function, context: &mut Context, manager: &mut PassManager) {
    for _ in 0..MAX_ROUNDS {
        let mut has_changed = false;
        for pass in [&SROA, &INLINE, &UNROLL] {
            has_changed |= manager.run(pass, function, context);
        }
        // Those three simplify what they copy.
        has_changed = has_changed || manager.run(&SIMPLIFY, function, context);
        has_changed |= manager.run(&DCE, function, context);
        if !(manager.run(&THREAD_JUMPS, function, context) || has_changed) {
            return;
        }
    }
}
