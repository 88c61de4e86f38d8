//! Expressions without side effects. None exposes the sign or the payload of a NaN.

use super::reducer::mark_reducible;
use super::scope::{Constraints, Generator};
use super::types::{Kind, Type, UINT};

impl Generator {
    /// Generates an expression that has exactly the type `ty` and is a valid operand of a cast.
    pub fn generate_expression(&self, ty: Type, constraints: Constraints) -> String {
        let rng = &self.rng;
        let operand = |ty| self.generate_expression(ty, constraints.for_operand());
        let text = match rng.below(12) {
            _ if constraints.depth == 0 => self.generate_leaf(ty, constraints),
            0..3 => self.generate_leaf(ty, constraints),
            3 => undo_promotion(
                ty,
                format!("{} ? {} : {}", self.generate_condition(constraints.for_operand()), operand(ty), operand(ty)),
            ),
            4 => {
                let from = self.choose_type();
                self.generate_conversion(&operand(from), from, ty)
            }
            5 if ty.count > 1 => {
                let half = Type { count: ty.count / 2, ..ty };
                format!("({ty})({}, {})", operand(half), operand(Type { count: ty.count - half.count, ..ty }))
            }
            5 => {
                let test = format!("{} {} {}", operand(ty), rng.choose(&["<", ">=", "==", "!="]), operand(ty));
                format!("select({}, {}, ({})({test}))", operand(ty), operand(ty), ty.with_kind(Kind::Signed))
            }
            _ if ty.is_float() => self.generate_float_operation(ty, constraints.for_operand()),
            _ => self.generate_integer_operation(ty, constraints.for_operand()),
        };
        mark_reducible(&text, &ty.format_literal(1))
    }

    pub fn generate_condition(&self, constraints: Constraints) -> String {
        let (rng, ty) = (&self.rng, self.choose_type().scalar());
        let operand = || self.generate_expression(ty, constraints.for_operand());
        let part = || self.generate_condition(constraints.for_operand());
        let text = match rng.below(9) {
            0 if constraints.depth > 0 => {
                format!("({} {} {})", part(), rng.choose(&["&&", "&&", "||", "&", "^"]), part())
            }
            1 if constraints.depth > 0 => format!("(!{})", part()),
            2 | 3 if constraints.depth > 0 => {
                format!("({} {} {})", operand(), rng.choose(&["<", "<=", ">", "!="]), operand())
            }
            4 if constraints.depth > 0 => {
                format!("(({} & {}) != 0)", self.format_bits(&operand(), ty), 1 << rng.below(4))
            }
            _ if constraints.depth > 0 => self.generate_comparison(constraints),
            _ => self.generate_comparison(Constraints { depth: 1, ..constraints }),
        };
        mark_reducible(&mark_reducible(&text, "0"), "1")
    }

    fn generate_leaf(&self, ty: Type, constraints: Constraints) -> String {
        let rng = &self.rng;
        let variable = rng.choose_from(self.scope.variables.iter().filter(|it| constraints.accepts(it.is_uniform)));
        match (rng.below(8), variable) {
            (0..3, Some(variable)) => self.generate_conversion(&variable.name, variable.ty, ty),
            (0..6, _) if let Some((element, from)) = self.generate_load(constraints) => {
                self.generate_conversion(&element, from, ty)
            }
            (6, _) => ty.format_cast(self.generate_term(constraints)),
            _ => self.generate_constant(ty),
        }
    }

    pub fn generate_constant(&self, ty: Type) -> String {
        let (rng, (low, high)) = (&self.rng, ty.limits());
        if ty.is_float() {
            let special =
                ["0.0f", "-0.0f", "1", "-1", "2", "0.5f", "0.1", "3e9f", "-1e19f", "1e-40f", "INFINITY", "NAN"];
            return ty.format_cast(if rng.one_in(2) {
                rng.choose(&special).into()
            } else {
                format!("{}.25f", rng.below(9))
            });
        }
        let power = 1 << rng.below(ty.bits.into());
        ty.format_literal(rng.choose(&[
            0,
            1,
            -1,
            2,
            rng.below(20),
            power,
            power - 1,
            low,
            high,
            rng.in_range(low, high),
        ]))
    }

    pub fn generate_conversion(&self, text: &str, from: Type, to: Type) -> String {
        let rng = &self.rng;
        if from.count == 1 && to.count > 1 {
            return to.format_cast(self.generate_conversion(text, from, to.scalar()));
        } else if from.count != to.count {
            let swizzle: String = (0..to.count).map(|_| format!("{:x}", rng.below(from.count))).collect();
            return self.generate_conversion(&format!("({text}).s{swizzle}"), Type { count: to.count, ..from }, to);
        } else if from == to {
            return text.into();
        }
        let saturates = !to.is_float() && (rng.one_in(6) || from.is_float() && self.plan.is_portable);
        let rounds = (from.is_float() || to.is_float()) && rng.one_in(8);
        let rounding = if rounds { rng.choose(&["_rte", "_rtz", "_rtp", "_rtn"]) } else { "" };
        match saturates {
            true => format!("convert_{to}_sat{rounding}({text})"),
            false if rounds || to.count > 1 => format!("convert_{to}{rounding}({text})"),
            false => to.format_cast(text),
        }
    }

