//! Statements. Every nested statement gets its own block, which is the unit of structurization.

use super::Parser;
use super::attribute::Attributes;
use super::recovery::Construct;
use crate::ast::structurize::{Position, Structurizer};
use crate::ast::{Block, Case, Function, Node, Stmt};
use crate::lex::{Kind, Token};
use crate::options::Warnings;
use crate::source::{Result, fail};
use crate::types::{Scalar, Type};
use rustc_hash::FxHashMap;

/// The state of a function's body while it is parsed.
#[derive(Default)]
pub struct BodyState<'a> {
    pub function: Option<&'a Function<'a>>,
    pub structurizer: Structurizer,
    /// The index of each open block, and its statements so far.
    blocks: Vec<(usize, Vec<Stmt<'a>>)>,
    labels: FxHashMap<&'a str, usize>,
    switches: Vec<SwitchState>,
    loop_depth: u32,
    pub has_error: bool,
}

/// What error recovery restores.
pub struct Checkpoint {
    is_in_function: bool,
    block_count: usize,
    switch_count: usize,
}

struct SwitchState {
    body: usize,
    selector: Scalar,
    cases: Vec<Case>,
}

impl BodyState<'_> {
    pub fn create_checkpoint(&self) -> Checkpoint {
        Checkpoint {
            is_in_function: self.function.is_some(),
            block_count: self.blocks.len(),
            switch_count: self.switches.len(),
        }
    }

    pub fn restore(&mut self, checkpoint: Checkpoint) {
        if !checkpoint.is_in_function {
            *self = Self::default();
        }
        self.blocks.truncate(checkpoint.block_count);
        self.switches.truncate(checkpoint.switch_count);
    }

    /// Returns the position of the statement that is being parsed.
    pub fn position(&self) -> Option<Position> {
        self.blocks.last().map(|(block, stmts)| Position { block: *block, index: stmts.len() })
    }
}

