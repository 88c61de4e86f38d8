//! Compares each kernel in `benchmarks` with a reference in double precision that is written from its mathematics.

use crate::backend::Backend;
use crate::data::Data;
use crate::directives::Directives;
use crate::file;
use anyhow::{Context, Result, ensure};
use clove_clc::Options;
use libtest_mimic::Trial;
use std::array::from_fn;

struct Benchmark {
    name: &'static str,
    /// As in a kernel file, with `;` between lines. The first buffer receives the results.
    launch: &'static str,
    reference: fn(&Buffers) -> Vec<f64>,
    /// The error that is allowed in a result of up to 1, and in proportion in a larger one.
    tolerance: f64,
    /// How many results may exceed the tolerance, because a rounding difference can change a branch.
    max_outlier_count: usize,
}

impl Benchmark {
    const fn exact(name: &'static str, launch: &'static str, reference: fn(&Buffers) -> Vec<f64>) -> Self {
        Self::approximate(0.0, name, launch, reference)
    }

    const fn approximate(
        tolerance: f64,
        name: &'static str,
        launch: &'static str,
        reference: fn(&Buffers) -> Vec<f64>,
    ) -> Self {
        Self { name, launch, reference, tolerance, max_outlier_count: 0 }
    }
}

const BENCHMARKS: [Benchmark; 16] = [
    Benchmark::approximate(
        1e-4,
        "black_scholes",
        "333; call = float[333]; spot = float[333] random 5 30 seed 1; strike = float[333] random 1 100 seed 2; \
         years = float[333] random 0.25 10 seed 3; rate = float 0.02; vol = float 0.3",
        compute_black_scholes,
    ),
    Benchmark::approximate(
        1e-5,
        "convolve",
        "83x11; out = float[913]; in = float[913] random 0 1 seed 1; weight = float[25] random 0 1 seed 2; \
         width = int 83; height = int 11; radius = int 2",
        compute_convolve,
    ),
    Benchmark::exact(
        "gamma",
        "203; out = uchar[812]; in = uchar[812] random 0 256 seed 1; g = float 2.2",
        compute_gamma,
    ),
    Benchmark::approximate(
        1e-5,
        "gemm_naive",
        "37x37; c = float[1369]; a = float[1369] random -1 1 seed 1; b = float[1369] random -1 1 seed 2; n = int 37",
        compute_product,
    ),
    Benchmark::approximate(
        1e-5,
        "gemm_tiled",
        "48x48 local 16x16; c = float[2304]; a = float[2304] random -1 1 seed 1; b = float[2304] random -1 1 seed 2; \
         n = int 48",
        compute_product,
    ),
    Benchmark::exact("hash", "131; out = uint[131]; key = uint 0x9e3779b9", compute_hash),
    Benchmark::exact(
        "histogram",
        "768 local 256; bins = uint[256]; data = uchar[5001] random 0 256 seed 1; n = int 5001",
        compute_histogram,
    ),
    Benchmark {
        max_outlier_count: 3,
        ..Benchmark::exact(
            "mandelbrot",
            "75x41; out = int[3075]; width = int 75; height = int 41; limit = int 40",
            compute_mandelbrot,
        )
    },
    Benchmark::approximate(
        1e-4,
        "nbody",
        "77; accel = float[308]; body = float[308] random 0 4 seed 1; n = int 77",
        compute_nbody,
    ),
    Benchmark {
        max_outlier_count: 3,
        ..Benchmark::approximate(
            2e-3,
            "raytrace",
            "45x45; out = float[2025]; count = int 3; size = int 45; \
             scene = float[] -2.1 0.2 0 2 0.9 0.5 0.2 0  2.2 0.4 1 2.1 0.3 0.8 0.6 0  0 -3.2 -1 1.5 0.7 0.7 1 0",
            compute_raytrace,
        )
    },
    Benchmark::approximate(
        1e-5,
        "reduce",
        "640 local 128; partial = float[5]; in = float[640] random 0 1 seed 1; scratch = local 512",
        |buffers| buffers.read("in").chunks(128).map(|group| group.iter().sum()).collect(),
    ),
    Benchmark::approximate(
        1e-5,
        "resize",
        "71x13; out = image 71x13 RGBA FLOAT float[3692]; in = image 30x20 RGBA UNORM_INT8 uchar[2400] random 0 256 seed 1",
        compute_resize,
    ),
    Benchmark::approximate(
        1e-6,
        "saxpy",
        "256 local 64; out = float[201]; x = float[201] random -1 1 seed 1; y = float[201] random -1 1 seed 2; \
         a = float 2.5; n = int 201",
        |buffers| buffers.read("x").iter().zip(buffers.read("y")).map(|(x, y)| 2.5 * x + y).collect(),
    ),
    Benchmark::exact(
        "scan",
        "300 local 100; out = int[300]; in = int[300] random -50 50 seed 1; scratch = local 400",
        |buffers| {
            let input = buffers.read("in");
            (0..300).map(|index| input[index / 100 * 100..=index].iter().sum()).collect()
        },
    ),
    Benchmark::approximate(
        1e-5,
        "spmv",
        "19; y = float[19]; start = int[] 0 3 3 4 20 22 22 22 31 35 36 50 53 54 60 77 78 80 89 90; \
         column = int[90] random 0 40 seed 1; value = float[90] random -1 1 seed 2; x = float[40] random -1 1 seed 3",
        compute_spmv,
    ),
    Benchmark::exact(
        "transpose",
        "48x48 local 16x16; out = float[2304]; in = float[2304] ramp 0 1; n = int 48",
        |_| list_points(48, 48).map(|(column, row)| (column * 48 + row) as f64).collect(),
    ),
];

