//! Parses numeric, character and string literals.

use super::Token;
use crate::source::{Result, fail};
use crate::types::Scalar;

/// Returns the type and bits of a numeric literal. A floating-point literal without a suffix has `default_float`.
pub fn parse_number(token: Token, default_float: Scalar) -> Result<(Scalar, u64)> {
    let text = token.text.to_ascii_lowercase();
    let (radix, digits) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (if text.starts_with('0') { 8 } else { 10 }, &text[..]),
    };
    let is_float = text.contains(['.', if radix == 16 { 'p' } else { 'e' }]);
    let value = if is_float { parse_float(&text, radix == 16, default_float) } else { parse_integer(digits, radix) };
    match value {
        Some(value) => Ok(value),

        None => fail!(token.span, "'{}' is not a valid number, or is too large", token.text),
    }
}

fn parse_integer(text: &str, radix: u32) -> Option<(Scalar, u64)> {
    let digits = text.trim_end_matches(['u', 'l']);
    let value = u64::from_str_radix(digits, radix).ok()?;
    let types: &[Scalar] = match &text[digits.len()..] {
        "" if radix == 10 => &[Scalar::Int, Scalar::Long, Scalar::ULong],
        "" => &[Scalar::Int, Scalar::UInt, Scalar::Long, Scalar::ULong],
        "u" => &[Scalar::UInt, Scalar::ULong],
        "l" | "ll" => &[Scalar::Long, Scalar::ULong],
        "ul" | "lu" | "ull" | "llu" => &[Scalar::ULong],
        _ => return None,
    };
    types.iter().find(|ty| i128::from(value) <= ty.range().1).map(|&ty| (ty, value))
}

fn parse_float(text: &str, is_hexadecimal: bool, default_float: Scalar) -> Option<(Scalar, u64)> {
    let (ty, text) = match text.split_at(text.len() - 1) {
        (text, "f") => (Scalar::Float, text),
        (text, "h") => (Scalar::Half, text),
        (text, "l") => (Scalar::Double, text),
        _ => (default_float, text),
    };
    let bits = match (ty, is_hexadecimal) {
        (Scalar::Half, false) => {
            let hexadecimal = |value: f64| {
                format!("{:x}p{}", value.to_bits() & ((1 << 52) - 1) | 1 << 52, (value.to_bits() >> 52) as i64 - 1075)
            };
            parse_hexadecimal_float(&hexadecimal(text.parse().ok()?), 10, 15)?
        }
        (Scalar::Half, true) => parse_hexadecimal_float(&text[2..], 10, 15)?,
        (Scalar::Float, false) => text.parse::<f32>().ok()?.to_bits().into(),
        (_, false) => text.parse::<f64>().ok()?.to_bits(),
        (Scalar::Float, true) => parse_hexadecimal_float(&text[2..], 23, 127)?,
        (_, true) => parse_hexadecimal_float(&text[2..], 52, 1023)?,
    };
    Some((ty, bits))
}

/// Rounds to nearest even, in the format with the given `fraction_bits` and exponent `bias`.
fn parse_hexadecimal_float(text: &str, fraction_bits: i64, bias: i64) -> Option<u64> {
    let (digits, exponent) = text.split_once('p')?;
    let (integer_part, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut significand = None;
    for digit in integer_part.chars().chain(fraction.chars()) {
        let (before, digit) = (significand.unwrap_or(0u128), u128::from(digit.to_digit(16)?));
        let is_full = before >> 100 != 0;
        significand = Some(if is_full { before | u128::from(digit != 0) } else { before << 4 | digit });
        exponent += if is_full { 4 } else { 0 };
    }
    let significand = significand?;
    let Some(top) = significand.checked_ilog2() else { return Some(0) };
    let scale = (exponent + i64::from(top)).max(1 - bias);
    let infinity = (2 * bias as u64 + 1) << fraction_bits;
    if scale > bias {
        return Some(infinity);
    }
    let rounded = match (scale - fraction_bits - exponent).min(120) {
        shift @ ..=0 => significand << -shift,
        shift => (significand + (1 << (shift - 1)) - 1 + (significand >> shift & 1)) >> shift,
    };
    // The leading one carries into the exponent's field.
    Some((((scale + bias - 1) as u64) << fraction_bits) + rounded as u64)
}

pub fn parse_character(token: Token) -> Result<i32> {
    let wide = token.text.strip_prefix('L');
    match parse_string(Token { text: wide.unwrap_or(token.text), ..token })?[..] {
        [] => fail!(token.span, "empty character constant"),
        ref bytes if wide.is_some() => {
            Ok(str::from_utf8(bytes).ok().and_then(|text| text.chars().next()).unwrap_or(bytes[0].into()) as i32)
        }
        [byte] => Ok((byte as i8).into()),
        ref bytes => Ok(bytes.iter().fold(0, |value, &byte| value << 8 | i32::from(byte))),
    }
}

/// Returns the bytes between the quotes with escape sequences resolved, and no terminator.
pub fn parse_string(token: Token) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut rest = &token.text[1..token.text.len() - 1];
    while let Some((prefix, escape)) = rest.split_once('\\') {
        bytes.extend(prefix.bytes());
        let letter = escape.chars().next().unwrap_or('\\');
        let (radix, max_digits) = match letter {
            '0'..='7' => (8, 3),
            'x' => (16, usize::MAX),
            'u' => (16, 4),
            'U' => (16, 8),
            _ => {
                let code = "abtnvfr".find(letter).map(|index| index as u8 + 7).or((letter == 'e').then_some(27));
                bytes.extend(code.map_or(letter, char::from).to_string().bytes());
                rest = &escape[escape.ceil_char_boundary(1)..];
                continue;
            }
        };
        let digits = &escape[usize::from(radix == 16)..];
        let count = digits.chars().take(max_digits).take_while(|digit| digit.is_digit(radix)).count();
        match u32::from_str_radix(&digits[..count], radix).ok().and_then(char::from_u32) {
            Some(code) if matches!(letter, 'u' | 'U') => bytes.extend(code.to_string().bytes()),
            Some(code @ ..='\u{ff}') => bytes.push(code as u8),
            _ => fail!(token.span, "invalid escape sequence"),
        }
        rest = &digits[count..];
    }
    bytes.extend(rest.bytes());
    Ok(bytes)
}

/// Returns the string literal whose value is `text`.
pub fn quote_string(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\r', "\\r"))
}
