//! Lets a work-item that waits in a loop yield to the others of its work-group, so that the loop ends at any width and
//! in any order of work-items.
//!
//! After [`ITERATIONS_BEFORE_YIELD`] iterations, a loop that [may wait](may_wait) leaves its region, with its live
//! values in memory. While any work-item is suspended, the work-group then runs a second copy of the region, which
//! skips to the loop at which each one stopped. So a loop that does not wait pays only for a counter.
//!
//! The rest of its sub-group runs on as far as the next [join](suspension_points).

mod suspension_points;

use super::barrier_lowering::{build_slot_access, load_slot, store_slot};
use crate::Context;
use clove_ir::{
    Access, Binary, Block, Compare, Function, Label, ObjectId, Stmt, Storage, SubGroupOp, Type, Value, Values,
};
use clove_opt::analysis::{count_uses, for_each_use, may_wait};
use clove_opt::rewrite::{FoldingBuilder, Rewriter, Transform, rewrite_function};
use clove_opt::{MAX_WIDTH, Objects};
use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use suspension_points::SuspensionPoints;

const ITERATIONS_BEFORE_YIELD: u64 = 256;
/// The state of a work-item that is not suspended. Any other state is the id of a suspension point.
const RUNNING: u64 = 0;
/// Above the id of every suspension point.
const NO_POINT: u64 = u32::MAX as u64;

pub fn lower_waits(function: &mut Function, context: &mut Context) -> bool {
    let mut waits = FxHashSet::default();
    let is_wait = |stmt: &&Stmt| may_wait(function, &context.objects, stmt, context.calls_synchronize);
    function.body.walk(&mut |stmt| waits.extend(Some(stmt).filter(is_wait).and_then(Stmt::head)));
    if waits.is_empty() {
        return false;
    }
    let loops = SuspensionPoints::new(function, &waits, context.has_sub_groups);
    let objects = context.objects.clone();
    let lowering = Lowering {
        loops: &loops,
        use_counts: count_uses(function),
        earliest_point: context.has_sub_groups.then(|| context.objects.add_object(Storage::Local(4))),
        state: context.objects.add_object(Storage::Private(4)),
        is_any_suspended: context.objects.add_object(Storage::Local(4)),
        objects: &mut context.objects,
        slots: FxHashMap::default(),
        next_counts: FxHashMap::default(),
    };
    rewrite_function(function, &objects, lowering);
    true
}

struct Lowering<'a, 'o> {
    loops: &'a SuspensionPoints,
    objects: &'a mut Objects<'o>,
    use_counts: SecondaryMap<Value, u32>,
    /// If there are sub-groups: the lowest id at which the current one has a suspended work-item.
    earliest_point: Option<ObjectId>,
    state: ObjectId,
    is_any_suspended: ObjectId,
    /// Where each source value is saved.
    slots: FxHashMap<Value, ObjectId>,
    /// By the head of a wait loop: the iteration count that its back edges pass.
    next_counts: FxHashMap<Label, Value>,
}

impl Transform for Lowering<'_, '_> {
    fn rewrite_statement(rewriter: &mut Rewriter<Self>, builder: &mut FoldingBuilder, stmt: &Stmt) -> Option<Values> {
        let Stmt::WorkItems { ends, body, exit } = stmt else { return None };
        rewriter.transform.loops.contained_ids.get(exit)?;
        let (ends, flag) = (ends.map(|end| rewriter.map_value(builder, end)), rewriter.transform.is_any_suspended);
        let mut build_region = |builder: &mut FoldingBuilder, is_resumable| {
            let no = builder.constant(Type::Bool, 0);
            store_slot(builder, flag, no);
            let region_exit = builder.begin_work_items(ends);
            rewriter.map_label(*exit, region_exit);
            Region { rewriter, builder, exit: region_exit, is_resumable }.build(body);
            builder.end_work_items();
        };
        build_region(builder, false);
        if builder.is_reachable() {
            let (_, loop_exit) = builder.begin_loop(&[], &[]);
            let is_any_suspended = load_slot(builder, flag, Type::Bool);
            let is_done = builder.not(is_any_suspended);
            builder.build_if(is_done, |builder| builder.jump(loop_exit, &[]));
            build_region(builder, true);
            builder.end();
        }
        Some(Values::new())
    }

    fn get_carried_values(&self, _: &mut FoldingBuilder, label: Label) -> Values {
        self.next_counts.get(&label).copied().into_iter().collect()
    }
}

/// Builds one copy of a region.
struct Region<'a, 'r, 'l, 'o, 'b> {
    rewriter: &'a mut Rewriter<'r, Lowering<'l, 'o>>,
    builder: &'a mut FoldingBuilder<'b>,
    exit: Label,
    /// Whether this is the copy that resumes suspended work-items.
    is_resumable: bool,
}

