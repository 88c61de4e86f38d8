//! The values that are live across regions: each is a value of the work-group, is saved in memory, or is recomputed.

use super::has_barrier;
use clove_ir::{Access, Block, Cast, Compare, Function, Label, ObjectId, Op, Stmt, Storage, Type, Value};
use clove_opt::Objects;
use clove_opt::analysis::{Uniformity, find_escaping_jumps, for_each_use, get_operation_cost};
use clove_opt::rewrite::FoldingBuilder;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

/// Computing an index again keeps its stride, which a reload would hide, so much is recomputed.
const RECOMPUTE_BUDGET: u32 = 64;

#[derive(Clone, Copy, Default)]
enum Location {
    #[default]
    Recomputed,
    WorkGroup(Value),
    /// One slot for a uniform value, or one for each item.
    Memory(ObjectId),
}

pub struct LiveValues<'a> {
    source: &'a Function,
    uniformity: &'a Uniformity,
    locations: SecondaryMap<Value, Location>,
    uses: SecondaryMap<Value, u32>,
    /// The loop parameter whose slot each of these values shares, because it only becomes that parameter's next value.
    successors: FxHashMap<Value, Value>,
    /// What fetching a value costs, for those that can be recomputed.
    costs: SecondaryMap<Value, Option<u32>>,
}

impl<'a> LiveValues<'a> {
    pub fn new(source: &'a Function, uniformity: &'a Uniformity, params: &[Value]) -> Self {
        let mut live_values = Self {
            source,
            uniformity,
            locations: SecondaryMap::new(),
            uses: SecondaryMap::new(),
            successors: FxHashMap::default(),
            costs: SecondaryMap::new(),
        };
        live_values.define_uniform(&source.params, params);
        for stmt in &source.body.stmts {
            for_each_use(source, stmt, |value| live_values.uses[value] += 1);
        }
        for (value, &(_, op)) in source.values.iter().filter(|(_, (_, op))| *op != Op::Bound) {
            let cost = |operand| live_values.costs[operand].or(uniformity.is_uniform(operand).then_some(1));
            let total = op
                .operands()
                .into_iter()
                .map(cost)
                .sum::<Option<u32>>()
                .map(|sum| sum + get_operation_cost(source, value));
            live_values.costs[value] = total.filter(|&total| total <= RECOMPUTE_BUDGET);
        }
        live_values
    }

    pub fn define_uniform(&mut self, source: &[Value], new: &[Value]) {
        source.iter().zip(new).for_each(|(&source, &new)| self.locations[source] = Location::WorkGroup(new));
    }

    pub fn is_recomputable(&self, value: Value) -> bool {
        self.costs[value].is_some()
    }

    /// Lets the arguments of a loop's last back edge share the slots of their parameters, where the two are never live
    /// at once.
    pub fn coalesce_back_edge(&mut self, head: Label, body: &Block) {
        let (source, Some(back_edge)) = (self.source, body.end.as_ref().filter(|jump| jump.target == head)) else {
            return;
        };
        let mut last_uses: FxHashMap<Value, usize> =
            back_edge.args.iter().map(|&arg| (arg, body.stmts.len())).collect();
        let mut definitions = FxHashMap::default();
        for (index, stmt) in body.stmts.iter().enumerate().rev() {
            for_each_use(source, stmt, |value| _ = last_uses.entry(value).or_insert(index));
            definitions.extend(source.results(stmt).iter().map(|&result| (result, (index, stmt))));
        }
        for (&param, &arg) in source.labels[head].iter().zip(&back_edge.args) {
            let is_dead_after = |&(index, stmt): &(usize, &Stmt)| {
                last_uses.get(&param).is_none_or(|&last| last <= index)
                    && !has_barrier(stmt)
                    && find_escaping_jumps(std::slice::from_ref(stmt)).is_empty()
            };
            let are_varying = [param, arg].iter().all(|&value| !self.uniformity.is_uniform(value));
            if are_varying
                && definitions.get(&arg).is_some_and(is_dead_after)
                && back_edge.args.iter().filter(|&&it| it == arg).count() == 1
            {
                self.successors.insert(arg, param);
            }
        }
    }