pub fn create_trials() -> impl Iterator<Item = Trial> {
    BENCHMARKS
        .iter()
        .map(|benchmark| crate::create_trial(format!("benchmarks/{}", benchmark.name), || benchmark.check()))
}

impl Benchmark {
    fn check(&self) -> Result<()> {
        let source = std::fs::read_to_string(format!("../../benchmarks/kernels/main/{}.cl", self.name))?;
        let module = clove_clc::build(&source, &Options::default(), &|_| None)?.value;
        let directives = Directives::parse(&format!("//> launch {} {}", self.name, self.launch.replace(';', "\n//>")))?;
        let expected =
            (self.reference)(&Buffers { launch: self.launch, directives: &directives, memories: &directives.memories });
        let checkable = file::build_checkable(&source, "")?;
        let unchecked = Backend::list_all().into_iter().chain([Backend::DEFAULT]).map(|backend| (backend, &module));
        for (backend, module) in unchecked.chain([(Backend::DEFAULT, &checkable)]) {
            let mut memories = directives.memories.clone();
            file::check_launch(backend, module, &directives.launches[0], &mut memories)
                .with_context(|| format!("{backend:?}"))?;
            let buffers = Buffers { launch: self.launch, directives: &directives, memories: &memories };
            let actual = buffers.read(&directives.launches[0].arguments[0].0);
            let is_near =
                |actual: f64, expected: f64| (actual - expected).abs() <= self.tolerance * expected.abs().max(1.0);
            let mismatches: Vec<_> =
                actual.iter().zip(&expected).enumerate().filter(|(_, (a, b))| !is_near(**a, **b)).collect();
            ensure!(actual.len() == expected.len(), "the reference gives {} results", expected.len());
            ensure!(
                mismatches.len() <= self.max_outlier_count,
                "{backend:?}: (index, (actual, expected)) are {mismatches:?}"
            );
        }
        // Each barrier of these kernels is needed.
        for (position, _) in source.match_indices("barrier(") {
            let module =
                file::build_checkable(&format!("{}(void){}", &source[..position], &source[position + 7..]), "")?;
            for backend in Backend::list_checked() {
                let outcome =
                    file::execute_launch(backend, &module, &directives.launches[0], &mut directives.memories.clone())?
                        .1;
                let is_found = outcome.as_ref().is_err_and(|fault| fault.to_string().contains("data race"));
                ensure!(is_found, "{backend:?}: without the barrier at byte {position}, the result is {outcome:?}");
            }
        }
        Ok(())
    }
}