impl Region<'_, '_, '_, '_, '_> {
    fn build(mut self, body: &Block) {
        if self.is_resumable {
            let (is_running, exit) = (self.is_state_in(RUNNING..RUNNING + 1), self.exit);
            self.builder.build_if(is_running, |builder| builder.jump(exit, &[]));
        } else {
            self.set_state(RUNNING);
        }
        if let Some(at) = self.access_earliest_point() {
            self.hold_at_joins(at);
        }
        self.build_block(body);
    }

    /// Suspends again the work-items at joins that others of the sub-group have not reached, and records the earliest.
    fn hold_at_joins(&mut self, earliest_point: Access) {
        let no_point = self.builder.constant(Type::I32, NO_POINT);
        if !self.is_resumable {
            return self.builder.store(earliest_point, &[no_point]);
        }
        let state = load_slot(self.builder, self.rewriter.transform.state, Type::I32);
        let (earliest, parity) = (self.find_minimum(state), self.builder.binary_with_constant(Binary::And, state, 1));
        let (is_ahead, one) = (self.builder.compare(Compare::Ne, state, earliest), self.builder.constant(Type::I32, 1));
        let is_at_join = self.builder.compare(Compare::Eq, parity, one);
        let is_held = self.builder.binary(Binary::And, is_at_join, is_ahead);
        let held_state = self.builder.select(is_held, state, no_point);
        let earliest_held = self.find_minimum(held_state);
        self.builder.store(earliest_point, &[earliest_held]);
        self.build_if(is_held, Self::leave_region);
    }

    fn find_minimum(&mut self, value: Value) -> Value {
        let size = self.builder.constant(Type::I32, MAX_WIDTH.into());
        self.builder.sub_group(SubGroupOp::Reduce(Binary::UMin), &[value, size], &[Type::I32])[0]
    }

    /// The access is volatile, since a work-item reads what others have written.
    fn access_earliest_point(&mut self) -> Option<Access> {
        Some(Access { volatile: true, ..build_slot_access(self.builder, self.rewriter.transform.earliest_point?) })
    }

    fn build_block(&mut self, block: &Block) {
        let (source, loops) = (self.rewriter.source, self.rewriter.transform.loops);
        let mut start = 0;
        for (index, stmt) in block.stmts.iter().enumerate() {
            let Some(ids) = stmt.exit().and_then(|exit| loops.contained_ids.get(&exit)) else { continue };
            let before = &block.stmts[start..index];
            start = index + 1;
            let live_out = self.find_live_out(before);
            self.build_or_restore(0..0, &live_out, |region| region.rewriter.copy_statements(region.builder, before));
            self.build_or_restore(ids.clone(), source.results(stmt), |region| region.build_construct(stmt));
        }
        self.rewriter.copy_statements(self.builder, &block.stmts[start..]);
        self.rewriter.copy_jump(self.builder, block);
    }

    /// Returns the results of `stmts` that are used after them.
    fn find_live_out(&self, stmts: &[Stmt]) -> Values {
        let (source, mut inner_counts) = (self.rewriter.source, FxHashMap::<Value, u32>::default());
        stmts.iter().for_each(|stmt| for_each_use(source, stmt, |value| *inner_counts.entry(value).or_default() += 1));
        let is_live =
            |value: &Value| self.rewriter.transform.use_counts[*value] > *inner_counts.get(value).unwrap_or(&0);
        stmts.iter().flat_map(|stmt| source.results(stmt)).copied().filter(is_live).collect()
    }

    /// Builds code that defines `values`. A work-item that is resuming at a loop outside `ids` restores them instead.
    fn build_or_restore(&mut self, ids: Range<u64>, values: &[Value], build: impl FnOnce(&mut Self)) {
        if !self.builder.is_reachable() {
            return;
        }
        if self.is_resumable {
            let (is_running, resumes_inside) = (self.is_state_in(RUNNING..RUNNING + 1), self.is_state_in(ids));
            let condition = self.builder.binary(Binary::Or, is_running, resumes_inside);
            let exit = self.builder.begin_if(condition, &self.rewriter.source.types(values));
            build(self);
            if self.builder.is_reachable() {
                let results = self.rewriter.map_values(self.builder, values);
                self.builder.jump(exit, &results);
            }
            self.builder.begin_else();
            let restored: Values = values.iter().map(|&value| self.restore(value)).collect();
            self.builder.jump(exit, &restored);
            self.rewriter.define(values, &self.builder.end());
        } else {
            build(self);
        }
        self.save(values);
    }

    fn build_construct(&mut self, stmt: &Stmt) {
        let (source, source_exit) = (self.rewriter.source, stmt.exit().expect("the statement is a construct"));
        let types = source.types(source.results(stmt));
        match stmt {
            Stmt::If { condition, then, otherwise, .. } => {
                let condition = self.rewriter.map_value(self.builder, *condition);
                self.rewriter.map_label(source_exit, self.builder.begin_if(condition, &types));
                self.build_block(then);
                self.builder.begin_else();
                self.build_block(otherwise);
            }
            Stmt::Loop { head, args, body, .. } => self.build_loop(*head, args, body, source_exit),
            _ => {
                self.rewriter.map_label(source_exit, self.builder.begin_scope(&types));
                self.build_block(stmt.blocks()[0]);
            }
        }
        self.rewriter.define(source.results(stmt), &self.builder.end());
    }

    /// Leaves the new loop open.
    fn build_loop(&mut self, source_head: Label, args: &[Value], body: &Block, source_exit: Label) {
        let source = self.rewriter.source;
        let (source_params, id) = (&source.labels[source_head], self.rewriter.transform.loops.ids.get(&source_head));
        let mut args = self.rewriter.map_values(self.builder, args);
        if self.is_resumable {
            let is_running = self.is_state_in(RUNNING..RUNNING + 1);
            for (arg, &param) in args.iter_mut().zip(source_params) {
                let restored = self.restore(param);
                *arg = self.builder.select(is_running, *arg, restored);
            }
            if let Some(&id) = id {
                let resumes_here = self.is_state_in(id..id + 1);
                self.build_if(resumes_here, |region| region.set_state(RUNNING));
            }
        }
        args.extend(id.map(|_| self.builder.constant(Type::I32, 0)));
        let (head, exit) = self.builder.begin_loop(&args, &source.types(&source.labels[source_exit]));
        let params = self.builder.function().labels[head].clone();
        self.rewriter.map_label(source_head, head);
        self.rewriter.map_label(source_exit, exit);
        self.rewriter.define(source_params, &params);
        self.save(source_params);
        if let Some(&id) = id {
            let (count, limit) =
                (params[source_params.len()], self.builder.constant(Type::I32, ITERATIONS_BEFORE_YIELD));
            let must_yield = match self.access_earliest_point().filter(|_| id % 2 == 1) {
                Some(at) => {
                    let (earliest, id) = (self.builder.load(at, Type::I32, 1)[0], self.builder.constant(Type::I32, id));
                    self.builder.compare(Compare::ULe, earliest, id)
                }
                None => self.builder.compare(Compare::Eq, count, limit),
            };
            self.build_if(must_yield, |region| region.suspend(id));
            let next_count = self.builder.binary_with_constant(Binary::Add, count, 1);
            self.rewriter.transform.next_counts.insert(source_head, next_count);
        }
        self.build_block(body);
    }

    fn build_if(&mut self, condition: Value, build: impl FnOnce(&mut Self)) {
        self.builder.begin_if(condition, &[]);
        build(self);
        self.builder.begin_else();
        self.builder.end();
    }

    /// Values are saved where they are defined. Saving them where a loop yields would take quadratic code.
    fn save(&mut self, values: &[Value]) {
        for &value in values {
            if self.builder.is_reachable() {
                let (slot, current) = (self.get_slot(value), self.rewriter.map_value(self.builder, value));
                store_slot(self.builder, slot, current);
            }
        }
    }

    fn suspend(&mut self, id: u64) {
        self.set_state(id);
        if let Some(at) = self.access_earliest_point() {
            let earliest = self.builder.load(at, Type::I32, 1)[0];
            let earliest = self.builder.binary_with_constant(Binary::UMin, earliest, id);
            self.builder.store(at, &[earliest]);
        }
        self.leave_region();
    }

    fn leave_region(&mut self) {
        let yes = self.builder.constant(Type::Bool, 1);
        store_slot(self.builder, self.rewriter.transform.is_any_suspended, yes);
        self.builder.jump(self.exit, &[]);
    }

    fn restore(&mut self, value: Value) -> Value {
        let slot = self.get_slot(value);
        load_slot(self.builder, slot, self.rewriter.source.ty(value))
    }

    fn get_slot(&mut self, value: Value) -> ObjectId {
        let Lowering { slots, objects, .. } = &mut self.rewriter.transform;
        *slots.entry(value).or_insert_with(|| objects.add_object(Storage::Private(8)))
    }

    fn set_state(&mut self, state: u64) {
        let state = self.builder.constant(Type::I32, state);
        store_slot(self.builder, self.rewriter.transform.state, state);
    }

    fn is_state_in(&mut self, states: Range<u64>) -> Value {
        let state = load_slot(self.builder, self.rewriter.transform.state, Type::I32);
        let distance = self.builder.binary_with_constant(Binary::Sub, state, states.start);
        let count = self.builder.constant(Type::I32, states.end - states.start);
        self.builder.compare(Compare::ULt, distance, count)
    }
}
