//! Makes the library the OpenCL loader of other bindings.

use super::natives;
use crate::bridge::{self, GlobalRef, NativeMethod};
use clove::Result;
use clove_icd::loader;

pub fn list_methods() -> Vec<NativeMethod> {
    natives![find_installed_loader, install_loader, is_class_initialized]
}

fn find_installed_loader() -> Result<Option<String>> {
    Ok(loader::find_installed_path()?.map(|path| path.to_string_lossy().into_owned()))
}

fn install_loader(drivers: Option<String>, owner: GlobalRef) -> Result<()> {
    let drivers = drivers.map(|text| text.parse()).transpose()?;
    // The library runs until the process exits, so the classes that its threads call must stay loaded.
    std::mem::forget(owner);
    loader::install(drivers)
}

fn is_class_initialized(class: GlobalRef) -> Result<bool> {
    Ok(bridge::is_class_initialized(&class))
}
