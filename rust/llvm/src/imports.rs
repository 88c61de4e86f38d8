//! The symbols that compiled code refers to. It contains no address, so any process can load it.

use crate::isa::with_calling_convention;
use crate::{Task, abi};
use clove_ir::{Libcall, Module, ObjectId, Storage};

pub const PRINT: &str = "clove.print";
pub const PROBE: &str = "clove.probe";
pub const CALL_LIBCALL: &str = "clove.call_libcall";
/// Followed by the name of a [`Libcall`].
pub const LIBCALL_PREFIX: &str = "clove.libcall.";
/// Followed by the number of an object.
pub const CONSTANT_PREFIX: &str = "clove.constant.";

/// Returns the address of a function that compiled code can call.
macro_rules! define_import {
    (fn($($parameter:ident: $ty:ty),+) -> $result:ty $body:block) => {{
        with_calling_convention! { [] fn import($($parameter: $ty),+) -> $result $body }
        Some(import as *const ())
    }};
}

/// Returns the address of a symbol, which is valid for as long as `module`.
pub fn resolve_symbol(name: &str, module: &Module) -> Option<*const ()> {
    if let Some(name) = name.strip_prefix(LIBCALL_PREFIX) {
        return Some(std::ptr::from_ref(Libcall::from_name(name)?.implementation()).cast());
    } else if let Some(number) = name.strip_prefix(CONSTANT_PREFIX) {
        let Storage::Constant(bytes) = &module.objects.get(ObjectId::from_u32(number.parse().ok()?))?.storage else {
            return None;
        };
        return Some(bytes.as_ptr().cast());
    }
    match name {
        PRINT => define_import!(fn(task: &mut Task, format: u32, values: *const u64, count: usize) -> () {
            // SAFETY: compiled code passes an array of that length.
            unsafe { abi::print(task, format, values, count) }
        }),
        PROBE => define_import!(
            fn(task: &mut Task, probe: u32, id: u64, location: u64, a: u64, b: u64, c: u64, d: u64, e: u64) -> u64 {
                abi::probe(task, probe, id, location, [a, b, c, d, e])
            }
        ),
        CALL_LIBCALL => define_import!(fn(function: &fn(f64, f64) -> f64, a: f64, b: f64) -> f64 { function(a, b) }),
        _ => find_math_function(name),
    }
}

/// Returns the C library function that LLVM calls where the target has no instruction for an operation. These come
/// from the `libm` crate, because the process may have no `libm.so`.
fn find_math_function(name: &str) -> Option<*const ()> {
    macro_rules! match_name {
        ($($function:ident($($argument:ident),+): $float:ty;)+) => {
            match name {
                $(stringify!($function) => define_import!(fn($($argument: $float),+) -> $float {
                    libm::$function($($argument),+)
                }),)+
                _ => None,
            }
        };
    }
    match_name! {
        fma(a, b, c): f64;
        fmaf(a, b, c): f32;
        floor(a): f64;
        floorf(a): f32;
        ceil(a): f64;
        ceilf(a): f32;
        trunc(a): f64;
        truncf(a): f32;
        rint(a): f64;
        rintf(a): f32;
    }
}
