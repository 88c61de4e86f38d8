//! Samplers: how a kernel turns coordinates into pixels.

use crate::context::{ContextRef, ObjectKind};
use crate::handle::{cl_enum, handle};
use crate::{Context, Result, ensure, error};
use std::sync::Arc;

cl_enum! {
    /// The result of a coordinate outside the image.
    Addressing {
        None = CL_ADDRESS_NONE,
        ClampToEdge = CL_ADDRESS_CLAMP_TO_EDGE,
        Clamp = CL_ADDRESS_CLAMP,
        Repeat = CL_ADDRESS_REPEAT,
        MirroredRepeat = CL_ADDRESS_MIRRORED_REPEAT,
    }
}

cl_enum! {
    /// The result of a coordinate between pixels.
    Filter { Nearest = CL_FILTER_NEAREST, Linear = CL_FILTER_LINEAR }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SamplerState {
    /// Whether coordinates run from 0 to 1, rather than count pixels.
    pub normalized: bool,
    pub addressing: Addressing,
    pub filter: Filter,
}

impl SamplerState {
    pub fn from_cl(normalized: bool, addressing: u32, filter: u32) -> Result<Self> {
        Ok(Self {
            normalized,
            addressing: Addressing::from_cl(addressing)
                .ok_or_else(|| error!(INVALID_VALUE, "{addressing:#x} is not an addressing mode"))?,
            filter: Filter::from_cl(filter).ok_or_else(|| error!(INVALID_VALUE, "{filter:#x} is not a filter mode"))?,
        })
    }
}

handle! {
    /// The argument for a `sampler_t`.
    Sampler((SamplerState, ContextRef))
}

impl Sampler {
    pub fn new(context: &Context, state: SamplerState) -> Result<Self> {
        let has_images =
            context.devices().iter().any(|device| device.get_number(crate::cl::CL_DEVICE_IMAGE_SUPPORT) != 0);
        ensure!(has_images, INVALID_OPERATION, "no device in the context supports images");
        Ok(Self(Arc::new((state, context.context_ref(ObjectKind::Sampler)))))
    }

    pub fn state(&self) -> SamplerState {
        self.0.0
    }

    pub fn context(&self) -> &Context {
        &self.0.1.context
    }
}
