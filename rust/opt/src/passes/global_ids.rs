//! Replaces `group id * local size + local id` by the global id, in whatever sum the two occur.

use super::{Context, eliminate_dead_code};
use crate::analysis::{LinearForm, ValueRanges};
use crate::rewrite::{FoldingBuilder, Rewriter, Transform, rewrite_function};
use crate::{Grouping, LaunchParameter};
use clove_ir::{Function, Op, Query, Shape, Stmt, Type, Value, Values};
use rustc_hash::FxHashMap;

pub fn recover_global_ids(function: &mut Function, context: &mut Context) -> bool {
    let specialization = context.objects.specialization;
    let Grouping::Fixed(local_size) = specialization.grouping else { return false };
    let mut find_id = |op| {
        let existing = function.values.keys().find(|&value| function.op(value) == op);
        existing.unwrap_or_else(|| function.add_value(Type::I64, op, Shape::Scalar))
    };
    let ids = [0, 1, 2]
        .map(|dimension| [Query::GroupId, Query::LocalId, Query::GlobalId].map(|it| find_id(Op::Query(it, dimension))));
    let merge_ids = |form: LinearForm, dimension: usize| {
        let ([group, local, global], size) = (ids[dimension], local_size[dimension] as i64);
        if form.get_coefficient(group) == 0 && form.get_coefficient(local) == 0 {
            return Some(form);
        }
        let factor = Some(form.get_coefficient(group)).filter(|factor| factor % size == 0)? / size;
        let offset = specialization.get_constant(LaunchParameter::GlobalOffset(dimension))? as i64;
        // This sum is zero.
        let mut identity = LinearForm { constant: -offset, ..LinearForm::from_root(global) };
        for (id, coefficient) in [(group, -size), (local, -i64::from(size > 1))] {
            identity = identity.add_multiple(&LinearForm::from_root(id), coefficient)?;
        }
        form.add_multiple(&identity, factor).filter(|merged| merged.get_coefficient(local) == 0)
    };
    let forms = LinearForm::compute_all(function, &ValueRanges::compute(function, specialization));
    let find_replacement = |(value, form): (Value, &LinearForm)| {
        let merged = (0..3).try_fold(form.clone(), merge_ids)?;
        // A sum in which the local ids have canceled out is rebuilt too.
        let has_global_id = ids.iter().any(|&[.., global]| merged.get_coefficient(global) != 0);
        (has_global_id && !function.op(value).is_leaf()).then_some((value, merged))
    };
    let replacements: FxHashMap<_, _> = forms.iter().filter_map(find_replacement).collect();
    let has_changed = !replacements.is_empty();
    if has_changed {
        rewrite_function(function, &context.objects, Replacer(replacements));
        eliminate_dead_code(function);
    }
    has_changed
}

struct Replacer(FxHashMap<Value, LinearForm>);

impl Transform for Replacer {
    fn rewrite_statement(rewriter: &mut Rewriter<Self>, builder: &mut FoldingBuilder, stmt: &Stmt) -> Option<Values> {
        let Stmt::Let(value) = stmt else { return None };
        Some([rewriter.build_form(builder, rewriter.transform.0.get(value)?, rewriter.source.ty(*value))].into())
    }
}
