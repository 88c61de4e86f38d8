//! Lowers statements to structured control flow, following the function's [plan](crate::ast::structurize).

use super::function::FunctionLowering;
use crate::ast::structurize::Region;
use crate::ast::{Block, Node, Stmt};
use crate::source::Result;
use clove_ir::{self as ir, Binary, Label, Value};

/// An `else if` is nested in the preceding `else` only up to this depth. Deeper chains are flattened.
const MAX_ELSE_DEPTH: usize = 16;

impl<'a> FunctionLowering<'a, '_, '_> {
    pub fn lower_block(&mut self, block: Block<'a>) -> Result<()> {
        let plan = self.jumps.blocks[block.index];
        let (mut regions, mut dispatch_statements) = (plan.regions, plan.dispatch_statements);
        let mut open: Vec<(usize, Label)> = Vec::new();
        self.depth += 1;
        for (index, &stmt) in block.stmts.iter().enumerate() {
            while let Some(region) = regions.first().filter(|region| region.start == index) {
                open.push((region.end, self.begin_region(region)));
                regions = &regions[1..];
            }
            match dispatch_statements.first() {
                Some(&(statement_index, numbers)) if statement_index == index => {
                    dispatch_statements = &dispatch_statements[1..];
                    self.lower_guarded_statement(stmt, Some(numbers))?;
                }
                Some(_) => self.lower_guarded_statement(stmt, None)?,
                None => self.lower_statement(stmt)?,
            }
            // A jump that is never evaluated, as in `typeof`, can put a region's end past the last statement.
            while let Some((_, exit)) = open.pop_if(|region| region.0.min(block.stmts.len()) == index + 1) {
                self.builder.jump(exit, &[]);
                self.builder.end();
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// Begins a region, and returns its exit label.
    fn begin_region(&mut self, region: &Region) -> Label {
        let exit = self.builder.create_label(&[]);
        let mut target = exit;
        if region.is_loop {
            target = self.builder.create_label(&[]);
            self.builder.begin_loop(target, &[], exit);
        } else {
            self.builder.begin_scope(exit);
        }
        region.labels.iter().for_each(|&label| self.targets[label] = Some(target));
        exit
    }

    pub fn lower_statement(&mut self, stmt: Stmt<'a>) -> Result<()> {
        match stmt {
            Stmt::Expr(node) => drop(self.lower_expression(node)?),
            Stmt::Block(block) => self.lower_block(block)?,
            Stmt::If(arms, otherwise) => self.lower_if_chain(arms, otherwise)?,
            Stmt::Loop { condition, tests_first, body, step } => self.lower_loop(condition, tests_first, body, step)?,
            Stmt::Switch { selector, cases, body } => self.lower_switch(selector, cases, body)?,
            Stmt::Label(label) if self.jumps.dispatch_numbers[label].is_some() => self.set_dispatch_label(0),
            Stmt::Label(_) => {}
            Stmt::Goto(label) => {
                self.jumps.dispatch_numbers[label].inspect(|&number| self.set_dispatch_label(number));
                self.emit_jump(self.targets[label]);
            }
            Stmt::Break => self.emit_jump(self.break_target),
            Stmt::Continue => self.emit_jump(self.continue_target),
            Stmt::Return(value) => self.lower_return(value)?,
        }
        Ok(())
    }

    fn emit_jump(&mut self, target: Option<Label>) {
        self.builder.jump(target.expect("the parser has checked that the jump has a target"), &[]);
    }

    pub fn emit_if(&mut self, condition: Value, then: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let exit = self.builder.create_label(&[]);
        self.builder.begin_if(condition, exit);
        then(self)?;
        self.builder.end();
        Ok(())
    }

    pub fn emit_exit_unless(&mut self, condition: Value, exit: Label) {
        match self.builder.function().constant(condition) {
            Some(0) => self.builder.jump(exit, &[]),
            Some(_) => {}
            None => {
                let (is_false, after) = (self.emit_not(condition), self.builder.create_label(&[]));
                self.builder.begin_if(is_false, after);
                self.builder.jump(exit, &[]);
                self.builder.end();
            }
        }
    }

    pub fn emit_not(&mut self, condition: Value) -> Value {
        let one = self.builder.constant(ir::Type::Bool, 1);
        self.builder.binary(Binary::Xor, condition, one)
    }

    fn lower_if_chain(&mut self, arms: &[(Node<'a>, Block<'a>)], otherwise: Option<Block<'a>>) -> Result<()> {
        let is_dispatched =
            arms.iter().map(|arm| &arm.1).chain(&otherwise).any(|block| self.get_entry_labels(*block).is_some());
        let is_flat = arms.len() > 1 && self.depth + arms.len() > MAX_ELSE_DEPTH;
        let (exit, depth) = (self.builder.create_label(&[]), self.depth);
        if is_flat {
            self.builder.begin_scope(exit);
        }
        for &(condition, block) in arms {
            let condition = if is_dispatched {
                self.lower_dispatch_condition(condition, self.get_entry_labels(block))?
            } else {
                self.lower_scalar(condition)?
            };
            let after = self.builder.create_label(&[]);
            self.builder.begin_if(condition, after);
            self.lower_block(block)?;
            if is_flat {
                self.builder.jump(exit, &[]);
                self.builder.end();
            } else {
                self.builder.begin_else();
                self.depth += 1;
            }
        }
        otherwise.map(|block| self.lower_block(block)).transpose()?;
        for _ in 0..if is_flat { 1 } else { arms.len() } {
            self.builder.end();
        }
        self.depth = depth;
        Ok(())
    }

    fn lower_loop(
        &mut self,
        condition: Option<Node<'a>>,
        tests_first: bool,
        body: Block<'a>,
        step: Option<Node<'a>>,
    ) -> Result<()> {
        let [head, exit, next] = [(); 3].map(|()| self.builder.create_label(&[]));
        self.builder.begin_loop(head, &[], exit);
        if let Some(condition) = condition.filter(|_| tests_first) {
            let is_true = match self.get_entry_labels(body) {
                None => self.lower_scalar(condition)?,
                entries => self.lower_dispatch_condition(condition, entries)?,
            };
            self.emit_exit_unless(is_true, exit);
        }
        let outer = (self.break_target.replace(exit), self.continue_target.replace(next));
        self.builder.begin_scope(next);
        self.lower_block(body)?;
        self.builder.end();
        (self.break_target, self.continue_target) = outer;
        step.map(|step| self.lower_expression(step)).transpose()?;
        if let Some(condition) = condition.filter(|_| !tests_first) {
            let is_true = self.lower_scalar(condition)?;
            self.emit_exit_unless(is_true, exit);
        }
        self.builder.end();
        Ok(())
    }
}