impl<'a> Parser<'a, '_> {
    pub(super) fn push_statement(&mut self, stmt: Stmt<'a>) {
        self.body.blocks.last_mut().expect("statements are inside blocks").1.push(stmt);
    }

    pub(super) fn parse_block(
        &mut self,
        is_expression: bool,
        parse_contents: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Block<'a>> {
        let index = self.body.structurizer.add_block(self.body.position(), is_expression);
        self.body.blocks.push((index, Vec::new()));
        self.with_scope(parse_contents)?;
        let (_, stmts) = self.body.blocks.pop().expect("the block is still open");
        Ok(Block { index, stmts: self.sema.arena.alloc_slice_copy(&stmts) })
    }

    pub(super) fn parse_compound_statement(&mut self) -> Result<()> {
        self.expect("{")?;
        while !self.eat("}") {
            if self.peek().kind == Kind::End {
                return self.fail_expected("'}'");
            }
            self.parse_statement()?;
        }
        Ok(())
    }

    fn parse_substatement(&mut self) -> Result<Block<'a>> {
        self.parse_block(false, |this| {
            if this.next_is("{") { this.parse_compound_statement() } else { this.parse_statement() }
        })
    }

    fn parse_statement(&mut self) -> Result<()> {
        self.recover(Construct::Statement, Self::parse_labeled_statement).map(drop)
    }

    fn parse_labeled_statement(&mut self) -> Result<()> {
        let mut has_label = false;
        while self.parse_label()? {
            has_label = true;
        }
        let start = self.position;
        self.parse_attributes(&mut Attributes::default())?;
        let (token, second) = (self.peek(), self.peek_second());
        let stmt = match token.text {
            "}" if has_label => return Ok(()),
            "{" => Stmt::Block(self.parse_substatement()?),
            "if" => return self.parse_if(),
            "for" => Stmt::Block(self.parse_block(false, Self::parse_for)?),
            "while" | "do" => self.parse_while()?,
            "switch" => self.parse_switch()?,
            "goto" | "break" | "continue" | "return" => self.parse_jump()?,
            "asm" | "__asm" | "__asm__" if self.symbols.get(token.text).is_none() => {
                return self.parse_empty_assembly();
            }
            ";" => return self.expect(";"),
            _ if token.text == "_Static_assert" || self.starts_type(token) => {
                self.position = start;
                return self.parse_declaration();
            }
            _ if self.is_name(token) && second.kind == Kind::Identifier && self.symbols.get(token.text).is_none() => {
                return self.fail_unknown_type(token);
            }
            _ => {
                let value = self.parse_rvalue()?;
                self.expect(";")?;
                Stmt::Expr(value)
            }
        };
        self.push_statement(stmt);
        Ok(())
    }

    /// Skips an `asm` statement without instructions, which is only a hint to an optimizer.
    fn parse_empty_assembly(&mut self) -> Result<()> {
        let span = self.next().span;
        self.parse_qualifiers(&mut Default::default(), &mut Attributes::default())?;
        let start = self.position;
        self.expect("(")?;
        if !self.parse_string_literals()?.trim_ascii().is_empty() {
            fail!(span, "inline assembly is not supported");
        }
        self.position = start;
        self.skip_balanced()?;
        self.expect(";")
    }

    fn parse_rvalue(&mut self) -> Result<Node<'a>> {
        self.parse_expression().and_then(|node| self.sema.to_rvalue(node))
    }

    fn parse_condition(&mut self) -> Result<Node<'a>> {
        self.warn_of_assignment();
        self.parse_expression().and_then(|node| self.sema.to_bool(node))
    }

    /// Warns if the condition that starts here has a `=` outside any brackets.
    fn warn_of_assignment(&mut self) {
        let start = self.position;
        while self.sema.options.warnings.contains(Warnings::PARENTHESES) && !matches!(self.peek().text, ")" | ";") {
            if self.next_is("=") {
                let message = "the condition is an assignment; compare with '==', or put it in parentheses";
                self.sema.warn_optional(Warnings::PARENTHESES, self.peek().span, message.into());
            }
            if self.skip_balanced().is_err() {
                break;
            }
        }
        self.position = start;
    }

    /// Parses what a statement has in parentheses. After an error in that, the statement's body is still checked.
    fn parse_head(&mut self, parse: fn(&mut Self) -> Result<Node<'a>>) -> Result<Node<'a>> {
        let span = self.peek().span;
        if !self.next_is("(") {
            return self.fail_expected("'('");
        }
        let node = self.recover(Construct::Parenthesized, |this| this.parse_parenthesized(parse))?;
        Ok(node.unwrap_or_else(|| self.sema.build_constant(Type::LONG, 0, span)))
    }

    /// Parses a label, and returns whether there was one.
    fn parse_label(&mut self) -> Result<bool> {
        let token = self.peek();
        let label = match token.text {
            "case" | "default" => self.parse_case_label()?,
            _ if self.peek_second().text == ":" && self.is_name(token) => self.parse_label_name()?,
            _ => return Ok(false),
        };
        self.expect(":")?;
        if !self.body.structurizer.define_label(label, self.body.position().expect("a block is open")) {
            fail!(token.span, "the label '{}' is already defined", token.text);
        }
        self.push_statement(Stmt::Label(label));
        Ok(true)
    }

    fn parse_label_name(&mut self) -> Result<usize> {
        let name = self.parse_name()?;
        Ok(*self.body.labels.entry(name.text).or_insert_with(|| self.body.structurizer.add_label(name.span)))
    }

    fn parse_case_label(&mut self) -> Result<usize> {
        let Token { text, span, .. } = self.next();
        let mut values = None;
        if text == "case" {
            let first = self.parse_integer_constant()?;
            values = Some((first, if self.eat("...") { self.parse_integer_constant()? } else { first }));
        }
        let Some(switch) = self.body.switches.last_mut() else { fail!(span, "'{text}' is not in a switch") };
        let (min, max) = switch.selector.range();
        let wrap = |value: i128| (value - min).rem_euclid(max - min + 1) + min;
        let label = self.body.structurizer.add_label(span);
        self.body.structurizer.add_case(label, switch.body);
        switch.cases.push(Case { values: values.map(|(first, last)| (wrap(first), wrap(last))), label, span });
        Ok(label)
    }

    fn parse_if(&mut self) -> Result<()> {
        let (mut arms, mut otherwise) = (Vec::new(), None);
        while self.eat("if") {
            let condition = self.parse_head(Self::parse_condition)?;
            // In the library, a branch that a constant condition excludes need not be valid for the current type
            // arguments.
            match condition.as_constant().filter(|_| self.sema.is_library) {
                Some([0]) => self.skip_statement()?,
                Some(_) => {
                    otherwise = Some(self.parse_substatement()?);
                    if self.eat("else") {
                        self.skip_statement()?;
                    }
                    break;
                }
                None => arms.push((condition, self.parse_substatement()?)),
            }
            if !self.eat("else") {
                break;
            }
            if !self.next_is("if") {
                otherwise = Some(self.parse_substatement()?);
                break;
            }
        }
        self.push_statement(Stmt::If(self.sema.arena.alloc_slice_copy(&arms), otherwise));
        Ok(())
    }

    fn skip_statement(&mut self) -> Result<()> {
        match self.peek().text {
            "{" => self.skip_balanced(),
            keyword @ ("if" | "for" | "while" | "switch") => {
                self.next();
                self.skip_balanced()?;
                self.skip_statement()?;
                if keyword == "if" && self.eat("else") { self.skip_statement() } else { Ok(()) }
            }
            _ => {
                while !self.eat(";") {
                    self.skip_balanced()?;
                }
                Ok(())
            }
        }
    }

    fn parse_loop_body(&mut self) -> Result<Block<'a>> {
        self.body.loop_depth += 1;
        let body = self.parse_substatement();
        self.body.loop_depth -= 1;
        body
    }

    fn parse_for(&mut self) -> Result<()> {
        self.next();
        if !self.next_is("(") {
            return self.fail_expected("'('");
        }
        let [condition, step] = self.recover(Construct::Parenthesized, Self::parse_for_head)?.unwrap_or_default();
        let body = self.parse_loop_body()?;
        self.push_statement(Stmt::Loop { condition, tests_first: true, body, step });
        Ok(())
    }

    /// Returns the condition and the step.
    fn parse_for_head(&mut self) -> Result<[Option<Node<'a>>; 2]> {
        self.expect("(")?;
        if self.starts_type(self.peek()) {
            self.parse_declaration()?;
        } else if let Some(first) = self.parse_optional(Self::parse_rvalue, ";")? {
            self.push_statement(Stmt::Expr(first));
        }
        Ok([self.parse_optional(Self::parse_condition, ";")?, self.parse_optional(Self::parse_rvalue, ")")?])
    }

    fn parse_optional(&mut self, parse: fn(&mut Self) -> Result<Node<'a>>, end: &str) -> Result<Option<Node<'a>>> {
        let node = if self.next_is(end) { None } else { Some(parse(self)?) };
        self.expect(end).map(|()| node)
    }

    fn parse_while(&mut self) -> Result<Stmt<'a>> {
        let first = if self.eat("do") { Some(self.parse_loop_body()?) } else { None };
        self.expect("while")?;
        let condition = Some(self.parse_head(Self::parse_condition)?);
        let body = match first {
            Some(body) => self.expect(";").map(|()| body)?,
            None => self.parse_loop_body()?,
        };
        Ok(Stmt::Loop { condition, tests_first: first.is_none(), body, step: None })
    }

    fn parse_switch(&mut self) -> Result<Stmt<'a>> {
        self.next();
        let selector = self.sema.promote_integer(self.parse_head(Self::parse_rvalue)?);
        if !selector.ty.is_integer() {
            fail!(selector.span, "a switch requires an integer, not '{}'", selector.ty);
        }
        let body = self.body.structurizer.next_block_index();
        self.body.switches.push(SwitchState { body, selector: selector.ty.scalar(), cases: Vec::new() });
        let body = self.parse_substatement()?;
        let mut cases = self.body.switches.pop().expect("the switch is still open").cases;
        cases.retain(|case| case.values.is_none_or(|(first, last)| first <= last));
        cases.sort_by_key(|case| case.values);
        let overlap = |a: Case, b: Case| a.values.zip(b.values).map_or(b.values.is_none(), |(a, b)| a.1 >= b.0);
        if let Some(pair) = cases.windows(2).find(|pair| overlap(pair[0], pair[1])) {
            fail!(pair[1].span, "duplicate case in the switch");
        }
        Ok(Stmt::Switch { selector, cases: self.sema.arena.alloc_slice_copy(&cases), body })
    }

    fn parse_jump(&mut self) -> Result<Stmt<'a>> {
        let Token { text, span, .. } = self.next();
        let stmt = match text {
            "goto" => {
                let label = self.parse_label_name()?;
                self.body.structurizer.add_goto(label, self.body.position().expect("a block is open"));
                Stmt::Goto(label)
            }
            "break" if self.body.loop_depth > 0 || !self.body.switches.is_empty() => Stmt::Break,
            "continue" if self.body.loop_depth > 0 => Stmt::Continue,
            "return" => {
                let result = self.body.function.map_or(Type::Void, |function| function.signature.result);
                let value = if self.next_is(";") { None } else { Some(self.parse_rvalue()?) };
                if value.is_none_or(|value| value.ty == Type::Void) != (result == Type::Void) {
                    self.sema.warn(span, format!("the function returns '{result}'"));
                }
                Stmt::Return(value.map(|value| self.sema.convert_implicitly(value, result)).transpose()?)
            }
            _ => fail!(span, "'{text}' is not in a loop"),
        };
        self.expect(";").map(|()| stmt)
    }
}
