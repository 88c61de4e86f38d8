//! The CPU device. It works in the host's memory, and spreads kernels and large transfers over its cores.

mod binary;
mod device_info;
mod extra_options;
mod kernel;
mod limits;
mod parallel_for;
mod program;
mod signature;
mod transfer;
mod work_stealing;

use clove_runtime::backend::{Control, Device, DeviceMemory, DeviceProgram, Facts, Job, Place};
use clove_runtime::{ChannelOrder, ChannelType, ImageFormat, ImageKind, MemFlags, Platform, Result};
use parallel_for::ThreadTeam;
use std::num::NonZero;
use std::sync::Arc;

pub use extra_options::set_build_options_provider;
pub use limits::Limits;

/// Clove's platform, whose one device keeps within the [`Limits`].
pub fn platform() -> Platform {
    platform_with_threads(limits::resolve())
}

/// Another platform like [`platform`], with this many threads.
pub fn platform_with_threads(threads: NonZero<usize>) -> Platform {
    Platform::new(device_info::get_platform_info(), vec![Box::new(CpuDevice::new(threads))])
}

pub struct CpuDevice {
    team: Arc<ThreadTeam>,
}

impl CpuDevice {
    pub fn new(threads: NonZero<usize>) -> Self {
        Self { team: Arc::new(ThreadTeam::new(threads.get().min(limits::MAX_THREADS))) }
    }
}

impl Device for CpuDevice {
    fn facts(&self) -> Facts {
        device_info::get_device_info(self.team.thread_count() as u32)
    }

    fn image_formats(&self, _: MemFlags, _: ImageKind) -> Vec<ImageFormat> {
        let with = |&order| ChannelType::ALL.iter().map(move |&channel_type| ImageFormat { order, channel_type });
        ChannelOrder::ALL.iter().flat_map(with).filter(|format| format.is_valid()).collect()
    }

    fn own_memory(&self) -> Option<&dyn DeviceMemory> {
        None
    }

    fn partition(&self, counts: &[u32]) -> Result<Vec<Box<dyn Device>>> {
        let part = |&count: &u32| Box::new(Self { team: Arc::new(ThreadTeam::new(count as usize)) }) as Box<dyn Device>;
        Ok(counts.iter().map(part).collect())
    }

    fn copy(&self, from: Place, to: Place, region: [usize; 3], control: Control) -> Result<()> {
        transfer::copy(&self.team, from, to, region, control)
    }

    fn fill(&self, to: Place, region: [usize; 3], pattern: &[u8], control: Control) -> Result<()> {
        transfer::fill(&self.team, to, region, pattern, control)
    }

    fn load(&self, binary: &[u8]) -> Result<Arc<dyn DeviceProgram>> {
        Ok(Arc::new(program::load(binary)?))
    }

    fn build(&self, job: Job, log: &mut String) -> Result<Arc<dyn DeviceProgram>> {
        Ok(Arc::new(program::build(&self.team, job, log)?))
    }
}
