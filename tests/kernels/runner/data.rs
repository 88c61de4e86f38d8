//! Typed lists of numbers: the arguments and expected results of a test.

use anyhow::{Context, Result, bail, ensure};
use clove_ir::Type;
use half::f16;

#[derive(Clone, Copy)]
struct Element {
    ty: Type,
    is_signed: bool,
    /// Whether its `I16` bits are those of a half.
    is_half: bool,
}

pub struct Data {
    element: Element,
    /// The bits of each number, or `None` for a wildcard.
    numbers: Vec<Option<u64>>,
}

impl Data {
    /// Parses a type, with or without a `[length]`, followed by a list, `fill`, `ramp` or `rng`.
    pub fn parse(words: &[&str]) -> Result<Self> {
        let (head, rest) = words.split_first().context("a type is missing")?;
        let (name, length) = head.trim_end_matches(']').split_once('[').unwrap_or((head, ""));
        let element = Element::from_name(name)?;
        let declared_length = (!length.is_empty()).then(|| length.parse::<usize>()).transpose()?;
        let length = || declared_length.context("the type requires a [length]");
        let list = |words: &[&str]| -> Result<Vec<_>> {
            words.iter().map(|&word| (word != "_").then(|| element.parse(word)).transpose()).collect()
        };
        let numbers = match rest {
            [] => vec![Some(0); length()?],
            ["fill", pattern @ ..] => list(pattern)?.into_iter().cycle().take(length()?).collect(),
            ["ramp", first, step] => {
                let (first, step): (f64, f64) = (first.parse()?, step.parse()?);
                (0..length()?).map(|index| Some(element.convert_from_f64(first + step * index as f64))).collect()
            }
            ["random", low, high, "seed", seed] => {
                let (low, high): (f64, f64) = (low.parse()?, high.parse()?);
                let mut rng = fastrand::Rng::with_seed(seed.parse()?);
                (0..length()?).map(|_| Some(element.convert_from_f64(low + (high - low) * rng.f64()))).collect()
            }
            _ => list(rest)?,
        };
        ensure!(declared_length.is_none_or(|length| length == numbers.len()), "{head} has {} numbers", numbers.len());
        Ok(Self { element, numbers })
    }

    /// Formats the numbers in `bytes` in the syntax of [`Self::parse`].
    pub fn format_numbers(type_name: &str, bytes: &[u8]) -> Result<Vec<String>> {
        let element = Element::from_name(type_name)?;
        Ok(element.read_numbers(bytes).map(|bits| element.format_number(bits)).collect())
    }

    pub fn bytes(&self) -> Vec<u8> {
        let size = self.element.ty.bytes() as usize;
        self.numbers.iter().flat_map(|bits| bits.unwrap_or(0).to_le_bytes().into_iter().take(size)).collect()
    }

    /// Checks that each number in `bytes` is within `tolerance` ulps of the expected one.
    pub fn compare(&self, bytes: &[u8], tolerance: u64) -> Result<()> {
        let (element, size) = (self.element, self.element.ty.bytes() as usize);
        ensure!(bytes.len() == self.numbers.len() * size, "the buffer has {} elements", bytes.len() / size);
        let pairs = element.read_numbers(bytes).zip(&self.numbers).enumerate();
        let mismatches: Vec<String> = pairs
            .filter_map(|(index, (actual, &expected))| Some((index, actual, expected?)))
            .filter(|&(_, actual, expected)| {
                element.get_ordinal(actual).abs_diff(element.get_ordinal(expected)) > tolerance.into()
            })
            .map(|(index, actual, expected)| {
                format!("[{index}] is {}, not {}", element.format_number(actual), element.format_number(expected))
            })
            .collect();
        ensure!(
            mismatches.is_empty(),
            "{} elements are wrong: {}",
            mismatches.len(),
            mismatches[..mismatches.len().min(8)].join("; ")
        );
        Ok(())
    }
}

impl Element {
    fn from_name(name: &str) -> Result<Self> {
        let ty = match name {
            "char" | "uchar" => Type::I8,
            "short" | "ushort" | "half" => Type::I16,
            "int" | "uint" => Type::I32,
            "long" | "ulong" => Type::I64,
            "float" => Type::F32,
            "double" => Type::F64,
            _ => bail!("{name} is not a scalar type"),
        };
        Ok(Self { ty, is_signed: !name.starts_with('u'), is_half: name == "half" })
    }

    fn parse(self, word: &str) -> Result<u64> {
        let bits = match (word.strip_prefix("0x"), self.ty) {
            (Some(digits), _) => u64::from_str_radix(digits, 16).ok(),
            (None, _) if self.is_half => word.parse().ok().map(|number| self.convert_from_f64(number)),
            (None, Type::F32) => word.parse::<f32>().ok().map(|number| number.to_bits().into()),
            (None, Type::F64) => word.parse().ok().map(f64::to_bits),
            (None, _) => word.parse::<i128>().ok().and_then(|number| {
                Some(self.ty.truncate(number as u64)).filter(|&bits| self.get_ordinal(bits) == number)
            }),
        };
        bits.filter(|&bits| self.ty.truncate(bits) == bits)
            .with_context(|| format!("{word} is not a value of its type"))
    }

    fn read_numbers(self, bytes: &[u8]) -> impl Iterator<Item = u64> {
        let numbers = bytes.chunks(self.ty.bytes() as usize);
        numbers.map(|bytes| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }

    /// Converts `number` to this type. For an integer type, it rounds down and wraps.
    fn convert_from_f64(self, number: f64) -> u64 {
        match self.ty {
            _ if self.is_half => f16::from_f64(number).to_bits().into(),
            Type::F32 => (number as f32).to_bits().into(),
            Type::F64 => number.to_bits(),
            ty => ty.truncate(number.floor() as i128 as u64),
        }
    }

    fn as_float(self, bits: u64) -> Option<f64> {
        match self.ty {
            _ if self.is_half => Some(f16::from_bits(bits as u16).into()),
            Type::F32 => Some(f32::from_bits(bits as u32).into()),
            Type::F64 => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    /// Returns a number's index among the sorted values of its type. The zeros are adjacent, and all NaNs share a
    /// distant index.
    fn get_ordinal(self, bits: u64) -> i128 {
        let signed = i128::from(self.ty.sign_extend(bits));
        match self.as_float(bits) {
            Some(number) if number.is_nan() => i128::MAX,
            Some(_) if signed < 0 => -1 - i128::from(bits & self.ty.truncate(u64::MAX) >> 1),
            _ if self.is_signed => signed,
            _ => bits.into(),
        }
    }

    fn format_number(self, bits: u64) -> String {
        match self.as_float(bits) {
            Some(number) if self.ty == Type::F32 => format!("{:?}", number as f32),
            Some(number) => format!("{number:?}"),
            None => self.get_ordinal(bits).to_string(),
        }
    }
}
