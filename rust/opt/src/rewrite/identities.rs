//! The algebraic identities that the builder applies. Together they give addresses one form: `index * scale + bias`.

use super::FoldingBuilder;
use crate::analysis::Interval;
use clove_ir::{Binary, Cast, Compare, Op, Type, Value};
use clove_target::has_fused_multiply_add;

const MAX_BIAS: u64 = 1 << 24;

impl FoldingBuilder<'_> {
    /// Returns a value equal to the operation, if there is a simpler or more regular way to compute it.
    pub(super) fn simplify(&mut self, ty: Type, op: Op) -> Option<Value> {
        match op {
            Op::Binary(op, a, b) => match self.function().constant(b) {
                Some(bits) => self.simplify_with_constant(ty, op, a, bits),
                None if is_commutative(op) && self.function().constant(a).is_some() => Some(self.binary(op, b, a)),
                None => None,
            }
            .or_else(|| self.simplify_binary(ty, op, a, b)),
            Op::Query(query, dimension)
                if self.objects.specialization.is_whole_launch && query.to_whole_launch() != query =>
            {
                Some(self.op(ty, Op::Query(query.to_whole_launch(), dimension)))
            }
            Op::Compare(op, a, b) => self.simplify_compare(op, a, b),
            Op::Cast(op, a) => self.simplify_cast(op, a, ty),
            Op::Assume(a, low, high) => {
                self.get_range(a).is_within(Interval::new(low.into(), high.into())).then_some(a)
            }
            Op::Select(condition, a, b) => self.simplify_select(ty, condition, a, b),
            _ => None,
        }
    }

    /// Returns the operands of `x op constant`.
    fn split_constant(&self, value: Value, expected: Binary) -> Option<(Value, u64)> {
        match self.function().op(value) {
            Op::Binary(op, x, constant) if op == expected => Some((x, self.function().constant(constant)?)),
            _ => None,
        }
    }

    /// Returns the operands of `x + constant`, if the constant could be part of an address. Moving a hash's constant
    /// outwards would lengthen its dependency chain, and hide its rotations.
    fn split_bias(&self, value: Value) -> Option<(Value, u64)> {
        self.split_constant(value, Binary::Add)
            .filter(|&(_, bias)| self.ty(value).sign_extend(bias).unsigned_abs() < MAX_BIAS)
    }

    fn simplify_with_constant(&mut self, ty: Type, op: Binary, a: Value, bits: u64) -> Option<Value> {
        use Binary::*;
        let all_ones = ty.truncate(u64::MAX);
        Some(match (op, bits) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr | RotateLeft | Offset, 0) | (Mul | SDiv | UDiv, 1) => a,
            (Mul | And, 0) => self.constant(ty, 0),
            (And, _) if bits == all_ones => a,
            (Or, _) if bits == all_ones => self.constant(ty, bits),
            (And, _) if (bits + 1).is_power_of_two() && self.get_range(a).is_within(Interval::new(0, bits as i64)) => a,
            (Sub, _) => self.binary_with_constant(Add, a, bits.wrapping_neg()),
            (Shl, _) => self.binary_with_constant(Mul, a, 1 << (bits % u64::from(ty.bits()))),
            (UDiv, _) if bits.is_power_of_two() => self.binary_with_constant(LShr, a, bits.ilog2().into()),
            (URem, _) if bits.is_power_of_two() => self.binary_with_constant(And, a, bits - 1),
            (Add | Mul | And | Or | Xor, _) if let Some((x, inner)) = self.split_constant(a, op) => {
                self.binary_with_constant(op, x, op.eval(ty, inner, bits))
            }
            (Mul, _) if let Some((x, bias)) = self.split_bias(a) => {
                let scaled = self.binary_with_constant(Mul, x, bits);
                self.binary_with_constant(Add, scaled, bias.wrapping_mul(bits))
            }
            (LShr, 32) if let Some([x, y]) = self.narrow_factors(a) => {
                let high = self.binary(UMulHigh, x, y);
                self.cast(Cast::ZeroExtend, high, ty)
            }
            (Xor, _) if let Op::Compare(compare, x, y) = self.function().op(a) => {
                self.compare(negate_comparison(compare)?, y, x)
            }
            (FDiv, _) if let Some(reciprocal) = get_exact_reciprocal(ty, bits) => {
                self.binary_with_constant(FMul, a, reciprocal)
            }
            (FDiv, _) if ty == Type::F32 => self.divide_small_integer(a, f32::from_bits(bits as u32))?,
            _ => return None,
        })
    }

    /// Divides a converted integer by multiplication and one correction, if that is exact for each value in its range.
    fn divide_small_integer(&mut self, dividend: Value, divisor: f32) -> Option<Value> {
        let Op::Cast(Cast::SignedToFloat, integer) = self.function().op(dividend) else { return None };
        let (Interval { low, high }, reciprocal) = (self.get_range(integer), divisor.recip());
        let is_exact = |x: f32| {
            let estimate = x * reciprocal;
            estimate.mul_add(-divisor, x).mul_add(reciprocal, estimate).to_bits() == (x / divisor).to_bits()
        };
        let is_suitable = has_fused_multiply_add() && divisor.is_normal() && high.abs_diff(low) <= u16::MAX.into();
        (is_suitable && (low..=high).all(|x| is_exact(x as f32))).then(|| {
            let [reciprocal, negated] = [reciprocal, -divisor].map(|it| self.constant(Type::F32, it.to_bits().into()));
            let estimate = self.binary(Binary::FMul, dividend, reciprocal);
            let remainder = self.op(Type::F32, Op::Fma(estimate, negated, dividend));
            self.op(Type::F32, Op::Fma(remainder, reciprocal, estimate))
        })
    }

    /// Returns the factors of a 64-bit product of unsigned 32-bit integers.
    fn narrow_factors(&mut self, product: Value) -> Option<[Value; 2]> {
        let Op::Binary(Binary::Mul, a, b) = self.function().op(product) else { return None };
        let fits = |factor| self.get_range(factor).is_within(Interval::unsigned(Type::I32));
        (self.ty(product) == Type::I64 && fits(a) && fits(b))
            .then(|| [a, b].map(|it| self.cast(Cast::Truncate, it, Type::I32)))
    }

    fn simplify_binary(&mut self, ty: Type, op: Binary, a: Value, b: Value) -> Option<Value> {
        use Binary::*;
        let (left, right) = (self.get_range(a), self.get_range(b));
        let fit = |limit| left.is_within(limit) && right.is_within(limit);
        let is_variable = self.function().constant(b).is_none();
        Some(match (op, self.function().op(a), self.function().op(b)) {
            (Sub | Xor, ..) if a == b => self.constant(ty, 0),
            (And | Or, ..) if a == b => a,
            (Add | Sub, ..) if is_variable && let Some((x, bias)) = self.split_bias(a) => {
                let sum = self.binary(op, x, b);
                self.binary_with_constant(Add, sum, bias)
            }
            (Add | Sub, ..) if let Some((y, bias)) = self.split_bias(b) => {
                let sum = self.binary(op, a, y);
                self.binary_with_constant(op, sum, bias)
            }
            (Offset, Op::Binary(Offset, pointer, first), _) => {
                let both = self.binary(Add, first, b);
                self.binary(Offset, pointer, both)
            }
            (Sub, ..) if let Some((_, x, y)) = self.split_common_pointer(a, b) => self.binary(Sub, x, y),
            (SMin | SMax | UMin | UMax, ..) if let Some(is_first) = left.is_first_extreme(op, right) => {
                if is_first {
                    a
                } else {
                    b
                }
            }
            (URem, ..) if left.is_non_negative() && left.high < right.low => a,
            (SDiv, ..) if fit(Interval::new(0, i64::MAX)) => self.binary(UDiv, a, b),
            (SRem, ..) if fit(Interval::new(0, i64::MAX)) => self.binary(URem, a, b),
            (UDiv | URem, ..) if ty == Type::I64 && fit(Interval::unsigned(Type::I32)) => {
                let [a, b] = [a, b].map(|side| self.cast(Cast::Truncate, side, Type::I32));
                let narrow = self.binary(op, a, b);
                self.cast(Cast::ZeroExtend, narrow, ty)
            }
            (And | Or | Xor, Op::Cast(extend @ (Cast::ZeroExtend | Cast::SignExtend), x), Op::Cast(other, y))
                if extend == other && self.ty(x) == Type::Bool && self.ty(y) == Type::Bool =>
            {
                let both = self.binary(op, x, y);
                self.cast(extend, both, ty)
            }
            _ => return None,
        })
    }

    /// Returns the common base pointer of two values, at least one of which is an `Offset`, and their offsets from it.
    fn split_common_pointer(&mut self, a: Value, b: Value) -> Option<(Value, Value, Value)> {
        let split = |value| match self.function().op(value) {
            Op::Binary(Binary::Offset, pointer, offset) => (pointer, Some(offset)),
            _ => (value, None),
        };
        let ((pointer, x), (other, y)) = (split(a), split(b));
        (pointer == other && a != b).then(|| {
            let zero = self.constant(Type::I64, 0);
            (pointer, x.unwrap_or(zero), y.unwrap_or(zero))
        })
    }

    fn simplify_compare(&mut self, op: Compare, a: Value, b: Value) -> Option<Value> {
        let ty = self.ty(a);
        let (left, right) = (self.get_range(a), self.get_range(b));
        let fit = |limit| left.is_within(limit) && right.is_within(limit);

        for (choice, fixed, is_swapped) in [(a, b, false), (b, a, true)] {
            if let (Some((condition, options)), Some(fixed)) =
                (self.match_constant_choice(choice), self.function().constant(fixed))
            {
                let result = |bits| if is_swapped { op.eval(ty, fixed, bits) } else { op.eval(ty, bits, fixed) };
                let [yes, no] = options.map(|bits| self.constant(Type::Bool, result(bits).into()));
                return Some(self.select(condition, yes, no));
            }
        }
        if let Some((_, x, y)) = self.split_common_pointer(a, b) {
            // Whatever was tested of the two pointers holds of their offsets, which may be negative.
            return Some(self.compare(to_signed(op), x, y));
        }
        // A vector of `size_t` takes twice the registers.
        if ty == Type::I64
            && (fit(Interval::signed(Type::I32)) || to_signed(op) != op && fit(Interval::unsigned(Type::I32)))
        {
            let [a, b] = [a, b].map(|side| self.cast(Cast::Truncate, side, Type::I32));
            return Some(self.compare(op, a, b));
        }
        None
    }

    /// Returns the condition and the two outcomes of a value that is one of two constants.
    fn match_constant_choice(&self, value: Value) -> Option<(Value, [u64; 2])> {
        let function = self.function();
        match function.op(value) {
            Op::Cast(cast, condition) if function.ty(condition) == Type::Bool => {
                Some((condition, [1, 0].map(|bit| cast.eval(Type::Bool, function.ty(value), bit))))
            }
            Op::Select(condition, a, b) => Some((condition, [function.constant(a)?, function.constant(b)?])),
            _ => None,
        }
    }

    fn simplify_cast(&mut self, outer: Cast, a: Value, to: Type) -> Option<Value> {
        use Cast::*;
        if matches!(outer, UnsignedToFloat | SignedToFloat) && self.ty(a) != Type::Bool {
            // Every processor converts signed 32-bit vectors directly.
            let is_small = self.get_range(a).is_within(Interval::signed(Type::I32));
            let is_direct = outer == SignedToFloat && self.ty(a) != Type::I64;
            if is_small && !is_direct && (outer == SignedToFloat || self.get_range(a).is_non_negative()) {
                let narrow = self.resize(SignExtend, a, Type::I32);
                return Some(self.cast(SignedToFloat, narrow, to));
            }
        }
        if (outer, to) == (Truncate, Type::I32)
            && !self.get_range(a).is_within(Interval::signed(to))
            && let Some([x, y]) = self.narrow_factors(a)
        {
            return Some(self.binary(Binary::Mul, x, y));
        }
        // A counter that is narrower than its step stays a plain sum.
        if let (Truncate, Op::Binary(op @ (Binary::Add | Binary::Sub), x, y)) = (outer, self.function().op(a))
            && [x, y].iter().any(|&side| matches!(self.function().op(side), Op::Cast(_, it) if self.ty(it) == to))
        {
            let [x, y] = [x, y].map(|side| self.cast(Truncate, side, to));
            return Some(self.binary(op, x, y));
        }
        let Op::Cast(inner, x) = self.function().op(a) else { return None };
        let middle = self.ty(a);
        Some(match (inner, outer) {
            (Reinterpret, Reinterpret) => x,
            (Truncate, Truncate) | (SignExtend | ZeroExtend, Truncate | SignExtend) | (ZeroExtend, ZeroExtend) => {
                self.resize(inner, x, to)
            }
            (Truncate, SignExtend) if self.get_range(x).is_within(Interval::signed(middle)) => {
                self.resize(outer, x, to)
            }
            (Truncate, ZeroExtend) if self.get_range(x).is_within(Interval::unsigned(middle)) => {
                self.resize(outer, x, to)
            }
            _ => return None,
        })
    }

    /// Truncates an integer, or extends it with `extend`.
    pub fn resize(&mut self, extend: Cast, value: Value, to: Type) -> Value {
        self.cast(if to.bits() < self.ty(value).bits() { Cast::Truncate } else { extend }, value, to)
    }

    fn simplify_select(&mut self, ty: Type, condition: Value, a: Value, b: Value) -> Option<Value> {
        let function = self.function();
        let constants = [a, b].map(|arm| function.constant(arm).filter(|_| ty == Type::Bool));
        Some(match (function.constant(condition), constants) {
            (Some(0), _) => b,
            (Some(_), _) => a,
            _ if a == b => a,
            _ if let Some((opposite, _)) = self.split_constant(condition, Binary::Xor) => self.select(opposite, b, a),
            (_, [Some(1), _]) => self.binary(Binary::Or, condition, b),
            (_, [_, Some(0)]) => self.binary(Binary::And, condition, a),
            (_, [Some(_), _]) => {
                let opposite = self.not(condition);
                self.binary(Binary::And, opposite, b)
            }
            (_, [_, Some(_)]) => {
                let opposite = self.not(condition);
                self.binary(Binary::Or, opposite, a)
            }
            _ => {
                let (pointer, x, y) = self.split_common_pointer(a, b)?;
                let offset = self.select(condition, x, y);
                self.binary(Binary::Offset, pointer, offset)
            }
        })
    }
}

