//! Jump threading: merges the branch of an `&&` or `||` with the branch that tests its result.
//!
//! Otherwise what the second operand loaded is out of scope afterwards, and a loop's first test is hidden.

use super::Context;
use crate::analysis::count_uses;
use clove_ir::{Binary, Block, Function, Jump, Op, Stmt, Type, Value, Values};
use cranelift_entity::SecondaryMap;

pub fn thread_jumps(function: &mut Function, _: &mut Context) -> bool {
    let (use_counts, mut body) = (count_uses(function), std::mem::take(&mut function.body));
    let has_changed = Threader { function, use_counts }.thread_block(&mut body);
    function.body = body;
    has_changed
}

struct Threader<'a> {
    function: &'a mut Function,
    use_counts: SecondaryMap<Value, u32>,
}

impl Threader<'_> {
    /// Goes backwards, so that one traversal threads a long chain.
    fn thread_block(&mut self, block: &mut Block) -> bool {
        let (mut reversed, mut has_changed) = (Vec::new(), false);
        for mut stmt in std::mem::take(&mut block.stmts).into_iter().rev() {
            stmt.blocks_mut().into_iter().for_each(|inner| has_changed |= self.thread_block(inner));
            has_changed |= self.thread_branch(&mut stmt, &mut reversed).is_some();
            reversed.push(stmt);
        }
        block.stmts = reversed.into_iter().rev().collect();
        has_changed
    }

    /// Moves the test, which is the last of `following`, into the arm of `first` that computes its condition.
    fn thread_branch(&mut self, first: &mut Stmt, following: &mut Vec<Stmt>) -> Option<()> {
        let function = &*self.function;
        let Stmt::If { then, otherwise, exit, .. } = first else { return None };
        let &[result] = &function.labels[*exit][..] else { return None };
        let get_argument = |arm: &Block| arm.end.as_ref().filter(|jump| jump.target == *exit).map(|jump| jump.args[0]);
        let (short, long) = if then.stmts.is_empty() { (then, otherwise) } else { (otherwise, then) };
        let (fixed, computed) = (function.constant(get_argument(short)?)?, get_argument(long)?);
        let mut jump_count = 0;
        long.walk_jumps(&mut |jump| jump_count += u32::from(jump.target == *exit));
        let negation = match following.last()? {
            Stmt::Let(value) if matches!(function.op(*value), Op::Binary(Binary::Xor, a, b) if a == result && function.constant(b) == Some(1)) => {
                Some(*value)
            }
            _ => None,
        };
        let position = following.len().checked_sub(1 + usize::from(negation.is_some()))?;
        let Stmt::If { condition, then, otherwise, exit: after } = &following[position] else { return None };
        let [if_true, if_false] = if negation.is_some() { [otherwise, then] } else { [then, otherwise] };
        let shortcut = if fixed == 1 { if_true } else { if_false };
        let is_only_use = *condition == negation.unwrap_or(result)
            && self.use_counts[*condition] == 1
            && self.use_counts[result] == 1;
        if !is_only_use
            || function.ty(result) != Type::Bool
            || jump_count > 1
            || !short.stmts.is_empty()
            || !shortcut.stmts.is_empty()
        {
            return None;
        }
        let shortcut: Option<Jump> = shortcut.end.clone();
        (*exit, short.end, long.end) = (*after, shortcut, None);
        let Some(Stmt::If { then, otherwise, .. }) = following.drain(position..).next() else {
            unreachable!("it was matched above")
        };
        let [then, otherwise] = if negation.is_some() { [otherwise, then] } else { [then, otherwise] };
        long.stmts.push(Stmt::If {
            condition: computed,
            then,
            otherwise,
            exit: self.function.labels.push(Values::new()),
        });
        Some(())
    }
}
