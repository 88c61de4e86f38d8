//! Integer expressions with known ranges, built from ids and counters as real indices are.

use super::scope::{Constraints, Generator};
use super::types::{INT, Kind, LONG, Type, UINT, ULONG};
use std::fmt::{Display, Formatter, Result};

#[derive(Clone)]
pub struct Term {
    pub text: String,
    pub ty: Type,
    pub low: i128,
    pub high: i128,
    pub is_uniform: bool,
}

impl Display for Term {
    fn fmt(&self, out: &mut Formatter) -> Result {
        out.write_str(&self.text)
    }
}

impl Term {
    /// A range that `ty` cannot represent means that the value wraps.
    pub fn new(text: impl Display, ty: Type, (low, high): (i128, i128), is_uniform: bool) -> Self {
        let (low, high) = if ty.can_represent(low, high) { (low, high) } else { ty.limits() };
        Self { text: text.to_string(), ty, low, high, is_uniform }
    }

    pub fn constant(ty: Type, number: i128) -> Self {
        Self::new(ty.format_literal(number), ty, (number, number), true)
    }

    pub fn cast_to(self, ty: Type) -> Self {
        if ty == self.ty { self } else { Self::new(ty.format_cast(&self), ty, (self.low, self.high), self.is_uniform) }
    }

    /// Returns the result of an operation that is monotonic in each operand.
    fn combine(&self, other: &Self, text: String, op: fn(i128, i128) -> i128) -> Self {
        let mut corners = [self.low, self.high].map(|a| [other.low, other.high].map(|b| op(a, b))).concat();
        corners.sort();
        Self::new(text, self.ty, (corners[0], corners[3]), false)
    }
}

impl Generator {
    pub fn choose_index_type(&self) -> Type {
        self.rng.choose(&[INT, INT, INT, UINT, LONG, ULONG])
    }

    /// Generates a term of a 32-bit or 64-bit type.
    pub fn generate_term(&self, constraints: Constraints) -> Term {
        let rng = &self.rng;
        if constraints.depth == 0 || rng.one_in(4) {
            let is_uniform = constraints.is_uniform || rng.one_in(3);
            let named = rng.choose_from(self.scope.terms.iter().filter(|term| term.is_uniform == is_uniform));
            let term = named.cloned().unwrap_or_else(|| Term::constant(INT, rng.below(9)));
            return if term.ty.bits < 32 { term.cast_to(INT) } else { term };
        }
        let a = self.generate_term(constraints.for_operand());
        let ty = a.ty;
        let other = || self.generate_term(constraints.for_operand()).cast_to(ty);
        let constant = |numbers: &[i128]| Term::constant(ty, rng.choose(numbers));
        let divisor = || {
            let named = self.scope.terms.iter().filter(|it| it.is_uniform && it.low > 0 && it.high < 1 << 20);
            let named = rng.choose_from(named).filter(|_| rng.one_in(3));
            named.map_or_else(|| constant(&[2, 3, 4, 7, 16, 64, 65, 100, 128]), |named| named.clone().cast_to(ty))
        };
        match rng.below(17) {
            0..3 => self.generate_arithmetic(a, rng.choose(&["+", "+", "-"]), other()),
            3..5 => self.generate_arithmetic(a, rng.choose(&["+", "-"]), constant(&[1, 1, 2, 5, 31, 120, 250])),
            5 => self.generate_arithmetic(
                a,
                "+",
                constant(&[32_760, 65_520, 0x7fff_ffe5, 0xffff_ffe5, i64::MAX as i128 - 20]),
            ),
            6 => self.generate_arithmetic(constant(&[0, 9, 63, 300]), "-", a),
            7..9 => self.generate_arithmetic(a, "*", constant(&[2, 2, 3, 4, 5, 8, 16, 17, -1, -2, 1 << 16, 1 << 28])),
            9 => self.generate_arithmetic(a, "*", divisor()),
            10 => {
                let b = divisor();
                a.combine(&b, format!("({a} / {b})"), |a, b| a / b)
            }
            11 => {
                let b = divisor();
                Term::new(format!("({a} % {b})"), ty, (a.low.clamp(1 - b.high, 0), a.high.clamp(0, b.high - 1)), false)
            }
            12 if rng.one_in(2) => {
                let b = constant(&[1, 3, 6, 7, 31]);
                a.combine(&b, format!("({a} >> {b})"), |a, b| a >> b)
            }
            12 => {
                let mask = constant(&[1, 7, 63, 127, 255, 0x7e]);
                Term::new(format!("({a} & {mask})"), ty, (0, mask.high), false)
            }
            13 => match other() {
                b if rng.one_in(2) => a.combine(&b, format!("min({a}, {b})"), i128::min),
                b => a.combine(&b, format!("max({a}, {b})"), i128::max),
            },
            14 => {
                let (b, condition) = (other(), self.generate_condition(constraints.for_operand()));
                Term::new(format!("({condition} ? {a} : {b})"), ty, (a.low.min(b.low), a.high.max(b.high)), false)
            }
            15 => a
                .cast_to(Type::new(rng.choose(&[Kind::Signed, Kind::Unsigned]), rng.choose(&[8, 16])))
                .cast_to(self.choose_index_type()),
            _ => a.cast_to(self.choose_index_type()),
        }
    }