    /// Returns the bits of an expression as an integer of the same size.
    pub fn format_bits(&self, text: &str, ty: Type) -> String {
        let unsigned = ty.with_kind(Kind::Unsigned);
        if ty.is_float() {
            format!("as_{unsigned}(fmax({text}, {}))", ty.format_cast("-INFINITY"))
        } else {
            text.into()
        }
    }

    /// Formats an operation that wraps. OpenCL leaves signed overflow undefined, and narrow scalars are promoted to
    /// `int`.
    pub fn format_wrapping_operation(&self, ty: Type, a: &str, operator: &str, b: &str) -> String {
        let unsigned = ty.with_kind(Kind::Unsigned);
        match ty.count {
            1 if self.plan.is_portable => {
                let wide = if ty.bits < 32 { UINT } else { unsigned };
                ty.format_cast(format!("({wide}){a} {operator} ({wide}){b}"))
            }
            _ if self.plan.is_portable => format!("as_{ty}(as_{unsigned}({a}) {operator} as_{unsigned}({b}))"),
            _ => undo_promotion(ty, format!("{a} {operator} {b}")),
        }
    }

    fn generate_integer_operation(&self, ty: Type, constraints: Constraints) -> String {
        let rng = &self.rng;
        let operand = || self.generate_expression(ty, constraints);
        let second = || if rng.one_in(3) { self.generate_constant(ty) } else { operand() };
        match rng.below(16) {
            0..5 => self.format_wrapping_operation(ty, &operand(), rng.choose(&["+", "+", "-", "*", "<<"]), &second()),
            5..8 => undo_promotion(ty, format!("{} {} {}", operand(), rng.choose(&["&", "|", "^", ">>"]), second())),
            8 | 9 => {
                let divisor = match self.plan.is_portable {
                    true => format!(
                        "(({} & {}) ^ {})",
                        second(),
                        ty.format_literal(63),
                        ty.format_literal(rng.choose(&[64, -128]))
                    ),
                    false => second(),
                };
                undo_promotion(ty, format!("{} {} {}", operand(), rng.choose(&["/", "%"]), undo_promotion(ty, divisor)))
            }
            10 | 11 => {
                let names = ["min", "max", "min", "max", "add_sat", "sub_sat", "hadd", "rhadd", "mul_hi", "rotate"];
                format!("{}({}, {})", rng.choose(&names), operand(), second())
            }
            12 => {
                let names = &["abs", "clz", "popcount", "bit_reverse"][..4 - usize::from(self.plan.is_portable)];
                format!("as_{ty}({}({}))", rng.choose(names), operand())
            }
            13 if ty == UINT && !self.plan.is_portable => {
                let name = rng.choose(&["uu_uint", "us_int", "ss_int"]);
                ty.format_cast(format!("dot_4x8packed_{name}({}, {})", operand(), second()))
            }
            13 => undo_promotion(ty, format!("~{}", operand())),
            14 if ty.bits >= 32 && !self.plan.is_portable => {
                let float = ty.with_kind(Kind::Float);
                format!("as_{ty}({})", self.format_bits(&self.generate_expression(float, constraints), float))
            }
            _ => ty.format_cast(self.generate_condition(constraints)),
        }
    }

    fn generate_float_operation(&self, ty: Type, constraints: Constraints) -> String {
        let rng = &self.rng;
        let operand = || self.generate_expression(ty, constraints);
        match rng.below(if self.plan.is_portable { 10 } else { 16 }) {
            0..6 => format!("({} {} {})", operand(), rng.choose(&["+", "-", "*", "/"]), operand()),
            6..9 => {
                format!("({}({}))", rng.choose(&["-", "fabs", "sqrt", "floor", "ceil", "trunc", "rint"]), operand())
            }
            9 => format!("fma({}, {}, {})", operand(), operand(), operand()),
            10 | 11 => format!("{}({}, {})", rng.choose(&["fmin", "fmax"]), operand(), operand()),
            12 => format!("copysign({}, as_{ty}({}))", operand(), self.format_bits(&operand(), ty)),
            13 => format!("as_{ty}({})", self.generate_expression(ty.with_kind(Kind::Unsigned), constraints)),
            14 if ty.count == 1 => format!("{}({})", rng.choose(&["exp", "log", "sin", "round", "tgamma"]), operand()),
            _ => format!("({} * {} + {})", operand(), operand(), operand()),
        }
    }
}

/// Casts an operation on promoted scalars back to the type `ty`.
fn undo_promotion(ty: Type, operation: String) -> String {
    if ty.count == 1 && ty.bits < 32 { ty.format_cast(operation) } else { format!("({operation})") }
}
