//! The info values of a driver's platforms and devices. A key that it rejects is omitted.

use crate::api::{InfoBytes, Object};
use clove_runtime::Info;
use clove_runtime::backend::Facts;
use clove_runtime::cl::*;

pub fn get_platform_info(platform: &Object) -> Facts {
    let keys = (CL_PLATFORM_PROFILE..=CL_PLATFORM_EXTENSIONS_WITH_VERSION).chain([CL_PLATFORM_ICD_SUFFIX_KHR]);
    keys.filter_map(|key| Some((key, decode(key, &query!(platform, clGetPlatformInfo(key)).ok()?)))).collect()
}

pub fn get_device_info(device: &Object) -> Facts {
    let is_plain = |key: &u32| {
        let objects = [CL_DEVICE_PLATFORM, CL_DEVICE_PARENT_DEVICE, CL_DEVICE_REFERENCE_COUNT];
        !objects.contains(key) && !(CL_DEVICE_UUID..=CL_DEVICE_LUID).contains(key)
    };
    let keys = (CL_DEVICE_TYPE..=CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED).filter(is_plain);
    let keys = keys.chain(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV..=CL_DEVICE_PCI_SLOT_ID_NV);
    let mut values: Facts =
        keys.filter_map(|key| Some((key, decode(key, &query!(device, clGetDeviceInfo(key)).ok()?)))).collect();
    // The runtime marks a platform's first device as its default, and provides these features for every device.
    if let Some(Info::Ulong(bits)) = values.get_mut(&CL_DEVICE_TYPE) {
        *bits &= !CL_DEVICE_TYPE_DEFAULT;
    }
    values.extend([
        (CL_DEVICE_EXECUTION_CAPABILITIES, Info::Ulong(CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL)),
        (CL_DEVICE_QUEUE_PROPERTIES, Info::Ulong(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE)),
    ]);
    values
}

fn decode(key: u32, value: &InfoBytes) -> Info {
    match key {
        CL_PLATFORM_PROFILE..=CL_PLATFORM_EXTENSIONS
        | CL_PLATFORM_ICD_SUFFIX_KHR
        | CL_DEVICE_NAME..=CL_DEVICE_EXTENSIONS
        | CL_DEVICE_OPENCL_C_VERSION
        | CL_DEVICE_BUILT_IN_KERNELS
        | CL_DEVICE_IL_VERSION
        | CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED => Info::Text(value.text()),
        CL_DEVICE_MAX_WORK_ITEM_SIZES | CL_DEVICE_PARTITION_PROPERTIES | CL_DEVICE_PARTITION_TYPE => {
            Info::Sizes(value.list())
        }
        CL_PLATFORM_EXTENSIONS_WITH_VERSION
        | CL_DEVICE_EXTENSIONS_WITH_VERSION..=CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION
        | CL_DEVICE_OPENCL_C_ALL_VERSIONS
        | CL_DEVICE_OPENCL_C_FEATURES => {
            let (entries, _) = value.0.as_chunks::<{ size_of::<cl_name_version>() }>();
            let entries = entries.iter().map(|entry| entry.split_at(4));
            let decode = |(version, name): (&[u8], &[u8])| {
                (InfoBytes(name.into()).text(), bytemuck::pod_read_unaligned(version))
            };
            Info::Versions(entries.map(decode).collect())
        }
        CL_DEVICE_MAX_WORK_GROUP_SIZE
        | CL_DEVICE_IMAGE2D_MAX_WIDTH..=CL_DEVICE_IMAGE3D_MAX_DEPTH
        | CL_DEVICE_MAX_PARAMETER_SIZE
        | CL_DEVICE_PROFILING_TIMER_RESOLUTION
        | CL_DEVICE_IMAGE_MAX_BUFFER_SIZE
        | CL_DEVICE_IMAGE_MAX_ARRAY_SIZE
        | CL_DEVICE_PRINTF_BUFFER_SIZE
        | CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE
        | CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE
        | CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => Info::Size(value.number() as usize),
        _ if value.0.len() == 4 => Info::Uint(value.number() as u32),
        _ => Info::Ulong(value.number()),
    }
}
