//! A device with memory of its own, as a GPU has, which counts the bytes that cross its bus.

use clove::backend::{self, Control, DeviceBuffer, DeviceMemory, DeviceProgram, Facts, Job, Place};
use clove::*;
use clove_cpu::CpuDevice;
use std::any::Any;
use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

#[derive(Default)]
pub struct TransferStatistics {
    transferred_bytes: AtomicUsize,
    pub pinned: AtomicUsize,
    pub is_full: AtomicBool,
}

impl TransferStatistics {
    /// Returns the bytes transferred since the last call.
    pub fn take(&self) -> usize {
        self.transferred_bytes.swap(0, SeqCst)
    }
}

pub fn create_device() -> (Device, Arc<TransferStatistics>) {
    let statistics = Arc::<TransferStatistics>::default();
    let device = MockDevice { cpu_device: CpuDevice::new(NonZero::<usize>::MIN), statistics: statistics.clone() };
    (Platform::new(Facts::new(), vec![Box::new(device)]).devices().remove(0), statistics)
}

struct MockDevice {
    cpu_device: CpuDevice,
    statistics: Arc<TransferStatistics>,
}

struct MockBuffer(HostMemory, Arc<TransferStatistics>);

impl DeviceBuffer for MockBuffer {
    fn host(&self) -> Option<&HostMemory> {
        None
    }
}

impl MockDevice {
    fn to_host_endpoint<'a>(&self, endpoint: Place<'a>) -> Place<'a> {
        let Some(MockBuffer(bytes, statistics)) = (endpoint.buffer as &dyn Any).downcast_ref() else { return endpoint };
        assert!(Arc::ptr_eq(statistics, &self.statistics), "a device was given another's buffer");
        Place { buffer: bytes, ..endpoint }
    }
}

impl DeviceMemory for MockDevice {
    fn allocate(&self, size: usize) -> Result<Box<dyn DeviceBuffer>> {
        ensure!(!self.statistics.is_full.load(SeqCst), MEM_OBJECT_ALLOCATION_FAILURE, "the device is full");
        Ok(Box::new(MockBuffer(HostMemory::zeroed(size)?, self.statistics.clone())))
    }

    fn allocate_pinned(&self, size: usize) -> Result<HostMemory> {
        self.statistics.pinned.fetch_add(size, SeqCst);
        HostMemory::zeroed(size)
    }
}

impl backend::Device for MockDevice {
    fn facts(&self) -> Facts {
        self.cpu_device.facts()
    }

    fn image_formats(&self, _: MemFlags, _: ImageKind) -> Vec<ImageFormat> {
        Vec::new()
    }

    fn own_memory(&self) -> Option<&dyn DeviceMemory> {
        Some(self)
    }

    fn partition(&self, _: &[u32]) -> Result<Vec<Box<dyn backend::Device>>> {
        Err(error!(DEVICE_PARTITION_FAILED, "it has one unit"))
    }

    fn copy(&self, from: Place, to: Place, region: [usize; 3], control: Control) -> Result<()> {
        if from.buffer.host().is_some() != to.buffer.host().is_some() {
            self.statistics.transferred_bytes.fetch_add(region.iter().product(), SeqCst);
        }
        self.cpu_device.copy(self.to_host_endpoint(from), self.to_host_endpoint(to), region, control)
    }

    fn fill(&self, to: Place, region: [usize; 3], pattern: &[u8], control: Control) -> Result<()> {
        self.cpu_device.fill(self.to_host_endpoint(to), region, pattern, control)
    }

    fn load(&self, _: &[u8]) -> Result<Arc<dyn DeviceProgram>> {
        Err(error!(INVALID_BINARY, "it runs no programs"))
    }

    fn build(&self, _: Job, _: &mut String) -> Result<Arc<dyn DeviceProgram>> {
        Err(error!(COMPILER_NOT_AVAILABLE, "it runs no programs"))
    }
}
