//! Kernels and their arguments.

use super::{GroupInfo, ImageAccess, Parameter, ParameterKind, Program, ScalarType, Signature};
use crate::SubGroupInfo;
use crate::backend::DeviceKernel;
use crate::context::{ContextRef, ObjectKind};
use crate::handle::handle;
use crate::memory::WeakMemory;
use crate::queue::CapturedArg;
use crate::{Device, MemFlags, Memory, Result, Sampler, ensure, error};
use parking_lot::Mutex;
use smallvec::SmallVec;
use std::sync::Arc;

/// A kernel's argument.
#[derive(Clone, Copy, Debug)]
pub enum Arg<'a> {
    /// A scalar, vector or struct. A vector of three has the size of four.
    Bytes(&'a [u8]),
    /// A buffer or an image. The kernel does not keep it alive, but a launch does.
    Memory(&'a Memory),
    /// A null `__global` or `__constant` pointer.
    Null,
    /// This many bytes of `__local` memory.
    Local(usize),
    Sampler(&'a Sampler),
}

impl<'a> Arg<'a> {
    /// A scalar, vector or struct.
    pub fn value<T: bytemuck::NoUninit>(value: &'a T) -> Self {
        Self::Bytes(bytemuck::bytes_of(value))
    }
}

handle! {
    /// A `__kernel` function and its current arguments.
    Kernel(KernelInner)
}

pub(super) type DeviceKernels = Vec<(Device, Arc<dyn DeviceKernel>)>;

struct KernelInner {
    program: Program,
    /// Never empty. Every entry has the same parameters, and the first describes them most precisely.
    code: DeviceKernels,
    arguments: Mutex<Vec<Option<CapturedArg<WeakMemory>>>>,
    /// Keeps the program from being rebuilt.
    attachment: Arc<()>,
    _context_ref: ContextRef,
}

impl Kernel {
    pub(super) fn new(program: &Program, code: DeviceKernels, attachment: Arc<()>) -> Self {
        let arguments = Mutex::new(vec![None; code[0].1.signature().parameters.len()]);
        let _context_ref = program.context().context_ref(ObjectKind::Kernel);
        Self(Arc::new(KernelInner { program: program.clone(), code, arguments, attachment, _context_ref }))
    }

    /// A separate kernel that starts with the same arguments.
    pub fn duplicate(&self) -> Self {
        let copy = Self::new(self.program(), self.0.code.clone(), self.0.attachment.clone());
        copy.0.arguments.lock().clone_from(&self.0.arguments.lock());
        copy
    }

    pub fn program(&self) -> &Program {
        &self.0.program
    }

    pub fn signature(&self) -> &Signature {
        self.0.code[0].1.signature()
    }

    pub fn name(&self) -> &str {
        &self.signature().name
    }

    pub fn parameter(&self, index: usize) -> Result<&Parameter> {
        let parameters = &self.signature().parameters;
        parameters.get(index).ok_or_else(|| {
            error!(
                INVALID_ARG_INDEX,
                "kernel '{}' has {} parameters, so index {index} is out of range",
                self.name(),
                parameters.len()
            )
        })
    }

    /// Returns the scalar type of the parameter at `index`, if a device knows it to be a scalar or a vector.
    pub fn get_scalar_type(&self, index: usize) -> Result<Option<ScalarType>> {
        self.parameter(index)?;
        Ok(self.0.code.iter().find_map(|(_, code)| code.get_scalar_type(index)))
    }

    /// Its local bytes include those of the arguments set so far.
    pub fn group_info(&self, device: &Device) -> Result<GroupInfo> {
        let code = self.get_device_kernel(device);
        if code.is_err() {
            self.program().find_device_index(device)?;
        }
        let info = code?.group_info();
        Ok(GroupInfo { local_bytes: sum_local_bytes(&info, self.0.arguments.lock().iter().flatten()), ..info })
    }

    pub fn sub_group_info(&self, device: &Device) -> Result<SubGroupInfo> {
        self.group_info(device)?;
        self.get_device_kernel(device)?
            .sub_group_info()
            .ok_or_else(|| error!(INVALID_OPERATION, "{} reports no sub-groups", device.name()))
    }

    /// Sets the arguments from the first on.
    pub fn set_args(&self, arguments: &[Arg]) -> Result<()> {
        arguments.iter().enumerate().try_for_each(|(index, argument)| self.set_arg(index, *argument))
    }

    /// Launches that are already enqueued keep the old value.
    pub fn set_arg(&self, index: usize, argument: Arg) -> Result<()> {
        let checked = self.check_argument(self.parameter(index)?, argument);
        let argument =
            checked.map_err(|cause| crate::Error::new(cause.code(), self.describe_argument(index, cause.message())))?;
        self.0.arguments.lock()[index] = Some(argument);
        Ok(())
    }

    fn check_argument(&self, parameter: &Parameter, argument: Arg) -> Result<CapturedArg<WeakMemory>> {
        use ParameterKind::*;
        let context = self.program().context();
        if let Arg::Memory(memory) = argument {
            ensure!(memory.context() == context, INVALID_MEM_OBJECT, "is given memory of another context");
        }
        match (parameter.kind, argument) {
            (Value { size: None } | Unknown, Arg::Bytes(bytes)) => Ok(CapturedArg::Bytes(SmallVec::from(bytes))),
            (Unknown, Arg::Memory(memory)) => Ok(CapturedArg::Memory(memory.downgrade())),
            (Value { size: Some(size) }, Arg::Bytes(bytes)) => {
                ensure!(bytes.len() == size, INVALID_ARG_SIZE, "takes {size} bytes, not {}", bytes.len());
                Ok(CapturedArg::Bytes(SmallVec::from(bytes)))
            }
            (Global | Constant | Unknown, Arg::Null) => Ok(CapturedArg::Null),
            (Global | Constant, Arg::Memory(memory)) if memory.layout().is_none() => {
                Ok(CapturedArg::Memory(memory.downgrade()))
            }
            (Local | Unknown, Arg::Local(size)) => {
                ensure!(size > 0, INVALID_ARG_SIZE, "cannot have 0 bytes of local memory");
                Ok(CapturedArg::Local(size))
            }
            (Image { kind, access }, Arg::Memory(memory)) if memory.layout().is_some_and(|it| it.kind == kind) => {
                let conflict = match access {
                    ImageAccess::ReadOnly => memory.flags() & MemFlags::WRITE_ONLY,
                    ImageAccess::WriteOnly => memory.flags() & MemFlags::READ_ONLY,
                    ImageAccess::ReadWrite => memory.flags() & (MemFlags::READ_ONLY | MemFlags::WRITE_ONLY),
                };
                ensure!(conflict.is_empty(), INVALID_ARG_VALUE, "is {access:?}, and the image has {conflict:?}");
                Ok(CapturedArg::Memory(memory.downgrade()))
            }
            (Sampler | Value { size: None } | Unknown, Arg::Sampler(sampler)) => {
                ensure!(sampler.context() == context, INVALID_SAMPLER, "is given a sampler of another context");
                Ok(CapturedArg::Sampler(sampler.state()))
            }
            (Value { .. }, Arg::Null | Arg::Local(_)) => Err(error!(INVALID_ARG_VALUE, "needs a value")),
            (Value { .. }, _) => Err(error!(INVALID_ARG_SIZE, "takes a value, not an object")),
            (Global | Constant | Image { .. }, Arg::Bytes(bytes)) if bytes.len() != size_of::<usize>() => {
                Err(error!(INVALID_ARG_SIZE, "takes a memory object, not a value of {} bytes", bytes.len()))
            }
            (Global | Constant, _) => Err(error!(INVALID_MEM_OBJECT, "takes a buffer")),
            (Image { kind, .. }, _) => Err(error!(INVALID_MEM_OBJECT, "takes an {kind:?}")),
            (Local, _) => Err(error!(INVALID_ARG_VALUE, "takes a size of local memory, with no value")),
            (Sampler, _) => Err(error!(INVALID_SAMPLER, "takes a sampler")),
        }
    }

    fn describe_argument(&self, index: usize, problem: &str) -> String {
        let Parameter { name, type_name, .. } = &self.signature().parameters[index];
        format!("argument {index} ({type_name} {name}) of kernel '{}' {problem}", self.name())
    }

    pub(crate) fn get_device_kernel(&self, device: &Device) -> Result<&Arc<dyn DeviceKernel>> {
        let code = self.0.code.iter().find(|(built_for, _)| built_for == device).map(|(_, code)| code);
        code.ok_or_else(|| {
            error!(INVALID_PROGRAM_EXECUTABLE, "kernel '{}' is not built for {}", self.name(), device.name())
        })
    }

    /// The arguments as they are now, with a hold on their memory.
    pub(crate) fn capture_arguments(&self) -> Result<SmallVec<CapturedArg, 8>> {
        // Declared first so that, on an error, no memory is dropped with the lock held.
        let mut captured = SmallVec::new();
        let arguments = self.0.arguments.lock();
        for (index, argument) in arguments.iter().enumerate() {
            let missing = |problem| error!(INVALID_KERNEL_ARGS, "{}", self.describe_argument(index, problem));
            captured.push(match argument.as_ref().ok_or_else(|| missing("has not been set"))? {
                CapturedArg::Bytes(bytes) => CapturedArg::Bytes(bytes.clone()),
                CapturedArg::Null => CapturedArg::Null,
                CapturedArg::Local(size) => CapturedArg::Local(*size),
                CapturedArg::Sampler(state) => CapturedArg::Sampler(*state),
                CapturedArg::Memory(memory) => {
                    CapturedArg::Memory(memory.upgrade().ok_or_else(|| missing("has been released"))?)
                }
            });
        }
        Ok(captured)
    }
}

/// What the kernel declares, and what its arguments add.
pub(crate) fn sum_local_bytes<'a, M: 'a>(
    info: &GroupInfo,
    arguments: impl IntoIterator<Item = &'a CapturedArg<M>>,
) -> usize {
    arguments.into_iter().fold(info.local_bytes, |total, argument| match argument {
        CapturedArg::Local(size) => total.saturating_add(*size),
        _ => total,
    })
}
