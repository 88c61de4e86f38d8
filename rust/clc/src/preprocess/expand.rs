//! Macro expansion. An expansion is pushed back to be rescanned, and its macro is disabled until the rescan ends.

use super::macros::Macro;
use super::{Pending, Preprocessor, spell_tokens};
use crate::lex::{Kind, Lexer, Token, literal};
use crate::limits;
use crate::source::{Result, Span, fail};

type Tokens<'a> = Vec<Token<'a>>;

/// A longer token counts as several towards [`limits::MAX_TOKENS`].
const BYTES_PER_TOKEN: usize = 32;

fn count_tokens(tokens: &[Token]) -> usize {
    tokens.iter().map(|token| 1 + token.text.len() / BYTES_PER_TOKEN).sum()
}

impl<'a> Preprocessor<'a, '_> {
    /// Returns the next token after macro expansion.
    pub(super) fn next_expanded(&mut self) -> Result<Token<'a>> {
        loop {
            let (token, definition) = self.next_with_macro()?;
            let Some(definition) = definition else {
                match token.text {
                    "_Pragma" if self.nesting == 0 => self.handle_pragma_operator(token)?,
                    _ => return Ok(self.expand_dynamic_macro(token)),
                }
                continue;
            };
            let mut arguments = Vec::new();
            if let Some(count) = definition.parameter_count {
                let next = self.next_unexpanded()?;
                if next.text != "(" {
                    self.pending.push(Pending::Token(next));
                    return Ok(token);
                }
                arguments = self.read_arguments(token, count, definition.is_variadic)?;
            }
            let mut expansion = self.substitute_arguments(token, definition, &arguments)?;
            if let Some(first) = expansion.first_mut() {
                first.follows_space = token.follows_space;
            }
            definition.is_expanding.set(true);
            self.pending.push(Pending::EndOf(definition));
            self.pending
                .extend(expansion.into_iter().rev().map(|new| Pending::Token(Token { span: token.span, ..new })));
        }
    }

    /// Expands `tokens` in isolation from the tokens that follow them.
    pub(super) fn expand_all(&mut self, tokens: &[Token<'a>], span: Span) -> Result<Tokens<'a>> {
        self.collect_tokens(tokens, span, Self::next_expanded)
    }

    pub(super) fn collect_tokens(
        &mut self,
        tokens: &[Token<'a>],
        span: Span,
        next: fn(&mut Self) -> Result<Token<'a>>,
    ) -> Result<Tokens<'a>> {
        self.pending.push(Pending::Token(Token::new(Kind::End, "", span)));
        self.pending.extend(tokens.iter().rev().copied().map(Pending::Token));
        self.with_nesting(span, |this| {
            let mut read = Vec::with_capacity(tokens.len());
            loop {
                match next(this)? {
                    Token { kind: Kind::End, .. } => return Ok(read),
                    token => read.push(token),
                }
            }
        })
    }

    /// Returns the next unexpanded token, and its macro if it may be expanded.
    fn next_with_macro(&mut self) -> Result<(Token<'a>, Option<&'a Macro<'a>>)> {
        let mut token = self.next_unexpanded()?;
        let may_expand = token.kind == Kind::Identifier && !token.is_expansion_disabled;
        let definition = if may_expand { self.lookup_macro(token.text)? } else { None };
        token.is_expansion_disabled |= definition.is_some_and(|definition| definition.is_expanding.get());
        Ok((token, definition.filter(|_| !token.is_expansion_disabled)))
    }

    fn expand_dynamic_macro(&mut self, token: Token<'a>) -> Token<'a> {
        let (kind, text) = match token.text {
            "__LINE__" => (Kind::Number, self.sources.get_line(token.span.start).number.to_string()),
            "__FILE__" => (Kind::String, literal::quote_string(self.sources.get_line(token.span.start).file)),
            "__COUNTER__" => {
                self.counter += 1;
                (Kind::Number, (self.counter - 1).to_string())
            }
            _ => return token,
        };
        self.tokens_expanded += text.len() / BYTES_PER_TOKEN;
        Token { kind, text: self.arena.alloc_str(&text), ..token }
    }

    fn handle_pragma_operator(&mut self, operator: Token<'a>) -> Result<()> {
        let mut next = || self.with_nesting(operator.span, Self::next_expanded);
        let [Token { text: "(", .. }, text @ Token { kind: Kind::String, .. }, Token { text: ")", .. }] =
            [next()?, next()?, next()?]
        else {
            fail!(operator.span, "_Pragma requires a parenthesized string literal");
        };
        let text = self.arena.alloc_str(&String::from_utf8_lossy(&literal::parse_string(text)?));
        let Ok((line, _)) = Lexer::without_location(text).read_rest_of_line() else {
            fail!(operator.span, "invalid pragma")
        };
        self.handle_pragma(operator.span, &line)
    }

    fn read_arguments(&mut self, name: Token, count: usize, is_variadic: bool) -> Result<Vec<Tokens<'a>>> {
        let (mut arguments, mut argument) = (Vec::with_capacity(count), Vec::new());
        let mut depth = 0;
        loop {
            let (token, _) = self.next_with_macro()?;
            self.charge_tokens(count_tokens(&[token]), name.span)?;
            match token.text {
                "" => fail!(name.span, "missing ')' after the arguments of the macro '{}'", name.text),
                ")" if depth == 0 => break,
                "," if depth == 0 && !(is_variadic && arguments.len() + 1 == count) => {
                    arguments.push(std::mem::take(&mut argument));
                    continue;
                }
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
            argument.push(token);
        }
        if count > 0 || !argument.is_empty() || !arguments.is_empty() {
            arguments.push(argument);
        }
        if is_variadic && arguments.len() + 1 == count {
            arguments.push(Vec::new());
        }
        if arguments.len() != count {
            fail!(name.span, "wrong number of arguments: '{}' takes {count}, not {}", name.text, arguments.len());
        }
        Ok(arguments)
    }

    fn substitute_arguments(
        &mut self,
        name: Token,
        definition: &Macro<'a>,
        arguments: &[Tokens<'a>],
    ) -> Result<Tokens<'a>> {
        let mut expanded: Vec<Option<Tokens>> = vec![None; arguments.len()];
        let mut output: Tokens = Vec::with_capacity(definition.body.len());
        let mut body = definition.body;
        if let (Some(without), Some(rest)) = (definition.body_without_va_opt, arguments.last())
            && expanded[arguments.len() - 1].insert(self.expand_all(rest, name.span)?).is_empty()
        {
            body = without;
        }
        let mut body = body.iter().copied().peekable();
        // The index in `output` where the operands of the current sequence of `##` start.
        let (mut paste_start, mut pastes) = (0, false);
        while let Some((token, parameter)) = body.next() {
            let pastes_next = body.peek().is_some_and(|next| next.0.text == "##");
            let single;
            let replacement: &[Token] = match parameter {
                None if token.text == "##" => {
                    pastes = true;
                    continue;
                }
                None if token.text == "#" && definition.parameter_count.is_some() => {
                    let index = body.next().and_then(|next| next.1).expect("the definition has a parameter here");
                    single =
                        [Token { kind: Kind::String, text: self.stringize(&arguments[index], name.span)?, ..token }];
                    &single
                }
                None => std::slice::from_ref(&token),
                Some(index) if pastes || pastes_next => &arguments[index],
                Some(index) => match &mut expanded[index] {
                    Some(tokens) => tokens,
                    empty => empty.insert(self.expand_all(&arguments[index], name.span)?),
                },
            };
            self.charge_tokens(count_tokens(replacement).max(1), name.span)?;
            let is_variadic_argument = definition.is_variadic && parameter == Some(arguments.len() - 1);
            if !std::mem::take(&mut pastes) {
                paste_start = output.len();
            }
            let left = if output.len() > paste_start { output.pop() } else { None };
            match (left, replacement.first()) {
                // `, ## __VA_ARGS__` drops the comma if there is nothing after it.
                (Some(comma @ Token { text: ",", .. }), first) if is_variadic_argument => {
                    output.extend(first.map(|_| [comma, replacement[0]]).into_iter().flatten())
                }
                (Some(left), Some(&right)) => output.push(self.paste_tokens(left, right, name.span)?),
                (None, Some(&first)) => output.push(Token { follows_space: token.follows_space, ..first }),
                (left, None) => output.extend(left),
            }
            output.extend(replacement.iter().skip(1));
        }
        Ok(output)
    }

    fn stringize(&mut self, tokens: &[Token], span: Span) -> Result<&'a str> {
        self.charge_tokens(count_tokens(tokens), span)?;
        Ok(self.arena.alloc_str(&literal::quote_string(&spell_tokens(tokens))))
    }

    fn paste_tokens(&mut self, left: Token<'a>, right: Token<'a>, span: Span) -> Result<Token<'a>> {
        self.charge_tokens(count_tokens(&[left, right]), span)?;
        let text = &*self.arena.alloc_str(&[left.text, right.text].concat());
        match Lexer::without_location(text).next_token() {
            Ok(token) if token.span == (Span { start: 0, end: text.len() as u32 }) => {
                Ok(Token { follows_space: left.follows_space, ..token })
            }
            _ => fail!(span, "pasting '{}' and '{}' does not form a valid token", left.text, right.text),
        }
    }

    fn charge_tokens(&mut self, tokens: usize, span: Span) -> Result<()> {
        self.tokens_expanded += tokens;
        if self.tokens_expanded > limits::MAX_TOKENS {
            fail!(span, "macros expand to more than the limit of {} tokens", limits::MAX_TOKENS);
        }
        Ok(())
    }
}
