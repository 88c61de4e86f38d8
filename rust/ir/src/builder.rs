//! Writes a function from top to bottom, without simplifying, dropping only what cannot be reached.

use crate::{
    Access, Binary, Block, Cast, Compare, Function, Jump, Label, Location, Op, Shape, Stmt, Type, Unary, Value, Values,
};
use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

pub struct Builder {
    function: Function,
    leaves: FxHashMap<(Type, Op), Value>,
    jumped_to: EntitySet<Label>,
    block: Block,
    is_reachable: bool,
    open: Vec<Open>,
}

/// A construct that has begun, with the block that it will be added to.
struct Open {
    construct: Stmt,
    outer: Block,
    is_reachable: bool,
    in_else: bool,
}

impl Builder {
    pub fn new(name: &str, params: &[Type], results: &[Type]) -> Self {
        let mut builder = Self {
            function: Function::new(name, false),
            leaves: FxHashMap::default(),
            jumped_to: EntitySet::new(),
            block: Block::default(),
            is_reachable: true,
            open: Vec::new(),
        };
        builder.function.params = builder.create_values(params);
        builder.function.exit = builder.create_label(results);
        builder
    }

    /// Makes this the function that a launch calls.
    pub fn mark_as_entry(&mut self) {
        self.function.is_entry = true;
    }

    /// Returns the values and labels so far. Its body is empty until [`Self::finish`].
    pub fn function(&self) -> &Function {
        &self.function
    }

    /// Returns zeros if the end can be reached.
    pub fn finish(mut self) -> Function {
        assert!(self.open.is_empty(), "every construct has ended");
        self.function.body = self.close_block(self.function.exit);
        self.function
    }

    /// See [`Function::set_location`].
    pub fn set_location(&mut self, location: Option<Location>) {
        self.function.set_location(location);
    }

    pub fn is_reachable(&self) -> bool {
        self.is_reachable
    }

    /// Creates values for a statement to define.
    pub fn create_values(&mut self, types: &[Type]) -> Values {
        types.iter().map(|&ty| self.function.add_value(ty, Op::Bound, Shape::Scalar)).collect()
    }

    /// Creates a label, to be the head or the exit of one construct.
    pub fn create_label(&mut self, types: &[Type]) -> Label {
        let params = self.create_values(types);
        self.function.labels.push(params)
    }

    pub fn push(&mut self, stmt: Stmt) {
        if self.is_reachable {
            self.block.stmts.push(stmt);
        }
    }

    /// Removes and returns the construct that has just ended, so that something simpler can replace it.
    pub fn pop_construct(&mut self) -> Stmt {
        self.is_reachable = true;
        self.block.stmts.pop().expect("a construct has just ended")
    }

    /// Adds a finished block's statements and its jump.
    pub fn append(&mut self, block: Block) {
        self.block.stmts.extend(block.stmts);
        (self.block.end, self.is_reachable) = (block.end, false);
    }

    pub fn op(&mut self, ty: Type, op: Op) -> Value {
        if op.is_leaf() {
            return *self.leaves.entry((ty, op)).or_insert_with(|| self.function.values.push((ty, op)));
        }
        let value = self.function.add_value(ty, op, Shape::Scalar);
        self.push(Stmt::Let(value));
        value
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.op(ty, Op::Const(ty.truncate(bits)))
    }

    pub fn unary(&mut self, op: Unary, a: Value) -> Value {
        self.op(self.function.ty(a), Op::Unary(op, a))
    }

    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        self.op(self.function.ty(a), Op::Binary(op, a, b))
    }

    pub fn compare(&mut self, op: Compare, a: Value, b: Value) -> Value {
        self.op(Type::Bool, Op::Compare(op, a, b))
    }

    pub fn cast(&mut self, op: Cast, a: Value, to: Type) -> Value {
        self.op(to, Op::Cast(op, a))
    }

    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        self.op(self.function.ty(a), Op::Select(condition, a, b))
    }

    pub fn load(&mut self, at: Access, ty: Type, count: usize) -> Values {
        let results = self.create_values(&vec![ty; count]);
        self.push(Stmt::Load { results: results.clone(), at });
        results
    }

    pub fn store(&mut self, at: Access, values: &[Value]) {
        self.push(Stmt::Store { at, values: values.into() });
    }

    /// Ends the current block. Nothing more is reachable until the next one begins.
    pub fn jump(&mut self, target: Label, args: &[Value]) {
        if std::mem::take(&mut self.is_reachable) {
            self.jumped_to.insert(target);
            self.block.end = Some(Jump { target, args: args.into() });
        }
    }

    pub fn begin_scope(&mut self, exit: Label) {
        self.begin(Stmt::Scope { body: Block::default(), exit });
    }

    pub fn begin_if(&mut self, condition: Value, exit: Label) {
        self.begin(Stmt::If { condition, then: Block::default(), otherwise: Block::default(), exit });
    }

    pub fn begin_work_items(&mut self, ends: [Value; 3], exit: Label) {
        self.begin(Stmt::WorkItems { ends, body: Block::default(), exit });
    }

    /// May be left out, for an arm that does nothing.
    pub fn begin_else(&mut self) {
        let exit = self.open.last().and_then(|open| open.construct.exit()).expect("an `if` has begun");
        let then = self.close_block(exit);
        let open = self.open.last_mut().expect("an `if` has begun");
        *open.construct.blocks_mut()[0] = then;
        open.in_else = true;
        self.is_reachable = open.is_reachable;
    }

    pub fn begin_loop(&mut self, head: Label, args: &[Value], exit: Label) {
        self.begin(Stmt::Loop { head, args: args.into(), body: Block::default(), exit });
    }

    /// Ends the innermost construct and returns its results. A block whose end can be reached jumps, with
    /// zeros, to its loop's head or else to the exit.
    pub fn end(&mut self) -> Values {
        if matches!(self.open.last(), Some(Open { construct: Stmt::If { .. }, in_else: false, .. })) {
            self.begin_else();
        }
        let Open { mut construct, outer, is_reachable, in_else } = self.open.pop().expect("a construct has begun");
        let exit = construct.exit().expect("only constructs begin");
        let next = if let Stmt::Loop { head, .. } = construct { head } else { exit };
        *construct.blocks_mut()[usize::from(in_else)] = self.close_block(next);
        (self.block, self.is_reachable) = (outer, is_reachable);
        self.push(construct);
        self.is_reachable = self.jumped_to.contains(exit);
        self.function.labels[exit].clone()
    }

    fn begin(&mut self, construct: Stmt) {
        let outer = std::mem::take(&mut self.block);
        self.open.push(Open { construct, outer, is_reachable: self.is_reachable, in_else: false });
    }

    fn close_block(&mut self, target: Label) -> Block {
        if self.is_reachable {
            let types = self.function.types(&self.function.labels[target]);
            let zeros: Values = types.into_iter().map(|ty| self.constant(ty, 0)).collect();
            self.jump(target, &zeros);
        }
        std::mem::take(&mut self.block)
    }
}
