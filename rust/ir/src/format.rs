//! A `printf` format, checked when the program is built.

use crate::{ObjectId, pointer};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The greatest width or precision.
const MAX_DIGITS: usize = 4096;

/// The constant objects that `%s` can print from.
pub type Strings = Arc<BTreeMap<ObjectId, Vec<u8>>>;

#[derive(Clone, Debug, Default, Hash)]
pub struct Format {
    pub text: Vec<u8>,
    pub strings: Strings,
    /// `None` if each call passes the address of its format, among `strings`, before its values.
    pieces: Option<Vec<Piece>>,
}

/// What a conversion takes for each of its components: an `I64`, an `F64` or a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Integer,
    Float,
    String,
}

#[derive(Clone, Debug, Hash)]
enum Piece {
    Text(Vec<u8>),
    Conversion(Conversion),
}

#[derive(Clone, Debug, Hash)]
struct Conversion {
    flags: Vec<u8>,
    width: usize,
    precision: Option<usize>,
    components: u8,
    /// Of an integer.
    bits: u32,
    letter: u8,
}

impl Format {
    /// Also returns the conversions that do not exist, which print as they are written.
    pub fn parse(text: &[u8]) -> (Self, Vec<&[u8]>) {
        let (mut pieces, mut unknown, mut rest) = (Vec::new(), Vec::new(), text);
        while !rest.is_empty() {
            pieces.push(if let Some(after) = rest.strip_prefix(b"%%") {
                rest = after;
                Piece::Text(b"%".into())
            } else if let Some(after) = rest.strip_prefix(b"%") {
                let start = std::mem::replace(&mut rest, after);
                let conversion = Conversion::parse(&mut rest).map(Piece::Conversion);
                conversion.unwrap_or_else(|| Piece::Text(unknown.push_mut(&start[..start.len() - rest.len()]).to_vec()))
            } else {
                Piece::Text(take_prefix(&mut rest, |byte| byte != b'%').into())
            });
        }
        (Self { text: text.into(), strings: Strings::default(), pieces: Some(pieces) }, unknown)
    }

    /// Returns what each conversion takes, and for how many components.
    pub fn operands(&self) -> Vec<(Operand, u8)> {
        let operand = |piece: &Piece| match piece {
            Piece::Conversion(conversion) => Some((conversion.get_operand(), conversion.components)),
            Piece::Text(_) => None,
        };
        self.pieces.iter().flatten().filter_map(operand).collect()
    }

    pub fn needs_strings(&self) -> bool {
        self.pieces.is_none() || self.operands().iter().any(|operand| operand.0 == Operand::String)
    }

    /// Appends the text for one call, given the bits of the statement's values.
    pub fn render(&self, values: &[u64], output: &mut Vec<u8>) {
        let Some(pieces) = &self.pieces else {
            let format = Self { strings: self.strings.clone(), ..Self::parse(find_string(values[0], &self.strings)).0 };
            return format.render(&values[1..], output);
        };
        let mut values = values.iter().chain(std::iter::repeat(&0));
        for piece in pieces {
            match piece {
                Piece::Text(text) => output.extend(text),
                Piece::Conversion(conversion) => {
                    let components = values.by_ref().take(conversion.components.into());
                    let texts: Vec<_> = components.map(|&bits| conversion.render(bits, &self.strings)).collect();
                    output.extend(texts.join(&b','));
                }
            }
        }
    }
}

fn find_string(address: u64, strings: &Strings) -> &[u8] {
    let (object, offset) = pointer::unpack(address);
    let mut bytes = object.and_then(|object| strings.get(&object)?.get(offset as usize..)).unwrap_or(b"(null)");
    take_prefix(&mut bytes, |byte| byte != 0)
}

fn take_prefix<'a>(rest: &mut &'a [u8], predicate: impl Fn(u8) -> bool) -> &'a [u8] {
    let taken;
    (taken, *rest) = rest.split_at(rest.iter().take_while(|&&byte| predicate(byte)).count());
    taken
}

fn take_number(rest: &mut &[u8]) -> Option<usize> {
    let add_digit =
        |number: usize, digit: &u8| Some(number * 10 + usize::from(digit - b'0')).filter(|&n| n <= MAX_DIGITS);
    take_prefix(rest, |byte| byte.is_ascii_digit()).iter().try_fold(0, add_digit)
}

impl Conversion {
    fn parse(rest: &mut &[u8]) -> Option<Self> {
        let flags = take_prefix(rest, |byte| b"-+ #0".contains(&byte)).into();
        let width = take_number(rest)?;
        let mut number_after = |mark| match take_prefix(rest, |byte| byte == mark) {
            [] => Some(None),
            _ => take_number(rest).map(Some),
        };
        let precision = number_after(b'.')?;
        let components =
            number_after(b'v')?.map_or(Some(1), |count| matches!(count, 2..=4 | 8 | 16).then_some(count))? as u8;
        let bits = match take_prefix(rest, |byte| b"hlLzjt".contains(&byte)) {
            b"hh" => 8,
            b"h" => 16,
            b"" | b"hl" => 32,
            b"l" | b"ll" | b"L" | b"z" | b"j" | b"t" => 64,
            _ => return None,
        };
        let letter = *rest.split_off_first()?;
        let exists = b"diouxXfFeEgGaA".contains(&letter) || (b"csp".contains(&letter) && components == 1);
        exists.then_some(Self { flags, width, precision, components, bits, letter })
    }