fn is_commutative(op: Binary) -> bool {
    use Binary::*;
    matches!(op, Add | Mul | And | Or | Xor | SMin | SMax | UMin | UMax)
}

/// Returns the comparison that has the opposite result when its operands are swapped.
fn negate_comparison(op: Compare) -> Option<Compare> {
    Some(match op {
        Compare::Eq => Compare::Ne,
        Compare::Ne => Compare::Eq,
        Compare::SLt => Compare::SLe,
        Compare::SLe => Compare::SLt,
        Compare::ULt => Compare::ULe,
        Compare::ULe => Compare::ULt,
        Compare::FEq => Compare::FNe,
        Compare::FNe => Compare::FEq,
        Compare::FLt | Compare::FLe => return None,
    })
}

fn to_signed(op: Compare) -> Compare {
    match op {
        Compare::ULt => Compare::SLt,
        Compare::ULe => Compare::SLe,
        _ => op,
    }
}

/// Returns the reciprocal of a normal power of two.
fn get_exact_reciprocal(ty: Type, bits: u64) -> Option<u64> {
    let divisor = f64::from_bits(Cast::FloatResize.eval(ty, Type::F64, bits));
    let is_power_of_two = divisor.to_bits().trailing_zeros() >= 52 && (1e-30..1e30).contains(&divisor.abs());
    is_power_of_two.then(|| Cast::FloatResize.eval(Type::F64, ty, divisor.recip().to_bits()))
}
