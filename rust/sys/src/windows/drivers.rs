//! Finds OpenCL drivers in the registry, where Khronos's loader does.

use std::ffi::OsString;
use std::ptr::{null, null_mut};
use windows_registry::{Key, LOCAL_MACHINE, Type};
use windows_sys::Win32::Devices::DeviceAndDriverInstallation::{
    DICS_FLAG_GLOBAL, DIGCF_PRESENT, DIREG_DRV, GUID_DEVCLASS_DISPLAY, GUID_DEVCLASS_SOFTWARECOMPONENT,
    SP_DEVINFO_DATA, SetupDiDestroyDeviceInfoList, SetupDiEnumDeviceInfo, SetupDiGetClassDevsW, SetupDiOpenDevRegKey,
};
use windows_sys::Win32::Foundation::INVALID_HANDLE_VALUE;
use windows_sys::Win32::System::Registry::KEY_READ;
use windows_sys::core::GUID;

const VENDORS_KEY: &str = r"SOFTWARE\Khronos\OpenCL\Vendors";
const DRIVER_VALUE: &str = "OpenCLDriverName";
/// Display adapters, and the software components that their drivers install.
const DEVICE_CLASSES: [GUID; 2] = [GUID_DEVCLASS_DISPLAY, GUID_DEVCLASS_SOFTWARECOMPONENT];

pub fn list_system_drivers() -> Vec<OsString> {
    let libraries = DEVICE_CLASSES.iter().flat_map(open_driver_keys).filter_map(|key| read_library_name(&key));
    libraries.chain(list_vendor_drivers().unwrap_or_default()).map(OsString::from).collect()
}

/// Returns the key of each present device's driver. The registry also keeps those of devices that have been removed.
fn open_driver_keys(class: &GUID) -> Vec<Key> {
    let mut keys = Vec::new();
    let mut device = SP_DEVINFO_DATA { cbSize: size_of::<SP_DEVINFO_DATA>() as u32, ..Default::default() };
    // SAFETY: `device` has its size, and the calls reject an invalid list. Each key that is opened has no other owner.
    unsafe {
        let list = SetupDiGetClassDevsW(class, null(), null_mut(), DIGCF_PRESENT);
        for index in 0.. {
            if SetupDiEnumDeviceInfo(list, index, &mut device) == 0 {
                break;
            }
            let key = SetupDiOpenDevRegKey(list, &device, DICS_FLAG_GLOBAL, 0, DIREG_DRV, KEY_READ);
            keys.extend((key != INVALID_HANDLE_VALUE).then(|| Key::from_raw(key)));
        }
        SetupDiDestroyDeviceInfoList(list);
    }
    keys
}

fn read_library_name(key: &Key) -> Option<String> {
    match key.get_type(DRIVER_VALUE).ok()? {
        Type::MultiString => key.get_multi_string(DRIVER_VALUE).ok()?.into_iter().next(),
        _ => key.get_string(DRIVER_VALUE).ok(),
    }
}

/// The name of a value is a library, which is enabled if the value is 0.
fn list_vendor_drivers() -> windows_registry::Result<Vec<String>> {
    let key = LOCAL_MACHINE.open(VENDORS_KEY)?;
    Ok(key.values()?.filter_map(|(name, value)| (u32::try_from(value).ok()? == 0).then_some(name)).collect())
}
