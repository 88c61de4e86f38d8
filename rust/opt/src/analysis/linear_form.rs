//! Integers as exact sums of multiples of other integers, as far as the ranges show that nothing wraps.

use super::{Interval, ValueRanges};
use clove_ir::{Binary, Cast, Function, Op, Value};
use cranelift_entity::PrimaryMap;
use smallvec::SmallVec;

const MAX_TERM_COUNT: usize = 8;

/// `constant + Σ coefficient * root`, with each root read as signed.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct LinearForm {
    /// Each root with its coefficient, which is not zero, in order of root.
    pub terms: SmallVec<(Value, i64), 3>,
    pub constant: i64,
}

impl LinearForm {
    pub fn from_root(root: Value) -> Self {
        Self { terms: SmallVec::from(&[(root, 1)]), constant: 0 }
    }

    pub fn from_constant(constant: i64) -> Self {
        Self { terms: SmallVec::new(), constant }
    }

    /// Returns the form of every value. One that is not a sum is its own root.
    pub fn compute_all(function: &Function, ranges: &ValueRanges) -> PrimaryMap<Value, Self> {
        let mut forms = PrimaryMap::<Value, Self>::with_capacity(function.values.len());
        for (value, &(ty, op)) in &function.values {
            let fits = |range: Option<Interval>| range.is_some_and(|range| range.is_within(Interval::signed(ty)));
            let is_exact = |a: Value, b: Value, op| fits(ranges[a].apply_monotonic(ranges[b], op));
            let form = match op {
                _ if ty.is_float() => None,
                Op::Const(bits) => Some(Self::from_constant(ty.sign_extend(bits))),
                Op::Binary(Binary::Add, a, b) if is_exact(a, b, i64::checked_add as fn(_, _) -> _) => {
                    forms[a].add_multiple(&forms[b], 1)
                }
                Op::Binary(Binary::Sub, a, b) if is_exact(a, b, i64::checked_sub) => {
                    forms[a].add_multiple(&forms[b], -1)
                }
                Op::Binary(Binary::Mul, a, b) if is_exact(a, b, i64::checked_mul) => {
                    function.signed_constant(b).and_then(|factor| Self::default().add_multiple(&forms[a], factor))
                }
                Op::Cast(Cast::SignExtend | Cast::Truncate, a) if fits(Some(ranges[a])) => Some(forms[a].clone()),
                Op::Cast(Cast::ZeroExtend, a) if ranges[a].is_non_negative() => Some(forms[a].clone()),
                _ => None,
            };
            forms.push(form.unwrap_or_else(|| Self::from_root(value)));
        }
        forms
    }

    /// Returns `self + factor * other`, unless that overflows or has too many terms.
    pub fn add_multiple(&self, other: &Self, factor: i64) -> Option<Self> {
        let mut sum = self.clone();
        sum.constant = sum.constant.checked_add(other.constant.checked_mul(factor)?)?;
        for &(root, coefficient) in &other.terms {
            let index = sum.terms.binary_search_by_key(&root, |term| term.0).unwrap_or_else(|index| {
                sum.terms.insert(index, (root, 0));
                index
            });
            sum.terms[index].1 = sum.terms[index].1.checked_add(coefficient.checked_mul(factor)?)?;
        }
        sum.terms.retain(|term| term.1 != 0);
        (sum.terms.len() <= MAX_TERM_COUNT).then_some(sum)
    }

    /// Returns the form with `map` applied to each coefficient and to the constant.
    pub fn map_coefficients(&self, map: impl Fn(i64) -> i64) -> Self {
        let terms = self.terms.iter().map(|&(root, coefficient)| (root, map(coefficient)));
        Self { terms: terms.filter(|term| term.1 != 0).collect(), constant: map(self.constant) }
    }

    /// Returns the form divided by `divisor`, if that divides each coefficient and the constant.
    pub fn divide_exactly(&self, divisor: i64) -> Option<Self> {
        (self.map_coefficients(|it| it % divisor) == Self::default()).then(|| self.map_coefficients(|it| it / divisor))
    }

    pub fn get_coefficient(&self, root: Value) -> i64 {
        self.terms.iter().find(|term| term.0 == root).map_or(0, |term| term.1)
    }

    /// Returns the sum of the terms, with each root replaced by what `get_root` returns for it.
    pub fn sum_terms(&self, get_root: impl Fn(Value) -> Option<i64>) -> Option<i64> {
        self.terms.iter().try_fold(0i64, |sum, &(root, factor)| sum.checked_add(get_root(root)?.checked_mul(factor)?))
    }

    pub fn compute_range(&self, ranges: &ValueRanges) -> Option<Interval> {
        self.terms.iter().try_fold(Interval::exact(self.constant), |sum, &(root, coefficient)| {
            let term = ranges[root].apply_monotonic(Interval::exact(coefficient), i64::checked_mul)?;
            sum.apply_monotonic(term, i64::checked_add)
        })
    }
}
