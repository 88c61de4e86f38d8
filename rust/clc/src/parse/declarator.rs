//! Declarators: the pointers, arrays and parameter lists around a name.

use super::Parser;
use super::attribute::{Attributes, VectorSize};
use super::scope::Symbol;
use super::specifier::Specifiers;
use crate::ast::{ExprKind, Parameter, Storage};
use crate::lex::Token;
use crate::limits;
use crate::source::{Result, fail};
use crate::types::{Qualified, Qualifiers, Scalar, Signature, Type};
use clove_ir::Space;

pub struct Declarator<'a> {
    pub name: Option<Token<'a>>,
    pub ty: Qualified<'a>,
    /// The parameters, if it declares a function.
    pub parameters: &'a [Parameter<'a>],
    /// Including those of the specifiers.
    pub attributes: Attributes<'a>,
}

enum Derivation<'a> {
    Pointer(Qualifiers),
    Array(Option<u64>),
    Function(&'a [Parameter<'a>]),
}

impl<'a> Parser<'a, '_> {
    pub(super) fn parse_declarator(&mut self, specifiers: &Specifiers<'a>) -> Result<Declarator<'a>> {
        let start = self.peek().span;
        let mut declarator =
            Declarator { name: None, ty: specifiers.ty, parameters: &[], attributes: specifiers.attributes };
        let derivations = self.with_nesting(|this| this.parse_derivations(&mut declarator))?;
        self.parse_attributes(&mut declarator.attributes)?;
        let span = declarator.name.map_or(start, |name| name.span);
        let Declarator { ty, parameters, attributes, .. } = &mut declarator;
        if let Some(size) = attributes.vector {
            let width = match size {
                VectorSize::Components(count) => count,
                VectorSize::Bytes(bytes) => bytes / ty.ty.scalar().size(),
            };
            match (ty.ty, width) {
                (Type::Number(scalar, 1), 2..=4 | 8 | 16) if scalar != Scalar::Bool => {
                    ty.ty = Type::Number(scalar, width as u8)
                }
                _ => fail!(span, "there is no vector of {width} '{}'", ty.ty),
            }
        }
        let arena = self.sema.arena;
        for derivation in derivations {
            *ty = match (derivation, ty.ty) {
                (_, Type::Function(_)) => fail!(span, "OpenCL C has no function pointers"),
                (_, Type::Image(..)) => fail!(span, "an image can only be a parameter"),
                (Derivation::Pointer(qualifiers), _) => Qualified { ty: self.make_declared_pointer(*ty), qualifiers },
                (Derivation::Array(length), element) => {
                    self.sema.require_size(element, span)?;
                    Qualified { ty: Type::Array(arena.alloc(element), length), ..*ty }
                }
                (Derivation::Function(_), Type::Array(..)) => fail!(span, "a function cannot return an array"),
                (Derivation::Function(list), result) => {
                    *parameters = list;
                    let parameters =
                        arena.alloc_slice_fill_iter(list.iter().map(|parameter| parameter.variable.ty.get().ty));
                    Type::Function(arena.alloc(Signature { result, parameters })).into()
                }
            };
            self.check_limits(ty.ty)?;
        }
        Ok(declarator)
    }

    fn make_declared_pointer(&self, mut pointee: Qualified<'a>) -> Type<'a> {
        pointee.qualifiers.space =
            pointee.qualifiers.space.or(self.sema.options.is_version_2_or_later().then_some(Space::Generic));
        self.sema.make_pointer_type(pointee)
    }

    /// Returns the derivations in the order in which they apply to the type of the specifiers.
    fn parse_derivations(&mut self, declarator: &mut Declarator<'a>) -> Result<Vec<Derivation<'a>>> {
        let mut derivations = Vec::new();
        self.parse_attributes(&mut declarator.attributes)?;
        while self.eat("*") {
            self.increase_nesting()?;
            let mut qualifiers = Qualifiers::default();
            self.parse_qualifiers(&mut qualifiers, &mut declarator.attributes)?;
            derivations.push(Derivation::Pointer(qualifiers));
        }
        let mut inner = Vec::new();
        if self.next_is("^") {
            fail!(self.peek().span, "blocks are not supported");
        } else if self.is_name(self.peek()) {
            declarator.name = Some(self.next());
        } else if self.next_is("(") && self.peek_second().text != ")" && !self.starts_type(self.peek_second()) {
            inner = self.parse_parenthesized(|this| this.parse_derivations(declarator))?;
        }
        let mut suffixes = Vec::new();
        while self.next_is("[") || self.next_is("(") {
            self.increase_nesting()?;
            suffixes.push(if self.next().text == "[" {
                self.parse_array_length()?
            } else {
                self.with_scope(Self::parse_parameters)?
            });
        }
        derivations.extend(suffixes.into_iter().rev().chain(inner));
        Ok(derivations)
    }

    fn parse_array_length(&mut self) -> Result<Derivation<'a>> {
        self.eat("static");
        self.parse_qualifiers(&mut Qualifiers::default(), &mut Attributes::default())?;
        self.eat("static");
        if self.eat("]") {
            return Ok(Derivation::Array(None));
        }
        let length = self.parse_assignment().and_then(|length| self.sema.to_rvalue(length))?;
        self.expect("]")?;
        match length.as_integer().map(u64::try_from) {
            Some(Ok(length)) => Ok(Derivation::Array(Some(length))),
            Some(Err(_)) => fail!(length.span, "the length of an array cannot be negative"),
            None => fail!(
                length.span,
                "the length of an array must be a constant integer: OpenCL C has no variable-length arrays"
            ),
        }
    }

    fn parse_parameters(&mut self) -> Result<Derivation<'a>> {
        let mut parameters = self.parse_list(")", Self::parse_parameter)?;
        if let Some(void) = parameters.iter().find(|parameter| parameter.variable.ty.get().ty == Type::Void) {
            if parameters.len() > 1 || !void.variable.name.is_empty() {
                fail!(void.variable.span, "a parameter cannot be 'void'");
            }
            parameters.clear();
        }
        Ok(Derivation::Function(self.sema.arena.alloc_slice_copy(&parameters)))
    }

    fn parse_parameter(&mut self) -> Result<Parameter<'a>> {
        let start = self.peek();
        if start.text == "..." {
            fail!(start.span, "OpenCL C has no variadic functions");
        }
        let specifiers = self.parse_specifiers()?;
        let Declarator { name, mut ty, .. } = self.parse_declarator(&specifiers)?;
        let span = name.unwrap_or(start).span;
        let stars = "*".repeat(count_indirections(ty.ty).saturating_sub(count_indirections(specifiers.ty.ty)));
        match ty.ty {
            Type::Function(_) => fail!(span, "OpenCL C has no function pointers"),
            Type::Array(&element, _) => ty = self.make_declared_pointer(Qualified { ty: element, ..ty }).into(),
            Type::Image(..) | Type::Sampler => ty.qualifiers.space = None,
            _ if ty.qualifiers.space() != Space::Private => fail!(span, "a parameter must be in private memory"),
            _ => {}
        }
        let variable = self.sema.create_variable(name.map_or("", |name| name.text), ty, Storage::Private, span);
        if let Some(name) = name {
            self.declare(name, Symbol::Variable(variable))?;
        }
        Ok(Parameter { variable, type_name: self.sema.arena.alloc_str(&[specifiers.type_name, &stars].concat()) })
    }

    pub(super) fn require_name(&self, declarator: &Declarator<'a>) -> Result<Token<'a>> {
        declarator.name.map_or_else(|| self.fail_expected("a name"), Ok)
    }

    pub(super) fn parse_type_name(&mut self) -> Result<Qualified<'a>> {
        let specifiers = self.parse_specifiers()?;
        match self.parse_declarator(&specifiers)? {
            Declarator { name: Some(name), .. } => fail!(name.span, "unexpected '{}' in a type", name.text),
            Declarator { ty, .. } => Ok(ty),
        }
    }

    pub(super) fn parse_typeof_operand(&mut self) -> Result<Qualified<'a>> {
        if self.starts_type(self.peek()) {
            return self.parse_type_name();
        }
        let node = self.parse_expression()?;
        let ty = match node.kind {
            ExprKind::Deref(pointer) if node.is_lvalue => pointer.ty.pointee().unwrap_or(node.ty.into()),
            _ => self.sema.to_rvalue(node)?.ty.into(),
        };
        // A variable of the type `typeof(a[i])` does not inherit the address space of `a`.
        Ok(Qualified { qualifiers: Qualifiers { space: None, ..ty.qualifiers }, ..ty })
    }

    pub(super) fn check_limits(&self, ty: Type) -> Result<()> {
        self.check_depth(ty.nesting_depth())?;
        if ty.size().is_some_and(|size| size > limits::MAX_TYPE_BYTES) {
            fail!(self.peek().span, "'{ty}' is larger than the limit of {} GiB", limits::MAX_TYPE_BYTES >> 30);
        }
        Ok(())
    }
}

/// Returns the number of pointer and array levels of `ty`.
fn count_indirections(ty: Type) -> usize {
    match ty {
        Type::Pointer(Qualified { ty: inner, .. }) | Type::Array(inner, _) => 1 + count_indirections(*inner),
        _ => 0,
    }
}
