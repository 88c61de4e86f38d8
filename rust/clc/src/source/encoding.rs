//! Lossless conversion between the bytes of a source file and the UTF-8 text that the compiler reads.
//!
//! C source has no encoding: the bytes of a literal reach the program unchanged. A byte that is not part of valid UTF-8
//! is therefore represented by a placeholder, one of the last 128 code points (U+10FF80 to U+10FFFF).

use std::borrow::Cow;

/// The placeholder of a byte is this code point plus the byte's value.
const PLACEHOLDER_BASE: u32 = 0x10_ff00;

/// Returns the byte that `character` is the placeholder of, if it is one.
pub fn get_raw_byte(character: char) -> Option<u8> {
    u32::from(character).checked_sub(PLACEHOLDER_BASE).map(|byte| byte as u8).filter(|byte| !byte.is_ascii())
}

/// Converts any bytes to text from which [`encode_source`] restores them.
pub fn decode_source(bytes: &[u8]) -> String {
    let to_placeholder = |&byte: &u8| char::from_u32(PLACEHOLDER_BASE + u32::from(byte));
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match get_raw_byte(character) {
                // The input has one of the reserved code points, so its own bytes need placeholders.
                Some(_) => text.extend(character.to_string().as_bytes().iter().filter_map(to_placeholder)),
                None => text.push(character),
            }
        }
        text.extend(chunk.invalid().iter().filter_map(to_placeholder));
    }
    text
}

/// Returns the bytes that [`decode_source`] converted to `text`.
pub fn encode_source(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match get_raw_byte(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes
}

/// Returns the name of the encoding if `text` is really UTF-16 or UTF-32. A decoder may have replaced its byte order
/// mark, and a C string ends at its first zero.
pub fn detect_wide_encoding(text: &str) -> Option<&'static str> {
    let text = text.trim_start_matches(char::REPLACEMENT_CHARACTER);
    match encode_source(&text[..text.floor_char_boundary(16)])[..] {
        [0xff, 0xfe, 0, 0, ..] | [1..=127, 0, 0, 0, 1..=127, ..] | [0, 0, 1..=127, 0, 0, 0, ..] => Some("UTF-32"),
        [0, 0, 0xef | 0xfe, ..] | [0, 0, 0, 1..=127, ..] => Some("UTF-32"),
        [0xff, 0xfe, ..] | [1..=127, 0, 1..=127, 0, ..] => Some("UTF-16LE"),
        [0xfe, 0xff, ..] | [0, 1..=127, 0, 1..=127, ..] => Some("UTF-16BE"),
        _ => None,
    }
}

/// Replaces the placeholders in a string or character literal by octal escapes, so that preprocessed text has none.
pub fn escape_raw_bytes(literal: &str) -> Cow<'_, str> {
    if literal.is_ascii() {
        return literal.into();
    }
    let (mut escaped, mut follows_backslash) = (String::new(), false);
    for character in literal.chars() {
        match get_raw_byte(character) {
            Some(byte) if follows_backslash => escaped.push_str(&format!("{byte:o}")),
            Some(byte) => escaped.push_str(&format!("\\{byte:o}")),
            None => escaped.push(character),
        }
        follows_backslash = character == '\\' && !follows_backslash;
    }
    escaped.into()
}
