//! What a kind of device implements. The runtime has checked every request, and calls these on a thread
//! that may block, so a method returns when its work is done and reports only what no caller could foresee.

use crate::SubGroupInfo;
use crate::{
    BinaryKind, GroupInfo, Headers, HostMemory, ImageFormat, ImageKind, ImageLayout, Info, MemFlags, Result,
    SamplerState, ScalarType, Signature,
};
use std::any::Any;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use crate::memory::Window;
pub use crate::memory_budget::Room;
pub use clove_sys::STACK_SIZE;

/// The size limit of any memory object. The pointers of the CPU device's kernels hold no larger offsets.
pub const MAX_MEMORY_SIZE: usize = 256 << 30;

/// Info values, by `CL_DEVICE_*` or `CL_PLATFORM_*` key.
pub type Facts = BTreeMap<u32, Info>;

pub trait Device: Send + Sync {
    /// Returns the device's info values. The runtime calls this once, and takes its limits from them.
    fn facts(&self) -> Facts;

    fn image_formats(&self, flags: MemFlags, kind: ImageKind) -> Vec<ImageFormat>;

    /// Returns `None` if the device works in the host's memory. All such devices share one copy of a memory object.
    fn own_memory(&self) -> Option<&dyn DeviceMemory>;

    /// A new stream for a queue, if the device works while the host does something else. Such a device has its own
    /// memory.
    fn stream(&self, _is_timed: bool) -> Result<Option<Box<dyn Stream>>> {
        Ok(None)
    }

    /// One sub-device for each count of compute units.
    fn partition(&self, counts: &[u32]) -> Result<Vec<Box<dyn Device>>>;

    /// Copies `region`: bytes, rows and slices. If the device has its own memory, at least one side is there.
    fn copy(&self, from: Place, to: Place, region: [usize; 3], control: Control) -> Result<()>;

    /// Repeats `pattern`, whose length divides that of a row.
    fn fill(&self, to: Place, region: [usize; 3], pattern: &[u8], control: Control) -> Result<()>;

    /// Reads what [`DeviceProgram::binary`] wrote.
    fn load(&self, binary: &[u8]) -> Result<Arc<dyn DeviceProgram>>;

    /// Appends warnings and errors to `log`.
    fn build(&self, job: Job, log: &mut String) -> Result<Arc<dyn DeviceProgram>>;
}

/// Memory that the host cannot address.
pub trait DeviceMemory {
    /// The new buffer reads as zeros.
    fn allocate(&self, size: usize) -> Result<Box<dyn DeviceBuffer>>;

    /// As [`Self::allocate`], for a device that needs the flags of the memory object. The runtime calls this one.
    fn allocate_with_flags(&self, size: usize, _flags: MemFlags) -> Result<Box<dyn DeviceBuffer>> {
        self.allocate(size)
    }

    /// Zeros in the host's memory that the device can reach directly, and so at its full speed.
    fn allocate_pinned(&self, size: usize) -> Result<HostMemory>;
}

/// Identifies one command in a stream.
pub type Ticket = u64;

/// Work that a device does in order. Of these methods, only `wait` waits for it.
pub trait Stream: Send + Sync {
    fn issue(&self, work: Work) -> Result<Ticket>;

    /// Inserts a marker, so that waiting for the work so far does not wait for later work too. Returns the last ticket.
    fn mark(&self) -> Result<Ticket>;

    /// Whether `wait` would return at once.
    fn has_ended(&self, ticket: Ticket) -> bool;

    /// Blocks until `ticket` has completed. For a launch in a timed stream, returns when it ran, by
    /// [`crate::Profile::now`].
    fn wait(&self, ticket: Ticket) -> Result<Option<Range<u64>>>;
}

/// As for the methods that block, but no copy goes to the host, and one from the host takes its bytes at once.
pub enum Work<'a> {
    Copy { from: Place<'a>, to: Place<'a>, region: [usize; 3] },
    Fill { to: Place<'a>, region: [usize; 3], pattern: &'a [u8] },
    Launch { kernel: &'a dyn DeviceKernel, grid: &'a Grid, arguments: &'a [Argument<'a>] },
}

