//! The status of a command, and the times at which it changed.

use crate::{Error, cl};
use std::sync::LazyLock;
use std::time::Instant;

#[derive(Clone, Debug)]
pub enum Status {
    /// Waiting for other events.
    Queued,
    Submitted,
    Running,
    Complete,
    Failed(Error),
}

impl Status {
    /// OpenCL's number: 3 down to 0, or the error's negative code.
    pub fn code(&self) -> i32 {
        match self {
            Self::Queued => cl::CL_QUEUED,
            Self::Submitted => cl::CL_SUBMITTED,
            Self::Running => cl::CL_RUNNING,
            Self::Complete => cl::CL_COMPLETE,
            Self::Failed(error) => error.code().0.min(-1),
        }
    }

    pub(super) fn has_reached(&self, stage: Stage) -> bool {
        self.code() <= stage as i32
    }
}

/// When a callback runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum Stage {
    Submitted = cl::CL_SUBMITTED,
    Running = cl::CL_RUNNING,
    /// Complete or failed.
    Ended = cl::CL_COMPLETE,
}

/// When a command reached each status, in nanoseconds of a monotonic clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Profile {
    pub queued: u64,
    pub submitted: u64,
    pub started: u64,
    /// Always after `started`.
    pub ended: u64,
}

impl Profile {
    /// The clock's time now.
    pub fn now() -> u64 {
        static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
        // Programs take a time of 0 for a missing one.
        EPOCH.elapsed().as_nanos() as u64 + 1
    }
}
