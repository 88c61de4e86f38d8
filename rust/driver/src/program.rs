//! Has the driver build, compile and link programs.

use crate::api::{Object, ObjectKind, check_status, require_function, run_on_driver_thread};
use crate::device_context::DeviceContext;
use crate::headers::HeaderSet;
use crate::kernel;
use crate::read_only::find_read_only_parameters;
use clove_runtime::backend::{DeviceKernel, DeviceProgram, Job, Step};
use clove_runtime::cl::*;
use clove_runtime::{BinaryKind, Result, error};
use parking_lot::Mutex;
use std::any::Any;
use std::ffi::{CStr, CString};
use std::path::Path;
use std::ptr::{null, null_mut};
use std::sync::{Arc, OnceLock};
use tempfile::TempDir;

/// Drivers' compilers are not all safe to call from two threads.
static COMPILER: Mutex<()> = Mutex::new(());

pub struct DriverProgram {
    kind: BinaryKind,
    kernels: Vec<Arc<dyn DeviceKernel>>,
    /// Queried on demand, because some drivers compile more in order to produce it.
    binary: OnceLock<Vec<u8>>,
    program: Object,
}

impl DeviceProgram for DriverProgram {
    fn kind(&self) -> BinaryKind {
        self.kind
    }

    fn binary(&self) -> Vec<u8> {
        self.binary.get_or_init(|| run_on_driver_thread(|| query_binary(&self.program)).unwrap_or_default()).clone()
    }

    fn kernels(&self) -> &[Arc<dyn DeviceKernel>] {
        &self.kernels
    }
}

pub fn load(device_context: &DeviceContext, binary: &[u8]) -> Result<DriverProgram> {
    let program = run_on_driver_thread(|| create_from_binary(device_context, binary))?;
    let kind = query!(program, clGetProgramBuildInfo(device_context.device.raw(), CL_PROGRAM_BINARY_TYPE))?.number();
    let kind = BinaryKind::from_cl(kind as u32).unwrap_or(BinaryKind::Executable);
    Ok(DriverProgram { kind, kernels: Vec::new(), binary: binary.to_vec().into(), program })
}

pub fn build(device_context: &Arc<DeviceContext>, job: Job, log: &mut String) -> Result<DriverProgram> {
    run_on_driver_thread(|| {
        let (headers, mut read_only) = (HeaderSet::new(job.headers), None);
        if let Step::Build(source) | Step::Compile(source) = job.step {
            if !headers.load_includes(source)? {
                // Only a preprocessor finds the headers that macros name.
                let options = clove_clc::Options::parse(job.options).unwrap_or_default();
                let _ = clove_clc::preprocess(source, &options, &|name| headers.load(name));
            } else if matches!(job.step, Step::Build(_)) {
                read_only = find_read_only_parameters(source, job.options, &headers);
            }
        }
        let directory = headers.write_to_directory()?;
        let _lock = COMPILER.lock();
        let try_build = |extra| {
            let (program, result) = run_step(
                device_context,
                job.step,
                &format_options(job, directory.as_ref().map(TempDir::path), extra)?,
            )?;
            let build_log = query!(program, clGetProgramBuildInfo(device_context.device.raw(), CL_PROGRAM_BUILD_LOG));
            Result::Ok((program, result, build_log.map(|build_log| build_log.text()).unwrap_or_default()))
        };
        let (program, result, build_log) =
            match try_build(if matches!(job.step, Step::Link(_)) { "" } else { " -cl-kernel-arg-info" })? {
                // With that option, NVIDIA's assembler rejects any program in which a kernel has no parameters.
                (_, Err(_), build_log) if build_log.contains("ptxas") => try_build("")?,
                first => first,
            };
        log.extend(Some(build_log).filter(|text| !text.trim().is_empty()));
        result?;
        let kind = match job.step {
            Step::Compile(_) => BinaryKind::Object,
            Step::Link(_) if job.options.split_whitespace().any(|it| it == "-create-library") => BinaryKind::Library,
            _ => BinaryKind::Executable,
        };
        let kernels = if kind == BinaryKind::Executable {
            kernel::create_kernels(
                device_context,
                &program,
                &read_only.unwrap_or_default(),
                allows_non_uniform_groups(device_context, job.options),
            )?
        } else {
            Vec::new()
        };
        Ok(DriverProgram { kind, kernels, binary: OnceLock::new(), program })
    })
}

fn allows_non_uniform_groups(device_context: &DeviceContext, options: &str) -> bool {
    let has_option = |option| options.split_whitespace().any(|word| word == option);
    let support = query!(device_context.device, clGetDeviceInfo(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT));
    // A device of OpenCL 2 has the feature, but not the query.
    support.map_or(true, |support| support.number() != 0)
        && (has_option("-cl-std=CL2.0") || has_option("-cl-std=CL3.0"))
        && !has_option("-cl-uniform-work-group-size")
}

