//! Macro definition and lookup.

use super::Preprocessor;
use crate::lex::{Kind, Lexer, Token};
use crate::source::{Result, Span, fail};
use rustc_hash::FxHashMap;
use std::cell::Cell;

/// A token with the index of the parameter that it names.
type BodyToken<'a> = (Token<'a>, Option<usize>);

pub struct Macro<'a> {
    /// `None` for an object-like macro. Includes the variadic parameter.
    pub parameter_count: Option<usize>,
    pub is_variadic: bool,
    pub body: &'a [BodyToken<'a>],
    /// For a macro with `__VA_OPT__`, the body to use when the variadic argument is empty.
    pub body_without_va_opt: Option<&'a [BodyToken<'a>]>,
    pub is_expanding: Cell<bool>,
}

impl Macro<'_> {
    fn is_equivalent(&self, other: &Macro) -> bool {
        self.parameter_count == other.parameter_count
            && self.body.iter().map(|(token, _)| token.text).eq(other.body.iter().map(|(token, _)| token.text))
    }
}

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn lookup_macro(&mut self, name: &'a str) -> Result<Option<&'a Macro<'a>>> {
        if let Some(&known) = self.macros.get(name) {
            return Ok(known);
        }
        let is_missing =
            matches!(name, "__opencl_c_generic_address_space" | "__opencl_c_program_scope_global_variables")
                && !self.options.is_version_2_or_later();
        let Some(line) = (self.builtin_macros)(name).filter(|_| !is_missing) else { return Ok(None) };
        let (tokens, _) =
            Lexer::without_location(self.arena.alloc_str(&line.replace("\\\n", ""))).read_rest_of_line()?;
        let definition = self.parse_macro(tokens[2], &tokens[3..])?;
        self.macros.insert(name, Some(definition));
        Ok(Some(definition))
    }

    pub(super) fn is_defined(&mut self, name: &'a str) -> Result<bool> {
        let is_computed = matches!(name, "__FILE__" | "__LINE__" | "__COUNTER__");
        Ok(is_computed || super::condition::is_feature_test(name) || self.lookup_macro(name)?.is_some())
    }

    pub(super) fn define_macro(&mut self, directive: Span, line: &[Token<'a>]) -> Result<()> {
        let name = parse_macro_name(directive, line)?;
        let definition = self.parse_macro(name, &line[1..])?;
        if self.lookup_macro(name.text)?.is_some_and(|previous| !previous.is_equivalent(definition)) {
            self.warn(name.span, format!("the macro '{}' is redefined", name.text));
        }
        self.macros.insert(name.text, Some(definition));
        Ok(())
    }

    fn parse_macro(&self, name: Token, mut rest: &[Token<'a>]) -> Result<&'a Macro<'a>> {
        let mut parameters = FxHashMap::default();
        let (mut parameter_count, mut is_variadic) = (None, false);
        if let [Token { text: "(", follows_space: false, .. }, ..] = rest {
            let Some(close) = rest.iter().position(|token| token.text == ")") else {
                fail!(name.span, "missing ')' after the parameters of the macro '{}'", name.text);
            };
            for parameter in rest[1..close].split(|token| token.text == ",").filter(|_| close > 1) {
                let parameter_name = match parameter {
                    [Token { text: "...", .. }] => Some("__VA_ARGS__"),
                    [word] | [word, Token { text: "...", .. }] if word.kind == Kind::Identifier => Some(word.text),
                    _ => None,
                };
                let index = parameters.len();
                if is_variadic || parameter_name.is_none_or(|word| parameters.insert(word, index).is_some()) {
                    fail!(parameter.first().unwrap_or(&name).span, "invalid parameter of the macro '{}'", name.text);
                }
                is_variadic = parameter.last().is_some_and(|last| last.text == "...");
            }
            (parameter_count, rest) = (Some(parameters.len()), &rest[close + 1..]);
        }
        let body =
            self.arena.alloc_slice_fill_iter(rest.iter().map(|&token| (token, parameters.get(token.text).copied())));
        for (index, (token, _)) in body.iter().enumerate() {
            let next = body.get(index + 1);
            if token.text == "##" && (index == 0 || next.is_none()) {
                fail!(token.span, "'##' cannot be at either end of a macro");
            }
            if token.text == "#" && parameter_count.is_some() && next.is_none_or(|next| next.1.is_none()) {
                fail!(token.span, "'#' is not followed by a parameter of the macro");
            }
        }
        let (mut body, mut body_without_va_opt) = (&*body, None);
        if is_variadic && body.iter().any(|(token, _)| token.text == "__VA_OPT__") {
            let [with, without] =
                split_va_opt(body, parameters.len() - 1)?.map(|it| &*self.arena.alloc_slice_copy(&it));
            (body, body_without_va_opt) = (with, Some(without));
        }
        let is_expanding = Cell::new(false);
        Ok(self.arena.alloc(Macro { parameter_count, is_variadic, body, body_without_va_opt, is_expanding }))
    }
}

/// Returns the body with the contents of each `__VA_OPT__(...)`, and the body with the empty parameter `variadic`
/// instead.
fn split_va_opt<'a>(body: &[BodyToken<'a>], variadic: usize) -> Result<[Vec<BodyToken<'a>>; 2]> {
    let (mut with, mut without, mut pieces) = (Vec::new(), Vec::new(), body.iter().copied());
    while let Some(piece @ (token, _)) = pieces.next() {
        if token.text != "__VA_OPT__" {
            with.push(piece);
            without.push(piece);
            continue;
        }
        let mut depth = i32::from(pieces.next().is_some_and(|(open, _)| open.text == "("));
        let is_opened = depth == 1;
        with.extend(pieces.by_ref().take_while(|(inner, _)| {
            depth += i32::from(inner.text == "(") - i32::from(inner.text == ")");
            depth > 0
        }));
        if !is_opened || depth != 0 {
            fail!(token.span, "__VA_OPT__ requires parenthesized tokens");
        }
        without.push((token, Some(variadic)));
    }
    Ok([with, without])
}

pub fn parse_macro_name<'a>(directive: Span, line: &[Token<'a>]) -> Result<Token<'a>> {
    match line.first() {
        Some(&name) if name.kind == Kind::Identifier && name.text != "defined" => Ok(name),
        other => fail!(other.map_or(directive, |token| token.span), "expected the name of a macro"),
    }
}
