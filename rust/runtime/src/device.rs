//! Platforms, devices and sub-devices.

use crate::backend::{self, Facts};
use crate::cl::*;
use crate::handle::handle;
use crate::info::create_unknown_key_error;
use crate::{Info, Result, cpu_as_gpu, ensure};
use parking_lot::Mutex;
use std::sync::{Arc, Weak};

handle! {
    /// A family of devices.
    Platform(PlatformInner)
}

struct PlatformInner {
    info_values: Facts,
    devices: Vec<Device>,
}

impl Platform {
    /// A platform lives as long as the process, as in OpenCL.
    pub fn new(info_values: Facts, devices: Vec<Box<dyn backend::Device>>) -> Self {
        let platform = Arc::new_cyclic(|platform| {
            let devices = devices.into_iter().map(|backend| Device::new(backend, platform.clone(), None)).collect();
            PlatformInner { info_values, devices }
        });
        static ALL: Mutex<Vec<Arc<PlatformInner>>> = Mutex::new(Vec::new());
        ALL.lock().push(platform.clone());
        Self(platform)
    }

    /// Returns the value for a `CL_PLATFORM_*` key.
    pub fn info(&self, key: u32) -> Result<&Info> {
        self.0.info_values.get(&key).ok_or_else(|| create_unknown_key_error("a platform", key))
    }

    pub fn devices(&self) -> Vec<Device> {
        self.0.devices.clone()
    }

    /// The devices that have one of the `CL_DEVICE_TYPE_*` bits, or an error if there is none.
    pub fn devices_of_type(&self, bits: u64) -> Result<Vec<Device>> {
        // Java bindings declare CL_DEVICE_TYPE_ALL with an `int` literal, so they pass it sign-extended.
        let is_known = matches!(bits, CL_DEVICE_TYPE_ALL | u64::MAX) || (1..CL_DEVICE_TYPE_CUSTOM * 2).contains(&bits);
        ensure!(is_known, INVALID_DEVICE_TYPE, "{bits:#x} is not a device type");
        let matches = |(index, device): &(usize, &Device)| {
            let default = if *index == 0 { CL_DEVICE_TYPE_DEFAULT } else { 0 };
            let substitute = if device.is_gpu_substitute() { CL_DEVICE_TYPE_GPU } else { 0 };
            (device.get_actual_type() | substitute | default) & bits != 0
        };
        let devices: Vec<_> = self.0.devices.iter().enumerate().filter(matches).map(|(_, it)| it.clone()).collect();
        ensure!(!devices.is_empty(), DEVICE_NOT_FOUND, "the platform has no device of type {bits:#x}");
        Ok(devices)
    }
}

/// How to split a device's compute units.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Partition {
    /// As many sub-devices as fit, each with this many.
    Equally(u32),
    /// One sub-device for each count.
    Counts(Vec<u32>),
}

handle! {
    /// Something that runs commands.
    Device(DeviceInner)
}

struct DeviceInner {
    backend: Box<dyn backend::Device>,
    info_values: Facts,
    limits: Limits,
    platform: Weak<PlatformInner>,
    origin: Option<(Device, Partition)>,
}

/// The info values that every launch needs.
pub(crate) struct Limits {
    pub item_sizes: [usize; 3],
    pub group_size: usize,
    pub local_bytes: usize,
}

