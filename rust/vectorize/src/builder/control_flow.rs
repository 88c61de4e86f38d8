//! Blocks, branches and counted loops.

use super::Builder;
use clove_ir::{Block, Compare, Jump, Label, Shape, Stmt, Type, Value, Values};

pub fn jump(target: Label, args: &[Value]) -> Option<Jump> {
    Some(Jump { target, args: args.into() })
}

impl Builder<'_> {
    pub fn add_label(&self, params: &[Value]) -> Label {
        self.with_function(|function| function.labels.push(params.into()))
    }

    /// Returns the statements that `build` adds, as a block that ends with the jump that it returns.
    pub fn build_block(&self, build: impl FnOnce() -> Option<Jump>) -> Block {
        let (stmts, end) = self.capture(build);
        Block { stmts, end }
    }

    fn capture<T>(&self, build: impl FnOnce() -> T) -> (Vec<Stmt>, T) {
        let outer = std::mem::take(&mut self.state.borrow_mut().stmts);
        let result = build();
        (std::mem::replace(&mut self.state.borrow_mut().stmts, outer), result)
    }

    /// Adds an `if` whose arms compute corresponding values, and returns those of the arm that is taken.
    pub fn if_else(
        &self,
        condition: Value,
        then: impl FnOnce() -> Values,
        otherwise: impl FnOnce() -> Values,
    ) -> Values {
        if let Some(bit) = self.get_constant(condition) {
            return if bit == 1 { then() } else { otherwise() };
        }
        let arms = [self.capture(then), self.capture(otherwise)];
        let declare = |(&a, &b)| self.declare(self.ty(a), Shape::new(self.length(a).max(self.length(b)), None));
        let results: Values = arms[0].1.iter().zip(&arms[1].1).map(declare).collect();
        let exit = self.add_label(&results);
        let [then, otherwise] = arms.map(|(stmts, args)| Block { stmts, end: jump(exit, &args) });
        self.push(Stmt::If { condition, then, otherwise, exit });
        results
    }

    /// Adds an `if` without results.
    pub fn branch(&self, condition: Value, then: impl FnOnce(), otherwise: impl FnOnce()) {
        let then = || {
            then();
            Values::new()
        };
        self.if_else(condition, then, || {
            otherwise();
            Values::new()
        });
    }

    pub fn jump_if(&self, condition: Value, target: Label, args: &[Value]) {
        self.push(self.with_function(|function| function.create_conditional_jump(condition, target, args)));
    }

    /// Adds a loop over one `I64`. `iterate` returns its next value, and whether to run with that.
    pub fn do_while(&self, first: Value, iterate: impl FnOnce(Value) -> (Value, Value)) {
        let param = self.declare(Type::I64, Shape::Scalar);
        let (head, exit) = (self.add_label(&[param]), self.add_label(&[]));
        let body = self.build_block(|| {
            let (next, continues) = iterate(param);
            self.jump_if(continues, head, &[next]);
            jump(exit, &[])
        });
        self.push(Stmt::Loop { head, args: Values::from([first]), body, exit });
    }

    /// Adds a loop from `start` up to `end`, which is far from overflowing.
    pub fn for_range(&self, start: Value, end: Value, step: i64, body: impl FnOnce(Value)) {
        if self.get_constant(start) == Some(0)
            && self.get_constant(end).is_some_and(|end| (1..=step as u64).contains(&end))
        {
            return body(start);
        }
        let iterate = |counter| {
            body(counter);
            let next = self.add_constant(counter, step);
            (next, self.compare(Compare::ULt, next, end))
        };
        self.branch(self.compare(Compare::ULt, start, end), || self.do_while(start, iterate), || ());
    }
}
