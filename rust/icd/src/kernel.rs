//! Kernels and their arguments.

use crate::device::Device;
use crate::info_value::InfoValue;
use crate::memory::{Memory, Sampler};
use crate::object::{Object, object_kind};
use crate::params::{Optional, Out, OutList, Text, create_null_error};
use crate::program::Program;
use clove::cl::*;
use clove::{Arg, ParameterKind, Result, ensure, error};
use std::ffi::c_void;

pub struct Kernel {
    pub core: clove::Kernel,
    program: Object<Program>,
}

object_kind!(Kernel, INVALID_KERNEL);

fn create_handle(core: clove::Kernel, program: &Object<Program>) -> cl_kernel {
    Object::create(Kernel { core, program: program.clone() })
}

/// Sets an argument from bytes that are a value or a handle, according to the parameter's kind.
///
/// # Safety
/// `value` is null or has `size` bytes.
unsafe fn set_argument(kernel: &clove::Kernel, index: usize, size: usize, value: *const c_void) -> Result<()> {
    let read_handle = || {
        ensure!(
            size == size_of::<cl_mem>(),
            INVALID_ARG_SIZE,
            "arg_size is {size}, but a handle has {} bytes",
            size_of::<cl_mem>()
        );
        // SAFETY: the caller guarantees it.
        Ok(if value.is_null() { std::ptr::null_mut() } else { unsafe { value.cast::<cl_mem>().read_unaligned() } })
    };
    let set = |argument: Arg| kernel.set_arg(index, argument);
    match kernel.parameter(index)?.kind {
        ParameterKind::Global | ParameterKind::Constant if read_handle()?.is_null() => set(Arg::Null),
        ParameterKind::Local if value.is_null() => set(Arg::Local(size)),
        ParameterKind::Value { .. } | ParameterKind::Local => {
            ensure!(!value.is_null(), INVALID_ARG_VALUE, "arg_value is NULL");
            // SAFETY: the caller guarantees it.
            set(Arg::Bytes(unsafe { std::slice::from_raw_parts(value.cast(), size) }))
        }
        ParameterKind::Sampler => set(Arg::Sampler(&Object::<Sampler>::from_handle(read_handle()?)?.core)),
        _ => set(Arg::Memory(&Object::<Memory>::from_handle(read_handle()?)?.core)),
    }
}

fn choose_device<'a>(kernel: &'a Kernel, device: &'a Optional<Device>) -> Result<&'a clove::Device> {
    match (&device.0, kernel.program.core.devices()) {
        (Some(device), _) => Ok(&device.core),
        (None, [only]) => Ok(only),
        (None, _) => Err(error!(INVALID_DEVICE, "device is NULL, but the kernel has several devices")),
    }
}

entries! {
    create fn create_kernel(program: Object<Program>, name: Text) {
        create_handle(program.core.kernel(&name.0.ok_or_else(|| create_null_error("kernel_name"))?)?, &program)
    }

    plain fn create_kernels_in_program(program: Object<Program>, out[capacity]: OutList<cl_kernel>, count: Out<cl_uint>) {
        out.write_all(program.core.kernels()?.into_iter().map(|core| create_handle(core, &program)), count)?
    }

    create fn clone_kernel(kernel: Object<Kernel>) {
        create_handle(kernel.core.duplicate(), &kernel.program)
    }

    plain fn set_kernel_arg(kernel: Object<Kernel>, index: u32, size: usize, value: *const c_void) {
        // SAFETY: OpenCL's contract for `arg_value`.
        unsafe { set_argument(&kernel.core, index as usize, size, value) }?
    }

    query fn get_kernel_info(kernel: Object<Kernel>, key: u32) {
        match key {
            CL_KERNEL_REFERENCE_COUNT => kernel.reference_count(),
            CL_KERNEL_CONTEXT => InfoValue::from_handles([&kernel.program.context]),
            CL_KERNEL_PROGRAM => InfoValue::from_handles([&kernel.program]),
            _ => kernel.core.info(key)?.into(),
        }
    }

    query fn get_kernel_arg_info(kernel: Object<Kernel>, index: u32, key: u32) {
        let (info, program) = (kernel.core.parameter(index as usize)?.info(key)?, &kernel.program.core);
        // OpenCL requires the option for a build from source. The options of a link or a binary do not record it.
        let has_option = |device| program.build_info(device).is_ok_and(|it| it.options.contains("-cl-kernel-arg-info"));
        let is_available = program.source().is_none() || program.devices().iter().any(has_option);
        ensure!(is_available, KERNEL_ARG_INFO_NOT_AVAILABLE, "the program was not built with -cl-kernel-arg-info");
        info.into()
    }

    query fn get_kernel_work_group_info(kernel: Object<Kernel>, device: Optional<Device>, key: u32) {
        kernel.core.group_info(choose_device(&kernel, &device)?)?.info(key)?.into()
    }

    plain fn get_kernel_sub_group_info(
        kernel: Object<Kernel>, device: Optional<Device>, key: u32, input_size: usize, input: *const c_void,
        capacity: usize, out: *mut c_void, size: Out<usize>
    ) {
        let is_valid = input.is_null() || input_size.is_multiple_of(size_of::<usize>());
        ensure!(is_valid, INVALID_VALUE, "input_value_size is {input_size}, which is no number of sizes");
        let input_length = if input.is_null() { 0 } else { (input_size / size_of::<usize>()).min(4) };
        // SAFETY: OpenCL's contract for `input_value`.
        let read_input = |index| unsafe { input.cast::<usize>().add(index).read_unaligned() };
        let (input, device) = (Vec::from_iter((0..input_length).map(read_input)), choose_device(&kernel, &device)?);
        let (group, dimensions) = (kernel.core.group_info(device)?, capacity / size_of::<usize>());
        let info = kernel.core.sub_group_info(device)?.info(&group, key, &input, dimensions)?;
        // SAFETY: OpenCL's contract for `param_value`.
        unsafe { InfoValue::from(info).write_to(capacity, out, size) }?
    }
}
