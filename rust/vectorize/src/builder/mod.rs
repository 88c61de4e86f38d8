//! Builds vector IR. Methods take `&self`, so that calls nest as expressions do.

mod access;
mod cloner;
mod control_flow;
mod interleaving;
mod lane_loops;
mod operations;
mod rewrite;
mod words;

pub use access::{AccessBuilder, Span};
pub use cloner::Cloner;
pub use control_flow::jump;
pub use interleaving::Interleaving;
pub use rewrite::{rewrite_accesses, rewrite_body, rewrite_statements, update_accesses};

use crate::Context;
use clove_ir::{Block, Environment, Function, Instruction, Op, Opcode, Shape, Stmt, Type, Value, Values, Variable};
use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;
use std::cell::RefCell;

pub struct Builder<'a> {
    pub context: &'a Context<'a>,
    /// The function that is being rewritten.
    pub source: &'a Function,
    state: RefCell<State>,
}

struct State {
    function: Function,
    /// The statements of the current block.
    stmts: Vec<Stmt>,
    /// Computes the scalars that are invariant throughout the function.
    prologue: Vec<Stmt>,
    invariants: EntitySet<Value>,
    /// The leaves, and the values of the prologue.
    interned: FxHashMap<(Type, Op, Shape), Value>,
    lane_buffers: Vec<Variable>,
}

impl<'a> Builder<'a> {
    /// Adds to the values and labels of `function`, whose body [`Self::finish`] replaces.
    pub fn new(context: &'a Context<'a>, source: &'a Function, function: Function) -> Self {
        let (mut invariants, mut interned) = (EntitySet::new(), FxHashMap::default());
        for (value, &(ty, op)) in function.values.iter().filter(|(_, (_, op))| op.is_leaf()) {
            interned.insert((ty, op, function.shape(value)), value);
            invariants.extend(is_invariant_leaf(op).then_some(value));
        }
        let (stmts, prologue, lane_buffers) = Default::default();
        Self { context, source, state: State { function, stmts, prologue, invariants, interned, lane_buffers }.into() }
    }

    pub fn finish(self, mut body: Block) -> Function {
        let State { mut function, prologue, .. } = self.state.into_inner();
        body.stmts.splice(..0, prologue);
        function.body = body;
        function
    }

    /// Gives access to the new function. `access` must not call the builder.
    pub fn with_function<T>(&self, access: impl FnOnce(&mut Function) -> T) -> T {
        access(&mut self.state.borrow_mut().function)
    }

    /// Attributes the values that are added next to the source line of a statement of the source function.
    pub fn inherit_location(&self, stmt: &Stmt) {
        self.with_function(|function| function.set_location(self.source.get_location(stmt)));
    }

    pub fn width(&self) -> u32 {
        self.context.factor.width
    }

    pub fn ty(&self, value: Value) -> Type {
        self.with_function(|function| function.ty(value))
    }

    pub fn op(&self, value: Value) -> Op {
        self.with_function(|function| function.op(value))
    }

    pub fn shape(&self, value: Value) -> Shape {
        self.with_function(|function| function.shape(value))
    }

    pub fn length(&self, value: Value) -> u32 {
        self.shape(value).length()
    }

    pub fn get_constant(&self, value: Value) -> Option<u64> {
        self.with_function(|function| function.constant(value))
    }

    pub fn push(&self, stmt: Stmt) {
        self.state.borrow_mut().stmts.push(stmt);
    }

    /// Returns a value for a parameter, or for the result of a statement that is not a `Let`.
    pub fn declare(&self, ty: Type, shape: Shape) -> Value {
        self.with_function(|function| function.add_value(ty, Op::Bound, shape))
    }

    /// Returns new values with the types and shapes of `values`.
    pub fn declare_like(&self, values: &[Value]) -> Values {
        values.iter().map(|&value| self.declare(self.ty(value), self.shape(value))).collect()
    }

    /// The same for values of the source function.
    pub fn declare_like_source(&self, values: &[Value]) -> Values {
        values.iter().map(|&value| self.declare(self.source.ty(value), self.source.shape(value))).collect()
    }

    /// Adds a leaf or a `Let`, without folding it. An invariant scalar is computed once, in the prologue.
    pub fn emit(&self, ty: Type, op: Op, shape: Shape) -> Value {
        let state = &mut *self.state.borrow_mut();
        let is_invariant = match op {
            Op::Libcall(..) | Op::CrossLane(..) => false,
            _ if op.is_leaf() => is_invariant_leaf(op),
            _ => op.operands().iter().all(|&operand| state.invariants.contains(operand)),
        };
        let is_interned = is_invariant || op.is_leaf();
        if is_interned && let Some(&value) = state.interned.get(&(ty, op, shape)) {
            return value;
        }
        let value = state.function.add_value(ty, op, shape);
        if is_interned {
            state.interned.insert((ty, op, shape), value);
            state.invariants.extend(is_invariant.then_some(value));
        }
        if !op.is_leaf() {
            if is_invariant { &mut state.prologue } else { &mut state.stmts }.push(Stmt::Let(value));
        }
        value
    }

    /// Adds an instruction that has no result.
    pub fn execute(&self, opcode: Opcode, operands: &[Value], mask: Option<Value>) {
        self.push(Stmt::Instruction(Instruction { opcode, operands: operands.into(), results: Values::new(), mask }));
    }

    /// Adds an instruction whose result has `length` lanes of `ty`.
    pub fn evaluate(&self, opcode: Opcode, operands: &[Value], mask: Option<Value>, ty: Type, length: u32) -> Value {
        let result = self.declare(ty, Shape::new(length, None));
        let results = Values::from([result]);
        self.push(Stmt::Instruction(Instruction { opcode, operands: operands.into(), results, mask }));
        result
    }

    /// Defines the results of a statement that has been replaced.
    pub fn define(&self, results: &[Value], values: &[Value]) {
        if !results.is_empty() {
            let (operands, results) = (values.into(), results.into());
            self.push(Stmt::Instruction(Instruction { opcode: Opcode::Copy, operands, results, mask: None }));
        }
    }

    pub fn add_variable(&self, ty: Type, length: u32) -> Variable {
        self.with_function(|function| function.variables.push((ty, length)))
    }

    pub fn get(&self, variable: Variable) -> Value {
        let (ty, length) = self.with_function(|function| function.variables[variable]);
        self.evaluate(Opcode::Get(variable), &[], None, ty, length)
    }

    pub fn set(&self, variable: Variable, value: Value) {
        self.execute(Opcode::Set(variable), &[value], None);
    }

    pub fn read(&self, ty: Type, length: u32, address: Value) -> Value {
        self.evaluate(Opcode::Read, &[address], None, ty, length)
    }

    pub fn write(&self, address: Value, value: Value) {
        self.execute(Opcode::Write, &[address, value], None);
    }

    /// Reads an element at each lane's address, or a scalar if `addresses` is one.
    pub fn gather(&self, ty: Type, addresses: Value, mask: Option<Value>) -> Value {
        match self.length(addresses) {
            1 => self.read(ty, 1, addresses),
            length => self.evaluate(Opcode::Gather, &[addresses], mask, ty, length),
        }
    }
}

fn is_invariant_leaf(op: Op) -> bool {
    !matches!(op, Op::Query(..) | Op::Environment(Environment::PrivateOffset))
}
