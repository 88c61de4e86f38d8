//! The native library behind the Java API: a thin binding of the [`clove`] crate.
//!
//! [`natives`] has a plain Rust function for each method of `dev.clove.Native`, and [`bridge`] has all the JNI code.
//! Loading the library registers the functions, so a signature that differs from Java's fails the load.
//! The library also exports the C API of [`clove_icd`], so that one copy of the compiler serves both.
//!
//! The JVM looks `JNI_OnLoad` and `JNI_OnUnload` up in a library's dependencies too. Once this library is the OpenCL
//! loader, it therefore gets those calls for bindings that define neither, such as Aparapi, and ignores them.

mod bridge;
mod natives;

use jni::{JavaVM, sys};
use std::ffi::c_void;

/// # Safety
/// Only the JVM calls this, when it loads the library.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn JNI_OnLoad(vm: *mut sys::JavaVM, _reserved: *mut c_void) -> sys::jint {
    if clove_icd::loader::is_installed() {
        return sys::JNI_VERSION_24;
    }
    // SAFETY: the JVM passes itself.
    let vm = unsafe { JavaVM::from_raw(vm) };
    match clove::Error::catch(|| bridge::library::load(&vm, natives::register)) {
        Ok(()) => sys::JNI_VERSION_24,
        Err(error) => {
            bridge::library::throw_load_error(&vm, &error);
            sys::JNI_ERR
        }
    }
}

/// # Safety
/// Only the JVM calls this, after it has collected the class loader and before it unloads the library.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn JNI_OnUnload(_vm: *mut sys::JavaVM, _reserved: *mut c_void) {
    if !clove_icd::loader::is_installed() {
        bridge::library::unload();
    }
}