/// The buffers of a launch.
struct Buffers<'a> {
    launch: &'a str,
    directives: &'a Directives,
    memories: &'a [Vec<u8>],
}

impl Buffers<'_> {
    fn read(&self, name: &str) -> Vec<f64> {
        let argument = self.launch.split_once(&format!(" {name} =")).unwrap().1;
        let ty = argument.split('[').next().and_then(|before| before.rsplit(' ').next()).unwrap();
        let numbers = Data::format_numbers(ty, &self.memories[self.directives.find_memory(name).unwrap()]).unwrap();
        numbers.iter().map(|number| number.parse().unwrap()).collect()
    }
}

/// Each `(x, y)`, row by row.
fn list_points(width: usize, height: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..height).flat_map(move |y| (0..width).map(move |x| (x, y)))
}

type Point = [f64; 3];

fn dot(a: Point, b: Point) -> f64 {
    (0..3).map(|axis| a[axis] * b[axis]).sum()
}

fn add_scaled(from: &[f64], factor: f64, step: &[f64]) -> Point {
    from_fn(|axis| from[axis] + factor * step[axis])
}

fn normalize(a: Point) -> Point {
    a.map(|part| part / dot(a, a).sqrt())
}

fn compute_black_scholes(buffers: &Buffers) -> Vec<f64> {
    let (rate, volatility) = (0.02, 0.3);
    let normal = |d: f64| libm::erfc(-d / 2f64.sqrt()) / 2.0;
    let price = |((spot, strike), years): ((f64, f64), f64)| {
        let (present, spread) = (strike * (-rate * years).exp(), volatility * years.sqrt());
        let middle = (spot / present).ln() / spread;
        spot * normal(middle + spread / 2.0) - present * normal(middle - spread / 2.0)
    };
    buffers.read("spot").into_iter().zip(buffers.read("strike")).zip(buffers.read("years")).map(price).collect()
}

fn compute_convolve(buffers: &Buffers) -> Vec<f64> {
    let (pixels, weights) = (buffers.read("in"), buffers.read("weight"));
    let pixel = |x: usize, y: usize| pixels[y.saturating_sub(2).min(10) * 83 + x.saturating_sub(2).min(82)];
    let blurred =
        |(x, y)| list_points(5, 5).zip(&weights).map(|((dx, dy), weight)| weight * pixel(x + dx, y + dy)).sum();
    list_points(83, 11).map(blurred).collect()
}

fn compute_gamma(buffers: &Buffers) -> Vec<f64> {
    let exponents = [2.2, 2.2, 2.2, 1.0].into_iter().cycle();
    buffers.read("in").iter().zip(exponents).map(|(byte, power)| (255.0 * (byte / 255.0).powf(power)).round()).collect()
}

fn compute_product(buffers: &Buffers) -> Vec<f64> {
    let (a, b) = (buffers.read("a"), buffers.read("b"));
    let size = a.len().isqrt();
    list_points(size, size)
        .map(|(column, row)| (0..size).map(|k| a[row * size + k] * b[k * size + column]).sum())
        .collect()
}

/// The twenty rounds of ChaCha, on columns and diagonals in turn.
fn compute_hash(_: &Buffers) -> Vec<f64> {
    let hash_id = |id: u32| {
        let mut state: [u32; 16] = from_fn(|word| 0x9e37_79b9u32.wrapping_mul(word as u32 + 1).wrapping_add(id));
        for (column, round) in list_points(4, 20) {
            let [a, b, c, d] = from_fn(|row| 4 * row + (column + row * (round % 2)) % 4);
            for (sum, addend, mixed, rotation) in [(a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7)] {
                state[sum] = state[sum].wrapping_add(state[addend]);
                state[mixed] = (state[mixed] ^ state[sum]).rotate_left(rotation);
            }
        }
        f64::from(state.into_iter().fold(0, |all, word| all ^ word))
    };
    (0..131).map(hash_id).collect()
}

