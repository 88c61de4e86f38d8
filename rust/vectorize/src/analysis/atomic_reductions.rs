//! Finds the objects that a kernel only accumulates into, with atomic operations whose results it ignores.
//!
//! Nothing can observe the order of such operations, so each thread may update a copy of its own, without locks.

use borsh::{BorshDeserialize, BorshSerialize};
use clove_ir::{Binary, ObjectId, Stmt, Type};
use clove_opt::analysis::count_uses;
use clove_opt::{Objects, Program};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Reduction {
    /// Combines two copies.
    pub operation: Binary,
    pub ty: Type,
}

pub fn find_reductions(program: &Program, objects: &Objects) -> FxHashMap<ObjectId, Reduction> {
    let mut candidates = FxHashMap::<Option<ObjectId>, Option<Reduction>>::default();
    for function in program.functions() {
        let mut use_counts = None;
        function.body.walk(&mut |stmt| {
            let Some(at) = stmt.access() else { return };
            let reduction = match stmt {
                Stmt::Atomic { result, op, .. }
                    if use_counts.get_or_insert_with(|| count_uses(function))[*result] == 0 =>
                {
                    op.binary().map(|op| Reduction { operation: get_combining_operation(op), ty: function.ty(*result) })
                }
                _ => None,
            };
            let common = candidates.entry(objects.find_object(function, at.pointer)).or_insert(reduction);
            *common = common.filter(|_| *common == reduction);
        });
    }
    if candidates.contains_key(&None) || !objects.specialization.arguments_are_noalias {
        return FxHashMap::default();
    }
    candidates.into_iter().filter_map(|(object, reduction)| object.zip(reduction)).collect()
}

/// Returns the operation that combines several right operands of `op` into one.
pub fn get_combining_operation(op: Binary) -> Binary {
    if op == Binary::Sub { Binary::Add } else { op }
}
