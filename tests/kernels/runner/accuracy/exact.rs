//! Checks that powers, roots, exponentials and logarithms are exact wherever the result is representable.
//!
//! The expected results come from integer arithmetic, not from a reference implementation.

use super::functions::PREFIXES;
use super::{Precision, build_kernel, evaluate, get_sample_count};
use crate::backend::Backend;
use anyhow::{Result, ensure};
use clove_ir::{Binary, Block, Function, Module, Op, Stmt};
use fastrand::Rng;
use libtest_mimic::Trial;

/// Returns `x`, `y` and the expected result, or `None` if it has drawn numbers that are not representable.
type Generator = fn(&mut Rng, Precision) -> Option<[f64; 3]>;

/// The calls that also exist with the prefixes `half_` and `native_`.
const FUNCTIONS_WITH_PREFIXES: &[(&str, Generator)] = &[
    ("powr(x, y)", generate_power),
    ("sqrt(x)", |rng, precision| generate_root(rng, precision, 2)),
    ("rsqrt(x)", |rng, precision| generate_root(rng, precision, -2)),
    ("exp(x)", |_, _| Some([0.0, 0.0, 1.0])),
    ("exp2(x)", generate_power_of_two),
    ("exp10(x)", generate_power_of_ten),
    ("log(x)", |_, _| Some([1.0, 0.0, 0.0])),
    ("log2(x)", |rng, precision| generate_power_of_two(rng, precision).map(invert_case)),
    ("log10(x)", |rng, precision| generate_power_of_ten(rng, precision).map(invert_case)),
];

const OTHER_FUNCTIONS: &[(&str, Generator)] = &[
    ("pow(x, y)", generate_power),
    ("pown(x, n)", |rng, precision| generate_power(rng, precision).filter(|[_, y, _]| y.fract() == 0.0)),
    ("pow(-x, n)", |rng, precision| {
        let [x, y, result] = generate_power(rng, precision).filter(|[_, y, _]| y.fract() == 0.0)?;
        Some([x, y, if y % 2.0 == 0.0 { result } else { -result }])
    }),
    ("rootn(x, n)", |rng, precision| {
        let degree = rng.i32(1..40) * rng.choice([1, 1, 1, -1])?;
        generate_root(rng, precision, degree)
    }),
    ("cbrt(x)", |rng, precision| generate_root(rng, precision, 3)),
    ("hypot(x, y)", generate_pythagorean_triple),
    ("expm1(x)", |_, _| Some([0.0; 3])),
    ("log1p(x)", |_, _| Some([0.0; 3])),
];

pub fn create_trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    let mut add_trial = |call: String, generator, precision: Precision| {
        let name = format!("accuracy/exact/{}/{call}", precision.name());
        trials.push(crate::create_trial(name, move || check_exactness(&call, generator, precision)));
    };
    for &(call, generator) in FUNCTIONS_WITH_PREFIXES.iter().chain(OTHER_FUNCTIONS) {
        add_trial(call.into(), generator, Precision::Half);
        add_trial(call.into(), generator, Precision::Float);
        add_trial(call.into(), generator, Precision::Double);
    }
    for &(call, generator) in FUNCTIONS_WITH_PREFIXES {
        for prefix in PREFIXES {
            add_trial(format!("{prefix}{call}"), generator, Precision::Float);
        }
    }
    trials
}

fn check_exactness(call: &str, generator: Generator, precision: Precision) -> Result<()> {
    let mut rng = Rng::with_seed(1);
    let cases: Vec<_> =
        std::iter::repeat_with(|| generator(&mut rng, precision)).flatten().take(get_sample_count()?).collect();
    let inputs: Vec<_> = cases.iter().map(|&[x, y, _]| [x, y]).collect();
    let module = build_kernel(call, precision)?;
    for (module, backend, target) in [
        (&module, Backend::DEFAULT, "on the host"),
        (&split_multiply_adds(module.clone()), Backend::Interpreter, "without FMA"),
    ] {
        let results = evaluate(backend, module, &inputs)?;
        let errors: Vec<_> = cases.iter().zip(results).filter(|(case, actual)| case[2] != *actual).collect();
        let (count, examples) = (errors.len(), &errors[..errors.len().min(5)]);
        ensure!(count == 0, "{count} results are inexact {target}. ([x, y, expected], actual): {examples:?}");
    }
    Ok(())
}

