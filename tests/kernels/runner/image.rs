//! The names of image formats and of samplers' settings.

use anyhow::{Context, Result};
use clove_ir::{ImageKind, ImageLayout};

/// In the order of their numbers in the API, as are the types.
const ORDERS: [&str; 13] =
    ["R", "A", "RG", "RA", "RGB", "RGBA", "BGRA", "ARGB", "INTENSITY", "LUMINANCE", "Rx", "RGx", "RGBx"];
const FIRST_ORDER: u32 = 0x10b0;
const TYPES: [&str; 15] = [
    "SNORM_INT8",
    "SNORM_INT16",
    "UNORM_INT8",
    "UNORM_INT16",
    "UNORM_SHORT_565",
    "UNORM_SHORT_555",
    "UNORM_INT_101010",
    "SIGNED_INT8",
    "SIGNED_INT16",
    "SIGNED_INT32",
    "UNSIGNED_INT8",
    "UNSIGNED_INT16",
    "UNSIGNED_INT32",
    "HALF_FLOAT",
    "FLOAT",
];
const FIRST_TYPE: u32 = 0x10d0;
const SAMPLER_BITS: [(&str, u32); 8] = [
    ("normalized", 1),
    ("none", 0),
    ("clamp_to_edge", 2),
    ("clamp", 4),
    ("repeat", 6),
    ("mirrored_repeat", 8),
    ("nearest", 0x10),
    ("linear", 0x20),
];

pub struct Image {
    /// For an array, the last size is the number of layers.
    sizes: [u64; 3],
    channel_order: u32,
    channel_type: u32,
}

impl Image {
    pub fn new(sizes: [u64; 3], order: &str, ty: &str) -> Result<Self> {
        let index = |names: &[&str], name| {
            names.iter().position(|&known| known == name).with_context(|| format!("{name} is not one of {names:?}"))
        };
        let (order, ty) = (index(&ORDERS, order)? as u32, index(&TYPES, ty)? as u32);
        Ok(Self { sizes, channel_order: FIRST_ORDER + order, channel_type: FIRST_TYPE + ty })
    }

    /// Returns the layout that divides `bytes` evenly among the rows. Excess bytes pad each row.
    pub fn layout(&self, kind: ImageKind, bytes: usize) -> ImageLayout {
        let [width, second, third] = self.sizes.map(|size| size as u32);
        let (height, depth, layers) = match kind {
            ImageKind::Image1dArray => (1, 1, second),
            ImageKind::Image2dArray => (second, 1, third),
            _ => (second, third, 1),
        };
        let row_pitch = bytes as u64 / u64::from(second * third);
        let Self { channel_order, channel_type, .. } = *self;
        let slice_pitch = row_pitch * u64::from(height);
        ImageLayout { width, height, depth, layers, row_pitch, slice_pitch, channel_order, channel_type }
    }
}

pub fn parse_sampler(settings: &[&str]) -> Result<u32> {
    let bits = |setting: &&str| {
        let known = SAMPLER_BITS.iter().find(|(name, _)| name == setting);
        known.map(|(_, bits)| bits).with_context(|| format!("{setting} is not a sampler's setting"))
    };
    settings.iter().map(bits).sum()
}