fn compute_histogram(buffers: &Buffers) -> Vec<f64> {
    let data = buffers.read("data");
    (0..256).map(|bin| data.iter().filter(|&&byte| byte == f64::from(bin)).count() as f64).collect()
}

fn compute_mandelbrot(_: &Buffers) -> Vec<f64> {
    let steps = |(x, y): (usize, usize)| {
        let c = (2.7 * x as f64 / 75.0 - 2.0, 2.4 * y as f64 / 41.0 - 1.2);
        let orbit = std::iter::successors(Some((0f64, 0f64)), |&(a, b)| Some((a * a - b * b + c.0, 2.0 * a * b + c.1)));
        orbit.take(40).take_while(|&(a, b)| a.hypot(b) < 2.0).count() as f64
    };
    list_points(75, 41).map(steps).collect()
}

fn compute_nbody(buffers: &Buffers) -> Vec<f64> {
    let bodies = buffers.read("body");
    let acceleration = |body: &[f64]| {
        let [x, y, z] = bodies.chunks(4).fold([0.0; 3], |sum, other| {
            let displacement = add_scaled(other, -1.0, body);
            add_scaled(&sum, other[3] / (dot(displacement, displacement) + 0.01).powf(1.5), &displacement)
        });
        [x, y, z, 0.0]
    };
    bodies.chunks(4).flat_map(acceleration).collect()
}

fn compute_raytrace(buffers: &Buffers) -> Vec<f64> {
    let scene = buffers.read("scene");
    let brightness = |(x, y): (usize, usize)| {
        let (mut from, mut direction) = ([0.0, 0.0, -12.0], normalize([x as f64 - 22.5, y as f64 - 22.5, 45.0]));
        let (mut light, mut filter) = (0.0, [1.0; 3]);
        for _ in 0..4 {
            let distance = |sphere: &[f64]| {
                let along = dot(add_scaled(sphere, -1.0, &from), direction);
                let miss = add_scaled(&add_scaled(&from, along, &direction), -1.0, sphere);
                along - (sphere[3] * sphere[3] - dot(miss, miss)).sqrt()
            };
            let hits = scene.chunks(8).map(|sphere| (distance(sphere), sphere)).filter(|hit| hit.0 > 0.01);
            let Some((distance, sphere)) = hits.min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            from = add_scaled(&from, distance, &direction);
            let normal = normalize(add_scaled(&from, -1.0, sphere));
            filter = from_fn(|channel| filter[channel] * sphere[4 + channel]);
            light += filter.iter().sum::<f64>() * (-normal[2]).max(0.0).powf(2.2);
            direction = add_scaled(&direction, -2.0 * dot(direction, normal), &normal);
        }
        light
    };
    list_points(45, 45).map(brightness).collect()
}

fn compute_resize(buffers: &Buffers) -> Vec<f64> {
    let pixels = buffers.read("in");
    // How much a pixel of the input counts for one of the output, along one axis.
    let weight = |input: usize, inputs: f64, output: usize, outputs: f64| {
        let center = ((output as f64 + 0.5) * inputs / outputs - 0.5).clamp(0.0, inputs - 1.0);
        (1.0 - (center - input as f64).abs()).max(0.0)
    };
    let sample = |(column, y): (usize, usize)| {
        let weights = list_points(30, 20).map(|(u, v)| weight(u, 30.0, column / 4, 71.0) * weight(v, 20.0, y, 13.0));
        weights.zip(pixels.chunks(4)).map(|(weight, pixel)| weight * pixel[column % 4] / 255.0).sum()
    };
    list_points(4 * 71, 13).map(sample).collect()
}

fn compute_spmv(buffers: &Buffers) -> Vec<f64> {
    let (columns, values, x) = (buffers.read("column"), buffers.read("value"), buffers.read("x"));
    let row = |ends: &[f64]| (ends[0] as usize..ends[1] as usize).map(|at| values[at] * x[columns[at] as usize]).sum();
    buffers.read("start").windows(2).map(row).collect()
}