/// Returns the module as a CPU without FMA computes it: each `MulAdd` is a multiplication and an addition.
fn split_multiply_adds(mut module: Module) -> Module {
    fn split_in_block(function: &mut Function, block: &mut Block) {
        for mut statement in std::mem::take(&mut block.stmts) {
            if let Stmt::Let(sum) = statement
                && let (ty, Op::MulAdd(a, b, c)) = function.values[sum]
            {
                let product = function.values.push((ty, Op::Binary(Binary::FMul, a, b)));
                function.values[sum].1 = Op::Binary(Binary::FAdd, product, c);
                block.stmts.push(Stmt::Let(product));
            }
            statement.blocks_mut().into_iter().for_each(|inner| split_in_block(function, inner));
            block.stmts.push(statement);
        }
    }
    for function in module.functions.values_mut() {
        let mut body = std::mem::take(&mut function.body);
        split_in_block(function, &mut body);
        function.body = body;
    }
    module
}

/// Returns `significand * 2^exponent` if it is representable.
fn scale_exactly(significand: u64, exponent: i32, precision: Precision) -> Option<f64> {
    let value = precision.round(libm::scalbn(significand as f64, exponent));
    (libm::scalbn(value, -exponent) as u128 == significand.into() && value.is_finite()).then_some(value)
}

/// Returns an exponent of 2 that is near 0 for half of the samples, and else keeps `2^(exponent * degree)` in range.
fn generate_exponent(rng: &mut Rng, precision: Precision, degree: u32) -> i32 {
    let limit = if rng.bool() { 2 } else { precision.select(25, 150, 1075) / degree as i32 };
    rng.i32(-limit..=limit)
}

/// Returns two powers of one random base. A negative degree is possible only for a base that is a power of two.
fn generate_powers(rng: &mut Rng, precision: Precision, degrees: [i32; 2]) -> Option<[f64; 2]> {
    let max_degree = degrees[0].unsigned_abs().max(degrees[1].unsigned_abs());
    let max_base = (precision.select(11.0, 24.0, 53.0) / f64::from(max_degree)).exp2() as u64;
    let base = if degrees.iter().any(|&degree| degree < 0) { 1 } else { rng.u64(1..=max_base) };
    let exponent = generate_exponent(rng, precision, max_degree);
    let [first, second] =
        degrees.map(|degree| scale_exactly(base.pow(degree.unsigned_abs()), exponent * degree, precision));
    Some([first?, second?])
}

fn generate_power(rng: &mut Rng, precision: Precision) -> Option<[f64; 3]> {
    let numerator = if rng.bool() { rng.i32(1..8) } else { rng.i32(-4..precision.select(9, 18, 36)) };
    let denominator = if rng.bool() { 1 } else { 1 << rng.u32(..7) };
    let [x, result] = generate_powers(rng, precision, [denominator, numerator])?;
    Some([x, f64::from(numerator) / f64::from(denominator), result])
}

fn generate_root(rng: &mut Rng, precision: Precision, degree: i32) -> Option<[f64; 3]> {
    let [x, root] = generate_powers(rng, precision, [degree, 1])?;
    let sign = if degree % 2 != 0 && rng.bool() { -1.0 } else { 1.0 };
    Some([sign * x, degree.into(), sign * root])
}

fn generate_power_of_two(rng: &mut Rng, precision: Precision) -> Option<[f64; 3]> {
    let exponent = generate_exponent(rng, precision, 1);
    Some([exponent.into(), 0.0, scale_exactly(1, exponent, precision)?])
}

fn generate_power_of_ten(rng: &mut Rng, precision: Precision) -> Option<[f64; 3]> {
    let exponent = rng.u32(..25);
    Some([exponent.into(), 0.0, scale_exactly(5u64.pow(exponent), exponent as i32, precision)?])
}

/// Returns the case for the inverse of a unary function.
fn invert_case([x, y, result]: [f64; 3]) -> [f64; 3] {
    [result, y, x]
}

/// Uses Euclid's formula.
fn generate_pythagorean_triple(rng: &mut Rng, precision: Precision) -> Option<[f64; 3]> {
    let max_parameter = if rng.bool() { 20 } else { precision.select(1 << 5, 1 << 12, 1 << 27) };
    let (m, n) = (rng.u64(1..max_parameter), rng.u64(..max_parameter));
    let exponent = generate_exponent(rng, precision, 1);
    let mut sides = [(m * m).abs_diff(n * n), 2 * m * n, m * m + n * n];
    rng.shuffle(&mut sides[..2]);
    let [x, y, hypotenuse] = sides.map(|side| scale_exactly(side, exponent, precision));
    Some([x?, -y?, hypotenuse?])
}
