//! One function for each method of `dev.clove.Native`, under the same name. They only convert: the runtime validates.

// The parameter lists are Java's, where a call costs least if it allocates nothing.
#![allow(clippy::too_many_arguments)]

mod arguments;
mod commands;
mod completion;
mod contexts;
mod events;
mod kernels;
mod loader;
mod memory;
mod programs;
mod queues;
mod stretched;
#[cfg(debug_assertions)]
mod test_hooks;

pub use completion::Wait;

use crate::bridge::flight_recorder::{register_recording_listener, set_flight_recording};
use crate::bridge::handles::{self, Handle};
use crate::bridge::{self, GlobalRef, Registrar, cleaner, upcalls};
use clove::{Limits, Result};
use jni::jni_str;
use std::num::NonZero;

/// Lists these functions as native methods.
macro_rules! natives {
    ($($function:ident),* $(,)?) => {
        vec![$($crate::bridge::NativeMethod::new(stringify!($function), $function)),*]
    };
}
use natives;

pub fn register(registrar: &mut Registrar) -> bridge::Result<()> {
    #[cfg(debug_assertions)]
    registrar.register_if_present(jni_str!("dev/clove/TestHooks"), &test_hooks::list_methods())?;
    let groups = [
        natives![initialize, set_cpu_as_gpu, release, register_recording_listener, set_flight_recording],
        arguments::list_methods(),
        commands::list_methods(),
        completion::list_methods(),
        contexts::list_methods(),
        events::list_methods(),
        kernels::list_methods(),
        loader::list_methods(),
        memory::list_methods(),
        programs::list_methods(),
        queues::list_methods(),
        stretched::list_methods(),
    ];
    registrar.register(jni_str!("dev/clove/Native"), &groups.into_iter().flatten().collect::<Vec<_>>())
}

fn initialize(thread_count: usize, memory_mib: usize, cleanup_queue: GlobalRef) -> Result<()> {
    Limits { threads: NonZero::new(thread_count), memory_mib: NonZero::new(memory_mib) }.apply()?;
    clove::set_memory_reclaimer(upcalls::reclaim_memory);
    clove::set_build_options_provider(upcalls::get_build_options);
    cleaner::start(cleanup_queue)
}

fn set_cpu_as_gpu(setting: Option<String>) -> Result<()> {
    clove::set_cpu_as_gpu(setting.map(|text| text.eq_ignore_ascii_case("true")));
    Ok(())
}

fn release(handle: Handle) -> Result<()> {
    handles::remove(handle);
    Ok(())
}
