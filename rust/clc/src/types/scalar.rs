//! The arithmetic types, and the IR operation for each operator on them.

use clove_ir::{self as ir, Binary, Compare};

/// In order of rank, each unsigned type after its signed one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scalar {
    Bool,
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    /// Its bits in an `I16`. Each operation converts to `float` and back.
    Half,
    Float,
    Double,
}
use Scalar::*;

const ALL: [Scalar; 12] = [Bool, Char, UChar, Short, UShort, Int, UInt, Long, ULong, Half, Float, Double];
pub(super) const NAMES: [&str; 12] =
    ["bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double"];

impl Scalar {
    pub fn from_name(name: &str) -> Option<Self> {
        NAMES.iter().position(|&known| known == name).map(|index| ALL[index])
    }

    pub fn name(self) -> &'static str {
        NAMES[self as usize]
    }

    /// Returns the integer type of `size` bytes, or the widest one if `size` is larger.
    pub fn from_size(size: u64, is_signed: bool) -> Self {
        ALL[2 * size.ilog2().min(3) as usize + if is_signed { 1 } else { 2 }]
    }

    pub fn ir_type(self) -> ir::Type {
        match self {
            Bool => ir::Type::Bool,
            Char | UChar => ir::Type::I8,
            Short | UShort | Half => ir::Type::I16,
            Int | UInt => ir::Type::I32,
            Long | ULong => ir::Type::I64,
            Float => ir::Type::F32,
            Double => ir::Type::F64,
        }
    }

    pub fn size(self) -> u64 {
        self.ir_type().bytes().into()
    }

    pub fn is_float(self) -> bool {
        self >= Half
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Char | Short | Int | Long)
    }

    /// Returns the signed integer type of the same size.
    pub fn to_signed(self) -> Self {
        Self::from_size(self.size(), true)
    }

    pub fn to_unsigned(self) -> Self {
        Self::from_size(self.size(), false)
    }

    pub fn promoted(self) -> Self {
        self.max(Int)
    }

    /// Returns the minimum and maximum of an integer type.
    pub fn range(self) -> (i128, i128) {
        let count = 1 << self.ir_type().bits();
        if self.is_signed() { (-count / 2, count / 2 - 1) } else { (0, count - 1) }
    }

    /// Returns the argument that corresponds to this type.
    pub fn select_by_kind<T>(self, signed: T, unsigned: T, float: T) -> T {
        match self {
            _ if self.is_float() => float,
            _ if self.is_signed() => signed,
            _ => unsigned,
        }
    }

    pub fn get_binary_op(self, operator: &str) -> Option<Binary> {
        Some(match operator {
            "+" => self.select_by_kind(Binary::Add, Binary::Add, Binary::FAdd),
            "-" => self.select_by_kind(Binary::Sub, Binary::Sub, Binary::FSub),
            "*" => self.select_by_kind(Binary::Mul, Binary::Mul, Binary::FMul),
            "/" => self.select_by_kind(Binary::SDiv, Binary::UDiv, Binary::FDiv),
            "min" => self.select_by_kind(Binary::SMin, Binary::UMin, Binary::FMin),
            "max" => self.select_by_kind(Binary::SMax, Binary::UMax, Binary::FMax),
            "copysign" if self.is_float() => Binary::CopySign,
            _ if self.is_float() => return None,
            "&" => Binary::And,
            "|" => Binary::Or,
            "^" => Binary::Xor,
            "<<" => Binary::Shl,
            "dot_bytes" => Binary::DotBytes,
            "rotate" => Binary::RotateLeft,
            _ => {
                let (signed, unsigned) = match operator {
                    "%" => (Binary::SRem, Binary::URem),
                    ">>" => (Binary::AShr, Binary::LShr),
                    "mul_hi" => (Binary::SMulHigh, Binary::UMulHigh),
                    "add_sat" => (Binary::SAddSat, Binary::UAddSat),
                    "sub_sat" => (Binary::SSubSat, Binary::USubSat),
                    _ => return None,
                };
                if self.is_signed() { signed } else { unsigned }
            }
        })
    }

    /// Returns the comparison for `operator`, and whether its operands must be swapped.
    pub fn get_compare_op(self, operator: &str) -> Option<(Compare, bool)> {
        let compare = match operator {
            "==" => self.select_by_kind(Compare::Eq, Compare::Eq, Compare::FEq),
            "!=" => self.select_by_kind(Compare::Ne, Compare::Ne, Compare::FNe),
            "<" | ">" => self.select_by_kind(Compare::SLt, Compare::ULt, Compare::FLt),
            "<=" | ">=" => self.select_by_kind(Compare::SLe, Compare::ULe, Compare::FLe),
            _ => return None,
        };
        Some((compare, operator.starts_with('>')))
    }
}
