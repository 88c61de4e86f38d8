//! Splits a large function into functions of bounded complexity, so that LLVM's time is linear in the kernel's size.
//!
//! The innermost blocks are split first, so a loop that is small enough stays in one piece.

mod interface;

use crate::Context;
use crate::cost::CodeSize;
use clove_ir::{Block, Function, Stmt, Value, Variable};
use clove_opt::analysis::{count_uses, for_each_use};
use cranelift_entity::SecondaryMap;
use interface::{Interface, find_variable};

const MAX_COMPLEXITY: u64 = 8000;

pub fn outline_large_blocks(function: &mut Function, context: &mut Context) -> bool {
    let mut variable_use_counts = SecondaryMap::new();
    function.body.walk(&mut |stmt| find_variable(stmt).into_iter().for_each(|it| variable_use_counts[it] += 1));
    let (use_counts, mut body) = (count_uses(function), std::mem::take(&mut function.body));
    let mut outliner = Outliner { function, context, use_counts, variable_use_counts };
    outliner.split_block(&mut body);
    function.body = body;
    !context.new_functions.is_empty()
}

struct Outliner<'a, 'c> {
    /// Without its body.
    function: &'a mut Function,
    context: &'a mut Context<'c>,
    use_counts: SecondaryMap<Value, u32>,
    variable_use_counts: SecondaryMap<Variable, u32>,
}

impl Outliner<'_, '_> {
    /// Returns the complexity that remains.
    fn split_block(&mut self, block: &mut Block) -> u64 {
        let complexities: Vec<u64> = block.stmts.iter_mut().map(|stmt| self.split_statement(stmt)).collect();
        let total = complexities.iter().sum();
        let max_complexity = MAX_COMPLEXITY * self.context.objects.specialization.tier.get_budget_factor();
        if total <= max_complexity {
            return total;
        }
        let piece_complexity = total / total.div_ceil(max_complexity);
        let (mut piece, mut complexity) = (Vec::new(), 0);
        for (stmt, stmt_complexity) in std::mem::take(&mut block.stmts).into_iter().zip(complexities) {
            piece.push(stmt);
            complexity += stmt_complexity;
            if complexity >= piece_complexity {
                block.stmts.extend(self.outline(std::mem::take(&mut piece)));
                complexity = 0;
            }
        }
        if piece.is_empty() && block.end.is_none() {
            piece.push(self.function.create_infinite_loop());
        }
        block.stmts.append(&mut piece);
        let mut remaining_complexity = 0;
        block.walk(&mut |stmt| remaining_complexity += self.get_complexity(stmt));
        remaining_complexity
    }

    fn split_statement(&mut self, stmt: &mut Stmt) -> u64 {
        self.get_complexity(stmt) + stmt.blocks_mut().into_iter().map(|block| self.split_block(block)).sum::<u64>()
    }

    fn get_complexity(&self, stmt: &Stmt) -> u64 {
        CodeSize::of_statement(self.function, stmt, self.context.target).get_complexity()
    }

    /// Moves `stmts` to a new function, and returns the statements that call it.
    fn outline(&mut self, stmts: Vec<Stmt>) -> Vec<Stmt> {
        let block = Block { stmts, end: None };
        let interface = Interface::compute(self.function, &block, &mut self.use_counts, &mut self.variable_use_counts);
        let callee = interface.build_callee(self.function, self.context, &block);
        let id = self.context.add_function(callee);
        let call = interface.build_call(self.function, id);
        for stmt in &call {
            for_each_use(self.function, stmt, |operand| self.use_counts[operand] += 1);
            find_variable(stmt).into_iter().for_each(|variable| self.variable_use_counts[variable] += 1);
        }
        call
    }
}
