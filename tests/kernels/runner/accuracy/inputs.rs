//! Test inputs: every special value, and seeded samples from several distributions.

use super::Precision;
use super::functions::Function;
use fastrand::Rng;
use half::f16;
use std::f64::consts::FRAC_PI_2;

pub fn generate_inputs(function: &Function, precision: Precision, count: usize) -> Vec<[f64; 2]> {
    let specials = list_special_values(precision);
    let second_arguments = if function.is_unary() { &[0.0] } else { &specials[..] };
    let mut inputs: Vec<_> = specials.iter().flat_map(|&x| second_arguments.iter().map(move |&y| [x, y])).collect();
    let mut rng = Rng::with_seed(1);
    inputs.extend((0..count).map(|_| {
        let x = generate_number(&mut rng, precision);
        // Half of the pairs have a power that is in range, which is where its error is largest.
        let exponent = precision.select(25.0, 150.0, 1075.0) * (2.0 * rng.f64() - 1.0) / x.abs().log2();
        [x, if rng.bool() { precision.round(exponent) } else { generate_number(&mut rng, precision) }]
    }));
    inputs
}

fn list_special_values(precision: Precision) -> Vec<f64> {
    let halves = [1, 0x400, 0x37ff, 0x3c01, 0x6401, 0x7bff];
    let floats = [f32::from_bits(1), f32::MIN_POSITIVE, 0.5f32.next_down(), 1f32.next_up(), 8388609.0, f32::MAX];
    let doubles =
        [f64::from_bits(1), f64::MIN_POSITIVE, 0.5f64.next_down(), 1f64.next_up(), 4503599627370497.0, f64::MAX];
    let magnitudes = [0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 10.0, 11.0, f64::INFINITY, f64::NAN];
    magnitudes
        .into_iter()
        .chain(precision.select(halves.map(|bits| f16::from_bits(bits).into()), floats.map(f64::from), doubles))
        .flat_map(|magnitude| [magnitude, -magnitude])
        .collect()
}

fn generate_number(rng: &mut Rng, precision: Precision) -> f64 {
    let tiny = libm::scalbn(2.0 * rng.f64() - 1.0, -rng.i32(1..precision.select(12, 25, 54)));
    let magnitude = match rng.u8(0..10) {
        0 | 1 => precision.select(
            f16::from_bits(rng.u16(..)).into(),
            f32::from_bits(rng.u32(..)).into(),
            f64::from_bits(rng.u64(..)),
        ),
        2 => libm::scalbn(1.0 + rng.f64(), rng.i32(-45..45)),
        3 => 1.0 + tiny,
        4 => FRAC_PI_2 * libm::scalbn(rng.f64(), rng.i32(0..42)).floor(),
        5 => f64::from(rng.u8(..)) / 2.0 + if rng.bool() { tiny } else { 0.0 },
        _ => rng.f64() * [1.0, 1.0, 2.0, 6.0, 30.0, precision.select(26.0, 155.0, 1080.0)][rng.usize(..6)],
    };
    // OpenCL has no signalling NaNs, and the reference treats them differently.
    let magnitude = if magnitude.is_nan() { f64::NAN } else { magnitude };
    precision.round(if rng.bool() { magnitude } else { -magnitude })
}
