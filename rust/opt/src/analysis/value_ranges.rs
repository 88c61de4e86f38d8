//! Range analysis: the least and greatest value, read as signed, that each integer can have in a work-item that
//! uses it.

use crate::Specialization;
use clove_ir::{Binary, Cast, Compare, Function, Op, Type, Unary, Value};
use cranelift_entity::PrimaryMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i64,
    pub high: i64,
}

impl Interval {
    pub fn new(low: i64, high: i64) -> Self {
        Self { low, high }
    }

    pub fn exact(value: i64) -> Self {
        Self::new(value, value)
    }

    pub fn signed(ty: Type) -> Self {
        let low = i64::MIN >> (64 - ty.bits());
        Self::new(low, !low)
    }

    /// Returns the unsigned range of a type narrower than 64 bits.
    pub fn unsigned(ty: Type) -> Self {
        Self::new(0, ty.truncate(u64::MAX) as i64)
    }

    pub fn is_within(self, outer: Self) -> bool {
        outer.low <= self.low && self.high <= outer.high
    }

    /// The result is empty if its `low` is above its `high`.
    pub fn intersect(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }

    pub fn is_non_negative(self) -> bool {
        self.low >= 0
    }

    /// Returns the result of a comparison, if it is the same for every pair of values.
    pub fn compare(self, op: Compare, other: Self) -> Option<bool> {
        let decide = |always: bool, never: bool| (always || never).then_some(always);
        let are_disjoint = self.high < other.low || other.high < self.low;
        match op {
            Compare::Eq => decide(false, are_disjoint),
            Compare::Ne => decide(are_disjoint, false),
            Compare::ULt | Compare::ULe if !self.is_non_negative() || !other.is_non_negative() => None,
            Compare::SLt | Compare::ULt => decide(self.high < other.low, self.low >= other.high),
            Compare::SLe | Compare::ULe => decide(self.high <= other.low, self.low > other.high),
            Compare::FEq | Compare::FNe | Compare::FLt | Compare::FLe => None,
        }
    }

    /// Returns whether the minimum or maximum `op` is its first operand, if that is the same for every pair of values.
    pub fn is_first_extreme(self, op: Binary, other: Self) -> Option<bool> {
        let is_signed = matches!(op, Binary::SMin | Binary::SMax) || self.is_non_negative() && other.is_non_negative();
        let is_less = self.high <= other.low;
        (is_signed && (is_less || other.high <= self.low))
            .then_some(is_less == matches!(op, Binary::SMin | Binary::UMin))
    }

    /// Applies an operation that is monotonic in each operand. Returns `None` if it overflows.
    pub fn apply_monotonic(self, other: Self, op: impl Fn(i64, i64) -> Option<i64>) -> Option<Self> {
        let corners = [
            op(self.low, other.low)?,
            op(self.low, other.high)?,
            op(self.high, other.low)?,
            op(self.high, other.high)?,
        ];
        Some(Self::new(corners.into_iter().min()?, corners.into_iter().max()?))
    }
}

#[derive(Default)]
pub struct ValueRanges(PrimaryMap<Value, Interval>);

impl std::ops::Index<Value> for ValueRanges {
    type Output = Interval;

    fn index(&self, value: Value) -> &Interval {
        &self.0[value]
    }
}

impl std::ops::IndexMut<Value> for ValueRanges {
    fn index_mut(&mut self, value: Value) -> &mut Interval {
        &mut self.0[value]
    }
}

impl ValueRanges {
    pub fn compute(function: &Function, specialization: &Specialization) -> Self {
        let mut ranges = Self::default();
        ranges.update(function, specialization);
        ranges
    }

    /// Returns the ranges in vector IR that also hold in the inactive lanes, if those are real work-items.
    pub fn compute_for_all_lanes(function: &Function, specialization: &Specialization) -> Self {
        let mut ranges = Self::default();
        for (value, &(ty, op)) in &function.values {
            ranges.0.push(match op {
                Op::Assume(operand, ..) if function.shape(value).length() > 1 => ranges[operand],
                _ => ranges.evaluate(function, specialization, ty, op),
            });
        }
        ranges
    }

    /// Covers the values that a growing function has gained. Operands are always older than their users.
    pub fn update(&mut self, function: &Function, specialization: &Specialization) {
        for &(ty, op) in &function.values.as_values_slice()[self.0.len()..] {
            self.0.push(self.evaluate(function, specialization, ty, op));
        }
    }

