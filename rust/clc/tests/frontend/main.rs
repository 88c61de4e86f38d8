//! Tests of the front end through its public API. The files in `tests/kernels` test what programs compute.

mod diagnostics;
mod errors;
mod fuzz;
mod limits;
mod preprocessor;
mod programs;
mod structurize;

use clove_clc::{BuildError, Options, Output, STACK_SIZE};
use clove_interpreter::{DEFAULT_STEPS, Launch};
use clove_ir::{Argument, Module, Range};

fn run_with_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work).unwrap().join().unwrap()
    })
}

fn build_with_options(source: &str, options: &str) -> Result<Output<Module>, BuildError> {
    let output = clove_clc::build(source, &Options::parse(options).unwrap(), &|_| None)?;
    output.value.verify().unwrap();
    Ok(output)
}

fn build_module(source: &str) -> Module {
    build_with_options(source, "").unwrap_or_else(|error| panic!("{error}")).value
}

#[track_caller]
fn assert_rejected(source: &str, message: &str) {
    let start = &source[..source.floor_char_boundary(200)];
    let Err(BuildError { log }) = build_with_options(source, "") else { panic!("expected a build error: {start}") };
    assert!(log.lines().any(|line| line.starts_with("error") && line.contains(message)), "{start}\n{log}");
}

/// Runs one work-item of the first kernel, and returns what it stores through its only parameter, a `global uint*`.
fn run_kernel(module: &Module) -> u32 {
    let range = Range { dimensions: 1, offset: [0; 3], global: [1; 3], local: None };
    let mut memories = [vec![0; 4]];
    let launch = Launch { module, kernel: 0, range, arguments: &[Argument::Buffer(0)], steps: DEFAULT_STEPS };
    launch.run(&mut memories, &mut Vec::new()).unwrap();
    u32::from_le_bytes(memories[0][..].try_into().unwrap())
}

/// Returns a kernel with the statements `body`, for [`run_kernel`].
fn wrap_in_kernel(body: &str) -> String {
    format!("kernel void test(global uint* out) {{\n{body}\n}}")
}
