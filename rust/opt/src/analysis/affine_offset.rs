//! An access's offset as a sum of terms, which shows when two accesses are at a constant distance.

use super::{Interval, ValueRanges, split_constant};
use clove_ir::{Binary, Cast, Function, Op, Type, Value};
use smallvec::SmallVec;

/// How many operations are looked through.
const MAX_STEPS: u32 = 16;
/// The largest distance. It is small beside the margin that [`crate::COMPACT_LIMIT`] leaves below 2^31.
const MAX_DISTANCE: i64 = 1 << 20;

pub struct AffineOffset {
    terms: SmallVec<Term, 3>,
    constant: i64,
}

/// `extend(root + inner) * factor`
#[derive(Clone, Copy)]
struct Term {
    root: Value,
    extend: Option<Cast>,
    factor: i64,
    inner: i64,
    may_wrap: bool,
    /// The range of the whole term. `None` if it may overflow.
    interval: Option<Interval>,
}

impl AffineOffset {
    pub fn new(function: &Function, ranges: &ValueRanges, offset: Value) -> Self {
        let mut sum = Self { terms: SmallVec::new(), constant: 0 };
        let (mut worklist, mut steps) = (SmallVec::<(Value, i64), 8>::from(&[(offset, 1)]), 0);
        while let Some((value, factor)) = worklist.pop() {
            steps += 1;
            match function.op(value) {
                Op::Const(bits) => sum.constant = sum.constant.wrapping_add(factor.wrapping_mul(bits as i64)),
                Op::Binary(Binary::Add, a, b) if steps < MAX_STEPS => worklist.extend([(a, factor), (b, factor)]),
                Op::Binary(Binary::Mul, a, b) if let Some(by) = function.signed_constant(b) => {
                    worklist.push((a, factor.wrapping_mul(by)));
                }
                _ => sum.terms.push(Term::new(function, ranges, value, factor)),
            }
        }
        sum.terms.sort_by_key(|term| term.root);
        sum
    }

    /// Returns how far `other` lies beyond this, up to multiples of 2^32 if an index wraps between the two.
    pub fn get_distance(&self, other: &Self) -> Option<i64> {
        let key = |term: &Term| (term.root, term.extend, term.factor);
        let sum_constants = |sum: &Self| {
            sum.terms.iter().fold(sum.constant, |total, term| total.wrapping_add(term.inner.wrapping_mul(term.factor)))
        };
        let distance = sum_constants(other).wrapping_sub(sum_constants(self));
        (self.terms.iter().map(key).eq(other.terms.iter().map(key)) && distance.unsigned_abs() < MAX_DISTANCE as u64)
            .then_some(distance)
    }

    /// Returns whether the distance is exact, provided that this offset is inside a compact object.
    pub fn has_exact_distance(&self, other: &Self) -> bool {
        let may_differ = |(a, b): &(&Term, &Term)| a.inner != b.inner && (a.may_wrap || b.may_wrap);
        let mut wrapping_terms = self.terms.iter().zip(&other.terms).filter(may_differ);
        let Some((from, to)) = wrapping_terms.next() else { return true };
        let rest = self.terms.iter().filter(|term| !std::ptr::eq(*term, from));
        let rest = rest
            .map(|term| term.interval)
            .try_fold(Interval::exact(self.constant), |sum, term| sum.apply_monotonic(term?, i64::checked_add));
        // The index is then far from where it wraps, or the offset would be outside.
        let is_far_from_wrap = |rest: Interval| {
            rest.low > -MAX_DISTANCE
                && (to.inner > from.inner || from.extend == Some(Cast::SignExtend) && rest.high < MAX_DISTANCE)
        };
        wrapping_terms.next().is_none()
            && from.factor > 0
            && (to.inner - from.inner).abs() < MAX_DISTANCE
            && rest.is_some_and(is_far_from_wrap)
    }
}

impl Term {
    fn new(function: &Function, ranges: &ValueRanges, value: Value, factor: i64) -> Self {
        let interval = ranges[value].apply_monotonic(Interval::exact(factor), i64::checked_mul);
        let opaque = Self { root: value, extend: None, factor, inner: 0, may_wrap: false, interval };
        let Op::Cast(extend @ (Cast::SignExtend | Cast::ZeroExtend), narrow) = function.op(value) else {
            return opaque;
        };
        if function.ty(narrow) != Type::I32 {
            return opaque;
        }
        let (root, inner) = split_constant(function, narrow, Binary::Add).unwrap_or((narrow, 0));
        let low = if extend == Cast::SignExtend { i32::MIN.into() } else { 0 };
        let exact = Interval::new(ranges[root].low + inner, ranges[root].high + inner);
        let may_wrap = !exact.is_within(Interval::new(low, i32::MAX.into()));
        Self { root, extend: Some(extend), inner, may_wrap, ..opaque }
    }
}