    /// Returns whether `arg` is in the slot of `param`.
    pub fn share_slot(&self, param: Value, arg: Value) -> bool {
        matches!([param, arg].map(|value| self.locations[value]), [Location::Memory(a), Location::Memory(b)] if a == b)
    }

    /// Returns the values that a region of `stmts` must store for later regions. The region also uses `extra`.
    pub fn find_stored_values(&self, stmts: &[Stmt], extra: &[Value]) -> Vec<Value> {
        let mut uses_inside = FxHashMap::<Value, u32>::default();
        extra.iter().for_each(|&value| *uses_inside.entry(value).or_default() += 1);
        stmts
            .iter()
            .for_each(|stmt| for_each_use(self.source, stmt, |value| *uses_inside.entry(value).or_default() += 1));
        let mut stored = Vec::new();
        for &value in stmts.iter().rev().flat_map(|stmt| self.source.results(stmt)) {
            if uses_inside.get(&value) == Some(&self.uses[value]) || self.uses[value] == 0 {
            } else if self.is_recomputable(value) {
                self.source.op(value).operands().iter().for_each(|operand| _ = uses_inside.remove(operand));
            } else {
                stored.push(value);
            }
        }
        stored.sort_unstable();
        stored
    }

    /// Stores `value` as the source value `source_value`.
    pub fn store(&mut self, builder: &mut FoldingBuilder, objects: &mut Objects, source_value: Value, value: Value) {
        if let Some(&param) = self.successors.get(&source_value) {
            self.locations[source_value] = self.locations[param];
        }
        if let Location::Recomputed = self.locations[source_value] {
            let bytes = get_memory_type(self.source.ty(source_value)).bytes().into();
            let storage =
                if self.uniformity.is_uniform(source_value) { Storage::Local(bytes) } else { Storage::Private(bytes) };
            self.locations[source_value] = Location::Memory(objects.add_object(storage));
        }
        if let Location::Memory(object) = self.locations[source_value] {
            store_slot(builder, object, value);
        }
    }

    pub fn fetch(&self, builder: &mut FoldingBuilder, value: Value) -> Value {
        let ty = self.source.ty(value);
        match (self.locations[value], self.source.op(value)) {
            (Location::WorkGroup(shared), _) => shared,
            (Location::Memory(object), _) => load_slot(builder, object, ty),
            // Its definition folded away as unreachable, so no work-item gets here either.
            (Location::Recomputed, Op::Bound) => builder.constant(ty, 0),
            (Location::Recomputed, op) => {
                let op = op.map_operands(|operand| self.fetch(builder, operand));
                builder.op(ty, op)
            }
        }
    }
}

fn get_memory_type(ty: Type) -> Type {
    if ty == Type::Bool { Type::I32 } else { ty }
}

pub fn build_slot_access(builder: &mut FoldingBuilder, object: ObjectId) -> Access {
    let (pointer, offset) = (builder.op(Type::I64, Op::Address(object)), builder.constant(Type::I64, 0));
    Access::new(pointer, offset, false, None)
}

/// Stores `value` at the start of `object`.
pub fn store_slot(builder: &mut FoldingBuilder, object: ObjectId, value: Value) {
    let (at, value) =
        (build_slot_access(builder, object), builder.cast(Cast::SignExtend, value, get_memory_type(builder.ty(value))));
    builder.store(at, &[value]);
}

pub fn load_slot(builder: &mut FoldingBuilder, object: ObjectId, ty: Type) -> Value {
    let at = build_slot_access(builder, object);
    let value = builder.load(at, get_memory_type(ty), 1)[0];
    if ty != Type::Bool {
        return value;
    }
    let zero = builder.constant(Type::I32, 0);
    builder.compare(Compare::SLt, value, zero)
}
