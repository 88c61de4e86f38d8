//! Expressions. A chain of binary operators is parsed in a loop, so its length has no limit.

use super::Parser;
use super::scope::Symbol;
use crate::ast::{Expr, ExprKind, Node, Stmt, Storage};
use crate::lex::{Kind, Token, get_precedence, literal};
use crate::source::{Result, Span, fail};
use crate::types::{Qualified, Scalar, Type};
use clove_ir::Space;

impl<'a> Parser<'a, '_> {
    pub(super) fn parse_expression(&mut self) -> Result<Node<'a>> {
        let mut node = self.parse_assignment()?;
        while self.eat(",") {
            let next = self.parse_assignment()?;
            node = self.sema.build_sequence(self.sema.to_rvalue(node)?, self.sema.to_rvalue(next)?);
        }
        Ok(node)
    }

    pub(super) fn parse_assignment(&mut self) -> Result<Node<'a>> {
        let left = self.parse_conditional()?;
        let operator = self.peek();
        if !matches!(operator.text, "=" | "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>=") {
            return Ok(left);
        }
        self.next();
        let right = self.with_nesting(Self::parse_assignment)?;
        if operator.text == "=" {
            self.sema.check_assignment(left, right, operator.span)
        } else {
            self.sema.check_compound_assignment(operator, left, right)
        }
    }

    pub(super) fn parse_integer_constant(&mut self) -> Result<i128> {
        let node = self.with_nesting(Self::parse_conditional).and_then(|node| self.sema.to_rvalue(node))?;
        match node.as_integer() {
            Some(value) => Ok(value),
            None => fail!(node.span, "expected a constant integer"),
        }
    }

    /// Parses a non-negative integer constant.
    pub(super) fn parse_count(&mut self) -> Result<u64> {
        let span = self.peek().span;
        u64::try_from(self.parse_integer_constant()?).or_else(|_| fail!(span, "expected a non-negative integer"))
    }

    fn parse_conditional(&mut self) -> Result<Node<'a>> {
        let mut condition = self.parse_binary(1)?;
        let span = self.peek().span;
        if !self.eat("?") {
            return Ok(condition);
        }
        self.with_nesting(|this| {
            let then = if this.next_is(":") {
                condition = this.sema.build_opaque(this.sema.to_rvalue(condition)?);
                condition
            } else {
                this.parse_expression()?
            };
            this.expect(":")?;
            let otherwise = this.parse_conditional()?;
            this.sema.check_conditional(condition, then, otherwise, span)
        })
    }

    fn parse_binary(&mut self, min_precedence: u8) -> Result<Node<'a>> {
        let mut left = self.parse_unary()?;
        while let Some(precedence) = get_precedence(self.peek().text).filter(|&precedence| precedence >= min_precedence)
        {
            let operator = self.next();
            let right = self.with_nesting(|this| this.parse_binary(precedence + 1))?;
            left = self.sema.check_binary(operator, left, right)?;
        }
        Ok(left)
    }

    fn parse_unary(&mut self) -> Result<Node<'a>> {
        let (token, sema) = (self.peek(), self.sema);
        let operand = |this: &mut Self| {
            this.next();
            this.with_nesting(Self::parse_unary)
        };
        match token.text {
            "+" | "-" | "~" | "!" => sema.check_unary(token, operand(self)?),
            "++" | "--" => sema.check_increment(token, operand(self)?, false),
            "*" => sema.check_dereference(operand(self)?, token.span),
            "&" => sema.check_address_of(operand(self)?, token.span),
            "sizeof" | "vec_step" | "_Alignof" | "__alignof" | "__alignof__" => {
                self.with_nesting(Self::parse_type_trait)
            }
            "(" if self.starts_type(self.peek_second()) => self.with_nesting(|this| {
                let ty = this.parse_parenthesized(Self::parse_type_name)?;
                this.parse_cast(ty, token.span)
            }),
            _ => self.parse_primary().and_then(|node| self.parse_postfix(node)),
        }
    }

    /// Parses `sizeof`, `_Alignof` or `vec_step`.
    fn parse_type_trait(&mut self) -> Result<Node<'a>> {
        let Token { text, span, .. } = self.next();
        let ty = if self.next_is("(") && self.starts_type(self.peek_second()) {
            let ty = self.parse_parenthesized(Self::parse_type_name)?;
            if self.next_is("{") { self.parse_cast(ty, span)?.ty.into() } else { ty }
        } else {
            self.parse_unary()?.ty.into()
        };
        let (result, value) = match (text, ty.ty) {
            ("vec_step", Type::Number(_, width)) => (Type::INT, width.next_power_of_two().into()),
            ("vec_step", other) => fail!(span, "vec_step requires a scalar or a vector, not '{other}'"),
            // An image is an opaque handle, which has a pointer's size and alignment.
            (_, Type::Image(..)) => (Type::ULONG, 8),
            ("sizeof", Type::Void) => (Type::ULONG, 1),
            ("sizeof", other) => (Type::ULONG, self.sema.require_size(other, span)?),
            _ => (Type::ULONG, ty.alignment()),
        };
        Ok(self.sema.build_constant(result, value, span))
    }

    /// Parses what follows a parenthesized type: a compound literal, a vector literal or the operand of a cast.
    fn parse_cast(&mut self, ty: Qualified<'a>, span: Span) -> Result<Node<'a>> {
        let sema = self.sema;
        let literal = if self.next_is("{") {
            self.parse_compound_literal(ty, span)?
        } else if ty.ty.is_vector()
            && self.next_is("(")
            && !self.starts_type(self.peek_second())
            && self.peek_second().text != "{"
        {
            self.next();
            match self.parse_list(")", Self::parse_assignment)?[..] {
                // Unlike a cast, a literal does not turn `true` into -1.
                [only] if only.ty == Type::BOOL => {
                    sema.convert_implicitly(sema.promote_integer(sema.to_rvalue(only)?), ty.ty)?
                }
                [only] => sema.convert_explicitly(only, ty.ty, span)?,
                ref operands => sema.build_vector(ty.ty, operands, false, span)?,
            }
        } else {
            return sema.convert_explicitly(self.parse_unary()?, ty.ty, span);
        };
        self.parse_postfix(literal)
    }

    fn parse_compound_literal(&mut self, ty: Qualified<'a>, span: Span) -> Result<Node<'a>> {
        let sema = self.sema;
        let variable = sema.create_variable("(literal)", ty, Storage::Private, span);
        let entries = self.parse_initializer(variable)?;
        let is_static = entries.iter().all(|entry| entry.value.is_static());
        match ty.qualifiers.space() {
            Space::Private => Ok(sema.build_temporary(variable, entries)),
            Space::Constant if is_static => {
                variable.storage.set(Storage::Constant(entries));
                Ok(sema.build_deref(sema.build_address(variable, span), span))
            }
            Space::Global if is_static && self.body.function.is_none() => {
                variable.storage.set(Storage::Global(entries));
                Ok(sema.build_deref(sema.build_address(variable, span), span))
            }
            _ => fail!(span, "a compound literal must be private, or constant with constant values"),
        }
    }

    fn parse_postfix(&mut self, mut node: Node<'a>) -> Result<Node<'a>> {
        let (sema, outer) = (self.sema, self.nesting);
        while matches!(self.peek().text, "[" | "(" | "." | "->" | "++" | "--") {
            self.increase_nesting()?;
            let token = self.next();
            node = match token.text {
                "[" => {
                    let index = self.parse_expression()?;
                    self.expect("]")?;
                    sema.check_subscript(node, index, token.span)?
                }
                "(" => self.parse_call(node)?,
                "." | "->" => {
                    let base = if token.text == "." { node } else { sema.check_dereference(node, token.span)? };
                    let name = self.parse_name()?;
                    sema.check_member(base, name.text, name.span)?
                }
                _ => sema.check_increment(token, node, true)?,
            };
        }
        self.nesting = outer;
        Ok(node)
    }

    fn parse_primary(&mut self) -> Result<Node<'a>> {
        let (token, sema) = (self.peek(), self.sema);
        let span = token.span;
        match (token.kind, token.text) {
            (Kind::Number, _) => {
                let is_single = sema.options.single_precision_constants && !sema.is_library;
                let (ty, bits) =
                    literal::parse_number(self.next(), if is_single { Scalar::Float } else { Scalar::Double })?;
                Ok(sema.build_constant(ty.into(), bits, span))
            }
            (Kind::Character, _) => {
                Ok(sema.build_constant(Type::INT, literal::parse_character(self.next())? as u64, span))
            }
            (Kind::String, _) => self.parse_string_literals().map(|bytes| self.build_string_literal(&bytes, span)),
            (_, "(") if self.peek_second().text == "{" => self.parse_parenthesized(Self::parse_statement_expression),
            (_, "(") => self.parse_parenthesized(Self::parse_expression),
            (_, "_Generic") => {
                self.next();
                self.parse_parenthesized(Self::parse_generic_selection)
            }
            (_, "^") => fail!(span, "blocks are not supported"),
            _ if self.is_name(token) && self.lookup_type(token.text).is_none() => self.parse_identifier(),
            _ => self.fail_expected("an expression"),
        }
    }

    fn parse_identifier(&mut self) -> Result<Node<'a>> {
        let (Token { text: name, span, .. }, sema) = (self.next(), self.sema);
        let variable = match (self.symbols.get(name), name) {
            (Some(Symbol::Variable(variable)), _) => variable,
            (Some(Symbol::Enumerator(value)), _) => return Ok(sema.arena.alloc(Expr { span, ..*value })),
            (None, "true" | "false") => return Ok(sema.build_constant(Type::BOOL, (name == "true").into(), span)),
            (None, "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__") => {
                return Ok(
                    self.build_string_literal(self.body.function.map_or("", |function| function.name).as_bytes(), span)
                );
            }
            (None, _) if let Some((ty, bits)) = self.bindings.lookup_constant(name) => {
                return Ok(sema.build_constant(ty, bits, span));
            }
            (None, _)
                if sema.is_library
                    && let Some(variable) = self.library.get_variable(name)? =>
            {
                variable
            }
            (None, _) if !self.next_is("(") && !self.is_builtin(name) => {
                fail!(span, "'{name}' is not declared{}", self.suggest_value(name))
            }
            _ => return Ok(sema.build_node(ExprKind::Callee(name), Type::Void, span)),
        };
        Ok(sema.build_deref(sema.build_address(variable, span), span))
    }

    /// Returns the bytes of one or more adjacent string literals.
    pub(super) fn parse_string_literals(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while self.peek().kind == Kind::String {
            bytes.extend(literal::parse_string(self.next())?);
        }
        Ok(bytes)
    }

    fn build_string_literal(&self, bytes: &[u8], span: Span) -> Node<'a> {
        let sema = self.sema;
        let ty = Type::Array(&Type::Number(Scalar::Char, 1), Some(bytes.len() as u64 + 1)).in_space(Space::Constant);
        let variable = sema.create_variable("(string)", ty, Storage::Text(sema.arena.alloc_slice_copy(bytes)), span);
        sema.build_deref(sema.build_address(variable, span), span)
    }

    fn parse_statement_expression(&mut self) -> Result<Node<'a>> {
        let span = self.peek().span;
        if self.body.function.is_none() {
            fail!(span, "a statement expression must be inside a function");
        }
        let block = self.parse_block(true, Self::parse_compound_statement)?;
        let ty = if let Some(Stmt::Expr(last)) = block.stmts.last() { last.ty } else { Type::Void };
        Ok(self.sema.build_node(ExprKind::Block(block), ty, span))
    }

    fn parse_generic_selection(&mut self) -> Result<Node<'a>> {
        let controlling = self.parse_assignment().and_then(|node| self.sema.to_rvalue(node))?;
        let (mut selected, mut default) = (None, None);
        while self.eat(",") {
            let ty = if self.eat("default") { None } else { Some(self.parse_type_name()?.ty) };
            self.expect(":")?;
            let value = Some(self.parse_assignment()?);
            match ty {
                Some(ty) if ty.is_compatible(controlling.ty) => selected = selected.or(value),
                Some(_) => {}
                None => default = value,
            }
        }
        selected
            .or(default)
            .map_or_else(|| fail!(controlling.span, "_Generic has no association for '{}'", controlling.ty), Ok)
    }
}
