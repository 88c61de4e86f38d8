//! Function declarations and definitions.

use super::Parser;
use super::declarator::Declarator;
use super::scope::Symbol;
use super::specifier::{Specifiers, StorageClass};
use crate::ast::{Body, Function, KernelAttributes, Linkage, Parameter};
use crate::lex::Token;
use crate::source::{Result, Span, fail};
use crate::types::Type;
use clove_ir::Space;
use std::cell::Cell;

impl<'a> Parser<'a, '_> {
    pub(super) fn declare_function(
        &mut self,
        name: Token<'a>,
        specifiers: &Specifiers<'a>,
        declarator: &Declarator<'a>,
    ) -> Result<&'a Function<'a>> {
        let Type::Function(&signature) = declarator.ty.ty else { return self.fail_expected("a function") };
        let Token { text, span, .. } = name;
        let linkage = match specifiers.storage_class {
            _ if self.sema.is_library => Linkage::Library,
            Some(StorageClass::Static) => Linkage::Static,
            _ if specifiers.is_inline => Linkage::Inline,
            _ => Linkage::External,
        };
        let is_overloadable = declarator.attributes.is_overloadable;
        self.declare(name, Symbol::Function)?;
        let overloads = self.functions.entry(text).or_default();
        let is_same = |previous: &&Function<'a>| {
            previous.signature.is_same_overload(&signature) || !(is_overloadable || previous.is_overloadable)
        };
        let function = overloads.iter().copied().find(is_same).unwrap_or_else(|| {
            let (linkage, kernel, body) = (Cell::new(linkage), Cell::new(None), Cell::new(None));
            let function = Function { name: text, span, signature, linkage, is_overloadable, kernel, body };
            *overloads.push_mut(self.sema.arena.alloc(function))
        });
        let previous = Type::Function(&function.signature);
        if !previous.is_compatible(declarator.ty.ty) {
            fail!(span, "'{text}' was previously declared as '{previous}'");
        }
        if function.linkage.get() == Linkage::External {
            function.linkage.set(linkage);
        }
        if specifiers.is_kernel || function.kernel.get().is_some() {
            if signature.result != Type::Void {
                fail!(span, "a kernel must return 'void'");
            }
            declarator.parameters.iter().try_for_each(check_kernel_parameter)?;
            let (old, new) = (function.kernel.get().unwrap_or_default(), declarator.attributes.kernel);
            let required_local_size = new.required_local_size.or(old.required_local_size);
            let text = if new.text.is_empty() { old.text } else { new.text };
            function.kernel.set(Some(KernelAttributes {
                required_local_size,
                required_sub_group_size: new.required_sub_group_size.or(old.required_sub_group_size),
                text,
            }));
        }
        Ok(function)
    }

    pub(super) fn define_function(
        &mut self,
        function: &'a Function<'a>,
        span: Span,
        parameters: &'a [Parameter<'a>],
    ) -> Result<()> {
        if function.body.get().is_some() {
            fail!(span, "'{}' is already defined", function.name);
        }
        if function.signature.result != Type::Void {
            self.sema.require_size(function.signature.result, span)?;
        }
        (self.body.function, self.body.has_error) = (Some(function), false);
        let block = self.parse_block(false, |this| {
            for &Parameter { variable, .. } in parameters {
                if !matches!(variable.ty.get().ty, Type::Image(..)) {
                    this.sema.require_size(variable.ty.get().ty, variable.span)?;
                }
                this.symbols.insert(variable.name, Symbol::Variable(variable));
            }
            this.parse_compound_statement()
        })?;
        let body = std::mem::take(&mut self.body);
        if body.has_error {
            return Ok(());
        }
        self.sema.check_flow(function, block, self.tokens[self.position - 1].span);
        let jumps = body.structurizer.finish(self.sema.arena)?;
        function.body.set(Some(self.sema.arena.alloc(Body { parameters, block, jumps })));
        self.definitions.functions.push(function);
        Ok(())
    }

    /// Parses the declaration of the function that a library item defines.
    pub fn parse_library_signature(&mut self) -> Result<(&'a Function<'a>, &'a [Parameter<'a>])> {
        let specifiers = self.parse_specifiers()?;
        let declarator = self.parse_declarator(&specifiers)?;
        let function = self.declare_function(self.require_name(&declarator)?, &specifiers, &declarator)?;
        Ok((function, declarator.parameters))
    }

    pub fn parse_library_body(mut self, function: &'a Function<'a>) -> Result<()> {
        let (_, parameters) = self.parse_library_signature()?;
        // In its own body, the function's name refers to all its overloads.
        self.symbols = Default::default();
        self.define_function(function, function.span, parameters)
    }
}

fn check_kernel_parameter(Parameter { variable, .. }: &Parameter) -> Result<()> {
    match variable.ty.get().ty {
        Type::Pointer(pointee) if matches!(pointee.qualifiers.space(), Space::Private | Space::Generic) => {
            fail!(variable.span, "a kernel's pointer parameter must point to global, constant or local memory")
        }
        ty @ (Type::BOOL | Type::Event) => fail!(variable.span, "a kernel cannot have a parameter of type '{ty}'"),
        _ => Ok(()),
    }
}
