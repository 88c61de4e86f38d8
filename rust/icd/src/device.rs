//! The platform, its device, and sub-devices.

use crate::info_value::InfoValue;
use crate::object::{Object, ObjectKind, object_kind};
use crate::params::{Optional, Out, OutList, create_null_error};
use clove::cl::*;
use clove::{Partition, Result, ensure, error};
use std::sync::LazyLock;

pub struct Platform {
    pub core: &'static clove::Platform,
    devices: Vec<Object<Device>>,
}

object_kind!(Platform, INVALID_PLATFORM);

/// Clove's own platform. The loader lists the others itself.
pub static PLATFORM: LazyLock<Object<Platform>> = LazyLock::new(|| {
    let core = clove::cpu_platform();
    let devices = core.devices().into_iter().map(|core| Object::new(Device { core, parent: None })).collect();
    Object::new(Platform { core, devices })
});

impl Platform {
    pub fn devices_of_type(&self, bits: u64) -> Result<Vec<Object<Device>>> {
        let selected = self.core.devices_of_type(bits)?;
        Ok(self.devices.iter().filter(|device| selected.contains(&device.core)).cloned().collect())
    }
}

pub struct Device {
    pub core: clove::Device,
    parent: Option<Object<Device>>,
}

object_kind!(
    Device,
    INVALID_DEVICE,
    fn is_counted(&self) -> bool {
        self.parent.is_some()
    }
);

pub fn to_runtime_objects(devices: &[Object<Device>]) -> Vec<clove::Device> {
    devices.iter().map(|device| device.core.clone()).collect()
}

fn write_handles<T: ObjectKind>(
    objects: &[Object<T>],
    out: OutList<*mut std::ffi::c_void>,
    count: Out<cl_uint>,
) -> Result<()> {
    ensure!(out.is_present() || count.is_present(), INVALID_VALUE, "the output list and its count are both NULL");
    out.write_truncated(objects.iter().map(|object| object.handle()), count)
}

crate::params::params! {
    [] Partition = |_: (), raw: *const cl_device_partition_property| {
        let read_count = |index| u32::try_from(*raw.add(index));
        let create_count_error = |_| error!(INVALID_DEVICE_PARTITION_COUNT, "a count of compute units is out of range");
        match *raw.as_ref().ok_or_else(|| create_null_error("properties"))? {
            CL_DEVICE_PARTITION_EQUALLY => Ok(Partition::Equally(read_count(1).map_err(create_count_error)?)),
            CL_DEVICE_PARTITION_BY_COUNTS => {
                let counts = (1..).map(read_count).take_while(|count| *count != Ok(0));
                counts.map(|count| count.map_err(create_count_error)).collect::<Result<_>>().map(Partition::Counts)
            }
            other => Err(error!(INVALID_VALUE, "the device cannot be partitioned by {other:#x}")),
        }
    };
}

entries! {
    plain fn get_platform_ids(out[capacity]: OutList<cl_platform_id>, count: Out<cl_uint>) {
        write_handles(std::slice::from_ref(&*PLATFORM), out, count)?
    }

    query fn get_platform_info(_platform: Optional<Platform>, key: u32) {
        PLATFORM.core.info(key)?.into()
    }

    plain fn unload_platform_compiler(_platform: Object<Platform>) {}

    plain fn unload_compiler() {}

    plain fn get_device_ids(_platform: Optional<Platform>, bits: u64, out[capacity]: OutList<cl_device_id>, count: Out<cl_uint>) {
        let devices = PLATFORM.devices_of_type(bits).inspect_err(|_| count.set(0))?;
        write_handles(&devices, out, count)?
    }

    query fn get_device_info(device: Object<Device>, key: u32) {
        match key {
            CL_DEVICE_PLATFORM => InfoValue::from_handles([&*PLATFORM]),
            CL_DEVICE_PARENT_DEVICE => InfoValue::from_handle(device.parent.as_ref()),
            CL_DEVICE_REFERENCE_COUNT => device.reference_count(),
            _ => device.core.info(key)?.into(),
        }
    }

    plain fn create_sub_devices(
        device: Object<Device>,
        partition: Partition,
        out[capacity]: OutList<cl_device_id>,
        count: Out<cl_uint>,
    ) {
        let sub_devices = device.core.partition(&partition)?.into_iter();
        out.write_all(sub_devices.map(|core| Object::create(Device { core, parent: Some(device.clone()) })), count)?
    }
}
