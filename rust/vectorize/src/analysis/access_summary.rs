//! How the whole program accesses each object.

use super::atomic_reductions::{Reduction, find_reductions};
use clove_ir::{AtomicOp, ObjectId, Stmt};
use clove_opt::analysis::{AffineOffset, ValueRanges};
use clove_opt::{Objects, Program};
use rustc_hash::{FxHashMap, FxHashSet};

/// In each set, `None` stands for an object that is known only at run time.
#[derive(Default)]
pub struct AccessSummary {
    /// The objects that are read, or whose cache lines different branches write parts of.
    pub reused: FxHashSet<Option<ObjectId>>,
    /// The objects of compare-and-exchange operations.
    pub exchanged: FxHashSet<Option<ObjectId>>,
    pub reductions: FxHashMap<ObjectId, Reduction>,
}

impl AccessSummary {
    pub fn compute(program: &Program, objects: &Objects) -> Self {
        let mut summary = Self { reductions: find_reductions(program, objects), ..Self::default() };
        for function in program.functions() {
            let ranges = ValueRanges::compute(function, objects.specialization);
            let mut last_stores = FxHashMap::default();
            function.body.walk(&mut |stmt| {
                let Some(at) = stmt.access() else { return };
                let object = objects.find_object(function, at.pointer);
                let is_first_store = matches!(stmt, Stmt::Store { .. }) && {
                    let offset = AffineOffset::new(function, &ranges, at.offset);
                    let distance = last_stores.get(&object).and_then(|last| offset.get_distance(last));
                    last_stores.insert(object, offset);
                    distance != Some(0)
                };
                summary.reused.extend((!is_first_store).then_some(object));
                let is_exchange = matches!(stmt, Stmt::Atomic { op: AtomicOp::CompareExchange, .. });
                summary.exchanged.extend(is_exchange.then_some(object));
            });
        }
        summary
    }
}
