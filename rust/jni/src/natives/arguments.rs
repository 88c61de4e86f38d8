//! Sets kernel arguments. The C API passes untyped bytes, but Java knows each value's type, so it is checked here.

use super::natives;
use crate::bridge::handles::{self, Handle};
use crate::bridge::{Bits, NativeMethod};
use clove::{Arg, Code, Error, Kernel, Memory, Parameter, ParameterKind, Result, Sampler, ScalarType};

pub fn list_methods() -> Vec<NativeMethod> {
    natives![set_scalar_argument, set_bytes_argument, set_memory_argument, set_sampler_argument, set_null_argument]
}

/// Returns the Java type that holds the same bits as `scalar_type`. Java passes a `half` as a short.
fn get_java_type(ScalarType { size, is_float }: ScalarType) -> (&'static str, ScalarType) {
    let name = match (size, is_float) {
        (1, _) => "byte",
        (2, _) => "short",
        (4, false) => "int",
        (4, true) => "float",
        (_, false) => "long",
        (_, true) => "double",
    };
    (name, ScalarType { size, is_float: is_float && size > 2 })
}

fn create_type_error(kernel: &Kernel, index: usize, code: Code, given: &str, fix: &str) -> Error {
    let Parameter { name, type_name, .. } = &kernel.signature().parameters[index];
    let argument = format!("argument {index} ({type_name} {name}) of kernel '{}'", kernel.name());
    Error::new(code, format!("{argument} cannot take {given}: {fix}"))
}

/// Rejects a number that the kernel would misread. An integer may hold the packed components of a vector, since JOCL
/// has no other way to pass one.
fn check_scalar(kernel: &Kernel, index: usize, given: ScalarType) -> Result<()> {
    let ParameterKind::Value { size: Some(size) } = kernel.parameter(index)?.kind else { return Ok(()) };
    let Some(declared) = kernel.get_scalar_type(index)? else { return Ok(()) };
    let (expected_name, expected) = get_java_type(declared);
    let is_vector = size > declared.size;
    if size == given.size && if is_vector { !given.is_float } else { given == expected || given == declared } {
        return Ok(());
    }
    let given_name =
        if given.is_float && given.size == 2 { "a half".into() } else { format!("a Java {}", get_java_type(given).0) };
    let fix = match expected_name {
        _ if is_vector => format!("pass its components to setValueArg in a buffer of {expected_name}s"),
        "byte" => "pass a byte to setByteArg".into(),
        "short" if declared.is_float => "pass a float to setHalfArg".into(),
        _ => format!("cast the value to ({expected_name})"),
    };
    let code = if size == given.size { Code::INVALID_ARG_VALUE } else { Code::INVALID_ARG_SIZE };
    Err(create_type_error(kernel, index, code, &given_name, &fix))
}

/// Rejects a typed buffer whose elements the kernel would misread. Bytes are taken as they are.
fn check_elements(kernel: &Kernel, index: usize, given: ScalarType) -> Result<()> {
    let Some(declared) = kernel.get_scalar_type(index)? else { return Ok(()) };
    let (expected_name, expected) = get_java_type(declared);
    if given == expected || given.size == 1 || !(given.is_float || expected.is_float) {
        return Ok(());
    }
    let given = format!("a buffer of {}s", get_java_type(given).0);
    let fix = format!("pass a buffer of {expected_name}s");
    Err(create_type_error(kernel, index, Code::INVALID_ARG_VALUE, &given, &fix))
}

/// Returns whether `bits` was taken as a handle. JOCL passes a sampler as its ID, and the same works for memory.
fn set_scalar_argument(kernel: Kernel, index: u32, Bits(bits): Bits, size: u32, is_float: bool) -> Result<bool> {
    let given = ScalarType { size: size as usize, is_float };
    let is_long = given.size == size_of::<Handle>() && !is_float;
    match kernel.parameter(index as usize)?.kind {
        ParameterKind::Sampler if is_long => set_sampler_argument(kernel, index, handles::get(bits as Handle)?)?,
        ParameterKind::Global | ParameterKind::Constant | ParameterKind::Image { .. } if is_long => match bits {
            0 => kernel.set_arg(index as usize, Arg::Null)?,
            _ => set_memory_argument(kernel, index, handles::get(bits as Handle)?)?,
        },
        _ => {
            check_scalar(&kernel, index as usize, given)?;
            return kernel.set_arg(index as usize, Arg::Bytes(&bits.to_le_bytes()[..given.size])).map(|()| false);
        }
    }
    Ok(true)
}

fn set_bytes_argument(kernel: Kernel, index: u32, bytes: Vec<u8>, element_size: u32, is_float: bool) -> Result<()> {
    check_elements(&kernel, index as usize, ScalarType { size: element_size as usize, is_float })?;
    kernel.set_arg(index as usize, Arg::Bytes(&bytes))
}

fn set_memory_argument(kernel: Kernel, index: u32, memory: Memory) -> Result<()> {
    kernel.set_arg(index as usize, Arg::Memory(&memory))
}

fn set_sampler_argument(kernel: Kernel, index: u32, sampler: Sampler) -> Result<()> {
    kernel.set_arg(index as usize, Arg::Sampler(&sampler))
}

fn set_null_argument(kernel: Kernel, index: u32, size: usize) -> Result<()> {
    let is_local = matches!(kernel.parameter(index as usize)?.kind, ParameterKind::Local | ParameterKind::Unknown);
    kernel.set_arg(index as usize, if is_local { Arg::Local(size) } else { Arg::Null })
}
