//! Copies a function through a [`FoldingBuilder`]. A scalar pass is a [`Transform`] that changes some of what is
//! copied.

mod folding_builder;
mod identities;
mod load_forwarding;

pub use folding_builder::FoldingBuilder;

use crate::Objects;
use crate::analysis::LinearForm;
use clove_ir::{Access, Binary, Block, Cast, Function, Jump, Label, Location, Stmt, Type, Value, Values};
use cranelift_entity::SecondaryMap;

/// The hooks of a [`Rewriter`]. `()` has none, and makes a plain copy.
pub trait Transform: Sized {
    /// Emits a replacement for `stmt` and returns its results, or returns `None` to have it copied.
    fn rewrite_statement(
        _rewriter: &mut Rewriter<Self>,
        _builder: &mut FoldingBuilder,
        _stmt: &Stmt,
    ) -> Option<Values> {
        None
    }

    /// Returns what a jump passes for the label parameter `param` in place of `arg`.
    fn encode_argument(_rewriter: &Rewriter<Self>, _builder: &mut FoldingBuilder, _param: Value, arg: Value) -> Value {
        arg
    }

    /// The inverse of [`Self::encode_argument`], applied at the label.
    fn decode_argument(_rewriter: &Rewriter<Self>, _builder: &mut FoldingBuilder, _param: Value, arg: Value) -> Value {
        arg
    }

    /// Returns the current values of the state that the labels of the construct with this exit carry as additional
    /// parameters.
    fn get_carried_values(&self, _builder: &mut FoldingBuilder, _exit: Label) -> Values {
        Values::new()
    }

    fn set_carried_values(&mut self, _exit: Label, _values: &[Value]) {}

    /// Is called after a source block has been copied, when its values have left scope.
    fn leave_block(_rewriter: &mut Rewriter<Self>, _block: &Block) {}

    /// Is called before a source block is copied. If that is an arm, `_arm` has the exit of its `if` and its index.
    fn enter_block(_rewriter: &mut Rewriter<Self>, _builder: &mut FoldingBuilder, _arm: Option<(Label, usize)>) {}
}

impl Transform for () {}

pub fn rewrite_function(function: &mut Function, objects: &Objects, transform: impl Transform) {
    let mut builder = FoldingBuilder::new(function, objects);
    let mut rewriter = Rewriter::new(function, &builder.function().params, builder.function().exit, transform);
    rewriter.copy_block(&mut builder, &function.body);
    *function = builder.finish();
}

pub struct Rewriter<'a, T = ()> {
    pub source: &'a Function,
    pub transform: T,
    /// The location of accesses and calls that have none.
    pub call_site: Option<Location>,
    /// Is added to the [row](Access::row) of each access.
    pub row: u8,
    values: SecondaryMap<Value, Option<Value>>,
    /// By source label: the new label, and the exit of the source construct.
    labels: SecondaryMap<Label, Option<(Label, Label)>>,
}

impl<'a, T: Transform> Rewriter<'a, T> {
    /// `params` and `exit` replace the source function's own.
    pub fn new(source: &'a Function, params: &[Value], exit: Label, transform: T) -> Self {
        let values = SecondaryMap::with_capacity(source.values.len());
        let mut rewriter = Self { source, transform, call_site: None, row: 0, values, labels: SecondaryMap::new() };
        rewriter.define(&source.params, params);
        rewriter.map_label(source.exit, exit);
        rewriter
    }

    pub fn define(&mut self, source_values: &[Value], new_values: &[Value]) {
        source_values.iter().zip(new_values).for_each(|(&source, &new)| self.values[source] = Some(new));
    }

    pub fn map_label(&mut self, source_label: Label, new_label: Label) {
        self.labels[source_label] = Some((new_label, source_label));
    }

    pub fn get_label(&self, source_label: Label) -> Label {
        self.labels[source_label].expect("jumps go to enclosing constructs").0
    }

    pub fn map_value(&self, builder: &mut FoldingBuilder, value: Value) -> Value {
        self.values[value].unwrap_or_else(|| {
            assert!(self.source.op(value).is_leaf(), "{value} is used before its definition");
            builder.op(self.source.ty(value), self.source.op(value))
        })
    }

