//! OpenCL's queries by key, for the bindings. Each binding handles those that return an object or a reference count
//! itself, since it has its own handles.

use crate::Info::{self, Size, Sizes, Text, Uint, Ulong};
use crate::cl::*;
use crate::info::create_unknown_key_error;
use crate::{
    BuildInfo, Context, Event, GroupInfo, ImageKind, ImageLayout, Kernel, MemFlags, Memory, Parameter, ParameterKind,
    Profile, Program, Queue, Result, Sampler,
};

impl Context {
    /// Returns the value for a `CL_CONTEXT_*` key.
    pub fn info(&self, key: u32) -> Result<Info> {
        match key {
            CL_CONTEXT_NUM_DEVICES => Ok(Uint(self.devices().len() as u32)),
            _ => Err(create_unknown_key_error("a context", key)),
        }
    }
}

impl Queue {
    /// Returns the value for a `CL_QUEUE_*` key.
    pub fn info(&self, key: u32) -> Result<Info> {
        match key {
            CL_QUEUE_PROPERTIES => Ok(Ulong(self.flags().bits())),
            _ => Err(create_unknown_key_error("a queue", key)),
        }
    }
}

impl Memory {
    /// Returns the value for a `CL_MEM_*` key.
    pub fn info(&self, key: u32) -> Result<Info> {
        Ok(match key {
            CL_MEM_TYPE => Uint(self.layout().map_or(CL_MEM_OBJECT_BUFFER, |layout| layout.kind as u32)),
            CL_MEM_FLAGS => Ulong(self.flags().bits()),
            CL_MEM_SIZE => Size(self.size()),
            CL_MEM_OFFSET => Size(self.offset()),
            CL_MEM_MAP_COUNT => Uint(self.map_count() as u32),
            CL_MEM_HOST_PTR if self.flags().contains(MemFlags::USE_HOST_PTR) => {
                Size(self.host(0..self.size())?.as_ptr().expose_provenance())
            }
            CL_MEM_HOST_PTR => Size(0),
            CL_MEM_USES_SVM_POINTER => false.into(),
            _ => return Err(create_unknown_key_error("a memory object", key)),
        })
    }
}

impl ImageLayout {
    /// Returns the value for a `CL_IMAGE_*` key, with 0 for a size that this kind of image lacks.
    pub fn info(&self, key: u32) -> Result<Info> {
        use ImageKind::*;
        let [width, height, depth, layers] = self.sizes();
        let size_if = |has, size| Size(if has { size } else { 0 });
        Ok(match key {
            CL_IMAGE_ELEMENT_SIZE => Size(self.format.pixel_size()),
            CL_IMAGE_ROW_PITCH => Size(self.row_pitch),
            CL_IMAGE_SLICE_PITCH => size_if(self.kind.is_sliced(), self.slice_pitch),
            CL_IMAGE_WIDTH => Size(width),
            CL_IMAGE_HEIGHT => size_if(matches!(self.kind, Image2d | Image2dArray | Image3d), height),
            CL_IMAGE_DEPTH => size_if(self.kind == Image3d, depth),
            CL_IMAGE_ARRAY_SIZE => size_if(matches!(self.kind, Image1dArray | Image2dArray), layers),
            CL_IMAGE_NUM_MIP_LEVELS | CL_IMAGE_NUM_SAMPLES => Uint(0),
            _ => return Err(create_unknown_key_error("an image", key)),
        })
    }
}

impl Sampler {
    /// Returns the value for a `CL_SAMPLER_*` key.
    pub fn info(&self, key: u32) -> Result<Info> {
        Ok(match key {
            CL_SAMPLER_NORMALIZED_COORDS => self.state().normalized.into(),
            CL_SAMPLER_ADDRESSING_MODE => Uint(self.state().addressing as u32),
            CL_SAMPLER_FILTER_MODE => Uint(self.state().filter as u32),
            _ => return Err(create_unknown_key_error("a sampler", key)),
        })
    }
}

impl Event {
    /// Returns the value for a `CL_EVENT_*` key.
    pub fn info(&self, key: u32) -> Result<Info> {
        Ok(match key {
            CL_EVENT_COMMAND_TYPE => Uint(self.command_type()),
            CL_EVENT_COMMAND_EXECUTION_STATUS => Uint(self.status().code() as u32),
            _ => return Err(create_unknown_key_error("an event", key)),
        })
    }
}

impl Profile {
    /// Returns the value for a `CL_PROFILING_*` key.
    pub fn info(&self, key: u32) -> Result<Info> {
        Ok(Ulong(match key {
            CL_PROFILING_COMMAND_QUEUED => self.queued,
            CL_PROFILING_COMMAND_SUBMIT => self.submitted,
            CL_PROFILING_COMMAND_START => self.started,
            CL_PROFILING_COMMAND_END | CL_PROFILING_COMMAND_COMPLETE => self.ended,
            _ => return Err(create_unknown_key_error("a profile", key)),
        }))
    }
}

