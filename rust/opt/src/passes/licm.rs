//! Loop-invariant code motion for loads. LLVM cannot do it: there each load follows a bounds check, and any store may
//! change any buffer.

use super::Context;
use crate::Objects;
use crate::analysis::{Induction, find_escaping_jumps};
use crate::rewrite::{FoldingBuilder, Rewriter, Transform, rewrite_function};
use clove_ir::{Block, Function, Label, Stmt, Value, Values};
use rustc_hash::{FxHashMap, FxHashSet};

pub fn hoist_invariant_loads(function: &mut Function, context: &mut Context) -> bool {
    let mut plans = FxHashMap::default();
    function.body.walk(&mut |stmt| {
        if let Stmt::Loop { head, body, .. } = stmt {
            plans.extend(plan_loop(function, &context.objects, *head, body).map(|plan| (*head, plan)));
        }
    });
    let has_plans = !plans.is_empty();
    if has_plans {
        rewrite_function(function, &context.objects, Hoister { plans: &plans, hoisted: FxHashSet::default() });
    }
    has_plans
}

struct Plan {
    /// The indices of the statements that are copied before the loop.
    indices: Vec<usize>,
    /// The results of the loads among them that leave the loop.
    loaded: Vec<Value>,
}

fn plan_loop(function: &Function, objects: &Objects, head: Label, body: &Block) -> Option<Plan> {
    let induction = Induction::compute(function, head, body);
    let guard_index = induction.guard().map(|guard| guard.index);
    let (mut indices, mut loaded, mut invariants) = (Vec::new(), Vec::new(), FxHashSet::<Value>::default());
    let mut last_load_index = None;
    for (index, stmt) in body.stmts.iter().enumerate() {
        let is_invariant = |value: &Value| induction.is_invariant(*value) || invariants.contains(value);
        match stmt {
            Stmt::Let(_) | Stmt::Load { .. } if !function.operands(stmt).iter().all(is_invariant) => continue,
            Stmt::Load { at, results } if induction.preserves_memory(function, objects, at.pointer) => {
                loaded.extend(results);
                last_load_index = Some(index);
            }
            Stmt::Let(_) => {}
            // An iteration may end here, and a load that it would skip could fault.
            _ if Some(index) != guard_index && !find_escaping_jumps(std::slice::from_ref(stmt)).is_empty() => break,
            _ => continue,
        }
        invariants.extend(function.results(stmt));
        indices.push(index);
    }
    // What follows the guard must not be loaded unless there is a first iteration.
    let last_load_index = last_load_index?;
    if let Some(guard_index) = guard_index.filter(|&index| index < last_load_index) {
        indices = (0..=guard_index).chain(indices.into_iter().filter(|&index| index > guard_index)).collect();
    }
    Some(Plan { indices, loaded })
}

struct Hoister<'a> {
    /// By loop head.
    plans: &'a FxHashMap<Label, Plan>,
    hoisted: FxHashSet<Value>,
}

impl Transform for Hoister<'_> {
    fn rewrite_statement(rewriter: &mut Rewriter<Self>, builder: &mut FoldingBuilder, stmt: &Stmt) -> Option<Values> {
        if let Stmt::Load { results, .. } = stmt {
            return rewriter.transform.hoisted.contains(&results[0]).then(|| rewriter.map_values(builder, results));
        }
        let Stmt::Loop { head, args, body, exit } = stmt else { return None };
        let (source, plan) = (rewriter.source, rewriter.transform.plans.get(head)?);
        let args = rewriter.map_values(builder, args);
        let outer_exit = builder.begin_scope(&source.types(&source.labels[*exit]));
        rewriter.map_label(*exit, outer_exit);
        rewriter.define(&source.labels[*head], &args);
        plan.indices.iter().for_each(|&index| rewriter.copy_statements(builder, &body.stmts[index..=index]));
        rewriter.transform.hoisted.extend(&plan.loaded);
        if builder.is_reachable() {
            let results = rewriter.copy_loop(builder, stmt, &args);
            builder.jump_if_reachable(outer_exit, &results);
        }
        Some(builder.end())
    }
}
