//! A device that only fills, in a way that shows the order of the fills and any overlap between them.

use crate::backend::{self, Control, DeviceMemory, DeviceProgram, Facts, Job, Place};
use crate::cl::*;
use crate::{Device, Error, ImageFormat, ImageKind, Info, MemFlags, Platform, Result, error};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock};

/// A fill with this byte fails.
pub const FAILING_BYTE: u8 = 254;
/// A fill with this byte runs until it is cancelled.
pub const RUNAWAY_BYTE: u8 = 255;

pub static DEVICE: LazyLock<Device> =
    LazyLock::new(|| Platform::new(Facts::new(), vec![Box::new(FillDevice)]).devices().remove(0));

struct FillDevice;

impl backend::Device for FillDevice {
    fn facts(&self) -> Facts {
        let keys = [CL_DEVICE_AVAILABLE, CL_DEVICE_MAX_MEM_ALLOC_SIZE, CL_DEVICE_GLOBAL_MEM_SIZE];
        keys.map(|key| (key, Info::Uint(1 << 30))).into()
    }

    fn own_memory(&self) -> Option<&dyn DeviceMemory> {
        None
    }

    /// Appends the pattern's byte as a decimal digit to the number that the buffer starts with.
    fn fill(&self, to: Place, _: [usize; 3], pattern: &[u8], control: Control) -> Result<()> {
        match pattern[0] {
            FAILING_BYTE => Err(error!(OUT_OF_RESOURCES, "broken")),
            RUNAWAY_BYTE => {
                while !control.cancelled.load(Relaxed) {
                    shuttle::thread::yield_now();
                }
                Err(Error::cancelled())
            }
            digit => {
                let (host, mut number) = (to.buffer.host().unwrap(), [0u64]);
                host.read(0, &mut number)?;
                shuttle::thread::sleep(std::time::Duration::ZERO);
                host.write(0, &[10 * number[0] + u64::from(digit)])
            }
        }
    }

    fn image_formats(&self, _: MemFlags, _: ImageKind) -> Vec<ImageFormat> {
        unreachable!()
    }

    fn partition(&self, _: &[u32]) -> Result<Vec<Box<dyn backend::Device>>> {
        unreachable!()
    }

    fn copy(&self, _: Place, _: Place, _: [usize; 3], _: Control) -> Result<()> {
        unreachable!()
    }

    fn load(&self, _: &[u8]) -> Result<Arc<dyn DeviceProgram>> {
        unreachable!()
    }

    fn build(&self, _: Job, _: &mut String) -> Result<Arc<dyn DeviceProgram>> {
        unreachable!()
    }
}
