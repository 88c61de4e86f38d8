//! Programs: source or binaries, and the state of their build on each device.

mod kernel;
mod signature;
mod sub_groups;

pub(crate) use kernel::sum_local_bytes;
pub use kernel::{Arg, Kernel};
pub use signature::{GroupInfo, ImageAccess, Parameter, ParameterKind, ScalarType, Signature};
pub use sub_groups::SubGroupInfo;

use crate::backend::{DeviceProgram, Job, Step};
use crate::context::{ContextRef, ObjectKind};
use crate::handle::{cl_enum, handle};
use crate::{Code, Context, Device, Error, Result, cl, ensure, error, thread_pool};
use clove_trace::Activity;
use parking_lot::Mutex;
use std::sync::Arc;

/// Returns the text of the header that an `#include` names, ahead of the `-I` directories. It may be called on any
/// thread.
pub type Headers = Arc<dyn Fn(&str) -> Option<String> + Send + Sync>;

#[derive(Clone, Default)]
pub struct BuildRequest {
    pub options: String,
    /// Empty selects all of the program's devices.
    pub devices: Vec<Device>,
    pub headers: Option<Headers>,
}

impl BuildRequest {
    pub fn new(options: impl Into<String>) -> Self {
        Self { options: options.into(), ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(i32)]
pub enum BuildStatus {
    #[default]
    None = cl::CL_BUILD_NONE,
    InProgress = cl::CL_BUILD_IN_PROGRESS,
    Error = cl::CL_BUILD_ERROR,
    Success = cl::CL_BUILD_SUCCESS,
}

cl_enum! {
    BinaryKind {
        Object = CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
        Library = CL_PROGRAM_BINARY_TYPE_LIBRARY,
        Executable = CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
    }
}

/// The latest build, compilation or link on one device.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BuildInfo {
    pub status: BuildStatus,
    pub options: String,
    pub log: String,
    /// `None` while there is no binary.
    pub kind: Option<BinaryKind>,
    /// The bytes of its variables in global memory.
    pub global_variable_size: usize,
}

handle! {
    /// OpenCL C source or binaries, for some of a context's devices.
    Program(ProgramInner)
}

type Binary = Arc<dyn DeviceProgram>;
type Executables = Vec<(Device, Binary)>;

struct ProgramInner {
    origin: Origin,
    devices: Vec<Device>,
    /// One for each of `devices`.
    builds: Mutex<Vec<Build>>,
    /// Each kernel has a clone.
    attachment: Arc<()>,
    context_ref: ContextRef,
}

/// The lists have an entry for each of the program's devices.
enum Origin {
    Source(String),
    Binaries(Vec<Binary>),
    Link,
}

#[derive(Clone, Default)]
struct Build {
    info: BuildInfo,
    binary: Option<Binary>,
    /// `binary`, loaded on the sub-devices that have needed it so far.
    inherited: Executables,
}

impl Build {
    fn executable(&self) -> Option<&Binary> {
        let is_ready = self.info.status == BuildStatus::Success;
        self.binary.as_ref().filter(|binary| is_ready && binary.kind() == BinaryKind::Executable)
    }
}

impl Program {
    pub fn from_source(context: &Context, source: impl Into<String>) -> Self {
        Self::new(context, Origin::Source(source.into()), context.devices().to_vec())
    }

    /// Loads results of [`Self::binary`]. The program must still be built.
    pub fn from_binaries(context: &Context, binaries: &[(Device, &[u8])]) -> Result<Self> {
        ensure!(!binaries.is_empty(), INVALID_VALUE, "a program needs at least one binary");
        let (mut devices, mut loaded) = (Vec::new(), Vec::new());
        for (device, binary) in binaries {
            context.check_device(device)?;
            ensure!(!devices.contains(device), INVALID_DEVICE, "there are two binaries for {}", device.name());
            ensure!(!binary.is_empty(), INVALID_VALUE, "the binary for {} is empty", device.name());
            loaded.push(device.backend().load(binary)?);
            devices.push(device.clone());
        }
        Ok(Self::new(context, Origin::Binaries(loaded), devices))
    }

    fn new(context: &Context, origin: Origin, devices: Vec<Device>) -> Self {
        let builds =
            (0..devices.len()).map(|index| Build { binary: origin.get_loaded_binary(index), ..Build::default() });
        let (builds, context_ref) = (Mutex::new(builds.collect()), context.context_ref(ObjectKind::Program));
        Self(Arc::new(ProgramInner { origin, devices, builds, attachment: Arc::default(), context_ref }))
    }

    pub fn context(&self) -> &Context {
        &self.0.context_ref.context
    }

    pub fn devices(&self) -> &[Device] {
        &self.0.devices
    }

    pub fn source(&self) -> Option<&str> {
        match &self.0.origin {
            Origin::Source(source) => Some(source),
            _ => None,
        }
    }

    /// Builds for every device. The message of a failure holds the log. A program that has kernels cannot be built.
    pub fn build(&self, options: &str) -> Result<()> {
        self.build_with(BuildRequest::new(options))
    }

    pub fn build_with(&self, request: BuildRequest) -> Result<()> {
        self.begin_build(request)?()
    }

