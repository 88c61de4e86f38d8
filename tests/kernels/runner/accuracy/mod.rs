//! Checks the math built-ins against the specification's error bounds and special values.

mod exact;
mod functions;
mod inputs;

use crate::backend::Backend;
use anyhow::{Context, Result, ensure};
use clove_clc::Options;
use clove_interpreter::Launch;
use clove_ir::{Argument, Module, Range};
use functions::{FUNCTIONS, Function, list_prefixed_functions};
use half::f16;
use libtest_mimic::Trial;

const DEFAULT_SAMPLE_COUNT: usize = 2000;
const BATCH_SIZE: u32 = 1 << 22;

#[derive(Clone, Copy, PartialEq)]
pub enum Precision {
    Half,
    Float,
    Double,
}

pub fn create_trials() -> Vec<Trial> {
    let floats =
        FUNCTIONS.iter().copied().chain(list_prefixed_functions()).map(|function| (function, Precision::Float));
    let doubles = FUNCTIONS.iter().map(|&function| (function, Precision::Double));
    // Each rounds a float, so it is within one ulp. That is at most the bound for half of any inexact function.
    let halves = FUNCTIONS.iter().map(|&it| (Function { bound: it.bound.min(1.0), ..it }, Precision::Half));
    let mut trials = exact::create_trials();
    for (function, precision) in floats.chain(doubles).chain(halves) {
        let name = format!("{}/{}", precision.name(), function.call);
        trials.push(crate::create_trial(format!("accuracy/{name}"), move || check_samples(&function, precision)));
        if precision == Precision::Float && function.is_unary() {
            trials.push(
                crate::create_trial(format!("exhaustive/{name}"), move || check_all_floats(&function))
                    .with_ignored_flag(true),
            );
        }
    }
    trials
}

fn check_samples(function: &Function, precision: Precision) -> Result<()> {
    let module = build_kernel(function.call, precision)?;
    let test = |backend, count| {
        let inputs = inputs::generate_inputs(function, precision, count);
        let worst = find_worst_case(backend, &module, function, precision, &inputs)?;
        worst.check_bound(function, precision).with_context(|| format!("{backend:?}"))
    };
    let count = get_sample_count()?;
    let report = test(Backend::DEFAULT, count)?;
    if count == DEFAULT_SAMPLE_COUNT {
        // The kernel files cover every width. Here more of them would only add time spent compiling.
        test(Backend::Interpreter, count)?;
    } else {
        println!("{report}");
    }
    Ok(())
}

fn get_sample_count() -> Result<usize> {
    Ok(std::env::var("CLOVE_TEST_SAMPLES").map_or(Ok(DEFAULT_SAMPLE_COUNT), |count| count.parse())?)
}

fn check_all_floats(function: &Function) -> Result<()> {
    let module = build_kernel(function.call, Precision::Float)?;
    let mut worst = ErrorCase::default();
    for first in (0..=u32::MAX).step_by(BATCH_SIZE as usize) {
        let inputs: Vec<_> =
            (first..=first + (BATCH_SIZE - 1)).map(|bits| [f32::from_bits(bits).into(), 0.0]).collect();
        worst = worst.max_by_error(find_worst_case(Backend::DEFAULT, &module, function, Precision::Float, &inputs)?);
    }
    println!("{}", worst.check_bound(function, Precision::Float)?);
    Ok(())
}

/// Builds a kernel whose buffer has pairs of doubles in either precision. Each result replaces its `x`.
fn build_kernel(call: &str, precision: Precision) -> Result<Module> {
    let source = format!(
        "kernel void apply(global double2* pairs) {{
            size_t i = get_global_id(0);
            {} x = pairs[i].x, y = pairs[i].y, other;
            int n = y;
            pairs[i].x = {};
        }}",
        precision.name(),
        call,
    );
    Ok(clove_clc::build(&source, &Options::default(), &|_| None)?.value)
}

/// Returns the result of the kernel for each pair of `x` and `y`.
fn evaluate(backend: Backend, module: &Module, inputs: &[[f64; 2]]) -> Result<Vec<f64>> {
    let range = Range { dimensions: 1, offset: [0; 3], global: [inputs.len() as u64, 1, 1], local: None };
    let mut memories = [inputs.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect()];
    let launch = Launch { module, kernel: 0, range, arguments: &[Argument::Buffer(0)], steps: u64::MAX };
    backend.run(launch, &mut memories, &mut Vec::new())?;
    Ok(memories[0].as_chunks().0.iter().step_by(2).map(|&bytes| f64::from_le_bytes(bytes)).collect())
}

fn find_worst_case(
    backend: Backend,
    module: &Module,
    function: &Function,
    precision: Precision,
    inputs: &[[f64; 2]],
) -> Result<ErrorCase> {
    let results = evaluate(backend, module, inputs)?;
    let cases = inputs.iter().zip(results).map(|(&[x, y], actual)| {
        let expected = (function.reference)(x, y);
        let is_prescribed = function.is_prescribed(x, y, expected);
        ErrorCase { ulps: precision.get_error_ulps(actual, expected, is_prescribed), x, y, actual, expected }
    });
    Ok(cases.fold(ErrorCase::default(), ErrorCase::max_by_error))
}

#[derive(Default)]
struct ErrorCase {
    ulps: f64,
    x: f64,
    y: f64,
    actual: f64,
    expected: f64,
}

impl ErrorCase {
    fn max_by_error(self, other: Self) -> Self {
        if other.ulps > self.ulps { other } else { self }
    }

    /// Returns a description of the case, or fails if its error is above the bound.
    fn check_bound(self, function: &Function, precision: Precision) -> Result<String> {
        let Self { ulps, x, y, actual, expected } = self;
        let report =
            format!("{ulps:.2} ulp at x = {x:?}, y = {y:?}, with the result {actual:?} instead of {expected:?}");
        ensure!(ulps <= function.bound, "{report}, but the bound is {}", function.bound);
        Ok(format!("{} {}: {report}", precision.name(), function.call))
    }
}

impl Precision {
    fn name(self) -> &'static str {
        self.select("half", "float", "double")
    }

    fn select<T>(self, half: T, float: T, double: T) -> T {
        match self {
            Self::Half => half,
            Self::Float => float,
            Self::Double => double,
        }
    }

    fn round(self, number: f64) -> f64 {
        self.select(f16::from_f64(number).into(), (number as f32).into(), number)
    }

    /// Returns the error in ulps. It is infinite for a wrong NaN, a zero of the wrong sign, or a prescribed result that
    /// is not exact.
    fn get_error_ulps(self, actual: f64, expected: f64, is_prescribed: bool) -> f64 {
        let rounded = self.round(expected);
        if actual.to_bits() == expected.to_bits() || (actual.is_nan() && expected.is_nan()) {
            return 0.0;
        }
        if is_prescribed || actual.is_nan() || expected.is_nan() || (actual == 0.0 && expected == 0.0) {
            return f64::INFINITY;
        }
        if actual.is_infinite() && actual == rounded {
            return 0.0;
        }
        // An overflow counts as the value after the largest number.
        let limit = self.select(65536.0, 2f64.powi(128), f64::MAX);
        let (actual, expected) = (actual.clamp(-limit, limit), expected.clamp(-limit, limit));
        let exponent = libm::ilogb(expected).max(self.select(-14, -126, -1022)) - self.select(10, 23, 52);
        // The reference is itself a rounded double.
        libm::scalbn((actual - expected).abs(), -exponent) + self.select(0.0, 0.0, 0.5)
    }
}
