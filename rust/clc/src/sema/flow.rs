//! The warnings that follow a function's control flow: variables that are read before they are set, and a missing
//! `return`.
//!
//! It makes one pass in source order. Where that is imprecise, as after a label or once an address has been taken, it
//! assumes that the program is right.

use super::Sema;
use crate::ast::{Block, Expr, ExprKind, Function, Node, Operation, Stmt, Variable};
use crate::options::Warnings;
use crate::source::Span;
use crate::types::Type;
use clove_ir::Binary;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ptr;

type Key<'a> = *const Variable<'a>;

impl<'a> Sema<'a> {
    /// `end` is the closing brace of the function.
    pub fn check_flow(self, function: &Function<'a>, body: Block<'a>, end: Span) {
        if self.is_library || !self.options.warnings.intersects(Warnings::UNINITIALIZED | Warnings::RETURN_TYPE) {
            return;
        }
        let mut flow = Flow { is_reachable: true, ..Flow::default() };
        flow.visit_block(body);
        flow.warnings.into_iter().for_each(|(span, text)| self.warn_optional(Warnings::UNINITIALIZED, span, text));
        let (name, result) = (function.name, function.signature.result);
        if flow.is_reachable && result != Type::Void {
            let message = format!("'{name}' can reach its end without returning a '{result}'");
            self.warn_optional(Warnings::RETURN_TYPE, end, message);
        }
    }
}

#[derive(Default)]
struct Flow<'a> {
    /// The variables that have no initializer, until one gets a warning.
    declarations: FxHashMap<Key<'a>, Declaration>,
    /// Those that every path to here sets, and the same in the order in which they were set.
    set_variables: FxHashSet<Key<'a>>,
    trail: Vec<Key<'a>>,
    is_reachable: bool,
    /// Whether a `break` leaves the innermost loop or switch, and whether a `continue` repeats the innermost loop.
    has_break: bool,
    has_continue: bool,
    depth: Depth,
    /// The opaque nodes that have been evaluated.
    evaluated: FxHashSet<*const Expr<'a>>,
    warnings: Vec<(Span, String)>,
}

#[derive(Clone, Copy, Default)]
struct Depth {
    branches: u32,
    loops: u32,
}

struct Declaration {
    depth: Depth,
    is_set_somewhere: bool,
}

impl<'a> Flow<'a> {
    fn visit_block(&mut self, block: Block<'a>) {
        block.stmts.iter().for_each(|&stmt| self.visit_statement(stmt));
    }

    fn visit_statement(&mut self, stmt: Stmt<'a>) {
        match stmt {
            Stmt::Expr(node) => self.visit(node),
            Stmt::Block(block) => self.visit_block(block),
            Stmt::If(arms, otherwise) => {
                let mut outcomes = Vec::new();
                for &(condition, block) in arms {
                    self.visit(condition);
                    if condition.as_constant() != Some(&[0]) {
                        outcomes.push(self.visit_arm(|flow| flow.visit_block(block)));
                    }
                    if condition.as_constant() == Some(&[1]) {
                        return self.join(outcomes);
                    }
                }
                outcomes.push(self.visit_arm(|flow| otherwise.into_iter().for_each(|block| flow.visit_block(block))));
                self.join(outcomes);
            }
            Stmt::Loop { condition, tests_first, body, step } => self.visit_loop(condition, tests_first, body, step),
            Stmt::Switch { selector, cases, body } => {
                self.visit(selector);
                let (outer_break, was_reachable) = (std::mem::take(&mut self.has_break), self.is_reachable);
                self.visit_block(body);
                let may_skip = was_reachable && cases.iter().all(|case| case.values.is_some());
                self.is_reachable |= std::mem::replace(&mut self.has_break, outer_break) || may_skip;
            }
            Stmt::Label(_) => {
                self.is_reachable = true;
                self.declarations.retain(|_, declaration| !declaration.is_set_somewhere);
            }
            Stmt::Return(_) | Stmt::Goto(_) | Stmt::Break | Stmt::Continue => {
                match stmt {
                    Stmt::Return(Some(value)) => self.visit(value),
                    // What follows a jump in the source may run before its target.
                    Stmt::Goto(_) => self.declarations.clear(),
                    Stmt::Break => self.has_break |= self.is_reachable,
                    Stmt::Continue => self.has_continue |= self.is_reachable,
                    _ => {}
                }
                self.is_reachable = false;
            }
        }
    }

    /// What the body sets on any path counts as set after the loop.
    fn visit_loop(&mut self, condition: Option<Node<'a>>, tests_first: bool, body: Block<'a>, step: Option<Node<'a>>) {
        let outer = (std::mem::take(&mut self.has_break), std::mem::take(&mut self.has_continue));
        let may_skip = self.is_reachable && tests_first;
        self.depth.loops += 1;
        condition.filter(|_| tests_first).inspect(|condition| self.visit(condition));
        self.visit_block(body);
        self.is_reachable |= self.has_continue;
        step.into_iter().chain(condition.filter(|_| !tests_first)).for_each(|node| self.visit(node));
        self.depth.loops -= 1;
        let is_endless = condition.is_none_or(|condition| condition.as_constant() == Some(&[1]));
        self.is_reachable = self.has_break || !is_endless && (may_skip || self.is_reachable);
        (self.has_break, self.has_continue) = outer;
    }