    pub fn map_values(&self, builder: &mut FoldingBuilder, values: &[Value]) -> Values {
        values.iter().map(|&value| self.map_value(builder, value)).collect()
    }

    /// Computes a sum of source values in `ty`, which must hold the result.
    pub fn build_form(&self, builder: &mut FoldingBuilder, form: &LinearForm, ty: Type) -> Value {
        let zero = builder.constant(ty, 0);
        let sum = form.terms.iter().fold(zero, |sum, &(root, coefficient)| {
            let root = self.map_value(builder, root);
            let resized = builder.resize(Cast::SignExtend, root, ty);
            let term = builder.binary_with_constant(Binary::Mul, resized, coefficient as u64);
            builder.binary(Binary::Add, sum, term)
        });
        builder.binary_with_constant(Binary::Add, sum, form.constant as u64)
    }

    pub fn copy_block(&mut self, builder: &mut FoldingBuilder, block: &Block) {
        self.copy_arm(builder, block, None);
    }

    fn copy_arm(&mut self, builder: &mut FoldingBuilder, block: &Block, arm: Option<(Label, usize)>) {
        T::enter_block(self, builder, arm);
        self.copy_statements(builder, &block.stmts);
        self.copy_jump(builder, block);
        T::leave_block(self, block);
    }

    /// Copies the jump that ends `block`, if it is reachable.
    pub fn copy_jump(&mut self, builder: &mut FoldingBuilder, block: &Block) {
        if let Some(Jump { target, args }) = block.end.as_ref().filter(|_| builder.is_reachable()) {
            let (new_target, construct) = self.labels[*target].expect("jumps go to enclosing constructs");
            let args = self.map_arguments(builder, *target, construct, args);
            builder.jump(new_target, &args);
        }
    }

    pub fn copy_statements(&mut self, builder: &mut FoldingBuilder, stmts: &[Stmt]) {
        for stmt in stmts {
            if !builder.is_reachable() {
                return;
            }
            builder.builder.set_location(self.source.get_location(stmt));
            let results =
                T::rewrite_statement(self, builder, stmt).unwrap_or_else(|| self.copy_statement(builder, stmt));
            match stmt.exit() {
                _ if !builder.is_reachable() => {}
                Some(exit) => self.receive_arguments(builder, exit, exit, &results),
                None => self.define(self.source.results(stmt), &results),
            }
        }
    }

    fn map_access(&self, builder: &mut FoldingBuilder, at: &Access) -> Access {
        let (pointer, offset) = (self.map_value(builder, at.pointer), self.map_value(builder, at.offset));
        builder.normalize_access(Access {
            pointer,
            offset,
            location: at.location.or(self.call_site),
            row: at.row + self.row,
            ..*at
        })
    }

    /// Copies a statement without the transform's hook for it, and returns its results.
    pub fn copy_statement(&mut self, builder: &mut FoldingBuilder, stmt: &Stmt) -> Values {
        let source = self.source;
        let mut results = Values::new();
        match stmt {
            Stmt::Let(value) => {
                let op = source.op(*value).map_operands(|operand| self.map_value(builder, operand));
                results.push(builder.op(source.ty(*value), op));
            }
            Stmt::Load { results: loaded, at } => {
                let at = self.map_access(builder, at);
                results = builder.load(at, source.ty(loaded[0]), loaded.len());
            }
            Stmt::Store { at, values } => {
                let (values, at) = (self.map_values(builder, values), self.map_access(builder, at));
                builder.store(at, &values);
            }
            Stmt::Atomic { result, op, at, values } => {
                let (at, values) = (self.map_access(builder, at), self.map_values(builder, values));
                results = builder.create_values(&[source.ty(*result)]);
                builder.push_side_effect(Stmt::Atomic { result: results[0], op: *op, at, values });
            }
            Stmt::Call { results: returned, function, args, location } => {
                let (args, location) = (self.map_values(builder, args), location.or(self.call_site));
                results = builder.create_values(&source.types(returned));
                builder.push_side_effect(Stmt::Call { results: results.clone(), function: *function, args, location });
            }
            Stmt::HostCall { results: returned, function, args, location } => {
                let (args, location) = (self.map_values(builder, args), location.or(self.call_site));
                results = builder.create_values(&source.types(returned));
                builder.push_side_effect(Stmt::HostCall {
                    results: results.clone(),
                    function: *function,
                    args,
                    location,
                });
            }
            Stmt::SubGroup { results: returned, op, args } => {
                let args = self.map_values(builder, args);
                results = builder.sub_group(*op, &args, &source.types(returned));
            }
            Stmt::Barrier | Stmt::Fence => builder.push_side_effect(stmt.clone()),
            Stmt::If { condition, then, otherwise, exit } => {
                let condition = self.map_value(builder, *condition);
                results = self.copy_if(builder, condition, [then, otherwise], *exit);
            }
            Stmt::Loop { head, args, exit, .. } => {
                let args = self.map_arguments(builder, *head, *exit, args);
                results = self.copy_loop(builder, stmt, &args);
            }
            Stmt::Scope { body, exit } => results = self.copy_scope(builder, body, *exit),
            Stmt::WorkItems { ends, body, exit } => {
                let ends = ends.map(|end| self.map_value(builder, end));
                self.map_label(*exit, builder.begin_work_items(ends));
                self.copy_block(builder, body);
                builder.end_work_items();
            }
            Stmt::Instruction(_) => unreachable!("only scalar IR is rewritten"),
        }
        results
    }

