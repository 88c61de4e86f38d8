//! All the JNI code, and so all of the crate's unsafe code.
//!
//! The class loader of the Java classes must stay collectable. So classes are referenced weakly, and only a pending
//! command, build or event callback holds a strong reference to an object of that loader.

mod class_state;
pub mod cleaner;
mod convert;
mod entry;
pub mod flight_recorder;
pub mod handles;
mod host_memory;
pub mod library;
pub mod records;
mod references;
mod request;
pub mod upcalls;

pub use class_state::is_class_initialized;
pub use convert::Bits;
pub use entry::{NativeMethod, Registrar};
pub use references::GlobalRef;
pub use request::{Completion, Request};

use clove::{Code, Error};
use jni::errors::Error as JniError;

/// The error of a call across the bridge.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Runtime(#[from] Error),
    #[error("a call into the JVM failed: {0}")]
    Jni(#[from] JniError),
    #[error("{0} is null")]
    Null(&'static str),
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Runtime(error) => error,
            other => Error::new(Code::OUT_OF_HOST_MEMORY, other.to_string()),
        }
    }
}

pub type Result<T> = std::result::Result<T, Failure>;
