//! Error recovery: a statement, a declaration or a condition with an error is reported and skipped.
//!
//! The names that it might have declared are *poisoned*. An error in code that mentions one follows from the first, so
//! it is not reported.

use super::Parser;
use crate::lex::{Kind, Token};
use crate::source::{Error, Result};

/// What has an error, and so how much is skipped.
#[derive(Clone, Copy, PartialEq)]
pub enum Construct {
    Statement,
    Declaration,
    /// From an opening parenthesis to its match.
    Parenthesized,
}

impl<'a> Parser<'a, '_> {
    /// Returns `None` if `parse` has failed and the parser has recovered.
    pub(super) fn recover<T>(
        &mut self,
        construct: Construct,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let (start, nesting, checkpoint) = (self.position, self.nesting, self.body.create_checkpoint());
        let error = match parse(self) {
            Err(error) if !self.sema.is_library && !self.has_given_up => error,
            result => return result.map(Some),
        };
        let reached = (self.position + 1).min(self.tokens.len());
        let is_declaration = construct == Construct::Declaration || self.starts_declaration(start);
        (self.position, self.nesting) = (start, nesting);
        self.body.restore(checkpoint);
        if self.skip_construct(construct, is_declaration).is_err() {
            self.has_given_up = true;
            return Err(error);
        }
        let parsed = &self.tokens[start..reached.clamp(start, self.position)];
        let is_independent = !parsed.iter().any(|token| self.is_poisoned(token));
        let suspects = if is_declaration || construct == Construct::Parenthesized {
            &self.tokens[start..self.position]
        } else {
            parsed
        };
        for (index, token) in suspects.iter().enumerate() {
            if self.is_undeclared(token) && (index == 0 || !matches!(suspects[index - 1].text, "." | "->")) {
                self.poisoned_names.insert(token.text);
            }
        }
        self.report(error, is_independent).map(|()| None)
    }

    /// Fails once the build has too many errors.
    pub(super) fn report(&mut self, error: Error, is_independent: bool) -> Result<()> {
        self.body.has_error = true;
        let result = self.sema.log.borrow_mut().add_error(error, is_independent);
        result.inspect_err(|_| self.has_given_up = true)
    }

    fn starts_declaration(&self, position: usize) -> bool {
        let (first, second) = (self.tokens[position], self.tokens[(position + 1).min(self.tokens.len() - 1)]);
        self.starts_type(first) || self.is_undeclared(&first) && (second.kind == Kind::Identifier || second.text == "*")
    }

    fn is_undeclared(&self, token: &Token) -> bool {
        let is_built_in = |name| self.lookup_builtin_type(name).is_some() || self.is_builtin(name);
        self.is_name(*token)
            && self.symbols.get(token.text).is_none()
            && !is_built_in(token.text)
            && !matches!(token.text, "true" | "false" | "printf")
    }

    fn is_poisoned(&self, token: &Token) -> bool {
        self.poisoned_names.contains(token.text) && self.symbols.get(token.text).is_none()
    }

    /// Fails if a bracket is never closed.
    fn skip_construct(&mut self, construct: Construct, is_declaration: bool) -> Result<()> {
        let start = self.position;
        loop {
            let (text, is_first) = (self.peek().text, self.position == start);
            if !is_first && (text == "}" || text.is_empty()) {
                return Ok(());
            }
            let is_body = text == "{" && (!is_declaration || is_first || self.tokens[self.position - 1].text == ")");
            self.skip_balanced()?;
            if text == ";" || is_body || text == "}" || construct == Construct::Parenthesized {
                return Ok(());
            }
        }
    }
}
