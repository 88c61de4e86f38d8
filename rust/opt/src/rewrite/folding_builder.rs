//! A builder that simplifies as it goes: it folds constants, eliminates common subexpressions and removes
//! needless control flow.

use crate::Objects;
use crate::analysis::{Interval, ValueRanges, get_operation_cost};
use clove_ir::{
    Access, Binary, Block, Builder, Cast, Compare, Function, Jump, Label, Op, Stmt, Type, Unary, Value, Values,
};
use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Arms that cost no more than this together are both computed, and their results selected.
const SELECT_BUDGET: u32 = 10;

/// Nothing may be added while [`Self::is_reachable`] is false.
pub struct FoldingBuilder<'a> {
    pub(super) builder: Builder,
    pub(super) objects: Objects<'a>,
    pub(super) ranges: ValueRanges,
    pub(super) available: FxHashMap<Expression, Available>,
    /// The keys of `available`, oldest first, so that a block's can be removed at its end.
    history: Vec<Expression>,
    /// Each store so far with its length, and `None` for each point at which any memory may have changed.
    pub(super) writes: Vec<Option<(Access, i64)>>,
    predecessors: SecondaryMap<Label, Predecessors>,
    open: Vec<OpenConstruct>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Expression {
    Op(Type, Op),
    Load { pointer: Value, offset: Value, ty: Type, count: usize },
}

pub(super) struct Available {
    pub values: Values,
    /// How many writes had come before.
    pub writes: usize,
}

#[derive(Clone, Default)]
struct Predecessors {
    count: u32,
    /// For each parameter, the argument that every jump so far has passed.
    common: Vec<Option<Value>>,
}

struct OpenConstruct {
    history: usize,
    /// Older values are in scope after the construct.
    first_value: Value,
    exit: Label,
    /// Where a block goes if its end is reached.
    next: Label,
    then_jump_count: u32,
}

impl<'a> FoldingBuilder<'a> {
    /// Starts a function with the name and signature of `source`.
    pub fn new(source: &Function, objects: &Objects<'a>) -> Self {
        let (params, results) = (source.types(&source.params), source.types(&source.labels[source.exit]));
        let mut builder = Builder::new(&source.name, &params, &results);
        if source.is_entry {
            builder.mark_as_entry();
        }
        Self {
            builder,
            objects: objects.clone(),
            ranges: ValueRanges::default(),
            available: FxHashMap::default(),
            history: Vec::new(),
            writes: Vec::new(),
            predecessors: SecondaryMap::new(),
            open: Vec::new(),
        }
    }

    pub fn finish(self) -> Function {
        self.builder.finish()
    }

    pub fn function(&self) -> &Function {
        self.builder.function()
    }

    pub fn is_reachable(&self) -> bool {
        self.builder.is_reachable()
    }

    pub fn ty(&self, value: Value) -> Type {
        self.function().ty(value)
    }

    pub(super) fn update_ranges(&mut self) {
        self.ranges.update(self.builder.function(), self.objects.specialization);
    }

    pub(super) fn get_range(&self, value: Value) -> Interval {
        self.ranges[value]
    }

    pub fn compute_range(&mut self, value: Value) -> Interval {
        self.update_ranges();
        self.ranges[value]
    }

    /// Returns `value` with the [assumption](Op::Assume) that it is in `range`, unless that does not fit 32 bits.
    pub fn assume(&mut self, value: Value, range: Interval) -> Value {
        match (range.low.try_into(), range.high.try_into()) {
            (Ok(low), Ok(high)) if low <= high => self.op(self.ty(value), Op::Assume(value, low, high)),
            _ => value,
        }
    }

    pub fn op(&mut self, ty: Type, op: Op) -> Value {
        self.update_ranges();
        let function = self.builder.function();
        let interval = self.ranges.evaluate(function, self.objects.specialization, ty, op);
        // Folding it could give other bits than running it, and a recompiled kernel must give the same results.
        let is_exact = !matches!(op, Op::Unary(Unary::Rsqrt, _));
        let bits = op.eval(ty, |value| Some((function.ty(value), function.constant(value).filter(|_| is_exact)?)));
        if let Some(bits) = bits.or((interval.low == interval.high).then_some(interval.low as u64)) {
            return self.constant(ty, bits);
        }
        if let Some(same) =
            self.simplify(ty, op).or_else(|| Some(self.available.get(&Expression::Op(ty, op))?.values[0]))
        {
            return same;
        }
        let value = self.builder.op(ty, op);
        self.record(Expression::Op(ty, op), SmallVec::from([value]));
        value
    }

