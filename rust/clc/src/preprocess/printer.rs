//! Preprocessed text: prints tokens on their source lines, and reads them back.

use super::{add_source, check_size};
use crate::lex::{Kind, Lexer, Pragmas, Token, literal};
use crate::limits;
use crate::source::encoding::{escape_raw_bytes, get_raw_byte};
use crate::source::{Result, Sources, Span, fail};
use bumpalo::Bump;
use std::num::NonZeroU8;
use std::ops::Range;

#[derive(Default)]
pub struct Printer<'a> {
    text: String,
    /// The file name and line number at the end of the text.
    location: Option<(&'a str, u32)>,
    /// The source offsets of the line that is being printed.
    line: Range<u32>,
    previous: &'a str,
}

impl<'a> Printer<'a> {
    pub fn print_token(&mut self, token: Token<'a>, sources: &Sources<'a>) -> Result<()> {
        if token.kind == Kind::Other {
            match token.text.chars().next() {
                Some(quote @ ('"' | '\'')) => fail!(token.span, "missing closing {quote}"),
                Some(character) if let Some(byte) = get_raw_byte(character) => {
                    fail!(
                        token.span,
                        "unexpected byte {byte:#04x}: outside comments and literals, source must be UTF-8"
                    )
                }
                _ => fail!(token.span, "unexpected character '{}'", token.text.escape_debug()),
            }
        }
        if token.kind == Kind::Pragma {
            self.text.extend(["\n#pragma ", token.text]);
            (self.location, self.line) = (None, 0..0);
        } else if matches!(token.text, "#" | "##") {
            fail!(token.span, "unexpected '{}' outside a directive", token.text);
        } else {
            if !self.line.contains(&token.span.start) {
                self.start_line(token.span.start, sources);
            } else if token.follows_space || might_merge(self.previous, token.text) {
                self.text.push(' ');
            }
            self.text.push_str(&escape_raw_bytes(token.text));
            self.previous = token.text;
        }
        check_size(self.text.len() + 1, token.span)
    }

    pub fn finish(self) -> String {
        self.text + "\n"
    }

    fn start_line(&mut self, position: u32, sources: &Sources<'a>) {
        let line = sources.get_line(position);
        match self.location.replace((line.file, line.number)) {
            Some((file, number)) if file == line.file && (1..=8).contains(&line.number.wrapping_sub(number)) => {
                self.text.extend((number..line.number).map(|_| '\n'));
            }
            _ => self.text.push_str(&format!("\n#line {} {}\n", line.number, literal::quote_string(line.file))),
        }
        self.text.extend(line.text.text.chars().take_while(|&space| space == ' ' || space == '\t').take(200));
        self.line = line.text.base..line.text.base + line.text.text.len() as u32;
    }
}

/// Returns whether two tokens could be lexed differently without a space between them.
fn might_merge(left: &str, right: &str) -> bool {
    let is_separator = |text| matches!(text, "(" | ")" | "[" | "]" | "{" | "}" | "," | ";");
    let were_adjacent = left.as_bytes().as_ptr_range().end == right.as_ptr();
    !were_adjacent && !is_separator(left) && !is_separator(right)
}

/// Applies a `#line` directive that ends at `end`.
pub fn handle_line_directive<'a>(
    arena: &'a Bump,
    sources: &mut Sources<'a>,
    operands: &[Token],
    end: Span,
) -> Result<()> {
    let Some(number) = operands.first().and_then(|number| number.text.parse().ok()) else {
        fail!(end, "#line requires a line number");
    };
    let name = operands.get(1).filter(|name| name.kind == Kind::String).map(|&name| literal::parse_string(name));
    let name = name.transpose()?.map(|name| &*arena.alloc_str(&String::from_utf8_lossy(&name)));
    if name.is_some_and(|name| name.len() > 4096) {
        fail!(end, "the file name is longer than 4096 bytes");
    }
    sources.apply_line_directive(end.start, name, number);
    Ok(())
}

/// Returns the tokens of preprocessed text, including the `End` token, each with the pragmas in effect.
pub fn read_tokens<'a>(arena: &'a Bump, sources: &mut Sources<'a>, text: &str) -> Result<Vec<Token<'a>>> {
    let mut lexer = Lexer::new(add_source(sources, text)?);
    let mut tokens: Vec<Token> = Vec::new();
    let mut pragmas = Pragmas::default();
    let (mut outer_contraction, mut outer_packing) = (Vec::new(), Vec::new());
    loop {
        let token = Token { pragmas, ..lexer.next_token()? };
        match token.text {
            "#" if token.starts_line => {
                let (line, end) = lexer.read_rest_of_line()?;
                let spellings: Vec<&str> = line.iter().map(|token| token.text).collect();
                match spellings[..] {
                    ["line", ..] => handle_line_directive(arena, sources, &line[1..], end)?,
                    ["pragma", _, "FP_CONTRACT", state] => pragmas.forbids_contraction = state == "OFF",
                    ["pragma", "pack", "(", ref operands @ .., ")"] => {
                        let packing = operands.last().and_then(|last| last.parse::<NonZeroU8>().ok());
                        let before = pragmas.packing;
                        pragmas.packing = match operands.first() {
                            Some(&"push") => packing.or(*outer_packing.push_mut(before)),
                            Some(&"pop") => packing.or(outer_packing.pop().flatten()),
                            _ => packing,
                        };
                    }
                    ["pragma", ..] => {}
                    _ => fail!(token.span, "invalid directive"),
                }
                continue;
            }
            "{" => outer_contraction.push(pragmas.forbids_contraction),
            "}" => pragmas.forbids_contraction = outer_contraction.pop().unwrap_or_default(),
            "" => {
                tokens.push(Token { span: tokens.last().map_or(token.span, |last| last.span), ..token });
                return Ok(tokens);
            }
            _ if tokens.len() >= limits::MAX_TOKENS => {
                fail!(token.span, "the source has more than the limit of {} tokens", limits::MAX_TOKENS);
            }
            _ => {}
        }
        tokens.push(token);
    }
}
