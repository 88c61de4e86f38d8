//! Adds the [probes](Probe) of `-clove-check`. It runs once calls are inlined and variables promoted, so that only real
//! memory needs probes, and before any pass that moves a load.
//!
//! A function that is not the entry gains a shadow for each parameter and result, and the location of its call.

mod accesses;
mod shadows;

use super::Context;
use crate::Objects;
use clove_ir::probe::{Use, pack_location};
use clove_ir::{
    Binary, Block, Cast, Function, HostFunction, Label, Location, Op, Probe, Query, Shape, Stmt, Type, Value, Values,
};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

pub fn instrument(function: &mut Function, context: &mut Context) -> bool {
    if context.objects.specialization.is_checked() {
        *function = Instrumenter::new(function, &context.objects).run();
    } else {
        remove_probes(&mut function.body);
    }
    // Simplification drops the statements of what become constants here.
    for (_, op) in function.values.values_mut().filter(|(_, op)| matches!(op, Op::Cast(Cast::Uninitialized, _))) {
        *op = Op::Const(0);
    }
    super::simplify::simplify(function, context);
    true
}

fn remove_probes(block: &mut Block) {
    block.stmts.retain(|stmt| !matches!(stmt, Stmt::HostCall { function: HostFunction::Probe(_), .. }));
    block.stmts.iter_mut().flat_map(Stmt::blocks_mut).for_each(remove_probes);
}

struct Instrumenter<'a> {
    source: &'a Function,
    objects: &'a Objects<'a>,
    /// It keeps the values and labels of the source.
    function: Function,
    /// The statements of the current block.
    stmts: Vec<Stmt>,
    /// `None` for a value that is always initialized.
    shadows: SecondaryMap<Value, Option<Value>>,
    exchange_seeds: FxHashSet<Value>,
    work_item: Value,
    /// The packed location of the current statement.
    location: Value,
}

impl<'a> Instrumenter<'a> {
    fn new(source: &'a Function, objects: &'a Objects<'a>) -> Self {
        let mut function = source.clone_without_body();
        let zero = function.add_value(Type::I64, Op::Const(0), Shape::Scalar);
        let (exchange_seeds, (stmts, shadows)) = (accesses::find_exchange_seeds(source), Default::default());
        Self { source, objects, function, stmts, shadows, exchange_seeds, work_item: zero, location: zero }
    }

    fn run(mut self) -> Function {
        self.declare_label_shadows();
        if !self.source.is_entry {
            let shadows = self.declare_shadows(&self.source.params);
            self.location = self.emit(Type::I64, Op::Bound);
            self.function.params.extend(shadows.into_iter().chain([self.location]));
        }
        for dimension in (0..3).rev() {
            let [id, size] =
                [Query::LocalId, Query::LocalSize].map(|it| self.emit(Type::I64, Op::Query(it, dimension)));
            let scaled = self.binary(Binary::Mul, self.work_item, size);
            self.work_item = self.binary(Binary::Add, scaled, id);
        }
        let prologue = std::mem::take(&mut self.stmts);
        self.function.body = self.instrument_block(&self.source.body);
        self.function.body.stmts.splice(..0, prologue);
        self.function
    }

    fn instrument_block(&mut self, block: &Block) -> Block {
        let outer = std::mem::take(&mut self.stmts);
        block.stmts.iter().for_each(|stmt| self.instrument_statement(stmt));
        let mut end = block.end.clone();
        end.iter_mut().for_each(|jump| self.append_shadow_arguments(jump.target, &mut jump.args));
        Block { stmts: std::mem::replace(&mut self.stmts, outer), end }
    }

    fn instrument_statement(&mut self, stmt: &Stmt) {
        self.set_location(self.source.get_location(stmt));
        match stmt {
            Stmt::Let(value) => {
                self.stmts.push(stmt.clone());
                self.shadows[*value] = self.propagate_shadow(*value);
            }
            Stmt::Load { .. } | Stmt::Store { .. } | Stmt::Atomic { .. } => self.instrument_access(stmt),
            Stmt::HostCall { function: HostFunction::Probe(probe), args, .. } => self.emit_probe(*probe, args, &[]),
            Stmt::HostCall { args, .. } => {
                self.check_use(args, Use::Print);
                self.stmts.push(stmt.clone());
            }
            Stmt::SubGroup { results, op, args } => {
                self.propagate_across_sub_group(*op, args, results);
                self.stmts.push(stmt.clone());
            }
            Stmt::Call { results, function, args, location } => {
                let shadows: Values = args.iter().map(|&arg| self.get_shadow(arg)).collect();
                let args = args.iter().copied().chain(shadows).chain([self.location]).collect();
                let results = results.iter().copied().chain(self.declare_shadows(results)).collect();
                self.stmts.push(Stmt::Call { results, function: *function, args, location: *location });
            }
            _ => {
                if let Stmt::If { condition, .. } = stmt {
                    self.check_use(&[*condition], Use::Condition);
                }
                let mut copy = stmt.map_blocks(|block| self.instrument_block(block));
                if let Stmt::Loop { head, args, .. } = &mut copy {
                    self.append_shadow_arguments(*head, args);
                }
                self.stmts.push(copy);
            }
        }
    }

    fn append_shadow_arguments(&mut self, target: Label, args: &mut Values) {
        for (index, &param) in self.source.labels[target].iter().enumerate() {
            if self.shadows[param].is_some() {
                let shadow = self.get_shadow(args[index]);
                args.push(shadow);
            }
        }
    }

    fn set_location(&mut self, location: Option<Location>) {
        self.function.set_location(location);
        if let Some(location) = location {
            self.location = self.constant(pack_location(location));
        }
    }

    fn emit_probe(&mut self, probe: Probe, operands: &[Value], results: &[Value]) {
        let args = [self.work_item, self.location].into_iter().chain(operands.iter().copied()).collect();
        let function = HostFunction::Probe(probe);
        self.stmts.push(Stmt::HostCall { results: results.into(), function, args, location: None });
    }

    fn emit(&mut self, ty: Type, op: Op) -> Value {
        let value = self.function.add_value(ty, op, Shape::Scalar);
        if op != Op::Bound && !op.is_leaf() {
            self.stmts.push(Stmt::Let(value));
        }
        value
    }

    fn constant(&mut self, bits: u64) -> Value {
        self.emit(Type::I64, Op::Const(bits))
    }

    fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        self.emit(self.function.ty(a), Op::Binary(op, a, b))
    }
}