    pub(super) fn record(&mut self, expression: Expression, values: Values) {
        self.history.push(expression);
        self.available.insert(expression, Available { values, writes: self.writes.len() });
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.builder.constant(ty, bits)
    }

    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        self.op(self.ty(a), Op::Binary(op, a, b))
    }

    pub fn binary_with_constant(&mut self, op: Binary, a: Value, bits: u64) -> Value {
        let b = self.constant(self.ty(a), bits);
        self.binary(op, a, b)
    }

    pub fn compare(&mut self, op: Compare, a: Value, b: Value) -> Value {
        self.op(Type::Bool, Op::Compare(op, a, b))
    }

    pub fn not(&mut self, condition: Value) -> Value {
        self.binary_with_constant(Binary::Xor, condition, 1)
    }

    /// Does nothing to a value that has the type already.
    pub fn cast(&mut self, op: Cast, a: Value, to: Type) -> Value {
        if self.ty(a) == to { a } else { self.op(to, Op::Cast(op, a)) }
    }

    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        self.op(self.ty(a), Op::Select(condition, a, b))
    }

    /// Returns the value of type `to` that lies `byte_offset` bytes into a value's bytes.
    pub fn extract(&mut self, whole: Value, byte_offset: u32, to: Type) -> Value {
        let bits = self.cast(Cast::Reinterpret, whole, Type::integer(self.ty(whole).bytes()));
        let shifted = self.binary_with_constant(Binary::LShr, bits, u64::from(byte_offset) * 8);
        let part = self.cast(Cast::Truncate, shifted, Type::integer(to.bytes()));
        self.cast(Cast::Reinterpret, part, to)
    }

    /// Returns the value of type `to` whose bytes are those of the parts.
    pub fn concatenate(&mut self, parts: &[Value], to: Type) -> Value {
        let wide = Type::integer(to.bytes());
        let (mut whole, mut shift) = (self.constant(wide, 0), 0);
        for &part in parts {
            let bits = self.cast(Cast::Reinterpret, part, Type::integer(self.ty(part).bytes()));
            let widened = self.cast(Cast::ZeroExtend, bits, wide);
            let shifted = self.binary_with_constant(Binary::Shl, widened, shift);
            whole = self.binary(Binary::Or, whole, shifted);
            shift += u64::from(self.ty(part).bits());
        }
        self.cast(Cast::Reinterpret, whole, to)
    }

    pub fn create_values(&mut self, types: &[Type]) -> Values {
        self.builder.create_values(types)
    }

    pub fn jump(&mut self, target: Label, args: &[Value]) {
        let predecessors = &mut self.predecessors[target];
        if predecessors.count == 0 {
            predecessors.common = args.iter().copied().map(Some).collect();
        }
        for (common, &arg) in predecessors.common.iter_mut().zip(args) {
            *common = common.filter(|&common| common == arg);
        }
        predecessors.count += 1;
        self.builder.jump(target, args);
    }

    pub fn jump_if_reachable(&mut self, target: Label, args: &[Value]) {
        if self.is_reachable() {
            self.jump(target, args);
        }
    }

    /// Each `begin` returns the construct's exit. A block may run off its end only to a label without parameters.
    pub fn begin_scope(&mut self, results: &[Type]) -> Label {
        let exit = self.begin(results);
        self.builder.begin_scope(exit);
        exit
    }

    pub fn begin_if(&mut self, condition: Value, results: &[Type]) -> Label {
        let exit = self.begin(results);
        self.builder.begin_if(condition, exit);
        exit
    }

    pub fn begin_else(&mut self) {
        let mut open = self.close_block();
        open.then_jump_count = self.predecessors[open.exit].count;
        self.open.push(open);
        self.builder.begin_else();
    }

    /// Returns the head and then the exit.
    pub fn begin_loop(&mut self, args: &[Value], results: &[Type]) -> (Label, Label) {
        let exit = self.begin(results);
        let head = self.builder.create_label(&self.function().types(args));
        self.open.last_mut().into_iter().for_each(|open| open.next = head);
        self.writes.push(None);
        self.builder.begin_loop(head, args, exit);
        (head, exit)
    }

    /// Emits `if (condition) { body }`.
    pub fn build_if(&mut self, condition: Value, body: impl FnOnce(&mut Self)) {
        self.begin_if(condition, &[]);
        body(self);
        self.begin_else();
        self.end();
    }

    fn begin(&mut self, results: &[Type]) -> Label {
        let first_value = Value::new(self.function().values.len());
        let exit = self.builder.create_label(results);
        self.open.push(OpenConstruct {
            history: self.history.len(),
            first_value,
            exit,
            next: exit,
            then_jump_count: 0,
        });
        exit
    }

    fn close_block(&mut self) -> OpenConstruct {
        let open = self.open.pop().expect("a construct has begun");
        self.jump_if_reachable(open.next, &[]);
        for expression in self.history.drain(open.history..) {
            self.available.remove(&expression);
        }
        open
    }

    /// Returns the exit.
    pub fn begin_work_items(&mut self, ends: [Value; 3]) -> Label {
        let exit = self.begin(&[]);
        self.builder.begin_work_items(ends, exit);
        exit
    }

    pub fn end_work_items(&mut self) {
        self.close_block();
        self.builder.end();
    }

    /// Ends a construct, an `if` only after its `begin_else`, and returns its results.
    pub fn end(&mut self) -> Values {
        let open = self.close_block();
        let params = self.builder.end();
        let Predecessors { count, common } = std::mem::take(&mut self.predecessors[open.exit]);
        let ends_at_exit = |block: &Block| block.end.as_ref().is_some_and(|jump| jump.target == open.exit);
        let is_only_exit = |block: &Block| count == 0 || count == 1 && ends_at_exit(block);
        match self.builder.pop_construct() {
            Stmt::Scope { body, .. } if is_only_exit(&body) => return self.splice(body, open.exit),
            Stmt::If { condition, then, otherwise, exit } => {
                if count == 2 && ends_at_exit(&then) && ends_at_exit(&otherwise) && self.are_cheap(&then, &otherwise) {
                    let (then, otherwise) = (self.splice(then, exit), self.splice(otherwise, exit));
                    return then.into_iter().zip(otherwise).map(|(a, b)| self.select(condition, a, b)).collect();
                }
                // An arm that leaves becomes a guard before the other, whose values then need no merging.
                // If both leave, the one with the nearer target stays, so that a loop's back edge is unmasked.
                let then_stays = open.then_jump_count > 0
                    || count == 0 && self.get_target_depth(&then) > self.get_target_depth(&otherwise);
                if is_only_exit(if then_stays { &then } else { &otherwise }) {
                    let (condition, guard, rest) =
                        if then_stays { (self.not(condition), otherwise, then) } else { (condition, then, otherwise) };
                    let next = self.builder.create_label(&[]);
                    let skip = Block { stmts: Vec::new(), end: Some(Jump { target: next, args: Values::new() }) };
                    self.builder.push(Stmt::If { condition, then: guard, otherwise: skip, exit: next });
                    return self.splice(rest, exit);
                }
                self.builder.push(Stmt::If { condition, then, otherwise, exit });
            }
            construct if count == 0 => self.builder.append(Block { stmts: vec![construct], end: None }),
            construct => self.builder.push(construct),
        }
        let is_in_scope = |&value: &Value| value < open.first_value || self.function().op(value).is_leaf();
        params.into_iter().zip(common).map(|(param, common)| common.filter(is_in_scope).unwrap_or(param)).collect()
    }

    /// Replaces a construct by one of its blocks, and returns what it passed to the exit.
    fn splice(&mut self, block: Block, exit: Label) -> Values {
        match block.end {
            Some(Jump { target, args }) if target == exit => {
                block.stmts.into_iter().for_each(|stmt| self.builder.push(stmt));
                args
            }
            _ => {
                self.builder.append(block);
                Values::new()
            }
        }
    }

    fn are_cheap(&self, then: &Block, otherwise: &Block) -> bool {
        let mut budget = Some(SELECT_BUDGET);
        then.stmts.iter().chain(&otherwise.stmts).all(|stmt| {
            let Stmt::Let(value) = stmt else { return false };
            budget = budget.and_then(|budget| budget.checked_sub(get_operation_cost(self.function(), *value)));
            budget.is_some()
        })
    }

    /// Returns how deeply nested the target of a block's last jump is, a loop's head counting as inside its exit.
    fn get_target_depth(&self, block: &Block) -> Option<(usize, bool)> {
        let target = block.end.as_ref()?.target;
        let depth = self.open.iter().rposition(|open| open.exit == target || open.next == target)?;
        Some((depth, self.open[depth].exit != target))
    }
}
