//! Measures vector IR by what LLVM will spend on it.

use clove_ir::{Function, Opcode, Shape, Stmt};
use clove_opt::Program;
use clove_target::Target;
use std::iter::Sum;

#[derive(Clone, Copy, Default)]
pub struct CodeSize {
    /// One for each register that a statement computes.
    instructions: u64,
    branches: u64,
    loops: u64,
}

impl CodeSize {
    pub fn of_program(program: &Program, target: &Target) -> Self {
        let mut sizes = Vec::new();
        for function in program.functions() {
            function.body.walk(&mut |stmt| sizes.push(Self::of_statement(function, stmt, target)));
        }
        sizes.into_iter().sum()
    }

    /// Excludes the statement's blocks.
    pub fn of_statement(function: &Function, stmt: &Stmt, target: &Target) -> Self {
        let count_registers = |&value| match function.shape(value) {
            Shape::Vector(length) => (function.ty(value).bytes() * length).div_ceil(target.register_size).into(),
            _ => 1,
        };
        let is_branch = match stmt {
            Stmt::Instruction(it) => matches!(it.opcode, Opcode::CheckBounds(_) | Opcode::PollCancellation),
            _ => matches!(stmt, Stmt::If { .. } | Stmt::Call { .. }),
        };
        Self {
            instructions: function.results(stmt).iter().map(count_registers).sum::<u64>().max(1),
            branches: is_branch.into(),
            loops: matches!(stmt, Stmt::Loop { .. } | Stmt::WorkItems { .. }).into(),
        }
    }

    /// Returns a number of machine instructions, to which LLVM's time is proportional while functions are small.
    pub fn estimate_instructions(self) -> u64 {
        self.instructions + 8 * self.branches + 8 * self.loops
    }

    /// Returns a measure of one function, in whose square LLVM's time grows once it is large.
    pub fn get_complexity(self) -> u64 {
        self.instructions + 30 * self.branches + 400 * self.loops
    }
}

impl Sum for CodeSize {
    fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
        sizes.fold(Self::default(), |a, b| Self {
            instructions: a.instructions + b.instructions,
            branches: a.branches + b.branches,
            loops: a.loops + b.loops,
        })
    }
}
