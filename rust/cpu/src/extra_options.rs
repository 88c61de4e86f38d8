//! The options that are added to every build, for programs whose own options cannot be changed.

use parking_lot::Mutex;

static PROVIDER: Mutex<fn() -> Option<String>> = Mutex::new(|| None);

/// Sets a function whose result is added to the options of each build for the CPU device, after `CLOVE_BUILD_OPTIONS`.
pub fn set_build_options_provider(provider: fn() -> Option<String>) {
    *PROVIDER.lock() = provider;
}

pub(crate) fn get_extra_options() -> String {
    let provider = *PROVIDER.lock();
    Vec::from_iter(std::env::var("CLOVE_BUILD_OPTIONS").into_iter().chain(provider())).join(" ")
}