    fn generate_arithmetic(&self, a: Term, operator: &str, b: Term) -> Term {
        let op = match operator {
            "+" => i128::saturating_add,
            "-" => i128::saturating_sub,
            _ => i128::saturating_mul,
        };
        a.combine(&b, self.format_wrapping_operation(a.ty, &a.text, operator, &b.text), op)
    }

    /// Generates an integer from 0 up to but not including `end`.
    pub fn generate_index(&self, end: i128, constraints: Constraints) -> String {
        let rng = &self.rng;
        if rng.one_in(6) {
            return rng.below(end).to_string();
        }
        let term = if constraints.depth > 0 && rng.one_in(5) {
            let ty = self.choose_index_type();
            Term::new(self.generate_expression(ty, constraints.for_operand()), ty, ty.limits(), false)
        } else {
            self.generate_term(Constraints {
                depth: rng.below(3).min(constraints.depth as i128 + 1) as u32,
                ..constraints
            })
        };
        let [zero, last, size] = [0, end - 1, end].map(|number| term.ty.format_literal(number));
        match rng.below(5) {
            _ if term.low >= 0 && term.high < end => term.text,
            _ if term.high - term.low < end => format!("({term} - {})", term.ty.format_literal(term.low)),
            0 | 1 => format!("clamp({term}, {zero}, {last})"),
            2 => format!("({term} & {})", (1 << end.ilog2()) - 1),
            3 => format!("({term} >= {zero} && {term} < {size} ? {term} : {})", rng.choose(&[&zero, &last])),
            _ if term.low >= 0 => format!("({term} % {size})"),
            _ => format!("({} % {end})", term.clone().cast_to(term.ty.with_kind(Kind::Unsigned))),
        }
    }

    /// Generates a comparison that is usually true for some work-items and false for others.
    pub fn generate_comparison(&self, constraints: Constraints) -> String {
        let (rng, term) = (&self.rng, self.generate_term(constraints.for_operand()));
        let operator = rng.choose(&["<", "<", "<", "<=", ">", ">=", "==", "!="]);
        match rng.below(5) {
            0 => format!("({term} {operator} {})", self.generate_term(Constraints { depth: 0, ..constraints })),
            1 => format!("({term} % {} {operator} 1)", rng.in_range(2, 4)),
            _ if term.high - term.low > 2000 => format!("({term} {operator} {})", rng.in_range(-3, 70)),
            _ => format!("({term} {operator} {})", term.ty.format_literal(rng.in_range(term.low, term.high))),
        }
    }
}
