//! The list of platforms: Clove's own, and those of the installed drivers.

use crate::{Drivers, Found, Platform, PlatformHandle, cl, cpu_platform};
use std::cmp::Reverse;
use std::sync::LazyLock;

/// The platforms that `CLOVE_DRIVERS` chooses, found at the first call. The first of them is the default.
pub fn platforms() -> &'static [Platform] {
    static FOUND: LazyLock<Found> = LazyLock::new(|| find_platforms(None));
    &FOUND.platforms
}

/// Searches for platforms again, among the `drivers` given or else those that `CLOVE_DRIVERS` chooses.
///
/// Those with a GPU come first, then Clove's, then the rest. Each call returns new [`Platform`]s for each driver.
pub fn find_platforms(drivers: Option<Drivers>) -> Found {
    let mut found = clove_driver::find(drivers.unwrap_or_else(chosen_by_environment));
    found.platforms.push(cpu_platform().clone());
    found.platforms.sort_by_key(|platform| {
        let version = platform.info(cl::CL_PLATFORM_VERSION).ok().and_then(|info| info.text()?.split(' ').nth(1));
        let has_gpu = platform.devices_of_type(cl::CL_DEVICE_TYPE_GPU).is_ok();
        Reverse((has_gpu, platform == cpu_platform(), version.map(str::to_owned)))
    });
    found
}

/// Returns the installed drivers' own platform handles, for an ICD loader. `drivers` is as for [`find_platforms`].
pub fn find_platform_handles(drivers: Option<Drivers>) -> Vec<PlatformHandle> {
    clove_driver::find_platform_handles(drivers.unwrap_or_else(chosen_by_environment))
}

fn chosen_by_environment() -> Drivers {
    let Some(text) = std::env::var("CLOVE_DRIVERS").ok().filter(|text| !text.is_empty()) else { return Drivers::Gpu };
    text.parse().inspect_err(|cause| eprintln!("Clove ignores CLOVE_DRIVERS: {cause}")).unwrap_or_default()
}
