//! Lets the CPU device stand in for a GPU, for programs that accept no other type of device.

use parking_lot::Mutex;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static SETTING: Mutex<Option<bool>> = Mutex::new(None);
static HAS_GPU: AtomicBool = AtomicBool::new(false);

/// Sets whether the CPU device reports `CL_DEVICE_TYPE_GPU`, and matches requests for a GPU as well as for a CPU.
/// With `None`, the default, `CLOVE_CPU_AS_GPU` decides. It has no effect once Clove has found a real GPU.
pub fn set_cpu_as_gpu(is_enabled: Option<bool>) {
    *SETTING.lock() = is_enabled;
}

/// Records that some platform has a real GPU.
pub fn note_gpu() {
    HAS_GPU.store(true, Relaxed);
}

pub(crate) fn is_active() -> bool {
    static VARIABLE: LazyLock<bool> = LazyLock::new(read_variable);
    let setting = *SETTING.lock();
    setting.unwrap_or_else(|| *VARIABLE) && !HAS_GPU.load(Relaxed)
}

fn read_variable() -> bool {
    let text = std::env::var("CLOVE_CPU_AS_GPU").unwrap_or_default();
    match text.to_ascii_lowercase().as_str() {
        "1" | "true" => true,
        "" | "0" | "false" => false,
        _ => {
            eprintln!("Clove ignores CLOVE_CPU_AS_GPU={text}, which is not 1, 0, true or false");
            false
        }
    }
}
