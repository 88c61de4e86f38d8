//! OpenCL's objects and rules, checked here once for Java, C and Rust.
//!
//! Every object is a cheap handle: clones share it, compare equal, and release it when the last one is dropped. A
//! command holds what it touches until it completes. Devices plug in through the traits of [`backend`].

pub mod backend;
mod balancer;
mod caller;
mod context;
mod cpu_as_gpu;
mod device;
mod error;
mod event;
mod failure;
mod handle;
mod host;
mod info;
mod memory;
mod memory_budget;
#[cfg(test)]
mod model_tests;
mod page_pool;
mod program;
mod queries;
mod queue;
mod sampler;
mod stretched;
#[cfg_attr(test, path = "model_tests/sync.rs")]
mod sync;
mod thread_pool;

pub use balancer::LoadBalancer;
pub use caller::Caller;
pub use context::{Context, ContextProperty, HandlerId, Usage};
pub use cpu_as_gpu::{note_gpu, set_cpu_as_gpu};
pub use device::{Device, Partition, Platform};
pub use error::{Code, Error, Result};
pub use event::{Event, Profile, Stage, Status, UserEvent};
pub use host::{HostGuard, HostMemory};
pub use info::Info;
pub use memory::{
    Area, ChannelOrder, ChannelType, ImageFormat, ImageKind, ImageLayout, ImageShape, MapFlags, MemFlags, Memory,
    MigrateFlags, Pitches, Rect,
};
pub use memory_budget::set_memory_reclaimer;
pub use program::{
    Arg, BinaryKind, BuildInfo, BuildRequest, BuildStatus, GroupInfo, Headers, ImageAccess, Kernel, Parameter,
    ParameterKind, Program, ScalarType, Signature, SubGroupInfo,
};
pub use queue::{Finish, Mapping, NdRange, Queue, QueueFlags, WeakQueue, shutdown};
pub use sampler::{Addressing, Filter, Sampler, SamplerState};
pub use stretched::StretchedBuffer;

/// The `CL_*` constants, which are the keys of every `info` method.
pub use opencl_sys as cl;
