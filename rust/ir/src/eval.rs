//! What each pure operation computes: the one definition, for interpreting and for folding constants.

use crate::{AtomicOp, Binary, Cast, Compare, Op, Type, Unary, Value, pointer};
use clove_target::has_fused_multiply_add;
use half::f16;

/// Applies an expression to operands read as floats of the given type, and returns the result's bits.
macro_rules! float {
    ($ty:expr, |$($x:ident),+| $body:expr) => {
        if $ty == Type::F32 {
            $(let $x = f32::from_bits($x as u32);)+
            u64::from($body.to_bits())
        } else {
            $(let $x = f64::from_bits($x);)+
            $body.to_bits()
        }
    };
}

fn widen(ty: Type, bits: u64) -> f64 {
    if ty == Type::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

impl Op {
    /// Returns the bits of a result of type `ty`, or `None` if an operand is unknown or the value depends on the
    /// launch.
    pub fn eval(self, ty: Type, operand: impl Fn(Value) -> Option<(Type, u64)>) -> Option<u64> {
        let bits = |value| operand(value).map(|(_, bits)| bits);
        Some(match self {
            Op::Bound | Op::Address(_) | Op::Query(..) | Op::Environment(_) => return None,
            Op::CrossLane(..) | Op::Shuffle(..) | Op::Extract(..) | Op::Insert(..) | Op::Displace(..) => return None,
            Op::Cast(Cast::Uninitialized, _) => return None,
            Op::Assume(a, ..) => bits(a)?,
            Op::Const(bits) => bits,
            Op::Unary(op, a) => op.eval(ty, bits(a)?),
            Op::Binary(op, a, b) => op.eval(ty, bits(a)?, bits(b)?),
            Op::Compare(op, a, b) => op.eval(operand(a)?.0, bits(a)?, bits(b)?).into(),
            Op::Cast(op, a) => op.eval(operand(a)?.0, ty, bits(a)?),
            Op::Select(condition, a, b) => bits(if bits(condition)? != 0 { a } else { b })?,
            Op::Fma(a, b, c) | Op::MulAdd(a, b, c) => {
                let is_fused = matches!(self, Op::Fma(..)) || has_fused_multiply_add();
                let (a, b, c) = (bits(a)?, bits(b)?, bits(c)?);
                float!(ty, |a, b, c| if is_fused { a.mul_add(b, c) } else { a * b + c })
            }
            Op::Libcall(function, a, b) => {
                function.implementation()(f64::from_bits(bits(a)?), f64::from_bits(bits(b)?)).to_bits()
            }
        })
    }
}

impl Unary {
    pub fn eval(self, ty: Type, a: u64) -> u64 {
        match self {
            Unary::LeadingZeros => (a.leading_zeros() - (64 - ty.bits())).into(),
            Unary::TrailingZeros => a.trailing_zeros().min(ty.bits()).into(),
            Unary::CountOnes => a.count_ones().into(),
            Unary::ReverseBits => a.reverse_bits() >> (64 - ty.bits()),
            Unary::FNeg => float!(ty, |a| -a),
            Unary::FAbs => float!(ty, |a| a.abs()),
            Unary::Sqrt => float!(ty, |a| a.sqrt()),
            Unary::Rsqrt => float!(ty, |a| a.sqrt().recip()),
            Unary::Floor => float!(ty, |a| a.floor()),
            Unary::Ceil => float!(ty, |a| a.ceil()),
            Unary::Trunc => float!(ty, |a| a.trunc()),
            Unary::Rint => float!(ty, |a| a.round_ties_even()),
        }
    }
}

impl Binary {
    /// Returns the value that an associative operation starts from. That of a sum is +0.
    pub fn get_identity(self, ty: Type) -> u64 {
        let float = |value: f64| Cast::FloatResize.eval(Type::F64, ty, value.to_bits());
        match self {
            Binary::And | Binary::UMin => ty.truncate(u64::MAX),
            Binary::SMin => ty.truncate(u64::MAX) >> 1,
            Binary::SMax => 1 << (ty.bits() - 1),
            Binary::Mul => 1,
            Binary::FMul => float(1.0),
            Binary::FMin => float(f64::INFINITY),
            Binary::FMax => float(f64::NEG_INFINITY),
            _ => 0,
        }
    }

    pub fn eval(self, ty: Type, a: u64, b: u64) -> u64 {
        let (signed_a, signed_b) = (ty.sign_extend(a), ty.sign_extend(b));
        let signed_divisor = if b == 0 { 1 } else { signed_b };
        let count = b as u32 % ty.bits();
        let all_ones = ty.truncate(u64::MAX);
        let saturate = |exact: i128| exact.clamp(-1 - i128::from(all_ones >> 1), (all_ones >> 1).into()) as u64;
        ty.truncate(match self {
            Binary::Add => a.wrapping_add(b),
            Binary::Sub => a.wrapping_sub(b),
            Binary::Mul => a.wrapping_mul(b),
            Binary::SDiv => signed_a.wrapping_div(signed_divisor) as u64,
            Binary::UDiv => a / b.max(1),
            Binary::SRem => signed_a.wrapping_rem(signed_divisor) as u64,
            Binary::URem => a % b.max(1),
            Binary::And => a & b,
            Binary::Or => a | b,
            Binary::Xor => a ^ b,
            Binary::Shl => a << count,
            Binary::LShr => a >> count,
            Binary::AShr => (signed_a >> count) as u64,
            Binary::RotateLeft => a << count | a >> ((ty.bits() - count) % ty.bits()),
            Binary::SMin => signed_a.min(signed_b) as u64,
            Binary::SMax => signed_a.max(signed_b) as u64,
            Binary::UMin => a.min(b),
            Binary::UMax => a.max(b),
            Binary::SMulHigh => ((i128::from(signed_a) * i128::from(signed_b)) >> ty.bits()) as u64,
            Binary::UMulHigh => ((u128::from(a) * u128::from(b)) >> ty.bits()) as u64,
            Binary::SAddSat => saturate(i128::from(signed_a) + i128::from(signed_b)),
            Binary::UAddSat => a.saturating_add(b).min(all_ones),
            Binary::SSubSat => saturate(i128::from(signed_a) - i128::from(signed_b)),
            Binary::USubSat => a.saturating_sub(b),
            Binary::DotBytes => (0..32)
                .step_by(8)
                .map(|shift| i64::from((a >> shift) as u8) * i64::from((b >> shift) as i8))
                .sum::<i64>() as u64,
            Binary::Offset => pointer::offset(a, signed_b),
            Binary::FAdd => float!(ty, |a, b| a + b),
            Binary::FSub => float!(ty, |a, b| a - b),
            Binary::FMul => float!(ty, |a, b| a * b),
            Binary::FDiv => float!(ty, |a, b| a / b),
            Binary::FMin => float!(ty, |a, b| if b < a || a.is_nan() { b } else { a }),
            Binary::FMax => float!(ty, |a, b| if b > a || a.is_nan() { b } else { a }),
            Binary::CopySign => float!(ty, |a, b| a.copysign(b)),
        })
    }
}

impl Compare {
    /// `ty` is the type of the operands.
    pub fn eval(self, ty: Type, a: u64, b: u64) -> bool {
        match self {
            Compare::Eq => a == b,
            Compare::Ne => a != b,
            Compare::SLt => ty.sign_extend(a) < ty.sign_extend(b),
            Compare::SLe => ty.sign_extend(a) <= ty.sign_extend(b),
            Compare::ULt => a < b,
            Compare::ULe => a <= b,
            Compare::FEq => widen(ty, a) == widen(ty, b),
            Compare::FNe => widen(ty, a) != widen(ty, b),
            Compare::FLt => widen(ty, a) < widen(ty, b),
            Compare::FLe => widen(ty, a) <= widen(ty, b),
        }
    }
}

impl Cast {
    pub fn eval(self, from: Type, to: Type, a: u64) -> u64 {
        macro_rules! to_float {
            ($number:expr) => {
                if to == Type::F32 { ($number as f32).to_bits().into() } else { ($number as f64).to_bits() }
            };
        }
        let all_ones = to.truncate(u64::MAX);
        let signed_max = (all_ones >> 1) as i64;
        to.truncate(match self {
            Cast::Truncate | Cast::ZeroExtend | Cast::Reinterpret => a,
            Cast::Uninitialized => 0,
            Cast::SignExtend => from.sign_extend(a) as u64,
            Cast::FloatToSigned => (widen(from, a) as i64).clamp(-1 - signed_max, signed_max) as u64,
            Cast::FloatToUnsigned => (widen(from, a) as u64).min(all_ones),
            Cast::SignedToFloat => to_float!(from.sign_extend(a)),
            Cast::UnsignedToFloat => to_float!(a),
            Cast::FloatResize => to_float!(widen(from, a)),
            Cast::HalfToFloat => f16::from_bits(a as u16).to_f32().to_bits().into(),
            Cast::FloatToHalf => f16::from_f32(f32::from_bits(a as u32)).to_bits().into(),
        })
    }
}

impl AtomicOp {
    /// Returns the operation that combines the old value with the operand, or `None` for an exchange.
    pub fn binary(self) -> Option<Binary> {
        Some(match self {
            AtomicOp::Add => Binary::Add,
            AtomicOp::Sub => Binary::Sub,
            AtomicOp::And => Binary::And,
            AtomicOp::Or => Binary::Or,
            AtomicOp::Xor => Binary::Xor,
            AtomicOp::SMin => Binary::SMin,
            AtomicOp::SMax => Binary::SMax,
            AtomicOp::UMin => Binary::UMin,
            AtomicOp::UMax => Binary::UMax,
            AtomicOp::Exchange | AtomicOp::CompareExchange => return None,
        })
    }
}