    /// Returns the variables that an arm sets, unless it never reaches its end, and undoes its effects.
    fn visit_arm(&mut self, visit: impl FnOnce(&mut Self)) -> Option<Vec<Key<'a>>> {
        let (trail_length, was_reachable) = (self.trail.len(), self.is_reachable);
        self.depth.branches += 1;
        visit(self);
        self.depth.branches -= 1;
        let variables = self.trail.split_off(trail_length);
        variables.iter().for_each(|variable| _ = self.set_variables.remove(variable));
        std::mem::replace(&mut self.is_reachable, was_reachable).then_some(variables)
    }

    fn join(&mut self, outcomes: Vec<Option<Vec<Key<'a>>>>) {
        let intersect = |a: Vec<Key<'a>>, b| {
            let b = FxHashSet::from_iter(b);
            a.into_iter().filter(|variable| b.contains(variable)).collect()
        };
        let common = outcomes.into_iter().flatten().reduce(intersect);
        self.is_reachable = common.is_some();
        common.into_iter().flatten().for_each(|variable| self.set(variable));
    }

    fn set(&mut self, variable: Key<'a>) {
        match self.declarations.get_mut(&variable) {
            Some(declaration) if declaration.depth.loops < self.depth.loops => _ = self.declarations.remove(&variable),
            Some(declaration) => {
                declaration.is_set_somewhere = true;
                self.trail.extend(self.set_variables.insert(variable).then_some(variable));
            }
            None => {}
        }
    }

    fn read(&mut self, variable: &'a Variable<'a>, span: Span) {
        let key = ptr::from_ref(variable);
        let Some(&Declaration { depth, is_set_somewhere }) = self.declarations.get(&key) else { return };
        // The condition may be the one under which it was set, or may be false until an earlier iteration has set it.
        let is_excused = depth.branches < self.depth.branches && (is_set_somewhere || depth.loops < self.depth.loops);
        if self.is_reachable && !is_excused && !self.set_variables.contains(&key) {
            let verb = if is_set_somewhere { "may be" } else { "is" };
            self.warnings.push((span, format!("'{}' {verb} uninitialized here", variable.name)));
            self.declarations.remove(&key);
        }
    }

    /// A long chain of operators nests on the left, so that side is walked in a loop.
    fn visit(&mut self, mut node: Node<'a>) {
        let mut pending = Vec::new();
        while let ExprKind::Op(_, &[first, ..]) | ExprKind::Sequence(first, _) | ExprKind::Conditional(first, ..) =
            node.kind
        {
            pending.push(std::mem::replace(&mut node, first));
        }
        pending.into_iter().chain([node]).rev().for_each(|node| self.visit_rest(node));
    }

    /// Visits a node without the operand that [`Self::visit`] has.
    fn visit_rest(&mut self, node: Node<'a>) {
        match node.kind {
            ExprKind::Declare(variable) => {
                self.declarations.insert(variable, Declaration { depth: self.depth, is_set_somewhere: false });
            }
            ExprKind::Address(variable) => _ = self.declarations.remove(&ptr::from_ref(variable)),
            ExprKind::Deref(pointer) => {
                // Copying an aggregate is no use of it.
                if let Some(variable) = self.visit_address(pointer).filter(|_| !node.ty.is_aggregate()) {
                    self.read(variable, node.span);
                }
            }
            ExprKind::Assign(target, value) => {
                self.visit(value);
                let lvalue = if let ExprKind::Swizzle(base, _) = target.kind { base } else { target };
                if let ExprKind::Deref(pointer) = lvalue.kind
                    && let Some(variable) = self.visit_address(pointer)
                {
                    self.set(variable);
                }
            }
            ExprKind::Conditional(_, then, otherwise) => {
                let outcomes = [then, otherwise].map(|arm| self.visit_arm(|flow| flow.visit(arm)));
                // Whether the operand of `&&` or `||` was evaluated often decides what is read next.
                outcomes.into_iter().flatten().flatten().for_each(|variable| self.set(variable));
            }
            ExprKind::Opaque(inner) if self.evaluated.insert(inner) => self.visit(inner),
            ExprKind::Sequence(_, operand) | ExprKind::Swizzle(operand, _) | ExprKind::IsInSpace(operand, _) => {
                self.visit(operand)
            }
            ExprKind::Op(_, [_, operands @ ..]) => operands.iter().for_each(|operand| self.visit(operand)),
            ExprKind::Concat(operands) | ExprKind::Call(_, operands) | ExprKind::Print(_, operands) => {
                operands.iter().for_each(|operand| self.visit(operand))
            }
            ExprKind::Initialize(_, entries) => entries.iter().for_each(|entry| self.visit(entry.value)),
            ExprKind::Block(block) => self.visit_block(block),
            _ => {}
        }
    }

    /// Visits the indices in the address of an access, and returns the variable that it is in, if that is known.
    fn visit_address(&mut self, mut pointer: Node<'a>) -> Option<&'a Variable<'a>> {
        loop {
            pointer = match pointer.kind {
                ExprKind::Address(variable) => return Some(variable),
                ExprKind::Opaque(inner) => inner,
                ExprKind::Op(Operation::Binary(Binary::Offset), &[base, offset]) => {
                    self.visit(offset);
                    base
                }
                _ => {
                    self.visit(pointer);
                    return None;
                }
            }
        }
    }
}