    fn get_result_types(&self, builder: &mut FoldingBuilder, exit: Label) -> Vec<Type> {
        let carried = self.transform.get_carried_values(builder, exit);
        [self.source.types(&self.source.labels[exit]), builder.function().types(&carried)].concat()
    }

    fn copy_scope(&mut self, builder: &mut FoldingBuilder, body: &Block, exit: Label) -> Values {
        let types = self.get_result_types(builder, exit);
        self.map_label(exit, builder.begin_scope(&types));
        self.copy_block(builder, body);
        builder.end()
    }

    fn copy_if(&mut self, builder: &mut FoldingBuilder, condition: Value, arms: [&Block; 2], exit: Label) -> Values {
        if let Some(bit) = builder.function().constant(condition) {
            return self.copy_scope(builder, arms[usize::from(bit == 0)], exit);
        }
        let (types, before) = (self.get_result_types(builder, exit), self.transform.get_carried_values(builder, exit));
        self.map_label(exit, builder.begin_if(condition, &types));
        self.copy_arm(builder, arms[0], Some((exit, 0)));
        builder.begin_else();
        self.transform.set_carried_values(exit, &before);
        self.copy_arm(builder, arms[1], Some((exit, 1)));
        builder.end()
    }

    /// Copies the loop `stmt`, starting it with the new values `args`, and returns its results.
    pub fn copy_loop(&mut self, builder: &mut FoldingBuilder, stmt: &Stmt, args: &[Value]) -> Values {
        let &Stmt::Loop { head, ref body, exit, .. } = stmt else { panic!("the statement is not a loop") };
        let types = self.get_result_types(builder, exit);
        let (new_head, new_exit) = builder.begin_loop(args, &types);
        self.labels[head] = Some((new_head, exit));
        self.map_label(exit, new_exit);
        let params = builder.function().labels[new_head].clone();
        self.receive_arguments(builder, head, exit, &params);
        self.copy_block(builder, body);
        builder.end()
    }

    /// Returns what a jump passes: its own arguments, and then the values that the target's construct carries.
    fn map_arguments(&self, builder: &mut FoldingBuilder, target: Label, construct: Label, args: &[Value]) -> Values {
        let mut args = self.map_values(builder, args);
        for (arg, &param) in args.iter_mut().zip(&self.source.labels[target]) {
            *arg = T::encode_argument(self, builder, param, *arg);
        }
        args.extend(self.transform.get_carried_values(builder, construct));
        args
    }

    /// The counterpart of [`Self::map_arguments`] at the label.
    fn receive_arguments(&mut self, builder: &mut FoldingBuilder, label: Label, construct: Label, args: &[Value]) {
        let params = &self.source.labels[label];
        for (&param, &arg) in params.iter().zip(args) {
            self.values[param] = Some(T::decode_argument(self, builder, param, arg));
        }
        self.transform.set_carried_values(construct, &args[params.len()..]);
    }
}
