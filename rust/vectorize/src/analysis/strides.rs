//! The stride that a varying integer probably has, such as 1 for `clamp(x + dx, 0, width - 1)`.
//!
//! A few scalar operations can confirm it for a whole vector, which is far cheaper than a gather.

use super::locality::find_scattered_values;
use clove_ir::{Binary, Cast, Compare, Function, Op, Type, Value};
use clove_opt::analysis::MemoryAccess;
use cranelift_entity::{EntitySet, SecondaryMap};

/// Confirming costs code at every access, so long chains are not followed.
const MAX_STEPS: u32 = 48;
/// Beyond this a stride is of no use, and its span over a vector could overflow.
pub const MAX_STRIDE: u64 = 1 << 18;

/// A quotient or remainder with a shorter period changes within most vectors.
const MIN_PERIOD: u64 = 64;

#[derive(Default)]
pub struct Strides {
    /// Each with the number of operations that confirm it, which is zero if it is certain.
    likely: SecondaryMap<Value, Option<(i64, u32)>>,
    scattered: EntitySet<Value>,
}

impl Strides {
    /// `get_exact` returns the stride that a value is certain to have.
    pub fn compute(function: &Function, get_exact: impl Fn(Value) -> Option<i64>) -> Self {
        let mut strides = Self::default();
        for (value, &(ty, op)) in &function.values {
            let steps = |operand| strides.likely[operand].map_or(0, |(_, steps)| steps);
            let steps = 1 + op.operands().into_iter().map(steps).sum::<u32>();
            let likely = match get_exact(value) {
                Some(stride) => Some((stride, 0)),
                None if ty.is_float() || steps > MAX_STEPS => None,
                None => strides.guess_stride(function, ty, op).map(|stride| (stride, steps)),
            };
            strides.likely[value] = likely.filter(|(stride, _)| stride.unsigned_abs() <= MAX_STRIDE);
        }
        strides.scattered = find_scattered_values(function, |value| strides.get_likely(value));
        strides
    }

    /// Analyzes vector IR.
    pub fn from_shapes(function: &Function) -> Self {
        Self::compute(function, |value| function.shape(value).stride())
    }

    pub fn get_likely(&self, value: Value) -> Option<i64> {
        self.likely[value].map(|(stride, _)| stride)
    }

    pub fn is_uniform(&self, value: Value) -> bool {
        self.likely[value] == Some((0, 0))
    }

    /// Returns whether neighboring work-items are likely to leave a gap between the bytes that they access.
    pub fn is_non_contiguous(&self, access: &MemoryAccess) -> bool {
        self.get_likely(access.at.offset).is_none_or(|stride| stride.abs() > access.size())
    }

    /// Returns whether a value comes from the ids by plain arithmetic, so that neighboring lanes may well be close in
    /// it.
    pub fn has_locality(&self, value: Value) -> bool {
        !self.scattered.contains(value)
    }

    fn guess_stride(&self, function: &Function, ty: Type, op: Op) -> Option<i64> {
        let stride = |value| self.get_likely(value);
        // A test of the first and last lanes is sound only if the lanes cannot wrap around completely.
        let monotonic = |value| stride(value).filter(|_| function.ty(value).bits() >= 32);
        let is_long = |period: Option<u64>| period.is_none_or(|period| period >= MIN_PERIOD);
        match op {
            _ if !op.is_elementwise() || matches!(op, Op::Libcall(..)) => None,
            _ if op.operands().iter().all(|&operand| stride(operand) == Some(0)) => Some(0),
            Op::Cast(Cast::SignExtend | Cast::ZeroExtend, a) => monotonic(a),
            Op::Binary(Binary::SMin | Binary::SMax | Binary::UMin | Binary::UMax, a, b) => {
                let (a, b) = (monotonic(a)?, monotonic(b)?);
                (a == 0 || b == 0).then_some(a + b)
            }
            Op::Binary(op, a, b) if stride(b) == Some(0) && !matches!(op, Binary::Add | Binary::Sub | Binary::Mul) => {
                let constant = function.constant(b);
                match op {
                    Binary::And if constant.is_some_and(|mask| mask & mask.wrapping_add(1) != 0) => None,
                    Binary::SRem | Binary::URem | Binary::And if is_long(constant.map(|b| b.saturating_add(1))) => {
                        monotonic(a)
                    }
                    Binary::Xor if constant.is_none_or(|bits| bits.is_multiple_of(MIN_PERIOD)) => monotonic(a),
                    Binary::SDiv | Binary::UDiv if is_long(constant) => monotonic(a).map(|_| 0),
                    Binary::LShr | Binary::AShr if is_long(constant.map(|b| 1 << (b % 64))) => monotonic(a).map(|_| 0),
                    _ => None,
                }
            }
            Op::Compare(Compare::FEq | Compare::FNe | Compare::FLt | Compare::FLe, ..) => None,
            Op::Compare(_, a, b) => {
                (monotonic(a)? == 0 || monotonic(b)? == 0).then_some(0).filter(|_| stride(b).is_some())
            }
            Op::Select(condition, a, b) if stride(condition) == Some(0) => Some(stride(a)?.max(stride(b)?)),
            _ => function.propagate_stride(ty, op, stride),
        }
    }
}