impl Program {
    /// Returns the value for a `CL_PROGRAM_*` key.
    pub fn info(&self, key: u32) -> Result<Info> {
        Ok(match key {
            CL_PROGRAM_NUM_DEVICES => Uint(self.devices().len() as u32),
            CL_PROGRAM_SOURCE => self.source().unwrap_or_default().into(),
            CL_PROGRAM_BINARY_SIZES => {
                Sizes(self.devices().iter().map(|device| Ok(self.binary(device)?.len())).collect::<Result<_>>()?)
            }
            CL_PROGRAM_NUM_KERNELS => Size(self.kernel_names()?.len()),
            CL_PROGRAM_KERNEL_NAMES => Text(self.kernel_names()?.join(";")),
            CL_PROGRAM_IL => Sizes(Vec::new()),
            CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT | CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT => false.into(),
            _ => return Err(create_unknown_key_error("a program", key)),
        })
    }
}

impl BuildInfo {
    /// Returns the value for a `CL_PROGRAM_BUILD_*` key, or `CL_PROGRAM_BINARY_TYPE`.
    pub fn info(&self, key: u32) -> Result<Info> {
        Ok(match key {
            CL_PROGRAM_BUILD_STATUS => Uint(self.status as i32 as u32),
            CL_PROGRAM_BUILD_OPTIONS => Text(self.options.clone()),
            CL_PROGRAM_BUILD_LOG => Text(self.log.clone()),
            CL_PROGRAM_BINARY_TYPE => Uint(self.kind.map_or(CL_PROGRAM_BINARY_TYPE_NONE, |kind| kind as u32)),
            CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE => Size(self.global_variable_size),
            _ => return Err(create_unknown_key_error("a build", key)),
        })
    }
}

impl Kernel {
    /// Returns the value for a `CL_KERNEL_*` key that needs no device or argument.
    pub fn info(&self, key: u32) -> Result<Info> {
        Ok(match key {
            CL_KERNEL_FUNCTION_NAME => self.name().into(),
            CL_KERNEL_NUM_ARGS => Uint(self.signature().parameters.len() as u32),
            CL_KERNEL_ATTRIBUTES => Text(self.signature().attributes.clone()),
            _ => return Err(create_unknown_key_error("a kernel", key)),
        })
    }
}

impl GroupInfo {
    /// Returns the value for a `CL_KERNEL_*` key about work-groups.
    pub fn info(&self, key: u32) -> Result<Info> {
        Ok(match key {
            CL_KERNEL_WORK_GROUP_SIZE => Size(self.max_size),
            CL_KERNEL_COMPILE_WORK_GROUP_SIZE => Sizes(self.required_size.unwrap_or_default().to_vec()),
            CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => Size(self.preferred_multiple),
            CL_KERNEL_LOCAL_MEM_SIZE => Ulong(self.local_bytes as u64),
            CL_KERNEL_PRIVATE_MEM_SIZE => Ulong(self.private_bytes as u64),
            _ => return Err(create_unknown_key_error("a work-group", key)),
        })
    }
}

impl Parameter {
    /// Returns the value for a `CL_KERNEL_ARG_*` key.
    pub fn info(&self, key: u32) -> Result<Info> {
        let is_known = self.kind != ParameterKind::Unknown;
        crate::ensure!(is_known, KERNEL_ARG_INFO_NOT_AVAILABLE, "the driver does not describe the parameter");
        Ok(match key {
            CL_KERNEL_ARG_NAME => Text(self.name.clone()),
            CL_KERNEL_ARG_TYPE_NAME => Text(self.type_name.clone()),
            CL_KERNEL_ARG_ADDRESS_QUALIFIER => Uint(match self.kind {
                ParameterKind::Global | ParameterKind::Image { .. } => CL_KERNEL_ARG_ADDRESS_GLOBAL,
                ParameterKind::Constant => CL_KERNEL_ARG_ADDRESS_CONSTANT,
                ParameterKind::Local => CL_KERNEL_ARG_ADDRESS_LOCAL,
                ParameterKind::Value { .. } | ParameterKind::Sampler | ParameterKind::Unknown => {
                    CL_KERNEL_ARG_ADDRESS_PRIVATE
                }
            }),
            CL_KERNEL_ARG_ACCESS_QUALIFIER => Uint(match self.kind {
                ParameterKind::Image { access, .. } => access as u32,
                _ => CL_KERNEL_ARG_ACCESS_NONE,
            }),
            CL_KERNEL_ARG_TYPE_QUALIFIER => {
                let qualifiers = [
                    (self.is_const || self.kind == ParameterKind::Constant, CL_KERNEL_ARG_TYPE_CONST),
                    (self.is_restrict, CL_KERNEL_ARG_TYPE_RESTRICT),
                    (self.is_volatile, CL_KERNEL_ARG_TYPE_VOLATILE),
                ];
                Ulong(qualifiers.into_iter().map(|(has, bit)| if has { u64::from(bit) } else { 0 }).sum())
            }
            _ => return Err(create_unknown_key_error("a parameter", key)),
        })
    }
}
