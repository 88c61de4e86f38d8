//! Creates and builds programs.

use super::natives;
use crate::bridge::NativeMethod;
use crate::bridge::handles::{self, Handle};
use crate::bridge::upcalls::{NO_ARGUMENT, Upcall};
use clove::{BinaryKind, BuildRequest, BuildStatus, Context, Device, Program, Result};
use std::sync::Arc;

pub fn list_methods() -> Vec<NativeMethod> {
    natives![
        create_program,
        load_program,
        build,
        compile,
        link,
        get_build_status,
        is_executable,
        get_build_log,
        get_binary,
        get_kernel_names,
        migrate_options,
    ]
}

fn create_program(context: Context, source: String) -> Result<Handle> {
    Ok(handles::insert(Program::from_source(&context, source)))
}

fn load_program(context: Context, devices: Vec<Device>, binaries: Vec<Vec<u8>>) -> Result<Handle> {
    let binaries: Vec<_> = devices.into_iter().zip(binaries.iter().map(Vec::as_slice)).collect();
    Program::from_binaries(&context, &binaries).map(handles::insert)
}

fn create_build_request(options: String, devices: Vec<Device>, headers: Upcall) -> BuildRequest {
    BuildRequest { options, devices, headers: Some(Arc::new(move |name| headers.read_header(name))) }
}

fn build(
    program: Program,
    options: String,
    devices: Vec<Device>,
    headers: Upcall,
    listener: Option<Upcall>,
) -> Result<()> {
    let request = create_build_request(options, devices, headers);
    match listener {
        Some(listener) => program.build_async(request, move |_logged_result| listener.notify(NO_ARGUMENT)),
        None => program.build_with(request),
    }
}

fn compile(program: Program, options: String, headers: Upcall) -> Result<()> {
    program.compile(create_build_request(options, Vec::new(), headers))
}

fn link(context: Context, programs: Vec<Program>, options: String) -> Result<Handle> {
    let (program, result) = Program::link(&context, &programs, BuildRequest::new(options))?;
    result.map(|()| handles::insert(program))
}

fn get_build_status(program: Program, device: Device) -> Result<i32> {
    Ok(program.build_info(&device)?.status as i32)
}

fn is_executable(program: Program, device: Device) -> Result<bool> {
    let info = program.build_info(&device)?;
    Ok(info.status == BuildStatus::Success && info.kind == Some(BinaryKind::Executable))
}

fn get_build_log(program: Program, device: Device) -> Result<String> {
    Ok(program.build_info(&device)?.log)
}

fn get_binary(program: Program, device: Device) -> Result<Vec<u8>> {
    program.binary(&device)
}

fn get_kernel_names(program: Program) -> Result<Vec<String>> {
    program.kernel_names()
}

fn migrate_options(options: String) -> Result<String> {
    Ok(clove_clc::Options::from_shell_syntax(&options))
}