    fn get_operand(&self) -> Operand {
        match self.letter.to_ascii_lowercase() {
            b's' => Operand::String,
            b'f' | b'e' | b'g' | b'a' => Operand::Float,
            _ => Operand::Integer,
        }
    }

    fn has_flag(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn render(&self, bits: u64, strings: &Strings) -> Vec<u8> {
        let (prefix, digits, may_pad_with_zeros) = match (self.letter, self.get_operand()) {
            (b'c', _) => return self.pad(vec![bits as u8]),
            (b'p', _) => (String::new(), format!("{bits:#x}"), false),
            (_, Operand::String) => {
                let text = find_string(bits, strings).iter().copied();
                return self.pad(text.take(self.precision.unwrap_or(usize::MAX)).collect());
            }
            (_, Operand::Float) => self.format_float(f64::from_bits(bits)),
            (_, Operand::Integer) => self.format_integer(bits),
        };
        let pads = may_pad_with_zeros && self.has_flag(b'0') && !self.has_flag(b'-');
        let width = if pads { self.width.saturating_sub(prefix.len()) } else { 0 };
        let text = format!("{prefix}{digits:0>width$}");
        self.pad(if self.letter.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text }.into())
    }

    fn pad(&self, text: Vec<u8>) -> Vec<u8> {
        let spaces = vec![b' '; self.width.saturating_sub(text.len())];
        if self.has_flag(b'-') { [text, spaces] } else { [spaces, text] }.concat()
    }

    fn format_sign(&self, is_negative: bool) -> String {
        let signs = [(is_negative, "-"), (self.has_flag(b'+'), "+"), (self.has_flag(b' '), " ")];
        signs.iter().find(|sign| sign.0).map_or("", |sign| sign.1).into()
    }

    fn format_integer(&self, bits: u64) -> (String, String, bool) {
        let spare = 64 - self.bits;
        let (signed, unsigned) = ((bits as i64) << spare >> spare, bits << spare >> spare);
        let (prefix, digits) = match self.letter {
            b'd' | b'i' => (self.format_sign(signed < 0), signed.unsigned_abs().to_string()),
            b'u' => (String::new(), unsigned.to_string()),
            b'o' => (String::new(), format!("{unsigned:o}")),
            _ => (if self.has_flag(b'#') && unsigned != 0 { "0x" } else { "" }.into(), format!("{unsigned:x}")),
        };
        let digits = digits.trim_start_matches('0');
        let leading_zero = usize::from(self.letter == b'o' && self.has_flag(b'#'));
        let count = self.precision.unwrap_or(1).max(digits.len() + leading_zero);
        (prefix, format!("{digits:0>count$}"), self.precision.is_none())
    }

    fn format_float(&self, value: f64) -> (String, String, bool) {
        let (mut prefix, value) = (self.format_sign(value.is_sign_negative()), value.abs());
        if !value.is_finite() {
            return (prefix, if value.is_nan() { "nan" } else { "inf" }.into(), false);
        }
        let precision = self.precision.unwrap_or(6);
        let scientific = |precision: usize| {
            let text = format!("{value:.precision$e}");
            let (digits, exponent) = text.split_once('e').expect("it is in scientific notation");
            (digits.to_string(), exponent.parse::<i32>().expect("an exponent is an integer"))
        };
        let with_suffix = |(digits, exponent): (String, i32)| (digits, format!("e{exponent:+03}"));
        let letter = self.letter.to_ascii_lowercase();
        let (mut digits, suffix) = match letter {
            b'f' => (format!("{value:.precision$}"), String::new()),
            b'e' => with_suffix(scientific(precision)),
            b'g' => match scientific(precision.max(1) - 1) {
                (_, exponent) if (-4..precision.max(1) as i32).contains(&exponent) => {
                    (format!("{value:.*}", (precision.max(1) as i32 - 1 - exponent) as usize), String::new())
                }
                parts => with_suffix(parts),
            },
            _ => {
                prefix += "0x";
                format_hexadecimal(value, self.precision.unwrap_or(13))
            }
        };
        if !digits.contains('.') {
            digits.push('.');
        }
        if (letter == b'g' && !self.has_flag(b'#')) || (letter == b'a' && self.precision.is_none()) {
            digits.truncate(digits.trim_end_matches('0').len());
        }
        (prefix, format!("{}{suffix}", if self.has_flag(b'#') { &digits } else { digits.trim_end_matches('.') }), true)
    }
}

/// The digits and the exponent of `%a`, for a finite number that is not negative.
fn format_hexadecimal(value: f64, precision: usize) -> (String, String) {
    let (field, fraction) = ((value.to_bits() >> 52) as i32, value.to_bits() & ((1 << 52) - 1));
    let exponent = if value == 0.0 { 0 } else { field.max(1) - 1023 };
    let kept = precision.min(13);
    let significand = (u64::from(field != 0) << 52 | fraction) as f64;
    let rounded = (significand / (1u64 << (4 * (13 - kept))) as f64).round_ties_even() as u64;
    let digits = format!("{rounded:0count$x}{}", "0".repeat(precision - kept), count = kept + 1);
    (format!("{}.{}", &digits[..1], &digits[1..]), format!("p{exponent:+}"))
}
