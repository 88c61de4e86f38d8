//! Loads and unloads the library.

use super::{Registrar, Result, cleaner, handles, host_memory, records, upcalls};
use clove::{Error, ensure};
use jni::strings::JNIString;
use jni::{JavaVM, jni_str};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(10);
/// Lets a thread that is exiting return from a thread-local destructor in this library.
const DESTRUCTOR_GRACE_PERIOD: Duration = Duration::from_millis(100);

/// See `thread_keys.c`. Other systems never run a thread-local destructor of a library that they have unloaded.
fn delete_thread_keys() {
    #[cfg(target_os = "linux")]
    {
        unsafe extern "C" {
            fn clove_delete_thread_keys();
        }
        // SAFETY: the only caller is `unload`, after which no thread uses the keys.
        unsafe { clove_delete_thread_keys() };
    }
}

/// Resolves the classes while their loader is known, and registers the native methods.
pub fn load(vm: &JavaVM, register: fn(&mut Registrar) -> Result<()>) -> clove::Result<()> {
    static IS_LOADED: AtomicBool = AtomicBool::new(false);
    // The statics of a pinned library belong to its first loader. `NativeLibrary` recognizes the JVM's wording.
    ensure!(!IS_LOADED.swap(true, SeqCst), INVALID_OPERATION, "the library is already loaded in another classloader");
    let result = vm.attach_current_thread(|env| {
        handles::load(env)?;
        host_memory::load(env)?;
        records::load(env)?;
        upcalls::load(env)?;
        register(&mut Registrar::new(env))
    });
    result.map_err(|cause| clove::error!(INVALID_OPERATION, "the library does not match these classes: {cause}"))
}

pub fn throw_load_error(vm: &JavaVM, error: &Error) {
    let message = JNIString::new(error.message());
    let _ = vm.with_top_local_frame(|env| env.throw_new(jni_str!("java/lang/UnsatisfiedLinkError"), message));
}

/// Frees every object and stops every thread. If a thread does not stop, the library stays mapped.
pub fn unload() {
    let has_stopped = Error::catch(|| {
        cleaner::stop()?;
        // Dropping an object may complete events, and so start threads. The first shutdown cancels those commands.
        let has_cancelled = clove::shutdown(SHUTDOWN_TIMEOUT);
        handles::clear();
        Ok(has_cancelled && clove::shutdown(SHUTDOWN_TIMEOUT))
    });
    if has_stopped.unwrap_or(false) {
        delete_thread_keys();
        std::thread::sleep(DESTRUCTOR_GRACE_PERIOD);
    } else {
        clove_icd::loader::pin_library();
    }
}
