//! Pixel formats: which exist, how large a pixel is, and how a color is stored in one.

use crate::cl::*;
use crate::handle::cl_enum;
use crate::{Result, error};
use smallvec::SmallVec;

cl_enum! {
    ChannelOrder {
        R = CL_R,
        A = CL_A,
        Rg = CL_RG,
        Ra = CL_RA,
        Rgb = CL_RGB,
        Rgba = CL_RGBA,
        Bgra = CL_BGRA,
        Argb = CL_ARGB,
        Intensity = CL_INTENSITY,
        Luminance = CL_LUMINANCE,
        Rx = CL_Rx,
        Rgx = CL_RGx,
        Rgbx = CL_RGBx,
    }
}

cl_enum! {
    ChannelType {
        SnormInt8 = CL_SNORM_INT8,
        SnormInt16 = CL_SNORM_INT16,
        UnormInt8 = CL_UNORM_INT8,
        UnormInt16 = CL_UNORM_INT16,
        UnormShort565 = CL_UNORM_SHORT_565,
        UnormShort555 = CL_UNORM_SHORT_555,
        UnormInt101010 = CL_UNORM_INT_101010,
        SignedInt8 = CL_SIGNED_INT8,
        SignedInt16 = CL_SIGNED_INT16,
        SignedInt32 = CL_SIGNED_INT32,
        UnsignedInt8 = CL_UNSIGNED_INT8,
        UnsignedInt16 = CL_UNSIGNED_INT16,
        UnsignedInt32 = CL_UNSIGNED_INT32,
        HalfFloat = CL_HALF_FLOAT,
        Float = CL_FLOAT,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageFormat {
    pub order: ChannelOrder,
    pub channel_type: ChannelType,
}

impl ChannelOrder {
    /// Returns which component of a color each channel stores. An ignored channel stores alpha.
    fn get_components(self) -> &'static [usize] {
        match self {
            Self::R | Self::Intensity | Self::Luminance => &[0],
            Self::A => &[3],
            Self::Rg => &[0, 1],
            Self::Rgx => &[0, 1, 3],
            Self::Ra | Self::Rx => &[0, 3],
            Self::Rgb | Self::Rgbx => &[0, 1, 2],
            Self::Rgba => &[0, 1, 2, 3],
            Self::Bgra => &[2, 1, 0, 3],
            Self::Argb => &[3, 0, 1, 2],
        }
    }
}

impl ChannelType {
    /// The bytes of a channel, or of a whole pixel if it is packed.
    fn size(self) -> usize {
        match self {
            Self::SnormInt8 | Self::UnormInt8 | Self::SignedInt8 | Self::UnsignedInt8 => 1,
            Self::UnormInt101010 | Self::SignedInt32 | Self::UnsignedInt32 | Self::Float => 4,
            _ => 2,
        }
    }

    /// The bits of red, green and blue, if they are packed into one integer.
    fn get_packed_bits(self) -> Option<[u32; 3]> {
        match self {
            Self::UnormShort565 => Some([5, 6, 5]),
            Self::UnormShort555 => Some([5, 5, 5]),
            Self::UnormInt101010 => Some([10, 10, 10]),
            _ => None,
        }
    }

    fn is_integer(self) -> bool {
        (Self::SignedInt8 as u32..=Self::UnsignedInt32 as u32).contains(&(self as u32))
    }

    /// The stored form, `bits` wide, of a component that is given as the bits of a float, int or uint.
    fn encode(self, component: u32, bits: u32) -> u32 {
        let float = f32::from_bits(component);
        let (unsigned_max, signed_max) = (u32::MAX >> (32 - bits), i32::MAX >> (32 - bits));
        match self {
            Self::Float => component,
            Self::HalfFloat => half::f16::from_f32(float).to_bits().into(),
            Self::SignedInt8 | Self::SignedInt16 | Self::SignedInt32 => {
                (component as i32).clamp(!signed_max, signed_max) as u32
            }
            Self::UnsignedInt8 | Self::UnsignedInt16 | Self::UnsignedInt32 => component.min(unsigned_max),
            Self::SnormInt8 | Self::SnormInt16 => {
                ((float * signed_max as f32).round_ties_even() as i32).clamp(!signed_max, signed_max) as u32
            }
            _ => ((float * unsigned_max as f32).round_ties_even() as u32).min(unsigned_max),
        }
    }
}

/// Whether this is one of the formats that OpenCL 2.0 and later add, none of which [`ImageFormat`] represents.
fn is_optional_format(order: u32, channel_type: u32) -> bool {
    match order {
        CL_DEPTH => matches!(channel_type, CL_UNORM_INT16 | CL_FLOAT),
        _ if (CL_sRGB..=CL_sBGRA).contains(&order) => channel_type == CL_UNORM_INT8,
        CL_ABGR => ChannelType::from_cl(channel_type).is_some_and(|known| known.size() == 1),
        CL_RGBA => channel_type == CL_UNORM_INT_101010_2,
        _ => false,
    }
}

impl ImageFormat {
    pub fn from_cl(order: u32, channel_type: u32) -> Result<Self> {
        let format = ChannelOrder::from_cl(order).zip(ChannelType::from_cl(channel_type));
        format.map(|(order, channel_type)| Self { order, channel_type }).ok_or_else(|| {
            let description = format!("order {order:#x} with type {channel_type:#x}");
            if is_optional_format(order, channel_type) {
                error!(IMAGE_FORMAT_NOT_SUPPORTED, "no device supports {description}")
            } else {
                error!(INVALID_IMAGE_FORMAT_DESCRIPTOR, "{description} is not an image format")
            }
        })
    }

    /// Whether any device may list this format. The versions of OpenCL, and so drivers, disagree on whether the `x` of
    /// `CL_Rx` and `CL_RGx` is stored.
    pub(crate) fn has_portable_size(self) -> bool {
        !matches!(self.order, ChannelOrder::Rx | ChannelOrder::Rgx)
    }

    /// Whether OpenCL allows this order with this type.
    pub fn is_valid(self) -> bool {
        use ChannelOrder::*;
        let is_packed = self.channel_type.get_packed_bits().is_some();
        match self.order {
            Rgb | Rgbx => is_packed,
            Bgra | Argb => self.channel_type.size() == 1,
            Intensity | Luminance => !is_packed && !self.channel_type.is_integer(),
            _ => !is_packed,
        }
    }

    /// Returns the size of a pixel in bytes.
    pub fn pixel_size(self) -> usize {
        let channels =
            if self.channel_type.get_packed_bits().is_some() { 1 } else { self.order.get_components().len() };
        channels * self.channel_type.size()
    }

    /// Returns the pixel for a color that is given as the bits of a `float4`, `int4` or `uint4`.
    pub(crate) fn encode(self, color: [u32; 4]) -> SmallVec<u8, 16> {
        let (ty, size) = (self.channel_type, self.channel_type.size());
        let channels: SmallVec<u32, 4> = match ty.get_packed_bits() {
            Some(widths) => {
                let fields = widths.into_iter().zip(color);
                smallvec::SmallVec::from([fields.fold(0, |pixel, (bits, part)| pixel << bits | ty.encode(part, bits))])
            }
            None => self.order.get_components().iter().map(|&index| ty.encode(color[index], 8 * size as u32)).collect(),
        };
        channels.into_iter().flat_map(|channel| channel.to_le_bytes().into_iter().take(size)).collect()
    }
}
