//! Evaluates the expressions of `#if` and `#elif`.

use super::Preprocessor;
use super::include::parse_header_name;
use super::macros::parse_macro_name;
use crate::lex::{Kind, Token, get_precedence, literal};
use crate::source::encoding::escape_raw_bytes;
use crate::source::{Result, Span, fail};
use crate::types::Scalar;
use clove_ir::{Binary, Type};

/// Returns whether `name` is a feature test operator such as `__has_include`.
pub fn is_feature_test(name: &str) -> bool {
    matches!(name, "__has_include" | "__has_builtin" | "__has_attribute" | "__has_feature" | "__has_extension")
}

#[derive(Clone, Copy)]
struct Number {
    bits: u64,
    is_signed: bool,
}

impl From<bool> for Number {
    fn from(value: bool) -> Self {
        Self { bits: value.into(), is_signed: true }
    }
}

/// The remaining tokens in reverse order. The first is an `End` token that is never removed.
struct Tokens<'a>(Vec<Token<'a>>);

impl<'a> Tokens<'a> {
    fn peek(&self) -> Token<'a> {
        self.0[self.0.len() - 1]
    }

    fn next(&mut self) -> Token<'a> {
        let token = self.peek();
        self.0.truncate((self.0.len() - 1).max(1));
        token
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        match self.next() {
            token if token.text == text => Ok(()),
            token if text.is_empty() => fail!(token.span, "unexpected '{}' in the condition", token.text),
            token => fail!(token.span, "expected '{text}' in the condition"),
        }
    }
}

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn evaluate_condition(&mut self, span: Span, line: &[Token<'a>]) -> Result<bool> {
        let mut tokens = self.collect_tokens(line, span, Self::next_condition_token)?;
        tokens.push(Token::new(Kind::End, "", span));
        tokens.reverse();
        let mut tokens = Tokens(tokens);
        let value = self.evaluate_conditional(&mut tokens, true)?;
        tokens.expect("")?;
        Ok(value.bits != 0)
    }

    /// Returns the next expanded token, with `defined` and feature tests replaced by their results.
    fn next_condition_token(&mut self) -> Result<Token<'a>> {
        let operator = self.next_expanded()?;
        if operator.text != "defined" && !is_feature_test(operator.text) {
            return Ok(operator);
        }
        let mut operand = vec![self.next_unexpanded()?];
        if operand[0].text == "(" {
            operand.clear();
            loop {
                match self.next_unexpanded()? {
                    Token { text: ")", .. } => break,
                    Token { kind: Kind::End, .. } => fail!(operator.span, "expected ')' after '{}'", operator.text),
                    token => operand.push(token),
                }
            }
        }
        let result = if operator.text == "__has_include" {
            self.find_header(&parse_header_name(&operand, operator.span)?, operator.span)?.is_some()
        } else {
            let name = parse_macro_name(operator.span, &operand)?.text;
            operator.text == "defined" && self.is_defined(name)?
        };
        Ok(Token::new(Kind::Number, if result { "1" } else { "0" }, operator.span))
    }

    /// Evaluates a conditional expression. Division by zero is an error only if the value `is_used`.
    fn evaluate_conditional(&mut self, tokens: &mut Tokens, is_used: bool) -> Result<Number> {
        let condition = self.evaluate_binary(tokens, 1, is_used)?;
        if tokens.peek().text != "?" {
            return Ok(condition);
        }
        self.with_nesting(tokens.next().span, |this| {
            let is_true = condition.bits != 0;
            let then = this.evaluate_conditional(tokens, is_used && is_true)?;
            tokens.expect(":")?;
            let otherwise = this.evaluate_conditional(tokens, is_used && !is_true)?;
            let bits = if is_true { then.bits } else { otherwise.bits };
            Ok(Number { bits, is_signed: then.is_signed && otherwise.is_signed })
        })
    }

    fn evaluate_binary(&mut self, tokens: &mut Tokens, min_precedence: u8, is_used: bool) -> Result<Number> {
        let mut left = self.evaluate_unary(tokens, is_used)?;
        while let Some(precedence) =
            get_precedence(tokens.peek().text).filter(|&precedence| precedence >= min_precedence)
        {
            let operator = tokens.next();
            let short_circuits = operator.text == if left.bits == 0 { "&&" } else { "||" };
            let right = self.evaluate_binary(tokens, precedence + 1, is_used && !short_circuits)?;
            if is_used && right.bits == 0 && matches!(operator.text, "/" | "%") {
                fail!(operator.span, "division by zero in the condition");
            }
            left = apply_operator(operator.text, left, right);
        }
        Ok(left)
    }

    fn evaluate_unary(&mut self, tokens: &mut Tokens, is_used: bool) -> Result<Number> {
        let token = tokens.next();
        self.with_nesting(token.span, |this| match (token.kind, token.text) {
            (Kind::Identifier, name) => Ok((name == "true").into()),
            (Kind::Character, text) => {
                let value = literal::parse_character(Token { text: &escape_raw_bytes(text), ..token })?;
                Ok(Number { bits: value as u64, is_signed: true })
            }
            (Kind::Number, text) => match literal::parse_number(token, Scalar::Double)? {
                (ty, _) if ty.is_float() => {
                    fail!(token.span, "a preprocessor condition cannot contain a floating-point number")
                }
                (_, bits) => Ok(Number { bits, is_signed: bits >> 63 == 0 && !text.contains(['u', 'U']) }),
            },
            (_, "(") => this.evaluate_conditional(tokens, is_used).and_then(|value| tokens.expect(")").map(|()| value)),
            (_, "+" | "-") => Ok(apply_operator(token.text, false.into(), this.evaluate_unary(tokens, is_used)?)),
            (_, "!") => Ok(apply_operator("==", false.into(), this.evaluate_unary(tokens, is_used)?)),
            (_, "~") => this.evaluate_unary(tokens, is_used).map(|value| Number { bits: !value.bits, ..value }),
            _ => fail!(token.span, "expected a value in the condition"),
        })
    }
}

fn apply_operator(operator: &str, left: Number, right: Number) -> Number {
    let is_signed = left.is_signed && (right.is_signed || matches!(operator, "<<" | ">>"));
    let scalar = if is_signed { Scalar::Long } else { Scalar::ULong };
    let (a, b) = (left.bits, right.bits);
    if let Some((compare, is_swapped)) = scalar.get_compare_op(operator) {
        return if is_swapped { compare.eval(Type::I64, b, a) } else { compare.eval(Type::I64, a, b) }.into();
    }
    match scalar.get_binary_op(operator).map(|binary: Binary| binary.eval(Type::I64, a, b)) {
        Some(bits) => Number { bits, is_signed },
        None if operator == "&&" => (a != 0 && b != 0).into(),
        None => (a != 0 || b != 0).into(),
    }
}
