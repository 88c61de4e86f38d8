//! Installed OpenCL drivers as devices.
//!
//! `icd_loader` finds and opens the drivers, and `api` calls them. A driver only stores and copies bytes, and
//! builds and launches kernels. Events, maps, callbacks and every rule stay the runtime's, which is why devices of
//! different drivers can share a context.

#[macro_use]
mod api;

mod buffer;
mod device;
mod device_context;
mod device_info;
mod direct_table;
mod headers;
mod icd_loader;
mod icd_registry;
mod image_staging;
mod kernel;
mod program;
mod read_only;
mod signature;
mod stream;
mod transfer;
mod view;
mod view_cache;

pub use icd_loader::{Drivers, Found, PlatformHandle, find, find_platform_handles};
