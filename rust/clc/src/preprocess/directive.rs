//! Handles directives, and skips the inactive branches of conditionals.

use super::macros::parse_macro_name;
use super::{EXTENSIONS, Pending, Preprocessor, printer, spell_tokens};
use crate::lex::{Kind, Token};
use crate::source::{Result, Span, fail};

pub struct Conditional {
    pub span: Span,
    has_taken_branch: bool,
    has_else: bool,
}

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn handle_directive(&mut self, hash: Token<'a>) -> Result<()> {
        let (line, end) = self.current_file().lexer.read_rest_of_line()?;
        let Some((&name, rest)) = line.split_first() else { return Ok(()) };
        match name.text {
            "define" => self.define_macro(name.span, rest)?,
            "undef" => drop(self.macros.insert(parse_macro_name(name.span, rest)?.text, None)),
            "include" => self.include_header(name.span, rest)?,
            "line" => {
                let operands = self.expand_all(rest, name.span)?;
                printer::handle_line_directive(self.arena, self.sources, &operands, end)?;
            }
            _ if name.kind == Kind::Number => printer::handle_line_directive(self.arena, self.sources, &line, end)?,
            "error" => fail!(name.span, "#error {}", spell_tokens(rest)),
            "warning" => self.warn(name.span, format!("#warning {}", spell_tokens(rest))),
            "pragma" => self.handle_pragma(hash.span, rest)?,
            "ident" => {}
            "if" | "ifdef" | "ifndef" | "elif" | "elifdef" | "elifndef" | "else" | "endif" => {
                if name.text.starts_with("if") {
                    self.current_file().conditionals.push(Conditional {
                        span: name.span,
                        has_taken_branch: false,
                        has_else: false,
                    });
                }
                if !self.evaluate_branch(name, rest)? {
                    self.skip_branches()?;
                }
            }
            other => fail!(name.span, "unknown directive '#{other}'"),
        }
        Ok(())
    }

    /// Handles a directive of the innermost conditional, and returns whether the lines after it are active.
    fn evaluate_branch(&mut self, name: Token, rest: &[Token<'a>]) -> Result<bool> {
        let Some(mut conditional) = self.current_file().conditionals.pop() else {
            fail!(name.span, "#{} without #if", name.text);
        };
        let is_active = match name.text {
            "endif" => return Ok(true),
            _ if conditional.has_else => fail!(name.span, "#{} after #else", name.text),
            _ if conditional.has_taken_branch => false,
            "else" => true,
            "if" | "elif" => self.evaluate_condition(name.span, rest)?,
            _ => self.is_defined(parse_macro_name(name.span, rest)?.text)? != name.text.ends_with("ndef"),
        };
        conditional.has_taken_branch |= is_active;
        conditional.has_else = name.text == "else";
        self.current_file().conditionals.push(conditional);
        Ok(is_active)
    }

    fn skip_branches(&mut self) -> Result<()> {
        let mut depth = 0;
        loop {
            let token = self.current_file().lexer.next_token()?;
            if token.kind == Kind::End {
                return Ok(());
            }
            if !token.starts_directive() {
                continue;
            }
            let (line, _) = self.current_file().lexer.read_rest_of_line()?;
            match line.first().map(|name| name.text) {
                Some("if" | "ifdef" | "ifndef") => depth += 1,
                Some("endif") if depth > 0 => depth -= 1,
                Some("elif" | "elifdef" | "elifndef" | "else" | "endif")
                    if depth == 0 && self.evaluate_branch(line[0], &line[1..])? =>
                {
                    return Ok(());
                }
                _ => {}
            }
        }
    }

    /// Handles a pragma. Those that change a program's meaning are copied to the output, and hints are dropped.
    pub(super) fn handle_pragma(&mut self, span: Span, line: &[Token<'a>]) -> Result<()> {
        match line.iter().map(|token| token.text).collect::<Vec<_>>()[..] {
            ["once"] => {
                let path = self.current_file().path.clone();
                self.included_once.insert(path);
            }
            ["push_macro", "(", name, ")"] => {
                let definition = self.lookup_macro(name.trim_matches('"'))?;
                self.pushed_macros.entry(name).or_default().push(definition);
            }
            ["pop_macro", "(", name, ")"] => {
                if let Some(definition) = self.pushed_macros.get_mut(name).and_then(Vec::pop) {
                    self.macros.insert(name.trim_matches('"'), definition);
                }
            }
            ["OPENCL", "EXTENSION", name, ":", "enable"] if name != "all" && !EXTENSIONS.contains(&name) => {
                self.warn(span, format!("the extension '{name}' is not supported"));
            }
            ["OPENCL" | "STDC", "FP_CONTRACT", ..] | ["pack", ..] => {
                let text = self.arena.alloc_str(&spell_tokens(line));
                self.pending.push(Pending::Token(Token::new(Kind::Pragma, text, span)));
            }
            _ => {}
        }
        Ok(())
    }
}
