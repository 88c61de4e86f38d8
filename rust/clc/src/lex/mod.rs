//! The lexer, which splits any text into preprocessing tokens. An invalid token is reported only where it is used.

pub mod literal;

use crate::source::{Result, Span, Text, fail};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Identifier,
    Number,
    Character,
    String,
    Punctuator,
    /// An invalid character, or an unterminated literal.
    Other,
    /// The text after `#pragma`.
    Pragma,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    /// For a digraph, the text of the equivalent punctuator.
    pub text: &'a str,
    pub span: Span,
    pub follows_space: bool,
    pub starts_line: bool,
    /// Whether it named a macro inside that macro's own expansion, which disables its expansion for good.
    pub is_expansion_disabled: bool,
    pub pragmas: Pragmas,
}

/// The state of the pragmas that are in effect at a token.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pragmas {
    pub forbids_contraction: bool,
    /// The maximum alignment of a struct member.
    pub packing: Option<std::num::NonZeroU8>,
}

impl<'a> Token<'a> {
    pub fn new(kind: Kind, text: &'a str, span: Span) -> Self {
        let pragmas = Pragmas::default();
        Self { kind, text, span, follows_space: false, starts_line: false, is_expansion_disabled: false, pragmas }
    }

    pub fn starts_directive(&self) -> bool {
        self.starts_line && self.text == "#"
    }
}

#[derive(Clone)]
pub struct Lexer<'a> {
    source: Text<'a>,
    position: usize,
    starts_line: bool,
    follows_space: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(source: Text<'a>) -> Self {
        Self { source, position: 0, starts_line: true, follows_space: false }
    }

    /// Creates a lexer for text that has no source location, such as a predefined macro.
    pub fn without_location(text: &'a str) -> Self {
        Self::new(Text { text, base: 0 })
    }

    pub fn next_token(&mut self) -> Result<Token<'a>> {
        self.skip_whitespace(true)?;
        let rest = &self.source.text[self.position..];
        let (kind, length) = scan_token(rest);
        let text = match &rest[..length] {
            text if kind != Kind::Punctuator => text,
            "<:" => "[",
            ":>" => "]",
            "<%" => "{",
            "%>" => "}",
            "%:" => "#",
            "%:%:" => "##",
            text => text,
        };
        let mut token = Token::new(kind, text, self.make_span(length));
        token.follows_space = std::mem::take(&mut self.follows_space);
        token.starts_line = std::mem::take(&mut self.starts_line);
        self.position += length;
        Ok(token)
    }

    /// Returns the remaining tokens of the current line, and the empty span at its end.
    pub fn read_rest_of_line(&mut self) -> Result<(Vec<Token<'a>>, Span)> {
        let mut tokens = Vec::new();
        loop {
            self.skip_whitespace(false)?;
            if matches!(self.source.text.as_bytes().get(self.position), None | Some(b'\n')) {
                return Ok((tokens, self.make_span(0)));
            }
            tokens.push(self.next_token()?);
        }
    }

    fn make_span(&self, length: usize) -> Span {
        let start = self.source.base + self.position as u32;
        Span { start, end: start + length as u32 }
    }

    fn skip_whitespace(&mut self, crosses_lines: bool) -> Result<()> {
        loop {
            let rest = &self.source.text[self.position..];
            self.position += match rest.as_bytes() {
                [b' ' | b'\t' | 0 | 0x0b | 0x0c | 0x1a, ..] => 1,
                [b'\n', ..] if crosses_lines => {
                    self.starts_line = true;
                    1
                }
                [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
                [b'/', b'*', ..] => match rest[2..].find("*/") {
                    Some(length) => length + 4,
                    None => fail!(self.make_span(2), "unterminated comment"),
                },
                [0x80..=0xff, ..] => match rest.chars().next() {
                    Some(space) if space.is_whitespace() || space == '\u{feff}' => space.len_utf8(),
                    _ => return Ok(()),
                },
                _ => return Ok(()),
            };
            self.follows_space = true;
        }
    }
}

/// Returns the kind and length of the token at the start of `text`.
fn scan_token(text: &str) -> (Kind, usize) {
    // The range is that of combining accents. A universal character name stays as it is spelled.
    let is_identifier_character = |(index, character): (usize, char)| {
        character.is_alphanumeric()
            || matches!(character, '_' | '$' | '\u{300}'..='\u{36f}')
            || matches!(text.as_bytes()[index..], [b'\\', b'u' | b'U', b'0'..=b'9' | b'a'..=b'f' | b'A'..=b'F', ..])
    };
    let bytes = text.as_bytes();
    let length = match bytes {
        [] => return (Kind::End, 0),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let continues = |pair: &[u8]| match pair {
                [b'e' | b'E' | b'p' | b'P', b'+' | b'-'] | [_, b'.' | b'_'] => true,
                _ => pair[1].is_ascii_alphanumeric(),
            };
            return (Kind::Number, 1 + bytes.windows(2).take_while(|pair| continues(pair)).count());
        }
        [quote @ (b'"' | b'\''), ..] => return scan_quoted(bytes, *quote),
        [b'L', b'\'', ..] if let (Kind::Character, length) = scan_quoted(&bytes[1..], b'\'') => {
            return (Kind::Character, 1 + length);
        }
        [b'%', b':', b'%', b':', ..] => 4,
        [b'.', b'.', b'.', ..] | [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => 3,
        [b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'<' | b'>' | b'=' | b'!', b'=', ..] => 2,
        [first @ (b'+' | b'-' | b'&' | b'|' | b'<' | b'>' | b'#'), second, ..] if first == second => 2,
        [b'-' | b':' | b'%', b'>', ..] | [b'<' | b'%', b':', ..] | [b'<', b'%', ..] => 2,
        [first, ..] if first.is_ascii_punctuation() && !b"_$@`\\".contains(first) => 1,
        _ => {
            return match text
                .char_indices()
                .find(|&character| !is_identifier_character(character))
                .map_or(text.len(), |(index, _)| index)
            {
                0 => (Kind::Other, text.ceil_char_boundary(1)),
                length => (Kind::Identifier, length),
            };
        }
    };
    (Kind::Punctuator, length)
}

fn scan_quoted(bytes: &[u8], quote: u8) -> (Kind, usize) {
    let mut is_escaped = false;
    for (index, &byte) in bytes.iter().enumerate().skip(1) {
        match byte {
            b'\n' => return (Kind::Other, index),
            _ if byte == quote && !is_escaped => {
                return (if quote == b'"' { Kind::String } else { Kind::Character }, index + 1);
            }
            _ => is_escaped = byte == b'\\' && !is_escaped,
        }
    }
    (Kind::Other, bytes.len())
}

/// Returns the precedence of a binary operator, from 1 for `||` upwards.
pub fn get_precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "||" => 1,
        "&&" => 2,
        "|" => 3,
        "^" => 4,
        "&" => 5,
        "==" | "!=" => 6,
        "<" | ">" | "<=" | ">=" => 7,
        "<<" | ">>" => 8,
        "+" | "-" => 9,
        "*" | "/" | "%" => 10,
        _ => return None,
    })
}
