//! Packs consecutive values into wider integers, and unpacks them.

use super::Builder;
use clove_ir::{Binary, Cast, Type, Value, Values};

impl Builder<'_> {
    /// Returns the value of type `ty` that starts `offset` bytes into `words`, and ends in the same word.
    pub fn unpack(&self, words: &[Value], offset: u32, ty: Type) -> Value {
        let word_size = self.ty(words[0]).bytes();
        let word = words[(offset / word_size) as usize];
        if ty.bytes() == word_size {
            return self.cast(Cast::Reinterpret, word, ty);
        }
        let shifted = self.binary_constant(Binary::LShr, word, (offset % word_size * 8).into());
        self.cast(Cast::Reinterpret, self.cast(Cast::Truncate, shifted, Type::integer(ty.bytes())), ty)
    }

    /// Returns `values`, which have one size, as words of type `word` that they fill.
    pub fn pack(&self, values: &[Value], word: Type) -> Values {
        let size = self.ty(values[0]).bytes();
        let shift = |(index, &part): (i64, &Value)| {
            let wide = self.cast(Cast::ZeroExtend, self.cast(Cast::Reinterpret, part, Type::integer(size)), word);
            self.binary_constant(Binary::Shl, wide, index * i64::from(size) * 8)
        };
        let join = |parts: &[Value]| match parts {
            &[whole] => Some(self.cast(Cast::Reinterpret, whole, word)),
            _ => (0..).zip(parts).map(shift).reduce(|a, b| self.binary(Binary::Or, a, b)),
        };
        values.chunks((word.bytes() / size) as usize).filter_map(join).collect()
    }
}