    /// Returns once the build has started. Unless that fails, `done` gets its result on another thread.
    pub fn build_async(&self, request: BuildRequest, done: impl FnOnce(Result<()>) + Send + 'static) -> Result<()> {
        let build = self.begin_build(request)?;
        thread_pool::CALLBACKS.spawn(move || done(build()));
        Ok(())
    }

    fn begin_build(&self, request: BuildRequest) -> Result<impl FnOnce() -> Result<()> + use<>> {
        ensure!(!matches!(self.0.origin, Origin::Link), INVALID_OPERATION, "a linked program cannot be built again");
        let (program, indices) = (self.clone(), self.mark_in_progress(&request)?);
        Ok(move || {
            program.run_steps(&indices, &request, |index| match &program.0.origin {
                Origin::Binaries(binaries) => Step::Finish(&binaries[index]),
                _ => Step::Build(program.source().unwrap_or_default()),
            })
        })
    }

    /// Makes an object for [`Self::link`].
    pub fn compile(&self, request: BuildRequest) -> Result<()> {
        let source = self.source().ok_or_else(|| error!(INVALID_OPERATION, "the program has no source to compile"))?;
        self.run_steps(&self.mark_in_progress(&request)?, &request, |_| Step::Compile(source))
    }

    /// Links objects and libraries into an executable or, with `-create-library`, a library. A link that fails still
    /// returns a program, which has the log.
    pub fn link(context: &Context, inputs: &[Program], request: BuildRequest) -> Result<(Self, Result<()>)> {
        ensure!(!inputs.is_empty(), INVALID_VALUE, "there is no program to link");
        let is_same_context = inputs.iter().all(|input| input.context() == context);
        ensure!(is_same_context, INVALID_PROGRAM, "a program to link belongs to another context");
        request.devices.iter().try_for_each(|device| context.check_device(device))?;
        let (mut devices, mut parts) = (Vec::new(), Vec::new());
        for device in context.devices().iter().filter(|it| request.devices.is_empty() || request.devices.contains(it)) {
            let found: Vec<_> = inputs.iter().filter_map(|input| input.get_linkable_binary(device)).collect();
            if found.len() == inputs.len() {
                devices.push(device.clone());
                parts.push(found);
            } else {
                ensure!(found.is_empty(), INVALID_OPERATION, "only some programs are compiled for {}", device.name());
            }
        }
        ensure!(!devices.is_empty(), INVALID_OPERATION, "the programs to link are not compiled objects or libraries");
        let program = Self::new(context, Origin::Link, devices);
        let all: Vec<_> = (0..parts.len()).collect();
        match program.run_steps(&all, &request, |index| Step::Link(&parts[index])) {
            Err(error) if error.code() == Code::INVALID_LINKER_OPTIONS => Err(error),
            result => Ok((program, result)),
        }
    }

    fn get_linkable_binary(&self, device: &Device) -> Option<Binary> {
        match self.get_build(device).ok().and_then(|build| build.binary) {
            Some(binary) => Some(binary).filter(|binary| binary.kind() != BinaryKind::Executable),
            None => device.backend().load(&self.get_linkable_binary(&device.parent()?)?.binary()).ok(),
        }
    }

    /// Marks the builds that `request` selects as in progress, and returns their indices.
    fn mark_in_progress(&self, request: &BuildRequest) -> Result<Vec<usize>> {
        let devices = if request.devices.is_empty() { self.devices() } else { &request.devices };
        let mut indices = devices.iter().map(|device| self.find_device_index(device)).collect::<Result<Vec<_>>>()?;
        indices.sort_unstable();
        indices.dedup();
        let mut builds = self.0.builds.lock();
        let kernels = Arc::strong_count(&self.0.attachment) - 1;
        ensure!(kernels == 0, INVALID_OPERATION, "the program cannot be built while {kernels} of its kernels exist");
        let is_busy = indices.iter().any(|&index| builds[index].info.status == BuildStatus::InProgress);
        ensure!(!is_busy, INVALID_OPERATION, "the program is being built already");
        for &index in &indices {
            let options = request.options.clone();
            let info = BuildInfo { status: BuildStatus::InProgress, options, ..BuildInfo::default() };
            builds[index] = Build { info, binary: self.0.origin.get_loaded_binary(index), inherited: Vec::new() };
        }
        Ok(indices)
    }

    /// Runs a build step on each of the devices, and returns the first error.
    fn run_steps<'a>(&self, indices: &[usize], request: &BuildRequest, step: impl Fn(usize) -> Step<'a>) -> Result<()> {
        let run_one = |&index: &usize| {
            let job = Job { step: step(index), options: &request.options, headers: request.headers.as_ref() };
            let mut log = String::new();
            let device = &self.devices()[index];
            let span = clove_trace::begin(|| Activity::Build {
                device_name: device.name().into(),
                options: request.options.clone(),
            });
            let result = Error::catch(|| device.backend().build(job, &mut log));
            span.end(&result);
            let result = result.map_err(|error| {
                if log.is_empty() {
                    log = format!("error: {error}\n");
                    error
                } else {
                    Error::new(error.code(), format!("{error}:\n{log}"))
                }
            });
            let status = if result.is_ok() { BuildStatus::Success } else { BuildStatus::Error };
            let build = &mut self.0.builds.lock()[index];
            build.info = BuildInfo { status, options: request.options.clone(), log, ..BuildInfo::default() };
            result.map(|binary| build.binary = Some(binary))
        };
        indices.iter().map(run_one).fold(Ok(()), Result::and)
    }

