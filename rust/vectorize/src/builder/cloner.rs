//! Duplicates statements, with new values and labels.

use super::Builder;
use clove_ir::{Block, Jump, Label, Op, Stmt, Value, Values};
use rustc_hash::{FxHashMap, FxHashSet};

/// The builder may be that of another function, if every value and label that is used but a leaf has a mapping.
pub struct Cloner<'a> {
    pub builder: &'a Builder<'a>,
    values: FxHashMap<Value, Value>,
    labels: FxHashMap<Label, Label>,
}

/// Adds the replacement of a statement and returns true, or returns false to have it cloned.
type Replace<'a, 'r> = &'r mut dyn FnMut(&mut Cloner<'a>, &Stmt) -> bool;

impl<'a> Cloner<'a> {
    pub fn new(builder: &'a Builder<'a>) -> Self {
        Self { builder, values: FxHashMap::default(), labels: FxHashMap::default() }
    }

    pub fn get_value(&self, value: Value) -> Value {
        let (source, (ty, op)) = (self.builder.source, self.builder.source.values[value]);
        match self.values.get(&value) {
            Some(&clone) => clone,
            None if op.is_leaf() => self.builder.emit(ty, op, source.shape(value)),
            None => value,
        }
    }

    pub fn map_value(&mut self, source: Value, clone: Value) {
        self.values.insert(source, clone);
    }

    pub fn map_label(&mut self, source: Label, clone: Label) {
        self.labels.insert(source, clone);
    }

    /// Maps `values` to new ones, and returns those.
    pub fn redeclare(&mut self, values: &[Value]) -> Values {
        let clones = self.builder.declare_like_source(values);
        self.values.extend(values.iter().copied().zip(clones.iter().copied()));
        clones
    }

    pub fn clone_label(&mut self, label: Label) -> Label {
        let params = self.redeclare(&self.builder.source.labels[label]);
        let clone = self.builder.add_label(&params);
        self.map_label(label, clone);
        clone
    }

    pub fn clone_block(&mut self, block: &Block, replace: Replace<'a, '_>) -> Block {
        self.builder.build_block(|| {
            block.stmts.iter().for_each(|stmt| self.clone_statement(stmt, replace));
            let Jump { target, args } = block.end.as_ref()?;
            let args = args.iter().map(|&arg| self.get_value(arg)).collect();
            Some(Jump { target: *self.labels.get(target).unwrap_or(target), args })
        })
    }

    pub fn clone_statement(&mut self, stmt: &Stmt, replace: Replace<'a, '_>) {
        self.builder.inherit_location(stmt);
        match stmt {
            _ if replace(self, stmt) => {}
            Stmt::Let(value) => _ = self.clone_operation(*value),
            _ => {
                let labels: Vec<_> =
                    stmt.exit().into_iter().chain(stmt.head()).map(|it| self.clone_label(it)).collect();
                let mut clone = stmt.map_blocks(|block| self.clone_block(block, replace));
                clone.labels_mut().into_iter().zip(labels).for_each(|(label, new)| *label = new);
                self.builder.push(self.remap(clone));
            }
        }
    }

    /// Returns a statement that is not a `Let` with its operands mapped and its results redeclared.
    pub fn remap(&mut self, mut stmt: Stmt) -> Stmt {
        stmt.for_each_operand_mut(|operand| *operand = self.get_value(*operand));
        let results = stmt.results_mut();
        results.copy_from_slice(&self.redeclare(results));
        stmt
    }

    fn clone_operation(&mut self, value: Value) -> Value {
        let source = self.builder.source;
        let mut op = source.op(value).map_operands(|operand| self.get_value(operand));
        if let Op::Shuffle(.., id) = &mut op {
            *id = self.builder.with_function(|function| function.shuffles.push(source.shuffles[*id].clone()));
        }
        let clone = self.builder.emit(source.ty(value), op, source.shape(value));
        self.map_value(value, clone);
        clone
    }

    /// Computes `value` here, by cloning the operations that it depends on among those that are `out_of_scope`.
    pub fn rematerialize(&mut self, value: Value, out_of_scope: &FxHashSet<Value>) -> Value {
        if self.values.contains_key(&value) || !out_of_scope.contains(&value) {
            return self.get_value(value);
        }
        for operand in self.builder.source.op(value).operands() {
            self.rematerialize(operand, out_of_scope);
        }
        self.clone_operation(value)
    }
}
