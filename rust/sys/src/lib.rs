//! What Clove needs from the operating system. The directory of each system has the same interface.

mod float_environment;
pub mod non_temporal;
mod thread;
mod thread_resources;

cfg_select! {
    target_os = "linux" => {
        mod linux;
        mod mapped_code;
        mod unix;
        use linux as system;
    }
    target_os = "macos" => {
        mod macos;
        mod unix;
        use macos as system;
    }
    target_os = "windows" => {
        mod mapped_code;
        mod windows;
        use windows as system;
    }
}

pub use float_environment::{with_default_float_environment, with_denormals_flushed};
pub use system::{
    ExecutableMemory, HAS_PERF, ICD_VENDORS_DIRECTORY, LOADER_NAMES, LoadedLibrary, SignalHandlerGuard, check_fork,
    create_private_directory, forbid_access, get_cache_size, get_cpu_megahertz, get_cpu_name, get_fork_depth,
    get_memory_limit, get_own_path, get_resident_memory, list_system_drivers, load_aliases, lock_signal_handlers,
    map_huge_pages, open_driver_library, open_private_file, pin_library, trim_heap,
};
pub use thread::{STACK_SIZE, run_on_thread, spawn_thread, stop_threads};
pub use thread_resources::{ThreadResourceGuard, retain_thread_resource};
