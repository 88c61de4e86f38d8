//! Errors: an OpenCL code for programs, and a message that names the cause for people.

use crate::cl;
use crate::failure::Reports;
use std::any::Any;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

/// An OpenCL error code. Drivers and user events may use numbers that have no name here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Code(pub i32);

impl Code {
    pub const DEVICE_NOT_FOUND: Self = Self(cl::CL_DEVICE_NOT_FOUND);
    pub const DEVICE_NOT_AVAILABLE: Self = Self(cl::CL_DEVICE_NOT_AVAILABLE);
    pub const COMPILER_NOT_AVAILABLE: Self = Self(cl::CL_COMPILER_NOT_AVAILABLE);
    pub const MEM_OBJECT_ALLOCATION_FAILURE: Self = Self(cl::CL_MEM_OBJECT_ALLOCATION_FAILURE);
    pub const OUT_OF_RESOURCES: Self = Self(cl::CL_OUT_OF_RESOURCES);
    pub const OUT_OF_HOST_MEMORY: Self = Self(cl::CL_OUT_OF_HOST_MEMORY);
    pub const PROFILING_INFO_NOT_AVAILABLE: Self = Self(cl::CL_PROFILING_INFO_NOT_AVAILABLE);
    pub const MEM_COPY_OVERLAP: Self = Self(cl::CL_MEM_COPY_OVERLAP);
    pub const IMAGE_FORMAT_MISMATCH: Self = Self(cl::CL_IMAGE_FORMAT_MISMATCH);
    pub const IMAGE_FORMAT_NOT_SUPPORTED: Self = Self(cl::CL_IMAGE_FORMAT_NOT_SUPPORTED);
    pub const BUILD_PROGRAM_FAILURE: Self = Self(cl::CL_BUILD_PROGRAM_FAILURE);
    pub const MISALIGNED_SUB_BUFFER_OFFSET: Self = Self(cl::CL_MISALIGNED_SUB_BUFFER_OFFSET);
    pub const EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST: Self = Self(cl::CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    pub const COMPILE_PROGRAM_FAILURE: Self = Self(cl::CL_COMPILE_PROGRAM_FAILURE);
    pub const LINK_PROGRAM_FAILURE: Self = Self(cl::CL_LINK_PROGRAM_FAILURE);
    pub const DEVICE_PARTITION_FAILED: Self = Self(cl::CL_DEVICE_PARTITION_FAILED);
    pub const KERNEL_ARG_INFO_NOT_AVAILABLE: Self = Self(cl::CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
    pub const INVALID_VALUE: Self = Self(cl::CL_INVALID_VALUE);
    pub const INVALID_DEVICE_TYPE: Self = Self(cl::CL_INVALID_DEVICE_TYPE);
    pub const INVALID_PLATFORM: Self = Self(cl::CL_INVALID_PLATFORM);
    pub const INVALID_DEVICE: Self = Self(cl::CL_INVALID_DEVICE);
    pub const INVALID_CONTEXT: Self = Self(cl::CL_INVALID_CONTEXT);
    pub const INVALID_QUEUE_PROPERTIES: Self = Self(cl::CL_INVALID_QUEUE_PROPERTIES);
    pub const INVALID_COMMAND_QUEUE: Self = Self(cl::CL_INVALID_COMMAND_QUEUE);
    pub const INVALID_HOST_PTR: Self = Self(cl::CL_INVALID_HOST_PTR);
    pub const INVALID_MEM_OBJECT: Self = Self(cl::CL_INVALID_MEM_OBJECT);
    pub const INVALID_IMAGE_FORMAT_DESCRIPTOR: Self = Self(cl::CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    pub const INVALID_IMAGE_SIZE: Self = Self(cl::CL_INVALID_IMAGE_SIZE);
    pub const INVALID_SAMPLER: Self = Self(cl::CL_INVALID_SAMPLER);
    pub const INVALID_BINARY: Self = Self(cl::CL_INVALID_BINARY);
    pub const INVALID_BUILD_OPTIONS: Self = Self(cl::CL_INVALID_BUILD_OPTIONS);
    pub const INVALID_PROGRAM: Self = Self(cl::CL_INVALID_PROGRAM);
    pub const INVALID_PROGRAM_EXECUTABLE: Self = Self(cl::CL_INVALID_PROGRAM_EXECUTABLE);
    pub const INVALID_KERNEL_NAME: Self = Self(cl::CL_INVALID_KERNEL_NAME);
    pub const INVALID_KERNEL_DEFINITION: Self = Self(cl::CL_INVALID_KERNEL_DEFINITION);
    pub const INVALID_KERNEL: Self = Self(cl::CL_INVALID_KERNEL);
    pub const INVALID_ARG_INDEX: Self = Self(cl::CL_INVALID_ARG_INDEX);
    pub const INVALID_ARG_VALUE: Self = Self(cl::CL_INVALID_ARG_VALUE);
    pub const INVALID_ARG_SIZE: Self = Self(cl::CL_INVALID_ARG_SIZE);
    pub const INVALID_KERNEL_ARGS: Self = Self(cl::CL_INVALID_KERNEL_ARGS);
    pub const INVALID_WORK_DIMENSION: Self = Self(cl::CL_INVALID_WORK_DIMENSION);
    pub const INVALID_WORK_GROUP_SIZE: Self = Self(cl::CL_INVALID_WORK_GROUP_SIZE);
    pub const INVALID_WORK_ITEM_SIZE: Self = Self(cl::CL_INVALID_WORK_ITEM_SIZE);
    pub const INVALID_GLOBAL_OFFSET: Self = Self(cl::CL_INVALID_GLOBAL_OFFSET);
    pub const INVALID_EVENT_WAIT_LIST: Self = Self(cl::CL_INVALID_EVENT_WAIT_LIST);
    pub const INVALID_EVENT: Self = Self(cl::CL_INVALID_EVENT);
    pub const INVALID_OPERATION: Self = Self(cl::CL_INVALID_OPERATION);
    pub const INVALID_BUFFER_SIZE: Self = Self(cl::CL_INVALID_BUFFER_SIZE);
    pub const INVALID_GLOBAL_WORK_SIZE: Self = Self(cl::CL_INVALID_GLOBAL_WORK_SIZE);
    pub const INVALID_PROPERTY: Self = Self(cl::CL_INVALID_PROPERTY);
    pub const INVALID_IMAGE_DESCRIPTOR: Self = Self(cl::CL_INVALID_IMAGE_DESCRIPTOR);
    pub const INVALID_COMPILER_OPTIONS: Self = Self(cl::CL_INVALID_COMPILER_OPTIONS);
    pub const INVALID_LINKER_OPTIONS: Self = Self(cl::CL_INVALID_LINKER_OPTIONS);
    pub const INVALID_DEVICE_PARTITION_COUNT: Self = Self(cl::CL_INVALID_DEVICE_PARTITION_COUNT);
}

pub type Result<T> = std::result::Result<T, Error>;

/// Why a call was rejected or a command failed.
#[derive(Clone)]
pub struct Error(Arc<Detail>);

#[derive(Clone)]
struct Detail {
    code: Code,
    message: String,
    payload: Option<Arc<dyn Any + Send + Sync>>,
    /// The failure that kept this command from running. It has no origin itself, so chains stay short.
    origin: Option<Error>,
    /// Whether the commands of other threads that follow the failed one are skipped.
    stops_queue: bool,
    /// Used only in an error that has no origin.
    reports: Reports,
}

impl Error {
    #[cold]
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        let (message, reports) = (message.into(), Reports::default());
        Self(Arc::new(Detail { code, message, payload: None, origin: None, stops_queue: true, reports }))
    }

    /// Attaches a value for whoever receives the error, such as what a native kernel threw.
    pub fn with_payload(mut self, payload: Arc<dyn Any + Send + Sync>) -> Self {
        Arc::make_mut(&mut self.0).payload = Some(payload);
        self
    }

    pub fn code(&self) -> Code {
        self.0.code
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What was attached to this error, or to the failure that led to it.
    pub fn payload(&self) -> Option<&Arc<dyn Any + Send + Sync>> {
        self.0.payload.as_ref().or(self.origin().0.payload.as_ref())
    }

    /// Runs `action`, and turns a panic into an error.
    pub fn catch<T>(action: impl FnOnce() -> Result<T>) -> Result<T> {
        panic::catch_unwind(AssertUnwindSafe(action)).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(Self::new(Code::OUT_OF_RESOURCES, format!("panic: {}", text.unwrap_or("no message"))))
        })
    }

    pub fn cancelled() -> Self {
        Self::new(Code::INVALID_OPERATION, "the command was cancelled")
    }

    /// The error of a command that did not run because of this one.
    pub(crate) fn derive_skipped(&self) -> Self {
        if self.0.origin.is_some() {
            return self.clone();
        }
        self.derive(format!("the command did not run, because one before it failed: {self}"), true)
    }

    /// Returns the error of a command that did not run because its owner has not been notified of this one. It does not
    /// stop the queue. If it did, the threads that share a busy queue could go on failing each other's commands
    /// forever.
    pub(crate) fn derive_unreported(&self) -> Self {
        let cause = self.origin();
        cause.derive(format!("the command did not run, because one that it depends on failed: {cause}"), false)
    }

    fn derive(&self, message: String, stops_queue: bool) -> Self {
        let (code, origin) = (Code::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, Some(self.clone()));
        Self(Arc::new(Detail { code, message, payload: None, origin, stops_queue, reports: Reports::default() }))
    }

    pub(crate) fn stops_queue(&self) -> bool {
        self.0.stops_queue
    }

    /// Returns a number that live errors share only if they have the same cause.
    pub(crate) fn origin_id(&self) -> usize {
        Arc::as_ptr(&self.origin().0).addr()
    }

    pub(crate) fn reports(&self) -> &Reports {
        &self.origin().0.reports
    }

    fn origin(&self) -> &Self {
        self.0.origin.as_ref().unwrap_or(self)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.message())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{self} (OpenCL error {})", self.code().0)
    }
}

impl std::error::Error for Error {}

/// An [`Error`] with the named [`Code`] and a formatted message.
#[doc(hidden)]
#[macro_export]
macro_rules! error {
    ($code:ident, $($message:tt)+) => {
        $crate::Error::new($crate::Code::$code, format!($($message)+))
    };
}

/// Returns an [`Error`] unless the condition holds.
#[doc(hidden)]
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        let is_satisfied: bool = $condition;
        if !is_satisfied {
            return Err($crate::error!($($error)+));
        }
    };
}
