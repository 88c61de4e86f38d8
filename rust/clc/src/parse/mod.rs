//! A recursive descent parser from tokens to the typed AST. [`Sema`] checks the expressions.

mod attribute;
mod call;
mod declaration;
mod declarator;
mod expression;
mod function;
mod initializer;
mod recovery;
mod scope;
mod specifier;
mod statement;
mod tag;

use crate::ast::{Definitions, Function, Variable};
use crate::lex::{Kind, Token};
use crate::library::{Bindings, Library};
use crate::limits;
use crate::sema::Sema;
use crate::source::{Error, Result, Span, fail};
use recovery::Construct;
use rustc_hash::{FxHashMap, FxHashSet};
use scope::{Scopes, Symbol};

pub struct Parser<'a, 'b> {
    /// The last token has the kind `End`.
    tokens: &'b [Token<'a>],
    position: usize,
    sema: Sema<'a>,
    library: &'b mut Library<'a>,
    /// The type arguments of the generic library function that is being parsed.
    bindings: Bindings<'a>,
    symbols: Scopes<'a, Symbol<'a>>,
    tags: Scopes<'a, tag::Tag<'a>>,
    /// Every function and program-scope variable so far, wherever it was declared.
    functions: FxHashMap<&'a str, Vec<&'a Function<'a>>>,
    globals: FxHashMap<&'a str, &'a Variable<'a>>,
    definitions: Definitions<'a>,
    /// The state of the function that is being defined.
    body: statement::BodyState<'a>,
    nesting: u32,
    /// The names that code with an error might have declared.
    poisoned_names: FxHashSet<&'a str>,
    /// Whether the current error ends the build.
    has_given_up: bool,
}

impl<'a, 'b> Parser<'a, 'b> {
    pub fn new(tokens: &'b [Token<'a>], sema: Sema<'a>, library: &'b mut Library<'a>, bindings: Bindings<'a>) -> Self {
        Self {
            tokens,
            position: 0,
            sema,
            library,
            bindings,
            symbols: Scopes::default(),
            tags: Scopes::default(),
            functions: FxHashMap::default(),
            globals: FxHashMap::default(),
            definitions: Definitions::default(),
            body: statement::BodyState::default(),
            nesting: 0,
            poisoned_names: FxHashSet::default(),
            has_given_up: false,
        }
    }

    pub fn parse_translation_unit(mut self) -> Result<Definitions<'a>> {
        if self.sema.options.version == Some(200) {
            let message = "OpenCL C 2.0 is supported without pipes, SVM, blocks and enqueuing from the device";
            self.sema.warn(self.peek().span, message.into());
        }
        while self.peek().kind != Kind::End {
            self.recover(Construct::Declaration, Self::parse_declaration)?;
        }
        Ok(self.definitions)
    }

    fn peek(&self) -> Token<'a> {
        self.tokens[self.position]
    }

    fn peek_second(&self) -> Token<'a> {
        self.tokens[(self.position + 1).min(self.tokens.len() - 1)]
    }

    fn next(&mut self) -> Token<'a> {
        let token = self.peek();
        self.position = (self.position + 1).min(self.tokens.len() - 1);
        token
    }

    fn next_is(&self, text: &str) -> bool {
        self.tokens[self.position].text == text
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_match = self.next_is(text);
        self.position += usize::from(is_match);
        is_match
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) {
            return Ok(());
        }
        if text == ";" && self.position > 0 {
            let end = self.tokens[self.position - 1].span.end;
            let error = Error::new(Span { start: end, end }, "expected ';'".into());
            // At the end of a line, the semicolon is most likely all that is missing.
            let is_line_end = self.next_is("}") || self.peek().starts_line && self.peek().kind == Kind::Identifier;
            return if is_line_end && !self.sema.is_library { self.report(error, true) } else { Err(error) };
        }
        self.fail_expected(&format!("'{text}'"))
    }

    fn fail_expected<T>(&self, expected: &str) -> Result<T> {
        match self.peek() {
            Token { kind: Kind::End, span, .. } => {
                fail!(span, "expected {expected}, but reached the end of the source")
            }
            Token { text, span, .. } => fail!(span, "expected {expected}, not '{text}'"),
        }
    }

    fn is_name(&self, token: Token) -> bool {
        token.kind == Kind::Identifier && !specifier::is_keyword(token.text)
    }

    fn parse_name(&mut self) -> Result<Token<'a>> {
        if self.is_name(self.peek()) { Ok(self.next()) } else { self.fail_expected("a name") }
    }

    /// Parses comma-separated items and the token `close`. Only braces allow a trailing comma.
    fn parse_list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !((items.is_empty() || close == "}") && self.next_is(close)) {
            items.push(item(self)?);
            if !self.eat(",") {
                break;
            }
        }
        self.expect(close).map(|()| items)
    }

    fn parse_parenthesized<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("(")?;
        let result = self.with_nesting(inner)?;
        self.expect(")").map(|()| result)
    }

    /// Skips one token or, at an opening bracket, everything up to and including the matching bracket.
    fn skip_balanced(&mut self) -> Result<()> {
        let mut depth = 0;
        loop {
            match self.peek().text {
                "" => return self.fail_expected("a closing bracket"),
                "(" | "{" | "[" => depth += 1,
                ")" | "}" | "]" => depth -= 1,
                _ => {}
            }
            self.position += 1;
            if depth <= 0 {
                return Ok(());
            }
        }
    }

    fn with_nesting<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.nesting;
        self.increase_nesting()?;
        let result = inner(self);
        self.nesting = outer;
        result
    }

    /// Adds a level of nesting until the enclosing [`Self::with_nesting`] returns.
    fn increase_nesting(&mut self) -> Result<()> {
        self.nesting += 1;
        self.check_depth(self.nesting)
    }

    fn check_depth(&self, depth: u32) -> Result<()> {
        limits::check_nesting_depth(depth, self.peek().span)
    }
}
