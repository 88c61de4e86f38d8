//! Rare math that the `libm` crate computes, one work-item at a time.

/// A function from one or two `F64`s to an `F64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Libcall(u8);

type Implementation = fn(f64, f64) -> f64;

const FUNCTIONS: &[(&str, Implementation)] = &[
    ("fmod", libm::fmod),
    ("remainder", libm::remainder),
    ("remquo_quotient", |x, y| (libm::remquo(x, y).1 % 128).into()),
    ("quadrant", |x, _| reduce_angle(x).0),
    ("quadrant_rest", |x, _| reduce_angle(x).1),
    ("tgamma", |x, _| libm::tgamma(x)),
    ("lgamma", |x, _| libm::lgamma(x)),
];

/// Returns the quarter turns nearest to an angle of any size, modulo 4, and the angle that is left.
fn reduce_angle(x: f64) -> (f64, f64) {
    let (sine, cosine) = libm::sincos(x);
    if sine.abs() <= cosine.abs() {
        if cosine > 0.0 { (0.0, libm::asin(sine)) } else { (2.0, libm::asin(-sine)) }
    } else if sine > 0.0 {
        (1.0, libm::asin(-cosine))
    } else {
        (3.0, libm::asin(cosine))
    }
}

impl Libcall {
    pub fn from_name(name: &str) -> Option<Self> {
        FUNCTIONS.iter().position(|function| function.0 == name).map(|index| Self(index as u8))
    }

    pub fn name(self) -> &'static str {
        FUNCTIONS[self.0 as usize].0
    }

    /// Returns whether the library calls it only for unusual arguments.
    pub fn is_rare(self) -> bool {
        !matches!(self.name(), "remquo_quotient" | "tgamma" | "lgamma")
    }

    pub fn implementation(self) -> &'static Implementation {
        &FUNCTIONS[self.0 as usize].1
    }
}