impl Device {
    fn new(
        backend: Box<dyn backend::Device>,
        platform: Weak<PlatformInner>,
        origin: Option<(Device, Partition)>,
    ) -> Self {
        let mut info_values = backend.facts();
        if get_number(&info_values, CL_DEVICE_TYPE) as u64 & CL_DEVICE_TYPE_GPU != 0 {
            cpu_as_gpu::note_gpu();
        }
        let partition_type = match origin.as_ref().map(|(_, partition)| partition) {
            None => vec![0],
            Some(&Partition::Equally(units)) => vec![CL_DEVICE_PARTITION_EQUALLY as usize, units as usize, 0],
            Some(Partition::Counts(counts)) => {
                let counts = counts.iter().map(|&count| count as usize);
                [CL_DEVICE_PARTITION_BY_COUNTS as usize].into_iter().chain(counts).chain([0, 0]).collect()
            }
        };
        info_values.insert(CL_DEVICE_PARTITION_TYPE, Info::Sizes(partition_type));
        let item_sizes = match info_values.get(&CL_DEVICE_MAX_WORK_ITEM_SIZES) {
            Some(Info::Sizes(sizes)) => sizes.first_chunk().copied().unwrap_or([1; 3]),
            _ => [1; 3],
        };
        let limits = Limits {
            item_sizes,
            group_size: get_number(&info_values, CL_DEVICE_MAX_WORK_GROUP_SIZE),
            local_bytes: get_number(&info_values, CL_DEVICE_LOCAL_MEM_SIZE),
        };
        Self(Arc::new(DeviceInner { backend, info_values, limits, platform, origin }))
    }

    /// Returns the value for a `CL_DEVICE_*` key, other than those whose value is an object.
    pub fn info(&self, key: u32) -> Result<&Info> {
        if key == CL_DEVICE_TYPE && self.is_gpu_substitute() {
            // One bit only, as programs compare the type for equality.
            return Ok(&Info::Ulong(CL_DEVICE_TYPE_GPU));
        }
        self.0.info_values.get(&key).ok_or_else(|| create_unknown_key_error("a device", key))
    }

    fn get_actual_type(&self) -> u64 {
        self.get_number(CL_DEVICE_TYPE) as u64
    }

    /// A driver's CPU device has memory of its own, and is never a substitute.
    fn is_gpu_substitute(&self) -> bool {
        self.get_actual_type() == CL_DEVICE_TYPE_CPU && self.backend().own_memory().is_none() && cpu_as_gpu::is_active()
    }

    pub fn name(&self) -> &str {
        self.0.info_values.get(&CL_DEVICE_NAME).and_then(Info::text).unwrap_or_default()
    }

    pub fn platform(&self) -> Platform {
        Platform(self.0.platform.upgrade().expect("platforms are never dropped"))
    }

    /// The device that this one is a part of.
    pub fn parent(&self) -> Option<Device> {
        self.0.origin.as_ref().map(|(parent, _)| parent.clone())
    }

    /// Splits the compute units among new sub-devices.
    pub fn partition(&self, partition: &Partition) -> Result<Vec<Device>> {
        let available = self.get_number(CL_DEVICE_MAX_COMPUTE_UNITS) as u32;
        let counts = match *partition {
            Partition::Equally(units) => {
                ensure!(units > 0, INVALID_VALUE, "a sub-device needs at least one compute unit");
                ensure!(
                    units <= available,
                    INVALID_DEVICE_PARTITION_COUNT,
                    "a sub-device cannot have {units} compute units, as the device has {available}"
                );
                vec![units; (available / units) as usize]
            }
            Partition::Counts(ref counts) => {
                let total: u64 = counts.iter().copied().map(u64::from).sum();
                ensure!(
                    !counts.contains(&0) && (1..=available.into()).contains(&total),
                    INVALID_DEVICE_PARTITION_COUNT,
                    "the device's {available} compute units cannot be split into {counts:?}"
                );
                counts.clone()
            }
        };
        let wrap = |part| Self::new(part, self.0.platform.clone(), Some((self.clone(), partition.clone())));
        Ok(self.backend().partition(&counts)?.into_iter().map(wrap).collect())
    }

    pub(crate) fn backend(&self) -> &dyn backend::Device {
        &*self.0.backend
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.0.limits
    }

    /// Returns the numeric info value for `key`, or 0 if the device has none.
    pub(crate) fn get_number(&self, key: u32) -> usize {
        get_number(&self.0.info_values, key)
    }
}

fn get_number(info_values: &Facts, key: u32) -> usize {
    info_values.get(&key).and_then(Info::number).unwrap_or(0) as usize
}
