//! Each built-in with its bound in the specification, and a reference. Those of `pxfm` are correctly rounded doubles.

use pxfm::*;

#[derive(Clone, Copy)]
pub struct Function {
    /// An expression in `x`, in `y` or its `int` value `n`, and in a spare variable `other`.
    pub call: &'static str,
    /// In ulps.
    pub bound: f64,
    pub reference: fn(f64, f64) -> f64,
}

const fn define_function(call: &'static str, bound: f64, reference: fn(f64, f64) -> f64) -> Function {
    Function { call, bound, reference }
}

impl Function {
    pub fn is_unary(&self) -> bool {
        !self.call.split(|c: char| !c.is_alphanumeric()).any(|word| word == "y" || word == "n")
    }

    /// Whether the result must be exact: a simple one, for an argument at an edge of the domain.
    pub fn is_prescribed(&self, x: f64, y: f64, result: f64) -> bool {
        let is_edge = |number: f64| [0.0, 1.0, f64::INFINITY].contains(&number.abs());
        let is_simple = is_edge(result) || [0.25, 0.5, 0.75, 2.0].contains(&result.abs());
        let has_edge = if self.is_unary() { is_edge(x) } else { is_edge(x) && is_edge(y) };
        has_edge && is_simple
    }
}

pub const FUNCTIONS: &[Function] = &[
    define_function("acos(x)", 4.0, |x, _| f_acos(x)),
    define_function("acosh(x)", 4.0, |x, _| f_acosh(x)),
    define_function("acospi(x)", 5.0, |x, _| f_acospi(x)),
    define_function("asin(x)", 4.0, |x, _| f_asin(x)),
    define_function("asinh(x)", 4.0, |x, _| f_asinh(x)),
    define_function("asinpi(x)", 5.0, |x, _| f_asinpi(x)),
    define_function("atan(x)", 5.0, |x, _| f_atan(x)),
    define_function("atanh(x)", 5.0, |x, _| f_atanh(x)),
    define_function("atanpi(x)", 5.0, |x, _| f_atanpi(x)),
    define_function("cbrt(x)", 2.0, |x, _| f_cbrt(x)),
    define_function("cos(x)", 4.0, |x, _| f_cos(x)),
    define_function("cosh(x)", 4.0, |x, _| f_cosh(x)),
    define_function("cospi(x)", 4.0, |x, _| f_cospi(x)),
    define_function("erf(x)", 16.0, |x, _| f_erf(x)),
    define_function("erfc(x)", 16.0, |x, _| f_erfc(x)),
    define_function("exp(x)", 3.0, |x, _| f_exp(x)),
    define_function("exp2(x)", 3.0, |x, _| f_exp2(x)),
    define_function("exp10(x)", 3.0, |x, _| f_exp10(x)),
    define_function("expm1(x)", 3.0, |x, _| f_expm1(x)),
    define_function("log(x)", 3.0, |x, _| f_log(x)),
    define_function("log2(x)", 3.0, |x, _| f_log2(x)),
    define_function("log10(x)", 3.0, |x, _| f_log10(x)),
    define_function("log1p(x)", 2.0, |x, _| f_log1p(x)),
    define_function("rsqrt(x)", 2.0, |x, _| f_rsqrt(x)),
    define_function("sin(x)", 4.0, |x, _| f_sin(x)),
    define_function("sinh(x)", 4.0, |x, _| f_sinh(x)),
    define_function("sinpi(x)", 4.0, |x, _| f_sinpi(x)),
    define_function("tan(x)", 5.0, |x, _| f_tan(x)),
    define_function("tanh(x)", 5.0, |x, _| f_tanh(x)),
    define_function("tanpi(x)", 6.0, |x, _| f_tanpi(x)),
    define_function("tgamma(x)", 16.0, |x, _| f_tgamma(x)),
    define_function("sqrt(x)", 0.5, |x, _| x.sqrt()),
    define_function("ceil(x)", 0.0, |x, _| x.ceil()),
    define_function("floor(x)", 0.0, |x, _| x.floor()),
    define_function("trunc(x)", 0.0, |x, _| x.trunc()),
    define_function("round(x)", 0.0, |x, _| x.round()),
    define_function("rint(x)", 0.0, |x, _| x.round_ties_even()),
    define_function("fabs(x)", 0.0, |x, _| x.abs()),
    define_function("degrees(x)", 2.0, |x, _| x.to_degrees()),
    define_function("radians(x)", 2.0, |x, _| x.to_radians()),
    define_function("sincos(x, &other)", 4.0, |x, _| f_sin(x)),
    define_function("(sincos(x, &other), other)", 4.0, |x, _| f_cos(x)),
    define_function("modf(x, &other)", 0.0, |x, _| libm::modf(x).0),
    define_function("frexp(x, &n)", 0.0, |x, _| libm::frexp(x).0),
    define_function("(frexp(x, &n), n)", 0.0, |x, _| libm::frexp(x).1.into()),
    define_function("atan2(x, y)", 6.0, f_atan2),
    define_function("atan2pi(x, y)", 6.0, f_atan2pi),
    define_function("hypot(x, y)", 4.0, f_hypot),
    define_function("pow(x, y)", 16.0, f_pow),
    define_function("powr(x, y)", 16.0, powr),
    define_function("fmod(x, y)", 0.0, libm::fmod),
    define_function("remainder(x, y)", 0.0, libm::remainder),
    define_function("fdim(x, y)", 0.5, libm::fdim),
    define_function("pown(x, n)", 16.0, |x, y| f_pow(x, (y as i32).into())),
    define_function("rootn(x, n)", 16.0, |x, y| rootn(x, y as i32)),
    define_function("ldexp(x, n)", 0.5, |x, y| libm::scalbn(x, y as i32)),
];

/// The prefixes of the reduced-precision functions, which only `float` has.
pub const PREFIXES: [&str; 2] = ["half_", "native_"];

/// Returns the reduced-precision functions. Clove promises that each has the bound of its full-precision function.
pub fn list_prefixed_functions() -> Vec<Function> {
    let names = ["sin", "cos", "tan", "exp", "exp2", "exp10", "log", "log2", "log10", "rsqrt", "sqrt", "powr"];
    let has_prefixes = |function: &Function| names.iter().any(|name| function.call.starts_with(&format!("{name}(")));
    let divisions =
        [define_function("recip(x)", 2.5, |x, _| x.recip()), define_function("divide(x, y)", 2.5, |x, y| x / y)];
    let add_prefixes = |function: Function| {
        PREFIXES.map(|prefix| Function { call: format!("{prefix}{}", function.call).leak(), ..function })
    };
    FUNCTIONS.iter().copied().filter(has_prefixes).chain(divisions).flat_map(add_prefixes).collect()
}

fn powr(x: f64, y: f64) -> f64 {
    let is_undefined = x < 0.0 || (y * x.abs().ln()).is_nan();
    if is_undefined { f64::NAN } else { f_pow(x.abs(), y) }
}

fn rootn(x: f64, n: i32) -> f64 {
    if n == 0 || (x < 0.0 && n % 2 == 0) {
        return f64::NAN;
    }
    let (n, is_odd) = (f64::from(n), n % 2 != 0);
    let mut root = f_pow(x.abs(), 1.0 / n);
    if root.is_normal() {
        // Compensates for the rounding of the reciprocal.
        root += root * ((1.0 / n).mul_add(-n, 1.0) / n * x.abs().ln());
    }
    if is_odd { root.copysign(x) } else { root }
}
