//! Jumps to [dispatched](crate::ast::structurize) labels, through a variable that holds the label's number.

use super::function::FunctionLowering;
use super::memory::Address;
use crate::ast::structurize::LabelRange;
use crate::ast::{Block, Node, Stmt};
use crate::source::Result;
use crate::types::{Scalar, Type};
use clove_ir::{self as ir, Binary, Value};

impl<'a> FunctionLowering<'a, '_, '_> {
    pub fn create_dispatch_variable(&mut self) -> Result<()> {
        if self.jumps.dispatch_numbers.iter().any(Option::is_some) {
            self.dispatch_variable = Some(self.create_temporary("(label)", Type::INT, self.source.span)?);
            self.set_dispatch_label(0);
        }
        Ok(())
    }

    pub fn get_entry_labels(&self, block: Block) -> Option<LabelRange> {
        self.jumps.blocks[block.index].entries
    }

    pub fn get_dispatch_address(&mut self) -> Address {
        self.make_address(self.dispatch_variable.expect("the function has a dispatched label"), self.source.span)
    }

    pub fn set_dispatch_label(&mut self, number: u32) {
        let (address, number) = (self.get_dispatch_address(), self.builder.constant(ir::Type::I32, number.into()));
        self.emit_store(address, &[number]);
    }

    /// Returns whether the dispatch variable is in the range. It is 0 while no dispatch is in progress.
    pub fn emit_dispatch_test(&mut self, (first, last): LabelRange) -> Value {
        let address = self.get_dispatch_address();
        let number = self.emit_load(address, Scalar::Int, 1)[0];
        self.emit_range_test(number, (first.into(), last.into()))
    }

    /// Lowers a statement that is skipped during a dispatch to a label outside it.
    pub fn lower_guarded_statement(&mut self, stmt: Stmt<'a>, inside: Option<LabelRange>) -> Result<()> {
        let mut executes = self.emit_dispatch_test((0, 0));
        if let Some(numbers) = inside {
            let contains_label = self.emit_dispatch_test(numbers);
            executes = self.builder.binary(Binary::Or, executes, contains_label);
        }
        self.emit_if(executes, |this| this.lower_statement(stmt))
    }

    /// Returns the value of `condition` or, during a dispatch, whether the label is among those that it guards.
    pub fn lower_dispatch_condition(&mut self, condition: Node<'a>, guarded: Option<LabelRange>) -> Result<Value> {
        let (is_idle, exit) = (self.emit_dispatch_test((0, 0)), self.builder.create_label(&[ir::Type::Bool]));
        self.builder.begin_if(is_idle, exit);
        let is_true = self.lower_scalar(condition)?;
        self.builder.jump(exit, &[is_true]);
        self.builder.begin_else();
        let contains_label = self.emit_dispatch_test(guarded.unwrap_or((0, 0)));
        self.builder.jump(exit, &[contains_label]);
        Ok(self.builder.end()[0])
    }
}
