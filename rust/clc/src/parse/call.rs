//! Calls: name lookup among the program's functions and the built-ins.

use super::Parser;
use crate::ast::{ExprKind, Linkage, Node};
use crate::library;
use crate::sema::Builtin;
use crate::sema::overload::Candidate;
use crate::source::{Result, Span, fail};

impl<'a> Parser<'a, '_> {
    /// Parses the arguments after the opening parenthesis.
    pub(super) fn parse_call(&mut self, callee: Node<'a>) -> Result<Node<'a>> {
        let (sema, span) = (self.sema, callee.span);
        let ExprKind::Callee(name) = callee.kind else { fail!(span, "'{}' is not a function", callee.ty) };
        let arguments = self.parse_list(")", |this| sema.to_rvalue(this.parse_assignment()?))?;
        let declared = self.symbols.get(name).and_then(|_| self.functions.get(name)).map_or(&[][..], Vec::as_slice);
        let declared: Vec<Candidate> = declared.iter().map(|&function| Candidate { function, lift: None }).collect();
        match declared[..] {
            [only] if !only.function.is_overloadable => self.check_function_call(only, &arguments, span),
            [] if let Some(builtin) = self.lookup_builtin(name) => {
                sema.check_builtin_call(name, builtin, &arguments, span, &mut |helper, arguments| {
                    self.check_overloaded_call(helper, Vec::new(), true, arguments, span)
                })
            }
            [] if sema.is_library
                && let Some(name) = name.strip_prefix("__") =>
            {
                if name == "barrier" {
                    self.body.structurizer.add_barrier(self.body.position());
                }
                sema.check_primitive(name, &arguments, span)
            }
            [] if let Some(name) = resolve_builtin_alias(name) => {
                self.check_overloaded_call(name, Vec::new(), false, &arguments, span)
            }
            _ => self.check_overloaded_call(name, declared, sema.is_library, &arguments, span),
        }
    }

    fn lookup_builtin(&self, name: &str) -> Option<Builtin<'a>> {
        Builtin::from_name(name, |name| self.lookup_builtin_type(name))
    }

    pub(super) fn is_builtin(&self, name: &str) -> bool {
        self.lookup_builtin(name).is_some() || library::has_function(name)
    }

    fn check_overloaded_call(
        &mut self,
        name: &'a str,
        mut candidates: Vec<Candidate<'a>>,
        includes_helpers: bool,
        arguments: &[Node<'a>],
        span: Span,
    ) -> Result<Node<'a>> {
        self.library.add_candidates(name, includes_helpers, arguments, &mut candidates)?;
        if candidates.is_empty() {
            let optional = ["sub_group_", "work_group_", "read_pipe", "write_pipe", "enqueue_"];
            let is_optional = optional.iter().any(|start| name.starts_with(start));
            let hint = if is_optional { ", and no optional built-in of that name is supported" } else { "" };
            fail!(span, "the function '{name}' is not declared{hint}{}", self.suggest_function(name));
        }
        let mut selected = self.sema.resolve_overload(name, &candidates, arguments, span)?;
        if self.sema.options.relaxes_math && selected.function.linkage.get() == Linkage::Library {
            let mut helpers = Vec::new();
            self.library.add_candidates(
                self.sema.arena.alloc_str(&format!("relaxed_{name}")),
                true,
                &[],
                &mut helpers,
            )?;
            let helper = helpers.iter().find(|it| it.function.signature == selected.function.signature);
            selected.function = helper.map_or(selected.function, |helper| helper.function);
        }
        self.library.define_function(selected.function)?;
        self.check_function_call(selected, arguments, span)
    }

    fn check_function_call(&mut self, callee: Candidate<'a>, arguments: &[Node<'a>], span: Span) -> Result<Node<'a>> {
        if callee.function.body.get().is_none_or(|body| body.jumps.has_barrier) {
            self.body.structurizer.add_barrier(self.body.position());
        }
        self.sema.check_call(callee, arguments, span)
    }
}

/// Returns the library function that a name such as `__builtin_sin` or `__builtin_sinf` refers to.
fn resolve_builtin_alias(name: &str) -> Option<&str> {
    let name = name.strip_prefix("__builtin_")?;
    [Some(name), name.strip_suffix('f')].into_iter().flatten().find(|name| library::has_function(name))
}
