//! Declarations of types and variables, in any scope.

use super::Parser;
use super::declarator::Declarator;
use super::scope::Symbol;
use super::specifier::{Specifiers, StorageClass};
use crate::ast::{ExprKind, InitializerEntry, Stmt, Storage, Variable};
use crate::lex::{Kind, Token};
use crate::source::{Result, Span, fail};
use crate::types::{Qualified, Qualifiers, Type, get_space_name};
use clove_ir::Space;

impl<'a> Parser<'a, '_> {
    pub(super) fn parse_declaration(&mut self) -> Result<()> {
        if self.eat(";") || self.parse_static_assertion()? {
            return Ok(());
        }
        let specifiers = self.parse_specifiers()?;
        if specifiers.is_deduced {
            return self.declare_deduced_variable(specifiers.ty.qualifiers);
        }
        let mut has_more = !self.next_is(";");
        while has_more {
            let declarator = self.parse_declarator(&specifiers)?;
            let name = self.require_name(&declarator)?;
            match declarator.ty.ty {
                _ if specifiers.storage_class == Some(StorageClass::Typedef) => {
                    self.declare_typedef(name, &declarator)?
                }
                Type::Function(_) => {
                    let function = self.declare_function(name, &specifiers, &declarator)?;
                    if self.next_is("{") && self.body.function.is_none() {
                        return self.define_function(function, name.span, declarator.parameters);
                    }
                }
                _ => self.declare_variable(name, &specifiers, declarator.ty)?,
            }
            has_more = self.eat(",");
        }
        self.expect(";")
    }

    /// Parses a `_Static_assert`, and returns whether there was one.
    pub(super) fn parse_static_assertion(&mut self) -> Result<bool> {
        let span = self.peek().span;
        if !self.eat("_Static_assert") {
            return Ok(false);
        }
        self.expect("(")?;
        let is_true = self.parse_integer_constant()? != 0;
        let message =
            if self.eat(",") && self.peek().kind == Kind::String { self.parse_string_literals()? } else { Vec::new() };
        if !is_true {
            fail!(span, "static assertion failed: {}", String::from_utf8_lossy(&message));
        }
        self.expect(")")?;
        self.expect(";").map(|()| true)
    }

    fn declare_deduced_variable(&mut self, qualifiers: Qualifiers) -> Result<()> {
        let (name, sema) = (self.parse_name()?, self.sema);
        self.expect("=")?;
        let value = sema.to_rvalue(self.parse_assignment()?)?;
        if self.body.function.is_none() || qualifiers.space() != Space::Private {
            fail!(name.span, "only a private variable can have '__auto_type'");
        }
        sema.require_size(value.ty, value.span)?;
        let variable =
            sema.create_variable(name.text, Qualified { ty: value.ty, qualifiers }, Storage::Private, name.span);
        let initializer = ExprKind::Initialize(variable, sema.arena.alloc([InitializerEntry { offset: 0, value }]));
        self.push_statement(Stmt::Expr(sema.build_node(initializer, Type::Void, name.span)));
        self.declare(name, Symbol::Variable(variable))?;
        self.expect(";")
    }

    fn declare_typedef(&mut self, name: Token<'a>, declarator: &Declarator<'a>) -> Result<()> {
        let mut ty = declarator.ty;
        let alignment = declarator.attributes.alignment.map(|alignment| alignment.ilog2() as u8);
        ty.qualifiers.alignment_log2 = alignment.or(ty.qualifiers.alignment_log2);
        if let Type::Record(record) = ty.ty
            && record.name.get().is_empty()
        {
            record.name.set(name.text);
        }
        self.declare(name, Symbol::Typedef(ty))
    }

    fn declare_variable(&mut self, name: Token<'a>, specifiers: &Specifiers<'a>, mut ty: Qualified<'a>) -> Result<()> {
        let Token { text, span, .. } = name;
        let has_linkage = self.body.function.is_none() || specifiers.storage_class == Some(StorageClass::Extern);
        let is_static = has_linkage || specifiers.storage_class == Some(StorageClass::Static);
        let has_globals = self.sema.options.is_version_2_or_later();
        if is_static && ty.qualifiers.space.is_none() && (ty.qualifiers.is_const || ty.ty == Type::Sampler) {
            if ty.ty != Type::Sampler && !has_globals {
                self.sema.warn(span, format!("'{text}' has no address space, and defaults to 'constant'"));
            }
            ty.qualifiers.space = Some(Space::Constant);
        }
        if is_static && has_globals {
            ty.qualifiers.space.get_or_insert(Space::Global);
        }
        let is_in_kernel =
            self.sema.is_library || self.body.function.is_some_and(|function| function.kernel.get().is_some());
        let storage = match ty.qualifiers.space() {
            _ if specifiers.is_kernel => fail!(span, "only a function can be a kernel"),
            Space::Constant => Storage::External,
            Space::Global if is_static && has_globals => Storage::External,
            Space::Local if is_in_kernel && !has_linkage => Storage::Local,
            _ if is_static && has_globals => fail!(span, "'{text}' must be 'global' or 'constant'"),
            _ if is_static => fail!(
                span,
                "'{text}' must be 'constant': mutable program-scope and static variables require -cl-std=CL3.0"
            ),
            Space::Private => Storage::Private,
            space => fail!(span, "a variable of this function cannot be '{}'", get_space_name(space)),
        };

        let mut variable = self.sema.create_variable(text, ty, storage, span);
        if has_linkage {
            variable = *self.globals.entry(text).or_insert(variable);
            if !variable.ty.get().ty.is_compatible(ty.ty) {
                fail!(span, "'{text}' was previously declared as '{}'", variable.ty.get().ty);
            }
            if ty.ty.size().is_some() {
                variable.ty.set(ty);
            }
        }
        self.declare(name, Symbol::Variable(variable))?;
        let was_undefined = matches!(variable.storage.get(), Storage::External);
        if self.eat("=") {
            self.parse_variable_initializer(variable, span)?;
        } else if specifiers.storage_class != Some(StorageClass::Extern) {
            match ty.qualifiers.space() {
                Space::Constant => fail!(span, "'{text}' is in constant memory, so it requires an initializer"),
                // A later declaration may still have an initializer.
                Space::Global if was_undefined => variable.storage.set(Storage::Global(&[])),
                Space::Private if !self.sema.is_library => {
                    self.push_statement(Stmt::Expr(self.sema.build_node(ExprKind::Declare(variable), Type::Void, span)))
                }
                _ => {}
            }
            self.sema.require_size(ty.ty, span)?;
        }
        let is_defined = was_undefined && !matches!(variable.storage.get(), Storage::External);
        if is_defined && has_linkage && specifiers.storage_class != Some(StorageClass::Static) {
            self.definitions.variables.push(variable);
        }
        Ok(())
    }

    fn parse_variable_initializer(&mut self, variable: &'a Variable<'a>, span: Span) -> Result<()> {
        let is_private = match variable.storage.get() {
            Storage::Private => true,
            Storage::External | Storage::Global([]) => false,
            Storage::Local => fail!(span, "a variable in local memory cannot have an initializer"),
            Storage::Constant(_) | Storage::Global(_) | Storage::Text(_) => {
                fail!(span, "'{}' is already defined", variable.name)
            }
        };
        let start = self.position;
        let entries = self.parse_initializer(variable)?;
        let Qualified { ty, qualifiers } = variable.ty.get();
        let dynamic = entries.iter().find(|entry| !entry.value.is_static());
        let is_constant = dynamic.is_none() && qualifiers.is_read_only() && !qualifiers.is_volatile;
        if is_constant && !ty.is_aggregate() {
            variable.constant.set(entries.last().and_then(|entry| entry.value.as_constant()));
        }
        if let Some(entry) = dynamic.filter(|_| !is_private) {
            fail!(entry.value.span, "the initializer of '{}' must be a constant", variable.name);
        }
        if is_private && !(is_constant && ty.is_aggregate()) {
            self.push_statement(Stmt::Expr(self.sema.build_node(
                ExprKind::Initialize(variable, entries),
                Type::Void,
                span,
            )));
        } else if qualifiers.space() == Space::Global {
            variable.storage.set(Storage::Global(entries));
        } else if self.tokens[start].kind == Kind::String && ty.base_element().size() == Some(1) {
            let bytes = entries.iter().map(|entry| entry.value.as_constant().map_or(0, |bits| bits[0] as u8));
            variable.storage.set(Storage::Text(self.sema.arena.alloc_slice_fill_iter(bytes)));
        } else {
            // A private table that is never modified needs no copy for each work-item.
            variable.storage.set(Storage::Constant(entries));
        }
        Ok(())
    }

    /// Parses the library item that defines the constant `name`.
    pub fn parse_library_variable(mut self, name: &str) -> Result<&'a Variable<'a>> {
        self.parse_declaration()?;
        self.globals.get(name).copied().map_or_else(|| self.fail_expected("a variable"), Ok)
    }
}