    pub fn build_info(&self, device: &Device) -> Result<BuildInfo> {
        let Build { info, binary, .. } = self.get_build(device)?;
        let global_variable_size = binary.as_ref().map_or(0, |binary| binary.get_global_variable_size());
        Ok(BuildInfo { kind: binary.map(|binary| binary.kind()), global_variable_size, ..info })
    }

    /// Returns the binary for `device`, which is empty if it has none yet.
    pub fn binary(&self, device: &Device) -> Result<Vec<u8>> {
        Ok(self.get_build(device)?.binary.map(|binary| binary.binary()).unwrap_or_default())
    }

    fn get_build(&self, device: &Device) -> Result<Build> {
        Ok(self.0.builds.lock()[self.find_device_index(device)?].clone())
    }

    fn find_device_index(&self, device: &Device) -> Result<usize> {
        let index = self.devices().iter().position(|other| other == device);
        index.ok_or_else(|| error!(INVALID_DEVICE, "the program is not for the device {}", device.name()))
    }

    pub fn kernel_names(&self) -> Result<Vec<String>> {
        let (executables, _) = self.list_executables()?;
        Ok(executables[0].1.kernels().iter().map(|kernel| kernel.signature().name.clone()).collect())
    }

    /// A new kernel, with no arguments set.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let (mut executables, attachment) = self.list_executables()?;
        let devices = self.context().devices().iter();
        executables.extend(devices.filter_map(|device| Some((device.clone(), self.inherit_executable(device)?))));
        let find = |(device, binary): &(Device, Binary)| {
            let code = binary.kernels().iter().find(|kernel| kernel.signature().name == name)?;
            Some((device.clone(), code.clone()))
        };
        let mut code: kernel::DeviceKernels = executables.iter().filter_map(find).collect();
        code.sort_by_key(|(_, code)| {
            code.signature().parameters.iter().map(|it| it.kind.get_uncertainty()).sum::<usize>()
        });
        ensure!(
            !code.is_empty(),
            INVALID_KERNEL_NAME,
            "the program has no kernel '{name}', only {:?}",
            self.kernel_names()?
        );
        let kinds = |index: usize| code[index].1.signature().parameters.iter().map(|parameter| parameter.kind);
        let is_compatible = |index| {
            kinds(index).len() == kinds(0).len()
                && kinds(index).zip(kinds(0)).all(|(other, first)| first.is_compatible_with(other))
        };
        ensure!(
            (1..code.len()).all(is_compatible),
            INVALID_KERNEL_DEFINITION,
            "kernel '{name}' has different parameters on different devices"
        );
        Ok(Kernel::new(self, code, attachment))
    }

    /// A new kernel for each in the program.
    pub fn kernels(&self) -> Result<Vec<Kernel>> {
        self.kernel_names()?.iter().map(|name| self.kernel(name)).collect()
    }

    /// Returns an executable for a sub-device that has none of its own, made from that of its nearest ancestor. The
    /// caller holds an attachment, so no build starts meanwhile.
    fn inherit_executable(&self, device: &Device) -> Option<Binary> {
        let (index, build) = std::iter::successors(Some(device.clone()), Device::parent).find_map(|ancestor| {
            let index = self.find_device_index(&ancestor).ok()?;
            let build = &self.0.builds.lock()[index];
            build.executable().is_some().then(|| (index, build.clone()))
        })?;
        if self.devices()[index] == *device {
            return None;
        }
        if let Some((_, binary)) = build.inherited.iter().find(|(known, _)| known == device) {
            return Some(binary.clone());
        }
        // The ancestor's own kernels would run on all of the ancestor's compute units.
        let loaded = device.backend().load(&build.binary?.binary()).ok()?;
        let job = Job { step: Step::Finish(&loaded), options: &build.info.options, headers: None };
        let binary = device.backend().build(job, &mut String::new()).ok()?;
        self.0.builds.lock()[index].inherited.push((device.clone(), binary.clone()));
        Some(binary)
    }

    /// At least one executable, and what keeps them from being replaced.
    fn list_executables(&self) -> Result<(Executables, Arc<()>)> {
        let builds = self.0.builds.lock();
        let built = self.devices().iter().zip(&*builds);
        let built: Vec<_> = built.filter_map(|(device, it)| Some((device.clone(), it.executable()?.clone()))).collect();
        ensure!(!built.is_empty(), INVALID_PROGRAM_EXECUTABLE, "the program has not been built for any device");
        Ok((built, self.0.attachment.clone()))
    }
}

impl Origin {
    fn get_loaded_binary(&self, index: usize) -> Option<Binary> {
        match self {
            Self::Binaries(binaries) => Some(binaries[index].clone()),
            _ => None,
        }
    }
}
