//! OpenCL C's scalar and vector types.

use std::fmt::{Display, Formatter, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Type {
    pub kind: Kind,
    pub bits: u32,
    pub count: i128,
}

pub const INT: Type = Type::new(Kind::Signed, 32);
pub const UINT: Type = Type::new(Kind::Unsigned, 32);
pub const LONG: Type = Type::new(Kind::Signed, 64);
pub const ULONG: Type = Type::new(Kind::Unsigned, 64);

impl Type {
    pub const fn new(kind: Kind, bits: u32) -> Self {
        Self { kind, bits, count: 1 }
    }

    pub fn scalar(self) -> Self {
        Self { count: 1, ..self }
    }

    pub fn with_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub fn is_float(self) -> bool {
        self.kind == Kind::Float
    }

    /// Returns the size in scalars, which is 4 for a three-component vector.
    pub fn storage_count(self) -> i128 {
        if self.count == 3 { 4 } else { self.count }
    }

    /// Returns the minimum and maximum of an integer type.
    pub fn limits(self) -> (i128, i128) {
        let low = if self.kind == Kind::Signed { -1 << (self.bits - 1) } else { 0 };
        (low, low + (1 << self.bits) - 1)
    }

    pub fn can_represent(self, low: i128, high: i128) -> bool {
        self.limits().0 <= low && high <= self.limits().1
    }

    pub fn format_cast(self, scalar: impl Display) -> String {
        if self.count == 1 {
            format!("({self})({scalar})")
        } else {
            format!("({self})({})", self.scalar().format_cast(scalar))
        }
    }

    pub fn format_literal(self, number: i128) -> String {
        match number {
            0..0x8000_0000 if self == INT => number.to_string(),
            -0x7fff_ffff..0x8000_0000 => self.format_cast(number),
            _ => self.format_cast(format_args!("{:#x}ul", number as u64)),
        }
    }
}

impl Display for Type {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let names = if self.is_float() { ["", "half", "float", "double"] } else { ["char", "short", "int", "long"] };
        let sign = if self.kind == Kind::Unsigned { "u" } else { "" };
        write!(out, "{sign}{}", names[self.bits.ilog2() as usize - 3])?;
        if self.count > 1 { write!(out, "{}", self.count) } else { Ok(()) }
    }
}