/// One copy of a memory object's bytes. A device recognizes its own by downcasting.
pub trait DeviceBuffer: Any + Send + Sync {
    fn host(&self) -> Option<&HostMemory>;
}

impl DeviceBuffer for HostMemory {
    fn host(&self) -> Option<&HostMemory> {
        Some(self)
    }
}

/// The source or the target of a transfer.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub buffer: &'a dyn DeviceBuffer,
    pub window: Window,
}

/// A running command's link to its user.
#[derive(Clone, Copy)]
pub struct Control<'a> {
    /// Once this is set, long work should stop with [`crate::Error::cancelled`].
    pub cancelled: &'a AtomicBool,
    /// Takes the output of `printf`.
    pub print: &'a (dyn Fn(&[u8]) + Sync),
}

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub step: Step<'a>,
    pub options: &'a str,
    pub headers: Option<&'a Headers>,
}

#[derive(Clone, Copy)]
pub enum Step<'a> {
    /// Source to an executable.
    Build(&'a str),
    /// Source to an object.
    Compile(&'a str),
    /// Objects and libraries to an executable or, with `-create-library`, a library.
    Link(&'a [Arc<dyn DeviceProgram>]),
    /// A loaded binary to an executable.
    Finish(&'a Arc<dyn DeviceProgram>),
}

pub trait DeviceProgram: Any + Send + Sync {
    fn kind(&self) -> BinaryKind;

    fn binary(&self) -> Vec<u8>;

    /// Empty unless the program was built or linked into an executable.
    fn kernels(&self) -> &[Arc<dyn DeviceKernel>];

    /// Returns the bytes of its variables in global memory.
    fn get_global_variable_size(&self) -> usize {
        0
    }
}

pub trait DeviceKernel: Any + Send + Sync {
    fn signature(&self) -> &Signature;

    fn group_info(&self) -> GroupInfo;

    /// Returns `None` if the device has no sub-groups.
    fn sub_group_info(&self) -> Option<SubGroupInfo> {
        None
    }

    /// Whether the local size of a launch need not divide its global size.
    fn allows_non_uniform_groups(&self) -> bool {
        false
    }

    /// Whether a launch may store to the memory object of the parameter at `index`. If not, its other copies stay
    /// current. Return `false` only with proof: a kernel can cast `const` away.
    fn may_write(&self, index: usize) -> bool {
        self.signature().parameters[index].may_write()
    }

    /// Returns the scalar type of the parameter at `index`, if it is known to be a scalar or a vector. By default that
    /// is read from the type's name, so it is unknown for a typedef.
    fn get_scalar_type(&self, index: usize) -> Option<ScalarType> {
        ScalarType::parse(&self.signature().parameters[index].type_name).map(|(scalar_type, _)| scalar_type)
    }

    fn run(&self, grid: &Grid, arguments: &[Argument], control: Control) -> Result<()>;

    /// Runs the kernel only if it is short, provably terminates and prints nothing. The caller is the application's
    /// thread, whose stack may be small.
    fn run_if_small(&self, grid: &Grid, arguments: &[Argument], control: Control) -> Option<Result<()>>;

    /// Whether [`Self::compile_ahead`] would do anything.
    fn needs_compilation(&self) -> bool {
        false
    }

    /// Starts to compile what a launch will need, while the commands before it run. It never waits.
    fn compile_ahead(&self, _grid: &Grid, _arguments: &[Argument]) {}
}

/// A checked range with at least one work-item. Dimensions beyond `dimensions` have offset 0 and size 1.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub dimensions: usize,
    pub offset: [usize; 3],
    pub global: [usize; 3],
    /// Divides `global`. If it is `None`, the device chooses.
    pub local: Option<[usize; 3]>,
}

/// An argument that matches its parameter.
#[derive(Clone, Copy)]
pub enum Argument<'a> {
    Bytes(&'a [u8]),
    Null,
    Local(usize),
    Sampler(SamplerState),
    Memory {
        buffer: &'a dyn DeviceBuffer,
        offset: usize,
        size: usize,
        image: Option<&'a ImageLayout>,
        flags: MemFlags,
        /// Below 2^22, and different for each live memory object.
        id: u32,
    },
}
