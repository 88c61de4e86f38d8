//! Loads the fields of struct arguments once, at the start of the kernel, so that they are as cheap as scalar
//! arguments. Nothing can write to such a struct, and a load at a constant offset inside it cannot fault.

use super::Context;
use crate::Objects;
use crate::rewrite::{FoldingBuilder, Rewriter, Transform};
use clove_ir::{Function, ParameterKind, Stmt, Value, Values};
use rustc_hash::FxHashMap;

/// More fields than this would not stay in registers.
const MAX_FIELD_COUNT: usize = 32;

pub fn promote_argument_fields(function: &mut Function, context: &mut Context) -> bool {
    let mut loads = Vec::new();
    for construct in function.body.stmts.iter().filter(|stmt| stmt.exit().is_some()) {
        construct
            .walk(&mut |stmt| loads.extend(reads_argument_field(function, &context.objects, stmt).then_some(stmt)));
    }
    if loads.is_empty() {
        return false;
    }
    let mut builder = FoldingBuilder::new(function, &context.objects);
    let mut rewriter =
        Rewriter::new(function, &builder.function().params, builder.function().exit, Promoter::default());
    let mut fields = FxHashMap::<_, Values>::default();
    for load in loads {
        let results = function.results(load);
        let key = (load.access().map(|at| (at.pointer, function.constant(at.offset))), function.types(results));
        if !fields.contains_key(&key) && fields.len() < MAX_FIELD_COUNT {
            rewriter.copy_statements(&mut builder, std::slice::from_ref(load));
            fields.insert(key.clone(), rewriter.map_values(&mut builder, results));
        }
        rewriter.transform.0.extend(fields.get(&key).map(|values| (results[0], values.clone())));
    }
    rewriter.copy_block(&mut builder, &function.body);
    *function = builder.finish();
    true
}

fn reads_argument_field(function: &Function, objects: &Objects, stmt: &Stmt) -> bool {
    let Stmt::Load { results, at } = stmt else { return false };
    let parameter = objects.find_object(function, at.pointer).and_then(|object| objects.find_parameter(object));
    let (Some((_, ParameterKind::Struct { size, .. })), Some(offset)) = (parameter, function.constant(at.offset))
    else {
        return false;
    };
    offset.saturating_add(u64::from(function.ty(results[0]).bytes()) * results.len() as u64) <= size
}

/// Has the promoted values of each load, by its first result.
#[derive(Default)]
struct Promoter(FxHashMap<Value, Values>);

impl Transform for Promoter {
    fn rewrite_statement(rewriter: &mut Rewriter<Self>, _: &mut FoldingBuilder, stmt: &Stmt) -> Option<Values> {
        rewriter.transform.0.get(rewriter.source.results(stmt).first()?).cloned()
    }
}
