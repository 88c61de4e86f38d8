//! Programs. A build has completed, and has called its callback, when its call returns.

use crate::context::Context;
use crate::device::{Device, to_runtime_objects};
use crate::entry::Created;
use crate::info_value::InfoValue;
use crate::object::{Object, object_kind};
use crate::params::{
    Callback, Notify, Out, Param, Source, Text, UserData, bind_callback, borrow_list, create_null_error,
};
use clove::cl::*;
use clove::{BuildRequest, Code, Result, ensure, error};
use std::collections::HashMap;
use std::ffi::{CStr, c_char, c_void};
use std::sync::Arc;

pub struct Program {
    pub core: clove::Program,
    pub context: Object<Context>,
}

object_kind!(Program, INVALID_PROGRAM);

fn create_handle(core: clove::Program, context: &Object<Context>) -> cl_program {
    Object::create(Program { core, context: context.clone() })
}

fn create_request(devices: &[Object<Device>], options: Text) -> BuildRequest {
    BuildRequest { options: options.0.unwrap_or_default(), devices: to_runtime_objects(devices), headers: None }
}

/// Calls the callback, unless the build was rejected before it started.
fn notify_completion(result: Result<()>, program: cl_program, notify: Option<Notify>, data: UserData) -> Result<()> {
    let is_rejected =
        result.as_ref().is_err_and(|error| matches!(error.code(), Code::INVALID_OPERATION | Code::INVALID_DEVICE));
    if let Some(notify) = notify.filter(|_| !is_rejected) {
        bind_callback(notify, program, data)();
    }
    result
}

/// # Safety
/// As for `clCreateProgramWithSource`.
unsafe fn concatenate_sources(count: cl_uint, strings: *const *const c_char, lengths: *const usize) -> Result<String> {
    ensure!(count > 0, INVALID_VALUE, "count is 0, but a program requires at least one source string");
    let mut source = Vec::new();
    // SAFETY: the caller guarantees that `strings` has `count` entries.
    for (index, &string) in unsafe { borrow_list(count, strings) }?.iter().enumerate() {
        ensure!(!string.is_null(), INVALID_VALUE, "strings[{index}] is NULL");
        // SAFETY: the caller guarantees that a string without a length is null-terminated.
        let bytes = unsafe {
            match if lengths.is_null() { 0 } else { *lengths.add(index) } {
                0 => CStr::from_ptr(string).to_bytes(),
                length => std::slice::from_raw_parts(string.cast(), length),
            }
        };
        // Programs often count the terminator, or pass the size of a larger array.
        source.extend(bytes.iter().take_while(|byte| **byte != 0));
    }
    Ok(clove_clc::decode_source(&source))
}

/// Handles `CL_PROGRAM_BINARIES`, the one query whose result is written through the pointers in the caller's array.
///
/// # Safety
/// As for that query.
unsafe fn write_binaries(program: &clove::Program, capacity: usize, out: *mut c_void, size: Out<usize>) -> Result<()> {
    let required = program.devices().len() * size_of::<*mut u8>();
    if !out.is_null() {
        ensure!(
            capacity >= required,
            INVALID_VALUE,
            "param_value_size is {capacity}, but the value requires {required} bytes"
        );
        for (index, device) in program.devices().iter().enumerate() {
            let binary = program.binary(device)?;
            // SAFETY: the caller guarantees that each entry is null or large enough for that device's binary.
            unsafe {
                let destination = out.cast::<*mut u8>().add(index).read_unaligned();
                if !destination.is_null() {
                    destination.copy_from_nonoverlapping(binary.as_ptr(), binary.len());
                }
            }
        }
    }
    size.set(required);
    Ok(())
}

