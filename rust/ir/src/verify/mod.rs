//! Checks the rules of scalar and vector IR: scoping and labels here, and types and shapes in `types`.

#[cfg(test)]
mod tests;
mod types;

use crate::text::Printer;
use crate::{Block, Function, FunctionId, Label, Module, Op, Stmt, Type, Value};
use cranelift_entity::EntitySet;

type Result<T = ()> = std::result::Result<T, String>;

impl Module {
    /// Verifies every function and call, and that each kernel's function suits its parameters.
    pub fn verify(&self) -> Result {
        for function in self.functions.values() {
            function.verify(self.objects.len(), self.formats.len())?;
            function.verify_calls(|id| self.functions.get(id))?;
        }
        self.kernels.iter().try_for_each(|kernel| {
            let scalars: Vec<Type> = kernel.parameters.iter().flat_map(|parameter| parameter.kind.scalars()).collect();
            let matches = |it: &Function| it.types(&it.params) == scalars && it.labels[it.exit].is_empty();
            require(self.functions.get(kernel.function).is_some_and(matches), || {
                format!("the function of kernel {} does not match its parameters", kernel.name)
            })
        })
    }
}

impl Function {
    /// Checks everything but the signatures of callees. The error names the first rule that is broken, and where.
    pub fn verify(&self, object_count: usize, format_count: usize) -> Result {
        let mut verifier = Verifier {
            function: self,
            object_count,
            format_count,
            defined: EntitySet::new(),
            in_scope: EntitySet::new(),
            scope: Vec::new(),
            placed: EntitySet::new(),
            enclosing: EntitySet::new(),
            jumped_to: EntitySet::new(),
        };
        verifier.verify_function().map_err(|error| format!("in function {}: {error}", self.name))
    }

    pub fn verify_calls<'a>(&self, get_callee: impl Fn(FunctionId) -> Option<&'a Function>) -> Result {
        let mut result = Ok(());
        self.body.walk(&mut |stmt| {
            let Stmt::Call { results, function, args, .. } = stmt else { return };
            let matches = |callee: &Function| {
                types::are_assignable(self, args, callee, &callee.params)
                    && types::are_assignable(callee, &callee.labels[callee.exit], self, results)
                    && types::are_assignable(self, results, callee, &callee.labels[callee.exit])
            };
            if result.is_ok() && !get_callee(*function).is_some_and(matches) {
                let call = Printer::new(self).format_statement(stmt);
                result = Err(format!("in function {}: `{call}` does not match its callee", self.name));
            }
        });
        result
    }
}

struct Verifier<'a> {
    function: &'a Function,
    object_count: usize,
    format_count: usize,
    defined: EntitySet<Value>,
    in_scope: EntitySet<Value>,
    /// The values in scope, in order of definition.
    scope: Vec<Value>,
    placed: EntitySet<Label>,
    enclosing: EntitySet<Label>,
    jumped_to: EntitySet<Label>,
}

impl Verifier<'_> {
    fn verify_function(&mut self) -> Result {
        let function = self.function;
        self.define_bound(&function.params)?;
        self.enter_label(function.exit)?;
        self.verify_block(&function.body)?;
        self.define_bound(&function.labels[function.exit])
    }

    fn verify_block(&mut self, block: &Block) -> Result {
        let (function, outer_length) = (self.function, self.scope.len());
        for stmt in &block.stmts {
            let result = self.verify_uses(&function.operands(stmt)).and_then(|()| self.verify_types(stmt));
            result.map_err(|error| format!("{error}, in `{}`", Printer::new(function).format_statement(stmt)))?;
            self.verify_contents(stmt)?;
        }
        if let Some(jump) = &block.end {
            let result = require(self.enclosing.contains(jump.target), || "the label does not enclose the jump".into())
                .and_then(|()| self.verify_uses(&jump.args))
                .and_then(|()| self.verify_arguments(&jump.args, jump.target));
            result.map_err(|error| format!("{error}, in `{}`", Printer::new(function).format_jump(jump)))?;
            self.jumped_to.insert(jump.target);
        } else {
            let last_exit = block.stmts.last().and_then(Stmt::exit);
            require(last_exit.is_some_and(|exit| !self.jumped_to.contains(exit)), || {
                "a block whose end is reachable has no jump".into()
            })?;
        }
        self.leave_scope(outer_length);
        Ok(())
    }

    /// Checks a statement's blocks, and brings its results into scope.
    fn verify_contents(&mut self, stmt: &Stmt) -> Result {
        let labels = || stmt.exit().into_iter().chain(stmt.head());
        labels().try_for_each(|label| self.enter_label(label))?;
        let outer_length = self.scope.len();
        stmt.head().into_iter().try_for_each(|head| self.define_bound(&self.function.labels[head]))?;
        stmt.blocks().into_iter().try_for_each(|block| self.verify_block(block))?;
        self.leave_scope(outer_length);
        for label in labels() {
            self.enclosing.remove(label);
        }
        match stmt {
            Stmt::Let(value) => self.define(*value),
            _ => self.define_bound(self.function.results(stmt)),
        }
    }

    fn verify_uses(&self, values: &[Value]) -> Result {
        values.iter().try_for_each(|&value| {
            let is_leaf = self.function.op(value).is_leaf();
            require(if is_leaf { self.is_well_typed(value) } else { self.in_scope.contains(value) }, || {
                let problem = if is_leaf { "is invalid" } else { "is not in scope" };
                format!("{} {problem}", Printer::new(self.function).format_operand(value))
            })
        })
    }

    fn verify_arguments(&self, args: &[Value], label: Label) -> Result {
        require(types::are_assignable(self.function, args, self.function, &self.function.labels[label]), || {
            "the arguments do not match the label's parameters".into()
        })
    }

    fn define_bound(&mut self, values: &[Value]) -> Result {
        values.iter().try_for_each(|&value| {
            require(self.function.op(value) == Op::Bound, || "a parameter or result has an operation".into())?;
            self.define(value)
        })
    }

    fn define(&mut self, value: Value) -> Result {
        self.in_scope.insert(value);
        self.scope.push(value);
        require(self.defined.insert(value), || {
            format!("{} is defined twice", Printer::new(self.function).format_operand(value))
        })
    }

    fn leave_scope(&mut self, outer_length: usize) {
        for value in self.scope.drain(outer_length..) {
            self.in_scope.remove(value);
        }
    }

    fn enter_label(&mut self, label: Label) -> Result {
        self.enclosing.insert(label);
        require(self.placed.insert(label), || "a label belongs to two constructs".into())
    }
}

fn require(condition: bool, describe_error: impl FnOnce() -> String) -> Result {
    if condition { Ok(()) } else { Err(describe_error()) }
}
