//! Polls for cancellation in every loop and callee, which are the only ways for code to run for long.

use crate::Context;
use clove_ir::{Block, Function, Instruction, Opcode, Stmt, Values};

pub fn insert_cancellation_polls(function: &mut Function, _: &mut Context) -> bool {
    insert_polls(&mut function.body, !function.is_entry)
}

fn insert_polls(block: &mut Block, needs_poll: bool) -> bool {
    let mut has_changed = needs_poll;
    for stmt in &mut block.stmts {
        let is_loop = stmt.head().is_some();
        stmt.blocks_mut().into_iter().for_each(|inner| has_changed |= insert_polls(inner, is_loop));
    }
    if needs_poll {
        let poll = Instruction {
            opcode: Opcode::PollCancellation,
            operands: Values::new(),
            results: Values::new(),
            mask: None,
        };
        block.stmts.insert(0, Stmt::Instruction(poll));
    }
    has_changed
}