entries! {
    create fn create_program_with_source(
        context: Object<Context>,
        count: u32,
        strings: *mut *const c_char,
        lengths: *const usize,
    ) {
        // SAFETY: OpenCL's contract for these three.
        create_handle(clove::Program::from_source(&context.core, unsafe { concatenate_sources(count, strings, lengths) }?), &context)
    }

    create fn create_program_with_binary(
        context: Object<Context>,
        devices[count]: Vec<Object<Device>>,
        lengths: *const usize,
        starts: *mut *const u8,
        statuses: *mut cl_int,
    ) {
        let count = devices.len() as u32;
        // SAFETY: OpenCL's contract: each list has an entry for each device.
        let (lengths, starts) = unsafe { (borrow_list(count, lengths)?, borrow_list(count, starts)?) };
        let mut binaries = Vec::new();
        for (index, device) in to_runtime_objects(&devices).into_iter().enumerate() {
            // SAFETY: as above, and each binary has its length.
            let (binary, status) = unsafe {
                let status = Out::new(if statuses.is_null() { statuses } else { statuses.add(index) });
                (Source::from_c((), starts[index].cast())?.0, status)
            };
            let binary = binary.map_or(Ok(Vec::new()), |bytes| bytes.slice(0, lengths[index]).map(|it| it.to_vec()))?;
            let single_device_program = clove::Program::from_binaries(&context.core, &[(device.clone(), &binary)]);
            status.set(single_device_program.map_or_else(|error| error.code().0, |_| CL_SUCCESS));
            binaries.push((device, binary));
        }
        let binaries: Vec<_> = binaries.iter().map(|(device, binary)| (device.clone(), binary.as_slice())).collect();
        create_handle(clove::Program::from_binaries(&context.core, &binaries)?, &context)
    }

    create fn create_program_with_built_in_kernels(_context: Object<Context>, _devices[count]: Vec<Object<Device>>, _names: Text) {
        Err::<cl_program, _>(error!(INVALID_VALUE, "the device has no built-in kernels"))?
    }

    plain fn build_program(
        program: Object<Program>,
        devices[count]: Vec<Object<Device>>,
        options: Text,
        notify: Callback<Notify>,
        data: UserData,
    ) {
        let notify = notify.optional(data)?;
        notify_completion(program.core.build_with(create_request(&devices, options)), program.handle(), notify, data)?
    }

    plain fn compile_program(
        program: Object<Program>,
        devices[count]: Vec<Object<Device>>,
        options: Text,
        headers[header_count]: Vec<Object<Program>>,
        names: *mut *const c_char,
        notify: Callback<Notify>,
        data: UserData,
    ) {
        let notify = notify.optional(data)?;
        let mut header_sources = HashMap::new();
        // SAFETY: OpenCL's contract: each header has a name.
        for (header, &name) in headers.iter().zip(unsafe { borrow_list(headers.len() as u32, names) }?) {
            // SAFETY: as above.
            let name = unsafe { Text::from_c((), name) }?.0.ok_or_else(|| create_null_error("a header's name"))?;
            let text = header.core.source().ok_or_else(|| error!(INVALID_OPERATION, "the header {name} has no source"))?;
            header_sources.entry(name).or_insert_with(|| text.to_owned());
        }
        let request = BuildRequest { headers: Some(Arc::new(move |name| header_sources.get(name).cloned())), ..create_request(&devices, options) };
        notify_completion(program.core.compile(request), program.handle(), notify, data)?
    }

    create fn link_program(
        context: Object<Context>,
        devices[count]: Vec<Object<Device>>,
        options: Text,
        inputs[input_count]: Vec<Object<Program>>,
        notify: Callback<Notify>,
        data: UserData,
    ) {
        let notify = notify.optional(data)?;
        let inputs: Vec<_> = inputs.iter().map(|input| input.core.clone()).collect();
        let (core, result) = clove::Program::link(&context.core, &inputs, create_request(&devices, options))?;
        let program = create_handle(core, &context);
        Created(program, notify_completion(result, program, notify, data).err())
    }

    plain fn get_program_info(program: Object<Program>, key: u32, capacity: usize, out: *mut c_void, size: Out<usize>) {
        let value = match key {
            // SAFETY: OpenCL's contract for this key.
            CL_PROGRAM_BINARIES => return unsafe { write_binaries(&program.core, capacity, out, size) },
            CL_PROGRAM_REFERENCE_COUNT => program.reference_count(),
            CL_PROGRAM_CONTEXT => InfoValue::from_handles([&program.context]),
            CL_PROGRAM_DEVICES => program.context.get_device_handles(program.core.devices()),
            _ => program.core.info(key)?.into(),
        };
        // SAFETY: OpenCL's contract for `param_value`.
        unsafe { value.write_to(capacity, out, size) }?
    }

    query fn get_program_build_info(program: Object<Program>, device: Object<Device>, key: u32) {
        program.core.build_info(&device.core)?.info(key)?.into()
    }
}
