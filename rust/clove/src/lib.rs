//! OpenCL with no driver to install: a safe API, and a CPU device that compiles OpenCL C into vector code.
//!
//! Start from [`platforms()`] or [`cpu_platform`], put devices in a [`Context`], and send commands through a [`Queue`].
//!
//! ```
//! use clove::{Context, MemFlags, Memory, Queue, QueueFlags};
//!
//! let devices = clove::cpu_platform().devices();
//! let context = Context::new(&devices)?;
//! let queue = Queue::new(&context, &devices[0], QueueFlags::empty())?;
//! let buffer = Memory::buffer(&context, MemFlags::READ_WRITE, 16, None)?;
//! queue.fill(&buffer, &7i32.to_ne_bytes(), 4, 8, &[])?;
//! let mut values = [-1i32; 4];
//! queue.read_into(&buffer, 0, &mut values)?;
//! assert_eq!(values, [0, 7, 7, 0]);
//! # Ok::<(), clove::Error>(())
//! ```

#![forbid(unsafe_code)]

mod platforms;

pub use clove_cpu::{Limits, set_build_options_provider};
pub use clove_driver::{Drivers, Found, PlatformHandle};
pub use clove_runtime::{
    Addressing, Area, Arg, BinaryKind, BuildInfo, BuildRequest, BuildStatus, Caller, ChannelOrder, ChannelType, Code,
    Context, ContextProperty, Device, Error, Event, Filter, Finish, GroupInfo, HandlerId, Headers, HostGuard,
    HostMemory, ImageAccess, ImageFormat, ImageKind, ImageLayout, ImageShape, Info, Kernel, LoadBalancer, MapFlags,
    Mapping, MemFlags, Memory, MigrateFlags, NdRange, Parameter, ParameterKind, Partition, Pitches, Platform, Profile,
    Program, Queue, QueueFlags, Rect, Result, Sampler, SamplerState, ScalarType, Signature, Stage, Status,
    StretchedBuffer, SubGroupInfo, Usage, UserEvent, WeakQueue, backend, cl, ensure, error, set_cpu_as_gpu,
    set_memory_reclaimer, shutdown,
};
pub use platforms::{find_platform_handles, find_platforms, platforms};
use std::sync::LazyLock;

/// Clove's own platform, which is always there and has one device: the CPU.
pub fn cpu_platform() -> &'static Platform {
    static PLATFORM: LazyLock<Platform> = LazyLock::new(clove_cpu::platform);
    &PLATFORM
}