/// The application's options without those that are the CPU device's, so that one build can serve both.
fn format_options(job: Job, headers: Option<&Path>, extra: &str) -> Result<CString> {
    // Some drivers keep the quotes as a part of the path, so it has them only if it must.
    let format_directory = |directory: &Path| match directory.to_string_lossy() {
        path if path.contains(' ') => format!("-I \"{path}\" "),
        path => format!("-I {path} "),
    };
    let mut text = headers.map_or_else(String::new, format_directory);
    text.extend(job.options.split_inclusive(char::is_whitespace).filter(|word| !word.starts_with("-clove-")));
    CString::new(text + extra).map_err(|_| error!(INVALID_BUILD_OPTIONS, "the options contain a null character"))
}

/// Returns the program and the step's result. A failed step still has a program, which holds the log.
fn run_step(device_context: &DeviceContext, step: Step, options: &CStr) -> Result<(Object, Result<()>)> {
    let (device, options) = (&device_context.device.raw(), options.as_ptr());
    let program = match step {
        Step::Build(source) | Step::Compile(source) => create_from_source(device_context, source)?,
        Step::Finish(loaded) => create_from_binary(device_context, &loaded.binary())?,
        Step::Link(inputs) => return link(device_context, inputs, options),
    };
    // SAFETY: the list has one live device, the options are terminated, and with no callback the calls block.
    let result = unsafe {
        if matches!(step, Step::Compile(_)) {
            call!(program, clCompileProgram(program.raw(), 1, device, options, 0, null(), null_mut(), None, null_mut()))
        } else {
            call!(program, clBuildProgram(program.raw(), 1, device, options, None, null_mut()))
        }
    };
    Ok((program, result))
}

fn link(
    device_context: &DeviceContext,
    inputs: &[Arc<dyn DeviceProgram>],
    options: *const std::ffi::c_char,
) -> Result<(Object, Result<()>)> {
    let raw =
        |input: &Arc<dyn DeviceProgram>| Some((&**input as &dyn Any).downcast_ref::<DriverProgram>()?.program.raw());
    let inputs: Option<Vec<_>> = inputs.iter().map(raw).collect();
    let inputs = inputs.ok_or_else(|| error!(INVALID_PROGRAM, "a program was made by another kind of device"))?;
    let (context, device, count, mut status) =
        (&device_context.context, &device_context.device.raw(), inputs.len() as u32, 0);
    // SAFETY: as in `run_step`. The caller owns the new program, if it makes one.
    let program = unsafe {
        let link = require_function((*context.table()).clLinkProgram, "clLinkProgram")?;
        let linked = link(context.raw(), 1, device, options, count, inputs.as_ptr(), None, null_mut(), &mut status);
        context.adopt(linked, ObjectKind::Program)
    };
    match (program, check_status(status, "clLinkProgram")) {
        (Ok(program), result) => Ok((program, result)),
        (Err(error), result) => result.and(Err(error)),
    }
}

fn create_from_source(device_context: &DeviceContext, source: &str) -> Result<Object> {
    // A length of 0 would send the driver looking for a terminator.
    let source = if source.is_empty() { "\n" } else { source };
    let (context, mut start) = (&device_context.context, source.as_ptr().cast());
    // SAFETY: the driver copies the one string, whose length is given, and the caller owns the new program.
    unsafe {
        context.adopt(
            create!(context, clCreateProgramWithSource(context.raw(), 1, &mut start, &source.len()))?,
            ObjectKind::Program,
        )
    }
}

fn create_from_binary(device_context: &DeviceContext, binary: &[u8]) -> Result<Object> {
    let (context, device, size, mut start) =
        (&device_context.context, device_context.device.raw(), binary.len(), binary.as_ptr());
    // SAFETY: each list has one entry, and the driver copies the binary and the caller owns the new program.
    unsafe {
        let program =
            create!(context, clCreateProgramWithBinary(context.raw(), 1, &device, &size, &mut start, null_mut()))?;
        context.adopt(program, ObjectKind::Program)
    }
}

fn query_binary(program: &Object) -> Result<Vec<u8>> {
    let mut binary = vec![0u8; query!(program, clGetProgramInfo(CL_PROGRAM_BINARY_SIZES))?.number() as usize];
    let mut pointers = [binary.as_mut_ptr()];
    let (capacity, out) = (size_of_val(&pointers), pointers.as_mut_ptr().cast());
    // SAFETY: the program has one device, and `binary` has the size that the driver reported.
    unsafe { call!(program, clGetProgramInfo(program.raw(), CL_PROGRAM_BINARIES, capacity, out, null_mut())) }?;
    Ok(binary)
}