    /// Returns the range of an operation on values that already have one.
    pub fn evaluate(&self, function: &Function, specialization: &Specialization, ty: Type, op: Op) -> Interval {
        let exact = match op {
            _ if ty.is_float() => None,
            Op::Const(bits) => Some(Interval::exact(ty.sign_extend(bits))),
            Op::Query(query, dimension) => Some(specialization.get_range(query, dimension.into())),
            Op::Unary(Unary::LeadingZeros | Unary::TrailingZeros | Unary::CountOnes, _) => {
                Some(Interval::new(0, ty.bits().into()))
            }
            // If the ranges are disjoint, nothing uses the result.
            Op::Assume(a, low, high) => {
                Some(self[a].intersect(Interval::new(low.into(), high.into()))).filter(|it| it.low <= it.high)
            }
            Op::Binary(op, a, b) => evaluate_binary(op, ty, self[a], self[b]),
            Op::Cast(Cast::ZeroExtend, a) if self[a].high < 0 => {
                self[a].apply_monotonic(Interval::exact(1 << function.ty(a).bits()), i64::checked_add)
            }
            Op::Cast(Cast::ZeroExtend, a) if !self[a].is_non_negative() => Some(Interval::unsigned(function.ty(a))),
            Op::Cast(Cast::ZeroExtend | Cast::SignExtend | Cast::Truncate, a) => Some(self[a]),
            Op::Compare(op, a, b) => self[a].compare(op, self[b]).map(|result| Interval::exact(-i64::from(result))),
            Op::Select(condition, a, b) if self[condition].low == self[condition].high => {
                Some(self[if self[condition].low == 0 { b } else { a }])
            }
            Op::Select(_, a, b) => Some(Interval::new(self[a].low.min(self[b].low), self[a].high.max(self[b].high))),
            _ => None,
        };
        exact.filter(|exact| exact.is_within(Interval::signed(ty))).unwrap_or(Interval::signed(ty))
    }
}

fn evaluate_binary(op: Binary, ty: Type, a: Interval, b: Interval) -> Option<Interval> {
    let are_non_negative = a.is_non_negative() && b.is_non_negative();
    let is_count = b.is_within(Interval::new(0, i64::from(ty.bits()) - 1));
    let non_negative_high = [a, b].into_iter().filter(|side| side.is_non_negative()).map(|side| side.high).min();
    match op {
        _ if a.low == a.high && b.low == b.high => {
            Some(Interval::exact(ty.sign_extend(op.eval(ty, ty.truncate(a.low as u64), ty.truncate(b.low as u64)))))
        }
        Binary::Or if [a, b].contains(&Interval::exact(-1)) => Some(Interval::exact(-1)),
        Binary::Add => a.apply_monotonic(b, i64::checked_add),
        Binary::Sub => a.apply_monotonic(b, i64::checked_sub),
        Binary::Mul => a.apply_monotonic(b, i64::checked_mul),
        Binary::SMin => a.apply_monotonic(b, |a, b| Some(a.min(b))),
        Binary::SMax => a.apply_monotonic(b, |a, b| Some(a.max(b))),
        Binary::UMax if are_non_negative => a.apply_monotonic(b, |a, b| Some(a.max(b))),
        Binary::UMin if are_non_negative => a.apply_monotonic(b, |a, b| Some(a.min(b))),
        Binary::And | Binary::UMin => Some(Interval::new(0, non_negative_high?)),
        Binary::Or | Binary::Xor if are_non_negative => {
            Some(Interval::new(0, i64::MAX >> ((a.high | b.high).leading_zeros() - 1)))
        }
        Binary::SDiv | Binary::UDiv if are_non_negative => a.apply_monotonic(b, |a, b| Some(a / b.max(1))),
        Binary::URem if b.is_non_negative() => Some(Interval::new(0, (b.high.max(1) - 1).min(non_negative_high?))),
        Binary::SRem | Binary::URem if a.is_non_negative() => Some(Interval::new(0, a.high)),
        Binary::SRem if b.low > 0 => Some(Interval::new(1 - b.high, b.high - 1)),
        Binary::AShr if is_count => a.apply_monotonic(b, |a, b| Some(a >> b)),
        Binary::LShr if is_count && a.is_non_negative() => a.apply_monotonic(b, |a, b| Some(a >> b)),
        Binary::LShr if is_count && b.low > 0 => Some(Interval::new(0, (ty.truncate(u64::MAX) >> b.low) as i64)),
        _ => None,
    }
}
